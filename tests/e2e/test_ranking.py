"""Ranking by term statistics, and the narrower search that a catalogue is sent."""

import contextlib
import itertools
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import PATIENCE, servers, sru, wait_until, z3950
from support.gateway import srugate
from support.marc import book, numbered, record, write_marc, xml_record
from support.z3950 import SEARCH


def test_a_rare_word_counts_for_more_even_if_another_source_makes_it_so(serve, store):
    gateway = serve({"a": store(book("salt", "Salt mines"), book("peat", "Peat mines")),
                     "b": store(*(book(f"b{n}", "Lakes", "520    $aSalt") for n in range(30)))})
    assert gateway.search("salt or peat", "a").ids == ["salt", "peat"]
    assert gateway.search("salt or peat").ids[:2] == ["peat", "salt"]


def test_four_stores_rank_as_one_does(serve, store, store_url, tmp_path):
    chance = random.Random(16)
    words = "salt salts peat rock rocks lake mining mines clay sand water the of".split()

    def text(most):
        return " ".join(chance.choices(words, range(1, len(words) + 1), k=chance.randint(3, most)))
    records = [book(n, f"{text(8)} {n}", f"520    $a{text(60)}", f"650  0 $a{text(4)}")
               for n in range(400)]
    srugate("load", store_url, write_marc(tmp_path / "all.mrc", records))
    parts = {f"s{n}": store(*records[n::4]) for n in range(4)}
    gateway = serve({"all": store_url, **parts},
                    databases={"four": {"sources": list(parts), "match": False},
                               "own": {"sources": ["all"], "merge": "interleave"}})
    for query in "salt rock", "mining or peat", "peat lake clay", 'title any "salts mines"':
        one, four, own = (gateway.search(query, name).ids for name in ("all", "four", "own"))
        assert len(one) == 10 and one == four == own, query


def test_statistics_follow_replaced_and_deleted_records(store_url, store, tmp_path):
    first = [book(n, "Salt " + "and more " * n, "520    $aPeat") for n in range(1, 9)]
    last = [book(1, "Salt and peat"), *first[1:6]]
    srugate("load", store_url, write_marc(tmp_path / "first.mrc", first))
    srugate("load", "--replace", "--id", "001", store_url, write_marc(tmp_path / "last.mrc", last))

    def scores(url):
        return srugate("search", "-s", url, "--explain", "salt peat").out.split("scores:")[1]
    assert scores(store_url) == scores(store(*last))


def test_nearer_words_and_more_holders_come_first(serve, store):
    def survey(id, title, isbn):
        return book(id, title, f"020    $a{isbn}")
    shared = survey("shared", "Rock salt of Wales", "0306406152")
    first = store(book("far", "Rock of Essex salt"), book("turned", "Salt rock of Kent"),
                  book("alone", "Rock salt of Devon"), shared)
    gateway = serve({"a": first, "b": store(shared)})
    assert gateway.search("rock salt").ids == ["shared", "alone", "turned", "far"]


def test_a_title_of_just_the_querys_words_comes_first_in_any_order(serve, store):
    longer = book("longer", "Wales of salt mines today", "650  0 $aWales$xSalt mines")
    gateway = serve({"s": store(longer, book("just", "Mines of salt, Wales"))})
    assert gateway.search("wales of salt mines").ids == ["just", "longer"]


def test_an_author_and_title_put_the_work_before_studies_of_it(serve, store_url, tmp_path):
    studies = [book(f"study{n}", f"Jane Austen's Pride and prejudice, part {n}",
                    f"100 1  $aCritic, No. {n}", "600 10 $aAusten, Jane.$tPride and prejudice")
               for n in range(40)]
    play = book("play", "Pride and prejudice", "100 1  $aRoe, Ann", "700 1  $aAusten, Jane")
    editions = [book(f"novel{year}", "Pride & prejudice :$ba novel", "100 1  $aAusten, Jane",
                     year=year) for year in ("1813", "1990")]
    srugate("load", store_url, write_marc(tmp_path / "all.mrc", [*studies, play, *editions]))
    gateway = serve({"s": store_url})
    for query in "austen pride prejudice", "pride and prejudice jane austen":
        assert gateway.search(query).ids[:2] == ["novel1813", "novel1990"]
        rows = gateway.search(query, x_group="works", count=50).ids
        assert rows[0] == "novel1813" and "novel1990" not in rows


