"""The page /browse, over stores and Zebra."""

import bisect
import shutil
import unicodedata
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from support import DEMO, servers
from support.gateway import Gateway, srugate
from support.marc import book, write_marc
from support.ports import Port


def by(name, id, title=None, *fields):
    return book(id, title or f"Volume {id}", f"100 1  $a{name}", *fields)


# The catalogue files as Czech ones do, with Č after C and Ch after H, and does not know Ł or 鲁.
CZECH = [f"{start}{letter}" for start in ("Ca", "Cu", "Ča", "Do", "Hu", "Cha", "Ja")
         for letter in "bdklmnrstv"]
STORED = [f"{start}{letter}x" for start in ("Bu", "Cha", "Do", "Ze") for letter in "bdklmnrstv"]
ACCENTED = [f"Pande\u0301mie {n:02}" for n in range(25)]
SHARED = [by("Austen, Jane", "emma", "Emma", "020    $a0306406152", "650  0 $aCourtship",
             "090    $aPR4034$b.E5")]
IN_CATALOGUE = [*SHARED, *(by(name, f"z{n}") for n, name in enumerate(CZECH)),
                by("Łukasiewicz, Jan", "pl", None, *(f"650  0 $a{each}" for each in ACCENTED)),
                by("鲁迅", "zh", "Women’s own work")]
IN_STORE = [*SHARED, *(by(name, f"s{n}", None, f"090    $aQD{100 + n}$b.N2")
                       for n, name in enumerate(STORED)),
            by("AUSTEN, JANE.", "emma2", "Emma", "250    $a2nd ed.", "090    $aQD 110 .A1"),
            by("<b>Zz</b> \"or\" *?^\\", "signs", "“Why not?” and other x=y")]


def czech_zebra(folder):
    """The demo's script with Czech filing, and with call numbers under use attribute 16."""
    shutil.copytree(DEMO, folder)
    letters = (folder / "letters.chr").read_text("utf-8")
    for old, new in [("{a-z}", "abcčdefgh(ch){i-z}"), ("{A-Z}", "ABCČDEFGH(Ch){I-Z}"),
                     ("čçČÇ", "çÇ")]:
        letters = letters.replace(old, new)
    (folder / "letters.chr").write_text(letters, "utf-8")
    with (folder / "catalogue.abs").open("a") as rules:
        rules.write("melm 090$a LC-call-number:p\n")
    return folder / "zebra"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browse")
    srugate("load", folder / "s.db", write_marc(folder / "s.mrc", IN_STORE))
    with servers.Zebra(folder / "index", czech_zebra(folder / "demo"),
                       books=write_marc(folder / "z.mrc", IN_CATALOGUE)) as zebra, Port() as closed:
        url = zebra.url("books")
        sources = {
            "shelf": {"url": "sqlite:s.db", "title": "Town Library"},
            "czech": {"url": url, "title": "City Catalogue", "indexes": {"callNumber": "1=16"}},
            "plain": {"url": url, "title": "Plain Catalogue", "system": "voyager"},
            "down": {"url": f"z3950://127.0.0.1:{closed.number}/a", "title": "Far Catalogue"}}
        databases = {"both": {"sources": ["shelf", "czech"], "title": "Both libraries"}}
        with Gateway(folder, sources, databases=databases) as server:
            yield server


class Page:
    def __init__(self, gateway, path, status=200):
        reply = gateway.request("GET", path)
        assert reply.status_code == status
        self.gateway, self.document = gateway, html.fromstring(reply.text)
        rows = self.document.xpath("//ul[@class='headings']/li")
        self.headings = [row.find("a").text_content() for row in rows]
        self.links = {row.findtext("a"): row.find("a").get("href") for row in rows}
        self.counts = {row.findtext("a"): int(row.findtext("small", "0").split()[0])
                       for row in rows}
        self.fault = " ".join(self.document.xpath("string(//*[@class='fault'])").split())
        self.missing = self.document.xpath("normalize-space(//*[@class='hint missing'])")

    def walk(self, direction):
        """This page, and all those in that direction."""
        pages = [self]
        while link := pages[-1].document.xpath(f"string(//a[@rel='{direction}']/@href)"):
            pages.append(Page(self.gateway, link))
            assert len(pages) < 30
        return pages

    def hits(self, heading):
        """How many the heading's own list has."""
        asked = urlsplit(self.links[heading]).query
        assert parse_qs(asked)["group"] == ["none"]
        reply = self.gateway.request("GET", f"/export?{asked}&format=ris&count=99")
        return reply.text.count("TY  -")


def headings(pages):
    return [heading for page in pages for heading in page.headings]


@pytest.mark.parametrize("start", ["", "Cul", "chak", "zzzz"])
def test_pages_have_no_gap_or_repeat_though_the_sources_file_differently(site, start):
    first = Page(site, f"/browse?db=both&from={start}")
    pages = first.walk("prev")[:0:-1] + first.walk("next")
    found = headings(pages)
    assert [each for each in found if each in CZECH] == CZECH
    assert [each for each in found if each in STORED] == STORED
    assert sorted(each.lower().rstrip(".") for each in found if each not in CZECH + STORED) == [
        '<b>zz</b> "or" *?^\\', "austen, jane", "łukasiewicz, jan", "鲁迅"]
    assert all(len(page.headings) == 20 for page in pages[1:-1])
    assert sorted(headings(pages[-1].walk("prev"))) == sorted(found)


