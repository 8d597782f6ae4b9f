"""A hostile neighbour: whether one address that sends the costliest requests hurts another."""

import asyncio
import collections
import contextlib
import itertools
import multiprocessing
import os
import re
import resource
import socket
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import quote

import corpus
from meter import peak_mib
from support import sru, z3950
from support.gateway import Gateway, envelope, srugate
from support.marc import book, xml_record
from support.servers import Zebra

NEEDS_DATA = True
SECONDS = 12
READER = "127.0.0.2"

# The figures of docs/deployment.md. The cap is on address space for data, which is larger.
MOST_MIB, CAP_MIB, HEALTH_MS = 2048, 3072, 100


@dataclass
class Attack:
    """`request` gives the bytes for a number, which makes each search a new one."""

    name: str
    clients: int
    request: callable
    database: str = "usual"  # the one that the reader searches meanwhile
    manner: str = "reads"  # or "idles", or "leaves"
    addresses: int = 1


def get(path, query, rest=""):
    return f"GET {path}?query={quote(query)}{rest} HTTP/1.0\r\n\r\n".encode()


def post(path, body, kind="application/x-www-form-urlencoded"):
    return (f"POST {path} HTTP/1.0\r\nContent-Type: {kind}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}").encode()


def attributes(count):
    return "".join(f' a{n:x}=""' for n in range(count))


def attacks(word):
    """`word` has about 1,900 hits in the catalogue."""
    masks = " and ".join(f"*{letter}*" for letter in "eaionrstl")
    clauses = " or ".join(f"w{n}" for n in range(999))
    flood = post("/sru", envelope(f"<a{attributes(110_000)}/>"), "text/xml")
    crowded = post("/sru", envelope(f"<a>{'&amp;' * 200_000}</a>"), "text/xml")
    return [
        Attack("SOAP with 110,000 attributes", 10, lambda n: flood),
        Attack("SOAP of 1 MiB, within the limits", 100, lambda n: crowded),
        Attack("forms of 1 MiB", 100, lambda n: post(
            ("/sru", "/describe", "/openurl")[n % 3], "a=b&" * 500 + "v=" + "%C5%BE" * 170_000)),
        Attack("a source's reply with 400,000 attributes", 10,
               lambda n: get("/sru/attributes", f"w{n}")),
        Attack("a source's reply of 30 MB", 10, lambda n: get("/sru/long", f"w{n}")),
        Attack("the same from 40 sources", 10, lambda n: get("/sru/all-long", f"w{n}")),
        Attack("the same from 40 Z39.50 targets", 10, lambda n: get("/sru/all-targets", f"w{n}")),
        Attack("1,000 records of 95 kB", 40,
               lambda n: get("/sru/large", f"common or w{n}", "&maximumRecords=1000"), "large"),
        Attack("the same, all with one query", 40,
               lambda n: get("/sru/large", "common", "&maximumRecords=1000"), "large"),
        Attack("large replies left unread", 450,
               lambda n: get("/sru/large", "common", "&maximumRecords=100"), "large", "idles"),
        Attack("records of 15 MB", 10, lambda n: get("/sru/huge", f"common or w{n}")),
        Attack("startRecord=80000 in a merged list", 10,
               lambda n: get("/sru/twice", f"date > 1800 or w{n}", "&startRecord=80000")),
        Attack("masks on a store of 113,000", 40, lambda n: get("/sru/store", f"{masks} or w{n}")),
        Attack("the same from 8 addresses", 40,
               lambda n: get("/sru/store", f"{masks} or w{n}"), addresses=8),
        Attack("a prox of 1,000 clauses", 10,
               lambda n: get("/sru/z0", " prox ".join([word] * 999 + [f"w{n}"]))),
        Attack("facets over 150 identical catalogues", 10,
               lambda n: get("/sru/all", f"{word} or w{n}", "&facetLimit=10")),
        Attack("facets over a store of 113,000", 40, lambda n: get(
            "/sru/store", f"date > 1800 or w{n}", "&facetLimit=10000&facetSort=alphanumeric")),
        Attack("a feed over 50 catalogues of 1,900 hits", 10,
               lambda n: get("/feed/fifty", f"{word} or w{n}")),
        Attack("1,000 clauses to 150 catalogues", 100,
               lambda n: post("/sru/all", "query=" + quote(f"{clauses} or x{n}"))),
        Attack("the search page with a query of 60 kB", 100,
               lambda n: get("/", f"{word} or w{n}{'ž' * 30000}", "&db=store")),
        Attack("exports of a whole store", 40, lambda n: get(
            "/export", f"date > 1800 or w{n}", "&db=store&format=marcxml&count=999999")),
        Attack("scans of 1,000 terms at 150 catalogues", 10, lambda n: (
            f"GET /sru/all?scanClause=title%3Db{n}&maximumTerms=1000 HTTP/1.0\r\n\r\n".encode())),
        Attack("ordinary searches", 2000, lambda n: get("/sru/usual", f"{word} or w{n}")),
        Attack("searches that it leaves at once", 200,
               lambda n: get("/sru/usual", f"{masks} or w{n}"), manner="leaves"),
    ]


