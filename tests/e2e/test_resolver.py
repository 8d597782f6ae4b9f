"""The link resolver."""

import csv
import datetime
import io
import json
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from support.gateway import Gateway, srugate
from support.marc import book, dc_file, record, write_marc
from support.resolver import services

HEADER = ["publication_title", "print_identifier", "online_identifier", "date_first_issue_online",
          "num_first_vol_online", "date_last_issue_online", "title_url", "embargo_info", "title_id",
          "coverage_depth", "first_author", "access_type"]
ROWS = [
    ["Časopis, \"nový\"", "0000-006X", "1234-5679", "1997-03-15", "3", "", "https://a.example/j"],
    ["Elsewhere", "", "1234-5679", "1950", "", "1960-06", "https://b.example/e", "", "", "", "",
     "F"],
    ["Walled", "0028-0836", "", "1900", "", "", "https://a.example/w", "R5Y;P6M", "w 1"],
    ["Only abstracts", "2222-2227", "", "", "", "", "https://a.example/x", "", "", "abstracts"],
    ["Poems", "978-0-306-40615-7", "", "", "", "", "https://a.example/poems", "", "", "", "Holan"],
]


def saved(rows, separator="\t", ending="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=ending).writerows(rows)
    return out.getvalue()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "titles.txt").write_text(saved([HEADER, *ROWS]))
    article = {"title": "On newts", "creator": "Novák, Jan", "date": "2001", "type": "article",
               "source": "Časopis nový, vol. 7, no. 2, p. 10-20",
               "identifier": ["10.1000/newts", "ISSN 0000-006X", "urn:nbn:cz:x-1"]}
    srugate("load", folder / "s.db", dc_file(folder / "d.xml", article), write_marc(folder / "m", [
        book("why", 'Why "now"? A*', "852    $aMain$hQA 1", "856 40 $uhttps://open.example/why",
             "856 40 $ujavascript:alert(1)", "856 42 $uhttps://open.example/review"),
        book("other", "Why now at all"), book("old", "Algebra", year="1990"),
        book("new", "Algebra"),
        record("001 j", "022    $a0028-0836", "245 00 $aWalled", kind="as")]))
    with Gateway(folder, {"s": "sqlite:s.db"}, holdings=[{"kbart": "titles.txt"}]) as server:
        yield server


def test_a_link_is_read_in_the_charset_that_it_names(library):
    (answer,) = library.resolve("ctx_enc=info:ofi/enc:ISO-8859-1&title=M%FCller+100%")
    assert answer["citation"] == {"genre": "unknown", "title": "Müller 100%",
                                  "btitle": "Müller 100%"}
    for declared in "ctx_enc=info:ofi/enc:UTF-8&", "":
        (answer,) = library.resolve(declared + "title=M%FCller")
        assert answer["citation"]["title"] == "M\ufffdller" and "ctx_enc" in answer["reasons"][-1]


def test_several_descriptions_by_get_or_post(library):
    query = "id=pmid:1&&id=doi:10.1/a%23b&&issn=0028-0836"
    posted = library.request("POST", "/openurl", data=query, headers={"Accept": "application/json"})
    assert posted.json()["citations"] == library.resolve(query)
    assert [services(each, "identifier") for each in library.resolve(query)] == [
        ["https://pubmed.ncbi.nlm.nih.gov/1/"], ["https://doi.org/10.1/a%23b"], []]
    assert library.request("GET", "/openurl?" + "id=pmid:1&&" * 30).status_code == 413


# tests/unit/resolver.c has the cases for finding a title and checking its coverage.
@pytest.mark.parametrize("query, hosts, reason", [
    ("issn=0000-006X&date=1997-03", "a", ""),
    (f"issn=0028-0836&date={datetime.date.today().year - 2}", "a", ""),
    (f"issn=0028-0836&date={datetime.date.today()}", "", "embargo"),
])
def test_full_text_or_the_reason_why_not(library, query, hosts, reason):
    (answer,) = library.resolve(query)
    assert "".join(urlsplit(url).hostname[0] for url in services(answer)) == hosts
    assert reason in " ".join(answer["reasons"]) and bool(answer["reasons"]) == bool(reason)


