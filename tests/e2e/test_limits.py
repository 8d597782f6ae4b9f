"""The server's limits, each just under and far over, with a cap on the gateway's memory."""

import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import wait_until, z3950
from support.gateway import get
from support.marc import book, numbered

MIB = 1 << 20


@pytest.fixture
def capped(serve):
    """It has 1 GiB more to allocate than it starts with, and 60 s of CPU; and must live on."""
    started = []

    def start(sources, **limits):
        gateway = serve(sources, limits=limits)
        status = Path(f"/proc/{gateway.process.pid}/status").read_text()
        data = int(status.split("VmData:")[1].split()[0]) * 1024 + 1024 * MIB
        resource.prlimit(gateway.process.pid, resource.RLIMIT_DATA, (data, data))
        resource.prlimit(gateway.process.pid, resource.RLIMIT_CPU, (60, 60))
        started.append(gateway)
        return gateway
    yield start
    wait_until(lambda: started[0].request("GET", "/health").ok)


def whole_reply(client):
    return b"".join(iter(lambda: client.recv(65536), b"")).decode()


@pytest.mark.parametrize("under, over, diagnostic", [
    ("b" + " " * (65536 - 1), "b " * 450000, 12),
    (" or ".join(["b"] * 1000), " or ".join(["b"] * 13000), 38),
    ("(" * 100 + "b" + ")" * 100, "(" * 30000 + "b" + ")" * 30000, 13),
], ids=["length", "clauses", "nesting"])
def test_a_query(capped, store, under, over, diagnostic):
    gateway = capped({"s": store(book("b", "B"))})
    replies = [gateway.request("POST", "/sru", data={"query": each}).text for each in (under, over)]
    assert "numberOfRecords>1<" in replies[0]
    assert f"diagnostic/1/{diagnostic}<" in replies[1] and "limits: " in replies[1]


def test_a_body_an_address_and_a_page(capped, store, connect):
    gateway = capped({"s": store(*numbered("n", 1100))})
    assert gateway.request("POST", "/sru", data=b"x-a=".ljust(MIB, b"a")).status_code == 200
    huge = connect(gateway, b"POST /sru HTTP/1.1\r\nHost: a\r\nContent-Length: 9999999999\r\n\r\n")
    assert "request-body" in whole_reply(huge)
    assert gateway.request("POST", "/sru", data=iter([b"a" * MIB] * 10)).status_code == 413
    assert "200 parameters" in gateway.request("GET", "/sru?"
                                               + "&".join(map(str, range(9000)))).text
    crumbs = connect(gateway, b"GET / HTTP/1.1\r\nHost: a\r\nCookie: " + b"a;" * 30000
                     + b"\r\n\r\n")
    crumbs.close()
    assert b" 414 " in connect(gateway, get("/sru?" + "a" * 230000)).recv(99)
    assert [len(gateway.search("common", count=n).hits) for n in (999, 10 ** 9)] == [999, 1000]


@pytest.mark.parametrize("ending, status", [(b"0\r\n\r\n", b" 200 "), (b"nonsense\r\n", b" 400 ")])
def test_a_long_body_in_many_chunks(capped, store, connect, ending, status):
    gateway = capped({"s": store(book("b", "B"))})
    head = b"POST /sru HTTP/1.1\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
    chunks = [b"x-a=", *[b"a" * 100] * 500, b"&query=b"]
    reply = whole_reply(connect(gateway, head + b"".join(
        b"%x\r\n%s\r\n" % (len(each), each) for each in chunks) + ending)).encode()
    assert status in reply and (b"numberOfRecords>1<" in reply) == (status == b" 200 ")


