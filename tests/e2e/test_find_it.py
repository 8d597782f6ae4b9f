"""The resolver offers the cited work alone, reads what people type, and fills in requests."""

import datetime
import zipfile
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from selenium.webdriver.common.keys import Keys

from support import servers
from support.gateway import Gateway, srugate
from support.marc import book, record, write_marc
from support.resolver import ask, services

LOCATOR = "http://catalog.gpo.gov/fdlpdir/locate.jsp?ItemNumber=594"
LONG = "Providing for consideration of the bill " * 6


def study(town):
    return book(town, f"Flood insurance study :$btown of {town}, Vermont, Washington County.",
                "110 1  $aUnited States.$bFederal Insurance Administration.",
                f"856 40 $uhttps://{town}.example/", year="1977")


def essay(id, title):
    return record(f"001 {id}", "110 2  $aMuseum of Art.", f"245 10 $a{title}",
                  "773 0  $tTimeline of art history.", f"856 40 $uhttps://art.example/t/{id}",
                  "856 40 $uhttps://art.example/t/$zHome page", kind="aa")


RECORDS = [
    *map(study, ["Warren", "Barre", "Pawlet"]),
    essay("rock", "African rock art"), essay("stone", "African rock art :$bthe Coldstream Stone"),
    essay("pass", "African rock art :$bGame Pass"),
    *(book(f"bill{n}", f"{LONG}number {n}") for n in (1, 2)),
    *(book(f"set{n}", f"Collected tales.$nVolume {n}", "020    $a9780131103627") for n in (1, 2)),
    *(book(f"same{n}", "Report") for n in range(25)),
    book("nemoc", "Bílá nemoc :$bdrama o 3 aktech ve 14 obrazech", "100 1  $aČapek, Karel",
         year="1937"),
    book("kemp", "Leonardo", "100 1  $aKemp, Martin", year="2004"),
    book("ocm00112267", "Salt marshes", "100 1  $aTeal, John", year="1969"),
    book("paper", "Snow survey", f"856    $3(paper)$u{LOCATOR}$zAsk a depository",
         f"856    $3(online)$u{LOCATOR}1", "856    $3(MF)$uhttps://where.example/",
         "856 41 $3Table of contents$uhttps://toc.example/", "856 4  $yObsah$uhttps://cz.example/",
         "856 42 $uhttps://related.example/", "856 43 $uhttps://chapter.example/"),
    book("online", "Rain survey", "856 41 $3Recovery, v. 1$uhttps://v1.example/$zLog in first",
         "856 40 $uhttps://all.example/$uhttps://mirror.example/$zFull text and TOC"),
    record("001 journal", "022    $a0011-3204", "245 00 $aCurrent anthropology", kind="as"),
]
HEADER = ("publication_title\tprint_identifier\tonline_identifier\tdate_first_issue_online\t"
          "date_last_issue_online\ttitle_url\tembargo_info\n")
TITLES = HEADER + """\
Leonardo\t0024-094X\t1530-9282\t1968\t\thttps://leonardo.example/
Current Anthropology\t0011-3204\t1537-5382\t1959\t\thttps://anthropology.example/\tP6M
Journal of Physics\t\t\t1959\t\thttps://physics.example/
The Journal of Physiology\t\t\t1959\t\thttps://physiology.example/
Proceedings of the National Academy of Sciences\t\t\t1959\t\thttps://academy.example/
Social Sciences\t\t\t1959\t\thttps://social.example/
"""


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("find")
    file = write_marc(folder / "books.mrc", RECORDS)
    srugate("load", folder / "s.db", file)
    (folder / "titles.txt").write_text(TITLES)
    settings = {"holdings": [{"kbart": folder / "titles.txt"}], "linking": {"direct": True},
                "resolvers": {"brno": {"url": "https://brno.example/r", "title": "Brno"}}}
    with (servers.Zebra(folder / "index", books=file) as zebra,
          Gateway(folder / "z", {"z": zebra.url("books")}, **settings) as catalogue,
          Gateway(folder / "s", {"s": f"sqlite:{folder}/s.db"}, **settings) as store):
        yield {"zebra": catalogue, "store": store}


