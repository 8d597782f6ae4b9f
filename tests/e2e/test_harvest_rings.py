"""Stores that harvest themselves or each other hold each record once."""

import itertools
import shutil

import pytest

from support import oai
from support.gateway import srugate
from support.harvester import Harvester, make_like_first_release
from support.marc import book, write_marc
from support.oai import entry, page, repository


class Library(Harvester):
    """A store that is called "s" at a gateway of its own, with two books whose ids are 1 and 2."""

    def __init__(self, folder, url, serve, settings):
        folder.mkdir()
        super().__init__(folder, url)
        self.books = [f"{folder.name} 1", f"{folder.name} 2"]
        self.load(book(1, self.books[0]), book(2, self.books[1]))
        self.gateway = serve({"s": url}, **settings)
        self.address = self.gateway.base + "/oai/s"

    def load(self, *records):
        srugate("load", self.url, write_marc(self.config.with_name("in.mrc"), records))


@pytest.fixture
def library(tmp_path, serve):
    return lambda name, url=None, **settings: Library(
        tmp_path / name, url or f"sqlite:{tmp_path}/{name}.db", serve, settings)


def go_round(libraries, times):
    for _, each in itertools.product(range(times), libraries):
        each("--full")


@pytest.mark.parametrize("format", ["marc21", "oai_dc", "oai_marc"])
def test_a_store_that_harvests_itself_gains_nothing(library, format):
    a = library("a", limits={"oai-page": 1})
    a.configure({"url": a.address, "format": format})
    assert "0 new, 0 changed, 0 unchanged, 0 deleted, 2 of the store's own" in a().out
    assert a.titles() == a.books


def test_two_stores_that_harvest_each_other(library):
    a, b = library("a"), library("b")
    a.configure(b.address), b.configure({"url": a.address, "format": "oai_dc"})
    go_round([a, b], 2)
    assert a.titles() == b.titles() == a.books + b.books
    assert "0 new, 0 changed, 2 unchanged, 0 deleted, 2 of the store's own" in a("--full").out


@pytest.mark.parametrize("steps", [[1], [1, 2]], ids=["ring", "each from both"])
def test_changes_and_deletions_go_round_three_stores_once(library, steps):
    a, b, c = three = [library(name) for name in "abc"]
    for n, each in enumerate(three):
        each.configure([three[(n + step) % 3].address for step in steps])
    go_round(three, 2)
    assert a.titles() == b.titles() == c.titles() == a.books + b.books + c.books
    a.load(book(1, "a changed"), book(2, "a 2").replace(b"nam", b"dam"))
    for _ in range(2):
        go_round(three, 1)
        assert a.titles() == ["a changed", *b.books, *c.books]
        assert c.titles() == a.titles()
    assert b.titles() == a.titles()


def test_the_same_book_in_two_libraries_is_two_records(library):
    a, b, c = three = [library(name) for name in "abc"]
    for n, each in enumerate(three):
        each.load(book(3, "Shared"))
        each.configure(three[n - 1].address)
    go_round(three, 2)
    assert [each.titles().count("Shared") for each in three] == [3, 3, 3]


def test_a_record_of_a_repository_that_both_harvest_is_held_once(library, scripted_sru, postgresql):
    titles = {"x": "First", "y": "Second"}
    server = scripted_sru(answer=repository(
        lambda _: page([entry(*each) for each in titles.items()])))
    a, b = library("a"), library("b", postgresql.new().url)
    a.configure([server.url, b.address]), b.configure([a.address, server.url])
    go_round([a, b], 2)
    assert a.titles() == b.titles() == ["First", "Second", *a.books, *b.books]
    titles.update(x="Changed", y=None)
    go_round([a, b], 2)
    assert a.titles() == b.titles() == ["Changed", *a.books, *b.books]


def test_a_record_that_one_store_drops_is_taken_from_the_other(library, scripted_sru):
    server = scripted_sru(answer=repository(
        lambda asked: page([entry("x", "X")] * ("set" not in asked))))
    a, b, union = (library(name) for name in ("a", "b", "union"))
    a.configure(server.url)(), b.configure(server.url)()
    assert "1 known from elsewhere" in union.configure([a.address, b.address])().out
    a.configure({"url": server.url, "sets": "other"})(status=1), a("--accept-loss")
    union("--full")
    assert union.titles().count("X") == 1


@pytest.mark.parametrize("name, settings", [("new", {}), ("s", {"repository_id": "a.example.org"})])
def test_a_store_that_is_renamed_is_still_the_same(library, name, settings):
    a, b = library("a"), library("b")
    a.load(book(3, "Third"))
    a.configure(b.address), b.configure(a.address)
    go_round([b, a], 1)
    a.gateway.reload(sources={name: a.url}, **settings)
    a.load(book(1, "a changed"), book(2, "a 2").replace(b"nam", b"dam"))
    b.configure(f"{a.gateway.base}/oai/{name}")
    go_round([a, b, a], 1)
    assert a.titles() == b.titles() == ["Third", "a changed", *b.books]


def test_two_copies_of_a_file_can_each_gain_records(library, tmp_path):
    a, union = library("a"), library("union")
    shutil.copy(tmp_path / "a.db", tmp_path / "b.db")
    b = library("b")
    a.load(book(3, "Third of a"), book(4, "Fourth")), b.load(book(3, "Another book"))
    union.configure([a.address, b.address])()
    assert {"Third of a", "Another book"} < set(union.titles())
    b.configure(a.address)()
    assert "Fourth" in b.titles()


def returned(identifier, title, *earlier):
    """A record as another program passes it on, with its earlier identifiers."""
    nested = "".join(f"<originDescription><identifier>{each}</identifier>" for each in earlier)
    nested += "</originDescription>" * len(earlier)
    about = f"<about><provenance>{nested}</provenance></about>"
    return entry(identifier, title).replace("</record>", about + "</record>")


def test_our_records_are_known_when_another_program_returns_them(library, scripted_sru):
    ours = "oai:srugate.localhost:s/"
    server = scripted_sru(answer=repository(lambda _: page([
        returned("x1", "a 1", ours + "1"), returned("x2", "a 2", "y2", ours + "2"),
        returned(ours + "1", "a 1"), returned("oai:b.example.org:b/" + ours + "2", "a 2"),
        returned("x3", "Another gateway's", ours + "1"), returned("x4", "Not ours", ours + "9")])))
    a = library("a").configure(server.url)
    assert "2 new" in a().out and a.titles() == ["Another gateway's", "Not ours", *a.books]


def test_what_the_first_release_harvested_is_known_too(library, store_url):
    a, b = library("a"), library("b", store_url)
    b.configure(a.address)()
    make_like_first_release(b.url)
    b.gateway.reload()
    assert len(oai.names(b.gateway)) == 4
    a.configure(b.address)
    go_round([a, b, a], 1)
    assert a.titles() == b.titles() == a.books + b.books
