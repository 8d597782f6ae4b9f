"""Searches, empty searches and hits, in /metrics and in the access log."""

import json
import re
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support import PATIENCE, ROOT, wait_until
from support.gateway import Gateway, srugate
from support.marc import book, numbered, write_marc
from support.ports import Port
from support.users import login, users

SOAP = ('<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/"><version>1.2</version>'
        "<query>{}</query></searchRetrieveRequest>")


@pytest.fixture(scope="module")
def site(tmp_path_factory, zebra):
    folder = tmp_path_factory.mktemp("usage")
    srugate("load", folder / "city.db", write_marc(folder / "city.mrc", [
        book("c1", "Válka s mloky"), *numbered("s", 25)]))
    srugate("load", folder / "paid.db", write_marc(folder / "paid.mrc", numbered("p", 3)))
    with Port() as closed, Port() as z3950:
        sources = {"馆": "sqlite:city.db", "town": zebra.url("books"),
                   "paid": {"url": "sqlite:paid.db", "allow": ["staff"]},
                   "down": f"z3950://127.0.0.1:{closed.number}/x"}
        with Gateway(folder, sources, users=users(), access_log=folder / "access.log",
                     log_queries=True, z3950_listen=f"127.0.0.1:{z3950.number}",
                     databases={"both": ["馆", "town"], "shaky": ["馆", "down"]}) as server:
            server.access_log = folder / "access.log"
            yield server


def usage(site, auth=None):
    """Gives such as {("database", "both", "sru", "hits"): 3}."""
    families = text_string_to_metric_families(site.request("GET", "/metrics", auth=auth).text)
    return {(kind, each.labels[kind], each.labels["protocol"], measure): each.value
            for family in families for each in family.samples if "protocol" in each.labels
            for kind, measure, *_ in [each.name.split("_")[1:]]}


@pytest.fixture
def added(site):
    """Gives what has been counted for a database or source since the test began."""
    before = usage(site)
    return lambda kind, name: {
        key[2:]: value - before.get(key, 0) for key, value in usage(site).items()
        if key[:2] == (kind, name) and value != before.get(key, 0)}


@pytest.fixture
def logged(site):
    """Waits until the test has added that many searches to the log, and gives their lines. Unless
    `whole` is set, those are without their last field, the milliseconds."""
    start = site.access_log.stat().st_size

    def read(count, whole=False):
        def lines():
            text = site.access_log.read_bytes()[start:].decode()
            return [each for each in text.splitlines() if " protocol=" in each]
        wait_until(lambda: len(lines()) >= count)
        return lines() if whole else [each.rsplit(" ", 1)[0] for each in lines()]
    return read


def test_a_search_is_counted_once_however_it_is_paged(site, added):
    site.search("common", "both", count=0)
    set_id = [site.search("common", "both", start, 1) for start in (1, 2, 3)][0].set_id
    site.search(f"cql.resultSetId = {set_id}", "both")
    first = site.request("GET", "/api/search?query=common&db=both").json()
    second = site.request("GET", first["links"]["next"][len(site.base):]).json()
    site.request("GET", second["links"]["previous"][len(site.base):])
    name = re.search(r"list=(\w+)", site.request("GET", "/?query=common&db=both").text)[1]
    for path in "/?start=11&", "/?", "/export?format=ris&", "/record?at=1&":
        assert site.request("GET", f"{path}query=common&db=both&list={name}").ok
    site.request("GET", "/export?format=ris&count=500&query=common&db=both")
    site.request("GET", "/feed/both?query=common")
    site.scan("title=a", "both")
    protocols = ["sru", "api", "page", "export", "feed"]
    assert added("database", "both") == added("source", "馆") == {
        (each, measure): value for each in protocols
        for measure, value in [("searches", 1), ("hits", 25)]}
    assert added("source", "town") == {
        (each, measure): 1 for each in protocols for measure in ("searches", "empty")}


def test_a_client_of_the_integrators_z3950_address_is_counted(site, added, logged):
    page = site.page("/integrate?db=both")
    output = subprocess.check_output(
        ["zoomsh", "connect " + page.get_element_by_id("z3950").text, "search common", "show 20",
         "search kůň", "quit"], text=True, timeout=PATIENCE)
    assert re.findall(r"(\d+) hits", output) == ["25", "0"]
    assert added("database", "both") == {
        ("z3950", "searches"): 2, ("z3950", "empty"): 1, ("z3950", "hits"): 25}
    assert re.search(r' protocol=z3950 database=both hits=0 query=".*kůň.*"$', logged(2)[1])


