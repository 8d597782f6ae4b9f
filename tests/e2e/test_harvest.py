"""srugate harvest, and serve's schedule."""

import json
import random
import subprocess
import time

import pytest

from support import PROGRAM, oai, wait_until
from support.gateway import srugate
from support.harvester import Harvester
from support.marc import book, collection, numbered, write_marc
from support.oai import entry, error, page, repository


@pytest.fixture
def source(scripted_sru, harvest):
    """Points the harvest at a repository whose ListRecords is answered by `lists`."""
    def start(lists, settings={}, **identity):
        server = scripted_sru(answer=repository(lists, **identity))
        server.lists = lambda: [r for r in server.requests if r.get("verb") == "ListRecords"]
        harvest.configure({"url": server.url, "retries": 0, **settings})
        return server
    return start


def in_turn(*replies):
    replies = iter(replies)
    return lambda _: next(replies)


def test_a_reply_is_utf8_whatever_its_content_type_says(source, harvest):
    body = page([entry("a", "Řeč a slovo")]).encode()
    source(lambda _: (200, body, ("Content-Type", "text/xml; charset=ISO-8859-1")))
    harvest()
    assert harvest.titles() == ["Řeč a slovo"]


def test_charset_names_that_of_a_reply_whose_xml_does_not(source, harvest):
    source(lambda _: (200, page([entry("a", "Les misérables")]).encode("latin-1")),
           {"charset": "iso-8859-1"})
    harvest()
    assert harvest.titles() == ["Les misérables"]


def test_the_charset_that_web_servers_add_does_not_garble_a_feed(scripted_sru, harvest):
    feed = "<rss><channel><item><guid>a</guid><title>Řeč</title></item></channel></rss>"
    server = scripted_sru(answer=lambda _: (
        200, feed.encode(), ("Content-Type", "text/xml; charset=ISO-8859-1")))
    harvest.configure(server.url)()
    assert harvest.titles() == ["Řeč"]


def test_a_table_without_its_id_is_not_mirrored(harvest, sqlite):
    table = sqlite.new()
    table.create("t", {"id": "integer", "title": "text"}, [(1, "Row")])
    harvest.configure("t", t={"url": table.url, "table": "t"})
    assert 'source "t": it needs table:, id:' in harvest(status=1).err


def test_one_srugate_follows_another(serve, store_url, tmp_path):
    origin = f"sqlite:{tmp_path}/origin.db"
    srugate("load", origin, write_marc(tmp_path / "a.mrc", numbered("n", 25)))
    gateway = serve({"o": origin}, limits={"oai-page": 7})
    harvest = Harvester(tmp_path, store_url).configure(gateway.base + "/oai/o")
    assert "25 new" in harvest().out
    srugate("load", origin, write_marc(tmp_path / "b.mrc", [
        book("n3", "Changed"), book("n4", "Common nword4").replace(b"nam", b"dam"),
        book("x", "New", "020    $a0306406152")]))
    assert "1 new, 1 changed" in harvest().out
    assert collection(srugate("export", store_url).raw) == collection(srugate("export", origin).raw)

    both = serve({"o": origin, "s": store_url})
    hit = both.search("title=changed", "s").hits[0]
    assert hit.holders == [("s", "n3")]
    assert hit.element.find(".//{*}source").get("origin") == "oai:srugate.localhost:o/n3"
    assert len(both.search("title=new").hits[0].holders) == 2
    told = oai.ask(both, "ListRecords", metadataPrefix="marc21").xml.find(".//{*}originDescription")
    assert told.findtext("{*}baseURL") == gateway.base + "/oai/o" and told.get("altered") == "false"
    assert "-oai:srugate.localhost:o/n4" in oai.names(both)


