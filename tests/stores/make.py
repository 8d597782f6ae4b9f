"""Makes the files of this folder: a store in each engine, and what was answered from it.

They are the work of version 0.1.0 (commit d79aa2b), and must never be made by a later one. The
clock is set back, so that their datestamps are in the past on every machine:

    cd tests && SRUGATE=/path/to/0.1.0/srugate faketime 2025-06-01 /usr/bin/python3 -m stores.make
"""

import gzip
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

from support import oai
from support.databases import PostgreSQL
from support.documents import saved
from support.first_release import DOCUMENT, FOLDER, answers, repository_page, urn_settings
from support.gateway import Gateway, srugate
from support.marc import book, dc_file, fixed, record, write_marc
from support.sru import Scripted

FIRST = [
    book("b1", "Common ground", "100 1  $aČapek, Karel", "020    $a9780306406157", year="1936"),
    book("b2", "Common errors"),
    book("b3", "Withdrawn atlas"),
    book("17", "Common salt", "003 CITY"),
    book("17", "Silent common", "003 UNI", year="1948"),
    record(b"001 m8", fixed("1931"), b"245 00 $aCommon G\xe8odel", coding=" "),
    record(fixed("2011"), "245 00 $aKoha common one", "999    $c41$d41"),
    record(fixed("2012"), "245 00 $aKoha common two", "999    $c42$d42"),
    record("001 h1", "004 b1", "852 0  $aMain$hPG5038", kind="x "),
    record("001 a1", "150    $aSalamanders", "450    $aNewts", kind="z "),
]
LATER = [book("b2", "Common errors :$brevised"),
         (lambda raw: raw[:5] + b"d" + raw[6:])(book("b3", "Withdrawn atlas"))]
CZECH = record(b"001 cz", fixed("1999"), "245 00 $aŽluťoučký kůň common".encode("windows-1250"),
               coding=" ")


def two_pages(asked):
    return (404, "") if asked.get("resumptionToken") == "2" else repository_page(asked)


def fill(url, folder):
    """It waits between the steps, so that they get different datestamps."""
    def step(*arguments, status=0):
        srugate(*arguments, status=status)
        time.sleep(1.1)
    step("load", url, write_marc(folder / "first.mrc", FIRST),
         dc_file(folder / "dc.xml", {"title": "Common leaflet", "identifier": "leaflet-1"}))
    step("load", "--charset", "windows-1250", url, write_marc(folder / "czech.mrc", [CZECH]))
    step("load", url, write_marc(folder / "later.mrc", LATER))
    with Scripted(answer=oai.repository(two_pages)) as origin:
        config = saved(folder / "c.yaml", json.dumps({
            "sources": {"s": {"url": url, "harvest": origin.url}}, "urn": urn_settings(url)}))
        step("harvest", "-c", config, status=1)
    step("describe", "-c", config, "--urn", "serial", "--into", "s",
         saved(folder / "pond.html", DOCUMENT))
    with Gateway(folder / "gateway", {"s": url}) as gateway:
        return json.dumps(answers(gateway, url), indent=1, ensure_ascii=False).encode()


def save(name, content):
    (FOLDER / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


def main():
    with tempfile.TemporaryDirectory() as name, PostgreSQL() as server:
        folder = Path(name)
        save("0.1.0.db.json", fill(f"sqlite:{folder}/s.db", folder))
        save("0.1.0.db", (folder / "s.db").read_bytes())
        url = server.new().url
        save("0.1.0.sql.json", fill(url, folder))
        dump = subprocess.check_output([server.tool("pg_dump"), "--no-owner", url])
        # An older psql does not know these commands.
        save("0.1.0.sql", re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump))


if __name__ == "__main__":
    main()
