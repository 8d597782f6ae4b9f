"""Z39.50 targets that take 0.2 s over a search, and little CPU however many sessions they have.

Zebra cannot be slowed, and it and yaz-ztest need a process or thread for each session.
"""

import asyncio
import functools
import itertools
import multiprocessing
import socket

import corpus
from support import z3950

DELAY, HITS, LISTS = 0.2, 100, 40

# srugate's narrower search also asks for the title with an article. No record has it as its title.
WHOLE_TITLE, NOTHING = b"the word", z3950.search_response(0)


class Session(asyncio.Protocol):
    def __init__(self, lists, turns):
        self.lists, self.turns, self.data = lists, turns, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.data += data
        if not (apdu := z3950.decode(self.data)):
            return
        self.data, asked = b"", z3950.numbers(apdu[1])
        if apdu[0] == z3950.INIT:
            self.transport.write(z3950.init_response())
        elif apdu[0] == z3950.SEARCH and WHOLE_TITLE in apdu[1]:
            asyncio.get_running_loop().call_later(DELAY, self.transport.write, NOTHING)
        elif apdu[0] == z3950.SEARCH:
            self.found = self.lists[next(self.turns)]
            reply = z3950.search_response(HITS, rest=self.found(1, asked[15]) if asked[15] else b"")
            asyncio.get_running_loop().call_later(DELAY, self.transport.write, reply)
        elif apdu[0] == z3950.PRESENT:
            self.transport.write(z3950.present_response(self.found(asked[30], asked[29])))
        else:
            self.transport.close()


def result_list(records):
    return functools.cache(
        lambda start, count: z3950.record_list(records[start - 1:start - 1 + count]))


async def serve(listeners, records):
    for number, listener in enumerate(listeners):
        own = records[number::len(listeners)]
        lists = [result_list(own[n::LISTS][:HITS]) for n in range(LISTS)]
        await asyncio.get_running_loop().create_server(
            functools.partial(Session, lists, itertools.cycle(range(LISTS))), sock=listener,
            backlog=4096)
    await asyncio.Event().wait()


class SlowCatalogues:
    def __init__(self, folder, count):
        listeners = [socket.create_server(("127.0.0.1", 0), backlog=4096) for _ in range(count)]
        self.urls = [f"z3950://127.0.0.1:{each.getsockname()[1]}/books" for each in listeners]
        records = [marc for marc, _, _ in corpus.distinct(folder)]
        self.process = multiprocessing.Process(
            target=lambda: asyncio.run(serve(listeners, records)))
        self.process.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()
