"""srugate describe and srugate verify."""

import gzip
import hashlib
import json
import subprocess
import zipfile

import pytest
from lxml import etree

from support import marc, oai
from support.documents import OFFICE, Description, pdf, rdf, saved, web_page
from support.gateway import srugate

RICH = web_page(
    ("DC.title", "Válka s mloky &lt;b&gt; &amp; &quot;鲵鱼之乱&quot;", 'lang="cs"'),
    ("DCTERMS.alternative", "War with the Newts", 'lang="en"'), ("DC.creator", "Čapek, Karel"),
    ("DC.creator", "Li, Wei"), ("DC.creator", "Li, Wei"), ("DC.contributor", "Čapek, Josef"),
    ("DC.subject", "Newts, giant", 'scheme="DCTERMS.LCSH"'), ("DCTERMS.abstract", "A satire."),
    ("DC.Date.Created", "3. 11. 1935"), ("DCTERMS.issued", "1936"), ("DC.language", "cze"),
    ("DC.identifier", "doi:10.5555/Mlok&lt;1&gt;"), ("DC.identifier", "ISBN 0-306-40615-2"),
    ("DC.type", "Text"), ("DCTERMS.spatial", "Sumatra"), ("DC.rights", "Public domain"),
    ("DCTERMS.isPartOf", "https://example.org/works?a=1&amp;b=2"), ("DC.publisher", "Borový"),
    body="Kapitán našel perly. Kapitán prodal perly.")


@pytest.fixture
def describe(tmp_path):
    return lambda content, *options: Description(saved(tmp_path / "document", content), *options)


@pytest.fixture
def refusal(tmp_path):
    def refuse(content, *options):
        done = srugate("describe", saved(tmp_path / "document", content), *options, status=1)
        assert done.out == ""
        return done.err
    return refuse


@pytest.mark.parametrize("name, title, creator, creators, date, doi", [
    ("elife", "Parallel visual circuitry", "Matthew J Kourakis", 7, "2019-04-18",
     "10.7554/eLife.44753"),
    ("first-monday-ojs3", "Surveillance, stigma &", "Calvin Liang", 3, "2020-10-01",
     "10.5210/fm.v25i10.10274"),
    ("nature", "More than 100", "Diana Kwon", 1, "2020-09-10", "10.1038/d41586-020-02610-z"),
    ("oai-guidelines-dc", "Open Archives Initiative", "Lagoze, Carl", 4, "2005-01-19", None),
    ("peerj", "The state of OA", "Heather Piwowar", 9, "2018-02-13", "10.7717/peerj.4375"),
    ("plos-one", "Assessment on", "Yang Li", 11, "2019-04-22", "10.1371/journal.pone.0213978"),
])
def test_real_pages(data, name, title, creator, creators, date, doi):
    found = Description(data / "html" / f"{name}.html")
    assert [each[:len(title)] for each in found["title"]] == [title]
    assert (found["creator"][0], len(found["creator"])) == (creator, creators)
    assert found.whole["date"][0]["value"] == date
    assert found.identifiers("https://doi.org/") == ([f"https://doi.org/{doi}"] if doi else [])


@pytest.mark.parametrize("kind, media_type", [
    ("doc", "application/msword"), ("ppt.gz", "application/vnd.ms-powerpoint"),
    ("docx", "wordprocessingml.document"), ("pptx", "presentationml.presentation"),
    ("odt", "application/vnd.oasis.opendocument.text")])
def test_office_files(describe, kind, media_type):
    content = (OFFICE / f"pond.{kind}").read_bytes()
    content = gzip.decompress(content) if kind.endswith(".gz") else content
    found = describe(content)
    assert found["title"] == ["Život v rybníce 池塘"]
    assert found["creator"] == ["Čapek, Karel", "鲁迅"]
    assert [each["value"] for each in found.whole["date"]] == found["created"] == ["2019-03-04"]
    assert found["subject?"] == ["kapr", "kyslík", "池塘"]
    assert found["format"][0].endswith(media_type)
    assert found["extent"] == [f"{len(content)} bytes"]
    assert found["identifier"] == ["https://doi.org/10.5555/rybnik.7",
                                   "sha256:" + hashlib.sha256(content).hexdigest(),
                                   "md5:" + hashlib.md5(content).hexdigest()]