def test_a_harvest_that_is_killed_again_and_again_ends_with_the_same_records(
        serve, store, store_url, tmp_path):
    origin = store(*numbered("n", 1200))
    gateway = serve({"o": origin}, limits={"oai-page": 20})
    harvest = Harvester(tmp_path, store_url).configure(gateway.base + "/oai/o")
    chance = random.Random(2)
    for _ in range(6):
        with subprocess.Popen([PROGRAM, "harvest", "-c", harvest.config]) as process:
            time.sleep(chance.uniform(0.02, 0.25))
            process.kill()
    wait_until(lambda: subprocess.run([PROGRAM, "harvest", "-c", harvest.config]).returncode == 0)
    assert collection(srugate("export", store_url).raw) == collection(srugate("export", origin).raw)


@pytest.mark.parametrize("granularity, since", [
    ("YYYY-MM-DDThh:mm:ssZ", "2026-03-10T11:59:59Z"), ("YYYY-MM-DD", "2026-03-09"),
    ("weekly", "2026-03-09")])
def test_the_next_harvest_starts_a_unit_before_the_first_reply(harvest, source, granularity, since):
    server = source(in_turn(page([entry("a", "A", "2030-01-01")], "t"),
                            page([entry("b", "B", "2001-01-01")], date="2026-04-01T00:00:00Z"),
                            error("noRecordsMatch")), granularity=granularity)
    harvest()
    assert "0 new" in harvest().out and harvest.titles() == ["A", "B"]
    assert [each.get("from") for each in server.lists()] == [None, None, since]


def test_a_record_always_replaces_its_earlier_self_and_no_other(harvest, source, tmp_path):
    srugate("load", harvest.url, write_marc(tmp_path / "a.mrc", [book("a", "Loaded")]))
    source(lambda _: page([entry("a", "Other repository")]))
    harvest()
    source(in_turn(page([entry("a", "First"), entry("b", "B")]),
                   page([entry("a", "Quite different", "1999-01-01"), entry("b", None)])))
    harvest()
    assert "1 changed, 0 unchanged, 1 deleted" in harvest().out
    assert harvest.titles() == ["Loaded", "Other repository", "Quite different"]


def test_a_failure_keeps_the_pages_before_it_and_the_next_run_goes_on(harvest, source):
    server = source(in_turn(page([entry("a", "A")], "t 1"), page([entry("b", "B")], "t 2"),
                            "<!DOCTYPE html><html>Sign in</html>", page([entry("c", "C")])))
    assert f"{server.url}: page 3: it sends an HTML page" in harvest(status=1).err
    assert harvest.titles() == ["A", "B"]
    harvest()
    assert server.lists()[-1]["resumptionToken"] == "t 2" and harvest.titles() == list("ABC")


def test_an_expired_token_costs_no_record_and_doubles_none(harvest, source):
    first = page([entry("a", "A")], "t")
    source(in_turn(first, (422, error("badResumptionToken")), first, page([entry("b", "B")])))
    harvest()
    assert harvest.titles() == ["A", "B"]


@pytest.mark.parametrize("new_tokens", [False, True])
def test_an_endless_list_is_an_error_that_keeps_the_start_date(harvest, source, new_tokens):
    def lists(asked):
        if loops:
            token = f"t{new_tokens * len(server.requests)}"
            return page([entry("a", "A")], token, date="2027-01-01T00:00:00Z")
        if "resumptionToken" in asked:
            return error("badResumptionToken")
        return page([entry("a", "A")])
    server, loops = source(lists), False
    harvest()
    loops = True
    assert "same page again" in harvest(status=1).err
    loops = False
    harvest()
    assert server.lists()[-1]["from"] == "2026-03-10T11:59:59Z"


def test_it_waits_as_told_and_backs_off(harvest, source):
    source(in_turn((503, "", ("Retry-After", "2")), (502, "bad"), page([entry("a", "A")])),
           {"retries": 1})
    message = harvest().err
    assert "HTTP 503; trying again in 2 s" in message and "HTTP 502; trying again in 1 s" in message
    assert harvest.titles() == ["A"]


