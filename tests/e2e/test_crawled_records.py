"""What becomes of crawled documents in the store, as their site and librarians change them."""

import hashlib
import re

import pytest

from support import oai
from support.describing import Author
from support.documents import pdf, saved
from support.first_release import urn_settings
from support.gateway import Gateway, srugate
from support.marc import book, write_marc
from support.sites import Site, page
from support.users import users

PROSE = "The marsh lies between the dunes and the sea, and floods at each spring tide. " * 4
URN = "URN:NBN:cz-nk2001"


def meta(**tags):
    return "".join(f'<meta name="DC.{name}" content="{text}">' for name, text in tags.items())


def sha256(content):
    return "sha256:" + hashlib.sha256(content.encode()).hexdigest()


class Library:
    """The site's folder /a/ is crawled into the source s. Its index lists what has been written."""

    def __init__(self, folder, url, stack):
        self.folder, self.url, self.paths = folder, url, []
        self.site = stack.enter_context(Site(folder / "site"))
        self.gateway = stack.enter_context(Gateway(
            folder / "gateway", self.sources(), users=users(), limits={"result-reuse": 0},
            describe={"into": "own", "save": ["staff"]},
            urn=urn_settings(f"sqlite:{folder}/urns.db")))
        self.staff = Author(self.gateway, "staff")

    def sources(self, sites=("a/",), **settings):
        return {"s": {"url": self.url,
                      "harvest": [self.site.harvest(each, **settings) for each in sites]},
                "own": {"url": f"sqlite:{self.folder}/own.db"}}

    def crawl(self, files=None, *options, **settings):
        self.paths += [each for each in files or {} if each not in self.paths]
        index = page("Index", links=self.paths, head='<meta name="robots" content="noindex">')
        self.site.write({"a/index.html": index,
                         **{"a/" + path: text for path, text in (files or {}).items()}})
        self.gateway.configure(sources=self.sources(**settings))
        return srugate("harvest", "-c", self.gateway.config, "--accept-loss", *options, "s")

    def records(self, query="cql.allRecords=1"):
        """By their ids. `at` has the addresses, from the crawled folder on."""
        reply = self.gateway.search(query, "s", count=100, recordSchema="dc")
        assert reply.diagnostics == [], reply.message
        return {hit.holders[0][1]: {**hit.dc, "at": [
            each.removeprefix(self.site.url("a/")) for each in hit.dc["identifier"]
            if each.startswith(self.site.base)]} for hit in reply.hits}

    def places(self):
        return {" ".join(each["at"]): id for id, each in self.records().items()}

    def published(self):
        """In the order of their changes."""
        return oai.names(self.gateway)

    def correct(self, id, *rows, **texts):
        form = self.staff.open("s", id).type(**texts).press("save", *rows)
        assert form.status == 200, form.said
        return form

    def view(self, path, **parameters):
        return self.gateway.page(path, **parameters)


@pytest.fixture
def library(tmp_path, store_url, stack):
    return Library(tmp_path, store_url, stack)


on_one_engine = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)


@on_one_engine
def test_each_document_gets_a_record_that_only_its_changes_publish_again(library):
    salt = page("Salt", PROSE, head=meta(language="cs", identifier="ISSN 0028-0836"))
    session = '<a href="salt.html?PHPSESSID={0}">x</a><!-- took {0} ms -->'
    library.crawl({"salt.html": salt, "first.pdf": pdf("Report on peat"), "tide table.pdf": pdf(),
                   "visit.html": page("Visit", session.format("a" * 26))})
    ids, records = library.places(), library.records()
    assert {each["at"][0]: each["title"] for each in records.values()} == {
        "salt.html": ["Salt"], "first.pdf": ["Report on peat"], "visit.html": ["Visit"],
        "tide%20table.pdf": ["tide table.pdf"]}
    first = records[ids["salt.html"]]
    assert first["identifier"][:3] == [library.site.url("a/salt.html"), sha256(salt),
                                       "md5:" + hashlib.md5(salt.encode()).hexdigest()]
    assert (first["format"], first["language"], first["source"]) == (
        ["text/html", f"{len(salt)} bytes"], ["cs"], ["ISSN 0028-0836"])
    before = library.published()
    assert sorted(before) == sorted(records)

    library.crawl({"visit.html": page("Visit", session.format("b" * 26)),
                   "salt.html": page("Sea salt", "Samphire")}, "--full")
    assert library.published() == [each for each in before if each != ids["salt.html"]] + [
        ids["salt.html"]]
    assert library.records("samphire")[ids["salt.html"]]["title"] == ["Sea salt"]
    assert "Sea salt" in library.gateway.request("GET", "/feed/s?query=samphire").text


