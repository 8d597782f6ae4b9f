"""A store's own indexes, and its facets."""

import collections
import json
import random

import pytest

from support.gateway import Reply, srugate
from support.marc import book, record, write_marc

BOOKS = [
    book("ocm00112267", "Salt", "050 00 $aQD181.N2$bK87 2002", "082 04 $a553.6/32",
         "586    $aGolden Ladle prize, 2003", "952    $oREF 553 KUR$p3 9000 0001"),
    book("b2", "Newts", "035    $a(OCoLC)ocn000000553", "035    $a(CZ)112267", "080    $a821.553",
         "590    $aGift of the$bLadle family", "852    $kOversize$hPG5038$i.C3$pB-77")]


@pytest.fixture
def loaded(store_url, tmp_path):
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", BOOKS))
    return store_url


def test_the_default_indexes(loaded, serve):
    gateway = serve({"s": loaded})
    salt, newts = ["ocm00112267"], ["b2"]
    for query, ids in [
            ('callNumber = "QD 181 .N2"', salt), ("callnumber = qd18*", salt),
            ('local.callNumber == "REF 553 KUR"', salt), ("callNumber = PG5038.C3", newts),
            ('callNumber = "oversize pg5038"', newts), ("callNumber = 553", []),
            ("classNumber = 553", salt), ("classNumber = 553.632", salt),
            ("bib.classification = 821", newts), ("barcode = 390000001", salt),
            ("barcode = b-77", newts), ("barcode = 77", []), ("oclc = 112267", salt),
            ('oclc = "(OCoLC)553"', newts), ("oclc = ocm00000553", newts), ("oclc = 2", [])]:
        assert gateway.found(query) == ids, query
    assert gateway.scan("barcode = b").terms == [("b77", 1)]
    assert gateway.scan('callNumber == "QD181"', maximumTerms=2).terms == [
        ("QD181.N2 K87 2002", 1), ("REF 553 KUR", 1)]


def test_a_librarians_indexes_are_built_and_rebuilt(loaded, serve, tmp_path):
    gateway = serve({"s": {"url": loaded, "indexes": {"award": "586$a"}}})
    assert gateway.found('award = "ladle prize"') == ["ocm00112267"]
    assert "award" in [each.text for each in gateway.get().xml.iter("{*}name")]
    assert gateway.search("donor = ladle").diagnostics == [16]

    gateway.reload(sources={"s": {"url": loaded, "indexes": {
        "donor": ["541a", "59X"], "award": "586a", "callNumber": "952o"}}})
    assert gateway.found('donor = "the ladle"') == ["b2"] and gateway.found("donor = prize") == []
    assert gateway.found("callNumber = QD181 or callNumber = PG5038") == []
    assert gateway.scan("donor = g", maximumTerms=1).terms == [("gift", 1)]

    srugate("load", loaded, write_marc(tmp_path / "in.mrc", [book("b3", "R", "541    $aLadle")]))
    assert gateway.found("donor = lad?e") == ["b2", "b3"]
    assert "Newts" in srugate("search", "-s", loaded, "donor = gift").out
    rebuilds = gateway.log.read_text().count("building the index anew")
    gateway.reload()
    assert gateway.log.read_text().count("building the index anew") == rebuilds == 2


def test_a_store_that_lacks_an_index_says_so_and_answers_the_rest(store, serve, tmp_path):
    url = store(*BOOKS)
    gateway = serve({"s": {"url": url, "indexes": {"award": "586a"}}})
    (tmp_path / store(*BOOKS)[len("sqlite:"):]).rename(url[len("sqlite:"):])
    assert "srugate reindex" in gateway.search("award = ladle").message
    assert gateway.found("newts") == ["b2"]
    srugate("reindex", "-c", gateway.config, "s")
    assert gateway.found("award = golden") == ["ocm00112267"]


def test_an_index_of_unimarc_records_names_their_own_tags(store, serve):
    url = store(record("001 u1", "100    $a20260101d2000    m  y0czey50      ba",
                       "200 1  $aMloci", "995    $fBC9"))
    assert serve({"s": {"url": url, "indexes": {"barcode": "995f"}}}).found("barcode=bc9") == ["u1"]


@pytest.mark.parametrize("indexes, cause", [
    ({"title": "991a"}, "one of srugate's own indexes"), ({"award": "58"}, "not a tag"),
    ({"my award": "586a"}, "must be one word"), ({"award": []}, "give a tag"),
    ({"shelfmark": "852h", "callNumber": "952o"}, "defined twice"),
    ({f"i{n}": "586a" for n in range(17)}, "can have 16 indexes")])
