"""A thousand clients, and four targets that take 0.2 s over each search."""

import itertools
import resource

import gateways
from meter import Contender, Cost, judge, judge_growth, measure
from peers import Metaproxy
from searches import sru
from slow_catalogue import SlowCatalogues
from support.gateway import Gateway

NEEDS_DATA = True
CLIENTS = 1000


def cost_of(server, clients):
    queries = (f"dc.title=word{n}" for n in itertools.count())
    with server:
        return measure(Contender(server, sru(), queries, clients), turns=1, seconds=20,
                       warm_up=3)[0]


def own_cost(folder, targets, clients):
    sources = gateways.sources(targets, connections=clients)
    return cost_of(Gateway(folder / str(clients), sources, limits={"result-memory": "64MiB"}),
                   clients)


def run(folder):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    print(f"clients | server | {Cost.HEADINGS}")
    with SlowCatalogues(folder, 4) as slow:
        few, own = (own_cost(folder, slow.urls, clients) for clients in (CLIENTS // 10, CLIENTS))
        print(f"{CLIENTS // 10} | srugate | {few}\n{CLIENTS} | srugate | {own}")
        met = judge_growth("a search by each of 100 and 1,000 clients", few.cpu * CLIENTS / 10,
                           own.cpu * CLIENTS)
        if not Metaproxy.is_installed():
            return met
        peer = cost_of(Metaproxy(folder / "peer", slow.urls, threads=CLIENTS), CLIENTS)
    print(f"{CLIENTS} | Metaproxy | {peer}")
    met &= judge("the throughput", own.rate / peer.rate, 5)
    return met & judge("less memory", peer.memory / own.memory, 2)
