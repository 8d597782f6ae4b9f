"""Facets give the hits that they count, and narrow to a library, the shelf or what is online."""

import random
from urllib.parse import quote

import pytest

from support.facets import Pages, Sru, follow_all, follow_generated
from support.gateway import Gateway, srugate
from support.marc import book, fixed, record, write_marc
from support.servers import Zebra

IN, OUT = "952    $aMain$oA 1$p1", "952    $aMain$oA 1$p2$q2027-01-01"
ONLINE = "856 40 $uhttps://text.example/a"
CONTENTS = "856 41 $3Table of contents$uhttps://text.example/b"
NAMES = ["100 1  $aAusten, Jane", "100 1  $aAusten, Jane,$d1775-1817.", "720    $aJane Austen",
         "700 1  $aČapek, Karel", "711 2  $aSalt Congress", "720    $aDoe, Ann"]
SUBJECTS = ["650  0 $aSalt$xHistory", "630 00 $aBible", "653    $aMines", "611 20 $aSalt Fair"]
WORDS = ["common", "salt", "river", "winter"]


def generated(prefix, count):
    """Zebra's indexes lack some of the fields that have these names, subjects and years."""
    chance = random.Random(prefix)

    def one(n):
        year = chance.choice(["1990", "2001", "19uu", "    "])
        return record(f"001 {prefix}{n}", fixed(year, chance.choice(["eng", "eng", "cze"])),
                      f"245 00 $aCommon {chance.choice(WORDS[1:])} {prefix}word{n}",
                      "260    $c1975", chance.choice(NAMES), chance.choice(SUBJECTS),
                      chance.choice([IN, OUT]), chance.choice([ONLINE, CONTENTS]),
                      kind=chance.choice(["am", "am", "jm", "gm"]))
    return [one(n) for n in range(count)]


# The last record stands far down Zebra's list, and comes first only by its title.
LATE = [*(book(f"l{n}", f"Pepper lword{n}", "700 1  $aDoe, Ann") for n in range(90)),
        book("late", "Pepper", "720    $aRoe, Bo")]
SHELF = [book("in", "Common in", OUT, IN), book("out", "Common out", OUT),
         book("web", "Common web", ONLINE), book("toc", "Common toc", CONTENTS),
         book("own", "Common own", "990    $lHall$sIn")]
