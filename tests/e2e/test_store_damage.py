"""A damaged store gives the right answer or an error, and costs only itself.

A few blocks are tried, which SEED chooses. ALL_STEPS=1 tries every one.
"""

import json
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from support import wait_until
from support.documents import saved, web_page
from support.faults import sample
from support.gateway import srugate
from support.marc import book, numbered, write_marc

BLOCK, PAGE = 4096, 16384
LIMITS = {"result-reuse": 0, "source-failures": 1000, "oai-page": 1000}
QUERIES = ["common", "common sortBy title", "title=word7*", "date>1949", "rec.identifier=b77",
           "*ord2"]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    records = [book(f"b{n}", f"Common word{n} of {n * 7919}", f"100 1  $aAuthor {n}",
                    *["500    $a" + f"note{n} " * 900] * (3 if n % 100 == 0 else 0),
                    year=str(1900 + n % 100)) for n in range(250)]
    srugate("load", folder / "store.db", write_marc(folder / "in.mrc", records))
    return folder / "store.db"


@pytest.fixture
def db(sound, tmp_path):
    return shutil.copy(sound, tmp_path / "store.db")


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def answers(gateway):
    """None stands for an error."""
    def search(query):
        reply = gateway.search(query, count=250 if query == "common" else 10)
        return None if reply.diagnostics else (reply.total, [hit.marc for hit in reply.hits])

    def scan(clause):
        reply = gateway.scan(clause, maximumTerms=100)
        return None if reply.diagnostics else reply.terms

    def harvest(query):
        reply = gateway.request("GET", "/oai/s?metadataPrefix=oai_dc&verb=" + query)
        return re.sub("<responseDate>.*?<", "", reply.text) if reply.status_code == 200 else None
    return [*map(search, QUERIES), scan("title=word1"), scan('creator=="author"'),
            harvest("ListIdentifiers&set=kind-book"), harvest("ListRecords")]


@pytest.mark.parametrize("harm", ["zeroed", "garbled", "one bit", "zeroed without checksums"])
def test_a_damaged_block_gives_an_error_or_the_right_answer(db, serve, harm):
    if "without" in harm:
        change(db, "PRAGMA user_version = 2")
    gateway = serve({"s": f"sqlite:{db}"}, limits=LIMITS)
    whole, right = db.read_bytes(), answers(gateway)
    exported = srugate("export", "-f", "marc", db).raw
    assert None not in right and right[0][0] == right[1][0] == 250
    in_use = [at for at in range(0, len(whole), BLOCK) if any(whole[at:at + BLOCK - 8])]
    for at in sample(in_use, 2, harm):
        generator = random.Random(at)
        block = bytearray(whole[at:at + BLOCK] if harm == "one bit" else
                          generator.randbytes(BLOCK) if harm == "garbled" else BLOCK)
        if harm == "one bit":
            block[generator.randrange(BLOCK)] ^= 1 << generator.randrange(8)
        db.write_bytes(whole[:at] + block + whole[at + BLOCK:])
        found = answers(gateway)
        assert all(now in (None, before) for now, before in zip(found, right)), at
        done = srugate("export", "-f", "marc", db, status=(0, 1))
        assert done.returncode == 1 or done.raw == exported, at
        # A file's header and its checksum can be changed as another program would change them.
        is_certain = "without" not in harm and not (harm == "one bit" and at < PAGE)
        must_fail = is_certain or None in found or done.returncode
        srugate("check", "-c", gateway.config, status=1 if must_fail else (0, 1))


def test_a_search_that_meets_damage_says_so_and_logs_it(db, serve):
    gateway = serve({"s": f"sqlite:{db}"}, limits=LIMITS)
    whole = db.read_bytes()
    with closing(sqlite3.connect(db)) as connection:
        (page,), = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'filing'")
    db.write_bytes(whole[:page * PAGE - BLOCK] + bytes(BLOCK) + whole[page * PAGE:])
    assert gateway.search("common").total == 250
    assert f"the store is damaged (page {page} " in gateway.search("common sortBy title").message
    assert "the store is damaged" in gateway.log.read_text()
    assert "only in its index" in srugate("check", "-c", gateway.config, status=1).err


