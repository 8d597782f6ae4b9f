"""What a query finds in Solr, and which queries are refused."""

import json
import os
import random

import pytest

from support import reference, solr as layouts
from support.facets import counts

from .documents import MANY, SIGNS, for_blacklight, for_plain, for_vufind

SEED = int(os.environ.get("SEED", 8983))


# ---- Queries ----

@pytest.mark.parametrize("query, expected", [
    ("VALKA", "b1"), ("title=mlo*", "b1"), ("title=?álka", "b1"), ("title=library*", "b5"),
    ('creator="karel capek"', "b1 b2 b3"), ('title="s mloky"', "b1"), ('title="mloky s"', ""),
    ('title any "nemoc krakatit"', "b2 b3"), ("title=图书馆", "b6"), ("title=οδυσσεια", "b7"),
    ("war not subject=society", "b5 b7"), ("capek and (date=1936 or date<1930)", "b1 b3"),
    ("creator=capek not (date=1936 not title=nemoc)", "b2 b3"),
    ("war or capek and date>1930", "b1 b2 b7"),
    ('date within "1924 1936"', "b1 b3"), ("date=193?", "b1 b2"), ("war and date<>1898", "b7"),
    ("language=cs", "b1 b2 b3"), ("language=gre", "b7"), ("language=Chinese", "b6"),
    ("war and language<>eng", "b7"), ("war and (rec.id<>b4 or rec.id<>b4)", "b5 b7"),
    ("isbn=8070231491", "b1"), ("isbn=978-80-7023-149-4", "b1"), ("9788070231494", "b1"),
    ("dc.identifier=80-7023-149-1", "b1"), ("lccn=n85-12345", "b1"),
    ('dc.identifier="doi:10.1000/ab.182"', "b1"), ("vufind.format=EBOOK", "b4"),
    ("rec.id=b2", "b2"), ("rec.id=B2", "")])
def test_queries(portal, query, expected):
    assert portal.found(query, "books") == expected.split()


@pytest.mark.parametrize("text", [
    "{!lucene}*:*", "{!func}1", '_query_:"{!lucene}id:b1"', "_val_:1", "${q}", "${none:mloky}",
    'x" OR id:"b1', "x\\", 'x\\" OR *:* OR \\"', "x) OR (*:*", "id:b1", "x/* mloky */",
    "\\u006dloky",
    "x OR mloky", "x/ OR /.*", "[x TO z]", "mlokz~1", "filter(id:b1)", "x&fq=&q=mloky", "x%22"])
def test_users_text_stays_text(portal, text):
    term = "".join("\\" + each if each in '\\"*?^' else each for each in text)
    for index in "title adj", "vufind.format =", "rec.id =":
        assert portal.found(f'{index} "{term}"', "books") == [], index


def test_special_characters_are_found(portal):
    term = SIGNS.replace("\\", "\\\\").replace('"', '\\"')
    assert portal.found(f'title="{term}" and rec.id="b 8/x"', "books") == ["b 8/x"]
    assert portal.found('rec.id="b 8/*"', "books") == ["b 8/x"]


@pytest.mark.parametrize("system", [{}, {"system": "vufind"}], ids=["bare", "named"])
def test_what_solr_cannot_do_is_done_on_its_records(serve, books, system):
    gateway = serve({"s": {"url": books, **system}})
    for query, expected in [
            ("the war", "b4"), ("war not title=the", "b5 b7"), ('title="war of the worlds"', "b4"),
            ('title="war in the worlds"', ""), ('subject="war and society"', "b4"),
            ('title=="bila nemoc"', "b2"), ("title==nemoc", ""), ("title=^war", "b5"),
            ("title=war prox/distance<=3 title=worlds", "b4"), ("war and language=tlh", ""),
            ('title="valka s mlo*"', "b1"), ("capek and type=text", "b1 b2 b3"),
            ("capek and type=/facet Text", "b1 b2 b3")]:
        assert gateway.found(query) == expected.split(), query


@pytest.mark.parametrize("query, code", [
    ("title=the", 35), ('title="&"', 35), ("isbn=12", 35), ("series=libr*", 28),
    ("language=tlh", 36), ("dc.rights=free", 16), ("title=" + "a*" * 8, 30)])
def test_what_solr_would_answer_wrongly_is_refused(portal, query, code):
    for _ in "before", "after the controls":
        reply = portal.search(query, "books")
        assert (reply.diagnostics, reply.states) == ([code], {"books": "unsupported"})


def test_costly_queries_do_not_switch_solr_off(portal):
    for count in 210, 211, 212, 213, 600:
        words = " ".join(f"w{n}" for n in range(count))
        assert portal.search(f'title any "{words}"', "books").diagnostics == [38]
    assert portal.found("mloky", "books") == ["b1"]


def test_a_field_that_is_missing_or_empty_is_reported(serve, books):
    indexes = {"title": "titel", "subject": "typo_str_mv", "x.code": "typo_str_mv",
               "creator": "author_sort", "description": "fullrecord"}
    gateway = serve({"s": {"url": books, "system": "none", "indexes": indexes}})
    for query, why in [("title=war", "titel does not exist"), ("x.code=a", "empty in every record"),
                       ("creator=capek", "whole values"), ("description=a", "cannot be searched")]:
        reply = gateway.search(query)
        assert reply.diagnostics == [16] and why in reply.message