def test_a_page_begins_at_what_was_typed_and_the_first_has_none_before_it(site):
    assert Page(site, "/browse?db=shelf&from=DÓK").headings[:2] == ["Dokx", "Dolx"]
    assert Page(site, "/browse?db=czech&from=Čak").headings[:2] == ["Čak", "Čal"]
    assert Page(site, "/browse?db=czech&from=a").headings[0] == "Austen, Jane"
    assert len(Page(site, "/browse?db=shelf&from=a").walk("prev")) == 1
    second = Page(site, "/browse?db=both").walk("next")[1]
    assert second.walk("prev")[1].headings == Page(site, "/browse?db=both").headings


def test_a_catalogue_that_does_not_know_the_typed_script_does_not_begin_again_at_a(site):
    assert headings(Page(site, "/browse?db=both&by=title&from=文").walk("next")) == []
    assert Page(site, "/browse?db=both&from=鲁").headings == ["鲁迅"]


def test_a_count_is_one_that_merging_leaves(site):
    page = Page(site, "/browse?db=both&by=title")
    assert page.counts["Emma"] == page.hits("Emma") == 2


@pytest.mark.parametrize("asked", [
    "db=both", "db=both&by=title&from=w", "db=both&by=call-number",
    "db=shelf&from=b", "db=plain"])
def test_each_heading_leads_to_at_least_its_count(site, asked):
    page = Page(site, "/browse?" + asked)
    assert page.headings
    for heading, count in page.counts.items():
        assert page.hits(heading) >= max(count, 1), heading


def test_no_count_is_shown_for_a_catalogue_that_cannot_match_whole_headings(site):
    assert set(Page(site, "/browse?db=plain").counts.values()) == {0}


def test_headings_with_signs_that_zebra_does_not_know_are_paged_and_found(site):
    pages = Page(site, "/browse?db=czech&by=subject").walk("next")
    expected = ["Courtship", *(unicodedata.normalize("NFC", each) for each in ACCENTED)]
    assert headings(pages) == headings(pages[-1].walk("prev")[::-1]) == expected
    assert pages[1].counts[expected[-1]] == pages[1].hits(expected[-1]) == 1
    page = Page(site, "/browse?db=czech&by=title&from=w")
    assert page.counts == {"Women’s own work": 1} and page.hits("Women’s own work") == 1


def test_call_numbers_are_filed_however_they_are_spaced(site):
    pages = Page(site, "/browse?db=shelf&by=call-number").walk("next")
    found = headings(pages)
    assert len(found) == len(set(found)) == len(STORED) + 2
    assert Page(site, "/browse?db=shelf&by=call-number&from=qd110").headings[:3] == [
        "QD 110 .A1", "QD110 .N2", "QD111 .N2"]
    assert site.scan('callNumber=="qd110"', "shelf", maximumTerms=2).terms == [
        ("QD 110 .A1", 1), ("QD110 .N2", 1)]
    assert Page(site, "/browse?db=czech&by=call-number").counts == {"PR4034": 1}


def test_sources_that_are_left_out_are_named(site):
    page = Page(site, "/browse")
    assert "may be missing" in page.fault and page.missing == "Far Catalogue did not answer."
    assert len(page.headings) == 20
    page = Page(site, "/browse?db=plain&by=call-number")
    assert page.missing == "Plain Catalogue cannot be browsed by call number. Search instead."
    assert "no headings" not in page.document.text_content()


@pytest.mark.parametrize("asked, words", [
    ("by=shoe", "faulty"), ("db=none", "faulty"), ("go=up", "faulty"),
    ("from=" + "x" * 1001, "too long"), ("after.shelf=" + "x" * 70000, "too long")],
    ids=["by", "db", "go", "from", "position"])
def test_a_bad_address_gets_the_form_and_a_cause(site, asked, words):
    page = Page(site, "/browse?" + asked, 400)
    assert words in page.fault and page.document.get_element_by_id("from") is not None


def test_a_catalogue_that_gives_few_terms_at_once_is_asked_again(serve, scripted_sru):
    names = [f"name {n:02}" for n in range(50)]

    def three_each_way(asked):
        at = bisect.bisect_left(names, asked["scanClause"].split("==")[1].strip(' "'))
        before = min(int(asked["responsePosition"]) - 1, 3, at)
        after = min(int(asked["maximumTerms"]) - int(asked["responsePosition"]) + 1, 3)
        terms = "".join(f"<term><value>{name}</value></term>"
                        for name in names[at - before:at + after])
        return f"<scanResponse><terms>{terms}</terms></scanResponse>"
    pages = Page(serve({"s": scripted_sru(answer=three_each_way).url}), "/browse").walk("next")
    assert headings(pages) == headings(pages[-1].walk("prev")[::-1]) == names
    assert len(pages[0].headings) > 3 and set(pages[0].counts.values()) == {0}


def test_a_reader_browses_to_a_book(site, browser):
    browser.visit(site.base + "/browse?by=title&from=volume")
    for width in 1200, 360:
        browser.set_width(width)
        assert browser.violations() == []
        assert browser.page_width() <= width
    browser.follow("Browse")
    Select(browser.one("[name=db]")).select_by_visible_text("Both libraries")
    browser.after(lambda: browser.one("#from").send_keys("bul", Keys.ENTER))
    assert browser.texts(".headings a")[:2] == ["Bulx", "Bumx"]
    browser.follow("Earlier headings")
    assert browser.texts(".headings a")[-1] == "Bukx"
    browser.after(browser.one(".headings a[href*='usten' i]").click)
    assert browser.texts("ol h2") == ["Emma", "Emma"]
