"""A store in PostgreSQL gives the answers of one in SQLite."""

import os
import subprocess

import pytest

from support import DEMO, PROGRAM, oai
from support.gateway import srugate
from support.harvester import Harvester
from support.marc import book, numbered, record, write_marc


def test_both_stores_give_the_same_replies(serve, postgresql, tmp_path):
    urls = {"p": postgresql.new().url, "s": f"sqlite:{tmp_path}/s.db"}
    long = write_marc(tmp_path / "long.mrc", [book("long", "x" * 3000 + " " + "图" * 2000)])
    changes = write_marc(tmp_path / "changes.mrc", [
        book("long", "x" * 3000 + " " + "图" * 2000, "500    $aRevised")])
    for url in urls.values():
        srugate("load", url, *sorted(DEMO.glob("*.xml")), long)
        srugate("load", url, changes)
    assert len({srugate("export", url).raw for url in urls.values()}) == 1
    gateway = serve(urls)
    for query in ["capek", "图书", "cql.allRecords=1 sortBy title", "revised", "x" * 3000,
                  "date>1900 sortBy date/descending creator", "title=*a", "creator<d",
                  "title=图图", "rec.id=l*"]:
        these, those = (gateway.search(query, name, count=100).ids for name in urls)
        assert these == those != [], query
    for clause in "title=b", "creator==c", "subject=s":
        these, those = (gateway.scan(clause, name, responsePosition=3).terms for name in urls)
        assert these == those != [], clause


def test_a_deletion_applies(serve, postgresql, tmp_path):
    url = postgresql.new().url
    srugate("load", url, write_marc(tmp_path / "a.mrc", numbered("n", 2)))
    deletion = record("001 n1", "245 00 $aCommon nword1").replace(b"nam", b"dam", 1)
    srugate("load", url, write_marc(tmp_path / "b.mrc", [deletion]))
    assert serve({"p": url}).found("common") == ["n2"]


@pytest.mark.threads
def test_searches_go_on_during_a_load_and_a_killed_one_leaves_no_trace(serve, postgresql, tmp_path):
    database = postgresql.new()
    srugate("load", database.url, write_marc(tmp_path / "a.mrc", numbered("old", 2)))
    before = srugate("export", database.url).raw
    gateway = serve({"p": database.url})
    os.mkfifo(tmp_path / "pipe")
    first = write_marc(tmp_path / "first.mrc", numbered("new", 300))
    with subprocess.Popen([PROGRAM, "load", database.url, first, tmp_path / "pipe"]) as load, \
            (tmp_path / "pipe").open("wb"):
        assert gateway.found("common") == ["old1", "old2"]
        load.kill()
    assert srugate("export", database.url).raw == before


def test_a_password_reaches_no_message(tmp_path):
    for url in "postgresql://me:se/cret@/x", f"postgresql://me:secret@/x?host={tmp_path}":
        assert "cret" not in srugate("export", url, status=1).err


def test_an_export_does_not_hold_up_a_first_harvest(postgresql, scripted_sru, tmp_path):
    url = postgresql.new().url
    srugate("load", url, write_marc(tmp_path / "in.mrc", [
        book(f"b{n}", "Long", "500    $a" + "note " * 1900) for n in range(20)]))
    server = scripted_sru(answer=oai.repository(lambda _: oai.page([oai.entry("h", "New")])))
    with subprocess.Popen([PROGRAM, "export", url], stdout=subprocess.PIPE) as export:
        export.stdout.read(1)
        assert "1 new" in Harvester(tmp_path, url).configure(server.url)().out
        assert export.stdout.read().count(b"</record>") == 20
