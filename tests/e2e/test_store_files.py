"""An SQLite store's files, while people move, copy, remove and read them."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from support import PATIENCE, PROGRAM, oai, wait_until
from support.documents import saved
from support.faults import Faults, sample, step_after
from support.gateway import ENVIRONMENT, srugate
from support.marc import book, numbered, write_marc

OLD, NEW = numbered("old", 30), numbered("new", 80)
# Their notes cannot be compressed, so the file must grow for them.
MORE = [book(f"more{n}", "Common", "500    $a" + random.Random(n).randbytes(1000).hex(" ", 4))
        for n in range(10)]
FRESH = {"result-reuse": 0}


@pytest.fixture
def load(tmp_path):
    return lambda path, records: srugate("load", path, write_marc(tmp_path / "in.mrc", records))


@pytest.fixture
def db(tmp_path, load):
    (tmp_path / "files").mkdir()
    load(tmp_path / "files/store.db", OLD)
    return tmp_path / "files/store.db"


@pytest.fixture
def new(tmp_path, load):
    load(tmp_path / "new.db", NEW)
    return tmp_path / "new.db"


@pytest.fixture
def faults(fault_library, db):
    return Faults(fault_library, db.parent)


@pytest.fixture
def loading(db, tmp_path):
    """A command that loads MORE."""
    return "load", db, write_marc(tmp_path / "more.mrc", MORE)


def steps_of(faults, command):
    """Leaves the folder as it was."""
    before = {path: path.read_bytes() for path in faults.folder.iterdir()}
    steps = faults.steps(*command)
    restore(faults.folder, before)
    return steps


def restore(folder, files):
    for path in folder.iterdir():
        path.unlink()
    for path, content in files.items():
        path.write_bytes(content)


def kill_after_commit(faults, command):
    steps = steps_of(faults, command)
    faults.run("kill", step_after(steps, "sync store.db-wal", "sync store.db-wal"), *command)
    assert (faults.folder / "store.db-wal").stat().st_size > 100_000


def assert_holds(path, records):
    assert srugate("export", "-f", "marc", path).raw == b"".join(records)
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def with_wal_mode(path):
    """As version 0.1.0 left a store that was being served, and as a copy made during a load is."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return path


def move_in(source, db):
    os.replace(shutil.copy(source, source.with_suffix(".moving")), db)


@pytest.mark.parametrize("put", [move_in, shutil.copyfile], ids=["mv", "cp"])
@pytest.mark.parametrize("in_wal_mode", [False, True])
@pytest.mark.parametrize("kin", ["another", "older", "newer"])
def test_the_wal_of_the_old_store_is_not_replayed(db, new, load, faults, loading, put, in_wal_mode,
                                                  kin):
    records = {"another": NEW, "older": OLD, "newer": OLD + NEW[:10]}[kin]
    if kin != "another":
        shutil.copyfile(db, new)
        load(*(new, NEW[:10]) if kin == "newer" else (db, NEW[:1]))
    kill_after_commit(faults, loading)
    put(with_wal_mode(new) if in_wal_mode else new, db)
    assert_holds(db, records)
    assert os.listdir(db.parent) == ["store.db"]


@pytest.mark.parametrize("is_first", [True, False], ids=["first load", "later load"])
def test_mv_is_safe_whatever_a_killed_load_has_left(db, new, faults, loading, is_first):
    if is_first:
        db.unlink()
    before = {path: path.read_bytes() for path in db.parent.iterdir()}
    steps = steps_of(faults, loading)
    with_hot_journal = [n for n, step in enumerate(steps, 1) if step == "unlink store.db-journal"]
    assert len(with_hot_journal) >= 2
    for step in with_hot_journal + sample(range(1, len(steps) + 1), 2, "mv"):
        restore(db.parent, before)
        faults.run("kill", step, *loading)
        move_in(new, db)
        assert_holds(db, NEW)
        assert db.read_bytes() == new.read_bytes(), step