def test_a_pdf_gives_its_properties_and_its_xmp_before_them(describe):
    properties = dict(Title="Život 池塘", Author="Karel Čapek, Josef Čapek", Keywords="ryby; voda",
                      Subject="J. Ponds 3 (2019). doi:10.5555/p.1",
                      CreationDate="D:20190304120000Z")
    found = describe(pdf("Carp eat algae. Algae feed carp.", **properties))
    assert (found["title"], found["creator"]) == (["Život 池塘"], ["Karel Čapek", "Josef Čapek"])
    assert (found["created"], found["subject"]) == (["2019-03-04"], ["ryby", "voda"])
    assert (found["identifier"][0], found["subject?"]) == ("https://doi.org/10.5555/p.1",
                                                           ["carp", "algae"])
    xmp = rdf('<rdf:Description rdf:about=""><dc:creator><rdf:Seq><rdf:li>A, B</rdf:li>'
              '<rdf:li>C, D</rdf:li></rdf:Seq></dc:creator></rdf:Description>')
    found = describe(pdf(xmp=xmp, **properties))
    assert (found["title"], found["creator"]) == (["Život 池塘"], ["A, B", "C, D"])


def test_what_is_taken_from_the_text_is_marked_and_is_not_in_simple_dc(describe):
    content = pdf("On ponds, and ponds again. doi:10.5555/cited", Title="Microsoft Word - a.doc")
    found = describe(content)
    assert "title" not in found and "it states no title" in found.notes
    assert found["title?"][0].startswith("On ponds")
    assert found["identifier?"] == ["https://doi.org/10.5555/cited"]
    assert set(describe(content, "--simple")) == {"format", "identifier"}


@pytest.mark.parametrize("charset, label, title", [
    ("windows-1250", '<meta http-equiv="Content-Type" content="text/html; charset=windows-1250">',
     "Příliš žluťoučký kůň"),
    ("gb18030", '<meta charset="GB18030">', "红楼梦 𠮷"),
    ("gb18030", "<meta charset=gbk>", "学位"),
    ("gb18030", "<meta charset=gb2312>", "朱镕基 𠮷"),
    ("utf-8-sig", '<meta charset="windows-1250">', "Příliš žluťoučký kůň"),
    ("cp1252", "<meta charset=iso-8859-1>", "Women’s œuvre"),
    ("utf-16", "", "红楼梦")])
def test_charsets(describe, charset, label, title):
    assert describe(web_page(head=f"<title>{title}</title>{label}").encode(charset))["title"] == [
        title]


@pytest.mark.parametrize("empty", ['<script src="a.js"/>', "<title/>", "<style />"])
def test_an_empty_element_of_xhtml_hides_nothing_after_it(describe, empty):
    head = empty + '<meta name="DC.title" content="Žena a šíp"/>'
    assert describe(web_page(head=head).encode())["title"] == ["Žena a šíp"]


def test_a_page_that_names_no_charset_is_not_guessed_at(describe, refusal, scripted_sru):
    content = web_page(head="<title>Příliš žluťoučký kůň</title>").encode("windows-1250")
    assert "use --charset" in refusal(content)
    site = scripted_sru(answer=lambda _: (200, content,
                                          ("Content-Type", "text/html; charset=cp1250")))
    for found in describe(content, "--charset", "windows-1250"), Description(site.url):
        assert found["title"] == ["Příliš žluťoučký kůň"]


def test_a_charset_that_a_page_misstates_is_corrected_on_the_command_line(describe, refusal):
    def page(label):
        return web_page(head=f"<title>Příliš žluťoučký kůň</title><meta charset={label}>")

    assert "is not valid in its charset, utf-8" in refusal(page("utf-8").encode("cp1250"))
    assert "its charset, x-none, is not one" in refusal(page("x-none").encode("cp1250"))
    for label, charset in ("utf-8", "cp1250"), ("windows-1250", "utf-8"):
        assert describe(page(label).encode(charset), "--charset", charset)["title"] == [
            "Příliš žluťoučký kůň"]


def test_a_stray_byte_outside_the_metadata_costs_nothing(describe):
    content = web_page(head="<meta charset=utf-8><title>Kůň</title>", body="<p>@</p>").encode()
    assert describe(content.replace(b"@", b"\xff"))["title"] == ["Kůň"]


