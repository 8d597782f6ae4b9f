"""Running srugate harvest on one store."""

import json
import sqlite3
import subprocess
from contextlib import closing

from lxml import etree

from .databases import PostgreSQL
from .gateway import srugate


class Harvester:
    def __init__(self, folder, url):
        self.config, self.url = folder / "harvest.yaml", url

    def configure(self, harvest, **others):
        self.config.write_text(json.dumps(
            {"sources": {"s": {"url": self.url, "harvest": harvest}, **others}}))
        return self

    def __call__(self, *options, status=0):
        return srugate("harvest", "-c", self.config, *options, status=status)

    def titles(self):
        exported = etree.fromstring(srugate("export", "-f", "dc", self.url).raw)
        return sorted(each.text for each in exported.iter("{*}title"))


def make_like_first_release(url):
    """Gives a store format 1, without the columns that version 0.1.0 did not have."""
    script = "DROP TABLE document_addresses; DROP TABLE texts; DROP INDEX items_by_harvest;"
    script += "DROP TABLE addresses; DROP TABLE settings; DROP INDEX items_by_root;" + "".join(
        f"ALTER TABLE {table} DROP COLUMN {column};" for table, columns in [
            ("items", "provenance root"), ("documents", "crawl_note"),
            ("harvests", "was_restricted has_credentials lost lost_since has_copies"
                         " reported_absent reported_left compared")]
        for column in columns.split())
    if url.startswith("sqlite:"):
        with closing(sqlite3.connect(url[len("sqlite:"):])) as store:
            store.executescript(script + "PRAGMA user_version = 1")
    else:
        subprocess.run([PostgreSQL.tool("psql"), "-Xq", url, "-c",
                        f"SET search_path = srugate; {script} UPDATE about SET format = 1"],
                       check=True)
