"""Corrections of queries that find nothing. tests/unit/corrections.c has what may be corrected."""

import json

import pytest
from lxml import html

from support import servers, wait_until, z3950
from support.gateway import OWN, get, srugate
from support.marc import book, collection, write_marc
from support.users import login, users
from support.z3950 import SEARCH

SCAN = 35
AUSTEN = "100 1  $aAusten, Jane"
SHELF = [
    book("novel", "Pride and prejudice", AUSTEN, "020    $a9780141439518", year="1813"),
    book("history", "Dějiny české literatury", "100 1  $aNovák, Arne"),
    book("war", "Война и мир"),
    book("house", "The house by the harbour"),
    book("marsh", "Salt marsh ecology", year="1950"),
    book("malt", "Malt marsh ecology", year="1990"),
    book("dna", "DNA"),
]
# These have the misspelt words of the tests, as a cataloguer's typo and as real words.
OTHER_SHELF = [book("slip", "Racial predjudice"), book("texas", "Austin, Texas"),
               book("jane", "Plain Jane")]


def notice(document):
    return " ".join(" ".join(document.xpath("//p[@class='correction']//text()")).split())


def titles(document):
    return document.xpath("//ol[@class='hits']/li//h2/a//text()")


def meant(gateway, **parameters):
    document = gateway.page(**parameters)
    words = document.xpath("string(//p[@class='correction']/strong)")
    assert bool(words) <= bool(titles(document))
    return words or None


def follow(gateway, document, text):
    return gateway.request("GET", document.xpath(f"//a[starts-with(., '{text}')]/@href")[0])


def suggestion(gateway, query, *arguments, **parameters):
    reply = gateway.search(query, *arguments, **parameters)
    assert reply.total == 0 and reply.hits == []
    return reply.xml.findtext(f"{{*}}extraResponseData/{OWN}suggestion")


def exported(response):
    return [each[0][4:] for each in collection(response.content)]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    with servers.Zebra(folder / "index", books=write_marc(folder / "books.mrc", SHELF)) as server:
        yield server


@pytest.mark.threads
def test_stores_correct_what_was_meant_and_nothing_else(serve, store, store_url, tmp_path):
    srugate("load", store_url, write_marc(tmp_path / "shelf.mrc", SHELF))
    gateway = serve({"other": store(*OTHER_SHELF), "main": store_url})
    cases = {
        "pride and predjudice": "pride and prejudice",
        "Pirde and Prejudcie": "Pride and Prejudice",
        "bride and prejudice austen": "pride and prejudice austen",
        "rpide": "pride", "rejudice": "prejudice", "prideand prejudice": "pride and prejudice",
        "jane austin": "jane austen",
        "dejiny ceske literatruy": "dejiny ceske literatury",
        "deijny ceske": "dějiny ceske", "Dějiny čekšé": "Dějiny české", "Novka Arne": "Novák Arne",
        "бойна мир": "война мир",
        'title="pride and prejudise" sortBy date': 'title="pride and prejudice" sortBy date',
        "xyzzyx or harbuor": "xyzzyx or harbour",
        "harbuor not xyzzy": "harbour not xyzzy",
        # These are found as they are typed.
        "predjudice": None, "austin": None,
        # These find nothing, and have no correction that can be believed.
        "horse": None, "DNS": None, "pride harbuor": None, "harbuo*x": None, "9780141439519": None,
        "pride not prejudice": None, "isbn=9780141439518 and prejudise": None,
        "salt marsh ecology and date=1990": None, "prejudise and date=1990": None,
        'title="prejudise pride"': None,
    }
    assert {typed: meant(gateway, query=typed) for typed in cases} == cases
    assert meant(gateway, title="prejudise", creator="austne") == "prejudice, austen"
    assert meant(gateway, creator="prejudise") is None
    assert meant(gateway, **{"query": "pride", "with-creator": "Austne, Jane"}) is None


def test_the_likeliest_correction_counts_the_hits_of_all_stores(serve, store):
    def shelf(word, count):
        return [book(f"{word}{n}", f"On {word} number {n}") for n in range(count)]
    gateway = serve({"a": store(*shelf("harbor", 3), *shelf("harbour", 2)),
                     "b": store(*shelf("harbour", 2))})
    assert meant(gateway, query="harboxr") == "harbour"
    assert meant(gateway, query="harboxr", db="a") == "harbor"


def test_a_common_kind_of_typo_outweighs_more_hits(serve, store):
    gateway = serve({"s": store(book("rur", "R.U.R.", "100 1  $aČapek, Karel"),
                                book("joke", "The joke", "100 1  $aKundera, Milan"),
                                *(book(f"c{n}", f"Cape under snow {n}") for n in range(40)))})
    assert meant(gateway, query="Čapke") == "Čapek"
    assert meant(gateway, query="kunder") == "kundera"
    assert meant(gateway, query="kunder snow") == "under snow"


