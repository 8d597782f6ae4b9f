"""OAI-PMH at /oai/NAME."""

import os
import subprocess
import time

import pytest

from support import PROGRAM, oai, wait_until
from support.gateway import srugate
from support.marc import book, lines, numbered, record, write_marc
from support.oai import BAD_REQUESTS, OAI, ask, names


def deleted(marc):
    return marc.replace(b"nam", b"dam", 1)


def next_second():
    now = int(time.time())
    wait_until(lambda: int(time.time()) > now)


def test_every_verb_by_get_and_post(serve, load_records, store_url):
    load_records(book("b 1", "Válka & 图书"), book("t", "Thesis", "502    $aThesis"),
                 record("245 00 $aNo id"))
    gateway = serve({"s": {"url": store_url, "title": "Books"}}, repository_id="x.example.org")
    about = oai.Reply(gateway.request("POST", "/oai/s", data={"verb": "Identify"})).xml[2]
    assert [about.findtext(OAI + name) for name in ("repositoryName", "baseURL")] == [
        "Books", gateway.base + "/oai/s"]
    assert names(gateway) == ["b%201", "t", ";3"] and names(gateway, set="kind-thesis") == ["t"]
    assert [each.text for each in ask(gateway, "ListSets").xml.iter(OAI + "setSpec")] == [
        "kind-book", "kind-thesis"]
    identifier = "oai:x.example.org:s/b%201"
    formats = ask(gateway, "ListMetadataFormats", identifier=identifier).xml
    made = {each.text: ask(gateway, "GetRecord", identifier=identifier, metadataPrefix=each.text)
            .xml.find(f".//{OAI}metadata")[0] for each in formats.iter(OAI + "metadataPrefix")}
    assert "245 00 $aVálka & 图书" in lines(made["marc21"])
    assert made["oai_dc"].findtext("{*}title") == "Válka & 图书"
    assert made["oai_marc"].findtext("{*}varfield[@id='245']/{*}subfield") == "Válka & 图书"


def test_paging_skips_nothing_across_changes_and_a_restart(serve, load_records, store_url):
    load_records(*numbered("n", 9))
    gateway = serve({"s": store_url}, limits={"oai-page": 4})
    first = ask(gateway, "ListRecords", metadataPrefix="marc21")
    load_records(deleted(book("n1", "Common nword1")), book("n2", "Changed"), book("n6", "Changed"))
    rest = ask(serve({"s": store_url}), "ListRecords", resumptionToken=first.token)
    assert first.names + rest.names == "n1 n2 n3 n4 n5 n7 n8 n9 -n1 n2 n6".split()
    assert rest.token == "" and rest.xml.find(f".//{OAI}resumptionToken").get("cursor") == "4"


def test_dates_select_changes_and_a_record_keeps_its_name(serve, load_records, store_url):
    load_records(book("a", "A"), book("b", "B"), book("c", "C"))
    gateway = serve({"s": store_url})
    before = ask(gateway, "Identify").date
    next_second()
    after = ask(gateway, "Identify").date
    load_records(deleted(book("a", "A")), book("b", "B"))
    assert names(gateway, from_=after) == ["-a"] and names(gateway, until=before) == ["b", "c"]
    assert names(gateway, from_=before[:10], until=after[:10]) == ["b", "c", "-a"]
    load_records(book("a", "Back"))
    assert names(gateway, from_=after) == ["a"] and names(gateway, from_="2999-01-01") == []


def test_a_record_that_is_committed_late_is_not_missed(serve, load_records, store_url, tmp_path):
    load_records(book("old", "Old"))
    gateway = serve({"s": store_url})
    os.mkfifo(tmp_path / "pipe")
    first = write_marc(tmp_path / "first.mrc", [book("early", "Read long before the commit")])
    with subprocess.Popen([PROGRAM, "load", store_url, first, tmp_path / "pipe"]), \
            (tmp_path / "pipe").open("wb") as pipe:
        next_second()
        during = ask(gateway, "ListIdentifiers", metadataPrefix="oai_dc")
        pipe.write(book("late", "Late"))
    assert during.names == ["old"] and names(gateway, from_=during.date) == ["early", "late"]


@pytest.mark.parametrize("code", BAD_REQUESTS)
def test_a_bad_request_gets_the_protocols_error(gateway, code):
    for query in BAD_REQUESTS[code]:
        reply = oai.Reply(gateway.request("GET", "/oai/local?" + query))
        assert reply.errors == [code], query
        assert bool(reply.xml[1].attrib) == (code not in ("badVerb", "badArgument"))


def test_only_stores_are_published(gateway):
    for path in "/oai", "/oai/national", "/oai/copy":
        assert gateway.request("GET", path + "?verb=Identify").status_code == 404


def test_catmandu_and_oai_pmh_harvest_whole_and_then_incrementally(serve, store, tmp_path):
    url = store(*numbered("n", 12))
    gateway = serve({"s": url}, limits={"oai-page": 5})

    def counts(*since):
        address = gateway.base + "/oai/s"
        commands = {"_identifier": ["catmandu", "convert", "OAI", "--url", address, *since],
                    "identifier: ": ["oai_pmh", "--metadataPrefix", "oai_dc", *since, address]}
        return [subprocess.run(command, capture_output=True, text=True, check=True,
                               env={**os.environ, "no_proxy": "127.0.0.1"}).stdout.count(mark)
                for mark, command in commands.items()]
    assert counts() == [12, 12]
    next_second()
    since = ask(gateway, "Identify").date
    srugate("load", url, write_marc(tmp_path / "b.mrc", [
        book("x", "New"), deleted(book("n1", "Common nword1"))]))
    assert counts("--from", since) == [2, 2]
