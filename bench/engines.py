"""A store in PostgreSQL beside one in SQLite: loading 100,000 records, and searching them."""

import asyncio
import itertools
import os
import random
import statistics
import subprocess
import time
from urllib.parse import urlencode

import corpus
from meter import Client, watch_memory
from support import PROGRAM, databases
from support.gateway import Gateway
from support.marc import book

NEEDS_DATA = True
RECORDS = int(os.environ.get("RECORDS", 100_000))
LOAD_GOAL, SEARCH_GOAL, TURNS = 3, 5, 9
QUERIES = ["vermont", "water", "the", "of", "water quality report", "title = report",
           'title all "annual report"', 'cql.serverChoice adj "united states"',
           'title == "annual report"', "title = 图书", "environ*", "title = a*", "title = *ology",
           "title > m",
           "title = water prox/distance<3 title = quality", "date = 2020", "date > 2000 and water",
           "title = report sortBy title"]
FACETS_OF = "water"


def chinese_books(count):
    """The real records have next to no Chinese, so these titles are characters drawn by lot."""
    chance = random.Random(15)
    characters = "图书馆中国历史文学研究经济发展社会科技教育"
    return [book(f"zh{n}", "".join(chance.choices(characters, k=12))) for n in range(count)]


def revised(records):
    """One in a hundred has another status, and a changed word."""
    chance = random.Random(15)
    for marc in records:
        is_changed = chance.randrange(100) == 0
        yield marc[:5] + b"a" + marc[6:].replace(b" the ", b" thy ", 1) if is_changed else marc


def judge(what, sqlite, postgresql, goal):
    ratio = postgresql / sqlite
    print(f"{what} | {sqlite:.1f} | {postgresql:.1f} | {ratio:.1f}"
          f"{'' if ratio <= goal else ', MISSED'}", flush=True)
    return ratio <= goal


def compare_loads(what, urls, file, *options):
    seconds, memory = [], []
    for url in urls.values():
        began = time.monotonic()
        memory.append(watch_memory(subprocess.Popen([PROGRAM, "load", *options, url, file],
                                                    stdout=subprocess.DEVNULL)))
        seconds.append(time.monotonic() - began)
    return judge(f"{what}, in {memory[0]:.0f} and {memory[1]:.0f} MiB", *seconds, LOAD_GOAL)


async def time_searches(gateway, names, parameters):
    """Gives the median for each store, in milliseconds. They take turns."""
    client, times = Client(gateway.port), {name: [] for name in names}
    for name in list(names) * TURNS:
        began = time.monotonic()
        await client.ask(f"/sru/{name}?{urlencode(parameters)}")
        times[name].append(1000 * (time.monotonic() - began))
        await asyncio.sleep(0.005)
    client.close()
    return map(statistics.median, times.values())


def compare_searches(what, gateway, names, **parameters):
    one, other = (gateway.get(name, **parameters) for name in names)
    assert (one.total, one.ids) == (other.total, other.ids) and one.ids, what
    return judge(f"{what} | {one.total:,}",
                 *asyncio.run(time_searches(gateway, names, parameters)), SEARCH_GOAL)


def run(folder):
    real, chinese = corpus.distinct(folder), chinese_books(RECORDS // 20)
    file = folder / "export.mrc"

    def export(count):
        return itertools.chain(chinese, corpus.copies(real, count - len(chinese)))

    with databases.PostgreSQL() as server:
        urls = {"sqlite": f"sqlite:{folder}/store.db", "postgresql": server.new().url}
        print(f"load | SQLite, s | PostgreSQL, s | ratio (goal: {LOAD_GOAL})")
        met = compare_loads(f"{RECORDS:,} records", urls, corpus.write(file, export(RECORDS)))

        with Gateway(folder / "gateway", urls, limits={"result-reuse": "1ms"}) as gateway:
            print(f"query | hits | SQLite, ms | PostgreSQL, ms | ratio (goal: {SEARCH_GOAL})")
            for query in QUERIES:
                met &= compare_searches(query, gateway, urls, query=query)
            met &= compare_searches(f"{FACETS_OF}, with facets", gateway, urls,
                                    query=FACETS_OF, facetLimit="10")

        print(f"load | SQLite, s | PostgreSQL, s | ratio (goal: {LOAD_GOAL})")
        corpus.write(file, revised(export(RECORDS)))
        met &= compare_loads("--replace with 1% changed", urls, file, "--replace")
        corpus.write(file, itertools.islice(export(RECORDS + RECORDS // 5), RECORDS, None))
        return met & compare_loads(f"{RECORDS // 5:,} more records", urls, file)
