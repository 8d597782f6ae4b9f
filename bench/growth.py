"""Whether ten times the sources, or the hits paged, cost more than ten times as much."""

import gateways
from meter import Contender, judge_growth, measure
from searches import sru
from support.gateway import Gateway

NEEDS_DATA = True
PAGE = 50


def paging(hits):
    pages = [sru(start=start, count=PAGE) for start in range(1, hits, PAGE)]

    async def search(client, words):
        for page in pages:
            await page(client, f"states or {words[0]} or {words[1]}")
    return search


def run(folder):
    zebra, targets, queries = gateways.start_targets(folder, 20)
    with zebra, Gateway(folder / "few", gateways.sources(targets[:2])) as few, \
            Gateway(folder / "many", gateways.sources(targets)) as many:
        asked = measure(Contender(few, sru(), queries), Contender(many, sru(), queries))
        paged = measure(Contender(many, paging(500), queries[::2], 1),
                        Contender(many, paging(5000), queries[1::2], 1), turns=4, seconds=2)
    return (judge_growth("2 and 20 sources", *(cost.cpu for cost in asked))
            & judge_growth("500 and 5,000 hits paged", *(cost.cpu for cost in paged)))
