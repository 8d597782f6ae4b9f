"""Real Z39.50 clients, with the calls and queries of Koha, FOLIO and Evergreen."""

import json
import re

import pytest

from support import zoom
from support.gateway import srugate
from support.marc import book, record, write_marc
from support.ports import Port
from support.users import users
from support.z3950_client import Z3950Gateway

NEWTS = ["Válka s mloky", "020    $a80-7023-001-0 (váz.)", "100 1  $aČapek, Karel"]
TOWN = [
    book("t1", *NEWTS, "010    $a   36001234 ", "035    $a(OCoLC)ocm00112267", "082 04 $a891.86",
         "050 00 $aPG5038.C3$bV3", "650  0 $aSalamanders$vFiction", "586    $aState Prize",
         "952    $bMain$oF CAP$p39001", year="1936"),
    book("t2", "Bílá nemoc", "100 1  $aČapek, Karel", "260    $aPraha", year="1937"),
    book("t3", "Stín kapradiny", "100 1  $aČapek, Josef", year="1930"),
    book("t4", "图书馆学要旨", "100 1  $a刘国钧", "024 7  $a10.1000/abc$2doi", year="1934"),
    book("t5", "Why? A* and B^2", "022    $a0028-0836"),
    *(book(f"p{n}", f"Pamphlet {n:02}", year=str(1900 + n)) for n in range(1, 46)),
    record("001 a1", "100 1  $aČapek, Karel,$d1890-1938", "400 1  $aChapek, Karel", kind="z "),
    record("001 a2", "150    $aSalt$xHistory", kind="z "),
    record("001 a3", "110 2  $aNárodní divadlo", kind="z "),
    record("001 a4", "111 2  $aPeace Conference", kind="z "),
    record("001 a5", "130  0 $aBible", kind="z ")]
COLLEGE = [book("c1", *NEWTS, "952    $bStack$oPG5038$p77$q2031-01-31", year="1936")]
CAPEK = '@attr 1=1003 "Čapek"'


@pytest.fixture(scope="module")
def server(tmp_path_factory, zebra):
    folder, closed = tmp_path_factory.mktemp("clients"), Port()
    town = write_marc(folder / "town.mrc", TOWN)
    srugate("load", folder / "town.db", town)
    sources = {"town": {"url": "sqlite:town.db", "indexes": {"award": "586a", "bib1-59": "260a"}},
               "names": {"url": "sqlite:town.db", "kind": "authority"},
               "college": str(write_marc(folder / "college.mrc", COLLEGE)),
               "national": zebra.url("books"),
               "down": f"z3950://127.0.0.1:{closed.number}/books"}
    databases = {"union": {"sources": ["town", "college"]},
                 "partly": {"sources": ["town", "down"]},
                 "cataloguing": {"sources": ["town", "college"], "match": False}}
    with closed, Z3950Gateway(folder, sources, databases=databases, users=users()) as gateway:
        yield gateway


def shown_ids(output):
    return re.findall(r"^001 (\S+)", output, re.M)


def assert_koha_finds(server, database, expected):
    outcomes = zoom.call(server, "koha", list(expected), database)
    assert {query: " ".join(sorted(zoom.ids(outcome)))
            for query, (outcome,) in zip(expected, outcomes)} == expected


def test_each_box_of_kohas_cataloguing_search_finds_the_book(server):
    assert_koha_finds(server, "town", {
        '@attr 1=7 @attr 5=1 "978-80-7023-001-5" ': "t1",
        '@attr 1=7 @attr 5=1 "807023" ': "t1",
        '@attr 1=8 @attr 5=1 "00280836" ': "t5",
        '@attr 1=4 "mloky válka" ': "t1",
        '@attr 1=4 "图书馆" ': "t4",
        '@attr 1=4 "Why? A* and B^2" ': "t5",
        '@attr 1=4 "mlok*" ': "",
        '@attr 1=1003 "Karel Čapek" ': "t1 t2",
        '@attr 1=16 "891.86" ': "t1",
        '@attr 1=16 @attr 2=3 @attr 3=1 @attr 4=1 @attr 5=1 @attr 6=1 "PG5038 .C" ': "t1",
        '@attr 1=21 "fiction salamanders" ': "t1",
        '@attr 1=12 "t3" ': "t3",
        '@attr 1=1016 "capek nemoc" ': "t2",
        '@attr 1=1007 "10.1000/abc" ': "t4",
        '@and @and @attr 1=1003 "capek" @attr 1=31 "1937" @attr 1=4 "nemoc" ': "t2"})


