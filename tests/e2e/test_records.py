"""Crosswalks and OpenURLs."""

import pytest

from support.marc import book, dc_file, fixed, record


@pytest.fixture
def show(serve, store, tmp_path):
    def run(item, schema="dc", **settings):
        source = dc_file(tmp_path / "dc.xml", item) if isinstance(item, dict) else item
        gateway = serve({"s": store(source)}, **settings)
        return gateway.search("cql.allRecords=1", recordSchema=schema).hits[0]
    return run


def test_marc_to_dc(show):
    hit = show(record(
        "001 1", fixed("1996", "chi"), "020    $a0-306-40615-2 (pbk.)$z123", "041 0  $achieng",
        "100 1  $aDoe, J.,$eauthor.", "245 10 $6880-01$aZhongguo$h[microform] :$bshi /$cby Doe.",
        "264  1 $aTaibei :$bSan min,$cmin guo 85", "264  3 $bPrinter", "520    $aA history.",
        "541    $aGift of a reader", "650  0 $aLibraries$zChina.", "651  0 $aChina.",
        "710 2  $aAcademy.$bLibrary.", "856 40 $uhttp://example.org/a.$qtext/html",
        "540    $aCC0", "880 10 $6245-01$a中國 :$b史 /"))
    assert hit.dc == {
        "title": ["Zhongguo : shi", "中國 : 史"], "creator": ["Doe, J.", "Academy. Library"],
        "subject": ["Libraries -- China"], "description": ["A history."], "publisher": ["San min"],
        "date": ["1996", "min guo 85"], "type": ["Text"], "format": ["text/html"],
        "identifier": ["urn:isbn:0306406152", "http://example.org/a.", hit.link],
        "language": ["chi", "eng"], "coverage": ["China"], "rights": ["CC0"]}


def test_dc_to_marc(show):
    hit = show({"title": ["One", "Two"], "creator": ["A, B", "C, D"], "date": "2001-02-03",
                "publisher": "P", "language": "cs", "subject": "S", "description": "D",
                "identifier": ["ISBN 0306406152", "doi:10.1000/x", "http://example.org/"]},
               "marcxml")
    assert hit.marc[0][11:15] + hit.marc[0][39:42] == "2001cze"
    assert hit.marc[1:] == [
        "020    $a0306406152", "024 7  $a10.1000/x$2doi", "041    $acze", "100 1  $aA, B",
        "245 00 $aOne", "246 33 $aTwo", "260    $bP$c2001-02-03", "520    $aD", "653    $aS",
        "700 1  $aC, D", "856 40 $uhttp://example.org/", f"856 42 $u{hit.link}$yOpenURL"]


@pytest.mark.parametrize("item, kind, expected", [
    (book("1", "Kůň & 马?", "020    $a0306406152", "100 1  $aDoe, Jane,", "250    $a2nd ed.",
          "260    $a[Praha] :$bOdeon,", "035    $a(OCoLC)ocm00012"), "book",
     {"genre": "book", "btitle": "Kůň & 马?", "aulast": "Doe", "aufirst": "Jane",
      "au": "Doe, Jane", "date": "2000", "pub": "Odeon", "place": "Praha", "edition": "2nd ed.",
      "isbn": "0306406152"}),
    (book("1", "Nature.", "022    $a0028-0836", kind="as"), "journal",
     {"genre": "journal", "jtitle": "Nature", "issn": "0028-0836"}),
    (book("1", "Salt", "773 0  $tVesmír.$x00424544$gRoč. 79, č. 4 (2000), s. 12-14", kind="aa"),
     "journal", {"genre": "article", "atitle": "Salt", "jtitle": "Vesmír", "date": "2000",
                 "volume": "79", "issue": "4", "spage": "12", "epage": "14", "issn": "0042-4544"}),
    (book("1", "Salt", "773 0  $tMinerals$z0306406152$gp. 5-9", kind="aa"), "book",
     {"genre": "bookitem", "atitle": "Salt", "btitle": "Minerals", "date": "2000", "spage": "5",
      "epage": "9", "isbn": "0306406152"}),
    (book("1", "Salt", "502    $aThesis (Ph. D.)--Charles University, 2000."), "dissertation",
     {"genre": "dissertation", "title": "Salt", "date": "2000", "inst": "Charles University",
      "degree": "Ph. D."}),
    (book("1", "Bohemia", kind="em"), "book",
     {"genre": "unknown", "btitle": "Bohemia", "date": "2000"}),
    ({"title": "Salt", "type": "info:eu-repo/semantics/article",
      "source": "Vesmír, vol. 79, no. 4, pp. 12-14"}, "journal",
     {"genre": "article", "atitle": "Salt", "jtitle": "Vesmír", "volume": "79", "issue": "4",
      "spage": "12", "epage": "14"}),
    ({"title": "盐", "type": "博士学位论文", "publisher": "北京大学"}, "dissertation",
     {"genre": "dissertation", "title": "盐", "inst": "北京大学"}),
], ids=["book", "journal", "article", "chapter", "thesis", "map", "DC article", "DC thesis"])
def test_openurl(show, item, kind, expected):
    link = show(item).openurl
    assert link["url_ver"] == "Z39.88-2004"
    assert link["rft_val_fmt"] == f"info:ofi/fmt:kev:mtx:{kind}"
    assert {key[4:]: value for key, value in link.items() if key.startswith("rft.")} == expected


def test_links_lead_to_the_configured_resolver(show):
    item = book("1", "A", "024 7  $a10.1000/a&b$2doi")
    hit = show(item, resolver="https://resolver.example.org/find?site=x")
    assert hit.link.startswith("https://resolver.example.org/find?site=x&url_ver=")
    assert hit.openurl["rft_id"] == "info:doi/10.1000/a&b"
    assert show(item, public_url="https://example.org/gate/").link.startswith(
        "https://example.org/gate/openurl?")


def test_a_database_can_keep_links_out_of_its_records(gateway):
    hit = gateway.search("nemoc", "copy").hits[0]
    assert hit.link and not any(line.startswith("856") for line in hit.marc)
    assert gateway.search("nemoc", "local").hits[0].marc[-1].startswith("856")
