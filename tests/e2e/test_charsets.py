"""Text is right, or the failure says how to name its charset."""

import json
import sqlite3

import pytest
import yaml

from support.gateway import srugate
from support.loading import titles
from support.marc import numbered, record, write_marc
from support.servers import Zebra


def marc21(id, title, coding=" "):
    return record(f"001 {id}", b"245 00 $a" + title, coding=coding)


def unimarc(id, title, declared="0103", language="fre"):
    return record(f"001 {id}", f"100    $a20010203d1999    m  y0{language}y{declared}    ba",
                  b"200 1  $a" + title, coding=" ")


MISERABLES = marc21("m", "Les misérables".encode("latin-1"))
# As Latin-1 this would be "Bedérich", so by itself it shows nothing.
BEDRICH = marc21("b", b"Bed\xe9rich Smetana")
STRAY = record("001 n", "245 00 $aBe bop", b"505 0  $aI\xe1ll go -- It\xe1s you", coding=" ")
MARC8 = {b"Caf\xe2e": "Café", b"Dvo\xe9r\xe2ak": "Dvořák", b"\xe9Capek": "Čapek",
         b"M\xe8uller": "Müller", b"Espa\xe4na": "España", b"K\xb2benhavn": "København",
         b"Fran\xf0cois": "François", b"Sofi\xebi\xeca": "Sofii͡a", b"\xb94.95": "£4.95",
         b"Cuppirama\xf2niya\xf6n": "Cuppiramaṇiyan̲", b"\xf6K\xf6h\xe5an": "K̲h̲ān",
         b"B\xe5a\xf2hi\xf6s": "Bāḥis̲", b"\xe9Capek, Ha\xe9sek": "Čapek, Hašek",
         b"Qur\xae\xe5an": "Qurʼān", b"\x1b(NmIR\x1b(B \xb1": "Мир ł"}
SURE = [marc21(f"s{n}", title) for n, title in enumerate(MARC8)]
OTHERS = [("latin-1", "Les misérables"), ("latin-1", "Länder"), ("latin-1", "España"),
          ("latin-1", "São Paulo"), ("latin-1", "Noël"), ("cp1252", "Women’s work"),
          ("cp1250", "Válka s mloky"), ("iso-8859-2", "Babička"), ("cp1251", "Война и мир"),
          ("latin-1", "Rig-Véda"), ("latin-1", "Napoléon"), ("latin-1", "Musées"),
          ("gb18030", "红楼梦研究"), ("big5", "中國圖書館學")]


@pytest.mark.parametrize("charset, title, make", [
    *((*other, make) for other in OTHERS for make in (marc21, unimarc)),
    ("latin-1", "Les misérables", lambda *given: marc21(*given, coding="a")),
    ("latin-1", "Études économiques", lambda *given: unimarc(*given, "50  ")),
    ("latin-1", "Périodiques", unimarc),
    ("cp1251", "Война и мир", lambda *given: unimarc(*given, "0102", "rus")),
    ("big5", "中國文化史大要", lambda *given: unimarc(*given, "0110", "chi"))])
def test_another_charset_is_refused_until_it_is_named(tmp_path, charset, title, make):
    file = write_marc(tmp_path / "in.mrc", [*numbered("t", 3), make("x", title.encode(charset))])
    db = tmp_path / "s.db"
    done = srugate("load", db, file, status=1)
    assert "record 4 is skipped" in done.err and "--charset" in done.err
    assert len(titles(db)) == 3
    srugate("load", "--charset", charset.replace("latin-1", "latin1"), db, file)
    assert titles(db)[3:] == [title]


@pytest.mark.parametrize("title", MARC8)
def test_one_marc8_record_loads_whatever_its_leader_says(tmp_path, title):
    file = write_marc(tmp_path / "in.mrc", [marc21("x", title, "a")])
    assert srugate("load", tmp_path / "s.db", file).err == ""
    assert titles(tmp_path / "s.db") == [MARC8[title]]


def test_an_unsure_record_is_believed_in_a_file_of_marc8(tmp_path):
    file = write_marc(tmp_path / "in.mrc", [BEDRICH, *SURE])
    assert srugate("load", tmp_path / "s.db", file).err == ""
    assert titles(tmp_path / "s.db") == ["Bedřich Smetana", *MARC8.values()]


@pytest.mark.parametrize("marc, title", [
    (BEDRICH, "Bedřich Smetana"), (STRAY, "Be bop"), (marc21("x", b"Ha\xe9sek"), "Hašek"),
    (marc21("x", b"Pre\xe2face"), "Pref́ace")], ids=["Bedřich", "stray", "Hašek", "late accent"])
def test_a_doubtful_record_alone_is_loaded_with_a_warning(tmp_path, marc, title):
    file = write_marc(tmp_path / "in.mrc", [marc])
    warning = srugate("load", tmp_path / "s.db", file).err
    assert "check record 1" in warning and "--charset" in warning
    assert titles(tmp_path / "s.db") == [title]
    assert srugate("load", "--charset", "marc-8", tmp_path / "s.db", file).err == ""