def test_a_wrong_definition_is_named(tmp_path, indexes, cause):
    (tmp_path / "c.yaml").write_text(json.dumps(
        {"sources": {"s": {"url": "sqlite:s.db", "indexes": indexes}}}))
    assert cause in srugate("check", "-c", tmp_path / "c.yaml", status=1).err


# The second name has all the words of the first, and the third is the first in another spelling.
NAMES = ["Novák, Jan", "Novák, Jan Karel", "NOVAK, JAN", "鲁迅", 'O"Neill *?^']
SUBJECTS = ["Salt", "Salt$xHistory", "Salt mines", "History"]


def shelf(prefix, count):
    chance = random.Random(prefix)
    return [book(f"{prefix}{n}", f"Common {prefix}{n}", f"100 1  $a{chance.choice(NAMES)}",
                 *(f"650  0 $a{each}" for each in chance.sample(SUBJECTS, 2)),
                 year=chance.choice(["0987", "1999", "2000"])) for n in range(count)]


def counts_and_narrowed(gateway, **parameters):
    reply = gateway.search("common", count=0, facetLimit=10, **parameters)
    for term in reply.xml.iterfind(".//{*}facet//{*}term"):
        narrowed = Reply(gateway.request("GET", term.findtext("{*}requestUrl")[len(gateway.base):]))
        yield term.findtext("{*}actualTerm"), int(term.findtext("{*}count")), narrowed.total


def test_facets_count_every_hit_and_narrow_to_exactly_that_many(store_url, serve, tmp_path):
    records = shelf("s", 700)
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", [*records, book("x", "Other")]))
    gateway = serve({"s": store_url})
    found = list(counts_and_narrowed(gateway))
    assert [each for each in found if each[1] != each[2]] == []
    having = collections.Counter(name for name in NAMES for each in records
                                 if f"a{name}\x1e".encode() in each)
    counts = {value: count for value, count, _ in found}
    assert counts[max(NAMES[:3:2], key=having.get)] == having[NAMES[0]] + having[NAMES[2]]
    assert counts["0987"] + counts["1999"] + counts["2000"] == counts["eng"] == counts["s"] == 700
    assert len(counts) == 4 + 3 + 3 + 3
    assert dict(gateway.search("common", facetLimit=1).xml.find(".//{*}facets").attrib) == {
        "scope": "all", "counted": "700"}

    page = gateway.page("/?query=common")
    links = page.xpath("//a[contains(@href, 'with-')]")
    assert len(links) == 10 and "counted in" not in page.text_content()
    for link in links:
        narrowed = gateway.page(link.get("href"))
        assert f"of {link.findtext('span')}" in " ".join(narrowed.text_content().split())


def test_values_beyond_the_sample_are_sorted_and_paged(store, serve):
    gateway = serve({"s": store(*(book(f"b{n}", "Common", f"100 1  $aName{299 - n:03}")
                                  for n in range(300)))})
    reply = gateway.search("common", facetLimit="2:creator", facetStart=3, facetSort="alphanumeric")
    assert [each.text for each in reply.xml.iter("{*}actualTerm")] == ["Name002", "Name003"]


def test_counts_that_outgrow_their_memory_give_way_to_the_sample(store, serve):
    url = store(*(book(f"b{n}", "Common", *(f"650  0 $a{'Topic ' * 30}{n}-{k}" for k in range(12)))
                  for n in range(2000)))
    reply = serve({"s": url}, limits={"buffer-memory": "1MiB"}).search(
        "common", count=0, facetLimit="date")
    assert dict(reply.xml.find(".//{*}facets").attrib) == {"scope": "fetched", "counted": "20"}


def test_beside_other_sources_a_count_is_the_least_that_it_finds(store, serve, zebra):
    both = shelf("both", 250)
    gateway = serve({"a": store(*both, *shelf("a", 150)), "b": store(*both),
                     "z": zebra.url("many")})
    reply = gateway.search("common", facetLimit="source,language")
    assert reply.xml.find(".//{*}facets").get("scope") == "stores"
    counts = {each.findtext("{*}actualTerm"): int(each.findtext("{*}count"))
              for each in reply.xml.iterfind(".//{*}facet//{*}term")}
    assert (counts["a"], counts["b"], counts["eng"]) == (400, 250, 400)
    assert all(count <= narrowed for _, count, narrowed in counts_and_narrowed(gateway))
    assert set(gateway.search('common and dc.date =/facet "2000"').states.values()) == {"ok"}
