"""Holdings records belong to their book, and authority records are a kind of their own."""

import json

import pytest

from support import oai
from support.gateway import OWN, srugate
from support.marc import book, record

SALT = book("1", "Salt", "852    $aCity$hA 1")
COPIES = [record("001 1", "004 1", "852    $aUni$bStack$hQD181$i.N2", "876    $p3900 01",
                 kind="x "),
          record("001 2", "004 1", "852    $aUni$bDesk$hREF 5", kind="y ")]
CAPEK = record("001 1", "010    $an 80036593", "100 1  $aČapek, Karel,$d1890-1938",
               "400 1  $aChapek, Karel", "500 1  $aČapek, Josef", kind="z ")
AUTHORITIES = [
    CAPEK, record("001 2", "150    $aSalt$xHistory", "450    $aSodium chloride", kind="z "),
    record("001 3", "110 2  $aNárodní divadlo", "410 2  $aNational Theatre", kind="z "),
    record("001 4", "111 2  $aPeace Congress", kind="z "),
    record("001 5", "130  0 $aBible", "430  0 $a圣经", kind="z "),
    record("001 6", "151    $aPraha", "451    $aPrague", kind="z ")]


def copies(hit):
    return [each.get("callNumber") for each in hit.element.iter(OWN + "holding")]


@pytest.mark.parametrize("loads", [[[SALT, *COPIES]], [[*COPIES, SALT]], [COPIES, [SALT]],
                                   [[SALT], COPIES]])
def test_holdings_join_their_book_whichever_comes_first(load_records, store_url, serve, loads):
    said = [load_records(*each).err for each in loads]
    assert ("whose book is not in the store: 2" in said[0]) == (loads[0] == COPIES)
    gateway = serve({"s": store_url})
    for query in ("cql.allRecords=1", "salt", "rec.id=1", "callNumber=QD181", "barcode=390001",
                  'callNumber="REF 5" and barcode="3900 01" and salt'):
        (hit,) = gateway.search(query).hits
        assert hit.holders == [("s", "1")] and copies(hit) == ["A 1", "QD181 .N2", "REF 5"], query
    assert gateway.found("rec.id=2") == gateway.found("salt not barcode=390001") == []
    assert len(oai.names(gateway)) == 1


def test_a_deleted_holdings_record_takes_only_its_copy(load_records, store_url, serve):
    load_records(SALT, *COPIES)
    notice = record("001 1", kind="x ")
    assert "1 deleted" in load_records(notice[:5] + b"d" + notice[6:]).out
    gateway = serve({"s": store_url})
    assert copies(gateway.search("salt").hits[0]) == ["A 1", "REF 5"]
    assert gateway.found("barcode=390001") == []


def test_corrected_holdings_and_headings_replace_the_earlier_ones(load_records):
    load_records(SALT, *COPIES, CAPEK)
    moved = record("001 2", "004 1", "852    $hQD 7", kind="y ")
    renamed = record("001 1", "100 1  $aTschapek, Karel", "400 1  $aČapek, Karel", kind="z ")
    assert "2 replaced" in load_records(moved, renamed).out
    other = record("001 1", "100 1  $aLu, Xun", kind="z ")
    assert "1 of them with an id" in load_records(other).out


def test_a_unimarc_authority_record_is_one_too(store, serve):
    url = store(book("b", "Hugo"), record(
        "001 a1", "100    $a20260101afrey50      ba0", "200  1 $aHugo$bVictor$f1802-1885",
        "400  1 $a雨果", kind="x "))
    gateway = serve({"s": url, "names": {"url": url, "kind": "authority"}})
    assert gateway.found("hugo") == ["b"]
    (hit,) = gateway.search("bath.personalName = 雨果", "names", recordSchema="dc").hits
    assert hit.dc["title"] == ["Hugo, Victor, 1802-1885"] and hit.link is None


