"""A relay before a real Zebra goes wrong, and the list stays right."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import sru, wait_until
from support.gateway import srugate
from support.marc import numbered, write_marc
from support.servers import Zebra
from support.z3950 import INIT, PRESENT, SEARCH

EVERY = sorted([f"z{n}" for n in range(1, 701)] + ["s1", "s2"])


@pytest.fixture
def rig(serve, zebra, relay, store):
    def start(**settings):
        watch = relay(zebra.port)
        sources = {"z": {"url": watch.url("many"), **settings}, "s": store(*numbered("s", 2))}
        return watch, serve(sources, limits={"result-reuse": 0})
    return start


@pytest.mark.parametrize("kind, fault", [
    (SEARCH, "cut"), (SEARCH, "half"), (PRESENT, "cut"), (PRESENT, "half")])
def test_a_cut_session_is_replaced_unseen(rig, kind, fault):
    watch, gateway = rig()
    watch.faults[kind] = [None] * (kind == PRESENT) * 2 + [fault]
    reply = gateway.search("common*", count=1000)
    assert sorted(reply.ids) == EVERY and reply.summary.get("complete") == "true"
    assert watch.connections == 2


@pytest.mark.parametrize("kind, faults, state", [
    (INIT, ["cut"], "error"), (SEARCH, ["half"] * 2, "error"), (PRESENT, ["half"] * 2, "error"),
    (INIT, ["hang"], "timeout"), (SEARCH, ["hang"], "timeout"), (PRESENT, ["hang"], "timeout")])
def test_a_lasting_fault_costs_only_its_source(rig, kind, faults, state):
    watch, gateway = rig(timeout="2s" if state == "timeout" else "60s")
    watch.faults[kind] = list(faults)
    reply = gateway.search("common", count=100)
    assert reply.states == {"z": state, "s": "ok"} and reply.diagnostics == []
    assert reply.total == len(set(reply.ids)) == (22 if kind == PRESENT else 2)
    assert gateway.search("zword7").ids == ["z7"]


def test_sources_that_hang_in_turn_do_not_cost_a_sound_one(serve, zebra, relay):
    watches = {name: relay(zebra.port) for name in ("first", "second", "sound")}
    gateway = serve({name: watch.url("many") for name, watch in watches.items()}, timeout="2s")
    watches["first"].faults[SEARCH] = ["hang"]
    watches["second"].faults[PRESENT] = ["hang"]
    reply = gateway.search("common", count=100)
    assert reply.states == {"first": "timeout", "second": "timeout", "sound": "ok"}
    assert len(reply.ids) == 100


@pytest.mark.parametrize("change", [0, 3, -3])
def test_paging_across_a_restart_has_no_gap_and_no_repeat(serve, relay, stack, tmp_path, change):
    records = numbered("z", 103)
    before, after = records[max(change, 0):], records[max(-change, 0):]
    target = stack.enter_context(Zebra(tmp_path / "z", many=write_marc(tmp_path / "1.mrc", before)))
    gateway = serve({"z": relay(target.port).url("many")})
    first = gateway.search("common", count=20)
    target.stop()
    target.start(target.command + [f"many={write_marc(tmp_path / '2.mrc', after)}"])

    rest = gateway.search("common", start=21, count=200)
    assert first.ids + rest.ids == [f"z{n}" for n in range(1 + max(change, 0), 104)]
    assert rest.total <= first.total and rest.summary.get("complete") == str(not change).lower()


def test_the_breaker_skips_a_source_and_tries_it_in_the_background(rig):
    watch, gateway = rig()
    watch.refusing = True
    assert [gateway.search("common").states["z"] for _ in range(3)] == ["error"] * 3
    wait_until(lambda: "is skipped" in gateway.log.read_text())
    assert gateway.search("common").states["z"] == "skipped"
    assert gateway.search("common", "z").diagnostics == [2]

    watch.refusing = False
    wait_until(lambda: "searched again" in gateway.log.read_text())
    assert b"common" not in b"".join(watch.requests)
    assert gateway.search("common").total == 702


def test_a_query_that_makes_a_target_drop_the_session_opens_no_breaker(serve, zebra, relay):
    watch = relay(zebra.port)
    watch.drops = b"ruinous"
    gateway = serve({"z": watch.url("many")})
    assert {gateway.search("ruinous").states["z"] for _ in range(7)} == {"error"}
    assert gateway.search("common").total == 700 and "skipped" not in gateway.log.read_text()


def test_a_query_that_makes_a_server_hang_opens_no_breaker(serve, scripted_sru):
    def answer(asked):
        if "ruinous" in asked["query"]:
            over.wait()
        return sru.response(0)

    over = threading.Event()
    server = scripted_sru(answer=answer)
    gateway = serve({"s": {"url": server.url, "timeout": "1s"}})
    with ThreadPoolExecutor(4) as pool:
        assert [each.states for each in pool.map(gateway.search, [
            f"ruinous{n}" for n in range(4)])] == [{"s": "timeout"}] * 4
    over.set()
    wait_until(lambda: any("srugate" in each["query"] for each in server.requests))
    assert gateway.search("a").states == {"s": "ok"} and "skipped" not in gateway.log.read_text()


def test_objections_to_queries_do_not_trip_the_breaker(rig):
    _, gateway = rig()
    assert {gateway.search("bath.seriesTitle=a").states["z"] for _ in range(5)} == {"unsupported"}


def test_x_timeout_shortens_the_deadline_for_its_sender_alone(rig):
    watch, gateway = rig(timeout="1h")
    watch.faults[SEARCH] = ["hang"] * 4
    for _ in range(4):
        assert gateway.search("common", "z", x_timeout="200ms").sources["z"].text == (
            "no answer in 0.2 s")
    watch.faults[SEARCH] = []
    assert gateway.search("common").total == 702
    assert gateway.search("common", x_timeout="soon").details == ["x-timeout"]


def test_x_timeout_cannot_lengthen_it(rig):
    watch, gateway = rig(timeout="200ms")
    watch.faults[SEARCH] = ["hang"]
    assert gateway.search("common", x_timeout="1h").states["z"] == "timeout"


def test_a_leap_too_long_for_one_request_is_finished_by_the_next(serve, scripted):
    slow = scripted(numbered("a", 2000), page=20)
    slow.delay = 0.01
    gateway = serve({"a": {"url": slow.url(), "timeout": "0.6s"},
                     "b": scripted(numbered("b", 2000)).url()}, merge="interleave")
    replies = [gateway.search("x", start=3001, count=2)]
    while replies[-1].diagnostics == [2] and len(replies) < 50:
        replies.append(gateway.search("x", start=3001, count=2))
    assert len(replies) > 1 and (replies[-1].ids, replies[-1].total) == (["a1501", "b1501"], 4000)


def test_debug_shows_what_each_source_was_sent_and_no_secret(serve, zebra, store, tmp_path):
    sources = {"z": {"url": zebra.url("books"), "user": "reader", "password": "s3cret"},
               "s": store(*numbered("s", 1))}
    gateway = serve(sources)
    reply = gateway.search("title=babicka", x_debug=1)
    sent = {each.get("name"): each.findtext("{*}query") for each in reply.xml.find(".//{*}debug")}
    assert sent["z"].endswith('"babicka"') and "FROM words" in sent["s"]
    shown = srugate("search", "-c", gateway.config, "--explain", "title=babicka").out
    assert sent["z"] in shown and "1 hit, 1 fetched, 0 merged, 0 repairs" in shown
    for secret in "s3cret", "reader", f":{zebra.port}/", str(tmp_path):
        assert secret not in reply.http.text + shown
    assert gateway.search("title=babicka").xml.find(".//{*}debug") is None


@pytest.mark.parametrize("change", [
    lambda old: numbered("n", 5) + old, lambda old: old[5:],
    lambda old: old[3:] + numbered("n", 3), lambda old: old[:799] + numbered("n", 3) + old[799:]],
    ids=["gained", "lost", "same count", "gained further on"])
def test_deep_paging_goes_on_from_its_place_when_a_target_changes(serve, scripted, change):
    target = scripted(numbered("t", 900))
    gateway = serve({"z": target.url()})
    ids = gateway.search("common", count=400).ids
    target.records = change(target.records)
    target.hang_up()
    rest = gateway.search("common", start=401, count=1000)
    assert [each for each in ids + rest.ids if each[0] == "t"] == [f"t{n}" for n in range(1, 901)]
    assert rest.summary.get("complete") == "false"


def test_a_target_whose_results_are_all_new_is_not_paged_on(serve, scripted):
    target = scripted(numbered("t", 100))
    gateway = serve({"z": target.url()})
    gateway.search("common")
    target.records = numbered("n", 100)
    target.hang_up()
    assert "search again from position 1" in gateway.search("common", start=21).message
    assert gateway.search("common").ids[0] == "n1"


def test_a_count_between_pages_moves_no_position(serve, scripted):
    late = scripted(numbered("b", 60))
    gateway = serve({"a": scripted(numbered("a", 60)).url(), "b": late.url()})
    late.refusing = True
    first = gateway.search("common", count=10)
    late.refusing = False
    assert gateway.search("common", count=0).total == 120
    assert first.ids + gateway.search("common", start=11, count=10).ids == [
        f"a{n}" for n in range(1, 21)]


@pytest.mark.parametrize("hits, faults, state", [
    (50, [None, "cut", "cut"], "error"), (100, [], "unsupported")])
def test_a_sorted_list_has_all_of_a_target_or_none(serve, scripted, hits, faults, state):
    target = scripted(numbered("a", 50), hits=hits, page=10)
    target.faults[PRESENT] = list(faults)
    gateway = serve({"a": target.url(), "b": scripted(numbered("b", 2)).url()})
    reply = gateway.search("common sortBy title")
    assert (reply.ids, reply.states) == (["b1", "b2"], {"a": state, "b": "ok"})
