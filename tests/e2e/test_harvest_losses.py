"""A harvest destroys nothing when its origin falters or moves, and doubles nothing."""

import re
import shlex
import sqlite3
from contextlib import closing

import pytest

from support import oai, wait_until
from support.gateway import srugate
from support.harvester import Harvester, make_like_first_release
from support.oai import entry, page, repository


def titled(count, first=0, title="A history of the county, part", prefix="oai:old.example.org:"):
    return {f"{prefix}{n}": f"{title} {n}" for n in range(first, first + count)}


@pytest.fixture
def publish(scripted_sru):
    """Starts a repository whose `records` map identifiers to titles, and never seem to change."""
    def start(records, size=500, sets=lambda _: []):
        def lists(asked):
            token = asked.get("resumptionToken", "0 " + asked.get("set", ""))
            start, _, spec = token.partition(" ")
            names = [name for name in server.records
                     if "from" not in asked and (not spec or spec in sets(name))]
            end = int(start) + size
            return page([entry(name, server.records[name], sets=sets(name))
                         for name in names[int(start):end]], f"{end} {spec}" * (end < len(names)))
        server = scripted_sru(answer=repository(lists))
        server.records = records
        return server
    return start


def test_a_repository_that_lists_3_of_2000_costs_nothing(publish, harvest):
    server = publish(titled(2000))
    harvest.configure(server.url)()
    server.records = titled(3)
    assert "no longer lists 1997 of its 2000 records" in harvest("--full", status=1).err
    assert "1997 of its 2000" in harvest(status=1).err and len(harvest.titles()) == 2000
    server.records = titled(1999)
    assert "0 new, 0 changed, 1999 unchanged, 1 deleted" in harvest().out
    assert "0 unchanged" in harvest().out


def test_the_message_gives_the_command_that_accepts_the_loss(publish, harvest):
    server = publish(titled(100))
    harvest.configure(server.url)()
    server.records = titled(30)
    command = re.search("run: srugate (.*)", harvest("--full", status=1).err)[1]
    assert "70 deleted" in srugate(*shlex.split(command)).out
    server.records = titled(28)
    assert "2 deleted" in harvest("--full").out and len(harvest.titles()) == 28


def test_other_records_than_those_reported_are_not_accepted_as_lost(publish, harvest):
    server = publish(titled(100))
    harvest.configure(server.url)()
    server.records = titled(70, 30)
    harvest("--full", status=1)
    server.records = titled(70)
    assert "30 of its 100" in harvest("--accept-loss", status=1).err
    assert len(harvest.titles()) == 100
    assert "30 deleted" in harvest("--accept-loss").out


@pytest.mark.parametrize("at_first", [0, 3])
@pytest.mark.parametrize("options", [[], ["--accept-loss"]])
def test_a_move_to_a_place_that_is_filled_later_ends_whole(publish, harvest, at_first, options):
    old, new = publish(titled(100)), publish(titled(at_first))
    harvest.configure(old.url)()
    harvest.configure(new.url)()
    harvest(*options)
    new.records = titled(100)
    harvest()
    assert sorted(harvest.titles()) == sorted(titled(100).values())


def test_only_a_loss_that_was_reported_is_accepted(publish, harvest):
    x, y = publish(titled(100)), publish(titled(100, 100))
    harvest.configure([x.url, y.url])()
    x.records = titled(50)
    harvest("--full", status=1)
    y.records = titled(3, 100)
    done = harvest("--accept-loss", status=1)
    assert "50 deleted" in done.out and "97 of its 100" in done.err
    y.records = titled(100, 100)
    harvest()
    y.records = titled(3, 100)
    harvest("--accept-loss", status=1)
    assert len(harvest.titles()) == 150


@pytest.mark.parametrize("left, status", [(45, 0), (44, 1)])
def test_a_loss_that_has_grown_is_reported_again(publish, harvest, left, status):
    server = publish(titled(100))
    harvest.configure(server.url)()
    server.records = titled(50)
    harvest("--full", status=1)
    server.records = titled(left)
    harvest("--accept-loss", status=status)
    assert len(harvest.titles()) == (100 if status else left)


def test_records_that_come_back_after_an_accepted_loss_are_restored(publish, harvest):
    server = publish(titled(100))
    harvest.configure(server.url)()
    server.records = titled(50)
    harvest("--full", status=1), harvest("--accept-loss")
    server.records = titled(70)
    assert "20 new" in harvest().out
    server.records = titled(100)
    assert "0 new, 0 changed, 0 unchanged" in harvest().out
    with closing(sqlite3.connect(harvest.url[len("sqlite:"):])) as store, store:
        store.execute("UPDATE harvests SET last_full = last_full - 7 * 86400")
    assert "30 new" in harvest().out