@pytest.mark.parametrize("query", [
    'subject="english lit*"', "subject=english prox subject=literature", 'subject="of literature"',
    'title=salt not subject="english lit*"', 'cql.serverChoice adj "english lit*"',
    "title=salt and rights=free"])
def test_records_are_not_tested_for_a_field_that_they_lack(portal, query):
    for _ in "before", "after the controls":
        reply = portal.search(query, "loose")
        assert reply.states == {"loose": "unsupported"}
    assert "records cannot be tested" in reply.message


def test_records_are_not_tested_for_it_in_the_first_search_either(serve, loose):
    source = {"url": loose, "system": "none", "indexes": {"subject": "subject"}}
    reply = serve({"s": source}).search("subject=english prox subject=literature")
    assert reply.states == {"s": "unsupported"} and "lack Solr's field subject" in reply.message


def test_a_copied_or_empty_field_is_no_bar_to_testing(serve, loose):
    indexes = {"title": "title_t _text_", "subject": "subject"}
    gateway = serve({"s": {"url": loose, "indexes": indexes}})
    assert len(gateway.found('title="art of sa*" and subject="english literature"')) == 10


@pytest.mark.parametrize("kind", ["strings", "words", "no schema"])
def test_dates_and_languages_are_found_as_they_were_catalogued(serve, loose, proxy, kind):
    source = {"url": loose}
    if kind == "words":
        source["indexes"] = {"date": "date_as_words_txt", "language": "language_as_words_txt"}
    if kind == "no schema":
        source["url"] = proxy("loose", lambda _, it: (403, "") if "schema" in it else it).address
    gateway = serve({"s": source})
    recent = "0123456" if kind == "words" else "012345"
    for query, expected in [("date>=1970", recent), ("date=1984", recent), ("date<1970", "69"),
                            ("date=2345", ""), ("language=eng", "01234"), ("language=de", "6789")]:
        assert gateway.found(query) == [f"d{n}" for n in expected], query


def test_the_guess_has_the_dynamic_fields_of_every_shard(solr, portal):
    rare = solr.call("loose/select", q="title:rare", fl="[shard]")["response"]["docs"]
    assert len({each["[shard]"] for each in rare}) == 2
    assert portal.found("newts", "loose") == ["r0", "r1", "r2", "r3"]
    hit, = portal.search("creator=newts", "loose", recordSchema="dc").hits
    assert hit.dc["creator"] == ["newts"]


def test_a_shard_that_fails_to_list_its_fields_fails_the_search(serve, loose, proxy):
    server = proxy("loose", lambda asked, it: (503, "") if "shard2" in asked["path"] else it)
    assert serve({"s": server.address}).search("newts").states == {"s": "error"}


def test_titles_rank_above_subjects(portal):
    assert portal.search("war", "books").ids[-1] == "b7"


def test_a_filter_hides_records_and_their_facets(serve, many):
    gateway = serve({"s": {"url": many, "filter": "year:[1990 TO *]"}}, limits={"facet-records": 5})
    reply = gateway.search("common", count=0, facetLimit="100:date")
    assert reply.total == sum((each["year"] or 0) >= 1990 for each in MANY)
    assert min(counts(reply)["dc.date"]) == "1990"


# ---- Generated queries ----

class Queries(reference.Queries):
    """Every kind of clause, read without the respellings that only srugate's own index has."""

    def spellings(self, text):
        return [" ".join(reference.tokens(text))]


@pytest.mark.parametrize("name, layout, document", [
    ("vufind", layouts.VUFIND, for_vufind), ("blacklight", layouts.BLACKLIGHT, for_blacklight),
    ("plain", layouts.PLAIN, for_plain)], ids=["vufind", "blacklight", "plain"])
def test_generated_queries_get_the_right_hits_or_a_report(serve, solr, name, layout, document):
    """Each Solr divides words in its own way, so those with punctuation inside are left out."""
    chance = random.Random(SEED)
    words = [word for word in reference.LATIN + ["Straße", "strasse", "Łódź", "lodz", "Война"]
             if "'" not in word and "_" not in word]
    records = json.loads(json.dumps(reference.make_records(chance, 90, words)).replace("-", " - "))
    url = solr.create(name, layout, [document(each) for each in records])
    sources = {"named": {"url": url, "system": name.replace("plain", "none")}, "bare": url}
    gateway, queries = serve(sources), Queries(chance, records, words)
    telling = 0
    for round in range(120):
        text, expected = queries.query(chance.choice([0, 0, 1, 2]))
        source = list(sources)[round % len(sources)]
        reply = gateway.search(text, source, count=100)
        if reply.states == {source: "unsupported"}:
            continue
        assert reply.diagnostics == [] and sorted(reply.ids) == sorted(map(str, expected)), text
        telling += 0 < len(expected) < len(records)
    assert telling > 45
