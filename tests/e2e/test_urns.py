"""URN:NBN from the command line."""

import hashlib
import json
import random
import re
import subprocess
import time

import pytest

from support import PROGRAM, wait_until
from support.documents import Description, saved, web_page
from support.gateway import ENVIRONMENT, srugate


@pytest.fixture
def series():
    """Serial numbers begin with the year, so a test waits if that is about to change."""
    year = time.gmtime(time.time() + 120).tm_year
    while time.gmtime().tm_year < year:
        time.sleep(1)
    return f"URN:NBN:cz-nk{year}"


def configure(folder, register="sqlite:urns.db", **more):
    return saved(folder / "c.yaml", json.dumps({
        "sources": {"s": "sqlite:s.db"},
        "urn": {"country": "CZ", "prefix": "nk", "register": register, **more}}))


def thesis(folder, name, title="Thesis"):
    return saved(folder / f"{name}.html", web_page(("DC.title", title), body=name))


def urns(*arguments):
    return Description(*arguments).identifiers("URN:NBN:")


def test_both_forms_and_a_document_keeps_its_number(tmp_path, sqlite, series):
    register = sqlite.new()
    options = "-c", configure(tmp_path, register.url), "--urn"
    a, b, c = (thesis(tmp_path, name) for name in "abc")
    assert [urns(each, *options, "serial") for each in (a, b, a)] == [
        [series + "1000"], [series + "1001"], [series + "1000"]]
    assert urns(a, *options, "checksum") == ["URN:NBN:cz-nka-"
                                             + hashlib.md5(a.read_bytes()).hexdigest()]
    register.run(f"UPDATE srugate_urns SET series = 'URN:NBN:cz-nk2001', urn = 'old' || urn "
                 f"WHERE series = '{series}'")
    assert urns(c, *options, "serial") == [series + "1000"]


def test_a_register_goes_on_when_its_database_gets_a_store(tmp_path, postgresql, series):
    """The package's user is called srugate, and so is a store's schema, which therefore comes first
    in that user's search path."""
    database = postgresql.new()
    database.run(f"ALTER DATABASE {database.name} SET search_path = srugate, public")
    options = "-c", configure(tmp_path, database.url), "--urn", "serial"
    a, b, c = (thesis(tmp_path, name) for name in "abc")
    assert urns(a, *options) == [series + "1000"]
    database.run("CREATE SCHEMA srugate")
    assert urns(b, *options) == [series + "1001"]
    assert database.run("SELECT count(*) FROM public.srugate_urns") == ["2"]

    # Version 0.1.0 began a second table there.
    database.run("CREATE TABLE srugate.srugate_urns (LIKE public.srugate_urns)")
    assert [urns(each, *options) for each in (c, b)] == [[series + "1002"], [series + "1001"]]


def test_twenty_processes_get_no_number_twice_while_some_are_killed(tmp_path, store_url, series):
    config = configure(tmp_path, store_url)
    files = [[thesis(tmp_path, f"{n}-{k}") for k in range(3)] for n in range(28)]

    def start(own):
        return subprocess.Popen([PROGRAM, "describe", "-c", config, "--urn", "serial", *own],
                                stdout=subprocess.PIPE, env=ENVIRONMENT, text=True)
    processes = [start(own) for own in files[:20]]
    wait_until(lambda: any(each.poll() is not None for each in processes))
    random.Random(8).shuffle(running := [each for each in processes if each.poll() is None])
    for victim, own in zip(running[::2], files[20:]):
        victim.kill()
        processes.append(start(own))
    given = [re.findall(r"URN:NBN:[\w-]+", each.communicate()[0]) for each in processes]
    assert {each.returncode for each in processes} == {0, -9}
    again = [re.findall(r"URN:NBN:[\w-]+", each.communicate()[0])
             for each in [start(own) for own in files[:len(processes)]]]
    assert all(before in ([], now) for before, now in zip(given, again))
    assert sorted(sum(again, [])) == [f"{series}{1000 + n}" for n in range(3 * len(processes))]


def test_a_urn_is_searched_joins_copies_and_resolves(tmp_path, serve, scripted_sru):
    site = scripted_sru(answer=lambda _: web_page(("DC.title", "On carp"), body="text"))
    urn, = urns(site.url, "-c", configure(tmp_path), "--urn", "serial", "--into", "s")
    copy = saved(tmp_path / "copy.html", web_page(
        ("DC.title", "On carp: a thesis"), ("DC.identifier", urn.lower())))
    srugate("describe", "--into", tmp_path / "t.db", copy, thesis(tmp_path, "other", "On pike"))
    gateway = serve({name: f"sqlite:{tmp_path}/{name}.db" for name in "st"})
    for query in f'dc.identifier="{urn}"', f'"{urn.lower()}"', "carp":
        hit, = gateway.search(query).hits
        assert sorted(name for name, _ in hit.holders) == ["s", "t"]
    for link in f"rft_id={urn}", f"id={urn}":
        answer, = gateway.resolve(link)
        assert site.url in [each["url"] for each in answer["services"] if each["type"]
                            == "fulltext"]


def test_a_urn_follows_its_work_and_never_passes_to_another(tmp_path):
    options = "-c", configure(tmp_path), "--into", "s", "--urn", "serial"
    page = thesis(tmp_path, "a")
    first, = urns(page, *options)
    assert urns(saved(page, page.read_text() + "corrected"), *options) == [first]
    page = page.rename(tmp_path / "b.html")
    assert urns(page, *options) == [first]
    second, = urns(thesis(tmp_path, "b", "Another work"), *options)
    exported = srugate("export", "-f", "dc", tmp_path / "s.db").out
    assert re.findall(r"(?<=title>)\w[^<]*|URN:NBN:[\w-]+", exported) == ["Thesis", first,
                                                                          "Another work", second]
    assert first != second


@pytest.mark.parametrize("change, message", [
    ({"country": "Czechia"}, "expected two letters"), ({"prefix": "nk1"}, "expected letters"),
    ({"register": "urns.txt"}, "expected sqlite:PATH")])
def test_wrong_settings(tmp_path, change, message):
    assert message in srugate("describe", "-c", configure(tmp_path, **change), "x", status=1).err