def test_what_a_former_place_has_left_is_reported_and_can_be_deleted(publish, store_url, tmp_path):
    old, new = publish(titled(40)), publish(titled(40, prefix="oai:old.example.org:123/"))
    harvest = Harvester(tmp_path, store_url).configure(old.url)
    harvest()
    said = harvest.configure(new.url)("--accept-loss").err
    assert "has left 40 records in the store" in said and len(harvest.titles()) == 80
    command = re.search("run: srugate (.*)", said)[1]
    assert "40 records, now deleted" in srugate(*shlex.split(command)).err
    assert len(harvest.titles()) == 40 and harvest().err == ""
    assert "40 new" in harvest.configure([old.url, new.url])().out


def test_what_a_former_place_has_left_stays_while_another_fails(publish, harvest):
    old, new = publish(titled(40)), publish(titled(40, 100))
    harvest.configure(old.url)()
    harvest.configure(new.url)()
    new.records = {}
    assert "has left 40 records in the store" in harvest("--accept-loss", status=1).err
    assert len(harvest.titles()) == 80


@pytest.mark.parametrize("held, left, status", [
    (100, 80, 0), (100, 79, 1), (30, 20, 0), (30, 19, 1), (8, 4, 0), (8, 3, 1), (1, 0, 1)])
def test_what_loss_is_unusual(publish, harvest, held, left, status):
    server = publish(titled(held))
    harvest.configure(server.url)()
    server.records = titled(left)
    harvest("--full", status=status)
    assert len(harvest.titles()) == (held if status else left)


def test_other_records_do_not_make_up_for_a_loss(publish, harvest):
    server = publish(titled(100))
    harvest.configure(server.url)()
    server.records = titled(100, first=100)
    assert "100 of its 200" in harvest("--full", status=1).err


def test_small_losses_add_up_for_a_month(publish, harvest):
    server = publish(titled(200))
    harvest.configure(server.url)()
    for left in 185, 170:
        server.records = titled(left)
        assert "15 deleted" in harvest("--full").out
    server.records = titled(155)
    assert "15 of its 170 records, after 30 others" in harvest("--full", status=1).err
    with closing(sqlite3.connect(harvest.url[len("sqlite:"):])) as store, store:
        store.execute("UPDATE harvests SET lost_since = lost_since - 31 * 86400")
    assert "15 deleted" in harvest().out


def test_a_steady_turnover_is_no_loss(publish, harvest):
    server = publish(titled(100))
    harvest.configure(server.url)()
    for first in 15, 30, 45:
        server.records = titled(100, first)
        assert "15 new, 0 changed, 85 unchanged, 15 deleted" in harvest("--full").out


def test_deletions_that_are_reported_are_never_doubted(publish, harvest):
    server = publish(titled(50))
    harvest.configure(server.url)()
    server.records = {**dict.fromkeys(titled(50)), **titled(2)}
    assert "48 deleted" in harvest("--full").out


@pytest.mark.parametrize("store_url, chosen, small, left, cause", [
    ("sqlite", {"sets": ["small", "large"]}, 3, 0, "one of its sets has become empty"),
    ("postgresql", {}, 15, 2, "13 of the 15 in the set small")], indirect=["store_url"])
def test_a_small_set_is_kept_too(publish, store_url, tmp_path, chosen, small, left, cause):
    server = publish({**titled(200), **titled(small, prefix="small")},
                     sets=lambda name: ["small" if "small" in name else "large"])
    harvest = Harvester(tmp_path, store_url).configure({"url": server.url, **chosen})
    harvest()
    server.records = {**titled(200), **titled(left, prefix="small")}
    assert cause in harvest("--full", status=1).err and len(harvest.titles()) == 200 + small
    assert f"{small - left} deleted" in harvest("--accept-loss").out
    server.records.pop("oai:old.example.org:0")
    assert "1 deleted" in harvest("--full").out


def test_serve_keeps_a_half_filled_table_and_says_so(serve, sqlite, tmp_path):
    table = sqlite.new()
    table.create("whole", {"id": "integer", "title": "text"}, [(n, "Row") for n in range(60)])
    table.run("CREATE TABLE t AS SELECT * FROM whole")
    gateway = serve({"t": table.source("t", fields={"title": "title"}),
                     "s": {"url": f"sqlite:{tmp_path}/s.db", "harvest": "t", "every": "100ms"}})
    wait_until(lambda: "60 new" in gateway.log.read_text())
    table.run("DELETE FROM t WHERE id >= 30")
    wait_until(lambda: "--accept-loss s" in gateway.request("GET", "/status").text)
    assert len(gateway.found("row", "s")) == 60
    table.run("INSERT INTO t SELECT * FROM whole WHERE id >= 30")
    wait_until(lambda: "--accept-loss" not in gateway.request("GET", "/status").text)
    assert len(gateway.found("row", "s")) == 60


@pytest.mark.parametrize("store_url, prefix", [
    ("sqlite", "oai:old.example.org:"), ("postgresql", "oai:new.example.org:")],
    indirect=["store_url"])
