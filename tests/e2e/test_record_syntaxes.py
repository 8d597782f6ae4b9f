"""The records that Z39.50 clients get, as YAZ, Perl and a second srugate read them."""

import contextlib
import ctypes
import json
import re
import subprocess
import unicodedata

import pytest
from lxml import etree

from support import PATIENCE
from support.gateway import srugate
from support.holders import CITY, COLLEGE, NATIONAL, SALT_HOLDINGS, doubts, holdings
from support.marc import as_xml, book, collection, dc_file, lines, numbered, record, write_marc
from support.ports import Port
from support.z3950 import flag, integer, tagged
from support.z3950_client import SYNTAXES, Z3950Gateway, combine, oid, rpn, sequence, term, text

SCRIPTS = ["001 w", "100 1  $aČapek, Karel", "245 10 $aScripts: příliš žluťoučký kůň",
           "500    $a红楼梦 紅樓夢 𠮷", "500    $aВойна и мир, Việt, ภาษา 📚", "650  0 $aWriting",
           "880 10 $6245-01$a文字", "880  0 $6650-02$a书写"]
UNIMARC = [b"001 u", b"100    $a20260101d1999    m  y0frey0103    ba",
           b"200 1  $aL'\xc2et\xc2e unimarc", b"330    $aNote", b"606    $aSaisons"]
SHEET = ('<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
         '<xsl:template match="/"><xsl:if test="contains(., \'Scripts\')"><own><xsl:value-of '
         'select="*/*[@tag=100]"/></own></xsl:if></xsl:template></xsl:stylesheet>')
MARC21_OID, XML_OID = "1.2.840.10003.5.10", "1.2.840.10003.5.109.10"

YAZ = ctypes.CDLL("libyaz.so.5")
for name in "connection_create", "connection_search_pqf", "resultset_record", "record_get":
    getattr(YAZ, "ZOOM_" + name).restype = ctypes.c_void_p


def error_of(function, subject, *more):
    addinfo = ctypes.c_char_p()
    code = function(subject, ctypes.byref(ctypes.c_char_p()), ctypes.byref(addinfo), *more)
    return code and (code, addinfo.value.decode())


def content_of(found, form):
    length = ctypes.c_int()
    return error_of(YAZ.ZOOM_record_error, found, None) or ctypes.string_at(
        YAZ.ZOOM_record_get(found, form.encode(), ctypes.byref(length)), length.value)


def fetch(gateway, database, query, syntax="usmarc", form="raw", **options):
    """Gives each record's bytes or surrogate, by YAZ's ZOOM; or else the Present's diagnostic."""
    with contextlib.ExitStack() as exits:
        connection = ctypes.c_void_p(YAZ.ZOOM_connection_create(None))
        exits.callback(YAZ.ZOOM_connection_destroy, connection)
        options.update(databaseName=database, preferredRecordSyntax=syntax, timeout=str(PATIENCE))
        for key, value in options.items():
            YAZ.ZOOM_connection_option_set(connection, key.encode(), value.encode())
        YAZ.ZOOM_connection_connect(connection, gateway.z3950.encode(), 0)
        hits = ctypes.c_void_p(YAZ.ZOOM_connection_search_pqf(connection, query.encode()))
        exits.callback(YAZ.ZOOM_resultset_destroy, hits)
        assert not error_of(YAZ.ZOOM_connection_error, connection)
        count = YAZ.ZOOM_resultset_size(hits)
        YAZ.ZOOM_resultset_records(hits, None, ctypes.c_size_t(0), ctypes.c_size_t(count))
        return error_of(YAZ.ZOOM_connection_error, connection) or [
            content_of(ctypes.c_void_p(YAZ.ZOOM_resultset_record(hits, ctypes.c_size_t(at))), form)
            for at in range(count)]


def comp_spec(specification, *syntaxes):
    listed = b"".join(oid(SYNTAXES[each]) for each in syntaxes)
    return tagged(209, flag(1, 0) + specification + (listed and tagged(4, listed)))