DISAGREEMENTS = [
    ("DELETE FROM filing WHERE id = 3", "common sortBy title", '"filing" and "records" disagree'),
    ("UPDATE records SET data = (SELECT data FROM records WHERE id = 4) WHERE id = 3", "common",
     "the bytes of record 3"),
    ("DELETE FROM records WHERE id = 3", "common", '"records" disagree on 1 of'),
    ("DELETE FROM words WHERE rowid = 3", None, '"words" and "records" disagree'),
    ("DELETE FROM postings WHERE term = 'nword3'", None, '"postings" and "words" disagree'),
    ("DELETE FROM kinds WHERE id = 3", None, '"kinds" and "records" disagree'),
    ("DELETE FROM facets WHERE id = 3", None, '"facets" and "records" disagree'),
    ("DELETE FROM members WHERE change = 3", None, '"members" lacks items'),
    ("UPDATE about SET last_id = 1", None, 'counters in "about"'),
]


@pytest.mark.parametrize("kind, script, query, finding", [
    *(("sqlite", *each) for each in DISAGREEMENTS),
    *(("postgresql", *each) for each in DISAGREEMENTS[:2] + DISAGREEMENTS[4:5])],
    ids=range(12))
def test_check_finds_tables_that_disagree(request, tmp_path, kind, script, query, finding):
    database = request.getfixturevalue(kind).new()
    srugate("load", database.url, write_marc(tmp_path / "in.mrc", numbered("n", 5)))
    database.run("SET search_path = srugate;" * (kind == "postgresql") + script)
    config = saved(tmp_path / "c.yaml", json.dumps({"sources": {"s": database.url}}))
    report = srugate("check", "-c", config, status=1).err
    assert finding in report
    if query:
        assert "the store is damaged" in srugate("search", "-c", config, query, status=1).err
    is_in_index = not re.search("records|members|about", script)
    assert ('"srugate reindex" mends' in report) == is_in_index
    srugate("reindex", database.url, status=0 if is_in_index else 1)
    srugate("check", "-c", config, status=0 if is_in_index else 1)


def zero_first_page(db, table):
    with closing(sqlite3.connect(db)) as connection:
        (page,), = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table])
    with open(db, "r+b") as file:
        os.pwrite(file.fileno(), bytes(PAGE), (page - 1) * PAGE)


def test_reindex_mends_damaged_pages_of_the_index_under_a_server(db, serve, tmp_path):
    gateway = serve({"s": f"sqlite:{db}"}, limits=LIMITS,
                    urn={"country": "CZ", "prefix": "nk", "register": f"sqlite:{db}"})

    def give_urn(name):
        return srugate("describe", "-c", gateway.config, "--urn", "serial",
                       saved(tmp_path / "a.html", web_page(("DC.title", name)))).out
    give_urn("First")
    right = answers(gateway)
    db.chmod(0o640)
    zero_first_page(db, "postings")
    assert '"srugate reindex" mends' in srugate("check", "-c", gateway.config, status=1).err
    assert "store.db.old" in srugate("reindex", db).err
    assert "250 records, no damage found\n" in srugate("check", "-c", gateway.config).out
    assert answers(gateway) == right and db.stat().st_mode & 0o777 == 0o640
    assert re.search(r"nk\d{4}1001", give_urn("Second"))


def test_reindex_leaves_a_store_with_other_damage_as_it_is(db):
    zero_first_page(db, "documents")
    before = db.read_bytes()
    assert "put a backup in its place" in srugate("reindex", db, status=1).err
    assert db.read_bytes() == before


def test_check_compares_the_full_text_index_with_its_text(db, tmp_path):
    change(db, "UPDATE words SET keys = '_ other _' WHERE rowid = 3")
    config = saved(tmp_path / "c.yaml", json.dumps({"sources": {"s": f"sqlite:{db}"}}))
    assert "the store is damaged" in srugate("check", "-c", config, status=1).err