def test_a_store_that_is_removed_and_loaded_anew_has_nothing_of_the_old(db, load, faults, loading):
    kill_after_commit(faults, loading)
    db.unlink()
    load(db, NEW)
    assert_holds(db, NEW)


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_stores_own_wal_is_kept_when_the_folder_is_moved(db, faults, loading, tmp_path, carry):
    kill_after_commit(faults, loading)
    carry(db.parent, tmp_path / "elsewhere")
    assert_holds(tmp_path / "elsewhere/store.db", OLD + MORE)


def test_another_program_may_take_in_the_wal_of_a_killed_load(db, faults, tmp_path):
    kill_after_commit(faults, ("load", db, write_marc(tmp_path / "one.mrc", NEW[:1])))
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("SELECT 1 FROM records")
    assert os.listdir(db.parent) == ["store.db"]
    assert_holds(db, OLD + NEW[:1])


def commit_as_version_0_1_0_and_die(path):
    """Deletes the last record of OLD, in the -wal only, and with no new stamp in `about`."""
    script = """PRAGMA journal_mode = WAL; BEGIN; DELETE FROM records WHERE own_id = 'old30';
        DELETE FROM filing WHERE id = 30;
        UPDATE about SET last_change = last_change + 1;
        INSERT INTO commits(last_change) SELECT last_change FROM about; COMMIT"""
    subprocess.run([sys.executable, "-c", "import os, sqlite3, sys; open = sqlite3.connect("
                    "sys.argv[1]); open.executescript(sys.argv[2]); os._exit(0)", path, script],
                   check=True)


def test_a_wal_without_stamps_is_replayed_only_on_the_state_that_it_follows(db, tmp_path):
    older = with_wal_mode(shutil.copy(db, tmp_path / "older.db"))
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("UPDATE about SET last_change = 40;"
                                 "INSERT INTO commits VALUES (40, 1)")
    commit_as_version_0_1_0_and_die(db)
    assert_holds(shutil.copytree(db.parent, tmp_path / "copy") / "store.db", OLD[:-1])
    os.replace(older, db)
    assert_holds(db, OLD)


@pytest.mark.parametrize("put", [move_in, shutil.copyfile], ids=["mv", "cp"])
def test_a_load_whose_store_is_replaced_fails_and_harms_nothing(db, new, faults, loading, put):
    before = {db: db.read_bytes()}
    steps = steps_of(faults, loading)
    # No program can keep cp from a file between its look at that file and its next write.
    in_wal = [n for n, step in enumerate(steps[:steps.index("unlink store.db-shm")], 1)
              if step == "write store.db-wal" or (put is move_in and step.endswith(".db"))]
    for step in sample(in_wal, 3, put.__name__):
        restore(db.parent, before)
        done = faults.run_with(step, lambda: put(new, db), *loading)
        assert done.returncode == 1 and "was replaced" in done.err and not done.out, step
        assert os.listdir(db.parent) == ["store.db"]
        assert_holds(db, NEW)


@pytest.mark.parametrize("put", [move_in, shutil.copyfile], ids=["mv", "cp"])
@pytest.mark.parametrize("in_wal_mode", [False, True])
def test_a_server_in_mid_harvest_leaves_the_new_store_whole(db, new, load, serve, scripted_sru, put,
                                                            in_wal_mode):
    may_go_on = threading.Event()

    def lists(asked):
        if "resumptionToken" not in asked:
            return oai.page([oai.entry("h1", "Common and harvested")], "next")
        may_go_on.wait(PATIENCE)
        return oai.page([oai.entry("h2", "Common and too late")])
    source = {"url": f"sqlite:{db}", "every": "1h",
              "harvest": scripted_sru(answer=oai.repository(lists)).url}
    gateway = serve({"s": source}, limits=FRESH)
    wait_until(lambda: gateway.search("common").total == len(OLD) + 1)
    assert "31 records, no damage found\n" in srugate("check", "-c", gateway.config).out
    put(with_wal_mode(new) if in_wal_mode else new, db)
    assert gateway.search("common").total == len(NEW)
    if put is move_in:
        load(db, MORE)
    may_go_on.set()
    wait_until(lambda: "was replaced" in gateway.log.read_text())
    if put is not move_in:
        load(db, MORE)
    assert gateway.search("common").total == len(NEW + MORE)
    gateway.__exit__()
    assert_holds(db, NEW + MORE)


