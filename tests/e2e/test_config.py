"""The config file, through srugate check."""

import pytest

from support import DEMO, ROOT
from support.gateway import srugate

SOURCE = "sources:\n  national:\n    url: z3950://127.0.0.1:210/books\n"


@pytest.fixture
def check(tmp_path):
    def run(text, *options, status=0):
        (tmp_path / "srugate.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return srugate("check", "-c", "srugate.yaml", *options, status=status, cwd=tmp_path)
    return run


@pytest.mark.parametrize("text, line, cause", [
    (SOURCE + "    conections: 4\n", 4,
     'source "national": unknown key "conections" (did you mean "connections"?)'),
    (SOURCE + "    connections: 0\n", 4, "above zero"),
    (SOURCE + "    connections: many\n", 4, "whole number"),
    (SOURCE + "    timeout: 1,5s\n", 4, "a time such as"),
    (SOURCE + "  b: {url: 'http://127.0.0.1:1/', charset: marc-8}\n", 4, "unknown charset"),
    (SOURCE + "    charset: klingon\n", 4, "unknown charset"),
    (SOURCE + "    indexes: {dc.title: four}\n", 4, "Bib-1 attribute"),
    (SOURCE + "    indexes: {dc.titel: 1=4}\n", 4, 'did you mean "dc.title"'),
    (SOURCE + "    sorts: [colour]\n", 4, "one of title, creator, date"),
    (SOURCE + "merge: random\n", 4, "one of relevance, interleave, priority"),
    (SOURCE + "locale: Czech language\n", 4, "a language such as"),
    (SOURCE + "title:\u00a0A\ntimeout: 1\n", 5, "plain space"),
    (SOURCE + "    url: 127.0.0.1:1/x\n", 4, "given twice"),
    (SOURCE + "\tconnections: 4\n", 4, "tabs"),
    (SOURCE + "  National: 127.0.0.1:1/x\n", 4, "has this name"),
    (SOURCE + "  a/b: 127.0.0.1:1/x\n", 4, "a name may hold"),
    (SOURCE + "  b: {title: B}\n", 4, "needs a url"),
    (SOURCE + "  b: sqlite:missing.db\n", 4, "no such store"),
    (SOURCE + "  b: missing.mrc\n", 4, "there is no file"),
    (SOURCE + "  b: gopher://me:secret@127.0.0.1/\n", 4, "no address that srugate can search"),
    (SOURCE + "  b: z3950://me:secret@127.0.0.1:99999/x\n", 4, "host or port"),
    (SOURCE + "  b: {url: 127.0.0.1:1/x, password:secret}\n", 4, 'space after "password:"'),
    (SOURCE + "  b: {url: sqlite:x.db, sorts: date}\n", 4, "does not apply to a store"),
    (SOURCE + "databases:\n  d: {sources: [natonal]}\n", 5, 'did you mean "national"'),
    (SOURCE + "databases:\n  d: {sources: []}\n", 5, "needs sources"),
    (SOURCE + "listen: everywhere\n", 4, "HOST:PORT"),
    (SOURCE + "resolver: javascript:x\n", 4, "an address such as"),
    (SOURCE + "limits: {nesting: 99999}\n", 4, "the most"),
    (SOURCE + "---\ntimeout: 1s\n", 5, "second YAML document"),
    ((SOURCE + "title: Národní\n").encode("cp1250"), 4, "UTF-8"),
    ("sources:\n  - 127.0.0.1:1/x\n", 2, "without dashes"),
    ("timeout: 1s\n", 1, "no sources"), ("", 1, "empty"), ("just words", 1, "key: value"),
], ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_an_error_gives_file_line_and_cause(check, text, line, cause):
    message = check(text, status=1).err
    assert message.startswith(f"srugate.yaml:{line}: ") and cause in message
    assert "secret" not in message


@pytest.mark.parametrize("text", [
    SOURCE.replace("\n", "\r\n").encode("utf-8-sig"), SOURCE.encode("utf-16"),
    "---\n# A note\n\nSources:\n  国家图书馆: {URL: 'tcp:127.0.0.1:210/books', Timeout: 2 Seconds}\n",
    SOURCE + "public_url: http://example.org\nlisten: 8080\nlimits:\ndatabases:\n",
], ids=range(4))
def test_a_config_as_people_save_it(check, text):
    assert "valid: 1 source" in check(text).out


def test_the_sample_config_is_valid():
    assert "is valid" in srugate("check", "-c", ROOT / "etc/srugate.yaml").out


def test_paths_start_at_the_configs_folder(tmp_path):
    (tmp_path / "etc").mkdir()
    srugate("load", tmp_path / "etc/s.db", DEMO / "local.xml")
    (tmp_path / "etc/a.xml").write_bytes((DEMO / "national.xml").read_bytes())
    (tmp_path / "etc/c.yaml").write_text("sources: {s: 'sqlite:s.db', f: a.xml}")
    assert "(s: 2, f: 2)" in srugate("search", "-c", "etc/c.yaml", "capek", cwd=tmp_path).out


def test_only_a_live_check_connects(check, zebra, relay, closed_port):
    watch = relay(zebra.port)
    text = f"sources:\n  up: {watch.url()}\n  down: 127.0.0.1:{closed_port}/x\n"
    check(text)
    assert watch.connections == 0
    out = check(text, "--live", status=1).out
    assert "up: ok" in out and "down: error: Connection refused" in out