def test_qualifiers_are_kept_and_values_put_in_their_standard_forms(describe):
    found = describe(RICH)
    assert found.whole["title"] == [
        {"value": 'Válka s mloky <b> & "鲵鱼之乱"', "language": "cs"},
        {"value": "War with the Newts", "qualifier": "alternative", "language": "en"}]
    assert found.whole["subject"][0] == {"value": "Newts, giant", "scheme": "LCSH"}
    assert (found["created"], found["language"]) == (["1935-11-03"], ["cs"])
    assert found["identifier"][:2] == ["https://doi.org/10.5555/Mlok%3C1%3E", "urn:isbn:0306406152"]
    assert found.notes == ""
    simple = describe(RICH, "--simple")
    assert (simple["date"], simple["coverage"]) == (["1936", "1935-11-03"], ["Sumatra"])


@pytest.mark.parametrize("element, text, note", [
    ("date", "03/04/2019", "may have the day or the month first"), ("date", "2019-02-30", ""),
    ("date", "2019-13-45/2020", "not a range"), ("date", "2019-2018", "not a range"),
    ("identifier", "978-0-306-40615-8", "check digit"),
    ("language", "Klingonish", "is not a language"),
    ("identifier", "ISBN 0306406153", "check digit"),
    ("identifier", "doi:abc", "is not a DOI"), ("identifier", "urn:nbn:x", "is not of the form")])
def test_a_wrong_value_is_kept_and_reported(describe, element, text, note):
    found = describe(web_page((f"DC.{element}", text), ("DC.title", "T")))
    assert {"value": text} in found.whole[element]
    assert f'{element}: "{text}" ' in found.notes and note in found.notes


@pytest.mark.parametrize("text, date", [
    ("3. května 2019", "2019-05-03"), ("Červenec 2019", "2019-07"), ("2019年5月", "2019-05"),
    ("Tue, 03 May 2016 10:00:00 GMT", "2016-05-03"), ("2019-05-03T29:00Z", "2019-05-03")])
def test_spellings_of_dates(describe, text, date):
    assert describe(web_page(("DC.date", text)))["date"] == [date]


def test_lists_of_names(describe):
    lists = {"John Smith and Jane Doe": 2, "Jan Novák a Petr Svoboda": 2, "Doe, J. and Roe, R.": 2,
             "A. Nový, Vincent van Gogh, and B. Stará": 3, "鲁迅，茅盾": 2, "王，小明": 1, "欧阳, 修文": 1,
             "Nováková Svobodová, Jana Marie": 1, "Le Guin, Ursula K.": 1,
             "Univerzita Karlova, Filozofická fakulta": 1, "Ministry of Health and Social Care": 1}
    assert {text: len(describe(web_page(author=text))["creator"]) for text in lists} == lists


def test_a_repository_s_page_with_roles_and_dates_of_its_own(describe):
    found = describe(web_page(
        ("DCTERMS.alternative", "Carp"), ("DC.date.accessioned", "2021"),
        ("DC.subject.lcsh", "Carp"),
        ("DC.contributor.advisor", "Teacher"), ("DC.identifier", "doi:10.5555/1"),
        ("DC.identifier", "0306406153", 'scheme="ISBN"'), author="Student",
        citation_title="&Ccaron;esk&yacute; kapr &rcaron;&uring;", citation_date="2019"))
    assert (found["title"], found["alternative"]) == (["Český kapr řů"], ["Carp"])
    assert (found["creator"], found["contributor"]) == (["Student"], ["Teacher"])
    assert [each["value"] for each in found.whole["date"]] == ["2019", "2021"]
    assert found.whole["subject"][0]["scheme"] == "LCSH" and "check digit" in found.notes


def test_rdf_with_entities_and_a_person_s_details(describe):
    found = describe('<!DOCTYPE r [<!ENTITY dc "http://purl.org/dc/elements/1.1/">]>' + rdf(
        '<rdf:Description xml:lang="cs"><dc:title>Kapr</dc:title><dc:creator><foaf:Person>'
        "<foaf:givenName>Jan</foaf:givenName><foaf:familyName>Novák</foaf:familyName>"
        "<foaf:mbox>jan@example.org</foaf:mbox></foaf:Person></dc:creator></rdf:Description>"
    ).replace('"http://purl.org/dc/elements/1.1/"', '"&dc;"'))
    assert (found.whole["title"], found["creator"]) == ([{"value": "Kapr", "language": "cs"}],
                                                        ["Novák, Jan"])