@pytest.mark.parametrize("put", [os.rename, shutil.copyfile])
@pytest.mark.parametrize("reply", [oai.page([oai.entry("h2", "Late")]), oai.error("badArgument")],
                         ids=["page", "error"])
def test_a_harvest_does_not_note_its_failure_in_the_new_store(db, new, scripted_sru, tmp_path, put,
                                                              reply):
    before = new.read_bytes()

    def lists(_):
        put(new, db)
        return reply
    source = {"url": f"sqlite:{db}", "harvest": scripted_sru(answer=oai.repository(lists)).url}
    config = saved(tmp_path / "c.yaml", json.dumps({"sources": {"s": source}}))
    srugate("harvest", "-c", config, status=1)
    assert db.read_bytes() == before


def test_an_idle_server_sees_a_store_of_the_same_size_copied_over(db, load, serve, tmp_path):
    load(tmp_path / "twin.db", numbered("own", 30))
    gateway = serve({"s": f"sqlite:{db}"}, limits=FRESH)
    assert gateway.search("common").ids[0] == "old1"
    shutil.copyfile(tmp_path / "twin.db", db)
    assert gateway.search("common").ids[0] == "own1"


def test_a_load_that_cannot_reach_the_file_fails_and_says_where_the_rest_is(db, faults, loading):
    steps = steps_of(faults, loading)
    done = faults.run("full", step_after(steps, *["sync store.db-wal"] * 3), *loading)
    assert done.returncode == 1 and not done.out
    assert f"saved in {db}-wal" in done.err and "disk is full" in done.err
    assert_holds(shutil.copy(db, db.parent.parent / "copy.db"), OLD)
    assert "10 already there" in srugate(*loading).out
    assert os.listdir(db.parent) == ["store.db"]
    assert_holds(db, OLD + MORE)


def test_a_load_beside_a_stalled_export_and_a_server_leaves_one_file(db, load, serve, tmp_path):
    long = [book(f"long{n}", "Long", "500    $a" + "note " * 1500) for n in range(40)]
    load(db, long)
    gateway = serve({"s": f"sqlite:{db}"}, limits=FRESH)
    with subprocess.Popen([PROGRAM, "export", "-f", "marc", db], stdout=subprocess.PIPE,
                          env=ENVIRONMENT) as export:
        first = export.stdout.read(1)
        assert gateway.search("common").total == len(OLD)
        load(db, MORE)
        assert os.listdir(db.parent) == ["store.db"]
        assert_holds(shutil.copy(db, tmp_path / "copy.db"), OLD + long + MORE)
        assert gateway.search("common").total == len(OLD + MORE)
        assert export.poll() is None
        assert first + export.stdout.read() == b"".join(OLD + long)
    assert export.returncode == 0