async def send(port, attack, number):
    """Gives the HTTP status, or the diagnostic."""
    client = socket.socket()
    if attack.manner == "idles":
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.setblocking(False)
    with client:
        client.bind((f"127.0.1.{1 + number % attack.addresses}", 0))
        loop = asyncio.get_running_loop()
        # Awaiting the connection would let all other clients connect first. At this process's low
        # priority, the request could then come later than header-time allows.
        client.connect_ex(("127.0.0.1", port))
        await loop.sock_sendall(client, attack.request(number))
        if attack.manner == "leaves":
            return await asyncio.sleep(0.02, "left")
        start = await loop.sock_recv(client, 4096)
        if attack.manner == "idles" and start[9:12] == b"200":
            await asyncio.sleep(SECONDS)
        while more := await loop.sock_recv(client, 1 << 20):
            start += more if len(start) < 1 << 17 else b""
    refusal = re.search(rb"diagnostic/1/(\d+)", start)
    return f"diagnostic {int(refusal[1])}" if refusal else start[9:12].decode() or "closed"


def be_hostile(port, word, index):
    """It runs in a process of its own, and at low priority, as if on another machine."""
    os.nice(19)
    attack, numbers, outcomes = attacks(word)[index], itertools.count(), collections.Counter()

    async def repeat():
        while True:
            try:
                outcomes[await send(port, attack, next(numbers))] += 1
            except OSError:
                outcomes["closed"] += 1

    async def run_all():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*(repeat() for _ in range(attack.clients))),
                                   SECONDS)
    asyncio.run(run_all())
    return outcomes


def timed(port, path):
    """Gives the milliseconds on a new connection, and the body if the status is 200."""
    began = time.monotonic()
    with contextlib.closing(HTTPConnection("127.0.0.1", port, source_address=(READER, 0))) as http:
        http.request("GET", path)
        reply = http.getresponse()
        body = reply.read()
    return 1000 * (time.monotonic() - began), body if reply.status == 200 else b""


def keep_asking(port, paths, is_right, hostile):
    """Gives the slowest time, and how many replies were right and wrong."""
    slowest, verdicts = 0, collections.Counter()
    while not hostile.done():
        took, body = timed(port, next(paths))
        slowest = max(slowest, took)
        verdicts[is_right(body)] += 1
        time.sleep(0.02)
    return slowest, verdicts[True], verdicts[False]


def is_whole_page(body):
    return body.count(b"<zs:recordPosition>") == 10 and b'complete="true"' in body


