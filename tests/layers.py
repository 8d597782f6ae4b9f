"""Fails if a folder includes from one that comes after it in the architecture's order."""

import re
import sys
from pathlib import Path

ORDER = [
    "base", "cql", "records", "backends", "gateway/config", "gateway/search", "gateway/ingest",
    "gateway/probe", "gateway/resolver", "gateway/protocol", "gateway/server", "gateway/cli",
]
TOP_FOLDERS = sorted({layer.split("/")[0] for layer in ORDER})


def rank(path):
    return next((i for i, layer in enumerate(ORDER) if path.startswith(layer + "/")), None)


def faults(root):
    for file in sorted(file for top in TOP_FOLDERS for file in (root / top).rglob("*.[ch]")):
        name = file.relative_to(root).as_posix()
        if rank(name) is None:
            yield f"{name}: its folder has no place in tests/layers.py"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            found = re.match(r'\s*#\s*include\s*["<](.*)[">]', line)
            included = found[1] if found else ""
            if ".." in included or (rank(included) or 0) > rank(name):
                yield f"{name}:{number}: it may not include {included}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