def test_a_load_waits_for_another_programs_transaction_and_searches_do_not(db, serve, loading):
    gateway = serve({"s": f"sqlite:{db}"}, limits=FRESH)
    with closing(sqlite3.connect(db)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM records")
        with subprocess.Popen([PROGRAM, *loading], env=ENVIRONMENT) as loader:
            wait_until(lambda: f"WRITE {loader.pid} " in Path("/proc/locks").read_text())
            assert gateway.search("common").total == len(OLD)
            assert loader.poll() is None
            reader.rollback()
    assert loader.returncode == 0
    assert_holds(db, OLD + MORE)


def test_a_long_read_gives_way_to_a_load(db, loading):
    # It has no end as long as the store has neither a -wal nor the new records.
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("""DROP TABLE documents;
            CREATE VIEW documents(record, place, location, sha256) AS WITH RECURSIVE endless(n) AS (
                SELECT 0 UNION ALL SELECT n - 1 FROM endless WHERE (SELECT last_id FROM about) = 30
                AND (SELECT journal_mode FROM pragma_journal_mode) <> 'wal')
            SELECT max(n), NULL, NULL, NULL FROM endless""")
    with subprocess.Popen([PROGRAM, "verify", db], env=ENVIRONMENT) as reader:
        try:
            wait_until(lambda: f"READ {reader.pid} " in Path("/proc/locks").read_text())
            srugate(*loading)
            assert reader.wait(PATIENCE) == 0
        finally:
            reader.kill()


def test_searches_see_whole_stores_through_loads_and_replacements(db, new, load, serve):
    gateway = serve({"s": f"sqlite:{db}"}, limits=FRESH)
    is_over = threading.Event()

    def search():
        totals = set()
        while not is_over.is_set():
            reply = gateway.search("*ommon", count=0)
            totals.add(reply.message or reply.total)
        return totals
    with ThreadPoolExecutor() as pool:
        searchers = [pool.submit(search) for _ in range(3)]
        try:
            for _ in range(3):
                load(db, MORE)
                move_in(new, db)
        finally:
            is_over.set()
    assert set().union(*(each.result() for each in searchers)) <= {30, 40, 80, 90}
    assert_holds(db, NEW)


@pytest.fixture
def stranger():
    """A folder, and a way to run srugate as a user who may only read it."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        program = shutil.copy(PROGRAM, folder)

        def run(*arguments, status=0):
            done = subprocess.run([program, *arguments], user="nobody", cwd="/",
                                  capture_output=True, env={**ENVIRONMENT, "TMPDIR": "/tmp"})
            assert done.returncode == status, done.stderr
            return done
        yield folder, run


def test_a_user_who_may_not_write_reads_the_store_in_any_state(db, new, faults, loading, stranger):
    folder, run = stranger

    def export(path):
        return run("export", "-f", "marc", path).stdout
    kill_after_commit(faults, loading)
    shutil.copytree(db.parent, folder / "files")
    path = folder / "files/store.db"
    assert export(path) == b"".join(OLD + MORE)
    for prepare in (lambda same: same, with_wal_mode):
        shutil.copyfile(prepare(new), path)
        assert export(path) == b"".join(NEW)
    (folder / "open").mkdir()
    (folder / "open").chmod(0o777)
    assert export(shutil.copy(new, folder / "open")) == b"".join(NEW)
    assert os.listdir(folder / "open") == ["new.db"]


def test_a_folder_that_is_closed_to_the_user_is_named_as_the_cause(db, stranger):
    folder, run = stranger

    def refusal(*arguments):
        return run(*arguments, status=1).stderr.decode()
    assert "cannot create a file in its folder: Permission denied" in refusal(
        "load", folder / "new.db", write_marc(folder / "a.mrc", OLD))

    (folder / "private").mkdir(0o700)
    assert "cannot open the store: Permission denied" in refusal(
        "export", shutil.copy(db, folder / "private"))

    with closing(sqlite3.connect(folder / "table.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t(id, title)")
    assert "in WAL mode, SQLite must create files in its folder: Permission denied" in refusal(
        "probe", f"sqlite:{folder}/table.db")


def test_a_store_that_another_program_has_changed_is_sound_but_has_no_checksums(db, load, tmp_path):
    config = saved(tmp_path / "c.yaml", json.dumps({"sources": {"s": f"sqlite:{db}"}}))
    assert "store s: 30 records, no damage found\n" in srugate("check", "-c", config).out
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("UPDATE filing SET title = 'x' || title")
    load(db, MORE)
    assert "40 records, no damage found (its pages have no" in srugate("check", "-c", config).out
