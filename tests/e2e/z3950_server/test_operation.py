"""Reloading, watching and stopping the server."""

import re
import signal
import ssl

import pytest

from support import PATIENCE, servers, wait_until
from support.gateway import srugate
from support.marc import book, numbered
from support.ports import Port
from support.users import users
from support.z3950_client import (
    Session, Z3950Gateway, close_request, combine, result_set, rpn, search_request, term)

from .sessions import SECURITY, SHUTDOWN, STAFF, searched


# ---- Reloads ----

def test_a_lost_list_is_continued_only_if_no_served_position_moves(server, scripted):
    target = scripted(numbered("s", 30))

    def forget_sets(title):
        server.reload(sources={"s": {"url": target.url(), "title": title}}, databases={})
    forget_sets("first")
    served, unserved = searched(server, "common", "s"), searched(server, "common", "s")
    assert served.present(1, 2).ids == ["s1", "s2"]
    forget_sets("second")
    assert served.present(3, 2).ids == ["s3", "s4"]
    target.records = target.records[1:]
    forget_sets("third")
    assert [served.present(start).condition for start in (5, 1)] == [27, 27]
    assert unserved.present().ids == ["s2"]


def test_a_reload_closes_a_source_to_open_sessions(server, stores):
    session = searched(server, "krakatit")
    mixed = searched(server, rpn(combine(term("krakatit"), "or", term("nword2"))), "both")
    books = {"url": stores["books"], "allow": ["staff"]}
    sources = server.settings["sources"]
    server.reload(sources={**sources, "books": books})
    try:
        assert session.present().condition == 236
        assert session.search(rpn(result_set("1")), ["other"], "2").condition == 236
        assert mixed.present(1, 2).ids == ["n2"]
    finally:
        sources["books"] = {"url": stores["books"], "allow": ["everyone"]}


@pytest.mark.parametrize("change", [None, {"password": users()["guest"]["password"]},
                                    {"networks": ["192.0.2.0/24"]}])
def test_a_reload_ends_the_sessions_of_a_user_who_could_not_sign_in_now(server, change):
    session = searched(server, "capek", "licensed", **STAFF)
    others = {name: user for name, user in users().items() if name != "staff"}
    server.reload(users={**others, "staff": {**users()["staff"], **change}} if change else others)
    assert session.present().close_reason == SECURITY
    assert session.receive() is None


def test_a_reload_moves_the_port_or_leaves_it(server):
    session = searched(server, "krakatit")
    assert "z3950-listen:" in server.reload(z3950_listen=f"127.0.0.1:{server.relay.port}")
    assert session.present().ids == searched(server, "krakatit").present().ids == ["b3"]
    with Port() as other:
        server.reload(z3950_listen=other.number)
        assert session.receive().close_reason == SHUTDOWN
        assert Session(other.number).init().is_accepted
    with pytest.raises(ConnectionRefusedError):
        server.connect()


# ---- Running it ----

def test_requests_are_logged_and_counted(server):
    key = 'requests_total{route="z3950",status="404"}'
    before = server.metrics().get(key, 0)
    session = searched(server.seen_from("127.0.0.9"), "bílá", **STAFF)
    session.present()
    session.search("a", ["no where"])
    session.ask(close_request())
    assert session.receive() is None
    lines = [line for line in server.access_log.read_text().splitlines() if "127.0.0.9 " in line]
    assert [re.search(r'- (\S+) .*?"(.*) Z39.50" (\d+)', line).groups() for line in lines] == [
        ("staff", "INIT /", "200"), ("staff", "SEARCH /books", "200"),
        ("staff", "PRESENT /books", "200"), ("staff", "SEARCH /no%20where", "404"),
        ("staff", "CLOSE /", "200")]
    assert "hits=1" in lines[1] and "password" not in "".join(lines)
    assert server.metrics()[key] == before + 1


def test_a_node_continues_a_list_that_it_has_dropped_from_redis(tmp_path, scripted, redis):
    target = scripted(numbered("s", 30))
    limits = {"result-memory": "64KiB"}
    with Z3950Gateway(tmp_path, {"s": target.url()}, redis=redis.address, limits=limits) as node:
        wait_until(lambda: node.metrics()["redis_up"])
        session = searched(node, "common", "s")
        assert session.present(1, 2).ids == ["s1", "s2"]
        for n in range(10):
            session.search(f"other{n}", name="2")
        target.records = target.records[1:]
        assert session.present(3, 2).ids == ["s3", "s4"]


def test_tls_and_a_graceful_stop(tmp_path, scripted):
    target = scripted([book(f"s{n}", f"Common {n}", "500    $a" + "x" * 9000) for n in range(20)])
    certificate = servers.certify(tmp_path)[1]
    tls = {"certificate": certificate, "key": certificate.with_suffix(".key")}
    with Z3950Gateway(tmp_path, {"s": target.url()}, tls=tls) as gateway:
        said = gateway.yaz_client("find common", "show 1+20", options=["-k", "1000"])
        assert len(re.findall(r"^001 ", said, re.M)) == 20
        idle, busy = gateway.connect(), gateway.connect()
        for each in idle, busy:
            each.socket = ssl.create_default_context(cafile=certificate).wrap_socket(
                each.socket, server_hostname="127.0.0.1")
            assert each.init(user="ignored", password="without users").is_accepted
        before = len(target.requests)
        target.gate.clear()
        busy.send(search_request("x"))
        wait_until(lambda: len(target.requests) > before)
        gateway.process.send_signal(signal.SIGTERM)
        assert idle.receive().close_reason == SHUTDOWN
        target.gate.set()
        assert (busy.receive().hits, busy.receive().close_reason) == (20, SHUTDOWN)
        assert gateway.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("lines, message", [
    ("z3950-listen: 8210", "HTTP is served there"),
    ("z3950-listen: '@:210'", "is not HOST:PORT"),
    ("z3950-listen: 0.0.0.0:2100", "listens for Z39.50 beyond loopback")])
def test_check_finds_mistakes(tmp_path, closed_port, lines, message):
    config = tmp_path / "srugate.yaml"
    config.write_text(f"{lines}\nsources:\n  a: {{url: 'z3950://127.0.0.1:{closed_port}/a', "
                      "user: u, password: secret}\n")
    assert message in srugate("check", "-c", config, status=1).err
