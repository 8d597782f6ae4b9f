"""srugate backup keeps everything, and gives a store its checksums."""

import os
import sqlite3
from contextlib import closing

import pytest

from support import oai
from support.gateway import srugate
from support.harvester import Harvester, make_like_first_release
from support.marc import numbered, write_marc


def dump(path):
    with closing(sqlite3.connect(path)) as store:
        tables = store.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: store.execute(f"SELECT * FROM {name}").fetchall() for name, in tables}


@pytest.fixture
def db(tmp_path):
    srugate("load", tmp_path / "s.db", write_marc(tmp_path / "in.mrc", numbered("n", 50)))
    return tmp_path / "s.db"


def test_a_backup_in_the_stores_place_has_checksums_and_all_else(db, serve, scripted_sru, tmp_path):
    titles = {"kept": "Kept", "gone": "Gone"}
    server = scripted_sru(answer=oai.repository(
        lambda _: oai.page([oai.entry(*each) for each in titles.items()])))
    harvest = Harvester(tmp_path, f"sqlite:{db}").configure(server.url)
    harvest()
    titles["gone"] = None
    harvest()
    make_like_first_release(harvest.url)
    assert "no checksums" in srugate("check", "-c", harvest.config).out
    db.chmod(0o640)
    gateway = serve({"s": harvest.url})
    before = dump(db)
    assert srugate("backup", db, tmp_path / "new.db").out.endswith("new.db: 51 records\n")
    os.rename(tmp_path / "new.db", db)
    assert dump(db) == before and db.stat().st_mode & 0o777 == 0o640
    assert "0 new, 0 changed, 1 unchanged" in harvest("--full").out
    assert "51 records, no damage found\n" in srugate("check", "-c", harvest.config).out
    assert gateway.found("kept") == ["kept"] and "-gone" in oai.names(gateway)


def test_a_backup_has_what_is_still_in_the_wal(db, tmp_path):
    with closing(sqlite3.connect(db)) as store:
        store.executescript("PRAGMA journal_mode = WAL; UPDATE filing SET title = 'late'")
        srugate("backup", db, tmp_path / "new.db")
    assert dump(tmp_path / "new.db") == dump(db)


def test_a_backup_overwrites_nothing(db):
    before = db.read_bytes()
    assert "not a backup" in srugate("backup", db, db, status=1).err
    assert db.read_bytes() == before


def test_a_damaged_store_gets_no_backup(db, tmp_path):
    with closing(sqlite3.connect(db)) as store:
        store.executescript("DELETE FROM records WHERE id = 3")
    assert "the store is damaged" in srugate("backup", db, tmp_path / "new.db", status=1).err
    assert not (tmp_path / "new.db").exists()
