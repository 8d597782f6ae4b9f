"""A store of a million records: its first load, a night's --replace, and its upgrade."""

import random
import subprocess
import time

import corpus
from meter import judge, watch_memory
from support import PROGRAM
from support.gateway import srugate
from support.harvester import make_like_first_release

NEEDS_DATA = True
RECORDS = 1_000_000
MOST_MIB = 256e6 / 2**20


def timed(what, *arguments):
    began = time.monotonic()
    memory = watch_memory(subprocess.Popen([PROGRAM, *arguments], stderr=subprocess.DEVNULL))
    seconds = time.monotonic() - began
    print(f"{what}: {seconds:.0f} s, in {memory:.0f} MiB", flush=True)
    return seconds, memory


def next_night(records):
    """Of each thousand records, one is withdrawn, one is new, and eight are revised."""
    chance = random.Random(15)
    for number, marc in enumerate(corpus.copies(records, RECORDS + RECORDS // 1000)):
        luck = chance.randrange(1000) if number < RECORDS else 999
        if luck > 8:
            yield marc
        elif luck > 0:
            yield marc[:5] + b"a" + marc[6:].replace(b" the ", b" thy ", 1)


def run(folder):
    records, store = corpus.distinct(folder), folder / "store.db"
    file = corpus.write(folder / "export.mrc", corpus.copies(records, RECORDS))
    first, memory = timed("the first load", "load", store, file)
    corpus.write(file, next_night(records))
    nightly, nightly_memory = timed("--replace with 1% changed", "load", "--replace", store, file)
    file.unlink()
    make_like_first_release(f"sqlite:{store}")
    timed("the upgrade from format 1", "reindex", store)
    assert "covid" in srugate("search", "-s", f"sqlite:{store}", "title=covid").out.lower()
    return judge("less time than the first load", first / nightly, 3) & (
        max(memory, nightly_memory) < MOST_MIB)
