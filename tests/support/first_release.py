"""The stores that version 0.1.0 has made, and what it answered. See tests/stores/make.py."""

import gzip
import hashlib
import json
import sqlite3
from contextlib import closing

from . import ROOT, marc, oai
from .documents import web_page
from .gateway import srugate

FOLDER = ROOT / "tests/stores"
DOCUMENT = web_page(("DC.title", "Pond life"), ("DC.creator", "Newt, Anna"), body="Frogs.")
QUERIES = ["common sortBy title", "title=kůň", "title=godel", "creator=capek", "date<1950",
           "rec.identifier=17", "isbn=9780306406157", 'title="pond life"', "harvested", "withdrawn",
           "title=koh*"]


def repository_page(asked):
    """The list has three pages. Version 0.1.0 got the first two."""
    number = int(asked.get("resumptionToken", 0))
    entries = [oai.entry(f"oai:repo:{number}-{n}", f"Harvested {number} {n}", sets=[f"maps:m{n}"])
               for n in range(2)]
    entries += [oai.entry("oai:repo:0-0", None)] * (number == 1)
    return oai.page(entries, token=number + 1 if number < 2 else "")


def urn_settings(register):
    return {"country": "CZ", "prefix": "nk", "register": register}


def published(gateway, store="s"):
    """Each item's name, with its datestamp, sets, title and where it was harvested."""
    items = {}
    page = oai.ask(gateway, "ListRecords", store, metadataPrefix="marc21")
    while True:
        for name, item in zip(page.names, page.xml.iter(oai.OAI + "record")):
            record = item.find(f".//{marc.SLIM}record")
            items[name] = {"datestamp": item.findtext("{*}header/{*}datestamp"),
                           "sets": [each.text for each in item.iter("{*}setSpec")],
                           "fields": None if record is None else marc.lines(record),
                           "origin": item.findtext(".//{*}originDescription/{*}identifier")}
        if not page.token:
            return items
        page = oai.ask(gateway, "ListRecords", store, resumptionToken=page.token)


def exported(url):
    return hashlib.sha256(srugate("export", "-f", "marc", url).raw).hexdigest()


def answers(gateway, url):
    def search(query):
        reply = gateway.search(query, "s", count=100)
        assert reply.diagnostics == [], reply.message
        hits = [[line for line in hit.marc if not line.startswith("856")] for hit in reply.hits]
        return hits if "sortBy" in query else sorted(hits)
    return {"sru": {query: search(query) for query in QUERIES}, "oai": published(gateway),
            "export": exported(url)}


class OldStore:
    """A copy of one, which is a file or a PostgreSQL database. It has the register of URNs too."""

    def __init__(self, place):
        self.is_file = not hasattr(place, "url")
        self.place, self.url = place, f"sqlite:{place}" if self.is_file else place.url
        name = "0.1.0.db" if self.is_file else "0.1.0.sql"
        content = gzip.decompress((FOLDER / f"{name}.gz").read_bytes())
        if self.is_file:
            place.write_bytes(content)
        else:
            place.run(content.decode())
        self.answers = json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))

    def sql(self, statement):
        if not self.is_file:
            return self.place.run(f"SET search_path = srugate, public; {statement}")
        with closing(sqlite3.connect(self.place)) as connection, connection:
            return ["|".join(map(str, row)) for row in connection.execute(statement)]

    def format(self):
        return int(self.sql("PRAGMA user_version" if self.is_file
                            else "SELECT format FROM about")[0])

    def content(self):
        """The rows of every table that format 1 has."""
        return {table: sorted(self.sql(f"SELECT * FROM {table}")) for table in
                "about records items members commits harvests documents srugate_urns filing terms"
                " headings words titles".split()}
