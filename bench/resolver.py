"""The CPU that the server takes for one OpenURL, with a thousand and a million rows of holdings."""

import random
import time
from pathlib import Path

from meter import cpu_seconds
from support import DEMO
from support.gateway import Gateway

LOOKUPS = 4000


def issn(number):
    digits = f"{number:07}"
    check = -sum(int(digit) * (8 - i) for i, digit in enumerate(digits)) % 11
    return f"{digits[:4]}-{digits[4:]}{'0123456789X'[check]}"


def measure(folder, count):
    with (folder / "titles.txt").open("w") as file:
        file.write("publication_title\tprint_identifier\tonline_identifier\t"
                   "date_first_issue_online\ttitle_url\tembargo_info\n")
        file.writelines(f"Journal of topic{n}\t{issn(2 * n)}\t{issn(2 * n + 1)}\t1990-05-01\t"
                        f"https://example.org/{n}\tP1Y\n" for n in range(count))
    began = time.monotonic()
    with Gateway(folder, {"demo": DEMO / "local.xml"}, holdings="titles.txt",
                 linking={"search": False}) as gateway:
        loading, before = time.monotonic() - began, cpu_seconds(gateway.process)
        chance = random.Random(1)
        for _ in range(LOOKUPS):
            n = chance.randrange(count)
            journal = chance.choice([f"issn={issn(2 * n)}", f"title=Journal+of+topic{n}"])
            (answer,) = gateway.resolve(f"sid=a:b&genre=article&{journal}&atitle=On+newts"
                                        "&aulast=Doe,+J.&date=20010501&volume=3&id=doi:10.1/x")
            assert answer["services"][0]["url"] == f"https://example.org/{n}"
        each = (cpu_seconds(gateway.process) - before) / LOOKUPS * 1000
        memory = int(Path(f"/proc/{gateway.process.pid}/statm").read_text().split()[1]) / 256
    print(f"{count:,} rows: {loading:.1f} s to load, {memory:.0f} MiB; {each:.2f} ms a look-up")
    return each


def run(folder):
    small, large = measure(folder, 1000), measure(folder, 1_000_000)
    print(f"a thousand times the rows take {large / small:.2f} times the CPU (goal: under 1 ms)")
    return large < 1
