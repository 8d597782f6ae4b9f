"""The full text of documents: keeping it, searching it, ranking it and quoting from it."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from lxml import html

from support.api import Api
from support.documents import OFFICE, pdf, saved, web_page
from support.gateway import Gateway, srugate

FILLER = "Plain words fill this page, and more of them follow. "


def page(title, body, **tags):
    return web_page(("DC.title", title), *[(f"DC.{name}", tags[name]) for name in tags], body=body)


def report():
    pages = [f"{FILLER}\n{FILLER}Page {n}." for n in range(1, 301)]
    pages[2] += " A lighthouse."
    pages[286] = f"{FILLER}\nThe keeper of the light-\nhouse counted seventeen\nherons at dawn."
    return pdf(pages, Title="Report")


DOCUMENTS = {
    "report.pdf": report(),
    "named": page("Named", "Nothing else.", description="A long note, which names the otter."),
    "dense": page("Dense", "The otter. An otter. One more otter. " + FILLER),
    "sparse": page("Sparse", FILLER * 30 + "An otter. Herons were counted, some seventeen."),
    "czech": page("Czech", "Psali jsme o městských knihovnách.", language="cs"),
    "chinese": page("Chinese", "本文讨论中國經濟的发展。"),
    "markup": page("Markup", "<nav>menu</nav><script>hidden</script><p>Type &lt;img src=x "
                   "onerror=alert(1)&gt; for a weasel &amp; a stoat."),
    "spelt": page("Spelt", FILLER * 90 + "Send an e-mail to O'Brian today. " + FILLER * 9
                  + "Then Müller met J. R. R. Tolkien. " + FILLER * 50 + "R&amp;D on COVID19"),
    "long": page("Long", "alpha beta " * 30000 + "zebra crossing omega"),
}


def describe(folder, url, documents, *options):
    files = [saved(folder / name, content) for name, content in documents.items()]
    return srugate("describe", "--into", url, *options, *files)


def titles(records):
    return [each["dc"]["title"][0] for each in records]


def marked(record):
    return "".join(f"[{part['text']}]" if part["match"] else part["text"]
                   for part in record["snippet"])


def search(url, query):
    done = srugate("search", "-s", url, "-f", "json", query, status=(0, 1))
    return json.loads(done.out)["records"]


@pytest.fixture(scope="module")
def texts(tmp_path_factory, postgresql):
    """The same documents in both engines. PostgreSQL has them from a backup."""
    folder = tmp_path_factory.mktemp("texts")
    urls = {"sqlite": f"sqlite:{folder}/texts.db", "postgresql": postgresql.new().url}
    describe(folder, urls["sqlite"], DOCUMENTS, "--text")
    srugate("backup", urls["sqlite"], folder / "backup.db")
    srugate("restore", folder / "backup.db", urls["postgresql"])
    with Gateway(folder, urls) as gateway:
        yield gateway


@pytest.fixture(params=["sqlite", "postgresql"])
def find(request, texts):
    api = Api(texts)

    def records(query):
        found = api.search(cql=query, db=request.param)
        assert found["complete"]
        return found["records"]
    return records


def test_a_phrase_from_deep_in_a_pdf_is_found_and_quoted(find):
    [hit] = find('cql.serverChoice adj "lighthouse counted seventeen herons"')
    assert titles([hit]) == ["Report"]
    assert "The keeper of the [lighthouse counted seventeen herons] at dawn." in marked(hit)
    assert marked(hit)[0] + marked(hit)[-1] == "……" and len(marked(hit)) < 240
    assert "lighthouse" not in json.dumps(hit["dc"])


def test_which_queries_look_in_the_text(find):
    for query, expected in {
            "weasel": ["Markup"], "weasels": ["Markup"], "markup weasel": ["Markup"],
            "menu or hidden": [], "title = weasel or subject = weasel or description = weasel": [],
            "fullText = otter": ["Dense", "Sparse"], 'fullText = "weasel a stoat"': ["Markup"],
            'fullText = "stoat weasel"': [], 'fullText all "stoat weasel"': ["Markup"],
            "fullText = named": [], "otter not herons": ["Named", "Dense"],
            "fullText =/fuzzy weasal": ["Markup"]}.items():
        assert titles(find(query)) == expected, query


def test_czech_inflections_and_chinese_are_found(find):
    assert [marked(each) for each in find("městská knihovna")] == [
        "Psali jsme o [městských knihovnách]."]
    assert [marked(each) for each in find("中国经济")] == ["本文讨论[中國經濟]的发展。"]


def test_a_text_is_found_and_quoted_by_its_other_spellings(find):
    for query, quoted in {
            "email": "an [e-mail] to", "emails": "an [e-mail] to", "obrian": "to [O'Brian] today",
            'fullText = "an email to obrian"': "e-mail] to [O'Brian] today",
            "mueller": "Then [Müller] met", "jrr": "met [J. R. R]. Tolkien",
            'fullText = "covid 19^"': "on [COVID19]", 'fullText = "r and d"': "[R&D] on",
            "email prox/distance<=2 obrian": "an [e-mail] to [O'Brian] today"}.items():
        assert [quoted in marked(each) for each in find(query)] == [True], query


def test_other_spellings_bring_no_words_nearer_and_no_new_start_or_end(find):
    for query in ["email prox/distance<=50 mueller", "today prox/distance<=50 then",
                  'fullText = "^send"', 'fullText = "follow^"', 'fullText = "^words"']:
        assert "Spelt" not in titles(find(query)), query


def test_metadata_comes_first_then_the_phrase_then_the_denser_text(find):
    found = find("otter")
    assert titles(found) == ["Named", "Dense", "Sparse"] and "snippet" not in found[0]
    assert titles(find("counted seventeen herons")) == ["Report", "Sparse"]


def test_masks_and_prox_work_beside_a_long_text(find):
    for query, expected in {
            "z?bra": ["Long"], "*ebra": ["Long"], "wea*el": ["Markup"], "zeb*": ["Long"],
            "alpha prox/distance<=4 omega": ["Long"], "alpha prox/distance<=3 omega": [],
            "omega prox/unit=element/distance=0/ordered alpha": [],
            "alpha prox/unit=element/distance=0 omega": ["Long"],
            'fullText = "cross?ng omega^"': ["Long"],
            "keeper prox/distance<=3 lighthouse": ["Report"]}.items():
        assert titles(find(query)) == expected, query


def test_scans_corrections_and_facets_agree_with_searches(texts):
    assert texts.scan("fullText = otter", "sqlite", maximumTerms=1).terms == [("otter", 2)]
    assert texts.scan("cql.serverChoice = otter", "sqlite", maximumTerms=1).terms == [("otter", 3)]
    assert texts.search("fullText > otter", "sqlite").diagnostics == [22]
    api = Api(texts)
    assert api.search("mestskcyh", db="sqlite")["correction"]["query"] == "městských"
    assert api.search(cql="knihovna and language =/facet cze", db="sqlite")["total"] == 1
    facets = json.dumps(api.search("knihovna", db="sqlite")["facets"])
    assert '"cze"' in facets and '"count": 1' in facets


def test_the_page_shows_the_snippet_as_text(texts):
    reply = texts.request("GET", "/", params={"query": "weasel", "db": "sqlite"})
    [snippet] = html.fromstring(reply.text).find_class("snippet")
    assert snippet.text_content() == "Type <img src=x onerror=alert(1)> for a weasel & a stoat."
    assert [(each.tag, each.text) for each in snippet] == [("mark", "weasel")]


def test_the_text_is_not_published(texts):
    reply = texts.search("stoat", "sqlite", recordSchema="dc")
    assert reply.total == 1 and "weasel" not in reply.http.text
    exported = srugate("export", "-f", "dc", texts.settings["sources"]["sqlite"]).out
    assert "Markup" in exported and "weasel" not in exported


def test_hits_of_several_stores_are_ranked_together_on_every_node(tmp_path, serve, redis):
    urls = {name: f"sqlite:{tmp_path}/{name}.db" for name in ("one", "two")}
    describe(tmp_path, urls["one"], {"sparse": DOCUMENTS["sparse"]}, "--text")
    describe(tmp_path, urls["two"], {key: DOCUMENTS[key] for key in ("dense", "named")}, "--text")
    nodes = [Api(serve(urls, redis=redis.address)) for _ in range(2)]
    first = nodes[0].search("otter", count=1)
    rest = nodes[1].ask(first["links"]["next"].removeprefix(nodes[0].gateway.base)
                        .replace("count=1", "count=2"))["records"]
    assert titles(first["records"] + rest) == ["Named", "Dense", "Sparse"]
    assert "An [otter]. Herons" in marked(rest[1])


def test_the_text_follows_its_document(tmp_path, store_url):
    def found():
        return [marked(each) for each in search(store_url, "weasel or stoat")]
    describe(tmp_path, store_url, {"a": page("A", "A weasel."), "b": page("B", "No.")}, "--text")
    describe(tmp_path, store_url, {"a": page("A", "A stoat.")}, "--text")
    describe(tmp_path, store_url, {"a": page("A", "A stoat."), "c": page("C", "A private stoat.")})
    assert found() == ["A [stoat]."]
    srugate("reindex", store_url)
    assert found() == ["A [stoat]."]
    describe(tmp_path, store_url, {"a": page("A", "A changed stoat.")})
    (tmp_path / "b").unlink()
    srugate("verify", "--remove-gone", store_url, status=(0, 1))
    assert search(store_url, 'fullText = "*"') == []
    srugate("verify", store_url)


def test_office_files_give_their_text(tmp_path, db):
    def package(name, parts):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for path, content in parts.items():
                archive.writestr(path, content)
        return (tmp_path / name).read_bytes()
    files = {kind: (OFFICE / f"pond.{kind}").read_bytes() for kind in "doc docx pptx odt".split()}
    files["ppt"] = gzip.decompress((OFFICE / "pond.ppt.gz").read_bytes())
    files["sheet"] = package("sheet", {
        "xl/workbook.xml": "<workbook/>",
        "xl/sharedStrings.xml":
            "<sst><si><r><t>ca</t></r><r><t>rp</t></r></si><si><t>pike</t></si></sst>",
        "xl/worksheets/sheet2.xml":
            "<w><c><f>SUM(A1)</f><v>0</v></c><c><is><t>eel</t></is></c></w>"})
    files["noted"] = package("noted", {
        "word/document.xml": "<d><p><t>e</t><noBreakHyphen/><t>mail</t><delText>gone</delText></p>"
                             "<Choice><t>box</t></Choice><Fallback><t>box</t></Fallback></d>",
        "word/footnotes.xml": "<n><p><t>note</t></p></n>"})
    describe(tmp_path, f"sqlite:{db}", files, "--text")
    with closing(sqlite3.connect(db)) as connection:
        *ponds, sheet, noted = [row[0] for row in connection.execute("SELECT text FROM texts")]
    assert (sheet, noted) == ("carp\npike\neel", "e-mail\nbox\nnote")
    assert len(ponds) == 5
    for text in ponds:
        assert "kyslík" in text and "池塘" in text and "\ufffd" not in text