@pytest.fixture(params=["zebra", "store"])
def library(libraries, request):
    return libraries[request.param]


@pytest.fixture
def site(libraries):
    return libraries["store"]


def own_link(gateway, id):
    return urlsplit(gateway.search(f"rec.id = {id}").hits[0].link).query


def redirect(gateway, query):
    reply = gateway.request("GET", "/openurl?" + query, allow_redirects=False)
    return reply.headers.get("Location")


def test_a_records_link_offers_that_record_alone(library):
    for id, texts in [("Warren", ["https://Warren.example/"]),
                      ("Pawlet", ["https://Pawlet.example/"]),
                      ("rock", ["https://art.example/t/rock"]),
                      ("stone", ["https://art.example/t/stone"]),
                      ("bill2", []), ("set2", []), ("same24", []), ("kemp", [])]:
        answer = ask(library, own_link(library, id))
        assert services(answer, "catalogue", "id") == [id]
        assert services(answer, "catalogue", "note") == [None]
        assert services(answer, "fulltext") == texts
    page = library.request("GET", services(answer, "catalogue")[0][len(library.base):])
    assert "Kemp, Martin" in page.text


def test_a_records_link_also_finds_the_other_libraries_that_have_it(serve, store):
    gateway = serve({"a": store(*RECORDS[:3]), "b": store(*RECORDS[:3])}, openurl="0.1")
    answer = ask(gateway, own_link(gateway, "Warren"))
    assert list(zip(services(answer, "catalogue", "source"),
                    services(answer, "catalogue", "id"))) == [("a", "Warren"), ("b", "Warren")]


def test_an_id_that_now_has_another_title_is_not_believed(library):
    link = own_link(library, "Warren").replace("%3AWarren", "%3ABarre")
    assert services(ask(library, link), "catalogue", "id") == ["Warren"]


def test_anothers_link_offers_no_work_with_a_like_title(library):
    def offered(**values):
        answer = ask(library, **values)
        return (dict(zip(services(answer, "catalogue", "id"),
                         [not note for note in services(answer, "catalogue", "note")])),
                len(services(answer, "fulltext")))
    study = {"genre": "book", "date": "1977", "aucorp": "United States"}
    title = "Flood insurance study: town of {}, Vermont, Washington County"
    assert offered(title=title.format("Warren"), **study) == ({"Warren": True}, 1)
    assert offered(title=title.format("Barry"), **study) == ({}, 0)
    assert offered(title="Flood insurance study", **study) == (
        {"Barre": False, "Pawlet": False, "Warren": False}, 0)
    assert offered(atitle="African rock art", title="Timeline of art history") == (
        {"rock": True}, 1)
    assert offered(title="Collected tales, volume 2", isbn="9780131103627") == ({"set2": True}, 0)


def test_a_book_is_found_without_its_subtitle(library):
    answer = ask(library, title="Bílá nemoc", aulast="Čapek", date="1937")
    assert services(answer, "catalogue", "id") == ["nemoc"]
    assert services(answer, "catalogue", "note") == [None]


def test_only_full_text_is_called_so(site):
    answer = ask(site, own_link(site, "paper"))
    assert services(answer, "fulltext") == []
    assert [each["note"] for each in services(answer, "catalogue", "links")[0]] == [
        "(paper) – Ask a depository", "(online)", "(MF)", "Table of contents", "Obsah", None, None]
    assert ">Online<" not in site.request("GET", "/?query=snow").text
    answer = ask(site, own_link(site, "online"))
    assert services(answer, "fulltext") == [
        "https://v1.example/", "https://all.example/", "https://mirror.example/"]
    assert services(answer, "fulltext", "note")[0] == "Recovery, v. 1 – Log in first"


