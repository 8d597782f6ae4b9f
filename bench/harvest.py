"""One srugate harvests another: the rate, the memory, and the same records after being killed."""

import hashlib
import itertools
import json
import random
import subprocess
import time

from support import DATA, PROGRAM
from support.gateway import Gateway, srugate

NEEDS_DATA = True
SIZES = 10_000, 100_000


def copies(count):
    """Real records, each with a new number in the place of its 001."""
    real = [each + b"\x1d" for file in sorted((DATA / "marc21/gpo").glob("monthly*"))
            for each in file.read_bytes().split(b"\x1d")[:-1]
            if each[24:31] == b"0010010" and each[5:6] != b"d"]
    for number, marc in zip(range(count), itertools.cycle(real)):
        start = int(marc[12:17]) + int(marc[31:36])
        yield marc[:start] + b"%09d" % number + marc[start + 9:]


def digest(store):
    with subprocess.Popen([PROGRAM, "export", store], stdout=subprocess.PIPE) as export:
        return hashlib.file_digest(export.stdout, "md5").hexdigest()


def start(folder, store, gateway):
    config = folder / f"{store}.yaml"
    config.write_text(json.dumps({"sources": {
        "copy": {"url": f"sqlite:{store}", "harvest": gateway.base + "/oai/origin"}}}))
    return subprocess.Popen([PROGRAM, "harvest", "-c", config], stdout=subprocess.DEVNULL)


def peak_memory(process):
    """In MiB. The kernel's own figure at the end would count this script's too."""
    peak = 0
    while process.poll() is None:
        with open(f"/proc/{process.pid}/status") as status:
            peak = max([peak, *(int(line.split()[1]) for line in status if "VmHWM" in line)])
        time.sleep(0.05)
    assert process.returncode == 0
    return peak / 1024


def measure(folder, count):
    folder.mkdir()
    with (folder / "all.mrc").open("wb") as file:
        file.writelines(copies(count))
    srugate("load", folder / "origin.db", folder / "all.mrc")
    expected = digest(folder / "origin.db")
    with Gateway(folder, {"origin": "sqlite:origin.db"}) as gateway:
        began = time.monotonic()
        memory = peak_memory(start(folder, "whole.db", gateway))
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
    small, large = (measure(folder / str(count), count) for count in SIZES)
    print(f"ten times the records take {large / small:.2f} times the memory (goal: under 1.5)")
    return large / small < 1.5
