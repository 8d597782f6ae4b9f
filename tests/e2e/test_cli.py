"""The command line, and the demo."""

import json
import re
import subprocess

import pytest
import requests

from support import DEMO, PATIENCE, PROGRAM
from support.gateway import ENVIRONMENT, Reply, srugate
from support.marc import book, collection, write_marc
from support.z3950_client import yaz_client

LOCAL = DEMO / "local.xml"


@pytest.mark.parametrize("command", ["serve", "search", "cql", "check", "load", "export"])
def test_help_and_usage(command):
    assert f"  {command} " in srugate("--help").out
    assert f"srugate {command} " in srugate(command, "--help").out
    assert "--help" in srugate(command, status=2).err
    assert "--colour" in srugate(command, "--colour", status=2).err


def test_version_and_unknown_commands():
    assert re.fullmatch(r"srugate \d+\.\d+\.\d+\n", srugate("--version").out)
    assert "Usage" in srugate(status=2).err
    assert "frobnicate" in srugate("frobnicate", status=2).err


def test_the_table_lines_up_wide_characters_and_hides_controls(tmp_path):
    file = write_marc(tmp_path / "few.mrc", [book("1", "图书 x"), book("2", "Ab\u009b\ncdefg x")])
    assert srugate("search", "-s", file, "x").out.splitlines() == [
        "#  Title        Creator  Date  Source",
        "1  图书 x                2000  few",
        "2  Ab  cdefg x           2000  few",
        "",
        "1-2 of 2 hits (few: 2)"]


def test_search_formats(zebra):
    def search(name):
        return srugate("search", "-s", f"tcp:127.0.0.1:{zebra.port}/books", "-s", LOCAL,
                       "--format", name, "babička", "or", "nemoc").raw
    assert sorted(lines[0] for lines in collection(search("marcxml"))) == ["001 l1", "001 n3"]
    assert b"<dc:date>1855</dc:date>" in search("dc")
    assert search("marc").count(b"\x1d") == 2
    answer = json.loads(search("json"))
    assert answer["total"] == 2 and answer["complete"]
    dates = {each["sources"][0]["name"]: each["dc"]["date"] for each in answer["records"]}
    assert dates == {"books": ["1855"], "local": ["1937"]}


def test_search_reports_a_failed_source_on_standard_error(closed_port):
    down = f"127.0.0.1:{closed_port}/down"
    done = srugate("search", "-s", down, "-s", LOCAL, "nemoc")
    assert "Bílá nemoc" in done.out and "Connection refused" in done.err
    assert srugate("search", "-s", down, "nemoc", status=1).out == ""


def test_search_takes_names_from_a_config(gateway):
    assert "(local: 2)" in srugate("search", "-c", gateway.config, "-s", "copy", "capek").out
    assert "no source" in srugate("search", "-c", gateway.config, "-s", "x", "a", status=1).err


def test_a_full_disk_is_a_failure():
    with open("/dev/full", "w") as full:
        assert subprocess.run([PROGRAM, "cql", "a"], stdout=full, stderr=full).returncode == 1


def test_a_port_in_use_is_named(gateway):
    taken = gateway.base[len("http://"):]
    assert "already in use" in srugate("serve", "--listen", taken, LOCAL, status=1).err


def test_every_address_that_the_demo_prints_works(tmp_path):
    command = [DEMO / "run", PROGRAM, tmp_path, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as demo:
        try:
            banner = "".join(iter(lambda: demo.stdout.readline() or "Ctrl-C stops it.\n",
                                  "Ctrl-C stops it.\n"))
            session = requests.Session()
            session.trust_env = False
            replies = {url: session.get(url) for url in re.findall(r"http://\S+", banner)}
            by_z3950 = yaz_client(re.search(r"yaz-client (\S+)", banner)[1], "find capek", "show")
        finally:
            demo.terminate()
        assert demo.wait(PATIENCE) == 0
    assert all(reply.ok for reply in replies.values())
    searches = [Reply(reply) for url, reply in replies.items() if "/sru" in url and "query=" in url]
    assert len(searches) == 4
    assert all(reply.hits and set(reply.states.values()) == {"ok"} for reply in searches)
    assert "Čapek, Karel" in by_z3950


def completions(*words):
    script = ('. "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); '
              '_srugate "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    return subprocess.check_output(
        ["bash", "-c", script, "-", DEMO.parent / "completion/srugate", PROGRAM, *words],
        text=True).split()


def test_completion_and_the_man_page_know_every_command_and_option():
    page = (DEMO.parent / "srugate.1").read_text().replace("\\-", "-")
    assert completions("se") == ["serve", "search"] and completions("cql", "--to", "p") == ["pqf"]
    assert completions("serve", "--l") == ["--listen"]
    for command in completions(""):
        assert all(word in page for word in [command, *completions(command, "--")]), command
