"""Runs libFuzzer harnesses: run.py BUILD SECONDS [NAME...]. It fails if one finds anything.

The corpus grows in BUILD/corpus, where an input that has failed is kept too.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from seeds import SEEDS  # noqa: E402


def fuzz(build, seconds, name):
    corpus = build / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    done = subprocess.run(
        [build / "fuzzer", corpus, f"-max_total_time={seconds}", "-seed=1", "-timeout=20",
         "-close_fd_mask=2", f"-artifact_prefix={corpus}-"], capture_output=True, errors="replace",
        env={**os.environ, "HARNESS": name, "G_SLICE": "always-malloc",
             "G_DEBUG": "fatal-criticals"})
    runs = re.search(r"^Done .*", done.stderr, re.MULTILINE)
    report = re.sub(r"(?m)^#\d+\t.*\n", "", done.stderr)[-6000:]
    print(f"{name}: {runs[0] if done.returncode == 0 else report}", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda name: fuzz(Path(sys.argv[1]).resolve(), sys.argv[2], name),
                                sys.argv[3:] or SEEDS))
    sys.exit(not all(results))
