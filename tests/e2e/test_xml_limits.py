"""The limits on XML from outside, at each place where it comes in."""

import hashlib
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from xml.sax.saxutils import escape

import pytest

from support import oai
from support.documents import Description, pdf, rdf, saved, web_page
from support.gateway import Reply, envelope, srugate
from support.marc import collection, xml_record

XML_SYNTAX = "2a8648ce13056d0a"


def attributes(count):
    return "<x " + " ".join(f'a{n}=""' for n in range(count)) + "/>"


def namespaces(count):
    return "<x " + " ".join(f'xmlns:p{n}="urn:p"' for n in range(count)) + "/>"


def levels(count):
    return "<x>" * count + "</x>" * count


def names(count):
    return "".join(f"<x{n}/>" for n in range(count))


def namespace_name(length):
    return f'<x xmlns="{"urn:".ljust(length, "n")}"/>'


def prefix(length):
    return f'<x xmlns:{"p" * length}="urn:p"/>'


def base(length):
    return f'<x xml:base="{"b" * length}"/>'


# The limits on namespaces, levels and names count those of the wrapping too.
LIMITS = [(attributes, 256, 257, "256 attributes"), (attributes, 1, 40000, "256 attributes"),
          (namespaces, 95, 101, "100 namespaces"), (namespaces, 1, 40000, "100 namespaces"),
          (levels, 94, 101, "100 levels"), (names, 9900, 10001, "10000 different names"),
          (namespace_name, 2000, 2001, "2000 bytes"), (base, 2000, 2001, "2000 bytes"),
          (prefix, 100, 101, "100 bytes in a prefix")]
each_limit = pytest.mark.parametrize("shape, under, over, limit", LIMITS)
HEAVY, LIMIT = attributes(40000), "past the limit of 256 attributes"


def record_with(id, more):
    return xml_record(id, "Common").replace("</record>", more + "</record>")


def request_with(header):
    return envelope('<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/">'
                    "<query>babicka</query></searchRetrieveRequest>",
                    header=f"<s:Header>{header}</s:Header>")


def post(gateway, body, charset=""):
    headers = {"Content-Type": "text/xml" + charset}
    return gateway.request("POST", "/sru", data=body, headers=headers)


@pytest.mark.parametrize("shape, under, over, limit", [
    *(row for row in LIMITS if row[0] != names), (names, 990, 1000, "1000 elements")])
def test_a_soap_request(gateway, shape, under, over, limit):
    assert Reply(post(gateway, request_with(shape(under)))).ids == ["n3"]
    refusal = post(gateway, request_with(shape(over)))
    assert refusal.status_code == 500 and f"past the limit of {limit}" in refusal.text


@pytest.mark.parametrize("codec, name", [
    ("utf-16", "UTF-16"), ("utf-7", "UTF-7"), ("cp037", "IBM037"), ("iso2022_jp", "ISO-2022-JP")])
@pytest.mark.parametrize("is_declared", [True, False])
def test_no_encoding_gets_round_a_limit(gateway, codec, name, is_declared):
    def send(header):
        body = request_with(header).encode(codec)
        if codec == "utf-7":
            body = body.replace(b"=", b"+AD0-").replace(b"<x", b"+ADw-x")
        if not is_declared:
            return post(gateway, body, f"; charset={name}")
        declaration = f'<?xml version="1.0" encoding="{name}"?>'.encode(codec)
        return post(gateway, declaration + body.removeprefix("".encode(codec)))
    assert Reply(send(attributes(256))).ids == ["n3"]
    assert LIMIT in send(attributes(40000)).text


def test_a_sources_reply(serve, scripted_sru):
    server = scripted_sru()
    gateway = serve({"s": server.url})
    for n, (shape, under, over, limit) in enumerate(LIMITS):
        server.records = [record_with("a", shape(under))]
        assert gateway.found(f"under{n}") == ["a"]
        server.records = [record_with("a", shape(over))]
        assert f"past the limit of {limit}" in gateway.search(f"over{n}").message
    # The first parse ends at the &, so only the second meets the limit.
    server.records = [record_with("a", "&" + HEAVY)]
    assert LIMIT in gateway.search("mended").message


def test_a_record_that_comes_as_text_costs_only_itself(serve, scripted, scripted_sru, sqlite):
    records = [record_with("a", HEAVY), xml_record("b", "Common")]
    table = sqlite.new()
    table.create("t", {"id": "text", "title": "text", "marc": "text"},
                 [(id, "Common", text) for id, text in zip("ab", records)])
    gateway = serve({"z": scripted([each.encode() for each in records], syntax=XML_SYNTAX).url(),
                     "sru": scripted_sru([escape(each) for each in records]).url,
                     "sql": table.source("t", marc="marc", fields={"title": "title"})})
    for name in "z", "sru", "sql":
        reply = gateway.search("common", name)
        assert reply.ids == ["b"] and LIMIT in reply.http.text, name


@pytest.mark.parametrize("page", [
    oai.page([oai.entry("a", HEAVY)]), f"<rss><channel><item>{HEAVY}</item></channel></rss>"],
    ids=["OAI-PMH", "feed"])
def test_a_harvest(tmp_path, scripted_sru, page):
    answer = oai.repository(lambda _: page) if "OAI" in page else lambda _: page
    server = scripted_sru(answer=answer)
    config = saved(tmp_path / "c.yaml", json.dumps({"sources": {"s": {
        "url": "sqlite:s.db", "harvest": {"url": server.url, "retries": 0}}}}))
    assert LIMIT in srugate("harvest", "-c", config, status=1).err


