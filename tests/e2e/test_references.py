"""RIS and BibTeX, as the programs that import them read them."""

import pytest
from lxml import html

from support.gateway import Gateway, srugate
from support.marc import collection, dc_file, record, write_marc
from support.reference_readers import read_bibtex, read_ris

DISTRIBUTOR = "710 2  $aProQuest (Firm),$edistributor."
GAO = "United States. Government Accountability Office"

# Each title has its fields, and the authors that it is to get.
NAMES = {
    "issued": (["710 1  $aUnited States.$bGovernment Accountability Office,$eissuing body."],
               [GAO]),
    "both": (["700 1  $aDoe, Jane,$eauthor.", f"710 1  $a{GAO},$eissuing body."],
             ["Doe|Jane", GAO]),
    "distributed": ([DISTRIBUTOR, "100 1  $aRoe, Ann,$d1950-$edissertant.",
                     "700 1  $aPoe, Pat,$ethesis advisor.", "700 1  $aLee, Bo$4ths"], ["Roe|Ann"]),
    "anonymous": ([DISTRIBUTOR, "700 1  $aLee, Bo,$eformer owner.", "710 2  $aPress$4pbl"], []),
    "sponsored": (["710 2  $aSalt Fund,$esponsoring body.", DISTRIBUTOR], ["Salt Fund"]),
    "illustrated": (["100 1  $aRoe, Ann", "700 1  $aLee, Bo,$eill.", "710 2  $aSome Press"],
                    ["Roe|Ann"]),
    "drawn": (["100 1  $aLee, Bo,$eillustrator.", "700 1  $aRoe, Ann,$eauthor."],
              ["Lee|Bo", "Roe|Ann"]),
    "played": (["100 1  $aDavis, Miles.$4prf", "700 1  $aEvans, Bill,$eperformer.",
                "700 12 $aDavis, Miles.$tSo what", "700 12 $aMonk, Thelonious.$tMisterioso"],
               ["Davis|Miles", "Evans|Bill"]),
    "foreign": (["100 1  $aBrandt, Eva$eVerfasserin", "700 1  $aNovák, Jan$4070",
                 "700 1  $aSvoboda, Petr$4http://id.loc.gov/vocabulary/relators/dst"],
                ["Brandt|Eva", "Novák|Jan"]),
    "commas": (["110 1  $aOhio.$bBoard of Parks, Roads, Lakes"], None),
    "meeting": (["111 2  $aSalt Symposium$jauthor."], ["Salt Symposium"]),
    "pope": (["100 0  $aJohn Paul$bII,$cPope"], ["John Paul II"]),
    "script": (["100 1  $6880-01$aYu, Feng", "710 2  $6880-02$aXin hua,$edistributor.",
                "880 1  $6100-01$a余锋", "880 2  $6710-02$a新华"], ["余锋"]),
    "unlinked": (["880 1  $6100-00$a余锋"], ["余锋"]),
    "edited": (["700 1  $aDoe, Jane,$ejoint ed. and tr.", "710 2  $aSalt Fund,$esponsor."], []),
}

# Each title has its leader/06-07 and fields, and the RIS type, BibTeX type and BibTeX's words.
TYPES = {
    "doctor": ("am", ["502    $aThesis (Ph. D.)--Yale, 1984."], "THES", "phdthesis", "Ph. D."),
    "master": ("am", ["502    $aThesis (M.A.)--Yale, 1984."], "THES", "mastersthesis", "M.A."),
    "science": ("tm", ["502    $bM.S.$cYale$d2001", "264  2 $bUMI"], "THES", "mastersthesis",
                "M.S."),
    "bachelor": ("am", ["502    $bB.S.$cYale"], "THES", "mastersthesis", "B.S."),
    "czech": ("am", ["502    $aDiplomová práce--Yale"], "THES", "mastersthesis", "Master's thesis"),
    "chinese": ("am", ["502    $a博士论文--Yale"], "THES", "phdthesis", "Doctoral thesis"),
    "unknown": ("am", ["502    $aThèse--Master Builders College"], "THES", "phdthesis", "Thesis"),
    "music": ("jm", [], "SOUND", "misc", "Sound recording"),
    "speech": ("ic", [], "SOUND", "misc", "Sound recording"),
    "score": ("cm", [], "MUSIC", "misc", "Score"),
    "map": ("em", [], "MAP", "misc", "Map"),
    "video": ("gm", [], "VIDEO", "misc", "Video recording"),
    "film": ("gm", [f"008 {'260101s1950':33}m eng d"], "MPCT", "misc", "Film"),
    "picture": ("km", [], "ART", "misc", "Image"),
    "program": ("mm", [], "COMP", "misc", "Computer file"),
    "numbers": ("mm", ["336    $acomputer dataset"], "DATA", "misc", "Data set"),
    "papers": ("pc", [], "MANSCPT", "misc", "Archival material"),
    "site": ("ai", ["856 40 $uhttps://salt.example/a_b?c={d}"], "ELEC", "misc", "Website"),
    "leaves": ("ai", [], "BOOK", "book", None),
}

