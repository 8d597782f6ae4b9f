"""What one search costs srugate, Metaproxy and Pazpar2, over Zebra targets with different records."""

import json
import random
from urllib.parse import urlsplit

import corpus
from meter import Cost, judge, measure
from peers import Metaproxy, Pazpar2
from searches import sru
from support.gateway import Gateway
from support.servers import Zebra

NEEDS_DATA = True
TARGETS = 16
ROWS = [("1 source, MARCXML, GET", 1, {}, {Metaproxy: 10}),
        ("1 source, MARCXML, SOAP", 1, {"soap": True}, {Metaproxy: 10}),
        ("1 source, DC", 1, {"schema": "dc"}, {Metaproxy: 10}),
        ("4 sources", 4, {}, {Metaproxy: 5, Pazpar2: 25}),
        ("16 sources", 16, {}, {Metaproxy: 5, Pazpar2: 25})]


def start_targets(folder):
    """Zebra, the addresses of its databases, and queries that fill a first round from most."""
    records = corpus.distinct(folder)
    random.Random(9).shuffle(records)
    files = {f"t{n}": corpus.write(folder / f"t{n}.mrc", (each[0] for each in records[n::TARGETS]))
             for n in range(TARGETS)}
    zebra = Zebra(folder / "zebra", **files)
    return zebra, [zebra.url(name) for name in files], corpus.word_pairs(corpus.title_words(records)[:130])


def measure_srugate(folder, targets, search, queries, source={}, settings={}, **load):
    sources = {f"t{n}": {"url": url, **source} for n, url in enumerate(targets)}
    with Gateway(folder, sources, **settings) as gateway:
        return measure(gateway.process, urlsplit(gateway.base).port, search, queries, **load)


def run(folder):
    zebra, targets, queries = start_targets(folder)
    met, figures = True, {}
    print(f"work | server | {Cost.HEADINGS}")
    with zebra:
        for number, (name, count, options, goals) in enumerate(ROWS):
            own = measure_srugate(folder / f"own-{number}", targets[:count], sru(**options), queries)
            print(f"{name} | srugate | {own}")
            figures[name] = {"srugate": own.cpu}
            for kind in filter(lambda kind: kind.is_installed(), goals):
                with kind(folder / f"{kind.__name__}-{number}", targets[:count]) as peer:
                    search = Pazpar2.search if kind is Pazpar2 else sru(**options)
                    cost = measure(peer.process, peer.port, search, queries)
                print(f"{name} | {kind.__name__} | {cost}")
                figures[name][kind.__name__] = cost.cpu
                met &= judge("less CPU", cost.cpu / own.cpu, goals[kind])
    print(json.dumps(figures))
    return met