def test_an_export_names_a_record_whose_bytes_have_changed_and_gives_the_rest(db):
    change(db, "UPDATE records SET data = CAST(replace(data, 'Common', 'Cannon') AS BLOB)"
               " WHERE own_id = 'b3'")
    done = srugate("export", "-f", "marc", db, status=1)
    assert '"b3" is skipped: the store is damaged' in done.err
    assert done.raw.count(b"\x1d") == 249 and b"Cannon" not in done.raw


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_an_export_gives_what_is_left_and_fails_if_records_are_missing(request, tmp_path, kind):
    database = request.getfixturevalue(kind).new()
    srugate("load", database.url, write_marc(tmp_path / "in.mrc", numbered("n", 10)))
    database.run("SET search_path = srugate;" * (kind == "postgresql")
                 + "DELETE FROM records WHERE id IN (1, 5, 10)")
    done = srugate("export", "-f", "marc", database.url, status=1)
    assert "the store is damaged (only 7 of its 10 records" in done.err
    assert done.raw.count(b"\x1d") == 7


def test_an_export_gives_every_record_though_it_cannot_count_them(db):
    with closing(sqlite3.connect(db)) as connection, open(db, "r+b") as file:
        for page, in connection.execute(
                "SELECT rootpage FROM sqlite_schema WHERE tbl_name = 'filing'").fetchall():
            os.pwrite(file.fileno(), bytes(PAGE), (page - 1) * PAGE)
    done = srugate("export", "-f", "marc", db, status=1)
    assert "records may be missing" in done.err and done.raw.count(b"\x1d") == 250


@pytest.mark.parametrize("length, cause", [
    (-100, "is damaged"), (5 * PAGE, "is damaged"), (50, "is damaged"), (0, "is empty"),
    (None, "no such store")])
def test_a_truncated_store_is_down_until_it_is_mended(db, sound, serve, store, length, cause):
    if length is None:
        db.unlink()
    else:
        os.truncate(db, length % db.stat().st_size)
    gateway = serve({"bad": f"sqlite:{db}", "good": store(*numbered("g", 5))}, limits=LIMITS)
    assert re.search(f'"bad" is down: .*{cause}', gateway.log.read_text())
    reply = gateway.search("common")
    assert reply.total == 5 and reply.states["good"] == "ok" and reply.states["bad"] != "ok"
    assert cause in srugate("check", "-c", gateway.config, status=1).err
    assert "has reloaded" in gateway.reload(timeout=30)
    shutil.copy(sound, db)
    wait_until(lambda: gateway.search("common").total == 255)


def test_describe_replaces_nothing_in_a_store_that_it_cannot_read(db, tmp_path):
    os.truncate(db, 5 * PAGE)
    config = saved(tmp_path / "c.yaml", json.dumps({
        "sources": {"s": f"sqlite:{db}"},
        "urn": {"country": "CZ", "prefix": "nk", "register": "sqlite:urns.db"}}))
    done = srugate("describe", "-c", config, "--urn", "serial", "--into", "s",
                   saved(tmp_path / "a.html", web_page(("DC.title", "A"))), status=1)
    assert "the store is damaged" in done.err and not (tmp_path / "urns.db").exists()


def test_check_finds_damage_in_the_register_of_urns(db, tmp_path):
    config = saved(tmp_path / "c.yaml", json.dumps({
        "sources": {"s": f"sqlite:{db}"},
        "urn": {"country": "CZ", "prefix": "nk", "register": "sqlite:urns.db"}}))
    srugate("describe", "-c", config, "--urn", "serial",
            saved(tmp_path / "a.html", web_page(("DC.title", "A"))))
    register = tmp_path / "urns.db"
    register.write_bytes(register.read_bytes().replace(b"1000", b"1009"))
    assert "register of URNs: the store is dam" in srugate("check", "-c", config, status=1).err