def test_a_repository_that_moves_keeps_its_records(publish, store_url, tmp_path, serve, prefix):
    harvest = Harvester(tmp_path, store_url).configure(publish(titled(40)).url)
    harvest()
    make_like_first_release(store_url)
    records = {**titled(20, 100, prefix=prefix), **titled(38, 2, prefix=prefix),
               prefix + "1": None, prefix + "5": "Corrected"}
    done = harvest.configure(publish(records, size=20).url)()
    assert "takes them over" in done.err and "21 new" in done.out and "2 deleted" in done.out
    assert harvest.titles() == sorted(filter(None, [*records.values(), *titled(1, 5).values()]))
    assert "has left 1 record in" in done.err and "now deleted" in harvest("--accept-loss").err
    gateway = serve({"s": store_url})
    assert gateway.found("corrected") == gateway.found(f'rec.id="{prefix}5"') == [prefix + "5"]
    assert {"oai:old.example.org:6", "-oai:old.example.org:0"} < set(oai.names(gateway))


@pytest.mark.parametrize("size", [1, 3])
def test_a_move_is_noticed_in_pages_of_any_size(publish, harvest, size):
    harvest.configure(publish(titled(12)).url)()
    harvest.configure(publish(titled(11), size).url)()
    assert harvest.titles() == sorted(titled(11).values())


@pytest.mark.parametrize("old, new", [
    (titled(30), titled(30, title="Other")),
    (titled(30), {**titled(30, title="Other"), **titled(2)}),
    (titled(30), {**titled(30, 100), **titled(1)}),
    (dict.fromkeys(titled(30), "Photograph"), dict.fromkeys(titled(30), " Photograph"))],
    ids=["same identifiers", "two same titles", "one same record", "one title for all"])
def test_another_repository_replaces_nothing(publish, harvest, old, new):
    harvest.configure(publish(old).url)()
    harvest.configure(publish(new, size=10).url)()
    harvest("--full")
    assert harvest.titles() == sorted(title.strip() for title in [*old.values(), *new.values()])


GENERIC = ["Editorial", "Contents", "Front matter", "Reviews", "Notes on contributors", "Cover"]


@pytest.mark.parametrize("articles", [["On law", "On torts"], []])
def test_generic_titles_are_no_sign_of_a_move(publish, harvest, articles):
    old, new = GENERIC + ["On bees", "On wasps"], GENERIC + articles
    for host, titles in ("old", old), ("new", new):
        server = publish({f"oai:{host}.org:{n}": title for n, title in enumerate(titles)})
        assert "takes them over" not in harvest.configure(server.url)().err
    assert harvest.titles() == sorted(old + new)


@pytest.mark.parametrize("were_both_listed", [False, True])
def test_a_take_over_keeps_a_record_that_differs_from_its_successor(
        publish, harvest, were_both_listed):
    old = publish({**titled(9), "oai:old.example.org:9": "On bees"})
    new = publish({**titled(9, prefix="oai:new.org:"), "oai:new.org:9": "On law"}, size=6)
    harvest.configure([old.url, new.url][:1 + were_both_listed])()
    assert "takes them over" in harvest.configure(new.url)().err
    harvest("--full")
    assert harvest.titles() == [*titled(9).values(), "On bees", "On law"]
    assert "9 new, 0 changed, 1 unchanged" in harvest.configure([old.url, new.url])().out


def test_two_addresses_are_two_repositories_until_one_is_removed(publish, store_url, tmp_path):
    old, new = publish(titled(30)), publish(titled(29))
    harvest = Harvester(tmp_path, store_url).configure([old.url, new.url])
    harvest()
    assert "0 deleted" in harvest("--full").out and len(harvest.titles()) == 59
    make_like_first_release(store_url)
    harvest.configure(new.url)()
    assert harvest.titles() == sorted(titled(29).values())


@pytest.mark.parametrize("host", ["old.example.org", "new.example.org"])
def test_a_feed_that_moves_keeps_its_items(scripted_sru, harvest, host):
    title = "News from the library, number"

    def feed(host, numbers):
        items = "".join(f"<item><title>{title} {n:02}</title>"
                        f"<link>https://{host}/{n}</link></item>" for n in numbers)
        return scripted_sru(answer=lambda _: f'<rss version="2.0"><channel>{items}</channel></rss>')
    harvest.configure(feed("old.example.org", range(20)).url)()
    harvest.configure(feed(host, range(18, 22)).url)()
    assert harvest.titles() == [f"{title} {n:02}" for n in range(22)]


def test_a_table_that_is_renamed_keeps_its_rows(sqlite, harvest):
    table = sqlite.new()
    table.create("t", {"id": "integer", "title": "text", "other": "text"},
                 [(n, f"Row {n}", f"Other {n}") for n in range(1100)])
    source = table.source("t", fields={"title": "title"})
    harvest.configure("before", before=source)()
    table.run("DELETE FROM t WHERE id = 5; UPDATE t SET title = 'Changed' WHERE id = 1;")
    assert "1 new, 0 changed, 1098 unchanged, 1 deleted" in harvest.configure(
        "after", after=source)().out
    assert "1099 new" in harvest.configure("other", other=table.source(
        "t", fields={"title": "other"}))().out
    assert len(harvest.titles()) == 2 * 1099 + 1