def test_a_reader_is_told_and_can_have_the_words_as_typed(serve, store, browser):
    gateway = serve({"s": store(*SHELF)})
    for width in 360, 1200:
        browser.set_width(width)
        browser.visit(gateway.base + "/?query=pride+and+predjudice")
        assert browser.texts(".correction strong") == ["pride and prejudice"]
        assert browser.texts("ol h2") == ["Pride and prejudice"]
        assert browser.violations() == []
        assert browser.page_width() <= width
    browser.follow("pride and predjudice")
    assert browser.texts(".count") == ["Nothing was found. Try fewer or other words."]
    assert browser.texts(".correction") == []


def test_every_link_goes_on_with_the_corrected_list(serve, store, tmp_path):
    url = store(*(book(f"b{n}", f"Harbour work{n % 23}", AUSTEN, f"250    $a{n}th ed.",
                       year=f"19{50 + n % 2}") for n in range(25)))
    gateway = serve({"s": url}, limits={"result-reuse": "1ms"})
    first = gateway.page(query="harbuor")
    right = [gateway.page(query="harbour", start=start) for start in (1, 11)]
    assert titles(first) == titles(right[0])
    assert "Nothing was found as you typed it." in notice(first)
    export = {"query": "harbuor", "format": "marcxml", "count": 100}
    whole = gateway.request("GET", "/export", params=export)
    assert exported(whole) == exported(
        gateway.request("GET", "/export", params={**export, "query": "harbour"}))
    assert 'These are the hits for "harbour", a correction of "harbuor".' in whole.text

    # From now on, the typed word has a hit of its own.
    srugate("load", url, write_marc(tmp_path / "new.mrc", [book("new", "Harbuor")]))
    for second in html.fromstring(follow(gateway, first, "Next").text), \
            gateway.page(query="harbuor", start=11):
        assert titles(second) == titles(right[1]) and "hits for harbour" in notice(second)
    for text, count in ("Newest", 10), ("1951", 10), ("All 2 editions", 2), ("List each", 10):
        assert len(titles(html.fromstring(follow(gateway, first, text).text))) == count
    assert "Harbour work" in follow(gateway, first, "Harbour work").text
    assert follow(gateway, first, "RIS").text.count("TY  -") == 10
    assert "% These are the hits" in follow(gateway, first, "BibTeX").text
    assert first.xpath("//a[.='feed']/@href")[0].endswith("?query=harbour")
    assert titles(gateway.page(query="harbuor")) == ["Harbuor"]
    assert notice(gateway.page(query="harbuor", start=11)) == ""


def test_an_address_cannot_name_another_word_as_the_correction(serve, store):
    reply = serve({"s": store(*SHELF)}).request("GET", "/?query=pride&correct=pride:harbour")
    assert reply.status_code == 400 and "faulty value for &quot;correct" in reply.text


def test_sru_and_the_command_only_suggest(serve, store):
    url = store(*SHELF)
    gateway = serve({"s": url})
    for version in "1.1", "2.0":
        assert suggestion(gateway, "title=predjudice not creator=predjudice", version=version) \
            == "title = prejudice not creator = predjudice"
    assert gateway.search("predjudice").diagnostics == []
    assert suggestion(gateway, "predjudice", x_suggest=0) is None
    assert srugate("search", "-s", url, "predjudice").out.endswith("\nDid you mean: prejudice\n")
    printed = json.loads(srugate("search", "-s", url, "-f", "json", "predjudice").out)
    assert printed["total"] == 0
    assert printed["correction"] == {"query": "prejudice", "applied": False}


def test_a_failed_source_may_have_the_typed_words(serve, store, closed_port):
    gateway = serve({"s": store(*SHELF), "down": f"z3950://127.0.0.1:{closed_port}/books"})
    document = gateway.page(query="predjudice")
    assert titles(document) == [] and "down did not answer." in document.text_content()
    assert notice(document) == "Did you mean prejudice ?"
    assert titles(html.fromstring(follow(gateway, document, "prejudice").text)) == [
        "Pride and prejudice"]
    assert gateway.request("GET", "/export?query=predjudice&format=ris").status_code == 503


def test_a_failed_catalogue_does_not_hide_the_correction_of_another(serve, catalogue, relay):
    down = relay(catalogue.port)
    down.faults[SEARCH] = ["cut"] * 20
    gateway = serve({"z": relay(catalogue.port).url(), "down": down.url()})
    document = gateway.page(query="pride and predjudice")
    assert notice(document) == "Did you mean pride and prejudice ?"
    assert "down did not answer." in document.text_content()
    assert down.count(SCAN) == 0 and not any(b"prejudice" in each for each in down.requests)


