"""Requests within the limits that would hold the loop for seconds, if their cost were quadratic."""

import pytest

from support.documents import rdf, saved
from support.marc import book, numbered

JOINER = "\u034f"


@pytest.mark.parametrize("marks", ["\u0316\u0301", "\uff9e\u0301", "\u0301\u0f73"])
def test_a_long_run_of_combining_marks_is_cut_into_short_ones(serve, store, marks):
    gateway = serve({"s": store(book("long", "Pike q" + marks * 1000),
                                book("usual", "Pike q" + "\u0316" * 30))})
    titles = {hit.holders[0][1]: hit.dc["title"][0]
              for hit in gateway.search("pike", recordSchema="dc").hits}
    assert titles["usual"] == "Pike q" + "\u0316" * 30
    # Thirty marks may decompose into more.
    runs = titles["long"].removeprefix("Pike q").split(JOINER)
    assert "".join(runs).count("\u0301") == 1000 and max(map(len, runs)) <= 45


def test_a_target_is_not_sent_a_list_of_words_without_end(serve, scripted):
    target = scripted(numbered("z", 1))
    gateway = serve({"z": target.url()})
    half = 'title any "%s"' % ("a " * 2001)
    assert gateway.search(f"{half} or {half}").ids == ["z1"]
    refusal = gateway.search(f'{half} or {half} or title any "a b"')
    assert refusal.diagnostics == [38] and "4000 terms" in refusal.message


def test_a_long_citation_finds_its_record_by_its_start(serve, store):
    title = " ".join(f"word{n}" for n in range(100))
    gateway = serve({"s": store(book("b", title))})
    answer, = gateway.resolve(f"genre=book&btitle={title} {'more ' * 9000}".replace(" ", "+"))
    assert "id=b" in str(answer["services"])


def test_headings_are_suggested_for_the_start_of_a_long_value(serve, store, tmp_path):
    concept = "<skos:Concept><skos:prefLabel>Pike fishing</skos:prefLabel></skos:Concept>"
    gateway = serve({"s": store(book("b", "B"))},
                    describe={"authorities": [saved(tmp_path / "s.rdf", rdf(concept))]})
    page = gateway.request("POST", "/describe", data=[
        ("kind", "subject"), ("value", "pike " * 200000), ("do", "suggest:0")])
    assert "Pike fishing" in page.text


@pytest.mark.parametrize("form, cause", [("&x-a=1" * 1000, "counting repeats"),
                                         ("&x-" + "a" * 199, "longer than 200 bytes")])
def test_a_form_has_only_so_many_pairs_and_names_so_long(serve, store, form, cause):
    gateway = serve({"s": store(book("b", "B"))})
    under, over = (gateway.request("POST", "/sru", data="query=b" + each).text
                   for each in (form[:-6], form))
    assert "numberOfRecords>1<" in under and cause in over