def present(gateway, composition, database="own"):
    """For what ZOOM cannot send, and for bytes that it has not written again."""
    with gateway.session() as session:
        assert session.search("scripts", [database]).hits == 1
        first_hit = text(31, "1") + integer(30, 1) + integer(29, 1)
        return session.ask(tagged(24, first_hit + composition))


def dump(data, charset="utf-8"):
    """The fields as yaz-marcdump reads them, which must not complain."""
    xml = subprocess.check_output(
        ["yaz-marcdump", "-f", charset, "-t", "utf-8", "-o", "marcxml", "/dev/fd/0"], input=data)
    assert b"<!--" not in xml
    return collection(xml)[0]


def resolved(fields):
    return [unicodedata.normalize("NFC", re.sub(
        "&#x([0-9A-F]+);", lambda found: chr(int(found[1], 16)), each)) for each in fields]


@pytest.fixture(scope="module")
def union(tmp_path_factory):
    folder = tmp_path_factory.mktemp("syntaxes")
    notes = [f"500    $a{'x' * 9000}"] * 11
    full = book("full", "Sizes full", *notes)
    full = book("full", "Sizes full", *notes, "500    $a" + "x" * (99900 - len(full) - 17))
    (folder / "long.xml").write_text(as_xml(["001 long", "245 00 $aSizes long", *notes * 2]))
    stores = {"city": CITY, "college": COLLEGE, "national": NATIONAL,
              "own": [record(*SCRIPTS), record(*UNIMARC, coding=" "), full,
                      book("short", "Sizes short")]}
    more = [folder / "long.xml", dc_file(folder / "dc.xml", {"identifier": "d", "title": "Dublin"})]
    for name, records in stores.items():
        srugate("load", folder / f"{name}.db", write_marc(folder / f"{name}.mrc", records),
                *more * (name == "own"))
    (folder / "own.xsl").write_text(SHEET)
    sources = {name: {"url": f"sqlite:{name}.db"} for name in stores}
    sources["national"]["title"] = "Národní knihovna"
    three = ["city", "college", "national"]
    databases = {"union": {"sources": three}, "patchy": {"sources": ["college", "down"]},
                 "copy": {"sources": ["own"], "link-in-record": False},
                 "old": {"sources": ["own", *three], "z3950-charset": "marc-8"}}
    with Port() as nobody:
        sources["down"] = {"url": f"z3950://127.0.0.1:{nobody.number}/x"}
        with Z3950Gateway(folder, sources, databases=databases, schemas={"own": "own.xsl"},
                          public_url="https://example.org") as gateway:
            yield gateway


@pytest.mark.parametrize("word", ["scripts", "unimarc", "dublin"])
def test_marc_21_has_what_sru_gives(union, word):
    data, = fetch(union, "own", word)
    assert (data[9:10], int(data[:5])) == (b"a", len(data))
    assert dump(data) == union.search(word, "copy").hits[0].marc


def test_a_cataloguer_gets_a_sound_record_byte_for_byte(union):
    assert present(union, b"", "own").records == [record(*SCRIPTS)]


@pytest.mark.parametrize("database, options", [("copy", {"charset": "MARC-8"}), ("old", {})])
def test_marc_8_is_negotiated_or_a_databases_default_and_loses_nothing(union, database, options):
    data, = fetch(union, database, "scripts", **options)
    assert data[9:10] == b" " and b"\xe9Capek" in data and b"&#x1F4DA;" in data
    assert resolved(dump(data, "marc-8")) == SCRIPTS


def test_a_negotiated_charset_goes_before_the_databases(union):
    assert fetch(union, "old", "scripts", charset="UTF-8") == [record(*SCRIPTS)]


