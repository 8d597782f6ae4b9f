"""Loading 100,000 records and searching them, beside Zebra; and loading a million."""

import itertools
import random
import subprocess
import time

import corpus
from meter import Contender, Cost, judge, measure, watch_memory
from searches import sru
from support import PROGRAM
from support.gateway import Gateway
from support.servers import Zebra, ZebraWithXml

NEEDS_DATA = True
RECORDS = 100_000


class RankingZebra(ZebraWithXml):
    """One process, which is its cheapest way."""

    MAP = ZebraWithXml.MAP.replace("= 2=3\n", "= 2=102\n")

    def __init__(self, zebra, folder):
        with (zebra.folder / "zebra.cfg").open("a") as config:
            config.write("rank: rank-1\n")
        super().__init__(zebra, folder, "-S")


def mixed_queries(records):
    """Each is made of one record's title, and so finds something; in Zebra, unless that is a part's title."""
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


def load(store, file, count):
    began = time.monotonic()
    memory = watch_memory(subprocess.Popen([PROGRAM, "load", store, file],
                                           stdout=subprocess.DEVNULL))
    rate, disk = count / (time.monotonic() - began), megabytes([store])
    print(
        f"srugate loads {count:,}: {rate:,.0f} a second, into {disk:,.0f} MB, in {memory:.0f} MiB")
    return rate, disk, memory


def search(folder, zebra, queries, word):
    with Gateway(folder, {"s": "sqlite:s.db"}, limits={"result-reuse": "1ms"}) as gateway, \
            RankingZebra(zebra, folder / "ranking") as peer:
        assert gateway.search("cql.allRecords=1").total == RECORDS
        own, other = measure(Contender(gateway, sru(), queries),
                             Contender(peer, sru(path="/s", least=0), queries))
        print(f"server | {Cost.HEADINGS}\nsrugate | {own}\nZebra | {other}")
        common, = measure(Contender(gateway, sru(), itertools.repeat(word), 1), turns=2)
        print(f'  "{word}", with {gateway.search(word).total:,} hits: {common.median:.1f} ms (goal: under 20)')
    return judge("less CPU", other.cpu / own.cpu, 4) & (common.median < 20)


def run(folder):
    records = corpus.distinct(folder)
    file = corpus.write(folder / "some.mrc", corpus.copies(records, RECORDS))
    rate, disk, _ = load(folder / "s.db", file, RECORDS)
    began = time.monotonic()
    with Zebra(folder / "zebra", s=file) as zebra:
        other_rate, other_disk = RECORDS / (time.monotonic() - began), megabytes(
            zebra.folder.glob("*.mf"))
    print(f"Zebra loads {RECORDS:,}: {other_rate:,.0f} a second, into {other_disk:,.0f} MB")
    met = judge("the rate", rate / other_rate, 5) & judge("less disk", other_disk / disk, 1)
    met &= search(folder, zebra,
                  mixed_queries([each for each in records if corpus.is_copied(each)]), "united")
    file = corpus.write(folder / "many.mrc", corpus.copies(records, 10 * RECORDS))
    return met & (load(folder / "many.db", file, 10 * RECORDS)[2] < 256e6 / 2**20)
