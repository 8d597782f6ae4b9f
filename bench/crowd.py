"""A thousand clients, and four targets that take 0.2 s over each search."""

import contextlib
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


def contender(server, clients):
    return Contender(server, sru(), (f"dc.title=word{n}" for n in itertools.count()), clients)


def start(folder, targets, clients):
    """These targets' records do not depend on the query."""
    settings = {"connections": clients, "check-answers": False}
    return Gateway(folder / str(clients), gateways.sources(targets, **settings))


def run(folder):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with contextlib.ExitStack() as stack:
        targets = stack.enter_context(SlowCatalogues(folder, 4)).urls
        servers = [contender(stack.enter_context(start(folder, targets, clients)), clients)
                   for clients in (CLIENTS // 10, CLIENTS)]
        if Metaproxy.is_installed():
            peer = stack.enter_context(Metaproxy(folder / "peer", targets, threads=CLIENTS))
            servers.append(contender(peer, CLIENTS))
        few, own, *peers = measure(*servers, turns=3, seconds=10, warm_up=3)
    print(f"clients | server | {Cost.HEADINGS}")
    print(f"{CLIENTS // 10} | srugate | {few}\n{CLIENTS} | srugate | {own}")
    met = judge_growth("a search by each of 100 and 1,000 clients", few.cpu * CLIENTS / 10,
                       own.cpu * CLIENTS)
    if not peers:
        return met
    peer, = peers
    print(f"{CLIENTS} | Metaproxy | {peer}")
    met &= judge("the throughput", own.rate / peer.rate, 4)
    return met & judge("less memory", peer.memory / own.memory, 2)
