"""Somebody's SQL tables as sources."""

import json
import sqlite3
import subprocess

import pytest

from support import databases, wait_until
from support.gateway import srugate
from support.marc import book, record, xml_record

COLUMNS = {"id": "integer", "název": "text", 'a"u`t?1hor': "varchar(99)", "order": "text",
           "year": "integer", "issued": "date", "isbn": "varchar(30)", "lang": "varchar(3)"}
ROWS = [
    (1, "Válka s mloky", "Čapek, Karel", "satira; science fiction", 1936, "1936-02-07",
     "0-306-40615-2", "cs"),
    (2, "100% wool", None, None, None, None, None, None),
    (9, "100 x wool", "O'Neil", "snake_case", 999, None, None, "en"),
    (10, "中國圖書館 𠮷野家", "Müller", "science; fiction", 2005, "2005-12-31", None, "chi"),
]
FIELDS = {"title": "název", "creator": 'a"u`t?1hor', "date": "year", "identifier": "isbn",
          "language": "lang", "subject": {"column": "order", "separator": ";"}}


@pytest.fixture
def shelf(database):
    database.create("My Books", COLUMNS, ROWS)
    return database


def check(tmp_path, source, status=1):
    """Each key has a line of its own, and the first is on line 3."""
    lines = "".join(f"    {key}: {json.dumps(value, ensure_ascii=False)}\n"
                    for key, value in source.items())
    (tmp_path / "c.yaml").write_text("sources:\n  t:\n" + lines)
    return srugate("check", "-c", "c.yaml", cwd=tmp_path, status=status).err


def test_a_row_is_a_record_with_its_id_as_001(serve, shelf):
    gateway = serve({"t": shelf.source("My Books", fields=FIELDS)}, link_in_record=False)
    assert gateway.search("mloky", recordSchema="dc").hits[0].dc == {
        "title": ["Válka s mloky"], "creator": ["Čapek, Karel"], "date": ["1936"],
        "subject": ["satira", "science fiction"], "identifier": ["0-306-40615-2"],
        "language": ["cs"]}
    hit = gateway.search("𠮷野").hits[0]
    assert hit.marc[0] == "001 10" and hit.holders == [("t", "10")]
    assert any(line.endswith("$a中國圖書館 𠮷野家") for line in hit.marc)


def test_queries_mean_what_they_do_in_a_store(serve, shelf):
    gateway = serve({"years": shelf.source("My Books", fields=FIELDS),
                     "days": shelf.source("My Books", fields={"date": "issued"})})
    for query, ids in {
        "VALKA capek": "1", "title=mlok": "", "title=图书": "10", "creator=o'neil": "9",
        'title="100% wool"': "2", "title=w%": "", "title=w_ol": "", "subject=snake_case": "9",
        "cql.allRecords=1 not creator=capek": "10 2 9", "wool not date>1000": "2 9",
        'subject="science fiction"': "1", "rec.id>9": "10", "rec.id<=9": "1 2 9", "rec.id=x": "",
        "date>1936": "10", "isbn=9780306406157": "1", "language=cze": "1", "language=zh": "10",
        "9": "9", "title=\"'; DROP TABLE x; --\"": "", "rec.id=\"1' OR '1'='1\"": "",
    }.items():
        assert gateway.found(query, "years") == ids.split(), query
    for query, ids in {"date=1936-02": "1", "date>2005-12-30": "10", "date<1936-02-07": "",
                       "cql.allRecords=1 not date=2005": "1 2 9"}.items():
        assert gateway.found(query, "days") == ids.split(), query
    assert gateway.search("publisher=x", "years").diagnostics == [16]


def test_many_hits_are_counted_paged_and_sorted(serve, database):
    rows = [(n, f"Common {'ﬁlm' if n % 50 else 'filmy'} {9999 - n}", 1000 + n % 997)
            for n in range(1, 2601)]
    database.create("t", {"id": "integer PRIMARY KEY", "title": "text", "year": "integer"}, rows)
    gateway = serve({"t": database.source("t", fields={"title": "title", "date": "year"})})
    assert gateway.search("title=common", count=0).total == 2600
    assert gateway.search("title=common not title=film", count=0).total == 52
    ids = [id for page in gateway.pages("title=common", 1000) for id in page.ids]
    assert sorted(map(int, ids)) == list(range(1, 2601))
    assert gateway.search("common sortBy date/descending", count=2).ids == ["996", "1993"]
    assert gateway.search("common sortBy title", count=2).ids == ["2599", "2598"]