def test_copies_are_one_record_that_divides_and_joins_as_they_change(library):
    same, later = page("Salt", PROSE), page("Salt", "Revised")
    canonical = '<link rel="canonical" href="peat.html">'
    template = canonical + meta(identifier="doi:10.1000/journal")
    library.crawl({
        "x.html": same, "copy.html": same, "third.html": same,
        "peat.html": page("Peat", PROSE),
        "print.html": page("Peat", f"<b>{PROSE}</b>", head=canonical),
        "1.html": page("Gallery", PROSE + '<img src="1.png">', head=template),
        "2.html": page("Gallery", PROSE + '<img src="2.png">', head=template),
        "3.html": page("Empty", '<img src="3.png">'), "4.html": page("Empty", '<img src="4.png">')})
    ids = library.places()
    assert sorted(ids) == ["1.html", "2.html", "3.html", "4.html", "peat.html print.html",
                           "x.html copy.html third.html"]
    salt = ids["x.html copy.html third.html"]

    library.crawl({"x.html": later, "peat.html": None})
    assert library.places()["copy.html third.html"] == salt != library.places()["x.html"]
    rest = library.records()[ids["peat.html print.html"]]
    assert rest["at"] == ["print.html"] and "rights" not in rest
    assert sha256((library.site.root / "a/print.html").read_text()) in rest["identifier"]

    library.crawl({"copy.html": later, "third.html": later})
    assert {id: each["at"] for id, each in library.records("revised").items()} == {
        salt: ["x.html", "copy.html", "third.html"]}

    library.crawl({"x.html": None, "copy.html": None, "third.html": page("Brine")})
    assert {id: each["at"] for id, each in library.records("salt or brine").items()} == {
        salt: ["third.html"]}


@on_one_engine
def test_pages_get_their_own_records_back_after_the_site_has_shown_one_notice_for_all(library):
    pages = {f"{word}.html": page(word, word) for word in ("ash", "birch", "cedar", "elm")}
    library.crawl(pages)
    ids = library.places()
    library.correct(ids["birch.html"], Title="Betula")
    before = library.records()
    library.crawl(dict.fromkeys(pages, page("Closed", "Back soon")))
    assert len(library.records()) == 2
    library.crawl(pages)
    assert library.records() == before


def test_corrections_and_urns_outlast_changes_absence_and_a_new_subject(library):
    library.crawl({"salt.html": page("Salt", "First"),
                   "peat.html": page("Peat", head=meta(identifier=URN))}, subject=["Bogs", "Tides"])
    ids = library.places()
    salt, peat = ids["salt.html"], ids["peat.html"]
    form = library.staff.open("s", salt).type(Title="Sůl", Subject="Brine")

    second = page("Salt, second edition", "Second")
    library.crawl({"salt.html": second, "peat.html": page("Turf")}, subject=["Bogs", "Tides"])
    form = form.press("save")
    assert form.status == 409
    for box in form.offers.values():
        box.checked = box.get("value").startswith(("sha256:", "md5:"))
    urn, = form.press("save").press("urn:serial").urns
    corrected = library.records()[salt]
    assert [each for each in corrected["identifier"] if "sha256" in each] == [sha256(second)]
    assert library.gateway.found("cql.allRecords=1", "own") == []

    library.crawl({"salt.html": None}, subject=["Bogs", "Coasts"])
    gone = library.records()[salt]
    day, = re.fullmatch(rf"No longer online since (\S+) at {library.site.url('a/salt.html')}",
                        gone["rights"][0]).groups()
    assert gone["at"] == [] and library.records()[peat]["subject"] == ["Bogs", "Coasts"]
    for shown in (library.view("/", query="sůl", db="s"),
                  library.view("/record", source="s", id=salt)):
        assert shown.xpath("//*[@class='gone']/text()") == [f"No longer online since {day}"]
        assert not shown.xpath("//a[starts-with(@href, $site)]", site=library.site.base)

    third = page("Brine", "Third")
    library.crawl({"salt.html": third}, subject=["Bogs", "Coasts"])
    back = library.records("third")[salt]
    assert (back["title"], back["subject"], back["at"]) == (
        ["Sůl"], ["Brine", "Coasts"], ["salt.html"])
    assert {urn, sha256(third)} <= set(back["identifier"]) and "rights" not in back
    assert list(library.records(f'dc.identifier="{URN}" and dc.title=turf')) == [peat]


@on_one_engine
def test_a_record_follows_its_page_to_a_new_address_but_not_to_another_work(library):
    library.crawl({"old.html": page("Salt", "One"), "older.html": page("Tides", "One"),
                   "removed.html": page("Peat"), "home.html": page("Home"),
                   "current.html": page("May", head=meta(identifier=URN + "5"))})
    ids = library.places()
    library.site.restart("".join(
        f"location = /a/{old}.html {{ return 301 /a/{new}.html; }}"
        for old, new in [("old", "new"), ("older", "aaa"), ("removed", "home")]))
    library.site.write({"a/new.html": page("Salt", "Two")})
    library.paths.insert(0, "aaa.html")
    library.crawl({"aaa.html": page("Tides", "Two"),
                   "current.html": page("June", head=meta(identifier=URN + "6"))})
    records = library.records()
    assert {path: (*records[id]["title"], *records[id]["at"]) for path, id in ids.items()} == {
        "old.html": ("Salt", "new.html"), "older.html": ("Tides", "aaa.html"),
        "removed.html": ("Peat",), "home.html": ("Home", "home.html"), "current.html": ("May",)}
    june, = (each for id, each in records.items() if id not in ids.values())
    assert june["identifier"][:2] == [URN + "6", library.site.url("a/current.html")]