def test_copies_are_found_by_the_very_characters_of_a_title(library):
    (answer,) = library.resolve("title=" + quote('Why "now"? A*'))
    assert [each["type"] for each in answer["services"]] == ["fulltext", "catalogue", "request"]
    assert services(answer) == ["https://open.example/why"]
    copy = answer["services"][1]
    assert (copy["id"], copy["holdings"][0]["callNumber"]) == ("why", "QA 1")
    assert "QA 1" in library.request("GET", copy["url"][len(library.base):]).text
    assert "A*" in library.request("GET", services(answer, "request")[0][len(library.base):]).text
    assert [each.get("id")
            for each in library.resolve("title=Algebra&date=1990")[0]["services"]] == [
        "old", None]


@pytest.mark.parametrize("query", ["id=doi:10.1000/NEWTS", "rft_id=urn:nbn:cz:x-1",
                                   "atitle=On+newts&aulast=Novak",
                                   "issn=0000006X&volume=7&spage=10"])
def test_a_sparse_citation_is_completed_and_then_has_full_text(library, query):
    (answer,) = library.resolve(query)
    assert answer["citation"].items() >= {
        "genre": "article", "date": "2001", "issn": "0000-006X", "issue": "2"}.items()
    assert services(answer) == ["https://a.example/j"] and services(answer, "catalogue")


def test_another_work_of_the_same_title_is_not_offered(serve, store):
    def report(id, *fields):
        return record(f"001 {id}", "245 00 $aAnnual report", f"856 40 $uhttps://{id}.example/",
                      *fields, kind="as")
    gateway = serve({"s": store(
        report("a", "022    $a0028-0836"), report("b", "710 2  $aBank of Greece"),
        report("c", "710 2  $aBank of Finland"), report("d"),
        book("law", "娱乐法", "100 1  $a余锋", "856 40 $uhttps://l.example/"),
        book("odes", "Odes", "100 1  $aSmith, John", "856 40 $uhttps://o.example/"),
        *(book(year, f"Yearbook {year}", "020    $a0306406152", "250    $a2nd") for year in "12"))})
    for query, hosts in [
            ("genre=journal&title=Annual+report&issn=0028-0836", "a"), ("title=Annual+report", ""),
            ("genre=journal&title=Annual+report&aucorp=Bank+of+Greece", "b"),
            ("title=娱乐法&au=王锋", ""), ("title=娱乐法&au=余锋", "l"), ("title=Odes", "o"),
            ("title=Odes&au=John+Keats", ""), ("title=Odes&au=J.+Smith", "o"),
            ("title=Odes&isbn=9780131103627", "")]:
        assert "".join(url[8] for url in services(gateway.resolve(query)[0])) == hosts, query
    cited = gateway.resolve("isbn=0306406152")[0]["citation"]
    assert cited["edition"] == "2nd" and "title" not in cited


@pytest.mark.parametrize("query, key, values", [
    ("genre=conference&atitle=A+paper&title=Proceedings", "atitle", ["A paper"]),
    ("sid=a:b&id=doi:10.1/x&&genre=book&title=B", "title", [None, "B"]),
    ("rft_id=https://pubmed.ncbi.nlm.nih.gov/12/", "pmid", ["12"]),
    ("rft_id=https://resolver.example/urn:nbn:cz:a-1", "urn", ["urn:nbn:cz:a-1"]),
    ("rft.identifier=9780131103627", "isbn", ["9780131103627"]),
])
def test_odd_links(library, query, key, values):
    assert [each["citation"].get(key) for each in library.resolve(query)] == values


def test_an_articles_journal_is_found_in_the_catalogue(library):
    (answer,) = library.resolve("issn=0028-0836&atitle=Something&date=1950")
    assert answer["services"][0]["id"] == "j" and answer["citation"]["jtitle"] == "Walled"


