"""Logs, metrics, reloading and stopping."""

import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support import wait_until, z3950
from support.gateway import srugate
from support.marc import book, numbered, write_marc
from support.users import login, users


def test_the_access_log_leaves_out_queries_unless_asked(serve, store, tmp_path):
    log = tmp_path / "access.log"
    gateway = serve({"s": store(book("b", "B"))}, access_log=log, users=users())
    token = gateway.search("cancer", auth=login("staff")).token
    gateway.request("GET", '/x"%0Ay?query=cancer')
    wait_until(lambda: log.read_text().count("\n") == 2)
    assert re.fullmatch(r'127.0.0.1 - staff \[.{26}\] "GET /sru HTTP/1.1" 200 \d+ (\d+) '
                        r'protocol=sru database=\* hits=0 \1\n'
                        r'127.0.0.1 - - \[.{26}\] "GET /x%22%0Ay HTTP/1.1" 404 \d+ \d+\n',
                        log.read_text())
    log.unlink()
    gateway.reload(log_queries=True)
    gateway.search("cancer", x_authenticationToken=token)
    gateway.request("POST", "/sru", data={"query": "a b"})
    wait_until(lambda: "/sru?query=a%20b " in log.read_text())
    assert "query=cancer" in log.read_text() and token not in log.read_text()


def test_metrics_and_status_show_requests_and_each_source(serve, store, scripted):
    down, up = scripted([]), scripted(numbered("z", 1))
    down.refusing = True
    gateway = serve({"馆": store(book("b", "B")), "down": down.url(), "up": up.url()})
    for n in range(5):
        gateway.search(f"word{n}")
        wait_until(lambda: n != 2 or "is skipped" in gateway.log.read_text())
    wait_until(lambda: gateway.metrics().get('requests_total{route="/sru",status="200"}') == 5)
    assert gateway.metrics().items() >= {
        'request_duration_seconds_bucket{route="/sru",le="+Inf"}': 5,
        'source_duration_seconds_count{source="馆"}': 5, 'source_breaker_open{source="down"}': 1,
        'source_breaker_open{source="up"}': 0,
        'source_errors_total{source="down",state="error"}': 3,
        'source_errors_total{source="down",state="skipped"}': 2, "searches": 0,
        'source_sessions{source="up",state="idle"}': 1}.items()
    families = list(text_string_to_metric_families(gateway.request("GET", "/metrics").text))
    assert {each.type for each in families} == {"counter", "gauge", "histogram"}
    assert "Searches leave it out" in gateway.request("GET", "/status").text
    status = gateway.request("GET", "/status", headers={"Accept": "application/json"}).json()
    assert [each["errors"] for each in status["sources"]] == [0, 3, 0]


@pytest.mark.threads
def test_a_reload_keeps_requests_sessions_and_result_sets(serve, scripted, tmp_path):
    target = scripted(numbered("z", 30))
    file = write_marc(tmp_path / "f.mrc", numbered("f", 1))
    gateway = serve({"z": target.url(), "f": file})
    set_id = gateway.search("common", "z").set_id
    target.gate.clear()
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(gateway.search, "common or other")
        wait_until(lambda: target.count(z3950.SEARCH) == 2)
        write_marc(file, numbered("g", 2))
        (tmp_path / "t.txt").write_text("publication_title\ttitle_url\nNewts\thttps://a.example/")
        gateway.reload(sources={"new": file, "f": file, "z": target.url()},
                       holdings=[tmp_path / "t.txt"])
        assert gateway.found("common", "f") == gateway.found("common", "new") == ["g1", "g2"]
        target.gate.set()
        assert in_flight.result().total == 31
    assert gateway.resolve("title=Newts")[0]["services"][0]["url"] == "https://a.example/"
    assert gateway.search(f"cql.resultSetId={set_id}", "z", start=25, count=1).ids == ["z25"]
    gateway.reload(sources={"z": {"url": target.url(), "title": "Changed"}})
    assert gateway.search(f"cql.resultSetId={set_id}", "z").diagnostics == [51]
    wait_until(lambda: not target.open)