def test_a_note_in_another_charset_is_more_than_a_stray_byte(tmp_path):
    file = write_marc(tmp_path / "in.mrc", [record(
        "001 n", "245 00 $aParis", "520    $aAprès la fête".encode("latin-1"), coding=" ")])
    assert "its field 520" in srugate("load", tmp_path / "s.db", file, status=1).err


def test_a_majority_of_marc8_does_not_vouch_for_the_rest_of_a_file(tmp_path):
    french = [marc21(f"l{n}", title.encode("latin-1"))
              for n, title in enumerate(["Les misérables", "Poésie"])]
    file = write_marc(tmp_path / "in.mrc", [*SURE[:7], *french, *SURE[7:]])
    done = srugate("load", tmp_path / "s.db", file, status=1)
    assert "2 skipped" in done.out and "--charset" in done.err
    assert titles(tmp_path / "s.db") == list(MARC8.values())


def test_a_rare_record_in_another_charset_is_loaded_and_named(tmp_path):
    file = write_marc(tmp_path / "in.mrc", [*numbered("t", 20), *SURE, MISERABLES])
    warning = srugate("load", tmp_path / "s.db", file).err
    assert f"check record {21 + len(SURE)}: its field 245" in warning and "--charset" in warning


def test_what_looks_like_marc8_by_chance_is_refused_with_the_rest_of_its_file(tmp_path):
    french = ["Les misérables", "Poésie", "Le père Goriot"]
    file = write_marc(tmp_path / "in.mrc", [*numbered("t", 1), *(
        marc21(n, title.encode("latin-1")) for n, title in enumerate(french))])
    done = srugate("load", tmp_path / "s.db", file, status=1)
    assert "3 skipped" in done.out and done.err.count("\n") == 1


def test_another_charset_is_noticed_after_many_records_of_marc8(tmp_path):
    file = write_marc(tmp_path / "in.mrc", [
        *(marc21(n, b"Caf\xe2e") for n in range(300)),
        *(marc21(f"l{n}", "Café noir".encode("latin-1")) for n in range(300))])
    assert "--charset" in srugate("load", tmp_path / "s.db", file, status=1).err


def test_a_file_is_served_only_with_its_charset(serve, tmp_path):
    file = write_marc(tmp_path / "in.mrc", [*numbered("t", 3), MISERABLES])
    (tmp_path / "bad.yaml").write_text(json.dumps({"sources": {"f": str(file)}}))
    done = srugate("search", "-c", tmp_path / "bad.yaml", "common", status=1)
    assert "set the source's charset" in done.err
    assert serve({"f": {"url": str(file), "charset": "cp1252"}}).found("miserables") == ["m"]


def test_an_authority_file_in_another_charset_is_refused(tmp_path):
    write_marc(tmp_path / "names.mrc", [record("100 1  $aMérimée".encode("latin-1"), kind="z ")])
    config = tmp_path / "c.yaml"
    config.write_text(json.dumps({"sources": {"t": "z3950://127.0.0.1:9/t"},
                                  "describe": {"authorities": ["names.mrc"]}}))
    assert "does not look like MARC-8" in srugate("check", "-c", config, status=1).err


def test_a_record_that_is_already_stored_is_not_questioned(serve, tmp_path):
    db = tmp_path / "s.db"
    srugate("load", "--charset", "marc-8", db, write_marc(tmp_path / "in.mrc", [BEDRICH]))
    with sqlite3.connect(db) as connection:
        connection.execute("UPDATE records SET charset = NULL")
    connection.close()
    assert titles(db) == ["Bedřich Smetana"]
    assert serve({"s": f"sqlite:{db}"}).found("bedrich") == ["b"]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    folder = tmp_path_factory.mktemp("charsets")
    with Zebra(folder / "zebra",
               latin=write_marc(folder / "latin.mrc", [marc21("a", b"Les amis"), MISERABLES]),
               marc8=write_marc(folder / "marc8.mrc", [
                   BEDRICH, STRAY, MISERABLES,
                   *(marc21(n, b"Smetana " + t) for n, t in enumerate(MARC8))])) as zebra:
        yield zebra


def test_a_target_in_another_charset_is_reported(serve, catalogue):
    gateway = serve({"unset": catalogue.url("latin"),
                     "set": {"url": catalogue.url("latin"), "charset": "cp1252"}})
    reply = gateway.search("les", "unset")
    assert reply.ids == ["a"] and reply.sources["unset"].get("skipped") == "1"
    assert "set the source's charset" in reply.sources["unset"].text
    assert gateway.search("les", "set").hits[1].marc[1] == "245 00 $aLes misérables"


