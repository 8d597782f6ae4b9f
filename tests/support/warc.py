"""Reads an archive with npm's warcio, and checks its form without any of srugate's code."""

import base64
import hashlib
import json
import os
import re
import subprocess
import zlib
from pathlib import Path

from . import ROOT

WARCIO = Path(os.environ.get("WARCIO", ROOT / "build/warcio/node_modules/warcio"))


class Record:
    def __init__(self, read):
        self.filename, self.offset, self.line = read["filename"], read["offset"], read["line"]
        self.fields = {name.lower(): value for name, value in read["fields"].items()}
        self.headers = {name.lower(): value for name, value in read["headers"].items()}
        self.body = base64.b64decode(read["body"])
        self.type, self.url = self.fields["warc-type"], self.fields.get("warc-target-uri")
        self.profile = self.fields.get("warc-profile", "").rpartition("/")[2]


def read(folder):
    """Gives all records, and the entries of the index that warcio makes of them."""
    done = subprocess.run(["node", Path(__file__).with_name("read_warc.js"), WARCIO,
                           *sorted(folder.glob("*.warc.gz"))], capture_output=True, check=True)
    assert not done.stderr
    found = json.loads(done.stdout)
    return [Record(each) for each in found["records"]], found["index"]


def sha256(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def members(file):
    """Gives the fields of each record. Each must be a whole gzip member, and match its digest."""
    rest = file.read_bytes()
    assert rest
    while rest:
        unpacker = zlib.decompressobj(31)
        head, block = unpacker.decompress(rest).split(b"\r\n\r\n", 1)
        fields = dict(re.findall(r"(?m)^(\S+): ([^\r]*)", head.decode()))
        assert unpacker.eof and head.startswith(b"WARC/1.1\r\n")
        assert block[int(fields["Content-Length"]):] == b"\r\n\r\n"
        assert fields["WARC-Block-Digest"] == sha256(block[:-4])
        rest = unpacker.unused_data
        yield fields


def cdxj(folder):
    """Gives the entries of the folder's own CDXJ files, each of which must be sorted."""
    entries = []
    for file in folder.glob("*.cdxj"):
        lines = file.read_text().splitlines()
        assert lines == sorted(lines)
        for key, timestamp, fields in (line.split(" ", 2) for line in lines):
            entries.append({"urlkey": key, "timestamp": timestamp, **json.loads(fields)})
    return entries
