"""srugate load and export."""

import os
import pty
import signal
import sqlite3
import subprocess

import pytest
from lxml import etree

from support import PROGRAM, wait_until
from support.gateway import srugate
from support.loading import exported, titles
from support.marc import (book, collection, dc_file, dc_values, numbered, record, write_marc,
                          xml_record)

SLIM = 'xmlns="http://www.loc.gov/MARC21/slim"'


def test_marc_comes_back_byte_for_byte(load, db):
    content = b"".join([book("1", "Žena"), record(b"001 2", b"245 00 $aCaf\xe2e \x0b", coding=" ")])
    assert "2 records loaded" in load(content).out
    assert srugate("export", "--format", "marc", db).raw == content
    assert titles(db) == ["Žena", "Café \ufffd"]


def test_a_record_with_4000_items_and_its_id_last_is_whole(load, db):
    fields = ["245 00 $aLong"] + [f"952    $aBranch number {n}$p{n:020}" for n in range(4000)]
    load(record(*fields, "001 last") + book("next", "Next"))
    assert exported(db)[0] == ["001 last"] + fields
    assert len(exported(db)) == 2


def test_marcxml_survives_iso_2709_and_back(load, db, tmp_path):
    load(f"<collection {SLIM}>{xml_record('x1', '图书 &amp; kůň')}</collection>")
    again = tmp_path / "again.db"
    srugate("load", again, "-", input=srugate("export", "-f", "marc", db).raw)
    assert exported(again) == exported(db) == [["001 x1", "245 00 $a图书 & kůň"]]


def test_a_record_too_long_for_iso_2709_is_named_in_an_export(load, db):
    load(f"<c>{xml_record('big', 'x' * 10000)}{xml_record('small', 'x')}</c>")
    done = srugate("export", "-f", "marc", db, status=1)
    assert '"big"' in done.err and done.raw.count(b"\x1d") == 1


def test_simple_and_qualified_dc_come_back_whole(load, db, tmp_path):
    simple = {"title": ["A <b>", "乙"], "date": ["2001"], "rights": ["CC0"]}
    srugate("load", db, dc_file(tmp_path / "dc.xml", simple))
    load('<r xmlns:t="http://purl.org/dc/terms/"><t:title>Q</t:title><t:issued>1999</t:issued></r>')
    first, second = etree.fromstring(srugate("export", "-f", "dc", db).raw)
    assert dc_values(first) == simple
    assert dc_values(second) == {"title": ["Q"], "issued": ["1999"]}
    assert "260    $c1999" in exported(db)[1]


def test_the_charset_option_mends_an_earlier_misreading(load, db):
    content = record(b"001 1", "245 00 $aPříliš Ďábelský".encode("cp1250"))
    load(content, "--charset", "windows-1252")
    assert "1 replaced" in load(content, "--charset", "windows-1250").out
    assert titles(db) == ["Příliš Ďábelský"]
    assert "unknown charset" in load(content, "--charset", "klingon", status=2).err


A, B, C = book("a", "A"), book("b", "B ž"), book("c", "C")


@pytest.mark.parametrize("content", [
    b"\r\n".join([A, B, C, b"\x1a"]),
    b"\xef\xbb\xbf" + A + B + C,
    A[:-1] + B[:-1] + C[:-1],
    A + b"00001" + B[5:] + C,
    A + B.replace("ž".encode(), "ž".encode() + b"\x00\x00").replace(b"\x00", b" ") + C,
    A + B[:8] + B[9:] + C,
], ids=["line ends", "BOM", "no terminators", "wrong length", "grown field", "short leader"])
def test_untidy_iso_2709_loads(load, db, content):
    load(content)
    assert [title.strip() for title in titles(db)] == ["A", "B ž", "C"]


@pytest.mark.parametrize("bad", [B[:-4], B[:30], b"this is no record\x1d"])
def test_a_bad_marc_record_is_named_and_skipped(load, db, bad):
    done = load(A + bad + C, status=1)
    assert f"record 2, at byte {len(A)}, is skipped" in done.err and "1 skipped" in done.out
    assert titles(db) == ["A", "C"]


