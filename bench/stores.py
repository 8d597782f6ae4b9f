"""Loading 100,000 records and searching them, beside Zebra; and the same with a million."""

import itertools
import random
import subprocess
import time
from types import SimpleNamespace

import corpus
from meter import Contender, Cost, judge, judge_growth, measure, watch_memory
from searches import sru
from support import PROGRAM
from support.gateway import Gateway
from support.servers import Zebra, ZebraWithXml

NEEDS_DATA = True
RECORDS = 100_000
MOST_MEGABYTES = 400
COMMONEST = "of"


class RankingZebra(ZebraWithXml):
    """One process, which is its cheapest way."""

    MAP = ZebraWithXml.MAP.replace("= 2=3\n", "= 2=102\n")

    def __init__(self, zebra, folder):
        with (zebra.folder / "zebra.cfg").open("a") as config:
            config.write("rank: rank-1\n")
        super().__init__(zebra, folder, "-S")


def mixed_queries(records):
    """Each is made of one record's title. Zebra indexes less of that, and so may find nothing."""
    chance = random.Random(9)
    known = set(corpus.title_words(records))
    titles = [[word for word in words[:8] if word in known] for _, _, words in records]
    shapes = itertools.cycle(["{0}", "dc.title={0}", "{0} and {1}", "dc.title={0} or dc.title={1}",
                              "dc.title={0} and {1} and {2}"])
    queries = [next(shapes).format(*chance.sample(words, 3)) for words in titles if len(words) > 2]
    chance.shuffle(queries)
    return list(dict.fromkeys(queries))


def megabytes(paths):
    return sum(each.stat().st_blocks for each in paths) * 512 / 1e6


def load(folder, records, count):
    file = corpus.write(folder / f"{count}.mrc", corpus.copies(records, count))
    store, began = file.with_suffix(".db"), time.monotonic()
    memory = watch_memory(subprocess.Popen([PROGRAM, "load", store, file],
                                           stdout=subprocess.DEVNULL))
    seconds, disk = time.monotonic() - began, megabytes([store])
    print(f"srugate loads {count:,}: {count / seconds:,.0f} a second, into {disk:,.0f} MB, "
          f"in {memory:.0f} MiB")
    return SimpleNamespace(file=file, store=store, seconds=seconds, disk=disk, memory=memory)


def load_beside_zebra(folder, own):
    began = time.monotonic()
    with Zebra(folder / "zebra", s=own.file) as zebra:
        seconds, disk = time.monotonic() - began, megabytes(zebra.folder.glob("*.mf"))
    print(f"Zebra loads {RECORDS:,}: {RECORDS / seconds:,.0f} a second, into {disk:,.0f} MB")
    print(f"  srugate's disk: {own.disk:,.0f} MB (goal: at most {MOST_MEGABYTES})")
    return zebra, judge("the rate", seconds / own.seconds, 4) & (own.disk <= MOST_MEGABYTES)


def serve(loaded):
    """No search is answered from the result set of an earlier one."""
    return Gateway(loaded.store.with_suffix(""), {"s": f"sqlite:{loaded.store}"},
                   limits={"result-reuse": "1ms"})


def search_beside_zebra(folder, some, zebra, queries):
    with serve(some) as gateway, RankingZebra(zebra, folder / "ranking") as peer:
        assert gateway.search("cql.allRecords=1").total == RECORDS
        own, other = measure(Contender(gateway, sru(), queries),
                             Contender(peer, sru(path="/s", least=0), queries))
        print(f"server | {Cost.HEADINGS}\nsrugate | {own}\nZebra | {other}")
        met = judge("less CPU", other.cpu / own.cpu, 4)
        common, = measure(Contender(gateway, sru(), itertools.repeat(COMMONEST), 1), turns=3)
        print(f'  "{COMMONEST}", with {gateway.search(COMMONEST).total:,} hits: '
              f"{common.median:.1f} ms (goal: under 20)")
    return met & (common.median < 20)


def run(folder):
    records = corpus.distinct(folder)
    queries = mixed_queries([each for each in records if corpus.is_copied(each)])
    some = load(folder, records, RECORDS)
    zebra, met = load_beside_zebra(folder, some)
    met &= search_beside_zebra(folder, some, zebra, queries)

    many = load(folder, records, 10 * RECORDS)
    met &= many.memory < 256e6 / 2**20
    # Before and after, since the machine's speed drifts.
    some.store.unlink()
    seconds = (some.seconds + load(folder, records, RECORDS).seconds) / 2
    met &= judge_growth("loading them", 1000 * seconds, 1000 * many.seconds)
    with serve(some) as small, serve(many) as large:
        costs = measure(Contender(small, sru(), queries), Contender(large, sru(), queries))
    return met & judge_growth("searching them", *(cost.cpu for cost in costs))