def test_austens_novel_is_first_and_once_among_real_records(serve, store, data):
    gateway = serve({"s": store(data / "duplicates/pride-and-prejudice.utf8.mrc")})
    rows = gateway.search("austen pride prejudice", x_group="works").hits
    texts = ["\n".join(hit.marc) for hit in rows]
    is_novel = [re.search(r"^100.*Austen.*\n245.*\$aPride (and|&) prejudice\W+(\$c|$)", text, re.M)
                and not re.search("simplified|[Rr]eaders", text) for text in texts]
    assert is_novel[0] and not any(is_novel[1:])


def test_explain_gives_each_score_in_parts_and_says_why_a_record_is_no_hit(store):
    url = store(book("exact", "Rock salt"), book("note", "Peat", "520    $aRocks and salt"),
                book("half", "Rock", year="1950"), book("sea", "Rock salt of the sea"))
    out = srugate("search", "-s", url, "--explain", "rock salt").out
    whole, words, nearness = map(float, re.search(
        r"hit 1 +score (\S+) = words (\S+) \+ nearness (\S+)\n +goes ahead: the query is its title",
        out).groups())
    parts = re.findall(r"(?:rock|salt) (\S+), rarity \S+: 1 in title", out)[:2]
    assert whole == pytest.approx(words + nearness, abs=0.011) and nearness > 0
    assert words == pytest.approx(sum(map(float, parts)), abs=0.011)
    assert "1 in description (in another form)" in out

    def why(id):
        out = srugate("search", "-s", url, "--explain", "--record", id,
                      "rock salt and date > 1990 not sea").out
        return [line.strip() for line in out.split(f"record {id} at")[1].splitlines()[1:]]
    assert why("half") == ["it is not a hit", "it is not found by salt",
                           "it is not found by date > 1990"]
    assert why("sea") == ["it is not a hit", "it is left out by: not sea"]
    assert why("exact") == ["it is a hit"] and why("none") == ["there is no record with that id"]


# ---- The narrower search ----

LATE = {50: "late50", 400: "late400", 699: "late699"}
IDS = [LATE.get(n, f"z{n + 1}") for n in range(700)]


@pytest.fixture(scope="module")
def late_zebra(tmp_path_factory):
    """Of its 700 hits for "common", the three with just that title come late."""
    folder = tmp_path_factory.mktemp("late")
    records = numbered("z", 700)
    for place, id in LATE.items():
        records[place] = record(f"001 {id}", "245 00 $aCommon")
    with servers.Zebra(folder / "index", books=write_marc(folder / "all.mrc", records)) as zebra:
        yield zebra


def test_a_catalogues_late_best_hits_come_first_for_one_more_search(serve, late_zebra, relay):
    watch = relay(late_zebra.port)
    gateway = serve({"z": watch.url()})
    pages = list(gateway.pages("common", 45))
    ids = [id for page in pages for id in page.ids]
    assert ids[:3] == list(LATE.values()) and sorted(ids) == sorted(IDS)
    assert {page.total for page in pages} == {700} and watch.count(SEARCH) == 2
    assert gateway.search("zword7").total == 1 and watch.count(SEARCH) == 3
    gateway.search("common sortBy title")
    assert watch.count(SEARCH) == 4


def test_deep_pages_in_any_order_have_each_hit_once_at_every_node(serve, late_zebra, redis):
    nodes = [serve({"z": late_zebra.url("books")}, redis=redis.address) for _ in "ab"]
    query = f"cql.resultSetId={nodes[0].search('common').set_id}"
    starts = [651, 351, 1, 601, 401, 551, 51, 501, 451, 301, 251, 201, 151, 101]
    pages = {start: nodes[n % 2].search(query, start=start, count=50).ids
             for n, start in enumerate(starts)}
    ids = [id for start in sorted(pages) for id in pages[start]]
    assert ids[:3] == list(LATE.values()) and sorted(ids) == sorted(IDS)
    assert all(node.search(query, count=700).ids == ids for node in nodes)
    assert serve({"z": late_zebra.url("books")}).search("common", count=700).ids == ids