@pytest.mark.parametrize("change, message", [
    ({"timeot": 1}, "did you mean"), ({"holdings": ["absent.txt"]}, "absent.txt"),
    ({"listen": "127.0.0.1:1"}, "only at a restart"), ({"access_log": "no/such"}, "cannot write"),
    ({"sources": {"s": {"url": "sqlite:absent.db", "table": "t", "id": "i", "marc": "m"}}},
     "cannot open"),
    ({"proxies": ["127.0.0.1"], "sources": {"z": "z3950://a:b@127.0.0.1:1/x"}}, "credentials")])
@pytest.mark.threads
def test_a_bad_file_leaves_the_old_one_serving(serve, store, change, message):
    gateway = serve({"s": store(book("b", "B"))})
    assert message in gateway.reload(**change)
    assert gateway.found("b") == ["b"] and gateway.metrics()['reloads_total{result="failed"}'] == 1


@pytest.mark.threads
def test_no_request_is_dropped_and_no_cap_is_passed_while_a_source_keeps_changing(serve, scripted):
    target = scripted(numbered("z", 3))
    target.delay = 0.005
    gateway = serve({"z": {"url": target.url(), "connections": 3}})
    with ThreadPoolExecutor(8) as pool:
        replies = [pool.submit(gateway.search, f"word{n}") for n in range(300)]
        while not replies[-1].done():
            gateway.reload(sources={"z": {"url": target.url(), "connections": 3,
                                          "title": len(target.requests)}})
    assert {each.result().total for each in replies} == {3}
    assert target.most_open == 3 < target.connections


@pytest.mark.threads
def test_a_source_may_change_and_change_back_under_an_old_request(serve, scripted):
    slow, target = scripted([]), scripted(numbered("z", 60))
    sources = {"slow": slow.url(), "z": target.url()}
    gateway = serve(sources)
    gateway.search("common", "z")
    slow.gate.clear()
    target.gate.clear()
    with ThreadPoolExecutor() as pool:
        old = pool.submit(gateway.search, "a", "slow")
        wait_until(lambda: slow.requests)
        gateway.reload(sources={**sources, "z": {"url": target.url(), "connections": 5}})
        gateway.reload(sources=sources)
        asked = len(target.requests)
        later = pool.submit(gateway.search, "common", "z", 50, 1)
        wait_until(lambda: len(target.requests) > asked)
        slow.gate.set()
        old.result()
        target.gate.set()
        assert later.result().ids == ["z50"]


@pytest.mark.threads
def test_sigterm_finishes_what_is_in_flight(serve, scripted):
    target = scripted(numbered("z", 3))
    target.gate.clear()
    gateway = serve({"z": target.url()})

    def is_refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(gateway.base.split(":")[2])))
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(gateway.search, "common")
        wait_until(lambda: target.requests)
        gateway.process.send_signal(signal.SIGTERM)
        wait_until(is_refused)
        target.gate.set()
        assert in_flight.result().total == 3
    assert gateway.process.wait() == 0


PROPERTIES = """# From another gateway\r
set.d = info:srw/cql-context-set/1/dc-v1.1\r
index.d.author = 1=1\r
index.d.Creator\t= 1=1004 4=6  # persons\r
qualifier.d.title = 1=5
index.d.rights = 1=?
index.local.shelf : bib-1 1=9001
relation.eq = 2=3
"""


def test_a_pqf_properties_is_an_index_map(tmp_path):
    def translate(query, status=0):
        return srugate("cql", "-c", tmp_path / "c.yaml", "-s", "z", query, status=status)
    (tmp_path / "c.yaml").write_text("sources: {z: {url: 127.0.0.1:1/x, indexes: pqf.properties}}")
    (tmp_path / "pqf.properties").write_text(PROPERTIES)
    assert re.findall(r"1=(\d+)",
                      translate("author=a and title=b and local.shelf=c and isbn=1").out) == [
        "1004", "5", "9001", "7"]
    assert "diagnostic/1/16" in translate("rights=a", 1).err
    (tmp_path / "pqf.properties").write_text(PROPERTIES + "index.d.date = soon")
    assert 'pqf.properties:9: "soon" is not' in translate("a", 1).err