def test_too_little_gets_a_page_with_a_form(library):
    page = library.request("GET", "/openurl?volume=3&aulast=%3Cb%3E%22").text
    assert "too little" in page and 'value="3"' in page and "<b>" not in page
    assert library.resolve("")[0]["services"] == []


def test_templates_a_proxy_and_going_straight_to_a_sole_text(serve, store, tmp_path):
    (tmp_path / "t.txt").write_text(saved([HEADER, *ROWS]))
    gateway = serve({"s": store(book("b", "B"))}, holdings=[{
        "kbart": tmp_path / "t.txt",
        "article": ["https://a.example/doi/{doi}", "{title_url}/{volume}?p={spage?}&t={title_id?}"]
    }], linking={"proxy": "https://proxy.example/?url=", "direct": True,
                 "request": "https://ill.example/?t={atitle}&v={volume}&i={issue}"})

    def target(query):
        return gateway.request("GET", "/openurl?" + query,
                               allow_redirects=False).headers.get("Location")
    proxy, query = "https://proxy.example/?url=https://a.example", "issn=0000-006X&date=2000"
    assert target(query + "&id=doi:10.1/a?b") == proxy + "/doi/10.1/a%3Fb"
    assert target(query + "&volume=@x/%0d%0a1") == proxy + "/j/%40x%2F%201?p=&t="
    assert target(query + "&url=https://x.example&title_url=https://x.example") == proxy + "/j"
    assert target(query + "&volume=..") == proxy + "/j"
    assert target("issn=0000-006X&date=1955") == "https://b.example/e"
    assert target("issn=0000-006X") is None and target(query + "&menu=1") is None
    assert services(gateway.resolve("atitle=A%26B&volume=1")[0], "request") == [
        "https://ill.example/?t=A%26B&v=1&i="]


def test_links_for_other_resolvers_and_the_readers_choice(serve, store):
    gateway = serve(
        {"s": store(book("b", "Válka", "100 1  $aČapek, Karel", "020    $a0306406152"))},
        resolvers={"old one": {"url": "https://old.example/r?x=1", "openurl": "0.1"}},
        databases={"d": {"sources": ["s"], "resolver": "old one"}})
    link = gateway.search("valka", "d").hits[0].link
    assert parse_qs(urlsplit(link).query) == {
        "x": ["1"], "sid": ["srugate:search"], "genre": ["book"], "title": ["Válka"],
        "aulast": ["Čapek"], "aufirst": ["Karel"], "date": ["2000"], "isbn": ["0306406152"]}
    chosen = gateway.request("POST", "/resolvers", data={"resolver": "old one"},
                             allow_redirects=False)
    cookie = {"Cookie": chosen.headers["Set-Cookie"].split(";")[0]}
    assert "https://old.example/r?" in gateway.request("GET", "/?query=valka", headers=cookie).text
    for headers, status in [(cookie, 302), ({"Cookie": "srugate-resolver=https://x.example"}, 200)]:
        reply = gateway.request("GET", "/openurl?title=x", headers=headers, allow_redirects=False)
        assert reply.status_code == status


def test_a_last_date_on_the_first_stands_for_its_month_or_year(serve, store, tmp_path):
    (tmp_path / "t.txt").write_text(saved([HEADER, *(
        [title, "", "", "", "", last, "https://a.example/"]
        for title, last in [("Yearly", "2022-01-01"), ("Monthly", "2022-06-01")])]))
    gateway = serve({"s": store(book("b", "B"))}, holdings=[{"kbart": tmp_path / "t.txt"}])
    assert [bool(services(gateway.resolve(f"atitle=x&title={title}&date={date}")[0]))
            for title in ("Yearly", "Monthly") for date in ("2022-06-15", "2022-09", "2023")] == [
        True, True, False, True, False, False]


def respelt(date):
    return [HEADER, [*ROWS[0][:3], date, *ROWS[0][4:]], *ROWS[1:]]