def test_early_hits_are_merged_and_counted_beside_another_source(serve, late_zebra, store):
    gateway = serve({"z": late_zebra.url("books"), "s": store(*numbered("s", 30))})
    pages = list(gateway.pages("common", 100))
    assert pages[0].ids[:3] == list(LATE.values()) and {page.total for page in pages} == {730}
    assert len({id for page in pages for id in page.ids}) == 730


class Narrowing(z3950.Scripted):
    """It gives only its first 500 hits, and answers a search for a title with one from beyond."""

    def answerer(self):
        late = z3950.Scripted.__new__(z3950.Scripted)
        vars(late).update(vars(self), records=[book("late", "Common")], hits=None)
        current = self

        def answer(request):
            nonlocal current
            if z3950.decode(request)[0] == SEARCH:
                current = late if b"the common" in request else self
            return current.answer(request)
        return z3950.contextlib.nullcontext(answer)


def test_nothing_is_lost_if_an_early_hit_never_comes_in_its_turn(serve, stack):
    target = stack.enter_context(Narrowing(numbered("z", 500), hits=900))
    ids = [id for page in serve({"z": target.url()}).pages("common", 100) for id in page.ids]
    assert ids[0] == "late" and sorted(ids[1:]) == sorted(f"z{n + 1}" for n in range(500))


@pytest.mark.parametrize("fault", ["hang", z3950.search_response(0, False, z3950.refusal(122))],
                         ids=["hangs", "refuses"])
def test_a_failed_narrower_search_costs_nothing_else(serve, late_zebra, relay, fault):
    watch = relay(late_zebra.port)
    gateway = serve({"z": {"url": watch.url(), "timeout": "4s"}}, limits={"source-failures": 1})
    watch.faults[SEARCH] = [None, fault]
    reply = gateway.search("common", count=700)
    assert sorted(reply.ids) == sorted(IDS) and reply.summary.get("complete") == "true"
    assert gateway.search("zword7").states == {"z": "ok"}


@pytest.fixture
def habitual(serve, late_zebra, relay):
    """A gateway that has seen its catalogue need the narrower search, and the relay between."""
    watch = relay(late_zebra.port)
    gateway = serve({"z": watch.url()}, limits={"result-reuse": "1ms"})
    for n in range(4):
        assert gateway.search(f"common or {n}").ids[:3] == list(LATE.values())
    assert watch.count(SEARCH) == 8
    watch.requests.clear()
    return gateway, watch


def test_a_catalogue_that_mostly_needs_both_searches_gets_them_at_once(serve, late_zebra, habitual):
    gateway, watch = habitual
    both = threading.Barrier(2)

    def hold_until_both_are_asked(reply):
        if z3950.decode(reply)[0] == SEARCH + 1:
            both.wait(PATIENCE)
        return reply
    watch.rewrite = hold_until_both_are_asked
    in_turn = serve({"z": late_zebra.url("books")}).search("common", count=700)
    assert gateway.search("common", count=700).ids == in_turn.ids and watch.count(SEARCH) == 2


def test_a_search_that_was_sent_ahead_for_nothing_is_not_sent_the_next_time(habitual):
    gateway, watch = habitual
    assert gateway.search("zword7").ids == ["z7"]
    wait_until(lambda: watch.count(SEARCH) == 2)
    assert gateway.search("zword8").ids == ["z8"] and watch.count(SEARCH) == 3


def hold_narrower_search(watch, query):
    """Holds back the answer to the query's narrower search until the returned event is set."""
    released, answerer = threading.Event(), watch.answerer

    @contextlib.contextmanager
    def holding():
        with answerer() as answer:
            yield lambda request: (b"the " + query in request and released.wait(PATIENCE),
                                   answer(request))[1]
    watch.answerer = holding
    watch.hang_up()
    return released


def busy_sessions(gateway):
    return gateway.metrics()['source_sessions{source="z",state="busy"}']


