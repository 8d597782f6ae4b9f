"""Crawling without a delay: the same pages as wget and the rate beside it, and the memory."""

import itertools
import json
import random
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import unquote

from meter import watch_memory
from support import PROGRAM
from support.sites import Site, page

REAL_SITES = [Path("/usr/share/doc/postgresql-doc-15/html"), Path("/usr/share/doc/sqlite3")]
SIZES = 1_000, 10_000


def crawl(folder, entry):
    """Gives its seconds and its peak memory."""
    folder.mkdir(exist_ok=True)
    config = folder / "srugate.yaml"
    config.write_text(json.dumps({"admin-email": "bench@example.org", "sources": {
        "site": {"url": "sqlite:site.db", "harvest": entry}}}))
    began = time.monotonic()
    memory = watch_memory(subprocess.Popen([PROGRAM, "harvest", "-c", config],
                                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    return time.monotonic() - began, memory


def mirror(folder, site, *options):
    """wget exits with 8 if a link is broken."""
    folder.mkdir()
    began = time.monotonic()
    done = subprocess.run(["wget", "--mirror", "--no-parent", "--no-proxy", "--quiet", *options,
                           site.url()], cwd=folder, stderr=subprocess.DEVNULL)
    assert done.returncode in (0, 8)
    return time.monotonic() - began


def pages_in(requests):
    """wget takes a folder and its index.html for one page."""
    found = {re.sub(r"/index\.html$", "/", unquote(each.path))
             for each in requests if each.status == 200}
    return {each for each in found if each.endswith(("/", ".html", ".pdf"))}


def compare(folder, site, name, options, **settings):
    wget_seconds = mirror(folder / f"wget-{name}", site, *options)
    expected = pages_in(site.requests())
    seconds, memory = crawl(folder / name, site.harvest(**settings))
    found = pages_in(site.requests())
    again = crawl(folder / name, site.harvest(**settings))[0]
    body_bytes = sum(each.bytes for each in site.requests())
    print(f"  {name}: {len(found):,} pages, {len(found) / seconds:,.0f} a second, in "
          f"{memory:.0f} MiB; wget, which indexes nothing: {len(expected):,} pages, "
          f"{len(expected) / wget_seconds:,.0f} a second\n"
          f"    second crawl: {len(found) / again:,.0f} a second, {body_bytes} bytes of bodies")
    if found != expected:
        print(f"    MISSED: only wget has {sorted(expected - found)[:5]}, "
              f"and only srugate {sorted(found - expected)[:5]}")
    return found == expected and body_bytes == 0


def measure_real(folder, root):
    print(root)
    with Site(folder / "nginx", root=root) as site:
        return all([compare(folder, site, "whole", []),
                    compare(folder, site, "archived", ["--warc-file=site"], archive="warcs"),
                    compare(folder, site, "depth-1", ["--level=1"], depth=1)])


def made_up_pages(count):
    """Each has 300 words, and links to ten further pages and to ten random ones."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnoprstuvz", k=7)) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        links = [*range(10 * number + 1, min(10 * number + 11, count)),
                 *chance.sample(range(count), 10)]
        text = chance.choices(words, cum_weights=weights, k=300)
        yield f"{number}.html", page(" ".join(text[:5]), " ".join(text),
                                     [f"{each}.html" for each in links])


def measure_memory(folder, count):
    with Site(folder / "nginx", dict(made_up_pages(count))) as site:
        seconds, memory = crawl(folder, site.harvest("0.html", archive="warcs"))
        assert len(pages_in(site.requests())) == count
    print(f"{count:,} made-up pages, archived: {count / seconds:,.0f} a second, "
          f"in {memory:.0f} MiB")
    return memory


def run(folder):
    is_met = all([measure_real(folder / root.name, root) for root in REAL_SITES if root.is_dir()])
    small, large = (measure_memory(folder / str(count), count) for count in SIZES)
    print(f"ten times the pages take {large / small:.2f} times the memory (goal: under 1.5)")
    return is_met and large / small < 1.5