def test_perl_reads_both_charsets(union):
    script = r"""
        use MARC::Record; use MARC::Charset "marc8_to_utf8";
        binmode STDOUT, ":utf8"; $/ = "\x1d";
        while (<STDIN>) {
            my $marc = MARC::Record->new_from_usmarc($_);
            die $marc->warnings if $marc->warnings;
            my $read = $marc->encoding eq "UTF-8" ? sub { @_ } : \&marc8_to_utf8;
            print $read->($_->subfield("a")), "\n" for grep { $_->tag > 9 } $marc->fields;
        }"""
    data = b"".join(fetch(union, "copy", "scripts") + fetch(union, "old", "scripts"))
    texts = subprocess.check_output(["perl", "-e", script], input=data).decode().splitlines()
    assert resolved(texts) == [each.split("$a")[1] for each in SCRIPTS[1:]] * 2


def test_unimarc_is_the_sources_own_and_never_mislabelled(union):
    for database in "own", "old":
        found = fetch(union, database, "@or unimarc @or scripts dublin", "unimarc")
        data, = [each for each in found if each != (238, MARC21_OID)]
        assert len(found) == 3 and data[9:10] + data[20:24] == b" 450 "
        assert dump(data) == ["001 u", "100    $a20260101d1999    m  y0frey50      ba",
                              "200 1  $aL'été unimarc", "330    $aNote", "606    $aSaisons"]


def test_a_record_that_is_too_long_costs_only_itself(union):
    ids = union.search("sizes", "own").ids
    found = dict(zip(ids, fetch(union, "own", "sizes"), strict=True))
    assert found["long"] == (238, XML_OID)
    assert len(found["full"]) == 99900
    assert fetch(union, "own", "@and sizes long", "opac") == [(238, XML_OID)]
    assert len(lines(etree.fromstring(*fetch(union, "copy", "@and sizes long", "xml")))) == 24


@pytest.mark.parametrize("name", ["marcxml", "dc", "mods", "marcxchange", "opacxml", "own",
                                  "info:srw/schema/1/dc-v1.1"])
def test_xml_comes_in_every_schema_of_sru(union, name):
    by_sru = union.search("scripts", "copy", recordSchema=name, recordPacking="string")
    expected = [by_sru.hits[0].data.text.encode()]
    assert fetch(union, "own", "scripts", "xml", elementSetName=name) == expected
    assert present(union, comp_spec(tagged(2, text(300, name)), "grs-1", "xml")).records == expected


def test_a_composition_may_be_complex_or_for_each_database(union):
    def for_databases(*pairs):
        return tagged(19, tagged(1, b"".join(sequence(text(105, database), text(103, name))
                                             for database, name in pairs)))
    brief = fetch(union, "own", "scripts", elementSetName="B")
    assert present(union, for_databases(("city", "F"), ("OWN", "B"))).records == brief
    assert present(union, comp_spec(tagged(2, tagged(2, text(1, "B"))))).records == brief
    assert present(union, comp_spec(b"", "grs-1")).condition == 239
    assert present(union, comp_spec(tagged(2, text(300, "urn:no")), "xml")).diagnostic == (
        1066, "urn:no")


def test_a_stylesheet_that_fails_gives_a_surrogate(union):
    (code, why), = fetch(union, "own", "dublin", "xml", elementSetName="own")
    assert code == 14 and "stylesheet" in why and 'schema "own"' in union.log.read_text()


def test_brief_records_have_only_what_a_list_needs(union):
    brief = [SCRIPTS[at] for at in (0, 1, 2, 6)]
    assert dump(*fetch(union, "own", "scripts", elementSetName="B")) == brief
    xml, = fetch(union, "own", "scripts", "xml", elementSetName="b")
    assert lines(etree.fromstring(xml)) == brief
    assert [each[:3] for each in dump(*fetch(union, "own", "unimarc", "unimarc",
                                             elementSetName="B"))] == ["001", "100", "200"]
    assert fetch(union, "copy", "scripts", elementSetName="F") == [record(*SCRIPTS)]
    assert dump(*fetch(union, "own", "@and sizes long", elementSetName="B")) == [
        "001 long", "245 00 $aSizes long"]


