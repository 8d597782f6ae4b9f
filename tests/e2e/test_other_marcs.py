"""UNIMARC, CNMARC, CCF, oai_marc, MarcXchange and MODS."""

import pytest
from lxml import etree

from support.gateway import srugate
from support.marc import book, collection, record, write_marc

NSB, NSE = "\x98", "\x9c"


def general(charsets="50  ", language="fre"):
    return f"100    $a20010203d1999    m  y0{language}y{charsets}    ba"


CAT = record(
    "001 u1", "010    $a2-07-054127-4$bbr.", general(), "101 0  $afre",
    f"200 1  $a{NSB}Le {NSE}chat$eroman$fGeorges Simenon", "210    $aParis$cGallimard$d1999",
    "215    $a190 p.$d18 cm", "461  1 $1001x9$12001 $aFolio$v12", "606    $aChats$yFrance",
    "700  1 $aSimenon$bGeorges$f1903-1989", "702  1 $aRoe$bJane", "999    $alocal", coding=" ")


def test_unimarc_is_served_as_marc21(store):
    assert collection(srugate("export", store(CAT)).raw) == [[
        "001 u1", "008 010203s1999    xx                  fre d", "020    $a2-07-054127-4$qbr.",
        "041    $afre", "100 1  $aSimenon, Georges,$d1903-1989",
        "245 03 $aLe chat :$broman /$cGeorges Simenon", "260    $aParis :$bGallimard,$c1999",
        "300    $a190 p. ;$c18 cm", "650  4 $aChats$zFrance", "700 1  $aRoe, Jane",
        "773 0  $tFolio$g12", "886 2  $2unimarc$a100$b  " + general()[7:],
        "886 2  $2unimarc$a999$b  $alocal"]]


def test_unimarc_is_searched_sorted_and_merged_like_marc21(serve, store):
    same = book("m1", "Le chat", "020    $a9782070541270", year="1999")
    gateway = serve({"u": store(CAT, book("d", "Dog")), "m": store(same)})
    assert gateway.found("creator=simenon and date=1999 and isbn=9782070541270", "u") == ["u1"]
    assert gateway.search("cql.allRecords=1 sortBy title", "u").ids == ["u1", "d"]
    assert sorted(gateway.search("chat").hits[0].holders) == [("m", "m1"), ("u", "u1")]


def test_the_original_can_be_had(serve, store):
    url = store(CAT)
    assert srugate("export", "-f", "marc", url).raw == CAT
    found = serve({"u": url}).search("chat", recordSchema="marcxchange").xml.find(
        ".//{info:lc/xmlns/marcxchange-v1}record")
    assert found.get("format") == "UNIMARC"
    name = found.find("*[@tag='700']")
    assert [each.text for each in name] == ["Simenon", "Georges", "1903-1989"]


@pytest.mark.parametrize("declared, title, expected", [
    (general("0103"), b"Caf\xc2e", "Café"), (general("0103"), "Café".encode(), "Café"),
    (general("0110", "chi"), "图书馆学".encode("gb18030"), "图书馆学"),
    (general("50  ", "chi"), "红楼梦".encode("gb18030"), "红楼梦"),
    (general("0102", "rus"), "Война".encode("koi8-r"), "Война")], ids=range(5))
def test_unimarc_that_is_not_utf8_is_in_the_charset_it_declares(store, declared, title, expected):
    [fields] = collection(srugate("export", store(record(declared, b"200 1  $a" + title))).raw)
    assert f"245 00 $a{expected}" in fields


def ccf(*fields):
    """Its directory entries have two more characters."""
    plain = record(*fields)
    end = plain.index(b"\x1e")
    entries = b"".join(plain[at:at + 12] + b"00" for at in range(24, end, 12))
    leader = b"%05da m  22%05d   452 " % (len(plain) + 2 * len(fields), 25 + len(entries))
    return leader + entries + plain[end:]


def test_ccf_is_read_when_it_is_named(serve, tmp_path):
    file = write_marc(tmp_path / "c.iso", [ccf(
        "001 c1", "040 00 $Aeng", "200 00 $ARice", "300 10 $ARoe$BJane", "300 10 $ADoe$BJohn",
        "400 00 $ARome$BFAO", "440 00 $A19880000", "620 00 $ACereals")])
    hit = serve({"c": {"url": str(file), "syntax": "ccf"}}).search("date=1988").hits[0]
    assert hit.marc[2:8] == ["041    $aeng", "100 1  $aRoe, Jane", "700 1  $aDoe, John",
                             "245 00 $aRice", "260    $aRome :$bFAO", "650  4 $aCereals"]


def test_syntax_overrides_what_a_record_looks_like(tmp_path):
    file = write_marc(tmp_path / "r.mrc", [record("001 1", "200 1  $aOdd")])
    srugate("load", "--syntax", "marc21", tmp_path / "s.db", file)
    assert collection(srugate("export", tmp_path / "s.db").raw) == [["001 1", "200 1  $aOdd"]]


def test_oai_marc(store, tmp_path):
    file = tmp_path / "o.xml"
    file.write_text('<oai_marc status="n" type="a" level="m"><fixfield id="1">"o 1"</fixfield>'
                    '<varfield id="245" i1="1" i2=""><subfield label="a">Šárka</subfield>'
                    "</varfield></oai_marc>")
    assert collection(srugate("export", store(file)).raw) == [["001 o 1", "245 1  $aŠárka"]]


def test_mods_is_written_and_read(store, tmp_path):
    file = tmp_path / "m.xml"
    file.write_bytes(srugate("export", "-f", "mods", store(CAT)).raw)
    mods = etree.parse(file).getroot()[0]
    assert [each.text for each in mods.find("{*}titleInfo")] == ["Le ", "chat", "roman"]
    assert mods.findtext("{*}identifier[@type='isbn']") == "2070541274"
    [fields] = collection(srugate("export", store(file)).raw)
    assert {"001 u1", "020    $a2070541274", "100 1  $aSimenon, Georges, 1903-1989",
            "245 00 $aLe chat : roman", "260    $bGallimard$c1999"} <= set(fields)