def test_a_journal_is_not_offered_for_a_book_of_its_name(site):
    for author in "Kemp", "Clark":
        typed = {"title": "Leonardo", "aulast": author, "date": "2004"}
        assert services(ask(site, **typed), "fulltext") == []
        assert redirect(site, urlencode(typed)) is None
    assert services(ask(site, **typed, volume="37"), "fulltext") == ["https://leonardo.example/"]


def test_an_embargo_holds_however_the_citation_is_written(site):
    today = datetime.date.today()
    for query in [f"date={today:%b+%Y}", f"date={today:%m/%Y}", f"date={today:%B}-Dec.+{today:%Y}",
                  f"year={today:%Y}&month={today:%m}",
                  f"genre=journal&date={today}&volume=68&spage=1"]:
        answer = ask(site, "issn=0011-3204&" + query)
        assert services(answer, "fulltext") == [] and "embargo" in answer["reasons"][0], query
        assert redirect(site, "issn=0011-3204&" + query) is None
    assert redirect(site, "issn=0011-3204&date=Dec+2004") == "https://anthropology.example/"


def test_a_request_is_filled_in_from_the_holdings_and_the_sources(site):
    for query, words in [
            ("eissn=1530-9282&volume=3&spage=9", ["Leonardo", "0024-094X", "1530-9282"]),
            ("rft_id=info:oclcnum/112267", ["Salt marshes", "Teal, John", "1969"]),
            ("rft_id=info:oclcnum/987654", ["987654"]), ("title=Tides&volume=77", ["77"])]:
        request = services(ask(site, query), "request")[0][len(site.base):]
        for path in request, "/request?" + query:
            slip = site.page(path).xpath("//dd//text()")
            assert set(words) <= set(slip), path
    assert services(ask(site, eissn="1537-5382"), "catalogue", "id") == ["journal"]


def test_a_journal_is_found_despite_a_typo_in_its_issn_or_by_its_abbreviation(site):
    for title, issn, host in [
            ("Current Anthropology", "0011-3205", "anthropology"),
            ("Curr Anthropol", "", "anthropology"),
            ("Curr. Anthropol.", "0011-3205", "anthropology"),
            ("Proc Natl Acad Sci", "", "academy"), ("J Physiol", "", "physiology"),
            ("J Phys", "", None), ("Social Science", "", None),
            ("Curr Anthropol", "0028-0836", None)]:
        answer = ask(site, atitle="On salt", title=title, issn=issn, date="2004")
        assert services(answer, "fulltext") == [f"https://{host}.example/"] * bool(host), title
    answer = ask(site, stitle="Curr Anthropol", issn="0011-3205", date="2004")
    assert answer["citation"].items() >= {
        "jtitle": "Current Anthropology", "issn": "0011-3204"}.items()
    assert redirect(site, "stitle=Curr+Anthropol&date=2004") is None


def test_identifiers_are_read_as_they_are_pasted(site):
    doi = "10.1086/422081"
    for box in "doi", "title", "atitle", "pmid":
        for text in [f"doi.org/{doi}", f"DOI {doi}", f"doi: {doi}.", f"{doi}.", f"({doi})",
                     f"https://www.journals.example/doi/{doi}",
                     f"www.journals.example/doi/full/{doi}?journalCode=ca#top",
                     f"https://journals.example/doi/{doi}/abstract",
                     "https://doi.org/10.1086%2F422081"]:
            assert ask(site, **{box: text})["citation"] == {"genre": "unknown", "doi": doi}, text
        for text in ["PMID 11515146", "PMID: 11515146.", "pubmed.ncbi.nlm.nih.gov/11515146/?x=1"]:
            assert ask(site, **{box: text})["citation"] == {"genre": "article", "pmid": "11515146"}
    brackets = "10.1016/S0140-6736(05)67394-1"
    assert ask(site, doi=f"Doe, J. Lancet (doi:{brackets}).")["citation"]["doi"] == brackets
    assert ask(site, title="ISBN 0-306-40615-2")["citation"]["isbn"] == "0306406152"
    for title in "1984", "Windows 10.1/11", "1914-1918":
        assert ask(site, title=title)["citation"].keys() == {"genre", "title", "btitle"}


