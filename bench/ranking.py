"""Where a record stands when its own title words are searched for."""

import collections
import json
import random
import re

from support import DATA
from support.gateway import Gateway, srugate
from support.marc import collection, write_marc

SAMPLE, STORES = 500, 4
NEEDS_DATA = True


def gpo_records(folder):
    """One version of each record, as (bytes, id, title words)."""
    srugate("load", folder / "all.db", *sorted((DATA / "marc21/gpo").glob("*.mrc")))
    originals = srugate("export", "-f", "marc", folder / "all.db").raw.split(b"\x1d")
    by_id = {}
    for original, lines in zip(originals, collection(srugate("export", folder / "all.db").raw)):
        title = next((line for line in lines if line.startswith("245")), "")
        words = re.findall(r"\w+", " ".join(re.findall(r"\$[abnp]([^$]*)", title)).lower())
        id = next(line[4:].strip() for line in lines if line.startswith("001"))
        by_id[id] = (original + b"\x1d", id, words)
    return list(by_id.values())


def run(folder):
    records = gpo_records(folder)
    for n in range(STORES):
        part = write_marc(folder / f"{n}.mrc", [each[0] for each in records[n::STORES]])
        srugate("load", folder / f"{n}.db", part)
    uses = collections.Counter(tuple(words) for _, _, words in records)
    unique = [each for each in records if each[2] and uses[tuple(each[2])] == 1]
    chance = random.Random(1016)
    sample = chance.sample(unique, SAMPLE)
    forms = {
        "its title's words": lambda words: json.dumps(" ".join(words), ensure_ascii=False),
        "the same in dc.title, shuffled":
            lambda words: f'dc.title all "{" ".join(chance.sample(words, len(words)))}"',
    }
    met = True
    with Gateway(folder, {f"s{n}": f"sqlite:{n}.db" for n in range(STORES)}) as gateway:
        for name, form in forms.items():
            pages = [[id in dict(hit.holders).values() for hit in gateway.search(form(words)).hits]
                     for _, id, words in sample]
            first = sum(page[:1] == [True] for page in pages) / SAMPLE
            shown = sum(map(any, pages)) / SAMPLE
            print(f"{len(records)} records, {name}: first {first:.1%}, on the first page "
                  f"{shown:.1%} (goals: 95%, 99%)")
            met &= first >= 0.95 and shown >= 0.99
    return met
