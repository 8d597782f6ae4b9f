"""Two nodes under load for SOAK seconds, with failing targets, reloads and clients that leave."""

import collections
import contextlib
import itertools
import os
import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from support import DATA, DEMO, servers, z3950
from support.gateway import Gateway
from support.marc import numbered, write_marc
from support.ports import Port
from support.users import login, users

SECONDS = int(os.environ.get("SOAK", 600))
FAULTS = [None] * 6 + ["cut", "half", "hang", b"\xff" * 40, z3950.search_response(-1)]


def usage(node):
    process = Path(f"/proc/{node.process.pid}")
    return int((process / "statm").read_text().split()[1]) / 256, len(os.listdir(process / "fd"))


def is_valid(file):
    return subprocess.run(
        ["xmllint", "--noout", "--nonet", "--schema", DATA / "schemas/all-srw-1.2.xsd", file],
        env={**os.environ, "XML_CATALOG_FILES": str(DATA / "schemas/catalog.xml")},
        capture_output=True).returncode == 0


def read_pages(nodes, chance, sample):
    query, ids = f"common or w{chance.randrange(10 ** 9)}", []
    query += chance.choice(["", "", " sortBy title"])
    auth = chance.choice([None, login("staff")])
    for _ in range(3):
        reply = chance.choice(nodes).search(query, start=len(ids) + 1, count=25, auth=auth)
        if reply.diagnostics or ("store" in reply.sources) != bool(auth):
            return "invalid"
        ids = [] if reply.summary.get("rerun") else ids + reply.ids
        if len(set(ids)) < len(ids) or len(reply.ids) < 25:
            return "invalid"
    sample.write_bytes(reply.http.content)
    is_checked = DATA.is_dir() and chance.random() < 0.02
    return "invalid" if is_checked and not is_valid(sample) else "searches of three pages"


def use(nodes, number, folder, end):
    chance, outcomes = random.Random(number), collections.Counter()
    while time.monotonic() < end:
        node = chance.choice(nodes)
        outcomes[read_pages(nodes, chance, folder / f"{number}.xml")] += 1
        path = chance.choice(["/?query=common", "/feed?query=common", "/openurl?title=common",
                              "/sru?scanClause=title%3Dc", "/metrics", "/status"])
        outcomes["other requests" if node.request("GET", path).ok else "invalid"] += 1
        with contextlib.suppress(requests.Timeout), requests.Session() as hasty:
            hasty.trust_env = False
            hasty.get(f"{node.url}?query=common+or+h{chance.random()}", timeout=0.002)
    return outcomes


def run(folder):
    chance = random.Random(1)
    with contextlib.ExitStack() as stack:
        zebra = stack.enter_context(
            servers.Zebra(folder / "z", books=write_marc(folder / "z.mrc", numbered("z", 300))))
        flaky = stack.enter_context(z3950.Scripted(numbered("f", 60)))
        redis = stack.enter_context(servers.Redis(folder))
        closed = stack.enter_context(Port())

        def sources(turn):
            return {"zebra": zebra.url("books"), "down": f"z3950://127.0.0.1:{closed.number}/x",
                    "flaky": {"url": flaky.url(), "timeout": "300ms", "title": turn // 3},
                    "file": folder / "s.mrc",
                    "store": {"url": DEMO / "local.xml", "allow": "staff"}}
        write_marc(folder / "s.mrc", numbered("s", 200))
        nodes = [stack.enter_context(Gateway(
            folder / name, sources(0), redis=redis.address, users=users(), access_log="access.log",
            limits={"result-memory": "16MiB"})) for name in "ab"]
        end, samples = time.monotonic() + SECONDS, []
        clients = stack.enter_context(ThreadPoolExecutor(6))
        work = [clients.submit(use, nodes, n, folder, end) for n in range(6)]
        for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(1)):
            flaky.faults[z3950.SEARCH] = chance.choices(FAULTS, k=30)
            flaky.requests.clear()
            if turn % 20 == 0:
                zebra.restart()
            if turn % 45 == 0:
                redis.stop()
                redis.restart()
            for node in nodes:
                node.reload(sources=sources(turn))
            time.sleep(2)
            samples.append([sum(each) for each in zip(*map(usage, nodes))])
        outcomes = sum((each.result() for each in work), collections.Counter())
    quarter = len(samples) // 4
    (early_memory, early_files), (memory, files) = (
        map(statistics.mean, zip(*part))
        for part in (samples[quarter:2 * quarter], samples[-quarter:]))
    print(f"{dict(outcomes)}; {turn} reloads of each node\nfrom the second quarter to the last: "
          f"{early_memory:.0f} to {memory:.0f} MiB, and {early_files:.0f} to {files:.0f} "
          "descriptors (goal: flat)")
    return not outcomes["invalid"] and memory < 1.1 * early_memory and files < 1.1 * early_files