def test_a_page_that_carries_our_tags_gets_its_own_checksum(describe):
    page = web_page(head=srugate("describe", "-f", "html", OFFICE / "pond.odt").out,
                    body="<img src=a>")
    assert describe(page).identifiers("md5:") == ["md5:" + hashlib.md5(page.encode()).hexdigest()]


@pytest.mark.parametrize("options", [[],  ["--simple"]])
@pytest.mark.parametrize("form", ["html", "xhtml", "dc", "rdf"])
def test_describing_our_own_output_gives_the_same_record(tmp_path, describe, form, options):
    for content in RICH, (OFFICE / "pond.odt").read_bytes(), pdf("Untitled ponds and ponds"):
        source = saved(tmp_path / "source", content)
        written = srugate("describe", "-f", form, source, *options).raw
        assert describe(written, *options).whole == Description(source, *options).whole


def test_marcxml_of_several_documents_is_one_collection(tmp_path):
    done = srugate("describe", "-f", "marcxml", saved(tmp_path / "a.html", RICH),
                   tmp_path / "absent",
                   OFFICE / "pond.doc", status=1)
    first, second = (marc.lines(each) for each in etree.fromstring(done.raw))
    assert "absent: No such file" in done.err
    assert [line for line in first if "Čapek, Karel" in line or "0306406152" in line]
    assert [line for line in second if line.startswith("245") and "Život v rybníce" in line]


LINKED = rdf('<rdf:Description rdf:about="https://example.org/other"><dc:title>Other</dc:title>'
             '</rdf:Description><rdf:Description rdf:about=""><dc:title>Linked</dc:title>'
             '<dc:creator><foaf:Person><foaf:name>鲁迅</foaf:name></foaf:Person></dc:creator>'
             '<t:issued>1918</t:issued></rdf:Description>')


def linking(address):
    return web_page(head=f'<title>Plain</title><link rel="meta" href="{address}">')


def test_a_link_is_followed_only_within_the_folder(tmp_path):
    for place in "site/page.rdf", "site-2/page.rdf":
        saved(tmp_path / place, LINKED)
    (tmp_path / "site/way-out.rdf").symlink_to(tmp_path / "site-2/page.rdf")
    found = Description(saved(tmp_path / "site/page.html", linking("page.rdf")))
    assert (found["title"], found["creator"], found["issued"]) == (["Linked"], ["鲁迅"], ["1918"])
    for address in "../site-2/page.rdf", "way-out.rdf", f"file://{tmp_path}/site-2/page.rdf":
        found = Description(saved(tmp_path / "site/page.html", linking(address)))
        assert found["title"] == ["Plain"] and "not in the document's folder" in found.notes


def test_a_link_is_followed_only_within_the_origin(tmp_path, scripted_sru):
    other = scripted_sru(answer=lambda _: LINKED)
    local = saved(tmp_path / "page.rdf", LINKED).as_uri()
    site = scripted_sru(answer=lambda asked: {
        "/a.rdf": LINKED, "/away": (302, "", ("Location", other.url))
    }.get(asked["path"]) or linking(asked["to"]))
    found = Description(site.url + "?to=/a.rdf")
    assert (found["title"], found["identifier"][0]) == (["Linked"], site.url + "?to=/a.rdf")
    for address in other.url, "/away", local:
        found = Description(f"{site.url}?to={address}")
        assert found["title"] == ["Plain"] and "is not used" in found.notes
    assert Description(saved(tmp_path / "page.html", linking(other.url)))["title"] == ["Plain"]
    assert other.requests == []


def test_an_entity_is_never_loaded(tmp_path, describe):
    secret = saved(tmp_path / "secret", "hidden")
    found = describe(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>' + rdf(
        "<rdf:Description><dc:title>Open &e;</dc:title></rdf:Description>"))
    assert found["title"] == ["Open"]


def test_old_excel_file_is_described_by_its_properties(describe):
    """It has the container and the properties of a Word file, and another main stream."""
    content = (OFFICE / "pond.doc").read_bytes()
    at = content.index("WordDocument".encode("utf-16-le"))
    name = "Workbook\0".encode("utf-16-le")
    found = describe(content[:at] + name.ljust(64, b"\0") + bytes([len(name)]) + content[at + 65:])
    assert found["title"] == describe(content)["title"]
    assert "application/vnd.ms-excel" in found["format"]


