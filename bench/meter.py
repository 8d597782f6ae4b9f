"""Putting a server under load, and reading what that costs it."""

import asyncio
import re
import statistics
import time
from dataclasses import dataclass
from pathlib import Path


def cpu_seconds(process):
    """User and system time of all its threads, by Linux's clock for that process."""
    return time.clock_gettime(~process.pid << 3 | 2)


def status_mib(process, name):
    found = re.search(name + r":\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def peak_mib(process):
    return status_mib(process, "VmHWM")


def resident_mib(process):
    return status_mib(process, "VmRSS")


def watch_memory(process):
    """Waits for it, and gives its peak. The kernel's last figure would count this script's."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, peak_mib(process))
        time.sleep(0.02)
    assert process.returncode == 0
    return peak


class Client:
    """One HTTP connection, kept open."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def ask(self, path, soap=None):
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port,
                                                                     limit=1 << 20)
        about = f"Content-Type: text/xml\r\nContent-Length: {len(soap)}\r\n" if soap else ""
        self.writer.write(f"{'POST' if soap else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                          f"{about}\r\n".encode() + (soap or b""))
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: *(\d+)", head)
        body = await (self.reader.readexactly(int(length[1])) if length else self.read_chunks())
        assert head[9:12] == b"200", head + body
        if b"connection: close" in head.lower():
            self.close()
        return body

    async def read_chunks(self):
        chunks = []
        while not chunks or chunks[-1]:
            size = int(await self.reader.readline(), 16)
            chunks.append((await self.reader.readexactly(size + 2))[:-2])
        return b"".join(chunks)

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None


@dataclass
class Cost:
    cpu: float
    rate: float
    median: float
    slowest: float
    memory: float

    HEADINGS = "CPU, ms | a second | median, ms | 99th percentile, ms | peak MiB"

    def __str__(self):
        return (f"{self.cpu:.2f} | {self.rate:,.0f} | {self.median:.1f} | {self.slowest:.1f} | "
                f"{self.memory:.0f}")


async def drive(clients, search, queries, seconds):
    times, end = [], time.monotonic() + seconds

    async def work(client):
        while (began := time.monotonic()) < end and (query := next(queries, None)):
            await search(client, query)
            times.append(1000 * (time.monotonic() - began))
    await asyncio.gather(*map(work, clients))
    return times


class Contender:
    """A server, and `search(client, query)`, which asks it and checks the reply."""

    def __init__(self, server, search, queries, clients=4, kind=Client, port=None):
        self.process = getattr(server, "worker", server.process)
        self.search, self.queries = search, iter(queries)
        self.clients = [kind(port or server.port) for _ in range(clients)]
        self.times, self.cpu, self.seconds = [], 0, 0

    async def take_turn(self, seconds):
        cpu, began = cpu_seconds(self.process), time.monotonic()
        self.times += await drive(self.clients, self.search, self.queries, seconds)
        self.cpu += cpu_seconds(self.process) - cpu
        self.seconds += time.monotonic() - began

    def finish(self):
        for client in self.clients:
            client.close()
        return Cost(1000 * self.cpu / len(self.times), len(self.times) / self.seconds,
                    statistics.median(self.times),
                    statistics.quantiles(self.times, n=100, method="inclusive")[-1],
                    peak_mib(self.process))


def measure(*contenders, turns=8, seconds=1, warm_up=1):
    """They take turns, so that a machine whose speed drifts is as fast for each."""
    async def run():
        for each in contenders:
            await drive(each.clients, each.search, each.queries, warm_up)
        for each in contenders * turns:
            await each.take_turn(seconds)
        return [each.finish() for each in contenders]
    return asyncio.run(run())


def judge(what, ratio, goal):
    """The ratio is the peer's cost over srugate's."""
    print(f"  {what}: {ratio:.1f} times (goal: {goal}){'' if ratio >= goal else ', MISSED'}")
    return ratio >= goal


def judge_growth(what, small, large):
    """They are the milliseconds that some work takes, and ten times as much. Timing is noisy."""
    is_met = large / small < 12
    print(f"  {what}: {small:,.1f} and {large:,.1f} ms, {large / small:.1f} times as much "
          f"(goal: about 10){'' if is_met else ', MISSED'}")
    return is_met
