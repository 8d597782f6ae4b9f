"""Where a record stands when its own title words are searched for."""

import collections
import json
import random

import corpus
from support.gateway import Gateway, srugate

SAMPLE, STORES = 500, 4
NEEDS_DATA = True


def run(folder):
    records = corpus.distinct(folder)
    for n in range(STORES):
        part = corpus.write(folder / f"{n}.mrc", [each[0] for each in records[n::STORES]])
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
