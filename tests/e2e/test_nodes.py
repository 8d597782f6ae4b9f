"""Several gateways that share a Redis."""

import itertools
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import servers, wait_until, z3950
from support.gateway import MONITOR, Gateway
from support.marc import book, numbered
from support.users import login, users


@pytest.fixture
def nodes(redis, serve):
    return lambda sources, **rest: [serve(sources, redis=redis.address, **rest) for _ in "ab"]


def is_shared(node):
    return node.metrics()["redis_up"] == 1


@pytest.mark.parametrize("by_id", [False, True])
def test_paging_goes_on_behind_haproxy_while_a_node_is_killed(nodes, zebra, store, scripted, stack,
                                                              tmp_path, by_id):
    # It fails only once, so a node that searched again would make another list.
    flaky = scripted(numbered("f", 50))
    flaky.faults[z3950.SEARCH] = [z3950.search_response(0, False, z3950.refusal(2))]
    both = nodes({"z": zebra.url("many"), "s": store(*numbered("s", 200)), "f": flaky.url()},
                 proxies=["127.0.0.1"], groups={"ops": MONITOR}, monitors="ops")
    front = Gateway.__new__(Gateway)
    front.base = stack.enter_context(servers.HAProxy(tmp_path, *both)).base
    first = front.search("common", count=35)
    query, ids = f"cql.resultSetId={first.set_id}" if by_id else "common", first.ids
    while len(ids) < 900:
        if len(ids) == 35 * 8:
            assert all(each.metrics()['source_duration_seconds_count{source="s"}'] for each in both)
            both[by_id].kill()
        reply = front.search(query, start=len(ids) + 1, count=35)
        assert reply.ids and reply.states["f"] == "error" and not reply.summary.get("rerun")
        ids += reply.ids
    assert sorted(ids) == sorted([f"z{n + 1}" for n in range(700)]
                                 + [f"s{n + 1}" for n in range(200)])
    assert front.search(query, start=2, count=899).ids == ids[1:]


def test_a_lone_sources_gaps_and_holdings_are_the_same_at_every_node(nodes, scripted):
    records = numbered("z", 600)
    records[0] = (records[0], z3950.holding(b"Main", b"Stacks", b"A 1", 1))
    records[5] = records[350] = records[420] = 14
    both = nodes({"z": scripted(records).url()})
    turns, ids = itertools.cycle(both), []
    while len(ids) < 597:
        ids += next(turns).search("common", start=len(ids) + 1, count=90).ids
    assert ids == [f"z{n + 1}" for n in range(600) if n not in (5, 350, 420)]
    set_id = both[0].search("common").set_id
    for query in (f"cql.resultSetId={set_id}", f"cql.resultSetId={set_id} and x"):
        assert both[1].search(query).hits[0].element.find(".//{*}holding").get(
            "callNumber") == "A 1"


def test_a_holder_that_one_node_finds_on_a_later_page_is_listed_by_all(nodes, store):
    def twins(prefix):
        return [book(f"{prefix}{n}", f"Twin volume {n}", f"010    $a{20000000 + n}")
                for n in range(10, 60)]
    a, b = nodes({"x": store(*twins("x")), "y": store(*reversed(twins("y")))})
    first = a.search("twin", count=1)
    query = f"cql.resultSetId={first.set_id}"
    assert b.search(query, count=1).hits[0].holders == first.hits[0].holders == [("x", "x10")]
    assert a.search(query, start=50).total == 50
    for node in b, a:
        assert node.search(query, count=1).hits[0].holders == [("x", "x10"), ("y", "y10")]


def test_a_targets_own_sort_is_asked_for_again_by_the_next_node(nodes, scripted):
    target = scripted([book(f"z{n}", f"Title {n:03}") for n in range(60)])
    a, b = nodes({"z": {"url": target.url(), "sorts": ["title"]}}, limits={"sort-records": 5})
    a.search("title sortBy title")
    assert b.search("title sortBy title", start=41, count=1).ids == ["z40"]
    assert target.count(z3950.SORT) == target.count(z3950.SEARCH) == 2


def test_tokens_rights_and_throttles_are_shared(nodes, store):
    a, b = nodes({"s": {"url": store(book("b", "B")), "allow": "staff"},
                  "t": store(book("c", "B"))},
                 users=users(), limits={"sign-in-failures": 2, "client-requests": 9})
    first = a.search("b", auth=login("staff"))
    query = f"cql.resultSetId={first.set_id}"
    assert b.search(query, x_authenticationToken=first.token).ids == first.ids
    assert b.search(query).diagnostics == [51]
    assert [node.request("GET", "/sru", auth=auth).status_code for node, auth in [
        (a, ("guest", "x")), (a, ("guest", "y")), (b, login("guest"))]] == [401, 401, 429]
    assert [node.request("GET", "/sru").status_code for node in (a, b, a, b)] == [200] * 3 + [429]


