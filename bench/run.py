"""Runs the benchmarks: all of them, or those named. docs/performance.md explains each."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import slow_target  # noqa: E402

BENCHMARKS = {module.__name__: module for module in [slow_target]}

met = True
for name in sys.argv[1:] or BENCHMARKS:
    print(f"== {name}")
    with tempfile.TemporaryDirectory() as folder:
        met &= BENCHMARKS[name].run(Path(folder))
sys.exit(None if met else "A goal was missed.")