def test_a_column_may_hold_marc_or_marcxml(serve, database):
    old = record(b"001 own", b"245 00 $aB\xe2il\xe2a nemoc", coding=" ")
    database.create("t", {"id": "varchar(9)", "bytes": "BLOB", "xml": "text"}, [
        ("č1", old, xml_record("own", "B&#237;lá nemoc")),
        ("č2", book("b", "Long", *["500    $a" + "ž" * 4000] * 9), xml_record("b", " ž" * 20000)),
        ("č3", None, None)])
    gateway = serve({name: database.source("t", marc=name) for name in ("bytes", "xml")},
                    link_in_record=False)
    for name, size in ("bytes", 36000), ("xml", 20000):
        assert gateway.search("title=bila", name).hits[0].marc == [
            "001 č1", "035    $aown", "245 00 $aBílá nemoc"]
        assert "".join(gateway.search("rec.id=č2", name).hits[0].marc).count("ž") == size


def test_wrong_names_are_reported_with_their_lines(tmp_path, shelf):
    line = 3 + len(shelf.settings)
    message = check(tmp_path, shelf.source("My Boks", fields=FIELDS))
    assert message.startswith(f"c.yaml:{line}: ") and 'did you mean "My Books"' in message
    message = check(tmp_path, shelf.source("My Books", fields={"date": "yeer"}))
    assert message.startswith(f"c.yaml:{line + 2}: ") and 'did you mean "year"' in message
    assert check(tmp_path, shelf.source("my books", fields={"Date": "YEAR"}), status=0) == ""


def test_a_view_that_writes_changes_nothing(serve, postgresql):
    database = postgresql.new()
    database.run("CREATE TABLE log(n int); CREATE FUNCTION f() RETURNS text LANGUAGE sql AS"
                 " $$ INSERT INTO log VALUES (1) RETURNING 'word' $$;"
                 "CREATE VIEW v AS SELECT 1 AS id, f() AS title;")
    gateway = serve({"t": database.source("v", fields={"title": "title"})})
    assert gateway.search("word").diagnostics == [1]
    assert database.run("SELECT count(*) FROM log") == ["0"]
    assert "read-only" in gateway.log.read_text()


def test_an_sqlite_file_is_left_as_it_was(serve, sqlite):
    database = sqlite.new()
    database.create("t", {"id": "", "title": ""}, [(1, "one"), ("two", 2), (None, "three")])
    file = sqlite.folder / database.name
    before = file.read_bytes()
    gateway = serve({"t": database.source("t", fields={"title": "title"})})
    assert (gateway.found("one or 2"), gateway.found("rec.id=1")) == (["1", "two"], ["1"])
    assert "no id" in gateway.search("three").sources["t"].text
    assert file.read_bytes() == before and list(sqlite.folder.glob(file.name + "?*")) == []


def test_arrays_and_other_schemas_in_postgresql(serve, postgresql):
    database = postgresql.new()
    database.run("CREATE SCHEMA repo; CREATE TABLE repo.item(id uuid, names text[], n numeric);"
                 "INSERT INTO repo.item VALUES (gen_random_uuid(), '{\"Novák, Jan\", Eva}', 1999);")
    gateway = serve({"t": database.source("repo.item", fields={"creator": "names", "date": "n"})})
    hit = gateway.search("creator==eva and date=1999", recordSchema="dc").hits[0]
    assert hit.dc["creator"] == ["Novák, Jan", "Eva"]
    assert gateway.found(f"rec.id={hit.holders[0][1]}") == [hit.holders[0][1]]
    assert gateway.found('creator adj "jan eva"') == []


@pytest.mark.parametrize("engine, options", [
    ("mariadb", "CHARACTER SET latin2"), ("mariadb", "CHARACTER SET cp1250"),
    ("postgresql", "TEMPLATE template0 ENCODING LATIN2 LOCALE 'C' LOCALE_PROVIDER libc")])
def test_a_database_in_an_older_charset(request, serve, engine, options):
    database = request.getfixturevalue(engine).new(options)
    database.create("t", {"id": "varchar(9)", "title": "text"}, [("ž1", "Příliš žluťoučký")])
    gateway = serve({"t": database.source("t", fields={"title": "title"})})
    assert gateway.search("prilis", recordSchema="dc").hits[0].dc["title"] == ["Příliš žluťoučký"]
    assert [gateway.found(query) for query in ("图书", "rec.id=图", "rec.id=ž1")] == [[], [], ["ž1"]]