@pytest.mark.parametrize("cap", [1, 3])
def test_a_cap_holds_across_nodes(nodes, scripted, cap):
    target = scripted(numbered("z", 3))
    target.delay = 0.01
    both = nodes({"z": {"url": target.url(), "connections": cap}})
    with ThreadPoolExecutor(12) as pool:
        for turns in (both, both[:1], both[1:], both):
            assert set(pool.map(lambda n: turns[n % len(turns)].search(f"w{n}-{time.time()}").total,
                                range(50))) == {3}
    assert target.most_open == cap
    both[0].kill()
    target.gate.clear()
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(both[1].search, f"last{n}") for n in range(cap)]
        wait_until(lambda: both[1].metrics()['source_sessions{source="z",state="busy"}'] == cap)
        target.gate.set()
    assert {each.result().total for each in waiting} == {3}


@pytest.mark.parametrize("fault", ["killed", "frozen"])
def test_searching_goes_on_within_the_cap_while_redis_goes_and_comes(nodes, redis, scripted, fault):
    target = scripted(numbered("z", 45))
    target.delay = 0.005
    both = nodes({"z": {"url": target.url(), "connections": 3}}, users=users())
    numbers = itertools.count()

    def search_at_both():
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(lambda node: node.search(f"w{next(numbers)}").total,
                                both * 12)) == {45}
    search_at_both()
    before = both[0].search("before", auth=login("staff"))
    redis.stop() if fault == "killed" else redis.process.send_signal(signal.SIGSTOP)
    search_at_both()
    assert not any(map(is_shared, both))
    assert both[0].search(f"cql.resultSetId={before.set_id}", start=45,
                          x_authenticationToken=before.token).ids == ["z45"]
    redis.restart() if fault == "killed" else redis.process.send_signal(signal.SIGCONT)
    wait_until(lambda: search_at_both() or all(map(is_shared, both)))
    search_at_both()
    assert both[1].search(f"cql.resultSetId={both[0].search('after').set_id}").total == 45
    assert target.most_open <= 3 and "Redis is back" in both[0].log.read_text()


def test_a_cap_holds_while_a_node_hands_its_port_to_the_next(serve, redis, scripted):
    target = scripted(numbered("z", 1))
    target.gate.clear()
    sources = {"z": {"url": target.url(), "connections": 3}}
    old = serve(sources, redis=redis.address)
    with ThreadPoolExecutor(6) as pool:
        searches = [pool.submit(old.search, f"old{n}") for n in range(3)]
        wait_until(lambda: len(target.open) == 3)
        old.process.terminate()
        wait_until(lambda: len(redis.ask("hkeys", "srugate:1:seats:z").split()) == 4)
        wait_until(lambda: not old.held.listeners())
        new = serve(sources, redis=redis.address, listen=old.settings["listen"])
        searches += [pool.submit(new.search, f"new{n}") for n in range(3)]
        wait_until(lambda: new.metrics()['source_waiting{source="z"}'] == 3)
        target.gate.set()
    assert [each.result().total for each in searches] == [1] * 6 and target.most_open == 3
    old.process.wait()


def test_a_node_starts_without_redis_and_with_its_password(serve, scripted, stack, tmp_path):
    redis = stack.enter_context(servers.Redis(tmp_path, "--requirepass", "swordfish"))
    sources = {"z": scripted(numbered("z", 1)).url()}
    right, wrong = (serve(sources, redis={"url": redis.address + "/2", "password": password})
                    for password in ("swordfish", "trout"))
    assert right.search("a").total == wrong.search("a").total == 1
    assert is_shared(right) and "WRONGPASS" in wrong.log.read_text()


def test_redis_holds_no_more_than_result_memory(nodes, redis, store):
    a, b = nodes({"s": store(*numbered("s", 30))}, limits={"result-memory": "100KiB"})
    ids = [a.search(f"common or w{n}").set_id for n in range(80)]
    assert 5 < len(redis.ask("keys", "*:set:*").split()) < 40
    assert [b.search(f"cql.resultSetId={ids[n]}").diagnostics for n in (0, -1)] == [[51], []]


def test_a_caller_that_fills_redis_loses_only_its_own_sets(nodes, store):
    a, b = nodes({"s": store(*numbered("s", 30))}, limits={"result-memory": "100KiB"})
    others = [a.seen_from("127.0.0.2").search("common").set_id]
    for n in range(80):
        a.search(f"common or w{n}")
    others.append(a.seen_from("127.0.0.3").search("common or x").set_id)
    assert [b.search(f"cql.resultSetId={each}").total for each in others] == [30, 30]


def test_one_node_harvests_for_all(nodes, serve, store, postgresql):
    origin = serve({"o": store(*numbered("o", 30))}, limits={"oai-page": 2})
    both = nodes(
        {"s": {"url": postgresql.new().url, "harvest": origin.base + "/oai/o", "every": "1h"}})
    wait_until(lambda: any("harvested" in each.log.read_text() for each in both))
    assert [each.search("common").total for each in both] == [30, 30]
    logs = "".join(each.log.read_text() for each in both)
    assert logs.count("harvested") == 1 and "failed" not in logs
