"""Lists of works, in every front end. tests/unit/works.c has the rules for which records group."""

import itertools
import json

import pytest

from support import z3950
from support.gateway import OWN, srugate
from support.marc import book, collection, dc_file, numbered, record

DOE = "100 1  $aDoe, Jane"
SHELF = [
    book("first", "Salt marshes", DOE, year="1950"),
    book("czech", "Slaniska", DOE, "240 10 $aSalt marshes.$lCzech", year="1960"),
    *(book(f"e{n}", "Salt marshes", DOE, f"250    $a{n}th ed.", year=f"19{n + 60}")
      for n in range(10, 21)),
    book("retold", "Salt marshes /$cJane Doe ; retold by Karel Roe", DOE),
    book("study", "Salt marshes", "100 1  $aRoe, Karel", "600 10 $aDoe, Jane$tSalt marshes"),
]
EDITIONS = {"first", "czech", *(f"e{n}" for n in range(10, 21))}


def editions(prefix, count, works):
    """Record n is an edition of work n % works, and its id is the prefix and n."""
    return [book(f"{prefix}{n}", f"Common work{n % works}", DOE, f"250    $a{ord(prefix)}{n}th ed.")
            for n in range(count)]


def works(gateway, query="common", **parameters):
    return gateway.search(query, **{"x_group": "works", **parameters})


def work_of(hit):
    return hit.element.find(f".//{OWN}work").attrib


def read_all(search, size):
    """The ids on all pages. It checks that the pages are full, and that the count only falls."""
    ids, totals = [], []
    while not totals or len(ids) < totals[-1]:
        reply = search(start=len(ids) + 1, count=size)
        assert reply.diagnostics == [] and len(reply.ids) == min(size, reply.total - len(ids))
        ids, totals = ids + reply.ids, totals + [reply.total]
    assert totals == sorted(totals, reverse=True) and totals[-1] == len(ids)
    return ids


def exported(gateway, path):
    return [each[0][4:] for each in collection(gateway.request("GET", path).content)]


def test_a_reader_opens_a_work_and_reaches_each_edition(serve, store, browser):
    gateway = serve({"s": store(*SHELF)})
    for width in 360, 1200:
        browser.set_width(width)
        browser.visit(gateway.base + "/?query=doe")
        assert browser.texts(".count")[0].startswith("1–3 of 3 works, in 15 editions")
        assert browser.violations() == []
        browser.follow("All 13 editions")
        assert browser.texts(".count") == ["1–10 of 13 editions of this work"]
        assert browser.violations() == []
        assert browser.page_width() <= width
    browser.follow("Next")
    browser.after(browser.one("ol h2 a").click)
    browser.follow("Back to the results")
    assert browser.texts(".count") == ["11–13 of 13 editions of this work"]
    link = browser.one("a[href*='format=marcxml']").get_attribute("href")
    assert set(exported(gateway, link[len(gateway.base):])) == EDITIONS
    browser.follow("Back to all results")
    browser.follow("List each edition")
    assert browser.texts(".count") == ["1–10 of 15"]


def test_every_front_end_gives_the_same_list(serve, store):
    source = store(*SHELF)
    gateway = serve({"s": source})
    reply = works(gateway, "doe sortBy date")
    assert reply.ids[0] == "first" and sorted(reply.ids) == ["first", "retold", "study"]
    assert exported(gateway, "/export?format=marcxml&query=doe&sort=oldest") == reply.ids
    links = gateway.page("/?query=doe&sort=oldest").xpath("//ol/li/h2/a/@href")
    assert [link.split("&id=")[1].split("&")[0] for link in links] == reply.ids
    assert gateway.search("doe").total == 15
    assert len(exported(gateway, "/export?format=marcxml&query=doe&group=none&count=99")) == 15

    command = "search", "-c", gateway.config, "doe sortBy date"
    rows = json.loads(srugate(*command, "--group", "works", "-f", "json").out)["records"]
    assert [row["sources"][0]["id"] for row in rows] == reply.ids
    work = rows[0]["work"]
    assert work_of(reply.hits[0]) == {"id": work["id"], "editions": "13", "complete": "true"}
    listed = [each["sources"][0]["id"] for each in work["editions"]]
    assert set(listed) == EDITIONS and listed[:3] == ["first", "czech", "e10"]
    assert gateway.search("doe sortBy date", x_work=work["id"], count=99).ids == listed
    table = srugate(*command, "--group", "works").out.splitlines()
    assert [line.split()[0] for line in table[1:16]] == ["1", *"+" * 12, "2", "3"]
    assert table[-1] == "1-3 of 3 works in 15 hits (s: 15)"
    assert "13 editions in 15 hits" in srugate(*command, "--work", work["id"]).out