@pytest.mark.parametrize("content", [
    saved([HEADER, *ROWS], ending="\r\n").encode("utf-8-sig"),
    saved([HEADER, *ROWS]).encode("utf-16"),
    saved([["Our titles"], [], [each.upper().replace("_", " ") for each in HEADER], ROWS[0],
           [""] * 5,
           HEADER, *ROWS[1:]], ";").encode(),
    saved([(row + [""] * 12)[11::-1] for row in [HEADER, *ROWS]], ",", "\r").encode(),
    *(saved(respelt(date)).encode() for date in [
        "15.3.1997", "3/15/1997", "15/03/1997", "15-Mar-1997", "March 15th, 1997", "19970315",
        "1997/03/15 00:00:00", "1997年3月15日"]),
], ids=range(12))
def test_a_title_list_as_it_is_saved(serve, store, tmp_path, content):
    (tmp_path / "t.txt").write_bytes(content)
    gateway = serve({"s": store(book("b", "B"))}, holdings=[{"kbart": tmp_path / "t.txt"}])
    assert [services(gateway.resolve(query)[0]) for query in [
        "title=casopis+novy&atitle=x&date=1997-03-15", "issn=0000-006X&date=1997-03-14",
        "isbn=0306406152"]] == [["https://a.example/j"], [], ["https://a.example/poems"]]
    assert "t.txt" not in gateway.log.read_text()


@pytest.mark.parametrize("rows, settings, message, count", [
    (respelt("01/02/1997"), "", 't.txt:2: date_first_issue_online: "01/02/1997" may have', 3),
    (respelt("01/02/1997"), ", dates: day-first", "", 4), (respelt("1997-02-30"), "", "t.txt:2", 3),
    (respelt("15/3/97"), "", "four digits", 3),
    ([HEADER, *ROWS, ["x", "", "", "", "", "", "javascript:x"]], "", "t.txt:7: title_url", 5),
    ([HEADER, *ROWS, ["x", "", "", "", "x!y"]], "", "t.txt:7: num_first_vol_online", 4),
    ([HEADER, *ROWS, ["x", "", "", "1990", "01-Feb"]], "", '"01-Feb" is not a number', 5),
    ([HEADER, *ROWS, ["x", "", "", "2010", "", "1990"]], "", "before the first date", 4),
    ([HEADER, *ROWS, ["x", *[""] * 8, "some"], ["y", *[""] * 8, "摘要"]], "", "t.txt:7: cover", 4),
    ([HEADER, *ROWS, ["x", "9780131103627", *[""] * 5, "2018-05-01"]], "", "", 5),
    ([HEADER, [*ROWS[0], "1 year"], *ROWS[1:]], "", "t.txt:2: embargo_info", 3),
    ([["title", "issn"]], "", "t.txt:1: there is no KBART header", None),
    ([HEADER], ", article: 'https://{issn}.example/'", "c.yaml:2: holdings: article", None),
], ids=range(13))
def test_a_bad_cell_costs_its_row_and_is_named(tmp_path, rows, settings, message, count):
    (tmp_path / "t.txt").write_text(saved(rows))
    (tmp_path / "c.yaml").write_text(
        f"sources: {{z: 127.0.0.1:1/x}}\nholdings: [{{kbart: t.txt{settings}}}]")
    done = srugate("check", "-c", "c.yaml", cwd=tmp_path, status=0 if count else 1)
    assert message in done.err and (not count or f"holdings: {count} rows" in done.out)


def test_a_title_list_is_read_in_its_charset_or_the_damage_is_named(tmp_path):
    def check(status=0, **settings):
        config = {"sources": {"z": "127.0.0.1:1/x"}, "holdings": [{"kbart": "t.txt", **settings}]}
        (tmp_path / "c.yaml").write_text(json.dumps(config))
        return srugate("check", "-c", tmp_path / "c.yaml", status=status).err

    (tmp_path / "t.txt").write_bytes(saved([HEADER, *ROWS]).encode("cp1250"))
    assert "t.txt" not in check(charset="windows-1250")
    assert "t.txt:2: the file is not UTF-8" in check()
    assert "t.txt cannot be read as utf-8" in check(status=1, charset="utf-8")