def test_an_illegal_byte_or_an_unreadable_record_costs_only_itself(harvest, source):
    entries = [entry(f"r{n}", "T" + "\x0b" * (n == 50)) for n in range(100)]
    source(lambda _: page(entries + [entry("bad", "")]))
    done = harvest()
    assert "100 new" in done.out and "1 illegal character" in done.out
    assert "record bad is skipped" in done.err


def test_no_entity_is_loaded_and_no_other_host_is_asked(harvest, source, scripted_sru):
    other = scripted_sru()
    source(in_turn(f'<!DOCTYPE a SYSTEM "{other.url}" [<!ENTITY e SYSTEM "{other.url}">]>'
                   + page([entry("a", "&e;")]), (302, "", ("Location", other.url))))
    assert "DOCTYPE" in harvest(status=1).err and "redirects to" in harvest(status=1).err
    assert other.requests == [] and harvest.titles() == []


def test_a_full_harvest_finds_deletions_but_a_doubtful_one_makes_none(harvest, source):
    a, b = entry("a", "A"), entry("b", "B")
    source(in_turn(page([a, b]), error("noRecordsMatch"), page([a], size=2), page([a], "t"),
                   (500, ""), page([entry("b", "")]), page([a])), {"full-every": 0}, deletions="no")
    for status in 0, 1, 0, 1, 0:
        harvest(status=status)
        assert harvest.titles() == ["A", "B"]
    assert "1 deleted" in harvest().out and harvest.titles() == ["A"]


@pytest.mark.parametrize("ending", [page([]), error("noRecordsMatch")], ids=["empty", "error"])
def test_a_list_that_ends_early_deletes_nothing_and_is_asked_for_again(harvest, source, ending):
    every = [entry(name, name) for name in "abc"]
    server = source(in_turn(page(every), page(every[:1], "t", size=3, date="2027-01-01T00:00:00Z"),
                            ending, page([])))
    harvest()
    assert "ends early" in harvest("--full").err and harvest.titles() == list("abc")
    harvest()
    assert server.lists()[-1]["from"] == "2026-03-10T11:59:59Z"


def test_a_set_that_was_always_empty_does_not_keep_deletions_back(harvest, source):
    source(in_turn(page([entry("a", "A"), entry("b", "B"), entry("bad", "")]), page([]),
                   page([entry("a", "A")]), page([])), {"sets": ["x", "y"]})
    harvest()
    assert "1 deleted" in harvest("--full").out


def test_a_lost_reply_is_noticed_where_the_token_never_changes(harvest, source):
    a, b, c, d = (page([entry(name, name)], "same" * (name != "d")) for name in "abcd")
    source(in_turn(a, b, (502, ""), d, a, b, c, d), {"retries": 1})
    harvest()
    assert harvest.titles() == list("abcd")


@pytest.mark.threads
def test_a_token_that_never_changes_is_not_kept_for_the_next_harvest(harvest, source):
    """The repository has moved on to its last page, whose reply does not show the gap."""
    def lists(asked):
        nonlocal at
        at = at + 1 if "resumptionToken" in asked else 0
        if at == 2 and len(server.lists()) == 3:
            return 502, ""
        return page([entry("abcd"[at], "abcd"[at])], "same" * (at < 3))
    at, server = 0, source(lists)
    harvest(status=1)
    harvest()
    assert harvest.titles() == list("abcd")


@pytest.mark.parametrize("retries", [0, 1])
def test_a_lost_second_page_is_noticed_though_no_second_token_comes(harvest, source, retries):
    def lists(asked):
        nonlocal at
        at = at + 1 if "resumptionToken" in asked else 0
        if len(server.lists()) in (2, 5 * retries):
            return 502, ""
        return page([entry("abc"[at], "abc"[at])], "same" * (at < 2))
    at, server = 0, source(lists, {"retries": retries})
    if not retries:
        harvest(status=1)
    harvest()
    assert harvest.titles() == list("abc")


def test_no_secret_in_an_address_is_shown(harvest, scripted_sru):
    server = scripted_sru(answer=lambda _: (302, "", ("Location", "/login")))
    harvest.configure(server.url.replace("//", "//joe:hush@") + "?apikey=hush&pwd=hush")
    assert "hush" not in harvest(status=1).err