def test_a_wrong_grouping_or_work_is_refused(serve, store):
    gateway = serve({"s": store(*SHELF)})
    assert gateway.search("doe", x_group="authors").details == ["x-group"]
    assert gateway.search("doe", x_work="zz").details == ["x-work"]
    assert gateway.request("GET", "/?query=doe&group=authors").status_code == 400
    assert "no longer among the hits" in gateway.page("/?query=doe&work=1f").text_content()


def test_a_facet_gives_the_editions_that_it_counts(serve, store):
    gateway = serve({"s": store(*SHELF)})
    facet = gateway.page("/?query=doe").xpath("//*[@id='refine']//a[contains(., 'Doe, Jane')]")[0]
    assert facet.text_content() == "Doe, Jane 14"
    assert "2 works, in 14 editions" in gateway.page(facet.get("href")).text_content()


def test_a_name_without_a_surname_joins_no_other_authors_work(serve, store):
    nameless = [book(f"n{n}", f"Salt marshes {n}" if n else "Salt marshes", f"100 1  $a{name}")
                for n, name in enumerate([", Jane", "De, Karel", "***"])]
    gateway = serve({"s": store(SHELF[0], *nameless)})
    assert sorted(works(gateway, "marshes").ids) == ["first", "n0", "n1", "n2"]


def test_unimarc_and_dublin_core_records_join_a_work(serve, store, tmp_path):
    french = record("001 fr", "100    $a20000101d2000    m  y0frey50      ba", "200 1  $aMarais",
                    "454  1 $tSalt marshes", "700  1 $aDoe$bJane")
    items = dc_file(tmp_path / "dc.xml", *(
        {"title": title, "creator": "Jane Doe", "date": year}
        for title in ("Salt marshes", "Annual report") for year in ("2001", "2002")))
    reply = works(serve({"s": store(SHELF[0], french, items)}), "doe")
    assert sorted(work_of(hit)["editions"] for hit in reply.hits) == ["1", "1", "4"]


@pytest.mark.parametrize("query", ["common", "common sortBy title/sort.descending"])
def test_rows_do_not_depend_on_the_page_size_and_hold_every_hit_once(serve, store, scripted, query):
    gateway = serve({"s": store(*editions("s", 150, 23)),
                     "z": scripted(editions("z", 90, 45)).url()})
    callers = (gateway.seen_from(f"127.0.0.{n}") for n in itertools.count(2))
    lists = [read_all(lambda **range: works(caller, query, **range), size)
             for caller, size in zip(callers, (4, 10, 100))]
    assert lists[0] == lists[1] == lists[2] and len(lists[0]) == 45
    hits = read_all(lambda **range: gateway.search(query, **range), 100)
    opened = [gateway.search(query, x_work=work_of(hit)["id"], count=99).ids
              for hit in works(gateway, query, count=45).hits]
    assert [each[0] for each in opened] == lists[0] == [id for id in hits if id in lists[0]]
    assert sorted(itertools.chain(*opened)) == sorted(hits)


