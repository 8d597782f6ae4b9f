"""Perl's ZOOM, which zoom.pl drives."""

import json
import subprocess
from pathlib import Path

from lxml import etree

from . import PATIENCE


def call(gateway, name, queries, *databases, page=1, sort=None, **options):
    """Gives an outcome for each query. `name` is that of a function in zoom.pl."""
    job = {"call": name, "port": gateway.z3950_port, "queries": queries, "page": page, "sort": sort,
           "databases": databases or ["Default"],
           "options": {"timeout": str(2 * PATIENCE), **options}}
    done = subprocess.run(["perl", Path(__file__).with_suffix(".pl")], capture_output=True,
                          input=json.dumps(job).encode(), timeout=4 * PATIENCE)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return json.loads(done.stdout)


def fields(hexadecimal):
    """The tags and contents of a record in ISO 2709 and UTF-8."""
    raw = bytes.fromhex(hexadecimal)
    assert int(raw[:5]) == len(raw) and raw[9:10] == b"a"
    directory, *contents = raw[24:-2].decode().replace("\x1f", "$").split("\x1e")
    return [(directory[12 * n:][:3], content) for n, content in enumerate(contents)]


def ids(outcome):
    """The 001 of each record. Positions that a fallen count has left empty must come last."""
    assert not outcome.get("error"), outcome
    records = list(outcome["records"])
    while records and not records[-1]:
        records.pop()
    return [dict(fields(each))["001"] for each in records]


def holdings(xml):
    """The holder, call number and availability of each copy in an OPAC record."""
    return [(each.findtext("nucCode"), each.findtext("callNumber"),
             "".join(each.xpath(".//availableNow/@value")))
            for each in etree.fromstring(xml.encode()).iter("holding")]
