"""What a reader's bare words on the search page cost, with works and facets, beside Pazpar2."""

import contextlib
import itertools
import random
from urllib.parse import urlencode

import corpus
import gateways
from meter import Contender, Cost, measure
from peers import Pazpar2
from support.gateway import Gateway

NEEDS_DATA = True
SOURCES, ALL_TARGETS = 4, 16


def typed_words(records):
    """One or two words of a title that one of the sources has. No query comes twice."""
    chance = random.Random(9)
    known = set(corpus.title_words(records))
    held = [sorted(known.intersection(corpus.subfields(marc, "245", "a").lower().split()[:8]))
            for number, (marc, _, _) in enumerate(records) if number % ALL_TARGETS < SOURCES]
    queries = [tuple(chance.sample(words, count))
               for words, count in zip(held * 3, itertools.cycle([1, 2])) if len(words) >= count]
    queries = list(dict.fromkeys(queries))
    chance.shuffle(queries)
    return queries


async def search_page(client, words):
    page = await client.ask("/?" + urlencode({"query": " ".join(words)}))
    assert b' id="hit-' in page, (words, page)


def run(folder):
    records = gateways.shuffled_records(folder)
    zebra, targets, _ = gateways.start_targets(folder, ALL_TARGETS, records)
    queries, targets = typed_words(records), targets[:SOURCES]
    with zebra, contextlib.ExitStack() as stack:
        own = stack.enter_context(Gateway(folder / "own", gateways.sources(targets)))
        contenders = {"srugate": Contender(own, search_page, queries)}
        if Pazpar2.is_installed():
            peer = stack.enter_context(Pazpar2(folder / "peer", targets, for_readers=True))
            contenders["Pazpar2"] = Contender(peer, Pazpar2.search_with_facets, queries)
        costs = measure(*contenders.values(), warm_up=gateways.WARM_UP)
    print(f"server | {Cost.HEADINGS}")
    print("\n".join(f"{name} | {cost}" for name, cost in zip(contenders, costs)))
    return True
