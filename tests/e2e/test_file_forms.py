"""The forms of file that load reads. tests/unit/files.c has the details of each."""

import bz2
import gzip
import json
import re
import subprocess
import zipfile

import pytest

from support import forms
from support.forms import tarred, zipped
from support.gateway import ENVIRONMENT, srugate
from support.loading import exported, titles
from support.marc import book, numbered, record, xml_record

BOOKS = b"".join([
    book("b1", "Válka s mloky /$cKarel Čapek", "020    $a0306406152", "100 1  $aČapek, Karel"),
    book("b2", "图书馆学 {C#} a\\b", "650  0 $aLibraries$zChina", "500    $a" + "long " * 300),
    book("b3", "Cafe\u0301 \"and\" <tea> & co", "CAT    $alocal", "005 20240101000000.0")])
WRITERS = {
    "gzip": gzip.compress,
    "zip": lambda content: zipped({"export/books.mrc": content}),
    "tar.gz": lambda content: gzip.compress(tarred({"books.mrc": content})),
    "mrk": forms.mrk,
    "mrk in UTF-16": lambda content: forms.mrk(content).decode().encode("utf-16"),
    "aleph": forms.aleph,
    "JSON array": forms.json_array,
    "JSON lines": forms.json_lines,
    "isis": forms.isis,
}


def found(db, query):
    hits = json.loads(srugate("search", "-s", f"sqlite:{db}", "-f", "json", query).raw)["records"]
    return [hit["dc"]["title"][0] for hit in hits]


@pytest.mark.parametrize("form", WRITERS)
def test_each_form_gives_the_bytes_of_the_iso_2709(load, db, form):
    assert "3 records loaded" in load(WRITERS[form](BOOKS)).out
    assert srugate("export", "-f", "marc", db).raw == BOOKS
    assert "3 already there" in load(BOOKS).out


@pytest.fixture(scope="module")
def real_records(data, tmp_path_factory):
    """Real records and the export of their store. ISIS and Aleph cannot write ^ or $$ in a text."""
    files = ["libraries/cornell-exemplars.utf8.mrc", "libraries/loc-books-2014.utf8.mrc",
             "scripts/chinese-880.utf8.mrc", "scripts/mixed-880.utf8.mrc"]
    content = b"".join((data / "marc21" / name).read_bytes() for name in files)
    content = b"".join(raw + b"\x1d" for raw in content.split(b"\x1d")[:-1]
                       if not re.search(rb"\^|\$\$", raw))
    db = tmp_path_factory.mktemp("real") / "store.db"
    srugate("load", db, "-", input=content)
    assert len(exported(db)) > 150
    return content, srugate("export", db).raw


def json_by_yaz(content):
    return subprocess.run(["yaz-marcdump", "-o", "json", "/dev/stdin"], input=content,
                          capture_output=True, check=True).stdout


@pytest.mark.parametrize("write", [*WRITERS.values(), forms.marcxml, json_by_yaz],
                         ids=[*WRITERS, "MARCXML", "yaz-marcdump"])
def test_each_form_of_real_records_gives_the_same_store(load, db, real_records, write):
    content, expected = real_records
    load(write(content))
    assert srugate("export", db).raw == expected


def test_ris_and_csv_of_one_list_give_the_same_store(load, db):
    load("TY  - JOUR\nID  - a1\nAU  - Doe, J.\nAU  - Roe, K.\nTI  - Newts, again\nT2  - Pond\n"
         "PY  - 2001\nVL  - 3\nIS  - 2\nSP  - 5\nEP  - 9\nER  - \n")
    done = load("id;Type;Název;Autoři;Journal;Rok vydání;Volume;Issue;Pages\r\n"
                'a1;Article;Newts, again;"Doe, J.; Roe, K.";Pond;2001;3;2;5-9\r\n')
    assert "1 already there" in done.out
    hit, = json.loads(srugate("search", "-s", f"sqlite:{db}", "-f", "json",
                              "creator=roe and date=2001").raw)["records"]
    assert {"rft.jtitle=Pond", "rft.volume=3", "rft.issue=2", "rft.spage=5", "rft.epage=9"} <= set(
        hit["openurl"].split("&"))


