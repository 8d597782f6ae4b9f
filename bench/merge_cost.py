"""Whether merging ten times the records takes ten times as long, even when all titles are alike."""

import json
import resource

from support.gateway import srugate
from support.marc import book, write_marc

SHAPES = {
    "different titles": lambda n: book(n, f"Study of topic{n}", f"100 1  $aAuthor{n}, A."),
    "one title and year": lambda n: book(n, "Annual report", f"110 2  $aAgency {n:06}"),
}


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def merge(folder, shape, count):
    """Two stores hold the same books, in opposite orders."""
    folder.mkdir()
    records = [shape(n) for n in range(count)]
    for name, order in ("a", 1), ("b", -1):
        srugate("load", folder / f"{name}.db", write_marc(folder / name, records[::order]))
    config = folder / "c.yaml"
    config.write_text(json.dumps({"timeout": 600, "merge": "priority",
                                  "sources": {name: f"sqlite:{name}.db" for name in "ab"}}))
    before = cpu_seconds()
    answer = json.loads(srugate("search", "-c", config, "-f", "json", "--start", str(count),
                                "cql.allRecords=1").raw)
    assert (answer["total"], answer["precision"]) == (count, "exact"), answer["total"]
    return cpu_seconds() - before


def run(folder):
    met = True
    for name, shape in SHAPES.items():
        small, large = (merge(folder / f"{name} {n}", shape, n) for n in (4000, 40000))
        print(f"{name}: 8,000 records {small:.2f} s of CPU, 80,000 {large:.2f} s; "
              f"{large / small:.1f} times as much (goal: under 15)")
        met &= large / small < 15
    return met