def test_a_z3950_search_of_several_databases_is_counted_for_all_sources(site, added, logged):
    page = site.page("/integrate?db=both")
    subprocess.check_output(["zoomsh", f"connect {page.get_element_by_id('z3950').text}+town",
                             "search common", "quit"], timeout=PATIENCE)
    assert added("database", "*") == {("z3950", "searches"): 1, ("z3950", "hits"): 25}
    assert " protocol=z3950 database=* hits=25 " in logged(1)[0]


def test_two_readers_of_one_portal_are_two_searches(site, added):
    for _ in range(2):
        site.search("mloky", "馆")
    assert added("database", "馆") == {("sru", "searches"): 2, ("sru", "hits"): 2}


def test_a_failure_is_not_an_empty_search(site, added, logged):
    assert site.search("zzyzx", "shaky").diagnostics
    assert site.search("mloky", "shaky").total == 1
    assert site.search("(", "shaky").diagnostics
    assert added("database", "shaky") == {
        ("sru", "searches"): 2, ("sru", "failed"): 1, ("sru", "hits"): 1}
    assert added("source", "down") == {("sru", "searches"): 2, ("sru", "failed"): 2}
    assert added("source", "馆") == {("sru", "searches"): 2, ("sru", "empty"): 1, ("sru", "hits"): 1}
    assert sorted(each.split(" protocol=sru ")[1] for each in logged(2)) == [
        'database=shaky hits=- complete=no query="zzyzx"',
        'database=shaky hits=1 complete=no query="mloky"']


def test_corrected_words_count_as_empty_and_a_followed_suggestion_as_a_search(site, added, logged):
    page = site.request("GET", "/api/search?query=babicak&db=town").json()
    assert page["correction"]["applied"] and page["total"] == 1
    assert logged(1)[0].endswith(' protocol=api database=town hits=0 corrected=1 query="babicak"')
    assert site.search("babicak", "town").total == 0
    assert site.search(page["correction"]["query"], "town").total == 1
    assert added("database", "town") == {
        ("api", "searches"): 1, ("api", "empty"): 1,
        ("sru", "searches"): 2, ("sru", "empty"): 1, ("sru", "hits"): 1}


def test_a_monitor_learns_nothing_of_a_source_that_it_may_not_use(site):
    before = usage(site)
    assert site.search("common", auth=login("staff")).total == 28
    assert {key[0] for key, value in usage(site).items() if value != before.get(key)} == {"source"}
    assert "paid" not in site.request("GET", "/metrics").text
    assert usage(site, login("staff")).items() >= {
        ("database", "*", "sru", "hits"): 28, ("source", "paid", "sru", "hits"): 3}.items()


def test_the_manuals_command_lists_what_was_not_found(site, logged, tmp_path):
    site.request("GET", "/", params={"query": "žluťoučký kůň", "db": "both"})
    site.request("GET", "/api/search", params={"query": "žluťoučký  kůň", "db": "both"})
    site.request("GET", "/", params={"query": "mlokyy", "db": "both"})
    site.request("POST", "/sru/both", data={"query": "红楼梦"})
    site.soap(SOAP.format("title = qqq"), path="/sru/both")
    site.search('mloky or "x hits=0 y"', "both")
    site.search("down", "shaky")
    (tmp_path / "access.log").write_text("\n".join(logged(7, whole=True)) + "\n")
    command = re.search(r"^    (sed .* access.log .*)", (ROOT / "docs/deployment.md").read_text(),
                        re.M)[1]
    first, *rest = (each.split(None, 1) for each in subprocess.check_output(
        command, shell=True, cwd=tmp_path, text=True).splitlines())
    assert first == ["2", '"žluťoučký kůň"']
    assert sorted(rest) == [["1", '"mlokyy"'], ["1", '"title = qqq"'], ["1", '"红楼梦"']]


def test_a_line_stays_one_line_of_text_whatever_is_typed(site, logged):
    typed = '"a\nb\r\u2028\x85\u202e \\" č"'
    site.search(typed, "馆")
    site.request("POST", "/sru/馆", data={"query": "title = " + "红" * 700})
    odd, long = sorted(logged(2), key=len)
    assert odd.isprintable() and json.loads(odd.split(' query=')[1]) == typed
    assert long.endswith('红…"') and len(long.encode()) < 4096
    for line in odd, long:
        assert re.match(r'127\.0\.0\.1 - - \[.{26}\] "\S+ \S+ HTTP/1\.1" 200 \d+ \d+ proto', line)