@pytest.mark.parametrize("bad", [
    xml_record("b", "R & D"), xml_record("b", "<i>B"),
    xml_record("b", "B").replace("</record>", ""), xml_record("b", "B</subfield>"),
    xml_record("b", "B").replace('"245"', '"245'), xml_record("b", "&secret;"),
    xml_record("b", "B").replace("<leader>", "<leader"),
    "<record><leader/></record>\n", "<record/>\n",
])
def test_a_bad_xml_record_is_named_and_skipped(load, db, bad, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE collection [<!ENTITY secret SYSTEM "{tmp_path}/secret">]>'
    text = (f"{doctype}<collection {SLIM}>\n{xml_record('a', 'A')}{bad}{xml_record('c', 'Č')}"
            "</collection>")
    done = load(text, status=1)
    assert "input:3: record 2 is skipped" in done.err and "1 skipped" in done.out
    assert titles(db) == ["A", "Č"]


def test_xml_that_is_cut_off_keeps_its_whole_records(load, db):
    assert "record 2" in load(f"<c>{xml_record('a', 'A')}{xml_record('b', 'B')[:90]}", status=1).err
    assert titles(db) == ["A"]


@pytest.mark.parametrize("content", [
    xml_record("a", "Čaj").encode(),
    ("\n \n<?xml version='1.0'?>" + xml_record("a", "Čaj")).encode("utf-8-sig"),
    f"<c>{xml_record('a', 'Čaj')}</c>".encode("utf-16"),
    ("<?xml version='1.0' encoding='windows-1250'?>" + xml_record("a", "Čaj")).encode("cp1250"),
    f"<m:collection {SLIM.replace('xmlns', 'xmlns:m')}>{xml_record('a', 'Čaj', 'm:')}"
    "</m:collection>".encode(),
    f"<OAI-PMH><record><header/><metadata>{xml_record('a', 'Čaj')}</metadata></record>"
    "</OAI-PMH>".encode(),
])
def test_marcxml_as_it_is_saved(load, db, content):
    load(content)
    assert exported(db) == [["001 a", "245 00 $aČaj"]]


@pytest.mark.parametrize("content, cause", [
    (b"", "empty"), (b"Hello\n", "not ISO 2709"), (b"\x1f\x8b\x08", "gzip"),
    (b"<note><p>Hello</p></note>", "no MARCXML or Dublin Core"), (b"<a><b></a>", "well-formed"),
])
def test_a_file_of_another_kind_is_refused_and_makes_no_store(load, db, content, cause):
    assert cause in load(content, status=1).err
    assert not db.exists()


@pytest.mark.parametrize("as_xml", [False, True])
def test_a_record_over_the_limit_is_skipped(load, db, tmp_path, as_xml):
    (tmp_path / "c.yaml").write_text("limits: {record-size: 1KiB}\nsources: {a: 127.0.0.1:1/a}")
    make = (lambda *parts: xml_record(*parts).encode()) if as_xml else book
    content = make("a", "A") + make("b", "B" * 2000) + make("c", "C")
    done = load(b"<c>%s</c>" % content if as_xml else content, "-c", tmp_path / "c.yaml", status=1)
    assert "limits: record-size" in done.err
    assert titles(db) == ["A", "C"]


def later(marc):
    """The record, as if it had been entered on another day."""
    return marc.replace(b"260101", b"260202")


def test_loading_again_replaces_only_a_records_earlier_self(load, db):
    load(book("1", "Valka s mloki") + book("2", "Babička") + record("245 00 $aNo id"))
    done = load(later(book("1", "Válka s mloky") + book("2", "Another book"))
                + record("245 00 $aNo id"))
    assert "1 replaced, 1 already there" in done.out and "same id: 2" in done.err
    assert titles(db) == ["Válka s mloky", "Babička", "No id", "Another book"]
    assert "0 hits" in srugate("search", "-s", f"sqlite:{db}", "mloki").out


@pytest.mark.parametrize("first, second", [
    (book("1", "The history of Rome", "100 1  $aLivy"), book("1", "The history of jazz")),
    (book("1", "中国哲学史"), book("1", "中国文学史")),
    (book("1", "Saga 1"), book("1", "Saga 2")),
    (book("1", "History"), book("1", "History of the Peloponnesian war")),
    (book("1", "Cats"), book("1", "Cars")),
    (book("1", "Poems", "003 A", "100 1  $aSeifert, J."), book("1", "Poems", "100 1  $aHolan, V.")),
], ids=range(6))
def test_a_different_record_with_the_same_id_replaces_nothing(load, db, first, second):
    load(first)
    assert "same id" in load(later(second)).err
    assert len(titles(db)) == 2


@pytest.mark.parametrize("second", [
    later(book("1", "Provisional title", "100 1  $aOther, A.", year="2003")),
    later(book("1", "Atlas", "020    $a9780306406157")), book("1", "Atlas"),
], ids=["title", "identifier", "entry date"])
def test_one_sign_lets_a_record_replace_one_with_its_id(load, db, second):
    load(book("1", "Provisional title", "020    $a0306406152", "100 1  $aDoe, Jane"))
    assert "1 replaced" in load(second).out
    assert srugate("export", "-f", "marc", db).raw == second


def test_the_likeliest_of_several_with_one_id_is_replaced(load, db):
    load(book("1", "Cats") + book("1", "Atlas"))
    load(book("1", "Atlas :$brevised"))
    assert titles(db) == ["Cats", "Atlas :$brevised"]


def test_articles_that_begin_with_their_journals_issn_are_all_kept(db, tmp_path):
    for date in "2001-01", "2001-02":
        article = {"identifier": "0028-0836", "title": "Editorial", "date": date}
        srugate("load", db, dc_file(tmp_path / "dc.xml", article))
    assert titles(db) == ["Editorial"] * 2


def test_an_earlier_version_does_not_replace_a_later_one(load, db):
    load(book("1", "Atlas of Bohemia, corrected", "005 20240528000000.0"))
    assert "1 already there in a later" in load(book("1", "Atlas of Bohemia", "005 20240411")).out
    assert titles(db) == ["Atlas of Bohemia, corrected"]


def test_a_bad_record_in_utf_16_costs_only_itself(load, db):
    records = xml_record("a", "甲") + xml_record("b", "<") + xml_record("c", "丙")
    load(f"<?xml version='1.0' encoding='UTF-16'?><c>{records}</c>".encode("utf-16"), status=1)
    assert titles(db) == ["甲", "丙"]


def test_the_same_id_from_another_agency_or_in_one_file_loses_nothing(load, db):
    load(book("1", "Report", "003 A") + book("1", "Report", "003 A", "500    $aPart two"))
    load(book("1", "Report", "003 B"))
    assert titles(db) == ["Report"] * 3


def test_a_killed_load_leaves_the_store_as_it_was_and_searches_go_on(load, db, tmp_path, serve):
    load(book("old", "Common"))
    gateway = serve({"s": f"sqlite:{db}"}, limits={"result-reuse": 0})
    os.mkfifo(tmp_path / "pipe")
    first = write_marc(tmp_path / "first.mrc", numbered("n", 500))
    loader = subprocess.Popen([PROGRAM, "load", db, first, tmp_path / "pipe"])
    with open(tmp_path / "pipe", "wb"):
        assert gateway.found("common") == ["old"]
        loader.send_signal(signal.SIGKILL)
        loader.wait()
    assert titles(db) == ["Common"]
    load(book("new", "Common"))
    assert gateway.found("common") == ["new", "old"]


def test_a_store_put_in_the_place_of_another_is_served(load, db, serve, store):
    load(b"".join(numbered("old", 50)))
    gateway = serve({"s": f"sqlite:{db}"}, limits={"result-reuse": 0})
    assert gateway.search("common").ids[0] == "old1"
    os.replace(store(*numbered("new", 50))[len("sqlite:"):], db)
    assert "replaced" in gateway.search("common", start=41).message
    assert gateway.search("common").ids[0] == "new1"


def test_other_databases_and_later_formats_are_left_alone(load, db):
    with sqlite3.connect(db) as other:
        other.execute("CREATE TABLE loans(id)")
    before = db.read_bytes()
    assert "other program's" in load(A, status=1).err
    assert db.read_bytes() == before

    db.unlink()
    load(A)
    sqlite3.connect(db).execute("PRAGMA user_version = 999").connection.close()
    assert "format 999" in load(C, status=1).err
    assert "format 999" in srugate("export", db, status=1).err


def test_a_marc_file_named_as_the_store_is_not_harmed(tmp_path):
    file = write_marc(tmp_path / "a.mrc", numbered("n", 20))
    assert "not a store" in srugate("load", file, file, status=1).err
    assert file.read_bytes() == b"".join(numbered("n", 20))


def test_progress_shows_only_on_a_terminal(tmp_path, db):
    file = write_marc(tmp_path / "a.mrc", numbered("n", 20))
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, "load", db, file], stderr=terminal, check=True)
    assert b"% " in wait_until(lambda: os.read(screen, 1000))
    assert srugate("load", db, file).err == ""