@pytest.mark.threads
def test_a_reply_does_not_wait_for_a_search_that_was_sent_ahead_for_nothing(habitual):
    gateway, watch = habitual
    released = hold_narrower_search(watch, b"zword7")
    reply = gateway.search("zword7")
    assert (reply.ids, reply.states, busy_sessions(gateway)) == (["z7"], {"z": "ok"}, 1)
    released.set()
    wait_until(lambda: busy_sessions(gateway) == 0)
    assert gateway.metrics()['source_sessions{source="z",state="idle"}'] == 2
    assert gateway.search(f"cql.resultSetId={reply.set_id}").ids == ["z7"]


def test_a_reply_waits_for_a_search_that_was_sent_ahead_and_is_needed(habitual):
    gateway, watch = habitual
    released = hold_narrower_search(watch, b"common")
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(gateway.search, "common")
        wait_until(lambda: watch.count(SEARCH) == 2 and busy_sessions(gateway) == 1)
        released.set()
    assert reply.result().ids[:3] == list(LATE.values()) and watch.count(SEARCH) == 2


def test_a_search_that_fails_when_sent_ahead_is_sent_again_in_its_turn(habitual):
    gateway, watch = habitual
    refusals = [z3950.search_response(0, False, z3950.refusal(2))]
    watch.rewrite = lambda reply: (
        refusals.pop() if refusals and b"late50" in reply and b"zword1" not in reply else reply)
    assert gateway.search("common").ids[:3] == list(LATE.values()) and watch.count(SEARCH) == 3


@pytest.mark.parametrize("is_first_refused", [True, False])
def test_a_server_that_takes_one_search_at_a_time_loses_neither(serve, scripted_sru,
                                                                is_first_refused):
    def answer(asked):
        is_first = "title" not in asked["query"]
        if len(server.requests) > 8 and next(arrivals) < 2:
            both.wait(PATIENCE)
            if is_first == is_first_refused:
                return 429, ""
        return (server.usual_answer(asked) if is_first
                else sru.response(1, [xml_record("best", "Common")]))
    both, arrivals = threading.Barrier(2), itertools.count()
    server = scripted_sru([xml_record(n, f"Common w{n}") for n in range(99)], answer=answer)
    gateway = serve({"s": server.url}, limits={"result-reuse": 0, "source-failures": 1})
    assert [gateway.search("common", count=2).ids for _ in range(5)] == [["best", "0"]] * 5
    assert len(server.requests) == 11
    # It is not sent ahead again, so a search that does not need it is sent alone.
    server.records = server.records[:1]
    assert gateway.search("common").ids == ["0"] and len(server.requests) == 12


def test_a_search_that_was_sent_ahead_does_not_hide_a_failure(habitual):
    gateway, watch = habitual
    refusal = z3950.search_response(0, False, z3950.refusal(2))
    watch.rewrite = lambda reply: refusal if b"zword1" in reply else reply
    reply = gateway.search("common")
    assert (reply.ids, reply.states) == ([], {"z": "error"})


def test_a_catalogue_that_refuses_the_forms_is_sent_the_words_as_typed(serve, scripted, redis):
    target = scripted(numbered("z", 60))
    target.faults[SEARCH] = [z3950.search_response(0, False, z3950.refusal(110))]
    nodes = [serve({"z": {"url": target.url(), "title-search": False}}, redis=redis.address)
             for _ in "ab"]
    first = nodes[0].search("vaccine")
    assert first.states == {"z": "ok"} and first.total == 60
    assert len(nodes[1].search(f"cql.resultSetId={first.set_id}", start=41).ids) == 10
    searches = [each for each in target.requests if z3950.decode(each)[0] == SEARCH]
    assert [b"vaccines" in each for each in searches] == [True, False, False]


def test_a_catalogue_can_be_spared_both(serve, scripted):
    target = scripted(numbered("z", 60))
    source = {"url": target.url(), "word-forms": False, "title-search": False}
    serve({"z": source}).search("vaccine")
    assert target.count(SEARCH) == 1 and not any(b"vaccines" in each for each in target.requests)