def test_holdings_go_to_their_own_agencys_book(load_records, store_url, serve):
    load_records(book("1", "Salt", "003 CITY"), book("1", "Newts", "003 UNI"),
                 book("2", "War", "003 DLC"),
                 record("001 h1", "003 UNI", "004 1", "852    $hN 1", kind="x "),
                 record("001 h2", "003 UNI", "004 2", "852    $hW 1", kind="x "))
    gateway = serve({"s": store_url})
    assert [copies(gateway.search(word).hits[0]) for word in ("salt", "newts", "war")] == [
        [], ["N 1"], ["W 1"]]


@pytest.fixture
def mixed(load_records, store_url, serve):
    load_records(book("1", "Salt", "100 1  $aČapek, Karel", "650  0 $aSalt"), *AUTHORITIES)
    return serve({"s": store_url, "names": {"url": store_url, "kind": "authority"}})


def test_authorities_are_found_by_the_indexes_that_koha_sends(mixed):
    for query, id in [
            ("bath.name = capek", "1"), ("dc.creator = chapek", "1"), ("theatre", "3"),
            ('bath.personalName == "Čapek, Karel"', "1"), ("bath.corporateName = divadlo", "3"),
            ("bath.conferenceName = peace", "4"), ('dc.subject = "sodium chloride"', "2"),
            ("subdivision = history", "2"), ("dc.title = 圣经", "5"), ("rec.id = 6", "6"),
            ("bath.uniformTitle = bible", "5"), ("bath.geographicName = prague", "6"),
            ('bath.lccn = "n80-36593"', "1"), ("heading = salt", "2"), ("variant = prague", "6")]:
        assert mixed.found(query, "names") == [id], query
    for query in "josef", "heading = prague", "bath.corporateName = capek", "dc.title = salt":
        assert mixed.found(query, "names") == [], query


def test_authorities_are_scanned_by_heading_and_variant(mixed):
    assert mixed.scan('bath.personalName == ""', "names").terms == [
        ("Čapek, Karel, 1890-1938", 1), ("Chapek, Karel", 1)]
    assert mixed.scan('heading == "pr"', "s").terms == [("Praha", 1), ("Salt -- History", 1)]
    assert mixed.scan('bath.personalName == ""').terms == [("Čapek, Karel", 1)]
    assert mixed.scan("rec.id = 0").terms == [("1", 1)]


def test_authorities_are_never_listed_among_books(mixed):
    for database in "", "s":
        for query in "cql.allRecords=1", "capek", "rec.id=1", "rec.id=*", "title <> x", "sal*":
            (hit,) = mixed.search(query, database).hits
            assert "245 00 $aSalt" in hit.marc, query
        assert mixed.found("chapek", database) == []
    assert oai.names(mixed) == ["1"]
    assert len(oai.ask(mixed, "ListRecords", metadataPrefix="marcxml").names) == 7


def test_an_authority_has_its_heading_as_title_and_no_openurl(mixed):
    (hit,) = mixed.search("heading = capek", "s", recordSchema="dc").hits
    assert hit.link is None and hit.dc["title"] == ["Čapek, Karel, 1890-1938"]
    page = mixed.request("GET", "/", params={"query": "capek", "db": "names"}).text
    assert "Čapek, Karel, 1890-1938" in page and "openurl?" not in page and "ctx_ver" not in page


def test_a_store_without_books_gives_its_authorities_only_when_it_is_searched_alone(store, serve):
    names = store(*AUTHORITIES)
    gateway = serve({"names": names, "books": store(book("b", "Čapek"))})
    assert gateway.found("capek", "names") == ["1"] and gateway.found("capek") == ["b"]
    assert gateway.scan('subject == "s"', "names", maximumTerms=1).terms == [("Salt -- History", 1)]
    (hit,) = json.loads(srugate("search", "-f", "json", "-s", names, "chapek").out)["records"]
    assert "openurl" not in hit
