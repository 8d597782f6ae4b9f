"""The Z39.50 back end, against Zebra and against targets that misbehave."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import wait_until, z3950
from support.marc import numbered, record
from support.z3950 import INIT, PRESENT, SEARCH


@pytest.mark.parametrize("query, ids", [
    ("Čapek", "n1 n2"), ('creator="Karel Čapek"', "n1 n2"), ('title="five laws"', "n4"),
    ('title="laws five"', ""), ('title any "mloky nature"', "n2 n6"), ("title=bab*", "n3"),
    ("title=*oky", "n2"), ("title=m?oky", "n2"), ('title=="valka s mloky"', "n2"),
    ("title==valka", ""), ("title=^valka", "n2"), ("title=^mloky", ""),
    ("bath.isbn=978-0-13-110362-7", "n5"), ("dc.issn=00280836", "n6"), ("rec.id=n7", "n7"),
    ('date within "1850 1860"', "n3 n7"), ("date>1936", "n5"), ("capek not date=1920", "n2"),
    ("title=five prox/distance<=3 title=library", "n4"), ("language=cs and date<1900", "n3"),
    (r'title="@or \"x"', ""),
])
def test_query(gateway, query, ids):
    assert gateway.found(query, "national") == ids.split()


def test_what_a_target_cannot_do_is_reported_and_the_rest_answer(gateway):
    alone = gateway.search("bath.seriesTitle=a", "national")
    assert (alone.diagnostics, alone.details) == ([16], ["bath.seriesTitle"])

    both = gateway.search("type=article")
    assert both.diagnostics == [] and both.total == 2
    assert both.states == {"national": "unsupported", "local": "ok"}
    assert both.http.headers["Srugate-Incomplete"] == "national=unsupported"
    assert gateway.search("type=nothing").diagnostics == [16]


def test_a_database_that_the_target_lacks(serve, zebra):
    reply = serve({"z": zebra.url("private-name")}).search("a")
    assert reply.diagnostics == [235] and reply.states == {"z": "error"}


def test_one_session_serves_many_searches_with_records_piggybacked(serve, zebra, relay):
    watch = relay(zebra.port)
    gateway = serve({"z": watch.url("many")})
    assert [gateway.found(f"zword{n}") for n in (1, 2, 3)] == [["z1"], ["z2"], ["z3"]]
    assert [watch.count(kind) for kind in (INIT, SEARCH, PRESENT)] == [1, 3, 0]


def test_sessions_are_capped_and_each_search_gets_its_own_records(serve, zebra, relay):
    watch = relay(zebra.port)
    gateway = serve({"z": {"url": watch.url("many"), "connections": 3}})
    watch.gate.clear()
    with ThreadPoolExecutor(30) as clients:
        results = clients.map(lambda n: gateway.found(f"zword{n}?"), range(10, 40))
        wait_until(lambda: watch.count(INIT) == 3)
        watch.gate.set()
        assert list(results) == [[f"z{n}{d}" for d in range(10)] for n in range(10, 40)]
    assert watch.connections == 3


def test_one_session_serves_a_quiet_time_after_many_have_closed(serve, scripted):
    target = scripted(numbered("z", 1))
    gateway = serve({"z": {"url": target.url(), "connections": 30}})
    target.gate.clear()
    with ThreadPoolExecutor(30) as clients:
        clients.map(gateway.search, map(str, range(30)))
        wait_until(lambda: target.count(INIT) == 30)
        target.gate.set()
    target.hang_up()
    wait_until(lambda: gateway.metrics()['source_sessions{source="z",state="idle"}'] == 0)
    assert [gateway.search(f"q{n}").total for n in range(20)] == [1] * 20
    assert target.connections == 31


def test_paging_goes_on_after_another_search_has_had_the_session(serve, zebra):
    gateway = serve({"z": {"url": zebra.url("many"), "connections": 1}})
    gateway.search("common")
    gateway.search("zword5*")
    assert gateway.search("common", start=21, count=2).ids == ["z21", "z22"]


@pytest.mark.parametrize("settings, sent", [
    ({"user": "reader", "password": " p@ss", "group": "staff"}, [b"reader", b" p@ss", b"staff"]),
    ({"user": "reader/p@ss"}, [b"reader/p@ss"])])
def test_credentials_are_sent_and_never_shown(serve, scripted, settings, sent):
    target = scripted([])
    target.faults[INIT] = [z3950.init_response(False)]
    gateway = serve({"z": {"url": target.url(), **settings}})
    reply = gateway.search("a")
    assert reply.diagnostics == [3]
    assert all(text in target.requests[0] for text in sent)
    assert "p@ss" not in reply.http.text + gateway.log.read_text()


@pytest.mark.parametrize("password", ["p%40ss", "p@ss"])
def test_credentials_in_the_address(serve, scripted, password):
    target = scripted([])
    serve({"z": target.url().replace("//", f"//me:{password}@")}).search("a")
    assert b"p@ss" in target.requests[0]


def test_a_failure_is_never_zero_hits(serve, zebra, closed_port):
    both = serve({"down": f"127.0.0.1:{closed_port}/x", "up": zebra.url("books")})
    reply = both.search("babicka")
    assert reply.ids == ["n3"] and reply.diagnostics == []
    assert reply.states == {"down": "error", "up": "ok"}
    assert reply.summary.get("complete") == "false"
    assert reply.sources["down"].text == "Connection refused"
    assert both.search("babicka", x_diagnostics=1).diagnostics == [59]
    assert both.search("nothing").diagnostics == [2]


def test_a_target_that_hangs_times_out_and_its_session_is_closed(serve, scripted, zebra):
    hung = scripted([])
    hung.faults[SEARCH] = ["hang"]
    gateway = serve({"hung": {"url": hung.url(), "timeout": "300ms"}, "up": zebra.url("books")})
    reply = gateway.search("babicka")
    assert reply.ids == ["n3"] and reply.states["hung"] == "timeout"
    assert reply.sources["hung"].text == "no answer in 0.3 s"
    wait_until(lambda: not hung.open)


def test_a_waiting_search_holds_up_no_other_and_ends_when_its_client_leaves(serve, scripted, zebra):
    hung = scripted([])
    hung.faults[SEARCH] = ["hang"]
    gateway = serve({"hung": {"url": hung.url(), "timeout": "1h"}, "up": zebra.url("books")})
    with socket.create_connection(("127.0.0.1", int(gateway.base.rsplit(":", 1)[1]))) as client:
        client.sendall(b"GET /sru?query=a HTTP/1.1\r\nHost: a\r\n\r\n")
        wait_until(lambda: hung.count(SEARCH))
        assert gateway.found("babicka", "up") == ["n3"]
    wait_until(lambda: not hung.open)


BROKEN_SEARCHES = ["cut", "half", z3950.search_response(-1), z3950.search_response(0, False),
                   z3950.init_response(), b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\xb7\x02\xff\xff"]


@pytest.mark.parametrize("fault", BROKEN_SEARCHES, ids=range(len(BROKEN_SEARCHES)))
def test_a_broken_session_is_replaced_once(serve, scripted, fault):
    target = scripted(numbered("t", 2))
    gateway = serve({"z": target.url()})
    target.faults[SEARCH] = [fault]
    assert gateway.found("a") == ["t1", "t2"]
    target.faults[SEARCH] = [fault] * 3
    reply = gateway.search("b")
    assert reply.states == {"z": "error"} and reply.diagnostics in ([1], [2])
    assert target.count(SEARCH) == 4


@pytest.mark.parametrize("fault", ["cut", z3950.present_response(z3950.refusal(27))], ids=range(2))
def test_a_set_lost_before_the_present_is_searched_again(serve, scripted, fault):
    target = scripted(numbered("t", 2))
    target.faults[PRESENT] = [fault]
    assert serve({"z": target.url()}).found("a") == ["t1", "t2"]
    assert target.count(SEARCH) == 2


@pytest.mark.parametrize("bib1, sru",
                         [(114, 16), (117, 19), (120, 28), (2, 2), (107, 48), (101, 3)])
def test_bib1_diagnostics_become_srus(serve, scripted, bib1, sru):
    target = scripted([])
    target.faults[SEARCH] = [z3950.search_response(0, False, z3950.refusal(bib1, b"<\x1b\xff"))]
    assert serve({"z": target.url()}).search("a").diagnostics == [sru]


@pytest.mark.parametrize("habit", [{"page": 7}, {"extra": 5}])
def test_targets_that_send_fewer_or_more_than_asked(serve, scripted, habit):
    gateway = serve({"z": scripted(numbered("t", 90), **habit).url()})
    assert [id for page in gateway.pages("a", 25) for id in page.ids] == [
        f"t{n}" for n in range(1, 91)]


def test_a_bad_record_costs_only_itself(serve, scripted):
    records = numbered("t", 30)
    records[2], records[4] = 14, b"not MARC"
    reply = serve({"z": scripted(records).url()}).search("a", count=25)
    assert reply.ids == [f"t{n}" for n in range(1, 28) if n not in (3, 5)]
    assert reply.total == 28 and reply.diagnostics == []
    assert reply.sources["z"].get("skipped") == "2" and "record 3" in reply.sources["z"].text
    assert reply.http.headers["Srugate-Incomplete"] == "z=partial"


def test_a_record_over_the_limit_is_left_out(serve, scripted):
    records = [record("001 big", "500    $a" + "x" * 2000), *numbered("t", 1)]
    reply = serve({"z": scripted(records).url()}, limits={"record-size": "1KiB"}).search("a")
    assert reply.ids == ["t1"] and "limits: record-size" in reply.sources["z"].text


@pytest.mark.parametrize("target, cause", [
    ({"records": [b"text"] * 500, "syntax": z3950.DANMARC}, "Danmarc"),
    ({"records": [], "hits": 5}, "gives no records")])
def test_hits_without_records_are_a_failure(serve, scripted, target, cause):
    reply = serve({"z": scripted(**target).url()}).search("a", count=0)
    assert reply.diagnostics == [1] and cause in reply.message


def test_a_target_that_stops_early_has_a_reachable_end(serve, scripted):
    pages = list(serve({"z": scripted(numbered("t", 30), hits=5000).url()}).pages("a", 20))
    assert [(page.total, len(page.ids)) for page in pages] == [(5000, 20), (30, 10)]
    assert pages[1].sources["z"].get("reachable") == "30"


@pytest.mark.parametrize("hits, held, start, ids", [
    (10, 9, 1, range(1, 10)), (50, 49, 41, range(41, 50)), (5000, 1000, 996, range(996, 1001)),
    (5000, 1000, 4000, [])])
def test_a_refused_range_loses_none_of_the_records_before_the_end(
        serve, scripted, hits, held, start, ids):
    reply = serve({"z": scripted(numbered("t", held), hits=hits).url()}).search("a", start=start)
    assert reply.ids == [f"t{n}" for n in ids]
    assert reply.total == held and reply.sources["z"].get("reachable") == str(held)


def test_a_targets_charset_and_illegal_characters(serve, scripted):
    target = scripted([record("245 00 $aŠárka\x0b".encode("cp1250"), "A@b |X $|x")])
    reply = serve({"z": {"url": target.url(), "charset": "windows-1250"}}).search("a")
    assert reply.hits[0].marc[:2] == ["245 00 $aŠárka\ufffd", "887  x $?x"]
    assert reply.sources["z"].get("repairs") == "4"
