"""Every kind of worker at once, so that ThreadSanitizer sees them beside each other."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import html

from support import faults, oai, wait_until
from support.documents import rdf, saved, web_page
from support.gateway import ENVIRONMENT
from support.marc import book, numbered, write_marc
from support.users import login, users

pytestmark = pytest.mark.threads

STYLESHEET = """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<template match="/"><element name="id" namespace="urn:id"><value-of select="*/*[@tag='001']"/>
</element></template></stylesheet>"""
ROUNDS = 8


@pytest.fixture
def busy(serve, store, scripted_sru, sqlite, tmp_path):
    """It harvests every second, and each reload reads files of every kind."""
    table = sqlite.new()
    table.create("t", {"id": "integer", "title": "text"}, [(n, f"Common é{n}") for n in range(30)])
    repository = scripted_sru(answer=oai.repository(lambda _: oai.page([oai.entry("a", "Žába")])))
    concept = "<skos:Concept><skos:prefLabel>Ryby</skos:prefLabel></skos:Concept>"
    holdings = "publication_title\tprint_identifier\tnum_first_vol_online\nPike\t0011-3204\tv. 1\n"
    return serve(
        {"store": store(*numbered("s", 30)), "table": table.source("t", fields={"title": "title"}),
         "file": write_marc(tmp_path / "f.mrc", numbered("f", 30)),
         "harvested": {"url": f"sqlite:{tmp_path}/h.db", "harvest": repository.url, "every": "1s"},
         "closed": {"url": store(book("c", "Closed")), "allow": "staff"}},
        databases={"open": {"sources": ["store", "table", "file"]}}, users=users(),
        schemas={"id": saved(tmp_path / "id.xsl", STYLESHEET)},
        holdings=[saved(tmp_path / "kbart.txt", holdings)], access_log="access.log",
        describe={"authorities": [saved(tmp_path / "s.rdf", rdf(concept))]},
        limits={"result-reuse": 0, "sign-in-failures": 1000})


def search(gateway, turn):
    # A character is folded, under a lock, only the first time that any thread meets it.
    reply = gateway.search(f"common or {chr(0x100 + turn)}* sortBy title", "open", count=90)
    assert len(reply.ids) == 90


def restyle(gateway, turn):
    reply = gateway.search(f"sword{turn % 30 + 1}", "store", recordSchema="id")
    assert reply.hits[0].data[0].text == f"s{turn % 30 + 1}"


def sign_in(gateway, turn):
    assert gateway.request("GET", "/sru", auth=("guest", f"guess{turn}")).status_code == 401
    assert gateway.search("closed", "closed", auth=login("staff")).ids == ["c"]


def browse(gateway, turn):
    assert gateway.scan("title=c", "store").terms
    assert "Common" in gateway.request("GET", "/feed/open?query=common").text
    assert len(oai.names(gateway, "store")) == 30
    assert gateway.resolve(f"issn=0011-3204&volume={turn + 1}&atitle=common")
    assert gateway.request("GET", "/status").ok and gateway.metrics()


def describe(gateway, turn):
    page = web_page(("DC.title", f"Title {turn}"))
    reply = gateway.request("POST", "/describe", files={"document": ("a.html", page)})
    assert f"Title {turn}" in html.fromstring(reply.text).xpath("//@value | //textarea/text()")


def test_all_kinds_of_work_go_on_together_through_reloads(busy, tmp_path):
    turns, has_ended = itertools.count(), threading.Event()

    def repeat(work):
        for _ in range(ROUNDS):
            work(busy, next(turns))
        while not has_ended.is_set():
            work(busy, next(turns))
    with ThreadPoolExecutor(10) as pool:
        clients = [pool.submit(repeat, work)
                   for work in [search, restyle, sign_in, browse, describe] * 2]
        try:
            for n in range(4):
                write_marc(tmp_path / "f.mrc", numbered("f", 30) + [book("new", f"Edition {n}")])
                assert "has reloaded" in busy.reload()
            wait_until(lambda: busy.search("zaba", "harvested").ids == ["a"])
        finally:
            has_ended.set()
        for each in clients:
            each.result()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is no other core")
def test_a_busy_loop_gives_the_same_replies_by_way_of_other_cores(serve, scripted, tmp_path,
                                                                  monkeypatch):
    # A page of these is large enough for the other cores, and no task is one for the workers.
    note = "520    $a" + "Úvod do studia. " * 60
    books = [book(n, f"Common word{n}", "100 1  $aDoe, Jane", note) for n in range(20)]
    sources = {"a": scripted(books).url(), "b": scripted(books[::-1]).url()}
    queries = ["common", "studia", "common sortBy title", "dc.creator=doe"]

    def ask(gateway, query):
        return [(hit.holders, hit.marc[:-1]) for hit in gateway.search(query, count=20).hits]
    quiet = serve(sources)
    expected = [ask(quiet, query) for query in queries]
    assert [len(holders) for hits in expected for holders, _ in hits] == [2] * 20 * len(queries)

    log = tmp_path / "other-threads"
    library = faults.build_library(tmp_path, "busy_loop")
    for name, value in {**faults.preloading(library), "OTHER_THREADS_LOG": log}.items():
        monkeypatch.setitem(ENVIRONMENT, name, value)
    gateway = serve(sources, limits={"result-reuse": 0})
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(ask, itertools.repeat(gateway), queries * 2)
        assert "has reloaded" in gateway.reload()
        assert list(replies) == expected * 2
    assert log.exists()