@pytest.mark.parametrize("earlier", ["smetana", "les"])
def test_each_record_of_a_target_is_judged_alone(serve, catalogue, earlier):
    gateway = serve({"z": catalogue.url("marc8")})
    gateway.search(earlier, count=50)
    for id, title in enumerate(MARC8.values()):
        reply = gateway.search(f"rec.id={id}")
        assert reply.hits[0].marc[1] == f"245 00 $aSmetana {title}"
        assert not reply.sources["z"].text

    reply = gateway.search("rec.id=b")
    assert reply.hits[0].marc[1] == "245 00 $aBedřich Smetana"
    assert "set the source's charset" in reply.sources["z"].text

    reply = gateway.search("bop")
    assert reply.ids == ["n"] and reply.sources["z"].get("repairs") == "1"

    reply = gateway.search("smetana or les", count=50)
    assert len(reply.ids) == 1 + len(MARC8) and "m" not in reply.ids
    assert reply.sources["z"].get("skipped") == "1"


def test_the_command_line_names_the_charset_for_a_doubtful_record(catalogue):
    done = srugate("search", "-s", catalogue.url("marc8"), "-f", "json", "rec.id=b")
    found = json.loads(done.raw)
    assert found["complete"] and "charset" in found["sources"][0]["message"]
    assert "set the source's charset" in done.err


@pytest.fixture
def table(sqlite):
    def create(*records, **settings):
        database = sqlite.new()
        with sqlite3.connect(sqlite.folder / database.name) as connection:
            connection.execute("CREATE TABLE t(id INTEGER, marc BLOB)")
            connection.executemany("INSERT INTO t VALUES (?, ?)", enumerate(records))
        connection.close()
        return database.source("t", marc="marc", **settings)
    return create


def test_a_marc_column_in_another_charset_is_reported(serve, table):
    records = marc21("a", b"Les amis"), MISERABLES
    gateway = serve({"unset": table(*records), "set": table(*records, charset="cp1252"),
                     "marc8": table(BEDRICH, *SURE)})
    reply = gateway.search("les", "unset")
    assert reply.ids == ["0"] and "set the source's charset" in reply.sources["unset"].text
    assert "set the source's charset" in gateway.search("miserables", "unset").message
    assert gateway.found("miserables", "set") == ["1"]
    assert gateway.found("bedrich", "marc8") == ["0"]


def test_a_mirror_does_not_store_a_marc_column_in_another_charset(table, tmp_path):
    config = tmp_path / "mirror.yaml"
    config.write_text(json.dumps({"sources": {"t": table(marc21("a", b"Les amis"), MISERABLES),
                                              "s": {"url": "sqlite:s.db", "harvest": "t"}}}))
    assert "set the source's charset" in srugate("harvest", "-c", config).err
    assert titles(tmp_path / "s.db") == ["Les amis"]


def test_a_mirror_names_a_doubtful_row(table, tmp_path):
    config = tmp_path / "mirror.yaml"
    config.write_text(json.dumps({"sources": {"t": table(BEDRICH),
                                              "s": {"url": "sqlite:s.db", "harvest": "t"}}}))
    assert "check row 0" in srugate("harvest", "-c", config).err
    assert titles(tmp_path / "s.db") == ["Bedřich Smetana"]


def probed(target):
    text = srugate("probe", target.url()).out
    (entry,) = yaml.safe_load(text)["sources"].values()
    return entry.get("charset"), text


def test_probe_leaves_marc8_alone_despite_its_typing_errors(scripted):
    errors = [marc21(f"e{n}", title) for n, title in enumerate([b"Don\xe1t", b"Giv\xe2von \xd0"])]
    charset, text = probed(scripted(SURE + errors))
    assert charset is None and "guess" not in text


def test_probe_writes_a_doubtful_guess_as_a_comment(scripted):
    charset, text = probed(scripted([*numbered("t", 5), MISERABLES]))
    assert charset is None and "# charset: " in text


def test_a_real_marc8_catalogue_is_probed_and_served_as_marc8(serve, data, tmp_path):
    with Zebra(tmp_path / "zebra", data.parent / "tools/zebra-target",
               uva=data / "marc21/libraries/uva-2000.mrc") as zebra:
        assert "charset:" not in srugate("probe", zebra.url("uva")).out
        reply = serve({"z": zebra.url("uva")}).search("the", count=1000)
        assert len(reply.hits) > 500 and reply.sources["z"].get("skipped") is None


def test_a_record_with_many_garbled_places_is_wrong_whatever_else_it_has(tmp_path):
    """In EUC-KR each Cyrillic letter begins with the code of MARC-8's Ơ."""
    title = "Преступление и наказание : роман в шести частях с эпилогом".encode("euc-kr")
    file = write_marc(tmp_path / "r.mrc", [marc21("r", title)])
    assert "--charset" in srugate("load", tmp_path / "s.db", file, status=1).err


@pytest.mark.parametrize("charset, title", [("iso-2022-jp", "源氏物語"),
                                            ("iso-2022-kr", "한국의 역사")])
def test_a_seven_bit_charset_is_used_when_it_is_named(tmp_path, charset, title):
    file = write_marc(tmp_path / "r.mrc", [marc21("a", title.encode(charset)),
                                           marc21("b", "Čapek".encode())])
    assert "--charset" in srugate("load", tmp_path / "other.db", file, status=1).err
    srugate("load", "--charset", charset, tmp_path / "s.db", file)
    assert titles(tmp_path / "s.db") == [title, "Čapek"]