OWN_MAP = {"field": "990", "location": "l", "status": "s", "available": ["In"]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facets")
    files = {name: write_marc(folder / f"{name}.mrc", records) for name, records in {
        "town": generated("t", 70), "college": generated("c", 30), "late": LATE,
        "shelf": SHELF}.items()}
    srugate("load", folder / "college.db", files.pop("college"))
    with Zebra(folder / "zebra", **files) as zebra:
        sources = {name: {"url": zebra.url(name), "title": f"{name.title()} Library"}
                   for name in files}
        sources["college"] = {"url": "sqlite:college.db", "title": "College Library"}
        sources["mapped"] = {"url": zebra.url("shelf"), "holdings": OWN_MAP}
        with Gateway(folder, sources, databases={"both": {"sources": ["town", "college"]}}) as made:
            yield made


def test_every_value_of_generated_searches_gives_its_count(site):
    words = {"town": WORDS, "both": WORDS, "college": WORDS}
    results = list(follow_generated(site, random.Random(1), words, 6))
    assert sum(len(offers) for offers, _ in results) > 60
    assert [each for _, short in results for each in short] == []


@pytest.mark.parametrize("client", [Pages, Sru])
def test_a_value_that_the_catalogues_index_lacks_is_delivered(site, client):
    client = client(site)
    for sort in "", "title":
        offer, = (each for each in client.offers(client.address("common", "town", sort))
                  if each.value == "Bible")
        assert client.has_hit(offer.link, offer.count)
    offers, short = follow_all(client, client.address("pepper", "late"))
    assert "Roe, Bo" in [each.value for each in offers] and short == []


def test_a_value_that_the_catalogue_finds_often_enough_takes_one_search(site):
    reply = site.search('pepper and creator =/facet=20 "Doe, Ann"', "late", x_debug=1)
    assert reply.total == 90 and b"tested" not in reply.http.content


def test_another_node_goes_on_with_the_records_that_are_tested(site, serve, redis):
    one, other = (serve({"town": site.settings["sources"]["town"]}, redis=redis.address)
                  for _ in "ab")
    query = 'common and creator =/facet "Austen, Jane"'
    first = one.search(query, count=5)
    rest = other.search(f"cql.resultSetId={first.set_id}", start=6, count=100)
    assert sorted(first.ids + rest.ids) == site.found(query, "town")


def test_a_name_is_one_value_however_it_is_written(site):
    expected = sum(b"Austen" in each for each in generated("c", 30))
    client = Sru(site)
    found = [each for each in client.offers(client.address("common", "college"))
             if "Austen" in each.value]
    usual = max("Austen, Jane", "Jane Austen",
                key=lambda name: sum(name.encode() in each for each in generated("c", 30)))
    assert [(each.value, each.count) for each in found] == [(usual, expected)]
    for name in "Austen, Jane, 1775-1817", "Jane Austen":
        assert site.search(f'creator =/facet "{name}"', "college").total == expected
    everywhere = sum(b"Austen" in each for each in generated("t", 70))
    assert len(site.found('common and creator =/facet "Austen, Jane"', "town")) == everywhere


def available(gateway, database):
    return [gateway.found(f"common and srugate.availability = {value}", database)
            for value in ("on-shelf", "online")]


def test_a_catalogue_is_narrowed_to_the_shelf_and_to_full_text(site):
    assert available(site, "shelf") == [["in"], ["web"]]
    assert available(site, "mapped") == [["own"], ["web"]]
    assert site.search("srugate.availability = online", "shelf").diagnostics == [16]
    assert site.search("common and srugate.availability = soon", "college").diagnostics == [36]


def test_stores_and_tables_are_narrowed_by_their_own_copies(store_url, store, sqlite, serve,
                                                            tmp_path):
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", SHELF))
    table = sqlite.new()
    table.create("t", {"id": "TEXT", "marc": "BLOB"}, zip(["in", "out", "web", "toc"], SHELF))
    gateway = serve({"plain": store_url, "mapped": {"url": store_url, "holdings": OWN_MAP},
                     "apart": store(*SHELF, record("001 h", "004 toc", IN, kind="x ")),
                     "table": table.source("t", marc="marc")})
    for name, ids in {"plain": ["in"], "mapped": ["own"], "apart": ["in", "toc"],
                      "table": ["in"]}.items():
        assert available(gateway, name) == [ids, ["web"]], name
        client = Sru(gateway)
        assert {each.value: each.count for each in client.offers(client.address("common", name))
                if each.facet == "srugate.availability"} == {"on-shelf": len(ids), "online": 1}
    assert gateway.found("srugate.availability = on-shelf", "mapped") == ["own"]


def test_a_tables_span_of_years_and_name_of_a_language_are_delivered(sqlite, serve):
    table = sqlite.new()
    table.create("t", {"id": "TEXT", "title": "TEXT", "year": "TEXT", "tongue": "TEXT"},
                 [("a", "Common a", "199-", "Czech"), ("b", "Common b", "1990", "cs"),
                  ("c", "Common c", "2001", "eng")])
    client = Sru(serve({"t": table.source("t", fields={"title": "title", "date": "year",
                                                       "language": "tongue"})}))
    offers, short = follow_all(client, client.address("common"))
    assert ("dc.language", "cze", 2) in [each[:3] for each in offers] and short == []


def test_an_export_is_narrowed_as_the_page_is(site):
    expected = sum(b"text.example/a" in each for each in generated("c", 30))
    address = "query=common&db=both&with-library=college&with-availability=online"
    exported = site.request("GET", f"/export?{address}&format=ris&count=100").text
    assert exported.count("TY  - ") == exported.count("cword") == expected
    feed, = Pages(site).read(f"/?{address}").xpath("//a[contains(@href, '/feed')]/@href")
    assert "/feed/college?" in feed and quote("srugate.availability") in feed


def test_a_library_outside_the_database_is_no_choice(site):
    page = Pages(site).read("/?query=common&db=both&with-library=shelf")
    assert page.xpath("//*[@class='filters']") == [] and "Shelf Library" not in page.xpath(
        "string(//*[@class='results'])")


@pytest.mark.parametrize("width", [1200, 360])
def test_a_reader_narrows_by_words_and_honest_counts(site, browser, width):
    def offered():
        return dict(zip(browser.texts("#refine bdi"), browser.texts("#refine li span")))

    browser.set_width(width)
    browser.visit(site.base + "/?query=common&db=both")
    values = offered()
    assert values["Town Library"] == "70" and values["College Library"] == "30"
    assert sum("Austen" in name for name in browser.texts("#refine bdi")) == 1
    for name in "Czech", "Film or video", "Sound recording", "Online", "On the shelf now":
        assert values[name].endswith("+"), name
    assert not {"cze", "MovingImage"} & set(values)
    for name in "Town Library", "Sound recording", "On the shelf now":
        count = int(offered()[name].rstrip("+"))
        link = browser.one("#refine").find_element("partial link text", name)
        browser.after(link.click)
        assert len(browser.texts("ol.hits > li")) >= min(count, 10)
    assert browser.texts(".filters bdi") == ["On the shelf now", "Town Library", "Sound recording"]
    assert "Bib-1" not in browser.one("main").text and browser.violations() == []
    assert browser.page_width() <= width


def test_a_code_that_marc_has_replaced_is_named(store, serve):
    client = Pages(serve({"s": store(*(record(f"001 {code}", fixed("1980", code), "245 00 $aCommon")
                                       for code in ("scr", "cze")))}))
    assert [each.value for each in client.offers(client.address("common"))] == ["Czech", "Croatian"]