def test_a_targets_records(capped, scripted):
    def big(size):
        return book("b", "B", *["500    $a" + "x" * 9000] * (size // 9000))
    sources = {"under": scripted([big(MIB - 20000)]), "over": scripted([big(MIB) * 40]),
               "many": scripted([big(MIB - 20000)] * 2000, page=8)}
    gateway = capped({name: each.url() for name, each in sources.items()},
                     **{"record-size": "1MiB", "result-memory": "64MiB"})
    assert gateway.search("b", "under").ids == ["b"]
    assert "record-size" in gateway.search("b", "over").message
    assert "result-memory" in gateway.search("b", "many", count=1000, start=400).message


def nested(depth):
    return b"".join(b"\x24\x84" + (6 * n).to_bytes(4, "big") for n in reversed(range(depth)))


@pytest.mark.parametrize("member, state", [
    (z3950.tagged(110, b""), "ok"), (z3950.tagged(110, b"\x04\x01a"), "error"),
    (z3950.tagged(110, nested(200000)), "error"),
], ids=["empty", "in pieces", "deep"])
def test_a_targets_string_in_the_constructed_form(capped, scripted, member, state):
    target = scripted(numbered("z", 1))
    target.faults[z3950.INIT] = [z3950.tagged(21, z3950.decode(z3950.init_response())[1] + member)]
    assert capped({"z": target.url()}).search("a").states == {"z": state}


def test_paging_depth_and_result_memory(capped, store):
    gateway = capped({name: store(*numbered(name, 300)) for name in "ab"},
                     **{"paging-depth": 50, "result-memory": "1MiB"})
    assert len(gateway.search("common", start=50).hits) == 1
    assert "paging-depth" in gateway.search("common", start=599).message
    first = gateway.search("common or a").set_id
    assert gateway.search(f"cql.resultSetId={first}").hits
    for n in range(150):
        gateway.search(f"common or b{n}", count=0)
    assert gateway.metrics()["result_bytes"] <= MIB
    assert gateway.search(f"cql.resultSetId={first}").diagnostics == [51]


@pytest.mark.parametrize("limit", ["connections", "client-connections"])
def test_connections(capped, store, connect, limit):
    gateway = capped({"s": store(book("b", "B"))}, **{limit: 20})
    held = [connect(gateway, get("/health")) for _ in range(20)]
    assert all(b" 200 " in each.recv(999) for each in held)
    refusal = whole_reply(connect(gateway, get("/health")))
    assert " 503 " in refusal and "Retry-After: 1" in refusal and f"limits: {limit})" in refusal
    other = connect(gateway, get("/health"), "127.0.0.2")
    assert (b" 200 " in other.recv(999)) == (limit == "client-connections")
    for each in [connect(gateway) for _ in range(500)]:
        whole_reply(each)
    held[0].sendall(get("/health"))
    assert b" 200 " in held[0].recv(999)
    for each in [*held, other]:
        each.close()


@pytest.mark.parametrize("limit", ["searches", "client-searches"])
def test_searches_in_flight(capped, scripted, connect, limit):
    target = scripted(numbered("z", 1))
    target.gate.clear()
    gateway = capped({"z": target.url()}, **{limit: 10})
    with ThreadPoolExecutor(10) as pool:
        waiting = [pool.submit(gateway.search, f"word{n}") for n in range(10)]
        wait_until(lambda: gateway.metrics()["searches"] == 10)
        for _ in range(200):
            refusal = gateway.request("GET", "/sru?query=a")
            assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
        assert f"limits: {limit})" in refusal.text and gateway.request("GET", "/health").ok
        other = connect(gateway, get("/sru"), "127.0.0.2")
        assert (b" 200 " in other.recv(999)) == (limit == "client-searches")
        target.gate.set()
    assert [each.result().total for each in waiting] == [1] * 10 and gateway.search("a").total == 1


def test_a_clients_requests(capped, store, connect):
    gateway = capped({"s": store(book("b", "B"))}, **{"client-requests": 20})
    replies = [gateway.request("GET", "/sru?query=b") for _ in range(200)]
    assert [each.status_code for each in replies] == [200] * 20 + [429] * 180
    assert "client-requests" in replies[-1].text and int(replies[-1].headers["Retry-After"]) <= 61
    assert b" 200 " in connect(gateway, get("/sru"), "127.0.0.2").recv(999)


@pytest.mark.parametrize("start, limit", [
    (b"GET /", "header-time"), (get("/health") + b"GET / HTTP/1.1\r\nA: ", "header-time"),
    (b"POST /sru HTTP/1.1\r\nHost: a\r\nContent-Length: 99999\r\n\r\n", "body-time")])
def test_a_client_that_drips_is_cut_off(capped, store, connect, start, limit):
    gateway = capped({"s": store(book("b", "B"))}, **{limit: "1s"})
    slow, heard = connect(gateway, start), []
    halting = connect(gateway, get("/health")[:9])
    halting.sendall(get("/health")[9:])
    assert b" 200 " in halting.recv(999)
    slow.settimeout(0.05)

    def drip():
        try:
            heard.append(slow.recv(999))
        except TimeoutError:
            slow.send(b"a")
        return b" 408 " in b"".join(heard)
    wait_until(drip)
    assert limit.encode() in b"".join(heard)


def test_only_so_many_connections_are_kept_open(capped, store, connect):
    gateway = capped({"s": store(book("b", "B"))}, **{"kept-connections": 2})

    def is_closed(client):
        return b"Connection: close" in client.recv(4096)
    kept = [connect(gateway, get("/health")) for _ in range(2)]
    assert not any(map(is_closed, kept)) and is_closed(connect(gateway, get("/health")))
    kept[0].close()
    wait_until(lambda: not is_closed(connect(gateway, get("/health"))))


def test_replies_that_are_not_read_and_bodies_that_never_end(capped, store, connect):
    wordy = [book(f"b{n}", "Common", *["500    $a" + "x" * 9000] * 9) for n in range(100)]
    gateway = capped({"s": store(*wordy)}, **{"buffer-memory": "10MiB"})
    idlers = [connect(gateway, get("/sru?query=common&maximumRecords=100")) for _ in range(12)]
    assert sorted(each.recv(12)[9:] for each in idlers) == [b"200"] + [b"503"] * 11
    assert gateway.search("common", count=0).total == 100
    assert gateway.metrics()["buffer_bytes"] < 10 * MIB
    for each in idlers:
        each.close()
    head = b"POST /sru HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\n\r\n"
    for each in [connect(gateway, head + b"a" * 999999) for _ in range(100)]:
        assert gateway.metrics()["buffer_bytes"] < 20 * MIB
        each.close()
    wait_until(lambda: gateway.metrics()["buffer_bytes"] < MIB)