def test_a_store_that_is_still_to_be_harvested_is_not_taken_for_empty(
        serve, harvest, source, closed_port):
    source(lambda _: error("badArgument"))
    harvest(status=1)
    gateway = serve({"s": {"url": harvest.url, "harvest": f"http://127.0.0.1:{closed_port}/x"}})
    assert "harvested into the store yet" in gateway.search("a").message


def test_sets_are_chosen_and_kept(harvest, source, serve):
    server = source(lambda asked: page([entry("both", "Both", sets=["a:x", "b c"]),
                                        entry(asked["set"], "One", sets=[asked["set"]])]),
                    {"sets": ["a", "b"]})
    harvest()
    assert [each["set"] for each in server.lists()] == ["a", "b"]
    gateway = serve({"s": harvest.url})
    assert oai.names(gateway, set="a") == ["both", "a"]
    assert oai.names(gateway, set="b_c") == ["both"]


def test_two_harvests_of_one_source_cannot_overlap(scripted_sru, store_url, tmp_path):
    server = scripted_sru(answer=repository(lambda _: page([entry("a", "A")])))
    harvest = Harvester(tmp_path, store_url).configure(server.url)
    server.gate.clear()
    with subprocess.Popen([PROGRAM, "harvest", "-c", harvest.config]) as first:
        wait_until(lambda: server.requests)
        assert "another harvest" in harvest(status=1).err
        server.gate.set()
    assert first.returncode == 0


def test_a_table_is_mirrored(harvest, database, serve):
    database.create("t", {"id": "integer", "title": "text"},
                    [(n, f"Row {n}") for n in range(1, 1101)])
    harvest.configure("t", t=database.source("t", fields={"title": "title"}))
    assert "1100 new" in harvest().out
    database.run("DELETE FROM t WHERE id = 5; UPDATE t SET title = 'Žena' WHERE id = 1050;")
    assert "1 changed, 1098 unchanged, 1 deleted" in harvest().out
    gateway = serve({"s": {"url": harvest.url, "allow": "everyone"}})
    assert gateway.search("zena").hits[0].marc[0] == "001 1050"
    database.run("DELETE FROM t;")
    assert "1099 of its 1099" in harvest(status=1).err and len(harvest.titles()) == 1099


@pytest.mark.threads
def test_serve_harvests_on_schedule_and_shows_how_it_went(serve, scripted_sru, store_url):
    answers = [page([entry("a", "First")])]
    server = scripted_sru(answer=repository(lambda _: answers[0]))
    gateway = serve({"s": {"url": store_url, "harvest": server.url, "every": "1s"}},
                    limits={"result-reuse": 0, "source-failures": 9999})
    wait_until(lambda: gateway.search("first").ids == ["a"])
    wait_until(lambda: " s ago" in gateway.request("GET", "/status").text)
    answers[0] = error("cannotDisseminateFormat")
    wait_until(lambda: "page 1: it answers cannotDis" in gateway.request("GET", "/status").text)
    assert gateway.request("GET", "/status", headers={"Forwarded": "for=x"}).status_code == 403
    server.gate.clear()
    wait_until(lambda: server.open)
    assert gateway.found("first") == ["a"]


@pytest.mark.parametrize("settings, cause", [
    ({"harvest": "nowhere"}, "no source"), ({"harvest": {"sets": "a"}}, "needs a url"),
    ({"harvest": "ftp://x/y"}, "expected an address"), ({"every": "6h"}, "needs a harvest"),
    ({"harvest": ["http://127.0.0.1:1/x", "https://127.0.0.1:1/x/"]}, "already")])
def test_a_wrong_entry_is_reported(tmp_path, settings, cause):
    config = {"sources": {"s": {"url": "sqlite:s", **settings}}}
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    message = srugate("check", "-c", "c.yaml", cwd=tmp_path, status=1).err
    assert message.startswith("c.yaml:1: ") and cause in message
