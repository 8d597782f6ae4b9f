"""How long a search takes in a mapped table of 100,000 rows, beside a store of the same records."""

import contextlib
import itertools
import re
import time

from lxml import etree

from support import DATA, databases
from support.gateway import Gateway, srugate
from support.marc import dc_file, dc_values

NEEDS_DATA = True
ROWS = 100_000
COLUMNS = {"id": "integer PRIMARY KEY", "title": "text", "creator": "text", "subject": "text",
           "date": "integer"}
FIELDS = {"title": "title", "date": "date",
          **{name: {"column": name, "separator": "|"} for name in ("creator", "subject")}}
QUERIES = ["title = vermont", "water quality report", "the", "date = 2020",
           "title = report sortBy title"]


def read_records(folder):
    srugate("load", folder / "real.db", *sorted((DATA / "marc21/gpo").glob("monthly*")))
    real = map(dc_values, etree.fromstring(srugate("export", "-f", "dc", folder / "real.db").raw))
    for number, values in zip(range(1, ROWS + 1), itertools.cycle(real)):
        yield {"identifier": [f"row:{number}x"], "title": values.get("title", [])[:1],
               "creator": values.get("creator", []), "subject": values.get("subject", []),
               "date": re.findall(r"\b[12]\d{3}\b", " ".join(values.get("date", [])))[:1]}


def as_row(number, values):
    texts = ["|".join(values[name]) or None for name in ("title", "creator", "subject")]
    return number, *texts, int(values["date"][0]) if values["date"] else None


def run(folder):
    records = list(read_records(folder))
    file = dc_file(folder / "all.xml", *records)
    with contextlib.ExitStack() as stack:
        sqlite, postgresql, mariadb = (stack.enter_context(kind()) for kind in (
            databases.SQLite, databases.PostgreSQL, databases.MariaDB))
        sources = {"sqlite-store": sqlite.new().url, "postgresql-store": postgresql.new().url}
        for name, url in sources.items():
            start = time.monotonic()
            srugate("load", url, file)
            print(f"{name}: loaded in {time.monotonic() - start:.0f} s")
        for name, database in [("sqlite", sqlite.new()), ("postgresql", postgresql.new()),
                               ("mariadb", mariadb.new()), ("odbc", postgresql.new_through_odbc())]:
            database.create("t", COLUMNS, itertools.starmap(as_row, enumerate(records, 1)))
            sources[name] = database.source("t", fields=FIELDS)
        gateway = stack.enter_context(Gateway(folder / "gateway", sources))
        print("query | hits | " + " | ".join(sources))
        for query in QUERIES:
            replies = [gateway.search(query, name) for name in sources]
            assert len({reply.total for reply in replies}) == 1 and replies[0].total, query
            times = [reply.sources[name].get("ms") for name, reply in zip(sources, replies)]
            print(f"{query} | {replies[0].total} | " + " | ".join(times))
    return True
