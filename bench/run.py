"""Runs the benchmarks: all of them, or those named. docs/performance.md explains each."""

import importlib
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import DATA, gateway  # noqa: E402

NAMES = ["gateways", "first_page", "bare_words",
         "z3950_server", "crowd", "stores", "solr", "nightly", "growth",
         "merge_cost", "slow_target", "overload", "neighbour", "duplicates", "ranking", "judged",
         "known_items", "works", "facets", "holders", "tables", "engines", "harvest", "crawl",
         "resolver", "links", "soak"]

# It is for finding leaks, and no user runs with it.
del gateway.ENVIRONMENT["G_SLICE"]

met = True
for name in sys.argv[1:] or NAMES:
    print(f"== {name}", flush=True)
    benchmark = importlib.import_module(name)
    if getattr(benchmark, "NEEDS_DATA", False) and not DATA.is_dir():
        print("skipped: ../shared/data is absent")
        continue
    with tempfile.TemporaryDirectory() as folder:
        met &= benchmark.run(Path(folder))
sys.exit(None if met else "A goal was missed.")
