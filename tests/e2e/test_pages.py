"""The search page and its neighbours, in a browser and without one."""

import pytest
from lxml import html
from selenium.webdriver.common.keys import Keys

from support import wait_until
from support.gateway import Gateway, Reply, srugate
from support.marc import book, collection, numbered, record, write_marc

RECORDS = [
    book("a", "Válka s mloky 100% {&}", "100 1  $aČapek, Karel", "020    $a0306406152",
         "260    $aPraha :$bBorový", "650  0 $aNewts", "852    $aMain$hPG 5038", year="1936"),
    book("x", "<script>alert(1)</script> common", "100 1  $a\"><b>",
         "856 40 $ujavascript:alert(1)"),
    book("h", "מלחמה common", "100 1  $aצ'אפק", year="1990"), book("art", "What is art?"),
    *(book(f"o{n}", f"Common 图书 {n}", year="1950") for n in range(12)), *numbered("n", 11),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory, zebra):
    folder = tmp_path_factory.mktemp("site")
    srugate("load", folder / "s.db", write_marc(folder / "s.mrc", RECORDS))
    (folder / "k.txt").write_text("publication_title\tprint_identifier\ttitle_url\n"
                                  "Válka s mloky\t0306406152\thttps://text.example/newts\n")
    with Gateway(folder, {"shelf": "sqlite:s.db", "national": zebra.url("books")}, holdings="k.txt",
                 resolvers={"partner": "https://partner.example/r"}) as server:
        yield server


def titles(document):
    return [each.text_content() for each in document.iterfind(".//ol/li/h2")]


def test_a_reader_searches_pages_sorts_refines_and_follows_a_link(site, browser):
    browser.set_width(1200)
    browser.visit(site.base + "/")
    browser.after(lambda: browser.one("#query").send_keys("common", Keys.ENTER))
    assert "query=common" in browser.current_url and browser.texts(".count") == ["1–10 of 25"]
    first = browser.texts("ol h2")
    browser.follow("Next")
    assert len(set(first + browser.texts("ol h2"))) == 20
    browser.follow("Oldest")
    assert browser.texts("ol h2")[0].startswith("Common 图书")
    browser.follow("1990")
    assert browser.texts("ol h2") == ["מלחמה common"]
    assert browser.one("ol h2").value_of_css_property("direction") == "rtl"
    browser.follow("Date: 1990")
    assert browser.texts(".count") == ["1–10 of 25"]

    browser.visit(site.base + "/")
    browser.one(".search summary").click()
    browser.one("[name=creator]").send_keys("capek")
    browser.after(lambda: browser.one("[name=title]").send_keys("100 mloky", Keys.ENTER))
    browser.follow("Válka s mloky")
    browser.one(".marc summary").click()
    assert any("$a 0306406152" in row for row in browser.texts(".marc tr"))
    browser.follow("Find it")
    assert browser.one(".fulltext a").get_attribute("href") == "https://text.example/newts"


@pytest.mark.parametrize("width", [1200, 360])
def test_every_page_is_accessible_and_fits(site, browser, width):
    browser.set_width(width)
    for path in ["/", "/?query=common&with-date=1950", "/?query=capek&title=mloky", "/?query=none",
                 "/?query=a%3D(", "/record?source=shelf&id=a", "/record?source=shelf&id=none",
                 "/openurl", "/openurl?isbn=0306406152&&issn=0028-0836&id=pmid:1", "/resolvers",
                 "/request?title=x", "/integrate?query=title%3Dx*y"]:
        browser.visit(site.base + path)
        assert browser.violations() == [], path
        assert browser.page_width() <= width, path


def test_quick_sources_are_shown_while_a_slow_one_is_out(serve, store, scripted, browser):
    slow = scripted(numbered("slow", 2))
    slow.gate.clear()
    gateway = serve({"quick": store(*numbered("q", 1)), "slow": slow.url()})
    browser.get(gateway.base + "/?query=common")
    wait_until(lambda: browser.texts(".preview ul h2") == ["Common qword1"])
    assert browser.texts(".sources li") == ["quick 1 hit", "slow searching…"]
    slow.gate.set()
    wait_until(lambda: len(browser.texts("ol h2")) == 3)
    assert browser.texts(".preview") == []
    assert browser.texts(".sources li") == ["quick 1 hit", "slow 2 hits"]


def test_a_reader_who_leaves_during_a_preview_frees_the_session(serve, scripted):
    slow = scripted([])
    slow.faults[22] = ["hang"]
    gateway = serve({"slow": slow.url()})
    with gateway.request("GET", "/?query=a", stream=True) as reply:
        assert next(line for line in reply.iter_lines(1) if b"searching" in line) and slow.open
    wait_until(lambda: not slow.open)


def test_a_failed_source_is_shown_as_that(serve, store, scripted):
    down = scripted([])
    down.refusing = True
    gateway = serve({"s": store(*numbered("n", 1)), "down": down.url()})
    assert "some sources are missing" in gateway.page("/", query="common").text_content()
    assert gateway.page("/", query="none").find_class("count")[-1].text_content().split() == (
        "Nothing was found in the sources that answered. down did not answer.".split())
    alone = gateway.page("/", query="none", db="down").text_content()
    assert "could not be made" in alone and "Nothing was found" not in alone