def test_an_unreadable_document_gets_its_cause(tmp_path, refusal):
    word = (OFFICE / "pond.doc").read_bytes()
    flags = word.index(b"\xec\xa5\x01\x01") + 0x0B
    locked = subprocess.check_output(["qpdf", "--encrypt", "a", "b", "256", "--",
                                      saved(tmp_path / "open.pdf", pdf(Title="T")), "-"])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("notes.txt", "text")
    with zipfile.ZipFile(tmp_path / "locked.odt", "w") as other:
        other.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        other.writestr("META-INF/manifest.xml", "<manifest:encryption-data/>")
    for content, cause in [
            ((tmp_path / "locked.odt").read_bytes(), "is encrypted"), ("{\\rtf1 text}", "RTF"),
            (b"", "it is empty"), (b"\x89PNG\r\n\x1a\n\0\0", "it is not HTML, PDF"),
            (pdf()[:60], "the PDF is damaged"), (locked, "the PDF is encrypted"),
            (word[:600], "damaged"), ((OFFICE / "pond.docx").read_bytes()[:900], "damaged"),
            (word[:flags] + bytes([word[flags] | 1]) + word[flags + 1:], "is encrypted"),
            ((tmp_path / "other.zip").read_bytes(), "a ZIP file, but not of Word"),
            (LINKED[:-9], "its XML is damaged at line 1")]:
        assert cause in refusal(content)


def test_limits_on_size_and_time(tmp_path, describe, refusal, scripted_sru):
    def config(**limits):
        return "-c", saved(tmp_path / "c.yaml", json.dumps(
            {"sources": {"s": "sqlite:s.db"},
             "limits": {f"document-{k}": v for k, v in limits.items()}}))
    page = web_page(head="<title>T</title>")
    assert describe(page.ljust(5000), *config(size=5000))["title"] == ["T"]
    assert "longer than 5000 bytes (limits: document-size)" in refusal(page.ljust(5001),
                                                                       *config(size=5000))
    site = scripted_sru(answer=lambda _: page.ljust(10**6))
    assert "longer than 5000" in srugate("describe", site.url, *config(size=5000), status=1).err
    assert "(limits: document-time)" in refusal(page + "<p>" * 10**6, *config(time=0.002))


def test_a_stored_description_is_searched_harvested_and_replaced(tmp_path, serve, store_url):
    page = saved(tmp_path / "page.html", RICH)
    srugate("describe", "--into", store_url, OFFICE / "pond.doc")
    gateway = serve({"s": store_url})
    srugate("describe", "-c", gateway.config, "--into", "s", page)
    hit, = gateway.search("dc.creator=capek and dc.date=1936", recordSchema="dc").hits
    assert b"<dc:coverage>Sumatra<" in etree.tostring(hit.data)
    assert str(tmp_path) not in gateway.search("cql.allRecords=1").http.text
    assert gateway.found("dc.subject=perly") == []
    assert len(oai.names(gateway)) == 2
    saved(page, RICH.replace("Válka", "Mír"))
    srugate("describe", "--into", store_url, page)
    assert len(gateway.found("dc.title=mir")) == 1
    assert gateway.found("dc.title=valka") == []
    assert len(oai.names(gateway)) == 2


def test_verify_tells_changed_from_gone_from_unreachable(tmp_path, store_url, scripted_sru):
    answers = {name: web_page(head=f"<title>{name}</title>") for name in ("same", "lost", "down")}
    site = scripted_sru(answer=lambda asked: answers[asked["n"]])
    files = [saved(tmp_path / f"{name} č.html", RICH + name)
             for name in ("same", "edited", "removed")]
    srugate("describe", "--into", store_url, *files, *(f"{site.url}?n={name}" for name in answers))
    assert "6 unchanged" in srugate("verify", store_url).err
    saved(files[1], RICH)
    files[2].unlink()
    answers.update(lost=(404, ""), down=(503, ""))
    assert srugate("verify", store_url, status=1).out.splitlines() == [
        f"changed\t{files[1]}", f"gone\t{files[2]}", f"gone\t{site.url}?n=lost",
        f"unreachable\t{site.url}?n=down\tits server answers HTTP 503"]
    srugate("verify", "--remove-gone", store_url, status=1)
    assert "2 unchanged, 1 changed, 1 unreachable" in srugate("verify", store_url, status=1).err
    assert "secret" not in srugate("describe", site.url.replace("//", "//u:secret@") + "?n=down",
                                   status=1).err