def withstand(gateway, word, index, processes):
    attack = attacks(word)[index]
    words = f"{word} or common"
    searches = (f"/sru/{attack.database}?query={quote(f'{words} or r{index}x{n}')}"
                for n in itertools.count())
    hostile = processes.submit(be_hostile, gateway.port, word, index)
    with ThreadPoolExecutor(2) as threads:
        health = threads.submit(keep_asking, gateway.port, itertools.repeat("/health"),
                                b"ok\n".__eq__, hostile)
        reader = threads.submit(keep_asking, gateway.port, searches, is_whole_page, hostile)
    (health_ms, _, unhealthy), (reader_ms, right, wrong) = health.result(), reader.result()
    peak = peak_mib(gateway.process)
    is_met = right > 0 and wrong + unhealthy == 0 and health_ms <= HEALTH_MS and peak <= MOST_MIB
    outcomes = ", ".join(f"{count} × {what}" for what, count in hostile.result().most_common(3))
    print(f"| {attack.name} | {attack.clients} | {outcomes or 'none ended'} | {wrong} of "
          f"{right + wrong} | {reader_ms:.0f} | {health_ms:.0f} | {peak:.0f} |"
          f"{'' if is_met else ' MISSED'}", flush=True)
    return is_met


def make_stores(folder, records):
    def load(name, marc):
        srugate("load", folder / f"{name}.db", corpus.write(folder / f"{name}.mrc", marc))
        return f"sqlite:{folder}/{name}.db"

    def padded(count, fields):
        notes = ["500    " + "$aab" * 2300] * fields
        return (book(f"b{n}", f"Common w{n}x", *notes) for n in range(count))

    store = load("store", corpus.copies(records, 113_000))
    return {"store": store, "again": store, "large": load("large", padded(1000, 10)),
            "huge": load("huge", padded(12, 1600))}


def serve_hostile_sources(parent):
    os.nice(19)
    flood = sru.response(1, [f"<a{attributes(400_000)}/>"]).encode()
    long = sru.response(20, [xml_record(n, ("x" * 56 + "<i/>") * 25_000)
                             for n in range(20)]).encode()
    present = z3950.present_response(z3950.record_list([b"x" * 1_500_000] * 20))
    server = sru.Scripted(answer=lambda asked: flood if "flood" in asked["path"] else long)
    target = z3950.Scripted([], hits=20)
    target.faults[z3950.PRESENT] = [present] * 10_000
    parent.send((server.url, target.url()))
    parent.recv()


@contextlib.contextmanager
def hostile_sources():
    """Gives the addresses of an SRU server and a target, in a process of their own."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve_hostile_sources, args=[theirs])
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def run(folder):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    records = corpus.distinct(folder)
    word = corpus.title_words(records)[0]
    found = [each for each in records if word in each[2]]
    catalogue = corpus.write(folder / "catalogue.mrc", corpus.copies(found, 1900))
    chosen = os.environ.get("ATTACKS", "")
    with (Zebra(folder / "zebra", books=catalogue) as zebra,
          Zebra(folder / "others", books=catalogue) as others,
          hostile_sources() as (server, target),
          ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as processes):
        # Their 600 sessions would be on other machines too. The reader's catalogue is z0.
        os.setpriority(os.PRIO_PGRP, others.process.pid, 19)
        catalogues = {f"z{n}": (others if n else zebra).url("books") for n in range(150)}
        long_ones = {f"long{n}": f"{server}{n}" for n in range(40)}
        targets = {f"target{n}": f"{target}{n}" for n in range(40)}
        sources = {**make_stores(folder, records), **catalogues, **long_ones, **targets,
                   "attributes": server + "flood", "long": server}
        databases = {"usual": ["store", "z0"], "twice": ["store", "again"],
                     "fifty": list(catalogues)[:50], "all": list(catalogues),
                     "all-long": list(long_ones), "all-targets": list(targets)}
        with Gateway(folder / "gateway", sources, timeout="8s", databases={
                name: {"sources": names} for name, names in databases.items()}) as gateway:
            resource.prlimit(gateway.process.pid, resource.RLIMIT_DATA, (CAP_MIB << 20,) * 2)
            print("| the neighbour sends | at once | and gets | reader's errors | its slowest, ms "
                  "| slowest /health, ms | peak MiB so far |")
            return all([withstand(gateway, word, index, processes)
                        for index, attack in enumerate(attacks(word))
                        if re.search(chosen, attack.name)])