def load(tmp_path, text, status):
    """What it says, and the ids of the records that it kept."""
    url = f"sqlite:{tmp_path}/s.db"
    said = srugate("load", url, saved(tmp_path / "input", text), status=status).err
    return said, [lines[0][4:] for lines in collection(srugate("export", url).raw)]


@each_limit
def test_a_record_in_a_file_costs_only_itself(tmp_path, shape, under, over, limit):
    records = record_with("a", shape(under)) + record_with("b", shape(over)) + record_with("c", "")
    said, ids = load(tmp_path, f"<collection>{records}</collection>", 1)
    assert ids == ["a", "c"]
    assert f"input:2: record 2 is skipped: it is past the limit of {limit}" in said


def test_names_and_ids_do_not_add_up_over_a_file(tmp_path):
    records = "".join("<w>" + record_with(n, "".join(
        f'<p{n}x{m}:x xmlns:p{n}x{m}="urn:p" xml:id="i{m}"/>' for m in range(100))) + "</w>"
        for n in range(300))
    assert load(tmp_path, f"<all>{records}</all>", 0) == ("", [str(n) for n in range(300)])


def test_a_long_opening_is_not_read_again_without_end(tmp_path):
    text = f"<all><!--{'x' * 4000000}-->{xml_record('a', 'A')}{'<record>&</record>' * 9000}</all>"
    said, ids = load(tmp_path, text, 1)
    assert ids == ["a"] and "too many of its records are damaged" in said and said.count("\n") < 60


def test_default_attributes_do_not_multiply(tmp_path):
    defaults = " ".join(f'xmlns:p{n} CDATA "urn:p"' for n in range(500))
    text = f"<!DOCTYPE all [<!ATTLIST x {defaults}>]><all>{record_with('a', '<x/>' * 9000)}</all>"
    assert load(tmp_path, text, 0) == ("", ["a"])
    assert "urn:p" not in srugate("export", f"sqlite:{tmp_path}/s.db").out


def office_file(part, more):
    parts = {"word/document.xml": "<d><p>Words</p>%s</d>", "docProps/core.xml": "<c>%s</c>"}
    with zipfile.ZipFile(made := io.BytesIO(), "w") as file:
        for name, text in parts.items():
            file.writestr(name, text % (more if name == part else ""))
    return made.getvalue()


def titled(title):
    return rdf(f"<rdf:Description><dc:title>{title}</dc:title></rdf:Description>")


def entities(*texts):
    declared = "".join(f'<!ENTITY e{n} "{text}">' for n, text in enumerate(texts))
    return f"<!DOCTYPE r [{declared}]>" + titled(f"&e{len(texts) - 1};")


@pytest.mark.parametrize("content, limit", [
    (lambda: web_page(body=HEAVY), LIMIT), (lambda: web_page(body=names(20000)), "10000 different"),
    (lambda: titled(HEAVY), LIMIT), (lambda: pdf(xmp=titled(HEAVY)), LIMIT),
    (lambda: office_file("word/document.xml", HEAVY), LIMIT),
    (lambda: office_file("docProps/core.xml", HEAVY), LIMIT),
    (lambda: entities("x" * 100, "&e0;" * 100), "2000 bytes"),
    (lambda: pdf(xmp=entities(attributes(257).replace('"', "'"))), LIMIT),
    (lambda: pdf(xmp=f"<!DOCTYPE r [<!ATTLIST x a ({'|'.join(map(str, range(99999)))})>]><r/>"),
     "32768 bytes in a DOCTYPE"),
], ids=["HTML", "HTML names", "RDF", "XMP", "office text", "office properties", "entities",
        "markup in an entity", "DOCTYPE"])
def test_a_document(tmp_path, content, limit):
    assert limit in srugate("describe", saved(tmp_path / "document", content()), status=1).err


def test_a_document_within_the_limits(tmp_path):
    nested = saved(tmp_path / "a", entities("Pike", "&e0; pond"))
    assert Description(nested)["title"] == ["Pike pond"]
    page = web_page(body=attributes(256) + "".join(f'<p id="i{n}">' for n in range(20000)),
                    head=f'<title>Pike</title><meta name=abstract content="{"a " * 300}p < 1">')
    assert Description(saved(tmp_path / "b", page))["title"] == ["Pike"]


def test_a_thesaurus(tmp_path):
    saved(tmp_path / "s.rdf", rdf(f"<skos:Concept>{HEAVY}</skos:Concept>"))
    config = saved(tmp_path / "c.yaml", json.dumps({
        "sources": {"s": str(saved(tmp_path / "r.xml", xml_record("a", "A")))},
        "describe": {"authorities": ["s.rdf"]}}))
    assert LIMIT in srugate("check", "-c", config, status=1).err


def test_a_record_that_was_stored_before_there_were_limits_still_opens(serve, store, tmp_path):
    url = store(saved(tmp_path / "r.xml", record_with("a", "<x/>")))
    old = record_with("old", attributes(300) + levels(200)).encode()
    with closing(sqlite3.connect(url.removeprefix("sqlite:"))) as database, database:
        database.execute("UPDATE records SET data = ?, digest = ?",
                         [old, int(hashlib.md5(old).hexdigest()[:15], 16)])
    assert "001 old" in serve({"s": url}).search("common").hits[0].marc
