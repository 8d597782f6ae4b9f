"""Solr's records, and how a list of them is paged and sorted."""

import unicodedata

import pytest

from support import solr as layouts

from .documents import BOOKS, MANY, for_plain, for_vufind, item, marc_fields, searches


# ---- Records ----

def test_marc_in_each_stored_form(portal):
    for book in BOOKS[:7]:
        hit, = portal.search(f"rec.id={book['id']}", "books", recordSchema="marcxml").hits
        assert [line for line in hit.marc if line[:3] != "856"] == [
            unicodedata.normalize("NFC", line) for line in marc_fields(book)]
        assert hit.holders == [("books", book["id"])]


def test_mapped_fields(portal):
    assert portal.search("pond", "books", recordSchema="dc").hits[0].dc["title"] == ["Pond life"]
    found = portal.search("isbn=8070231491", "many", recordSchema="dc").hits[0].dc
    assert [found[name] for name in ("title", "creator", "subject", "date", "language")] == [
        ["Common word1"], ["Writer 1"], ["Topic1"], ["1737"], ["en"]]


def test_a_bad_record_costs_only_itself(portal):
    reply = portal.search("broken or mloky", "books")
    assert reply.ids == ["b1"] and reply.sources["books"].get("skipped") == "1"


# ---- Paging and sorting ----

def test_paging_reads_on_by_cursor_marks(serve, many, proxy):
    server = proxy("many")
    gateway = serve({"s": {"url": server.address, "page-size": 400}})
    ids = [id for page in gateway.pages("title=common", 500) for id in page.ids]
    assert sorted(ids) == [each["id"] for each in MANY]
    assert max(int(each["start"]) for each in searches(server)) < 1000
    assert len({each.get("cursorMark") for each in searches(server)}) > 3


def test_a_jump_asks_only_for_ids_on_the_way(serve, many, proxy):
    server = proxy("many")
    reply = serve({"s": server.address}).search("cql.allRecords=1", start=2401, count=3)
    assert reply.ids == ["m2401", "m2402", "m2403"]
    assert sum(int(each["rows"]) for each in searches(server) if each["fl"] != "number") < 1000


def test_no_gap_or_repeat_when_the_index_changes(serve, solr):
    url = solr.create("changing", layouts.PLAIN, list(map(for_plain, MANY[:1900])), shards=1)
    ids = []
    for page in serve({"s": url}).pages("cql.allRecords=1", 300):
        ids += page.ids
        if len(ids) == 1200:
            solr.update("changing", {"delete": ["m0001", "m0002", "m0003"]})
    assert sorted(ids) == [each["id"] for each in MANY[:1900]]


@pytest.mark.parametrize("keys, sign, missing", [
    ("date", 1, 9999), ("date/sort.descending", -1, 0), ("date/sort.missingLow", 1, 0)])
def test_a_large_list_is_wholly_sorted(portal, keys, sign, missing):
    years = {each["id"]: sign * (each["year"] or missing) for each in MANY
             if each["subject"] != ["Topic0"]}
    ids = [id for page in portal.pages(f"common not topic0 sortBy {keys}", 600, "many")
           for id in page.ids]
    assert sorted(ids) == sorted(years) and [years[id] for id in ids] == sorted(years.values())


def test_a_record_that_solr_has_under_another_year_costs_only_itself(serve, solr):
    documents = [for_vufind(item(f"y{n}", f"Common word{n}", year=2000 - n)) for n in range(300)]
    for n, wrong in (299, 1991), (0, 1750), (1, "n.d."), (2, None), (150, None):
        documents[n]["publishDateSort"] = wrong
    gateway = serve({"s": solr.create("years", layouts.VUFIND, documents)},
                    limits={"sort-records": 10})
    pages = list(gateway.pages("common sortBy date/sort.descending", 10))
    assert [id for page in pages for id in page.ids] == [f"y{n}" for n in range(1, 300)]
    assert pages[-1].sources["s"].get("skipped") == "1"


def test_titles_are_sorted_by_an_alphabet_or_not_at_all(portal):
    assert portal.search("capek sortBy title", "books").ids == ["b2", "b3", "b1"]
    assert portal.search("common sortBy title", "many").diagnostics == [83]