@pytest.mark.parametrize("syntax, options, refusal", [
    ("grs-1", {}, (239, MARC21_OID)), ("danmarc", {}, (239, MARC21_OID)),
    ("usmarc", {"elementSetName": "dc"}, (25, "dc")), ("xml", {"elementSetName": "no"}, (25, "no")),
    ("sutrs", {"elementSetName": "OP"}, (25, "OP")), ("xml", {"schema": "1.2.3"}, (1066, "1.2.3"))])
def test_a_form_that_there_is_not_is_refused(union, syntax, options, refusal):
    assert fetch(union, "own", "scripts", syntax, **options) == refusal


def test_plain_text_has_the_description_and_the_copies(union):
    full, = fetch(union, "union", "zlato", "sutrs")
    assert {"Title: Sůl nad zlato", "Author: Němcová, Božena", "Subject: Salt",
            "Held by: city; Main; Dětské; N 12; available", "Held by: national; Národní knihovna",
            "Held by: city; Branch; N 13; unavailable; due 2027-02-01"} <= set(
                full.decode().splitlines())
    brief, = fetch(union, "old", "zlato", "sutrs", elementSetName="B")
    assert brief.startswith(b"Title: S\xeaul nad zlato\n")
    assert b"Subject" not in brief and b"Held" not in brief
    assert b"Note: down did not answer" in fetch(union, "patchy", "zlato", "sutrs")[0]


@pytest.mark.parametrize("database, form", [("union", "opac"), ("old", "opac; charset=marc8,utf8")])
def test_opac_has_every_holders_copies(union, database, form):
    xml, = fetch(union, database, "zlato", "opac", form)
    opac = etree.fromstring(unicodedata.normalize("NFC", xml.decode()))
    assert holdings(opac) == SALT_HOLDINGS
    by_sru = union.search("zlato", database).hits[0].marc
    assert lines(opac[0][0]) == [line for line in by_sru if not line.endswith("$yOpenURL")]


def test_opac_says_who_did_not_answer(union):
    opac = etree.fromstring(*fetch(union, "patchy", "zlato", "opac", "opac"))
    assert [each[0] for each in holdings(opac)] == ["college"]
    assert [each.split("$b")[1] for each in doubts(opac)] == ["down$cunanswered$2srugate"]


@pytest.mark.parametrize("syntax", ["opac", "sutrs", "xml"])
def test_a_record_is_never_counted_as_smaller_than_it_is(union, syntax):
    def reply(size):
        with union.session(sizes=(size, 1 << 20)) as session:
            assert session.search(rpn(combine(term("zlato"), "or", term("scripts"))), ["old"]).hits
            return session.present(count=2, syntax=syntax)
    whole = reply(1 << 20)
    assert [len(whole.entries), len(reply(len(whole.data) - 1).entries)] == [2, 1]


def test_a_record_that_is_gone_is_a_surrogate_at_its_position(tmp_path, scripted):
    target = scripted(numbered("z", 3500))
    with Z3950Gateway(tmp_path, {"z": target.url()}) as gateway, gateway.session() as session:
        session.search("common")
        for start, count in (1001, 3), (1501, 1000), (2501, 1000):
            assert session.present(start, count).ids[0] == f"z{start}"
        target.records.pop(1000)
        target.hang_up()
        assert session.present(1001, 3).ids == [(14, "the source cannot give it"), "z1002", "z1003"]


def test_a_second_srugate_reads_marc_8_and_the_copies(union, tmp_path):
    config = tmp_path / "second.yaml"
    config.write_text(json.dumps({"link-in-record": False, "sources": {
        "first": {"url": f"z3950://127.0.0.1:{union.z3950_port}/old", "syntax": "opac"}}}))
    assert collection(srugate("search", "-c", config, "-f", "marcxml", "scripts").raw) == [SCRIPTS]
    hit, = json.loads(srugate("search", "-c", config, "-f", "json", "zlato").out)["records"]
    assert sorted((each["library"], each["status"]) for each in hit["sources"][0]["holdings"]) == [
        ("city", "available"), ("city", "unavailable"), ("college", "unknown"),
        ("national", "unknown")]