def test_a_record_too_long_for_iso_2709_is_whole(load, db):
    items = [f"952    $aBranch number {n}$p{n:020}" for n in range(4000)]
    fields = ["001 1", "245 00 $aLong", "505    $a" + "x" * 12000, *items]
    load("".join(f"={line[:3]}  {line[4:6]}{line[7:]}\n" for line in fields))
    assert exported(db) == [fields]


def test_a_zip_may_hold_several_forms_and_documents(load, db):
    done = load(zipped({
        "dump/": "", "dump/a.mrc": book("a", "A"), "__MACOSX/dump/._a.mrc": b"\0\5\26\7",
        "dump/.DS_Store": b"\0", "dump/Čtenáři.csv": "Title,Donor\nB,X\n", "terms.pdf": "%PDF-1.4",
        "README": "It has\nTitle, Donor\nand so on\n", "notes.txt": "The export of Monday",
        "c.xml.gz": gzip.compress(xml_record("c", "C").encode())}))
    assert titles(db) == ["A", "B", "C"]
    assert "input: dump/Čtenáři.csv:1: columns that are not known" in done.err
    assert re.findall(r"input: (\S+): it holds no records", done.err) == [
        "terms.pdf", "README", "notes.txt"]


def test_a_fault_is_named_with_its_member_and_line(load, db):
    done = load(zipped({"a.mrc": book("a", "A") + book("b", "B")[:-9], "empty.mrc": "",
                        "b.ris": "TY  - BOOK\nTI  - C\nER  -\n\nTY  - BOOK\nTI  - D\n"}), status=1)
    assert f"input: a.mrc: record 2, at byte {len(book('a', 'A'))}, is skipped" in done.err
    assert "input: b.ris:5: record 2 is skipped" in done.err
    assert "input: empty.mrc: the file is empty" in done.err
    assert titles(db) == ["A", "C"]


def test_each_member_is_judged_by_its_own_charset(load, db):
    marc8 = b"".join(record(b"001 %d" % n, b"245 00 $aDvo\xe9r\xe2ak", coding=" ")
                     for n in range(100))
    latin = record(b"001 x", b"245 00 $aLes mis\xe9rables", coding=" ")
    done = load(zipped({"a.mrc": marc8, "b.mrc": latin}), status=1)
    assert "b.mrc: record 1 is skipped" in done.err and "--charset" in done.err
    assert titles(db) == ["Dvořák"] * 100


