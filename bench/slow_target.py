"""Many searches at once against a target that takes a second over each."""

import asyncio
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

from support.gateway import Gateway, Reply
from support.servers import ZTest

SEARCHES = 200


async def search(port, hits):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"GET /sru?query=%d HTTP/1.0\r\n\r\n" % hits)
    answer = await reader.read()
    writer.close()
    return answer


async def timed(port, counts):
    began = time.monotonic()
    answers = await asyncio.gather(*(search(port, hits) for hits in counts))
    taken = time.monotonic() - began
    for hits, answer in zip(counts, answers):
        head, body = answer.split(b"\r\n\r\n", 1)
        reply = Reply(SimpleNamespace(status_code=int(head.split()[1]), content=body, text=body))
        assert reply.sources["slow"].get("hits") == str(hits) and len(reply.hits) == 10, body
    return taken


def measure(folder, target, sends_narrower):
    source = {"url": target.url("Default?search-delay=1"), "connections": SEARCHES,
              "title-search": sends_narrower}
    with Gateway(folder, {"slow": source}) as gateway:
        port = urlsplit(gateway.base).port
        one = asyncio.run(timed(port, [99]))
        many = asyncio.run(timed(port, range(100, 100 + SEARCHES)))
    goal = 2 + sends_narrower  # The narrower search takes a second of its own.
    print(f"{'with' if sends_narrower else 'without'} the narrower search, 1 search: {one:.2f} s; "
          f"{SEARCHES} different ones at once: {many:.2f} s (goal: under {goal} s)")
    return many < goal


def run(folder):
    with ZTest() as target:
        return all([measure(folder / str(each), target, each) for each in (False, True)])