def test_a_catalogue_that_goes_down_does_not_seem_to_have_nothing(serve, catalogue, relay):
    between = relay(catalogue.port)
    gateway = serve({"z": between.url()}, limits={"source-failures": 100, "result-reuse": "5m"})
    assert meant(gateway, query="Austne") == "Austen"
    assert meant(gateway, query="ecolgoy", correct="no") is None
    between.refusing = True
    between.hang_up()

    # The typed words' empty lists are reused, so only the corrections meet the failure.
    assert titles(gateway.page(query="Austne")) == ["Pride and prejudice"]
    document = gateway.page(query="ecolgoy")
    assert "z did not answer." in document.xpath("string(//p[@class='fault'])")
    assert "Nothing was found" not in document.text_content()
    assert gateway.request("GET", "/export?query=ecolgoy&format=ris").status_code == 503


def test_a_catalogue_corrects_either_side_of_or_and_the_left_of_not(serve, catalogue, relay):
    gateway = serve({"z": relay(catalogue.port).url()})
    for typed in ("predjudice not film", "predjudice or xqzzyk", "xqzzyk or predjudice",
                  "(horse and carriage) or predjudice", "(salt and xqzzyk) or predjudice",
                  "(xqzzyk or pride) and predjudice"):
        assert meant(gateway, query=typed) == typed.replace("predjudice", "prejudice")


def test_a_closed_store_lends_no_word(serve, store):
    closed = {"url": store(*SHELF), "allow": "staff"}
    gateway = serve({"open": store(*OTHER_SHELF), "closed": closed}, users=users())
    assert suggestion(gateway, "harbuor", auth=login("staff")) == "harbour"
    assert suggestion(gateway, "harbuor") is None
    assert meant(gateway, query="harbuor") is None


@pytest.mark.threads
def test_a_catalogue_is_asked_a_few_questions(serve, catalogue, relay):
    between = relay(catalogue.port)
    gateway = serve({"z": {"url": between.url(), "connections": 1}})
    cases = {"pride and predjudice": "pride and prejudice", "rpide": "pride",
             "Austne": "Austen", "literatury deijny": "literatury dějiny",
             "xqzzy wqrrt plkkj hgffd sazzx": None}
    for typed, expected in cases.items():
        between.requests.clear()
        assert meant(gateway, query=typed) == expected
        assert 1 <= between.count(SCAN) <= 3 and between.count(SEARCH) <= 5
    assert between.most_open == 1

    between.requests.clear()
    for query in "horse and carriage", "isbn=9780141439525", "isbn=9780141439525 and prejudise":
        assert suggestion(gateway, query) is None
    assert (between.count(SCAN), between.count(SEARCH)) == (0, 3)
    gateway.resolve("rft.genre=book&rft.btitle=Pride+and+predjudice")
    assert between.count(SCAN) == 0


def test_a_store_spares_the_catalogue_beside_it(serve, store, catalogue, relay):
    between = relay(catalogue.port)
    gateway = serve({"s": store(*OTHER_SHELF), "z": between.url()})
    assert meant(gateway, query="austin texsa") == "austin texas"
    assert between.count(SCAN) == 0
    assert meant(gateway, query="house harbuor") == "house harbour"


@pytest.mark.parametrize("fault", ["hang", "cut", z3950.tagged(36, z3950.integer(4, 6))],
                         ids=["hang", "cut", "refusal"])
def test_a_catalogue_that_cannot_scan_stays_in_use(serve, catalogue, relay, fault):
    between = relay(catalogue.port)
    between.faults[SCAN] = [fault] * 20
    gateway = serve({"z": between.url()}, limits={"source-failures": 1})
    assert meant(gateway, query="pride and predjudice") == "pride and prejudice"
    scans = between.count(SCAN)
    assert meant(gateway, query="ecolgoy") == "ecology"
    assert between.count(SCAN) == scans
    assert gateway.search("harbour").states == {"z": "ok"}


def test_a_reader_who_leaves_ends_the_scan(serve, catalogue, relay, connect):
    between = relay(catalogue.port)
    between.faults[SCAN] = ["hang"]
    gateway = serve({"z": between.url()})
    client = connect(gateway, get("/?query=predjudice"))
    wait_until(lambda: between.count(SCAN))
    client.close()
    wait_until(lambda: not between.open)
    assert meant(gateway, query="predjudice") == "prejudice"


def test_a_remote_sru_server_is_scanned_too(serve, store):
    remote = serve({"s": store(*SHELF)})
    assert suggestion(serve({"remote": remote.url}), "harbuor") == "harbour"