def test_each_box_of_kohas_authority_search_finds_the_heading(server):
    assert_koha_finds(server, "names", {
        '@attr 1=1002 "Karel Čapek" ': "a1", '@attr 1=1003 "chapek" ': "a1",
        '@attr 1=1 "Čapek, Karel" ': "a1", '@attr 1=2 "divadlo" ': "a3", '@attr 1=2 "capek" ': "",
        '@attr 1=3 "peace" ': "a4", '@attr 1=21 "salt" ': "a2", '@attr 1=47 "history" ': "a2",
        '@attr 1=4 "bible" ': "a5", '@attr 1=6 "bible" ': "a5", '@attr 1=1016 "1890" ': "a1",
        '@attr 1=12 "a3" ': "a3"})


def test_koha_pages_with_a_new_session_for_each_page(server):
    pages = [zoom.call(server, "koha", ['@attr 1=4 "pamphlet" '], "town", page=page)[0][0]
             for page in (1, 2, 3)]
    assert [(each["size"], len(zoom.ids(each))) for each in pages] == [(45, 20), (45, 20), (45, 5)]
    assert sorted(sum(map(zoom.ids, pages), [])) == sorted(f"p{n}" for n in range(1, 46))


def test_koha_asks_several_targets_at_once(server):
    """Koha shows nothing from a target that sends a diagnostic, even beside records."""
    [[national, cataloguing, partly, down]] = zoom.call(
        server, "koha", ['@and @attr 1=1003 "Karel Čapek" @attr 1=4 "válka mloky" '],
        "national", "cataloguing", "partly", "down", user="staff", password="staff-password")
    assert zoom.ids(national) == server.search("title = mloky", "national").ids != []
    assert sorted(zoom.ids(cataloguing)) == ["c1", "t1"]
    assert sorted(map(bytes.fromhex, cataloguing["records"])) == sorted([TOWN[0], COLLEGE[0]])
    assert zoom.ids(partly) == ["t1"] and down["error"] == 2


def test_folio_imports_one_record_by_its_identifier(server):
    *found, missing = zoom.call(server, "copycat", [
        "@attr 1=1211 112267", "@attr 1=9 36-1234", "@attr 1=7 9788070230015", "@attr 1=12 t1",
        "@attr 1=7 9780306406157"], "town", user="staff", group="any", password="staff-password")
    for outcome in found:
        fields = {tag: value for each in outcome["record"]["fields"] for tag, value in each.items()}
        assert (fields["001"], fields["245"]["subfields"]) == ("t1", [{"a": "Válka s mloky"}])
    assert missing == {"record": None}


def test_attributes_of_evergreen_and_the_bath_profile(server):
    expected = {
        '@attr 1=7 @attr 4=6 @attr 5=0 "80 7023 001 0"': "t1",
        '@attr 1=9 @attr 5=1 36-1234': "t1", '@attr 1=9 @attr 5=1 36-12': "t1",
        '@attr 1=9 @attr 5=1 36-': "t1", '@attr 1=9 @attr 5=1 36-234': "",
        '@attr 1=4 @attr 4=1 "mloky válka"': "",
        '@attr 1=4 @attr 3=1 @attr 4=1 @attr 6=3 "bílá nemoc"': "t2",
        '@attr 1=4 @attr 3=1 @attr 4=1 @attr 6=3 "bílá"': "",
        '@attr 1=1003 @attr 3=1 @attr 4=101 @attr 5=1 "Čapek, J."': "t3",
        '@and @attr 1=1003 capek @attr 1=31 @attr 2=104 @attr 4=4 "1930 1936"': "t1 t3",
        '@attr 1=1036 "capek salamanders"': "t1",
        '@prox 0 2 1 2 k 2 @attr 1=4 válka @attr 1=4 mloky': "t1",
        '@attr 1=4 @attr 5=102 "ml.k.*"': "t1",
        '@attr 1=1003 @attr 2=102 josef': "t3",
        '@attr 1=21 @attr 2=103 ""': "t1",
        '@attr 1=8 @attr 2=103 ""': "t5",
        "@attr 1=award prize": "t1", "@attr 1=barcode 39001": "t1", "@attr 1=59 praha": "t2"}
    outcomes = zoom.call(server, "list", list(expected), "town")
    assert {query: " ".join(sorted(zoom.ids(outcome)))
            for query, outcome in zip(expected, outcomes)} == expected


