"""Ranked searches with facets over all hits, in a store and in Solr.

SIZES="100000" chooses the numbers of records. With KEEP=FOLDER, what has been loaded stays there
for the next run.
"""

import asyncio
import itertools
import json
import math
import os
import random
import re
import shutil
import subprocess
import zlib
from pathlib import Path
from urllib.parse import urlencode

from lxml import etree

import corpus
from meter import Contender, Cost, judge, status_mib
from support import PROGRAM, solr
from support.gateway import Gateway, srugate
from support.solr import fields, text_type

NEEDS_DATA = True
SIZES = [int(size) for size in os.environ.get("SIZES", "100000 1000000").split()]
ROUND = min(SIZES + [100_000])
HEAP, LOADING_HEAP = "256m", "2g"
FACETS = ["creator", "subject", "date", "language", "type", "availability"]
VALUES = 6  # As on the search page.
PAGE = 10

SCHEMA = ('<schema name="bench" version="1.7">'
          '<fieldType name="string" class="solr.StrField"/>'
          '<fieldType name="int" class="solr.IntPointField"/>'
          + text_type("text", 'name="lowercase"', 'name="asciiFolding"',
                      'name="englishMinimalStem"', tokenizer='name="standard"')
          + fields("text", "title topic words", multiValued=True, stored=False)
          + fields("string", "creator subject language type", multiValued=True, stored=False,
                   useDocValuesAsStored=False)
          + fields("string", "date availability", stored=False, useDocValuesAsStored=False)
          + fields("int", "work", indexed=False, stored=False, useDocValuesAsStored=False)
          + fields("string", "marc", indexed=False, docValues=False) + "</schema>")

# It defines no cache, so Solr has none.
CONFIG = ('<config><luceneMatchVersion>9.0</luceneMatchVersion>'
          '<schemaFactory class="ClassicIndexSchemaFactory"/>'
          '<requestHandler name="/select" class="solr.SearchHandler"><lst name="defaults">'
          + "".join(f'<str name="{key}">{value}</str>' for key, value in [
              ("defType", "dismax"), ("qf", "title^5 topic^2 words"), ("mm", "100%"),
              ("rows", PAGE), ("fl", "marc"), ("omitHeader", "true"), ("indent", "false"),
              ("facet", "true"), ("facet.limit", VALUES), ("facet.mincount", 1)])
          + '</lst><arr name="components"><str>query</str><str>facet</str></arr>'
          "</requestHandler></config>")


class LoneSolr(solr.Solr):
    """It has no ZooKeeper, and the collector that takes the least CPU."""

    MODE = []

    def __init__(self, home, heap):
        super().__init__(home, SOLR_HEAP=heap, SOLR_MODULES="",
                         SOLR_OPTS="-Djava.net.preferIPv4Stack=true -DmetricsEnabled=false")

    def is_listening(self):
        return super().is_listening() and not any(
            core.get("isLoading") for core in self.call("admin/cores")["status"].values())

    def add_core(self, home, name):
        settings = home / name / "conf"
        settings.mkdir(parents=True)
        (settings / "schema.xml").write_text(SCHEMA)
        (settings / "solrconfig.xml").write_text(CONFIG)
        self.call("admin/cores", action="CREATE", name=name)

    def call_slowly(self, path, **parameters):
        reply = self.session.get(f"{self.base}/{path}", params=parameters, timeout=None)
        assert reply.ok, reply.text


# ---- Loading ----

def documents(folder, records):
    """Solr's form of each record. Its facets have the values that srugate's have."""
    srugate("load", folder / "copied.db",
            corpus.write(folder / "copied.mrc", corpus.copies(records, len(records))))
    views = etree.fromstring(srugate("export", "-f", "dc", folder / "copied.db").raw)
    for (marc, _, words), view in zip(records, views, strict=True):
        def values(name):
            return [each.text for each in view.iterfind("{*}" + name)]
        tags = re.findall(rb"(...).{9}", marc[24:int(marc[12:17]) - 1])
        parts = dict(enumerate(zip(tags, marc[int(marc[12:17]):].decode().split("\x1e"))))
        year = re.findall(r"\d{4}", " ".join(values("date")))[:1]
        names = [re.sub(r", [-\d?]+\.?$", "", name) for name in values("creator")]
        yield {"marc": marc.decode(), "title": values("title"), "topic": values("subject"),
               "words": [" ".join(re.findall("\x1f[a-z]([^\x1f]*)", text))
                         for tag, text in parts.values() if b"100" <= tag < b"850"],
               "creator": names, "subject": [each.split(" -- ")[0] for each in values("subject")],
               "date": year, "language": values("language"), "type": values("type"),
               "availability": ["online"] * (b"856" in tags),
               "work": zlib.crc32(repr((words, names[:1], year)).encode()) >> 1}


