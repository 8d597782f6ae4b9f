"""Solr counts the facets of all its hits."""

import pytest

from support.facets import counts
from support.gateway import Reply

from .documents import CAPEK, as_xml, item, marc_fields


def assert_facets_deliver(gateway, reply):
    for term in reply.xml.iterfind(".//{*}facet//{*}term"):
        narrowed = Reply(gateway.request("GET", term.findtext("{*}requestUrl")[len(gateway.base):]))
        assert narrowed.total >= int(term.findtext("{*}count")), term.findtext("{*}actualTerm")


def test_facets_count_all_hits(portal):
    reply = portal.search("common", "many", count=1, facetLimit=3)
    found = counts(reply)
    assert dict(reply.xml.find(".//{urn:srugate:1}facets").attrib) == {"scope": "all",
                                                                       "counted": "2500"}
    assert found["dc.language"] == {"eng": 834, "cze": 833, "ger": 833}
    assert found["dc.creator"]["Writer 1"] == 358 and found["dc.type"] == {"Text": 2500}
    assert_facets_deliver(portal, reply)


def test_a_portals_facets_deliver_their_counts(serve, books):
    gateway = serve({"s": books}, limits={"facet-records": 1})
    reply = gateway.search("cql.allRecords=1 not broken", count=1, facetLimit=20)
    found = counts(reply)
    assert found["dc.creator"] == {CAPEK: 2, "Wells, H. G": 1}
    assert found["dc.language"] == {"eng": 4, "cze": 3, "chi": 1, "gre": 1}
    assert found["dc.type"] == {"Book": 8, "eBook": 1}
    assert found["dc.subject"]["War and society"] == 1
    assert_facets_deliver(gateway, reply)


@pytest.mark.parametrize("query, subjects", [
    ("rec.id=b9 or rec.id=b1", {"Salamanders": 1}),
    ('title=="pond life" or title=="valka s mloky"', {"Salamanders": 1, "Unindexed": 1})],
    ids=["counted by Solr", "tested"])
def test_a_small_results_facets_deliver_their_counts(serve, books, proxy, query, subjects):
    def add_to_record(_, reply):
        """The record gets a subject, year and language that Solr has not indexed."""
        for each in reply.get("response", {}).get("docs", []):
            if each["id"] == "b9":
                each["fullrecord"] = as_xml(marc_fields(
                    item("b9", "Pond life", subject=["Unindexed"], year=1801, language="cze")))
        return reply
    gateway = serve({"s": proxy("books", add_to_record).address})
    reply = gateway.search(query, facetLimit=20)
    assert reply.total == 2 and counts(reply)["dc.subject"] == subjects
    assert reply.xml.find(".//{urn:srugate:1}facets").get("scope") == "all"
    assert_facets_deliver(gateway, reply)


def test_a_facet_without_a_field_delivers_what_the_marc_has(serve, books):
    indexes = {"title": "title", "creator": "author_corporate"}
    gateway = serve({"s": {"url": books, "system": "none", "indexes": indexes}})
    reply = gateway.search("title=krakatit or title=nemoc", facetLimit=20)
    assert counts(reply)["dc.creator"] == {"Čapek, Karel": 2}
    assert_facets_deliver(gateway, reply)


def test_catalogued_dates_and_languages_deliver_their_counts(portal):
    reply = portal.search("title=salt", "loose", facetLimit=20)
    assert set(counts(reply)["dc.date"]) == {"1984", "1950", "0987"}
    assert set(counts(reply)["dc.language"]) == {"eng", "enm", "ger"}
    assert_facets_deliver(portal, reply)


def test_a_facet_without_a_field_is_counted_in_the_first_hits(serve, many):
    gateway = serve({"s": {"url": many, "indexes": {"title": "dc_title", "date": "year"}}})
    reply = gateway.search("title=common", count=0, facetLimit=10)
    assert reply.xml.find(".//{urn:srugate:1}facets").get("scope") == "stores"
    assert sum(counts(reply)["dc.creator"].values()) == 200
