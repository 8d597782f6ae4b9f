"""A harvest stores several pages in one transaction, but keeps nobody waiting for its origin."""

import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from support import PATIENCE, PROGRAM, wait_until
from support.gateway import srugate
from support.harvester import Harvester
from support.marc import book, write_marc
from support.oai import entry, page, repository

PAGES = 40


def changing_page(asked):
    """Each page adds a record, renames the one before, and deletes the one before that."""
    n = int(asked.get("resumptionToken", 0))
    return page([entry(f"r{n}", f"Fresh {n}"), entry(f"r{max(n - 1, 0)}", f"Renamed {n - 1}"),
                 entry(f"r{n - 2}", None)], n + 1)


@pytest.mark.threads
def test_pages_share_transactions_and_are_found_while_the_origin_hangs(
        scripted_sru, store_url, serve, tmp_path):
    released = threading.Event()

    def lists(asked):
        if asked.get("resumptionToken") != str(PAGES):
            return changing_page(asked)
        released.wait()
        return page([entry("last", "Last")])
    harvest = Harvester(tmp_path, store_url).configure(scripted_sru(answer=repository(lists)).url)
    loaded = write_marc(tmp_path / "a.mrc", [book("a", "Loaded")])
    srugate("load", store_url, loaded)
    gateway = serve({"s": store_url}, limits={"result-reuse": 0})
    with subprocess.Popen([PROGRAM, "harvest", "-c", harvest.config]) as process:
        try:
            wait_until(lambda: gateway.search("title=fresh").ids == [f"r{PAGES - 1}"])
            assert gateway.search("title=renamed").ids == [f"r{PAGES - 2}"]
            srugate("load", store_url, write_marc(loaded, [book("b", "Meanwhile")]))
        finally:
            released.set()
        assert process.wait(PATIENCE) == 0
    assert harvest.titles() == ["Fresh 39", "Last", "Loaded", "Meanwhile", "Renamed 38"]
    if store_url.startswith("sqlite:"):
        with closing(sqlite3.connect(store_url.removeprefix("sqlite:"))) as store:
            assert store.execute("SELECT count(*) FROM commits").fetchone()[0] < PAGES
