"""backup and restore keep everything, and destroy nothing by a mistake."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from support import oai, wait_until
from support.documents import saved, web_page
from support.faults import Faults, step_after
from support.first_release import published, repository_page, urn_settings
from support.gateway import srugate
from support.harvester import Harvester, make_like_first_release
from support.marc import book, fixed, numbered, record, write_marc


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


def test_a_backup_replaces_only_an_earlier_backup_of_its_store(db, store, tmp_path):
    backup, other = tmp_path / "backup.db", tmp_path / "other.db"
    srugate("backup", db, backup)
    srugate("backup", store(book("x", "Other")), other)
    monday = shutil.copy(backup, tmp_path / "monday.db")
    backup.chmod(0o600)
    srugate("load", db, write_marc(tmp_path / "more.mrc", numbered("m", 2)))
    assert srugate("backup", db, backup).out.endswith("52 records\n")
    assert backup.stat().st_mode & 0o777 == 0o600
    for source, file, refusal in [
            (db, db, "not a backup"), (backup, db, "the order is"), (db, other, "another store"),
            (monday, backup, "later changes"), (db, tmp_path / "in.mrc", "MARC records")]:
        before = file.read_bytes()
        assert refusal in srugate("backup", source, file, status=1).err
        assert file.read_bytes() == before


def test_a_store_restored_from_monday_does_not_overwrite_tuesdays_backup(db, tmp_path):
    monday, tuesday = tmp_path / "monday.db", tmp_path / "tuesday.db"
    srugate("backup", db, monday)
    srugate("load", db, write_marc(tmp_path / "in.mrc", numbered("t", 5)))
    srugate("backup", db, tuesday)
    db.unlink()
    srugate("restore", monday, db)
    assert "later changes" in srugate("backup", db, tuesday, status=1).err
    assert srugate("backup", db, monday).out.endswith("50 records\n")


def test_a_damaged_store_gets_no_backup_and_keeps_its_last(store_url, request, tmp_path):
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", numbered("n", 5)))
    srugate("backup", store_url, tmp_path / "backup.db")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    run_sql(request, store_url, "DELETE FROM records WHERE id = 3")
    for name in "backup.db", "new.db":
        assert "the store is damaged" in srugate("backup", store_url, tmp_path / name, status=1).err
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_a_backup_of_postgresql_is_of_one_moment(postgresql, tmp_path, fault_library):
    url, faults = postgresql.new().url, Faults(fault_library, tmp_path / "none")
    srugate("load", url, write_marc(tmp_path / "1.mrc", numbered("n", 3)))
    backup = ["backup", url, tmp_path / "backup.db"]
    later = write_marc(tmp_path / "2.mrc", numbered("m", 2))
    while_copying = len(faults.steps(*backup)) - 4
    before = primary_tables(tmp_path / "backup.db")
    done = faults.run_with(while_copying, lambda: srugate("load", url, later), *backup)
    assert done.out.endswith("3 records\n") and primary_tables(tmp_path / "backup.db") == before


def run_sql(request, url, script):
    if url.startswith("sqlite:"):
        return request.getfixturevalue("sqlite").run(script, url[len("sqlite:"):])
    return request.getfixturevalue("postgresql").run(
        f"SET search_path = srugate; {script}", re.search(r"/(\w+)\?", url)[1])


def primary_tables(path):
    tables = dump(path)
    return {name: sorted(tables[name], key=repr)
            for name in "records items members harvests documents".split()}


def test_everything_goes_to_postgresql_and_back(postgresql, serve, scripted_sru, tmp_path):
    """An export that is loaded again garbles the Czech record, and doubles the harvested ones."""
    first, last, there = tmp_path / "first.db", tmp_path / "last.db", postgresql.new().url
    origin = scripted_sru(answer=oai.repository(repository_page))

    def configure(url, **more):
        return saved(tmp_path / "c.yaml", json.dumps({"sources": {"s": {"url": url, **more}}}))
    config = configure(f"sqlite:{first}", indexes={"award": "586a"},
                       harvest={"url": origin.url, "user": "me", "password": "secret"})
    czech = record(b"001 cz", "245 00 $aŽluťoučký kůň".encode("windows-1250"), coding=" ")
    marc8 = record(b"001 m8", fixed(), b"245 00 $aG\xe8odel", b"586    $aPrize", b"999    $c7",
                   coding=" ")
    srugate("load", "--charset", "windows-1250", first, write_marc(tmp_path / "1.mrc", [czech]))
    srugate("load", "--id", "999c", first, write_marc(tmp_path / "2.mrc", [marc8]))
    srugate("harvest", "-c", config)
    srugate("describe", "--into", first, saved(tmp_path / "a.html", web_page(("DC.title", "A"))))
    srugate("backup", "-c", config, "s", tmp_path / "backup.db")

    srugate("restore", tmp_path / "backup.db", there)
    assert srugate("backup", there, last).out.endswith("8 records\n")
    assert last.stat().st_mode & 0o777 == 0o600
    assert primary_tables(last) == primary_tables(first)
    assert {("id-field", "999c"), ("indexes", "award:586a\n")} < set(dump(last)["settings"])
    assert "Gödel" in srugate("search", "-s", f"sqlite:{last}", "award=prize").out

    gateway = serve({name: {"url": url, "allow": ["everyone"]} for name, url in
                     [("s", f"sqlite:{first}"), ("moved", there)]}, limits={"oai-page": 3})
    assert published(gateway, "moved") == published(gateway)
    assert "245 00 $aŽluťoučký kůň" in gateway.search("kůň", "moved").hits[0].marc
    token = oai.ask(gateway, "ListIdentifiers", metadataPrefix="oai_dc").token
    assert len(oai.ask(gateway, "ListIdentifiers", "moved", resumptionToken=token).names) == 3
    assert srugate("export", "-f", "marc", there).raw.startswith(czech + marc8)
    assert "closed" in serve({"s": there}).log.read_text()
    config = configure(there, harvest={"url": origin.url, "user": "me", "password": "secret"})
    srugate("harvest", "-c", config)
    assert srugate("export", "-f", "marc", there).raw.count(b"\x1d") == 8


def test_harvesters_and_result_sets_follow_a_restore(store_url, serve, tmp_path):
    def load(*records):
        srugate("load", "--replace", "--accept-loss", store_url,
                write_marc(tmp_path / "in.mrc", records))
    monday = numbered("n", 4)
    load(*monday)
    srugate("backup", store_url, tmp_path / "monday.db")
    load(monday[0], monday[1], book("n3", "Common change"), *numbered("late", 3))
    gateway = serve({"s": store_url}, limits={"oai-page": 6, "result-reuse": 0})
    mirror = Harvester(tmp_path, f"sqlite:{tmp_path}/mirror.db").configure(gateway.base + "/oai/s")
    mirror()
    before = published(gateway)
    token = oai.ask(gateway, "ListIdentifiers", metadataPrefix="oai_dc").token
    found = gateway.search("common", count=0)

    assert srugate("restore", "-c", gateway.config, tmp_path / "monday.db", "s").out.endswith(
        "4 records restored, 2 of them missing or different before; 3 deleted that the backup does"
        " not have\n")
    assert gateway.found("common") == ["n1", "n2", "n3", "n4"] and gateway.found("change") == []
    after = published(gateway)
    assert (after["n1"], after["n2"]) == (before["n1"], before["n2"])
    assert sorted(oai.ask(gateway, "ListIdentifiers", resumptionToken=token).names) == [
        "-late1", "-late2", "-late3", "n3", "n4"]
    assert len(oai.names(gateway, set="kind-book")) == 7
    mirror()
    assert mirror.titles() == [f"Common nword{n}" for n in range(1, 5)]

    load(*monday, *numbered("late", 1), book("x", "Unrelated"))
    assert oai.names(gateway)[-2:] == ["late1", "x"]
    assert "x" not in gateway.search(f"cql.resultSetId={found.set_id}").ids
    srugate("check", "-c", gateway.config)


def test_a_token_of_a_lost_store_misses_no_later_change(db, serve, tmp_path):
    srugate("backup", db, tmp_path / "backup.db")
    (tmp_path / "backup.db").chmod(0o640)
    srugate("load", db, write_marc(tmp_path / "lost.mrc", numbered("lost", 10)))
    gateway = serve({"s": f"sqlite:{db}"}, limits={"oai-page": 55})
    token = oai.ask(gateway, "ListIdentifiers", metadataPrefix="oai_dc").token
    db.unlink()
    srugate("restore", tmp_path / "backup.db", db)
    assert db.stat().st_mode & 0o777 == 0o640
    srugate("load", db, write_marc(tmp_path / "new.mrc", numbered("new", 1)))
    assert oai.ask(gateway, "ListIdentifiers", resumptionToken=token).names == ["new1"]


def test_a_server_answers_from_the_old_content_during_a_restore(store_url, serve, tmp_path,
                                                                fault_library):
    srugate("load", store_url, write_marc(tmp_path / "1.mrc", numbered("n", 3)))
    srugate("backup", store_url, tmp_path / "backup.db")
    restore = ["restore", tmp_path / "backup.db", store_url]
    faults = Faults(fault_library, tmp_path / "none" if "postgres" in store_url
                    else Path(store_url[len("sqlite:"):]))
    steps = faults.steps(*restore)
    srugate("load", store_url, write_marc(tmp_path / "2.mrc", numbered("m", 2)))
    gateway = serve({"s": store_url}, limits={"result-reuse": 0})
    totals = []
    before_commit = (len(steps) * 3 // 4 if "postgres" in store_url
                     else step_after(steps, f"write {faults.folder.name}-wal") + 10)
    faults.run_with(before_commit, lambda: totals.append(gateway.search("common").total), *restore)
    assert totals == [5] and gateway.search("common").total == 3


def test_a_restore_respects_harvests_and_restrictions(store_url, serve, scripted_sru, tmp_path):
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", numbered("n", 1)))
    srugate("backup", store_url, tmp_path / "empty.db")
    origin = scripted_sru(answer=oai.repository(repository_page))
    harvest = Harvester(tmp_path, store_url).configure(origin.url)
    harvest()
    srugate("backup", store_url, tmp_path / "open.db")
    harvest.configure({"url": origin.url, "user": "me", "password": "secret"})
    origin.gate.clear()
    asked = len(origin.requests)
    running = threading.Thread(target=harvest)
    running.start()
    try:
        wait_until(lambda: len(origin.requests) > asked)
        assert "a harvest into it is under way" in srugate(
            "restore", tmp_path / "open.db", store_url, status=1).err
    finally:
        origin.gate.set()
        running.join()
    srugate("restore", tmp_path / "open.db", store_url)
    assert "closed" in serve({"s": store_url}).log.read_text()

    assert "5 deleted" in srugate("restore", tmp_path / "empty.db", store_url).out
    assert "6 new" in harvest().out
    gateway = serve({"s": {"url": store_url, "allow": ["everyone"]}})
    assert not any(";" in name for name in oai.names(gateway))


def test_another_store_is_replaced_only_on_request(db, store_url, serve, tmp_path):
    srugate("load", store_url, write_marc(tmp_path / "other.mrc", [book("x", "Other")]))
    gateway = serve({"s": store_url}, limits={"result-reuse": 0})
    assert "a backup of another store" in srugate("restore", db, store_url, status=1).err
    assert oai.names(gateway) == ["x"]
    srugate("restore", "--accept-loss", db, store_url)
    assert gateway.search("common").total == 50 and "-x" in oai.names(gateway)


@pytest.mark.parametrize("copy", [lambda *paths: srugate("backup", *paths), shutil.copy],
                         ids=["backup", "cp"])
def test_swapped_arguments_destroy_nothing(db, tmp_path, copy):
    backup, later = tmp_path / "backup.db", write_marc(tmp_path / "more.mrc", numbered("m", 2))
    copy(db, backup)
    srugate("load", db, later)
    for file, refusal in (backup, "the order is"), (later, "MARC records"), (db, "the same file"):
        before = file.read_bytes()
        assert refusal in srugate("restore", db, file, status=1).err
        assert file.read_bytes() == before
    assert "2 deleted" in srugate("restore", backup, db).out


def test_a_file_that_is_no_sound_backup_is_named_and_refused(db, sqlite, tmp_path):
    whole, foreign = db.read_bytes(), sqlite.new()
    foreign.run("CREATE TABLE books(title)")
    for content, refusal in [
            (numbered("n", 1)[0], "MARC records"), (b"<collection/>", "XML"), (b"", "empty file"),
            (gzip.compress(whole), "a gzip file"), (b"PGDMP\x01\x0e\0\0", "a PostgreSQL dump"),
            (b"--\n-- PostgreSQL database dump\n", "a PostgreSQL dump"), (b"Hello", "plain text"),
            ((sqlite.folder / foreign.name).read_bytes(), "other program's SQLite database"),
            (whole[:-20000], "damaged"), (whole.replace(b"Common", b"Cannon", 1), "damaged")]:
        assert refusal in srugate("restore", saved(tmp_path / "file", content), db, status=1).err
    assert "no such file" in srugate("restore", tmp_path / "none", db, status=1).err
    assert db.read_bytes() == whole


HARMS = {"none": lambda whole: whole,
         "a record": lambda whole: whole.replace(b"Common nword7", b"Cannon nword7"),
         "truncated": lambda whole: whole[:-20000],
         "the header": lambda whole: bytes(4096) + whole[4096:]}


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_store_is_restored_and_no_urn_is_given_twice_unasked(db, serve, tmp_path, harm):
    gateway = serve({"s": f"sqlite:{db}"}, urn=urn_settings(f"sqlite:{db}"))

    def next_urn(name):
        out = srugate("describe", "-c", gateway.config, "--urn", "serial", "--into", "s",
                      saved(tmp_path / f"{name}.html", web_page(("DC.title", name)))).out
        return re.search(r"nk\d{4}(\d+)", out)[1]
    assert next_urn("First") == "1000"
    srugate("backup", db, tmp_path / "backup.db")
    assert next_urn("Second") == "1001"
    damaged = HARMS[harm](db.read_bytes())
    db.write_bytes(damaged)
    db.chmod(0o660)
    restore = ["restore", tmp_path / "backup.db", db]
    is_readable = harm in ("none", "a record")
    if not is_readable:
        assert "register of URNs" in srugate(*restore, status=1).err
    done = srugate(*restore, *["--accept-loss"] * (not is_readable))
    assert ("harvest it in full" in done.err) != is_readable
    assert (tmp_path / "s.db.old").exists() == (harm != "none")
    assert "51 records, no damage" in srugate("check", "-c", gateway.config).out
    assert gateway.search("common").total == 50 and db.stat().st_mode & 0o777 == 0o660
    assert next_urn("Third") == ("1002" if is_readable else "1001")
