"""Clients that send broken messages, are slow, or ask for too much."""

import socket

import pytest

from support import wait_until, z3950
from support.z3950 import integer, tagged, tlv
from support.z3950_client import (
    close_request, cql, init_request, inside, oid, present_request, proposal, search_request,
    sequence, text)

from .sessions import IDLE, PROTOCOL_ERROR, RESOURCES, many, searched

CONSTRUCTED_STRING = tagged(110, tlv(b"\x04", b"name"))
# YAZ decodes the octets of an EXTERNAL whose type it knows: here, a list with a text in it.
HIDDEN_STRING = tagged(11, tlv(b"\x28", oid("2a8648ce130a03") + text(
    1, tagged(201, sequence(tagged(2, tlv(b"\x04", b"text")))))))
INIT_MEMBERS = inside(init_request())


def nested(depth):
    return b"\xb6\x80" + b"\xa1\x80" * depth + b"\0\0" * (depth + 1)


@pytest.mark.parametrize("message, reason", [
    (b"GET / HTTP/1.1\r\n\r\n", PROTOCOL_ERROR), (search_request("a"), PROTOCOL_ERROR),
    (tagged(20, INIT_MEMBERS[:-3]), PROTOCOL_ERROR), (tagged(99, b"\x05\x00"), PROTOCOL_ERROR),
    (tagged(20, INIT_MEMBERS + CONSTRUCTED_STRING), PROTOCOL_ERROR),
    (tagged(20, INIT_MEMBERS + HIDDEN_STRING), PROTOCOL_ERROR), (nested(100000), PROTOCOL_ERROR),
    (b"\xb4\x84\x7f\xff\xff\xff", RESOURCES), (b"\xb4\x80" + b"\x05\x00" * 600000, RESOURCES)],
    ids=range(9))
def test_a_broken_message_ends_only_its_own_session(server, message, reason):
    bystander, session = searched(server, "krakatit"), server.connect()
    assert session.ask(message).close_reason == reason
    assert session.receive() is None
    assert bystander.present().ids == ["b3"]


def test_messages_out_of_turn(server):
    assert server.session().init().close_reason == PROTOCOL_ERROR
    assert server.session().ask(z3950.search_response(1)).close_reason == PROTOCOL_ERROR
    cancel = tagged(32, integer(46, 3))
    assert server.session().ask(cancel + search_request("krakatit", ["books"])).hits == 1
    without_oid = proposal("UTF-8").replace(oid("2a8648ce130f03"), tlv(b"\x02", bytes(7)))
    assert server.connect().ask(tagged(20, INIT_MEMBERS + without_oid)).is_accepted


def test_requests_may_come_all_at_once_or_byte_by_byte(server):
    requests = [init_request(reference=b"0"), search_request("common", ["many"], reference=b"1"),
                *(present_request(n, reference=b"%d" % n) for n in range(2, 40)),
                close_request(b"40")]
    session = server.connect()
    session.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in requests[0]:
        session.send(bytes([byte]))
    session.send(b"".join(requests[1:]))
    replies = list(iter(session.receive, None))
    assert [int(each.reference) for each in replies] == list(range(41))
    assert [each.ids[0] for each in replies[2:40]] == many(2, 39)
    assert replies[-1].close_reason == 0


def test_silent_and_slow_clients_are_closed(server):
    idle, slow = server.session(), server.session()
    server.reload(limits={"header-time": "50ms", "body-time": "50ms"})
    assert b"header-time" in server.connect().receive().data
    assert b"body-time" in slow.ask(search_request("a")[:-1]).data
    server.reload(limits={"z3950-idle": "50ms"})
    assert idle.search("krakatit", ["books"]).hits == 1
    assert (idle.receive().close_reason, idle.receive()) == (IDLE, None)


def test_a_client_that_never_reads_gets_one_reply_at_a_time(server):
    def answered():
        return server.access_log.read_text().count('"PRESENT /Books ')
    session = searched(server, cql("lengthy sortBy title"), "Books")
    session.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    ranges = [(1, 1)] * 249
    session.send(present_request(more=ranges) * 12)
    session.socket.recv(1, socket.MSG_PEEK)
    assert searched(server, "krakatit").present().ids == ["b3"]
    assert answered() < 12
    session.socket.close()
    wait_until(lambda: '"PRESENT /Books Z39.50" 499' in server.access_log.read_text())


def test_connections_and_searches_count_against_the_limits_of_http(server):
    server.reload(limits={"client-connections": 2, "client-searches": 1})
    client = server.seen_from("127.0.0.8")
    waiting, second = client.session(), client.session()
    assert "client-connections" in client.connect().init().diagnostic.addinfo
    assert client.request("GET", "/sru").status_code == 503
    before = len(server.relay.requests)
    server.relay.gate.clear()
    waiting.send(search_request("zword88", ["many"]))
    wait_until(lambda: len(server.relay.requests) > before)
    assert "client-searches" in second.search("krakatit", ["books"]).diagnostic.addinfo
    waiting.socket.close()
    wait_until(lambda: second.search("krakatit", ["books"]).hits == 1)


def test_unfinished_requests_count_against_buffer_memory(server):
    server.reload(limits={"buffer-memory": "256KiB"})
    client = server.seen_from("127.0.0.5")
    first, second = client.session(), client.session()
    request = search_request("krakatit", ["books"], reference=bytes(200000))
    first.send(request[:-1])
    wait_until(lambda: server.metrics()["buffer_bytes"] > 200000)
    refusal = second.ask(search_request("a", reference=bytes(400000))[:-1])
    assert refusal.close_reason == RESOURCES and b"buffer-memory" in refusal.data
    assert searched(server, "krakatit").present().ids == ["b3"]
    assert first.ask(request[-1:]).hits == 1


def test_more_sessions_stay_open_than_http_keeps(server):
    sessions = [searched(server, "krakatit") for _ in range(150)]
    assert all(session.present().ids == ["b3"] for session in sessions)