def test_a_large_archive_on_standard_input_leaves_no_file(db, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setitem(ENVIRONMENT, "TMPDIR", str(tmp_path / "tmp"))
    content = gzip.compress(book("a", "A") + b"\n" * 5000000, 0) + gzip.compress(book("b", "B"))
    srugate("load", db, "-", input=content + bytes(100))
    assert titles(db) == ["A", "B"] and not list((tmp_path / "tmp").iterdir())
    (tmp_path / "tmp").rmdir()
    assert "TMPDIR" in srugate("load", db, "-", input=content, status=1).err


MANY = b"".join(numbered("n", 300))


def changed(content):
    return content.replace(b"nword299", b"nword992")


@pytest.mark.parametrize("content", [
    gzip.compress(MANY)[:-1], gzip.compress(MANY)[:-200], changed(gzip.compress(MANY, 0)),
    gzip.compress(MANY) + b"\x1f", zipped({"a": MANY})[:-30], zipped({"a": MANY})[:500],
    changed(zipped({"a": BOOKS, "b": MANY}, zipfile.ZIP_STORED)),
    tarred({"a": MANY})[:20000], tarred({"a": MANY.ljust(51200), "b": BOOKS})[:51712],
], ids=range(9))
def test_a_damaged_archive_gives_no_record(load, db, content):
    assert "damaged or cut short" in load(content, status=1).err
    assert not db.exists()


def test_an_archive_may_unpack_to_no_more_than_the_limit(load, db, tmp_path):
    config = tmp_path / "c.yaml"
    config.write_text("limits: {unpacked-size: 50KiB}\nsources: {a: 127.0.0.1:1/a}")
    assert "limits: unpacked-size" in load(zipped({"a": MANY, "b": MANY}), "-c", config,
                                           status=1).err
    assert not db.exists()
    assert "300 records" in load(zipped({"a": MANY}), "-c", config).out


def test_bombs_are_stopped_by_default(load, db):
    gigabyte = gzip.compress(bytes(1 << 20)) * 1024
    assert "250 times its size" in load(gigabyte, status=1).err
    assert "250 times its size" in load(zipped({"a.gz": gigabyte}), status=1).err
    nested = gzip.compress(gzip.compress(gzip.compress(gzip.compress(BOOKS))))
    assert "3 archives inside one another" in load(nested, status=1).err
    assert not db.exists()


XLSX = zipped({"[Content_Types].xml": "<Types/>", "xl/workbook.xml": "<workbook/>"})


@pytest.mark.parametrize("content, name", [
    (XLSX, "Excel workbook"), (zipped({"a.mrc": BOOKS, "b.txt": XLSX}), "b.txt: it seems to be an"),
    (zipped({"a.mrc": BOOKS, "b.mrc": "Export failed"}), "b.mrc: it seems to be plain text"),
    (zipped({"a.mrc": BOOKS, "licensed.xlsx": XLSX}), "licensed.xlsx: it seems to be an Excel"),
    (zipped({"readme.txt": "Hello"}), "no file of records"), (b"%PDF-1.7\n", "PDF"),
    (b"SQLite format 3\0", "SQLite"), (b"7z\xbc\xaf'\x1c", "7z"), (bz2.compress(BOOKS), "bzip2"),
    (b"<!DOCTYPE html>\n<html><p>502<br></html>", "HTML"), (b"@book{a,\n title={A}}", "BibTeX"),
    (b'{"error": "no"}', "JSON, but not MARC"), (b'[{"fields": {"a": 1}}]', "JSON, but not MARC"),
    (b"1,Salt,2001\n2,Pepper,2002\n3,Sage,2003\n", "names a title column"),
    (bytes(range(256)) * 9, "binary"), ("Title,Year".encode("utf-16-le"), "UTF-16"),
], ids=range(16))
def test_another_form_is_named_and_gives_no_record(load, db, content, name):
    assert name in load(content, status=1).err
    assert not db.exists()


@pytest.mark.parametrize("content", [
    "Název;Rok\nPříliš žluťoučký;2001\n".encode("cp1250"),
    "TY  - BOOK\nTI  - Příliš žluťoučký\nER  - \n".encode("cp1250"),
    "=245  00$aPříliš žluťoučký\n".encode("cp1250"),
    "000000001 24500 L $$aPříliš žluťoučký\n".encode("cp1250"),
    forms.isis(record("245 00 $aPříliš žluťoučký".encode("cp1250"))),
], ids=["CSV", "RIS", "mrk", "aleph", "isis"])
def test_text_that_is_not_utf_8_needs_its_charset_named(load, db, content):
    assert "--charset" in load(content, status=1).err
    assert not db.exists()
    load(content, "--charset", "windows-1250")
    assert titles(db) == ["Příliš žluťoučký"]


def test_a_long_file_is_converted_whole(load, db):
    names = [f"图书馆学{n}" + "书" * 300 for n in range(600)]
    text = "书名,出版年\n" + "".join(f"{name},2001\n" for name in names)
    assert "line 602 is not valid in gb18030" in load(
        text.encode("gb18030") + b"\xff,\n", "--charset", "gb18030", status=1).err
    load(text.encode("gb18030"), "--charset", "gb18030")
    assert titles(db) == names


def test_a_mangled_isbn_is_named_and_not_searched(load, db):
    done = load("Title,ISBN\nSalt,9.78031E+12\nPepper,306406152\n")
    assert 'input:2: record 1: a spreadsheet has damaged its ISBN, "9.78031E+12"' in done.err
    assert found(db, "isbn=9*") == found(db, "isbn=9780306406157") == ["Pepper"]


@pytest.mark.parametrize("column", ["Barcode", "ISBN", "DOI", "Přír. číslo"])
def test_id_names_a_column(load, db, column):
    load(f"Title,{column}\nOn order,x1\nOther,x2\n", "--id", column)
    assert "1 replaced" in load(f"Title,{column}\nSalt,x1\n", "--id", column).out
    assert titles(db) == ["Salt", "Other"]
    assert f'no column "{column}"' in load("Title,Year\nA,1999\n", "--id", column, status=1).err


def test_a_columns_name_is_no_id_for_marc(load, db):
    assert 'no record has an id in "Barcode"' in load(BOOKS, "--id", "Barcode", status=1).err


def test_id_sys_trusts_alephs_system_number(load, db):
    for own_id, title in ("a", "On order"), ("b", "Salt"):
        load(forms.aleph(book(own_id, title)), "--id", "SYS")
    assert titles(db) == ["Salt"]


@pytest.mark.parametrize("form", WRITERS)
def test_replace_takes_a_whole_file_and_refuses_one_cut_short(load, db, form):
    content = WRITERS[form](BOOKS)
    load(BOOKS + book("b4", "Withdrawn"))
    assert "nothing was loaded" in load(content[:-12], "--replace", status=1).err
    assert len(titles(db)) == 4
    assert "3 already there; 1 deleted" in load(content, "--replace").out


def test_a_packed_file_can_be_a_source(tmp_path):
    (tmp_path / "list.zip").write_bytes(zipped({"list.csv": "Title,Year\nSalt marshes,2001\n"}))
    assert "Salt marshes" in srugate("search", "-s", tmp_path / "list.zip", "date=2001").out


def test_a_letter_split_by_a_subfield_code_is_kept_and_counted(load, db):
    split = xml_record("b", "B").encode().replace(b"B</", b'B</subfield><subfield code="\xc3">'
                                                  b"\x89tudes</")
    done = load(b"<c>%s%s</c>" % (split, xml_record("c", "C").encode()))
    assert "illegal characters or codes: 1, in 1 records" in done.err
    assert titles(db) == ["B$?Études", "C"]


def test_xml_in_an_undeclared_charset_is_not_repaired(load, db):
    assert "encoding=" in load(xml_record("a", "Misérables").encode("latin-1"), status=1).err
    assert not db.exists()


def test_reprints_and_early_years_are_found_by_date(load, db):
    def dated(title, dates, *imprint):
        return record(f"008 260101{dates}xx {'':17}eng d", f"245 00 $a{title}", *imprint)
    load(dated("Swapped", "r18732010", "260    $c2010.") + dated("Sutra", "s0987    ")
         + dated("Facsimile", "r20101873", "260    $c1873."))
    assert sorted(found(db, "date=2010")) == ["Facsimile", "Swapped"]
    assert found(db, "date<2000") == found(db, "date=0987") == ["Sutra"]
    assert found(db, "date>0001 sortBy date")[0] == "Sutra"


def test_non_filing_marks_are_not_shown_and_still_file_the_title(load, db):
    load(book("1", "Chur") + book("2", "<<Das>> Baselbiet") + book("3", "Aarau"))
    load('<r xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>&lt;&lt;Der&gt;&gt; Bund'
         "</dc:title></r>")
    assert found(db, "cql.allRecords=1 sortBy title") == [
        "Aarau", "Das Baselbiet", "Der Bund", "Chur"]
    assert found(db, 'title=="Baselbiet"') == ["Das Baselbiet"]
    assert re.search(r"<nonSort>Das </nonSort>\s*<title>Baselbiet<",
                     srugate("export", "-f", "mods", db).out)