def test_a_use_attribute_reaches_the_target_or_is_refused(server):
    queries = ["@attr 1=59 praha", "@attr 1=4 @attr 2=100 mloky", "@attr 1=4 @attr 6=2 mloky"]
    outcomes = zoom.call(server, "list", queries, "college")
    assert [each["error"] for each in outcomes] == [114, 117, 122]
    assert (outcomes[0]["addinfo"], outcomes[2]["addinfo"]) == ("59", "2")
    assert zoom.call(server, "list", queries[:1], "national") == [{"error": 114, "addinfo": "59"}]


def test_perl_sorts_and_scans(server):
    assert zoom.ids(*zoom.call(server, "list", [CAPEK], "town", sort="1=31 >")) == [
        "t2", "t1", "t3"]
    assert zoom.call(server, "scan", ['@attr 1=1 @attr 3=1 @attr 4=1 "čapek"'], "names") == [
        {"terms": [["Čapek, Karel, 1890-1938", 1], ["Chapek, Karel", 1]]}]


def test_opac_names_every_holder_even_if_the_query_finds_only_one(server):
    outcomes = zoom.call(server, "holdings", ["@attr 1=7 9788070230015", "@attr 1=9 36-1234"],
                         "union")
    assert [[sorted(zoom.holdings(each)) for each in outcome["xml"]] for outcome in outcomes] == [
        [[("college", "PG5038", "0"), ("town", "F CAP", "1")]]] * 2


def test_a_second_gateway_keeps_the_hits_of_one_that_lacks_a_source(server, tmp_path):
    """An `or` whose sides agree is suspect, and a control that finds nothing would fail there."""
    config = tmp_path / "second.yaml"
    config.write_text(json.dumps({"sources": {
        "first": f"z3950://127.0.0.1:{server.z3950_port}/partly"}}))
    done = srugate("search", "-c", config, "title = pamphlet or pamphlet")
    assert "Pamphlet 01" in done.out and "only part of its records" in done.out + done.err


def test_yaz_client_pages_sorts_and_combines_sets(server):
    out = server.yaz_client(
        "find @attr 1=4 pamphlet", "sort 1=31 >", "show 1+2", "show 44+2",
        f"find @or {CAPEK} @attr 7=1 @attr 1=4 0", "show 1+3", "sort author < date >", "show 1+3",
        "find @not @set 2 @attr 1=31 @attr 2=5 1930", "show 1", "sort 1=21 <", database="town")
    assert re.findall(r"Number of hits: (\d+)", out) == ["45", "3", "1"]
    assert shown_ids(out) == "p45 p44 p2 p1 t2 t3 t1 t3 t2 t1 t3".split()
    assert re.findall(r"\[(\d+)\] ", out) == ["207"]


def test_yaz_client_scans_around_a_term(server):
    def scan(*lines, database="town"):
        out = server.yaz_client(*lines, database=database).split("Received ScanResponse")[1]
        return (re.findall(r"^([* ]) (.+) \((\d+)\)$", out, re.M),
                re.findall(r"returned code (\d+)|\[(\d+)\] ", out))

    by_author = 'scan @attr 1=1003 @attr 6=3 "capek k"'
    josef, karel, liu = (" ", "Čapek, Josef", "1"), ("*", "Čapek, Karel", "2"), (" ", "刘国钧", "1")
    assert scan("scansize 3", "scanpos 2", by_author) == ([josef, karel, liu], [])
    assert scan("scansize 6", "scanpos 4", by_author) == ([josef, karel, liu], [("5", "")])
    assert scan("scansize 1", by_author, database="partly") == ([karel], [("4", "")])
    for setting, number in ("scanstep 2", "205"), ("scanpos 30", "233"), ("scansize 99999", "1029"):
        assert scan(setting, by_author) == ([], [("6", ""), ("", number)])


def test_zoomsh(server):
    out = server.zoomsh(
        f"search @not {CAPEK} @attr 1=4 mloky", "sort title >", "show 0 2", "set number 1",
        "scan @attr 1=4 mloky", "set preferredRecordSyntax opac", "search @attr 1=4 mloky",
        "show 0 1", database="union", preferredRecordSyntax="usmarc")
    assert re.findall(r": (\d+) hits", out) == ["2", "1"]
    assert shown_ids(out)[:2] == ["t3", "t2"] and re.search(r"^mloky 2$", out, re.M)
    assert sorted(re.findall(r"<nucCode>(\w+)<", out)) == ["college", "town"]