@pytest.mark.parametrize("width", [1200, 360])
def test_a_reader_types_corrects_and_is_offered_their_own_library(site, browser, width):
    def send(name, text):
        browser.after(lambda: browser.one(f"[name={name}]").send_keys(text, Keys.ENTER))

    def is_sound():
        return browser.violations() == [] and browser.page_width() <= width
    browser.set_width(width)
    browser.visit(site.base + "/record?source=s&id=paper")
    assert "Ask a depository" in browser.texts(".links li")[0] and is_sound()
    assert "Full text" not in browser.one("main").text
    browser.follow("Find it")
    assert browser.texts(".related")[0] == "catalog.gpo.gov (paper) – Ask a depository"

    browser.visit(site.base + "/openurl?menu=1&eissn=1234-5679&rft_id=info:oclcnum/987654")
    browser.one("main summary").click()
    send("doi", "ten point one")
    assert {"1234-5679", "987654"} <= set(browser.texts(".cited dd"))
    assert "“ten point one” could not be read" in browser.texts(".fault")[0]
    assert browser.one("[name=doi]").get_attribute("value") == "ten point one"

    browser.add_cookie({"name": "srugate-resolver", "value": "brno"})
    browser.visit(site.base + "/openurl")
    send("doi", "doi.org/10.1086/422081.")
    assert browser.texts(".chosen a") == ["Find it at Brno"] and is_sound()
    onward = urlsplit(browser.one(".chosen a").get_attribute("href"))
    assert onward.hostname == "brno.example"
    assert parse_qs(onward.query)["rft_id"] == ["info:doi/10.1086/422081"]
    browser.delete_all_cookies()


def title_list(*dates):
    return HEADER + "".join(f"J{n}\t\t\t{first}\t{last}\thttps://a.example/\n"
                            for n, (first, last) in enumerate(dates))


def test_a_spreadsheets_dates_are_read(serve, store, tmp_path):
    (tmp_path / "t.txt").write_text(title_list(
        ("35504", "38442"), ("Mar-97", "Mar-05"), ("15-Mar-97", "31-Mar-05"), ("3713", "2005")))
    gateway = serve({"s": store(book("b", "B"))}, holdings=[{"kbart": tmp_path / "t.txt"}])
    assert [services(ask(gateway, jtitle=f"J{n}"), "fulltext", "coverage") for n in range(4)] == [
        *[["from 1997-03 to 2005-03"]] * 3, ["from 1910-03 to 2005"]]
    assert "t.txt:5: this and other dates of four digits" in gateway.log.read_text()


def test_check_fails_for_a_title_list_that_a_spreadsheet_has_spoilt(tmp_path):
    def check():
        return srugate("check", "-c", "c.yaml", cwd=tmp_path, status=1).err
    (tmp_path / "c.yaml").write_text("sources: {z: 127.0.0.1:1/x}\nholdings: t")
    (tmp_path / "t").write_text(title_list(("Mar-97", ""), ("Mar-98", ""), ("Mar-05", "")))
    assert 't:4: date_first_issue_online: "Mar-05" does not say its century' in check()
    (tmp_path / "t").write_text(title_list(("1997", ""), ("#####", ""), ("#####", "")))
    assert "2 of the 3 rows" in check()
    with zipfile.ZipFile(tmp_path / "t", "w") as workbook:
        workbook.writestr("[Content_Types].xml", "")
        workbook.writestr("xl/workbook.xml", "")
    assert "an Excel workbook (.xlsx); save the list as CSV" in check()