def test_bytes_are_read_in_the_stated_charset(serve, sqlite):
    database = sqlite.new()
    with sqlite3.connect(sqlite.folder / database.name) as connection:
        connection.execute("CREATE TABLE t(id INTEGER, title TEXT)")
        connection.execute("INSERT INTO t VALUES (1, CAST(? AS TEXT))", ["Šťáva".encode("cp1250")])
    gateway = serve({"t": database.source("t", fields={"title": "title"}, charset="cp1250")})
    assert gateway.search("stava", recordSchema="dc").hits[0].dc["title"] == ["Šťáva"]


@pytest.mark.parametrize("name, slow", [("postgresql", "CAST(pg_sleep(600) AS text)"),
                                        ("mariadb", "CONCAT(SLEEP(600))")])
def test_a_query_is_cancelled_at_its_deadline(request, serve, name, slow):
    engine = request.getfixturevalue(name)
    database = engine.new()
    database.create("t", {"id": "integer"}, [(1,)])
    database.run(f"CREATE VIEW v AS SELECT id, {slow} AS title FROM t;")
    gateway = serve({"t": database.source("v", fields={"title": "title"}, timeout="500ms")})
    assert gateway.search("word").states == {"t": "timeout"}
    wait_until(lambda: engine.running() == [])


@pytest.mark.threads
def test_an_endless_sqlite_query_gives_up_its_connection(serve, sqlite):
    database = sqlite.new()
    database.run("CREATE VIEW v AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1"
                 " FROM n) SELECT id, 'x' || id AS title FROM n;")
    gateway = serve({"t": database.source("v", fields={"title": "title"}, connections=1)})
    assert gateway.search("word", x_timeout="300ms").states == {"t": "timeout"}
    assert gateway.search('title="!"').states == {"t": "ok"}


@pytest.mark.parametrize("kind", [databases.PostgreSQL, databases.MariaDB])
def test_a_server_may_be_down_at_the_start_or_restart(serve, stack, store, kind):
    engine = stack.enter_context(kind())
    database = engine.new()
    database.create("t", {"id": "integer", "title": "text"}, [(1, "one two three")])
    engine.stop()
    gateway = serve({"t": database.source("t", fields={"title": "title"}),
                     "s": store(book("s1", "One"))})
    reply = gateway.search("one")
    assert reply.ids == ["s1"] and reply.states == {"t": "error", "s": "ok"}
    assert str(engine.folder) not in reply.http.text
    for word in "two", "three":
        engine.stop()
        engine.start()
        assert gateway.found(word) == ["1"]


@pytest.mark.parametrize("name, lock", [
    ("postgresql", "BEGIN; LOCK t; SELECT 1;\n"), ("mariadb", "LOCK TABLES t WRITE; SELECT 1;\n")])
def test_a_table_that_is_locked_at_the_start_stops_nothing(request, serve, name, lock):
    engine = request.getfixturevalue(name)
    database = engine.new()
    database.create("t", {"id": "integer", "title": "text"}, [(1, "one")])
    with subprocess.Popen(engine.client(database.name), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True, bufsize=1) as holder:
        holder.stdin.write(lock)
        assert holder.stdout.readline() == "1\n"
        gateway = serve({"t": database.source("t", fields={"title": "title"})})
    assert "has not been checked" in gateway.log.read_text() and gateway.found("one") == ["1"]


def test_the_dates_and_ids_that_only_mariadb_has(serve, mariadb, tmp_path):
    database = mariadb.new()
    database.create("t", {"id": "integer", "y": "year", "d": "date", "b": "binary(2)"},
                    [(1, 2001, "2001-00-00", None), (2, 2002, "2000-05-06", None)])
    gateway = serve({name: database.source("t", fields={"date": name}) for name in "yd"})
    assert gateway.search("date>1999 sortBy date/descending", "y").ids == ["2", "1"]
    assert (gateway.found("date=2001", "d"), gateway.found("date<2001", "d")) == (["1"], ["2"])
    assert "holds bytes" in check(tmp_path, database.source("t", id="b", fields={"date": "y"}))
