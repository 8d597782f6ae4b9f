"""Scan, facets, and counts for each source."""

import pytest
from lxml import etree

from support.facets import values
from support.gateway import Reply, srugate
from support.marc import book, numbered


def test_a_scan_merges_terms_and_adds_their_counts(gateway):
    reply = gateway.scan("dc.title=Ml", maximumTerms=3)
    assert reply.terms == [("mloky", 2), ("natural", 1), ("nature", 1)]
    assert reply.states == {"national": "ok", "local": "ok"}


@pytest.mark.parametrize("position, terms", [
    (0, "natural nature nemoc"), (1, "mloky natural nature"), (2, "means mloky natural"),
    (4, "mathematical may means")])
def test_the_response_position(gateway, position, terms):
    reply = gateway.scan("title=mloky", maximumTerms=3, responsePosition=position)
    assert [value for value, _ in reply.terms] == terms.split()


def test_whole_headings_and_years(gateway):
    assert gateway.scan('creator=="capek"', "local", maximumTerms=1).terms == [
        ("Čapek, Karel, 1890-1938", 2)]
    assert gateway.scan('title=="valka"', maximumTerms=1).terms[0][1] == 2
    assert gateway.scan("date=1936", maximumTerms=2).terms == [("1936", 2), ("1937", 1)]


def test_the_ends_of_an_index_are_marked(serve, store):
    gateway = serve({"s": store(book("1", "a b c"))})
    reply = gateway.scan('title=""')
    assert [each.text for each in reply.xml.iterfind(".//{*}whereInList")] == ["first", "inner",
                                                                               "last"]
    assert gateway.scan("title=b", maximumTerms=1).xml.findtext(".//{*}whereInList") == "inner"


def test_a_word_that_is_no_longer_there_is_not_scanned(serve, store, tmp_path):
    url = store(book("1", "Atlas of Bohemai"))
    srugate("load", url, "-", input=book("1", "Atlas of Bohemia"))
    assert serve({"s": url}).scan("title=b", maximumTerms=1).terms == [("bohemia", 1)]


@pytest.mark.parametrize("clause, parameters, number", [
    (None, {}, 7), ("a and b", {}, 10), ("title>a", {}, 19), ("shoe=a", {}, 16),
    ("title=a*", {}, 28),
    ("title=a", {"responsePosition": 22}, 120), ("title=a", {"maximumTerms": 1001}, 121),
    ("title=a", {"maximumTerms": 0}, 6)])
def test_a_bad_scan(gateway, clause, parameters, number):
    assert gateway.scan(clause, **parameters).diagnostics == [number]


def test_a_source_that_cannot_scan_costs_only_itself(gateway):
    reply = gateway.scan("dc.type=article", maximumTerms=1)
    assert reply.terms == [("article", 2)] and reply.states["national"] == "unsupported"


def scope(reply):
    return dict(reply.xml.find(".//{urn:srugate:1}facets").attrib)


@pytest.mark.parametrize("version", ["1.2", "2.0"])
def test_facets_count_merged_hits(gateway, version):
    reply = gateway.search("capek", count=1, facetLimit=2, version=version)
    found = values(reply)
    assert found["dc.creator"] == [("Čapek, Karel", 3)]
    assert found["dc.date"] == [("1920", 1), ("1936", 1)] and found["dc.language"] == [("cze", 3)]
    assert found["dc.type"] == [("Text", 3)] and found["source"] == [("local", 2), ("national", 2)]
    assert ("Robots", 1) in found["dc.subject"] and scope(reply) == {"scope": "all", "counted": "3"}


def test_a_facets_address_finds_what_it_counted(gateway):
    reply = gateway.search("cql.allRecords=1", "local", facetLimit="3:dc.date,3:subject,language")
    terms = reply.xml.findall(".//{*}facet//{*}term")
    assert list(values(reply)) == ["dc.subject", "dc.date", "dc.language"]
    for term in terms:
        narrowed = Reply(gateway.request("GET", term.findtext("{*}requestUrl")[len(gateway.base):]))
        assert narrowed.total == int(term.findtext("{*}count")), etree.tostring(term)


def test_facets_say_when_they_count_only_what_was_fetched(serve, scripted):
    target = scripted(numbered("s", 300))
    reply = serve({"s": target.url("a")}).search("common", count=0, facetLimit="date")
    assert values(reply) == {"dc.date": [("2000", 200)]}
    assert scope(reply) == {"scope": "fetched", "counted": "200"}


def test_facet_order_and_start(gateway):
    reply = gateway.search("capek", facetSort="alphanumeric", facetStart=2,
                           **{"facetLimit:year": 5})
    assert values(reply) == {"dc.date": [("1936", 1), ("1937", 1)]}
    assert gateway.search("capek", facetLimit="5:dc.rights").details == ["facetLimit"]


def test_each_sources_count_in_sru_2(gateway):
    analysis = gateway.get(query="subject=library").xml.find("{*}searchResultAnalysis")
    assert [(each.findtext("{*}baseURL"), each.findtext(".//{*}count")) for each in analysis] == [
        (gateway.url + "/national", "1"), (gateway.url + "/local", "3")]
