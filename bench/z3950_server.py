"""What a Z39.50 search of one target costs srugate and Metaproxy, and what idle sessions take."""

import asyncio
import contextlib
import resource

from gateways import sources, start_targets
from meter import Contender, Cost, judge, measure, resident_mib
from peers import Z3950Metaproxy
from support.z3950 import decode
from support.z3950_client import (Message, Z3950Gateway, combine, init_request, present_request,
                                  rpn, search_request, term)

NEEDS_DATA = True
DATABASE, TITLE, IDLE_SESSIONS, MOST_MIB = "t0", 4, 1000, 50
RECORD_ENDS = {"usmarc": b"\x1e\x1d", "xml": b"</record>"}
ROWS = [("MARCXML", "xml", True), ("MARC 21", "usmarc", True),
        ("MARC 21, in a new session", "usmarc", False)]


class Client:
    """One Z39.50 session, kept open."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def ask(self, request):
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port,
                                                                     limit=1 << 20)
            assert Message(await self.ask(init_request())).is_accepted
        self.writer.write(request)
        reply = b""
        while not decode(reply):
            more = await self.reader.read(1 << 20)
            assert more, "the server closed the session"
            reply += more
        return reply

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None


def either_word(words):
    left, right = (term(word, TITLE) for word in words)
    return rpn(combine(left, "or", right))


def z3950(syntax, keeps_session):
    """Gives a search for a Contender: a Search, and a Present of ten records."""
    async def search(client, words):
        found = Message(await client.ask(search_request(either_word(words), [DATABASE])))
        records = await client.ask(present_request(
            1, 10, syntax=syntax, elements="marcxml" if syntax == "xml" else "F"))
        assert found.hits >= 10 == records.count(RECORD_ENDS[syntax]), (words, records)
        if not keeps_session:
            client.close()
    return search


def compare(folder, target, queries, syntax, keeps_session):
    folder.mkdir()
    search = z3950(syntax, keeps_session)
    with contextlib.ExitStack() as stack:
        own = stack.enter_context(Z3950Gateway(folder / "own", sources([target])))
        contenders = {"srugate": Contender(own, search, queries, kind=Client, port=own.z3950_port)}
        if Z3950Metaproxy.is_installed():
            peer = stack.enter_context(Z3950Metaproxy(folder / "peer", DATABASE, target,
                                                      syntax == "xml", not keeps_session))
            contenders["Metaproxy"] = Contender(peer, search, queries, kind=Client)
        return dict(zip(contenders, measure(*contenders.values())))


def idle_memory(folder, target, queries):
    """The MiB of the process before and after each session has searched and read a page."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with Z3950Gateway(folder, sources([target])) as own, contextlib.ExitStack() as stack:
        before, sessions = resident_mib(own.process), []
        for words in queries:
            sessions.append(stack.enter_context(own.session()))
            sessions[-1].search(either_word(words), [DATABASE])
            assert len(sessions[-1].present(1, 10).records) == 10
        after = resident_mib(own.process)
        assert all(len(each.present(1, 1).records) == 1 for each in sessions)
    return before, after


def measure_idle(folder, target, queries):
    """The goal is for the sessions, and not for the lists, which `result-memory` limits."""
    before, after = idle_memory(folder / "one", target, queries[:1] * IDLE_SESSIONS)
    print(f"{IDLE_SESSIONS:,} idle sessions: the process goes from {before:.0f} to {after:.0f} MiB "
          f"(goal: under {MOST_MIB}){'' if after < MOST_MIB else ', MISSED'}")
    _, with_lists = idle_memory(folder / "many", target, queries[:IDLE_SESSIONS])
    print(f"  with a list of its own for each: {with_lists:.0f} MiB")
    return after < MOST_MIB


def run(folder):
    zebra, targets, queries = start_targets(folder)
    with zebra:
        met = measure_idle(folder, targets[0], queries)
        print(f"work | server | {Cost.HEADINGS}")
        for work, *how in ROWS:
            costs = compare(folder / work, targets[0], queries, *how)
            print("\n".join(f"{work} | {name} | {cost}" for name, cost in costs.items()))
            if "Metaproxy" in costs:
                met &= judge("less CPU than Metaproxy",
                             costs["Metaproxy"].cpu / costs["srugate"].cpu, 3)
    return met
