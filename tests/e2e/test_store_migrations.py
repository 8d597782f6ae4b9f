"""A new store is made by migrating from format 0, and a later format is left alone."""

import sqlite3
from contextlib import closing

import pytest

from support.gateway import srugate
from support.marc import numbered, write_marc


@pytest.fixture
def records(tmp_path):
    return write_marc(tmp_path / "in.mrc", numbered("n", 3))


def read_header(path):
    with closing(sqlite3.connect(path)) as store:
        return [store.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")]


def test_a_database_without_tables_is_brought_to_format_2_once(records, tmp_path):
    db = tmp_path / "s.db"
    db.touch()
    assert read_header(db) == [0, 0]
    assert srugate("load", db, records).out.endswith("3 records loaded\n")
    assert read_header(db) == [int.from_bytes(b"SRUG", "big"), 2]
    assert srugate("load", db, records).out.endswith("3 already there\n")
    assert read_header(db)[1] == 2


@pytest.mark.parametrize("number", [3, -1])
def test_a_format_without_a_migration_is_not_touched(records, tmp_path, number):
    db = tmp_path / "s.db"
    srugate("load", db, records)
    with closing(sqlite3.connect(db)) as store:
        store.execute(f"PRAGMA user_version = {number}")
    before = db.read_bytes()
    refusal = srugate("load", db, records, status=1).err
    assert f"the store has format {number}, and this srugate reads formats up to 2" in refusal
    assert db.read_bytes() == before
