"""Files that change while they are being read, and files too large to be read at once."""

import fcntl
import json
import os
import random
import re
import select
import signal
import subprocess

import pytest
import requests

from support import PATIENCE, PROGRAM
from support.gateway import ENVIRONMENT, Reply, srugate
from support.marc import book, numbered, write_marc, xml_record

CHANGED = "was changed while it was being read"


class Stepped(subprocess.Popen):
    """srugate, which cannot write a second line to its log before the first has been read."""

    def __init__(self, *arguments):
        self.log, writer = os.pipe2(os.O_DIRECT | os.O_CLOEXEC)
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1)
        super().__init__([PROGRAM, *arguments], stderr=writer, env=ENVIRONMENT)
        os.close(writer)

    def read_until(self, pattern):
        heard = ""
        while not (found := re.search(pattern, heard)):
            assert select.select([self.log], [], [], PATIENCE)[0], heard
            assert (more := os.read(self.log, 65536)), heard
            heard += more.decode()
        return found

    def finish(self):
        while os.read(self.log, 65536):
            pass
        return self.wait(PATIENCE)

    def __exit__(self, *_):
        self.kill()
        self.wait()
        os.close(self.log)


def iso2709(faults):
    return b"".join([book("a", "A"), *[b"damaged\x1d"] * faults, *numbered("n", 4000)])


def marcxml(faults):
    records = ["<record>&</record>"] * faults + [xml_record(n, "Common") for n in range(4000)]
    return f"<collection>{xml_record('a', 'A')}{''.join(records)}</collection>".encode()


def kbart(faults):
    rows = ["Bad\t0011-3204\tnever"] * faults + [f"Journal {n}\t\t1990" for n in range(4000)]
    header = "publication_title\tprint_identifier\tdate_first_issue_online"
    return "\n".join([header, *rows]).encode()


def shorten(path):
    os.truncate(path, 5000)


def overwrite(path):
    """Only its time shows it, and that was set back so that any clock is fine enough."""
    with path.open("r+b") as file:
        file.seek(-100, os.SEEK_END)
        file.write(b"x")


def written(path, content):
    path.write_bytes(content)
    os.utime(path, (0, 0))
    return path


@pytest.mark.parametrize("content", [iso2709, marcxml])
@pytest.mark.parametrize("change", [shorten, overwrite])
@pytest.mark.threads
def test_a_load_fails_and_keeps_nothing_if_its_file_changes(tmp_path, store, content, change):
    url, file = store(book("old", "Old")), written(tmp_path / "input", content(9))
    with Stepped("load", url, file) as load:
        load.read_until("is skipped")
        change(file)
        load.read_until(f"nothing was loaded: {file}: it {CHANGED}")
        assert load.finish() == 1
    assert srugate("export", "-f", "marc", url).raw == book("old", "Old")


def test_a_file_that_is_replaced_by_renaming_is_read_whole(tmp_path):
    url, file = f"sqlite:{tmp_path}/s.db", written(tmp_path / "input", iso2709(9))
    with Stepped("load", url, file) as load:
        load.read_until("is skipped")
        write_marc(tmp_path / "new", [book("new", "New")]).rename(file)
        load.finish()
    assert srugate("export", "-f", "marc", url).raw == iso2709(0)


@pytest.mark.parametrize("name, content, complaint", [
    ("records", iso2709, "is skipped"), ("holdings", kbart, "never")])
@pytest.mark.threads
def test_a_reload_fails_if_a_file_is_shortened(tmp_path, name, content, complaint):
    written(tmp_path / "records", iso2709(0))
    written(tmp_path / "holdings", kbart(0))
    config = tmp_path / "c.yaml"
    config.write_text(json.dumps({"listen": "127.0.0.1:0", "holdings": ["holdings"],
                                  "sources": {"s": str(tmp_path / "records")}}))
    with Stepped("serve", "-c", config) as gateway, requests.Session() as session:
        url = gateway.read_until(r"listening on (\S+)\n")[1]
        written(tmp_path / name, content(9))
        gateway.send_signal(signal.SIGHUP)
        gateway.read_until(complaint)
        shorten(tmp_path / name)
        assert f"{name}: it {CHANGED}" in gateway.read_until(r"has (not )?reloaded.*\n")[0]
        session.trust_env = False
        assert Reply(session.get(url + "?query=common")).total == 4000
        gateway.terminate()
        assert gateway.finish() == 0


def test_no_record_is_lost_wherever_a_read_ends(tmp_path):
    chance = random.Random(13)
    records = [book(f"b{n}", "B", *["500    $a" + "x" * chance.randrange(1, 9000)] * (n % 11))
               for n in range(150)]
    gaps = {20: b"\n" * 900000, 50: b"x" * 700000, 90: b"x" * 3000000 + b"\x1d"}
    file = write_marc(tmp_path / "input", [gaps.get(n, b"") + each
                                           for n, each in enumerate(records)])
    config = tmp_path / "c.yaml"
    config.write_text(f"limits: {{record-size: 1MiB}}\nsources: {{a: {file}}}")
    done = srugate("load", "-c", config, f"sqlite:{tmp_path}/s.db", file, status=1)
    assert re.findall(r"record (\d+), at byte", done.err) == ["51", "92"]
    assert srugate("export", "-f", "marc", f"sqlite:{tmp_path}/s.db").raw == b"".join(records)