def test_text_stays_text_and_nothing_comes_from_elsewhere(site):
    for path in "/?query=script", "/record?source=shelf&id=x", "/?query=%22%3E%3Cscript%3E":
        reply = site.request("GET", path)
        document = html.fromstring(reply.text)
        assert document.xpath("//script | //main//b[not(starts-with(., '$'))]") == []
        assert not [link for link in document.xpath("//@href") if link.startswith("javascript")]
        assert all(link.startswith("/") for link in document.xpath("//link/@href"))
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_the_box_takes_words_as_people_type_them(site):
    for query in "what is art?", '"What is art', "title = art sortBy date":
        assert titles(site.page("/", query=query, until="2000")) == ["What is art?"]


def test_a_title_that_reads_as_cql_is_searched_as_words(serve, store):
    gateway = serve({"s": store(book("a", "Against all odds"), book("e", "Why E=mc2"))})
    for query, title in [("Against all odds", "Against all odds"), ("E=mc2", "Why E=mc2")]:
        assert f"{title}</a>" in gateway.request("GET", "/", params={"query": query}).text


def test_a_query_within_the_limit_is_not_refused_for_its_second_reading(site):
    assert titles(site.page("/", query="art or " + "w" * 40000)) == ["What is art?"]


def test_exports_have_roles_and_the_original_script(serve, store):
    gateway = serve({"s": store(record(
        "001 a", "008 260101s2000    xx                  chi d", "100 1  $6880-01$aYu, Feng",
        "245 10 $6880-02$aYu le fa", "700 1  $aDoe, J.$4trl", "700 1  $aRoe, R.$eeditor.",
        "700 1  $aPoe, P.$4ill", "710 2  $aSome Press", "880 1  $6100-01$a余锋",
        "880 10 $6245-02$a娱乐法"))})
    ris, bibtex, page = (gateway.request("GET", path + "query=fa").text for path in (
        "/export?format=ris&", "/export?format=bibtex&", "/?"))
    assert ris.split("\r\n")[1:6] == [
        "AU  - 余锋", "ED  - Roe, R.", "A4  - Doe, J.", "TT  - Yu le fa", "TI  - 娱乐法"]
    assert bibtex.startswith("@book{yu2000,\n  author = {余锋},\n  editor = {Roe, R.},\n")
    assert 'lang="zh"' not in page


def test_a_hebrew_title_loses_its_punctuation_too(serve, store):
    gateway = serve({"s": store(book("h", "שיר :\u200f$bספר /\u200f$cx"))})
    assert "שיר : ספר</a>" in gateway.request("GET", "/?query=ספר").text


def test_a_hit_has_its_holders_and_a_coins(site):
    hit = site.page("/", query="mloky 100").find(".//ol/li")
    assert "shelf PG 5038" in hit.text_content()
    assert "rft.isbn=0306406152" in hit.find_class("Z3988")[0].get("title")


def test_exports(site):
    def exported(name):
        return site.request("GET", f"/export?query=mloky+100&format={name}")
    assert exported("ris").text.split("\r\n") == [
        "TY  - BOOK", "AU  - Čapek, Karel", "TI  - Válka s mloky 100% {&}", "PY  - 1936",
        "PB  - Borový", "CY  - Praha", "SN  - 0306406152", "KW  - Newts", "LA  - eng", "ER  - ",
        "", ""]
    assert exported("bibtex").text.splitlines()[:3] == [
        "@book{capek1936,", "  author = {Čapek, Karel},",
        r"  title = {Válka s mloky 100\% \textbraceleft{}\&\textbraceright{}},"]
    assert collection(exported("marcxml").content)[0][0] == "001 a"


def test_the_integrators_requests_work_as_they_are_shown(site):
    document = site.page("/integrate", query='title = "válka" and date < 1950')
    shown = [each.text for each in document.iter("pre")]
    assert any("@attr 1=4" in each for each in shown) and any("SELECT" in each for each in shown)
    by_url = Reply(site.request("GET", document.get_element_by_id("sru").text[len(site.base):]))
    by_soap = Reply(site.request("POST", "/sru", headers={"Content-Type": "text/xml"},
                                 data=document.get_element_by_id("soap").text.encode()))
    assert by_url.ids == by_soap.ids != []


def test_a_library_may_replace_a_template(serve, store, tmp_path):
    folder = tmp_path / "own"
    folder.mkdir()
    (folder / "hit.html").write_text("<li><h2>Titul: {{title}}</h2></li>")
    (folder / "local.css").write_text("a {}")
    gateway = serve({"s": store(book("a", "<i>"))}, templates=folder)
    assert titles(gateway.page("/", query="i")) == ["Titul: <i>"]
    assert gateway.request("GET", "/assets/local.css").text == "a {}"
    for text, cause in ("\n{{#a}}", "hit.html:2: there is no {{/a}}"), ("{{>hit}}", "itself"):
        (folder / "hit.html").write_text(text)
        assert cause in srugate("check", "-c", gateway.config, status=1).err
