"""One srugate harvests another: the rate, the memory, and the same records after being killed."""

import hashlib
import json
import random
import subprocess
import time

import corpus
from meter import watch_memory
from support import PROGRAM
from support.gateway import Gateway, srugate

NEEDS_DATA = True
SIZES = 10_000, 100_000


def digest(store):
    with subprocess.Popen([PROGRAM, "export", store], stdout=subprocess.PIPE) as export:
        return hashlib.file_digest(export.stdout, "md5").hexdigest()


def start(folder, store, gateway):
    config = folder / f"{store}.yaml"
    config.write_text(json.dumps({"sources": {
        "copy": {"url": f"sqlite:{store}", "harvest": gateway.base + "/oai/origin"}}}))
    return subprocess.Popen([PROGRAM, "harvest", "-c", config], stdout=subprocess.DEVNULL)


def measure(folder, records, count):
    folder.mkdir()
    srugate("load", folder / "origin.db",
            corpus.write(folder / "all.mrc", corpus.copies(records, count)))
    expected = digest(folder / "origin.db")
    with Gateway(folder, {"origin": "sqlite:origin.db"}) as gateway:
        began = time.monotonic()
        memory = watch_memory(start(folder, "whole.db", gateway))
        seconds = time.monotonic() - began
        chance, kills = random.Random(5), 0
        while (process := start(folder, "killed.db", gateway)).returncode is None:
            try:
                assert process.wait(chance.uniform(0.02, 0.2) * seconds) == 0
                break
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
                kills += 1
    assert digest(folder / "whole.db") == digest(folder / "killed.db") == expected
    print(f"{count:,} records: {count / seconds:,.0f} a second, in {memory:.0f} MiB; "
          f"the same records after {kills} kills")
    return memory


def run(folder):
    records = corpus.distinct(folder)
    small, large = (measure(folder / str(count), records, count) for count in SIZES)
    print(f"ten times the records take {large / small:.2f} times the memory (goal: under 1.5)")
    return large / small < 1.5