# Each title has its Dublin Core, and its types in RIS and BibTeX.
FILES = {
    "file": ({"format": "application/pdf"}, "GEN", "misc"),
    "report": ({"format": "application/pdf", "type": "Report"}, "GEN", "misc"),
    "crawled": ({"identifier": ["https://salt.example/a", "sha256:" + "0" * 64]}, "GEN", "misc"),
    "e-book": ({"format": "application/pdf", "type": "info:eu-repo/semantics/book"},
               "BOOK", "book"),
    "numbered": ({"format": "application/pdf", "identifier": "ISBN 0306406152"}, "BOOK", "book"),
    "printed": ({"format": "200 pages"}, "BOOK", "book"),
}

AWKWARD = r'50% of } @book{x, "salt" \ & # $'


def export(gateway, format, query="cql.allRecords=1"):
    return gateway.request("GET", "/export", params={
        "query": query, "format": format, "count": 5000, "group": "none"}).content


def by_title(entries):
    return {each["title"]: each for each in entries}


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """What each reader makes of its format."""
    folder = tmp_path_factory.mktemp("references")
    records = [record(f"001 {title}", f"245 00 $a{title}", *fields)
               for title, (fields, _) in NAMES.items()]
    records += [record(f"001 {title}", f"245 00 $a{title}", *fields, kind=kind)
                for title, (kind, fields, *_) in TYPES.items()]
    srugate("load", folder / "s.db", write_marc(folder / "s.mrc", records), dc_file(
        folder / "dc.xml",
        {"identifier": "a", "title": "repository", "type": "info:eu-repo/semantics/masterThesis"},
        *({"identifier": title, "title": title, **values} for title, (values, *_) in FILES.items()),
        {"identifier": "b", "title": AWKWARD, "creator": "Black AND White, {Tom"}))
    with Gateway(folder, {"s": "sqlite:s.db"}) as gateway:
        ris, bibtex = export(gateway, "ris"), export(gateway, "bibtex")
    return by_title(read_ris(ris)), by_title(read_bibtex(bibtex, folder))


@pytest.mark.parametrize("title", [title for title in NAMES if NAMES[title][1] is not None])
def test_authors(exports, title):
    ris, bibtex = exports
    assert ris[title]["author"] == bibtex[title]["author"] == NAMES[title][1]


def test_a_body_with_commas_is_one_name_and_an_editor_may_translate(exports):
    ris, bibtex = exports
    assert ris["commas"]["author"] == ["Ohio. Board of Parks Roads Lakes"]
    assert bibtex["commas"]["author"] == ["Ohio. Board of Parks, Roads, Lakes"]
    assert ris["edited"]["editor"] == bibtex["edited"]["editor"] == ["Doe|Jane"]
    assert bibtex["edited"]["translator"] == ["Doe|Jane"]


@pytest.mark.parametrize("title", TYPES)
def test_types(exports, title):
    ris, bibtex = exports
    entry = bibtex[title]
    assert (ris[title]["TY"], entry["entry"],
            entry.get("type", entry.get("howpublished"))) == TYPES[title][2:]


@pytest.mark.parametrize("title", FILES)
def test_a_file_is_a_book_only_by_its_type_or_isbn(exports, title):
    ris, bibtex = exports
    assert (ris[title]["TY"], bibtex[title]["entry"]) == FILES[title][1:]


def test_a_thesis_has_its_university_and_degree(exports):
    ris, bibtex = exports
    assert ris["science"]["M3"] == "M.S."
    assert ris["science"]["PB"] == bibtex["science"]["school"] == "Yale"
    assert bibtex["repository"]["entry"] == "mastersthesis"


