"""A writer waits for its turn at a store for as long as the other writers are taking theirs."""

import re
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from support import PATIENCE, PROGRAM, wait_until
from support.gateway import ENVIRONMENT, srugate
from support.loading import titles
from support.marc import book, write_marc

LOCK_TIMEOUT = 5


def start_load(url, file):
    return subprocess.Popen([PROGRAM, "load", url, file], env=ENVIRONMENT)


def await_further_tries(load):
    """It sleeps between its tries for SQLite's lock."""
    def sleeps():
        return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)",
                             Path(f"/proc/{load.pid}/status").read_text())[1])
    before = sleeps()
    wait_until(lambda: load.poll() is not None or sleeps() > before + 200)


def load_behind_sqlite_writers(url, file):
    """The load is stopped whenever the store is free, so that it never gets in."""
    with closing(sqlite3.connect(url.removeprefix("sqlite:"), isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE")
        load = start_load(url, file)
        await_further_tries(load)
        end = time.monotonic() + LOCK_TIMEOUT
        while time.monotonic() < end and load.poll() is None:
            load.send_signal(signal.SIGSTOP)
            other.execute("UPDATE about SET last_id = last_id + 1")
            other.executescript("BEGIN IMMEDIATE")
            load.send_signal(signal.SIGCONT)
            await_further_tries(load)
    return load.wait(PATIENCE)


def load_behind_postgresql_writers(database, file):
    """The first writer ends while the load waits, and the second outlasts that wait."""
    def waits():
        return database.run("SELECT waitstart FROM pg_locks JOIN pg_database ON oid = database"
                            " WHERE datname = current_database() AND locktype = 'advisory'"
                            " AND (granted OR waitstart IS NOT NULL) ORDER BY waitstart")
    with ExitStack() as stack:
        others = []
        for _ in range(2):
            others.append(stack.enter_context(subprocess.Popen(
                database.engine.client(database.name), stdin=subprocess.PIPE, bufsize=0)))
            stack.callback(others[0].stdin.close)
            others[-1].stdin.write(b"SELECT pg_advisory_lock(x'53525547'::bigint);\n")
            wait_until(lambda: len(waits()) == len(others))
        load = start_load(database.url, file)
        wait_until(lambda: len(waits()) == 3)
        first_wait = waits()[1]
        others[0].stdin.close()
        wait_until(lambda: first_wait not in waits())
    return load.wait(PATIENCE)


def test_a_load_outwaits_several_other_writers(tmp_path, postgresql):
    """Both stores are tried at once, since each takes the whole timeout."""
    database, url = postgresql.new(), f"sqlite:{tmp_path}/s.db"
    first, second = (write_marc(tmp_path / f"{id}.mrc", [book(id, id)]) for id in "AB")
    for each in url, database.url:
        srugate("load", each, first)
    with ThreadPoolExecutor() as threads:
        loads = [threads.submit(load_behind_sqlite_writers, url, second),
                 threads.submit(load_behind_postgresql_writers, database, second)]
    assert [each.result() for each in loads] == [0, 0]
    assert titles(url) == titles(database.url) == ["A", "B"]
