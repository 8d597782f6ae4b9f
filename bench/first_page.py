"""How soon srugate and Metaproxy give a first page, from catalogues that answer after 50 ms."""

import asyncio
import contextlib
import multiprocessing
import socket

import gateways
from meter import Contender, measure
from peers import Metaproxy
from searches import sru
from support import z3950
from support.gateway import Gateway

NEEDS_DATA = True
DELAY, MOST_LATER = 0.05, 1.1
ROWS = [("every request", {z3950.INIT, z3950.SEARCH, z3950.PRESENT}),
        ("only a search", {z3950.SEARCH})]


async def pass_on(port, slow_kinds, from_client, to_client):
    """A slow request's answer goes out DELAY after the request came, or as soon as it can."""
    from_target, to_target = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
    clock, due = asyncio.get_running_loop().time, 0

    async def answer():
        while reply := await from_target.read(1 << 20):
            await asyncio.sleep(due - clock())
            to_client.write(reply)
    answering = asyncio.create_task(answer())
    with contextlib.suppress(ConnectionError):
        while request := await from_client.read(1 << 20):
            due = clock() + DELAY * ((request[0] & 0x1F) in slow_kinds)
            to_target.write(request)
    answering.cancel()
    to_target.close()
    to_client.close()


async def relay(listener, port, slow_kinds):
    async def accept(reader, writer):
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        await pass_on(port, slow_kinds, reader, writer)
    await (await asyncio.start_server(accept, sock=listener)).serve_forever()


@contextlib.contextmanager
def slowed(zebra, targets, slow_kinds):
    """Gives the addresses of the targets behind a relay."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.Process(
            target=lambda: asyncio.run(relay(listener, zebra.port, slow_kinds)))
        process.start()
        try:
            yield [url.replace(f":{zebra.port}/", f":{listener.getsockname()[1]}/")
                   for url in targets]
        finally:
            process.kill()
            process.join()


def compare(folder, targets, queries):
    """One reader searches at a time, since the catalogues share this machine's cores."""
    folder.mkdir()
    with Gateway(folder / "own", gateways.sources(targets)) as own, \
            Metaproxy(folder / "peer", targets) as peer:
        return measure(*(Contender(server, sru(), queries, 1) for server in (own, peer)),
                       turns=5, warm_up=gateways.WARM_UP)


def run(folder):
    if not Metaproxy.is_installed():
        print("skipped: Metaproxy is not on PATH")
        return True
    zebra, targets, queries = gateways.start_targets(folder)
    met = True
    print("what takes 50 ms | sources | srugate's median, ms | Metaproxy's | ratio")
    with zebra:
        for name, slow_kinds in ROWS:
            with slowed(zebra, targets, slow_kinds) as slow:
                for count in (4, 16):
                    own, peer = compare(folder / f"{name} {count}", slow[:count], queries)
                    ratio = own.median / peer.median
                    met &= ratio <= MOST_LATER
                    print(f"{name} | {count} | {own.median:.0f} | {peer.median:.0f} | {ratio:.2f} "
                          f"(goal: {MOST_LATER}){'' if ratio <= MOST_LATER else ', MISSED'}")
    return met