def deletion(*fields):
    plain = record(*fields)
    return plain[:5] + b"d" + plain[6:]


def test_a_deletion_removes_the_one_record_that_it_names(load, db):
    load(book("1", "Gone") + book("2", "Kept") + book("3", "Ours", "003 A"))
    done = load(deletion("001 1") + deletion("001 2", "245 00 $aAnother")
                + deletion("001 3", "003 B"))
    assert "1 deleted; 2 deletions matched nothing" in done.out
    assert titles(db) == ["Kept", "Ours"]
    assert "0 hits" in srugate("search", "-s", f"sqlite:{db}", "gone").out


def test_a_deletion_that_matches_several_removes_none(load, db):
    load(book("1", "One") + book("1", "Other"))
    assert "deletes nothing, since several" in load(deletion("001 1"), status=1).err
    assert titles(db) == ["One", "Other"]
    load(deletion("001 1", "245 00 $aOther"))
    assert titles(db) == ["One"]


def test_a_field_that_was_broken_in_two_is_joined(load, db):
    whole = record("001 a", "245 00 $aTitle$bmore", "260    $aPlace$c2004", "650  0 $aArt")
    load(whole.replace(b"Title", b"Longer title").replace(b"\x1fc", b"\x1e  \x1fc"))
    assert collection(srugate("export", db).raw) == [
        ["001 a", "245 00 $aLonger title$bmore", "260    $aPlace$c2004", "650  0 $aArt"]]


def test_a_deletion_from_an_agency_spares_a_record_that_names_none(load, db):
    load(book("1", "Kept"))
    assert "matched nothing" in load(deletion("001 1", "003 B")).out and titles(db) == ["Kept"]


def test_of_two_versions_in_one_file_the_later_stays(load, db):
    versions = [book("1", f"Atlas :$bprint {word}", "003 A", f"005 202{n}")
                for n, word in enumerate(["run", "runs"])]
    load(b"".join(versions))
    assert srugate("export", "-f", "marc", db).raw == versions[1]


def test_many_agencies_may_share_an_id(load, db):
    load(b"".join(book("1", f"Title {n}", f"003 A{n}") for n in range(30)))
    done = load(book("1", "Changed", "003 A28") + deletion("001 1", "003 A29"))
    assert "1 replaced" in done.out and titles(db)[27:] == ["Title 27", "Changed"]


def test_a_marc8_accent_may_stand_before_a_reference(load, db):
    load(record(b"001 1", b"245 00 $a\xe2&#x03B1;", coding=" "))
    assert titles(db) == ["ά"]