def load_solr(home, folder, records):
    """Each core ends as one segment. The larger are merged from the first, which is quicker."""
    home.mkdir(exist_ok=True)
    missing = [size for size in sorted({ROUND, *SIZES}) if not (home / f"s{size}").exists()]
    if not missing:
        return
    with LoneSolr(home, LOADING_HEAP) as peer:
        for size in missing:
            peer.add_core(home, f"s{size}")
            if size > ROUND:
                peer.call_slowly("admin/cores", action="MERGEINDEXES", core=f"s{size}",
                                 srcCore=[f"s{ROUND}"] * (size // ROUND))
            else:
                texts = itertools.cycle(map(json.dumps, documents(folder, records)))
                for done in range(0, size, 1000):
                    some = ",".join(itertools.islice(texts, min(1000, size - done)))
                    peer.call(f"s{size}/update", f"[{some}]")
            peer.call_slowly(f"s{size}/update", optimize="true")


def load_store(store, folder, records, size):
    if not store.exists():
        one_round = list(itertools.islice(itertools.cycle(records), ROUND))
        file = corpus.write(folder / "all.mrc", corpus.copies(one_round, size))
        subprocess.run([PROGRAM, "load", store, file], stdout=subprocess.DEVNULL, check=True)
        file.unlink()


# ---- Searching ----

def title_queries(records):
    """One, two or three words of one record's title. No query comes twice."""
    chance = random.Random(21)
    known = set(corpus.title_words(records))
    titles = [sorted(known.intersection(words[:8]), key=words.index) for _, _, words in records]
    queries = [tuple(sorted(chance.sample(words, count), key=words.index))
               for words, count in zip(titles, itertools.cycle([1, 2, 3])) if len(words) >= count]
    chance.shuffle(queries)
    queries = list(dict.fromkeys(queries))
    chance.shuffle(queries)
    return queries


async def ask_sru(client, words):
    reply = await client.ask("/sru?" + urlencode({
        "query": " and ".join(words), "facetLimit": VALUES, "maximumRecords": PAGE}))
    hits = int(re.search(rb"numberOfRecords>(\d+)", reply)[1])
    assert reply.count(b"</leader>") == min(hits, PAGE) > 0, reply
    assert b'scope="all" counted="%d"' % hits in reply and b"<index>dc.type<" in reply, words
    return hits


async def ask_page(client, words):
    """A page offers no facet that all its hits share."""
    reply = await client.ask("/?" + urlencode({"query": " ".join(words)}))
    works = int(re.sub(rb"\D", b"", re.search(rb'class="count".*?<strong>(.*?)<', reply)[1]))
    assert reply.count(b' id="hit-') == min(works, PAGE) > 0, reply
    assert works < 100 or b'id="refine"' in reply, reply
    assert b"+</span></a></li>" not in reply, reply
    return works


def ask_solr(core, collapses):
    """With works too, the facets count all hits, as srugate's do."""
    fixed = [("facet.field", "{!ex=works}" * collapses + name) for name in FACETS]
    fixed += [("fq", "{!collapse tag=works field=work}")] * collapses

    async def search(client, words):
        reply = json.loads(await client.ask(
            f"/solr/{core}/select?" + urlencode([("q", " ".join(words))] + fixed)))
        found = reply["response"]
        counts = reply["facet_counts"]["facet_fields"]["type"][1::2]
        assert len(found["docs"]) == min(found["numFound"], PAGE), reply
        assert sum(counts) >= found["numFound"] and all(each["marc"] for each in found["docs"])
        return found["numFound"]
    return search


# The numbers are of searches: to warm up, to have Java compile Solr's code, and to measure.
ROWS = [("SRU, with facets", ask_sru, False, 3000, 25_000, 2000),
        ("the search page, with works and facets", ask_page, True, 200, 5000, 600)]


def compare(contenders, queries, warm_up, count, turns=4):
    """Each gets the same queries, since a few of them take most of the time."""
    async def ask(each, some):
        each.queries = iter(some)
        await each.take_turn(math.inf)

    async def take_turns():
        for each, first in zip(contenders, warm_up):
            await ask(each, itertools.islice(itertools.cycle(queries[count:]), first))
            each.times, each.cpu, each.seconds = [], 0, 0
        for turn, each in itertools.product(range(turns), contenders):
            await ask(each, queries[turn:count:turns])
        return [each.finish() for each in contenders]
    return asyncio.run(take_turns())


def serve(folder, store):
    """Like Solr without its caches, it keeps no results."""
    return Gateway(folder / "gateway", {"s": f"sqlite:{store}"},
                   limits={"result-reuse": "1ms", "result-idle": "100ms"})


def compare_size(gateway, peer, size, queries):
    ratios = []
    for name, ask, collapses, warm_up, compiling, count in ROWS:
        own, other = compare([Contender(gateway, ask, [], 2),
                              Contender(peer, ask_solr(f"s{size}", collapses), [], 2)],
                             queries, [warm_up, compiling if size == SIZES[0] else warm_up], count)
        print(f"{size:,} records, {name} | {Cost.HEADINGS}\nsrugate | {own}\nSolr | {other}")
        print(f"  less CPU: {other.cpu / own.cpu:.1f} times; of Solr's memory, "
              f"{status_mib(peer.process, 'RssFile'):.0f} MiB are mapped files", flush=True)
        ratios.append((other.cpu / own.cpu, other.memory / own.memory))
    return judge("less CPU for SRU", ratios[0][0], 2) & judge("less memory", ratios[0][1], 4)


def run(folder):
    if not shutil.which("solr"):
        print("skipped: solr is not on PATH")
        return True
    kept = Path(os.environ.get("KEEP", folder)).resolve()
    records = [each for each in corpus.distinct(folder) if corpus.is_copied(each)]
    load_solr(kept / "solr", folder, records)
    queries, met = title_queries(records), True
    with LoneSolr(kept / "solr", HEAP) as peer:
        for size in SIZES:
            load_store(kept / f"{size}.db", folder, records, size)
            with serve(folder, kept / f"{size}.db") as gateway:
                met &= compare_size(gateway, peer, size, queries)
    return met