def test_a_row_opens_into_all_its_editions_or_says_that_there_may_be_more(serve, scripted):
    records = numbered("n", 400)
    records[0], records[390] = editions("e", 2, 1)
    target = scripted(records)
    gateway = serve({"z": {"url": target.url(), "title-search": False}})
    row = gateway.page("/?query=common").xpath("//ol/li[contains(., 'work0')]")[0]
    link = row.find_class("editions")[0].find("a")
    assert link.text == "Look for other editions" and target.count(z3950.PRESENT) <= 1
    target.faults[z3950.PRESENT] = [None, *[z3950.present_response(z3950.refusal(2))] * 2]
    assert "Only the first 60 hits" in gateway.page(link.get("href")).text_content()
    target.faults.clear()
    assert "1–2 of 2 editions" in gateway.page(link.get("href")).text_content()
    assert target.count(z3950.SEARCH) == 1


def test_a_link_leads_to_its_work_after_the_list_has_changed(serve, scripted):
    target = scripted(editions("z", 6, 3))
    gateway = serve({"z": target.url()})
    link = gateway.page("/?query=common").xpath("//li[contains(., 'work0')]//p/a/@href")[0]
    target.records.reverse()
    gateway.restart()
    assert gateway.page(link).xpath("//ol/li/h2/a/text()") == ["Common work0"] * 2


def test_an_id_keeps_its_grouping_at_every_node(redis, serve, store, scripted):
    sources = {"s": store(*editions("s", 120, 31)), "z": scripted(editions("z", 120, 60)).url()}
    both = [serve(sources, redis=redis.address) for _ in "ab"]
    query, turns = f"cql.resultSetId={works(both[0]).set_id}", itertools.cycle(both)
    by_id = read_all(lambda **range: next(turns).search(query, **range), 7)
    assert len(by_id) == 60 and by_id == read_all(lambda **range: works(next(turns), **range), 9)
    assert both[1].search(query, x_group="none").total == 240


def test_hits_past_the_reach_of_grouping_are_rows_by_themselves(serve, scripted):
    """This much memory is enough to group 512 hits."""
    target = scripted(editions("z", 6000, 400))
    gateway = serve({"z": target.url()}, limits={"result-memory": "8MiB"})
    deep = works(gateway, start=5000, count=2)
    assert (deep.ids, deep.total) == (["z5111", "z5112"], 5888)
    assert target.count(z3950.PRESENT) < 12
    ids = exported(gateway, "/export?format=marcxml&query=common&count=9999")
    assert len({int(id[1:]) % 400 for id in ids[:400]}) == 400
    assert ids[400:] == [f"z{n}" for n in range(512, 6000)]
    link = gateway.page("/?query=common").find_class("editions")[0].find("a").get("href")
    assert "Only the first 512 hits have been grouped" in gateway.page(link).text_content()


@pytest.mark.threads
def test_editions_that_the_list_has_dropped_are_fetched_again(serve, store):
    gateway = serve({"s": store(*editions("s", 3000, 700))})
    work = work_of(works(gateway, "common sortBy title", count=1).hits[0])
    assert work["complete"] == "false"
    listed = gateway.search("common sortBy title", x_work=work["id"]).ids
    assert sorted(listed) == sorted(f"s{n}" for n in range(0, 3000, 700))
    reply = works(gateway, start=690, count=20)
    work = work_of(reply.hits[0])
    assert len(gateway.search("common", x_work=work["id"]).ids) in (4, 5)
    assert works(gateway, start=690, count=20).ids == reply.ids and len(reply.ids) == 11


def test_a_source_that_fails_gives_a_short_page_that_is_then_continued(serve, scripted):
    target = scripted(editions("a", 20, 2) + numbered("b", 30))
    gateway = serve({"z": target.url()})
    assert gateway.search("common", x_group="works", count=0).total == 32
    target.faults[z3950.PRESENT] = [z3950.present_response(z3950.refusal(2))] * 2
    short = works(gateway)
    assert (len(short.ids), short.next, short.summary.get("complete")) == (2, 3, "false")
    target.faults.clear()
    rest = works(gateway, start=3, count=99)
    assert sorted(rest.ids) == sorted(f"b{n + 1}" for n in range(30))
