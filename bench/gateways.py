"""What a search costs srugate, Metaproxy and Pazpar2, over Zebra targets with different records."""

import contextlib
import random

import chart
import corpus
from meter import Contender, Cost, judge, measure
from peers import Metaproxy, Pazpar2
from searches import sru
from support.gateway import Gateway
from support.servers import Zebra

NEEDS_DATA = True
ROWS = [("1 source, MARCXML, GET", 1, {}, {Metaproxy: 10}),
        ("1 source, MARCXML, SOAP", 1, {"soap": True}, {Metaproxy: 10}),
        ("1 source, DC", 1, {"schema": "dc"}, {Metaproxy: 10}),
        ("4 sources", 4, {}, {Metaproxy: 4, Pazpar2: 25}),
        ("16 sources", 16, {}, {Metaproxy: 3, Pazpar2: 25})]

# In this many seconds, srugate has checked each catalogue's answers and filled its result memory.
WARM_UP = 6


def shuffled_records(folder):
    records = corpus.distinct(folder)
    random.Random(9).shuffle(records)
    return records


def start_targets(folder, count=16, records=None):
    """Zebra, the addresses of its databases, and queries that fill a first round from most."""
    records = records or shuffled_records(folder)
    files = {f"t{n}": corpus.write(folder / f"t{n}.mrc", (each[0] for each in records[n::count]))
             for n in range(count)}
    zebra = Zebra(folder / "zebra", **files)
    queries = corpus.word_pairs(corpus.title_words(records)[:130])
    return zebra, [zebra.url(name) for name in files], queries


def sources(targets, **settings):
    return {f"t{n}": {"url": url, **settings} for n, url in enumerate(targets)}


def compare(folder, targets, queries, options, kinds):
    """The cost of each server, by its name."""
    folder.mkdir()
    with contextlib.ExitStack() as stack:
        servers = {"srugate": stack.enter_context(Gateway(folder / "own", sources(targets)))}
        for kind in kinds:
            servers[kind.__name__] = stack.enter_context(kind(folder / kind.__name__, targets))
        return dict(zip(servers, measure(*(
            Contender(server, Pazpar2.search if name == "Pazpar2" else sru(**options), queries)
            for name, server in servers.items()), warm_up=WARM_UP)))


def run(folder):
    zebra, targets, queries = start_targets(folder)
    met, figures = True, {}
    print(f"work | server | {Cost.HEADINGS}")
    with zebra:
        for work, count, options, goals in ROWS:
            kinds = [kind for kind in goals if kind.is_installed()]
            costs = compare(folder / work, targets[:count], queries, options, kinds)
            figures[work] = {name: cost.cpu for name, cost in costs.items()}
            print("\n".join(f"{work} | {name} | {cost}" for name, cost in costs.items()))
            for kind in kinds:
                met &= judge(f"less CPU than {kind.__name__}",
                             costs[kind.__name__].cpu / costs["srugate"].cpu, goals[kind])
    chart.write(figures)
    return met