def test_signs_cannot_end_an_entry(exports):
    ris, bibtex = exports
    assert len(ris) == len(bibtex) == len(NAMES) + len(TYPES) + len(FILES) + 2 and AWKWARD in ris
    entry = bibtex[r'50\% of \textbraceright{} @book\textbraceleft{}x, "salt" \textbackslash{} '
                   r"\& \# \$"]
    assert len(entry["author"]) == 1


@pytest.mark.parametrize("fields, authors, others, first", [
    (NAMES["distributed"][0], ["Roe, Ann, 1950-"], ["ProQuest (Firm)", "Poe, Pat", "Lee, Bo"],
     "Roe"),
    (["700 1  $aLee, Bo,$eformer owner.", "700 1  $aPoe, Pat,$eill.", "700 1  $aRoe, Ann",
      "700 12 $aRoe, Ann.$tSalt"], ["Poe, Pat", "Roe, Ann"], ["Lee, Bo"], "Roe"),
    (["700 1  $aLee, Bo$4dst"], [], ["Lee, Bo"], None),
    (NAMES["script"][0], ["Yu, Feng", "余锋"], ["Xin hua", "新华"], "Yu")])
def test_pages_and_links_take_no_distributor_for_an_author(serve, store, fields, authors, others,
                                                           first):
    gateway = serve({"s": store(record("001 a", "245 00 $aSalt", *fields))})
    view = html.fromstring(gateway.request("GET", "/record?source=s&id=a").text)

    def under(label):
        return view.xpath("//dd[preceding-sibling::dt[1] = $label]/bdi/text()", label=label)
    assert view.xpath("//p[@class='names']/bdi/text()") == under("Author") == authors
    assert under("Contributor") == others
    assert gateway.search("salt").hits[0].openurl.get("rft.aulast") == first


def test_dublin_core_and_facets_take_no_distributor_for_a_creator(serve, store, tmp_path):
    mods = tmp_path / "m.xml"
    mods.write_text('<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>Dill</title>'
                    "</titleInfo><name><namePart>Press</namePart><role><roleTerm>prt</roleTerm>"
                    "</role></name><name><namePart>Roe, Ann</namePart></name></mods>")
    gateway = serve({"s": store(mods, record("001 a", "245 00 $aSalt", *NAMES["script"][0]))})
    for title, creators, others in (("salt", ["Yu, Feng", "余锋"], ["Xin hua", "新华"]),
                                    ("dill", ["Roe, Ann"], ["Press"])):
        dc = gateway.search(title, recordSchema="dc").hits[0].dc
        assert (dc["creator"], dc["contributor"]) == (creators, others)
        reply = gateway.request("GET", "/api/search", params={"query": title}).json()
        assert {each["value"] for each in reply["facets"]["creator"]["values"]} == set(creators)


def test_a_note_on_a_missing_source_is_no_entry(serve, store, closed_port, tmp_path):
    gateway = serve({"s": store(record("001 a", "245 00 $aSalt")),
                     "down": {"url": f"z3950://127.0.0.1:{closed_port}/a", "title": "@book{a,"}})
    ris, bibtex = export(gateway, "ris", "salt"), export(gateway, "bibtex", "salt")
    assert b"\n% " in ris and b"\n% " in bibtex
    assert [*by_title(read_ris(ris))] == [*by_title(read_bibtex(bibtex, tmp_path))] == ["Salt"]


def test_real_books_have_the_names_that_the_page_shows(serve, store, data, tmp_path):
    gateway = serve({"s": store(data / "marc21/gpo/covid19.utf8.mrc")})
    ris = read_ris(export(gateway, "ris"))
    bibtex = read_bibtex(export(gateway, "bibtex"), tmp_path)
    assert len(ris) == len(bibtex) == len({each["key"] for each in bibtex}) == 1063
    assert [bool(each["author"]) for each in ris] == [bool(each["author"]) for each in bibtex]
    assert [bool(each["author"]) for each in bibtex] == [
        any(field[:3] in ("100", "110", "700", "710") for field in fields)
        for fields in collection(export(gateway, "marcxml"))]
    page = html.fromstring(gateway.request("GET", "/?query=vaccine&group=none").text)
    entries = read_bibtex(export(gateway, "bibtex", "vaccine"), tmp_path)
    shown = [hit.findtext(".//*[@class='names']/bdi") for hit in page.iterfind(".//ol/li")]
    assert len(shown) == 10
    for name, entry in zip(shown, entries):
        assert name.startswith(entry["author"][0].replace("|", ", "))