@on_one_engine
def test_what_is_kept_out_stays_out_and_takes_no_correction_with_it(library):
    pages = {f"{word}.html": page(word, "leaf " + word) for word in "ash birch cedar elm".split()}
    library.crawl(pages)
    ash, birch, cedar, elm = map(library.places().get, pages)
    library.correct(birch, Title="Betula")
    srugate("load", "--delete", library.url, saved(library.folder / "ids.txt", cedar + "\n"))
    hidden = page("Hidden", head='<meta name="robots" content="noindex">')
    changed = page("cedar", "leaf changed")
    library.crawl({"ash.html": hidden, "birch.html": hidden, "cedar.html": changed})
    library.crawl({"cedar-copy.html": changed})
    assert (set(library.records()), set(library.records("leaf"))) == ({birch, elm}, {elm})

    srugate("describe", "--into", library.url, library.site.url("a/cedar.html"))
    library.crawl(pages | {"cedar-copy.html": None}, "--full")
    found = library.records("leaf")
    assert [found[each]["title"] for each in (ash, birch)] == [["ash"], ["Betula"]]
    assert len(found) == 4

    library.site.write({"b/index.html": pages["elm.html"]})
    assert "has left 4 records in the store" in library.crawl(sites=["b/"]).err
    assert len(library.records()) == 4
    library.crawl(sites=["b/"])
    assert sorted((*each["title"], *each["at"]) for each in library.records().values()) == [
        ("Betula", "birch.html"), ("cedar", "cedar.html"), ("elm", library.site.url("b/"))]
    assert list(library.records("leaf")) == [elm]


def test_crawled_and_described_copies_are_one_record_that_other_commands_keep(library):
    salt, peat = page("Salt", PROSE), page("Peat", "Bog")
    files = [saved(library.folder / name, text)
             for name, text in [("s.html", salt), ("p.html", peat)]]
    srugate("describe", "--into", library.url, files[0])
    described, = library.records()
    library.site.write({"b/index.html": salt})
    library.crawl({"salt.html": salt, "peat.html": peat}, sites=["a/", "b/"])
    srugate("describe", "--into", library.url, files[1])
    before = library.records()
    assert before[described]["at"] == [library.site.url("b/"), "salt.html"] and len(before) == 2

    files[1].unlink()
    assert srugate("verify", "--remove-gone", library.url, status=1).out == f"gone\t{files[1]}\n"
    srugate("load", "--replace", library.url,
            write_marc(library.folder / "b.mrc", [book("b", "Book")]))
    srugate("backup", library.url, library.folder / "backup.db")
    library.url = f"sqlite:{library.folder}/moved.db"
    srugate("restore", library.folder / "backup.db", library.url)
    library.crawl(None, "--full", sites=["a/", "b/"])
    library.gateway.reload()
    assert library.records("dc.title any \"salt peat\"") == before

    library.site.write({"b/index.html": page("Salt", "Revised")})
    library.crawl({"salt.html": page("Salt", "Revised")}, sites=["a/", "b/"])
    assert {id == described: each["at"]
            for id, each in library.records("dc.title=salt").items()} == {
        True: [], False: [library.site.url("b/"), "salt.html"]}


@on_one_engine
def test_the_gateway_neither_merges_nor_groups_the_pages_of_one_template(library):
    def issue(text):
        return page("Newsletter of the salt works", text, head=meta(
            creator="Roe, Jane", date="2001", type="Text", identifier="doi:10.1000/journal"))
    library.crawl({"1.html": issue("January"), "2.html": issue("February")})
    library.site.write({"3.html": issue("March"), "4.html": issue("January")})
    srugate("describe", "--into", f"sqlite:{library.folder}/own.db",
            *map(library.site.url, ["3.html", "4.html"]))
    hits = library.gateway.search("newsletter").hits
    assert sorted(len(each.holders) for each in hits) == [1, 1, 2]
    assert len(library.view("/", query="newsletter").xpath("//*[starts-with(@id, 'hit-')]")) == 3


@on_one_engine
def test_only_those_who_may_save_correct_a_record_and_new_ones_go_to_their_own_store(library):
    library.crawl({"salt.html": page("Salt")})
    salt, = library.records()
    assert "save" not in Author(library.gateway).open("s", salt).buttons
    form = library.staff.open("s", salt).type(Title="Changed")
    form.form.fields["source"] = "none"
    assert form.press("save").status == 404
    library.staff.open("s", salt).press("another").type(Title="Typed").press("save")
    assert [each["title"] for each in library.records().values()] == [["Salt"]]
    assert len(library.gateway.found("typed", "own")) == 1
