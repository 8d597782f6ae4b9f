"""A hit with all its holders by SRU: opacxml and recordIdentifier."""

import pytest
from lxml import etree

from support import z3950
from support.gateway import OWN, Gateway, Reply, srugate
from support.holders import CITY, COLLEGE, NATIONAL, SALT_HOLDINGS, doubts, holdings, through_yaz
from support.marc import book, numbered, record, write_marc
from support.ports import Port
from support.users import login, users

ODD_IDS = ['a "b" c', "50%*?^\\", "图书/1:2", "srugate:nowhere:1", "a&b=c+d"]
LONG = [book("z690", "Common zword690")]


@pytest.fixture(scope="module")
def libraries(tmp_path_factory, zebra):
    folder = tmp_path_factory.mktemp("holders")
    odd = [book(id, f"Odd number{n}") for n, id in enumerate(ODD_IDS)]
    own = [book("own", "Sůl nad zlato", "020    $a9780306406157")]
    stores = {"city": CITY + odd, "college": COLLEGE, "national": NATIONAL, "closed": own,
              "few": LONG}
    for name, records in stores.items():
        srugate("load", folder / f"{name}.db", write_marc(folder / f"{name}.mrc", records))
    sources = {name: {"url": f"sqlite:{name}.db"} for name in stores}
    sources["national"]["title"] = "Národní knihovna"
    sources["closed"]["allow"] = ["staff"]
    with Port() as nobody, z3950.Relay(zebra.port) as relay, z3950.Scripted(
            [record("245 00 $aNameless")]) as nameless:
        sources |= {"down": {"url": f"z3950://127.0.0.1:{nobody.number}/x", "title": "Town"},
                    "many": {"url": relay.url("many"), "connections": 2},
                    "nameless": {"url": nameless.url(), "check-answers": False}}
        databases = {"union": {"sources": ["city", "college", "national", "closed"]},
                     "patchy": {"sources": ["college", "down"]},
                     "apart": {"sources": ["city", "college"], "match": False},
                     "long": {"sources": ["few", "many"], "merge": "priority"}}
        with Gateway(folder, sources, databases=databases, users=users()) as gateway:
            gateway.relay = relay
            yield gateway


def identifier(hit):
    return hit.element.findtext("{*}recordIdentifier")


def fetch(gateway, name, database="union", **parameters):
    return gateway.search(f"rec.identifier={name}", database, **parameters)


def possible(hit):
    return [(each.get("name"), each.get("doubt"))
            for each in hit.element.iter(OWN + "possibleHolder")]


def test_opacxml_has_every_holders_copies_as_yaz_reads_them(libraries):
    hit, = libraries.search("zlato", "union", recordSchema="opacxml").hits
    assert holdings(hit.data[0]) == holdings(through_yaz(hit.data[0])) == SALT_HOLDINGS
    assert doubts(hit.data[0]) == []
    plain, = libraries.search("zlato", "union").hits
    assert etree.tostring(hit.data[0][0][0]) == etree.tostring(plain.data[0])


def test_opacxml_is_in_explain_and_comes_by_soap(libraries):
    uri = libraries.get("union").xml.find(".//{*}schema[@name='opacxml']").get("identifier")
    hit, = Reply(libraries.soap(
        '<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/"><version>1.2</version><query>'
        f"zlato</query><recordSchema>{uri}</recordSchema></searchRetrieveRequest>",
        path="/sru/union")).hits
    assert hit.element.findtext("{*}recordSchema") == uri
    assert holdings(hit.data[0]) == SALT_HOLDINGS and identifier(hit) == "srugate:city:c1"


def test_who_did_not_answer_is_a_note_and_no_holding(libraries):
    for query in "zlato", "rec.identifier=srugate:college:k1":
        reply = libraries.search(query, "patchy", recordSchema="opacxml")
        hit, = reply.hits
        assert [each[0] for each in holdings(hit.data[0])] == ["college"]
        assert doubts(hit.data[0]) == [
            "599    $aTown did not answer, so it is not known whether it holds this item."
            "$bdown$cunanswered$2srugate"]
        assert possible(hit) == [("down", "unanswered")]
        assert reply.summary.get("complete") == "false"
        assert reply.http.headers["Srugate-Incomplete"].startswith("down=")


def test_holders_that_a_long_list_has_not_reached_are_looked_for(libraries):
    def holders(**parameters):
        return {hit.holders[0][1]: sorted(name for name, _ in hit.holders)
                for hit in libraries.search("dc.title=common", "long", count=8, **parameters).hits}
    assert holders()["z690"] == ["few"]
    completed = holders(recordSchema="opacxml")
    assert list(completed) == list(holders())
    assert completed.pop("z690") == ["few", "many"]
    assert list(completed.values()) == [["many"]] * 7
    assert libraries.relay.most_open <= 2


def test_opacxml_has_the_holders_that_its_query_missed(libraries):
    hit, = libraries.search("dc.subject=salt", "union", recordSchema="opacxml").hits
    assert holdings(hit.data[0]) == SALT_HOLDINGS


def test_a_known_holder_is_not_asked_again(libraries):
    libraries.search("dc.title=zword5", "long")
    before = len(libraries.relay.requests)
    hit, = libraries.search("dc.title=zword5", "long", recordSchema="opacxml").hits
    assert hit.holders == [("many", "z5")] and len(libraries.relay.requests) == before


def test_a_source_that_fails_meanwhile_is_not_asked_about_every_hit(serve, store, zebra, relay):
    target = relay(zebra.port)
    gateway = serve({"own": store(*numbered("s", 20)), "many": target.url("many")},
                    merge="priority")
    query = "cql.resultSetId=" + gateway.search("dc.title=common", count=20).set_id
    target.faults[z3950.SEARCH] = [z3950.search_response(0, False, z3950.refusal(2))] * 100
    reply = gateway.search(query, count=20, recordSchema="opacxml")
    assert reply.states == {"own": "ok", "many": "ok"}
    assert [possible(hit) for hit in reply.hits] == [[("many", "unanswered")]] * 20
    assert reply.http.headers["Cache-Control"] == "no-store"
    assert len(target.faults[z3950.SEARCH]) >= 90


def test_a_source_that_hangs_meanwhile_is_given_up(serve, store, zebra, relay):
    target = relay(zebra.port)
    gateway = serve({"own": store(*numbered("s", 5)), "many": target.url("many")}, merge="priority")
    query = "cql.resultSetId=" + gateway.search("dc.title=common", count=5).set_id
    target.faults[z3950.SEARCH] = ["hang"] * 100
    reply = gateway.search(query, count=5, recordSchema="opacxml", x_timeout="200ms")
    assert [possible(hit) for hit in reply.hits] == (
        [[("many", "unanswered")]] * 3 + [[("many", "unsearched")]] * 2)


def test_an_identifier_brings_the_hit_back_with_holders_that_its_query_missed(libraries):
    found, = libraries.search("dc.subject=salt", "union").hits
    assert found.holders == [("city", "c1")]
    for version in "1.2", "2.0":
        reply = fetch(libraries, identifier(found), version=version, recordSchema="opacxml")
        assert reply.total == 1 and holdings(reply.hits[0].data[0]) == SALT_HOLDINGS
        assert identifier(reply.hits[0]) == identifier(found)
    assert fetch(libraries, identifier(found)).hits[0].marc == found.marc
    assert fetch(libraries, identifier(found), "apart").hits[0].holders == [("city", "c1")]


def test_an_identifier_needs_no_escaping_whatever_the_id(libraries):
    hits = libraries.search("odd", "union").hits
    assert sorted(hit.holders[0][1] for hit in hits) == sorted(ODD_IDS)
    for hit in hits:
        assert fetch(libraries, identifier(hit)).ids == [hit.holders[0][1]]


def test_a_catalogues_record_is_found_by_its_identifier(libraries):
    assert fetch(libraries, "srugate:many:z690", "long").hits[0].holders == [
        ("many", "z690"), ("few", "z690")]


@pytest.mark.parametrize("version, order", [("1.2", ["recordPosition", "recordIdentifier"]),
                                            ("2.0", ["recordIdentifier", "recordPosition"])])
def test_an_identifier_stands_where_its_versions_schema_has_it(libraries, version, order):
    hit, = libraries.search("zlato", "city", version=version).hits
    assert [etree.QName(each).localname for each in hit.element][3:5] == order


def test_there_is_no_identifier_without_an_id_or_in_sru_1_1(libraries):
    assert [identifier(hit) for hit in libraries.search("nameless", "nameless").hits] == [None]
    assert [identifier(hit) for hit in libraries.search("zlato", "city", version="1.1").hits] == [
        None]


def test_an_identifier_opens_no_closed_source(libraries):
    def holders(name, **parameters):
        return [sorted(dict(hit.holders)) for hit in fetch(libraries, name, **parameters).hits]
    for name in "srugate:closed:own", "srugate:city:c1":
        assert holders(name, auth=login("staff")) == [["city", "closed", "college", "national"]]
    assert holders("srugate:city:c1") == [["city", "college", "national"]]
    closed, unknown = fetch(libraries, "srugate:closed:own"), fetch(libraries, "srugate:no:own")
    assert (closed.total, closed.states) == (0, unknown.states)


@pytest.mark.parametrize("query, database, total, diagnostics", [
    ("rec.identifier=k1", "union", 1, []), ("rec.id=srugate:nowhere:1", "union", 1, []),
    ('rec.id=="srugate:CITY:c1" sortBy title', "union", 1, []),
    ("rec.id=srugate:city:gone", "union", 0, []), ("rec.id=srugate:city:c1", "college", 0, []),
    ("rec.id=srugate:city:%FF", "union", 0, []), ("rec.id=srugate:city:%00", "union", 0, []),
    ("rec.id=srugate:down:1", "patchy", 0, [2]),
    ("odd or rec.id=srugate:city:c1", "union", 0, [37]),
    ("rec.id<>srugate:city:c1", "union", 0, [19])])
def test_other_queries_by_id(libraries, query, database, total, diagnostics):
    reply = libraries.search(query, database)
    assert (reply.total, len(reply.hits), reply.diagnostics) == (total, total, diagnostics)


def test_an_identifier_is_counted_paged_and_faceted_like_any_query(libraries):
    counted = fetch(libraries, "srugate:city:c1", count=0, facetLimit="5:dc.date", version="2.0")
    assert (counted.total, counted.hits, counted.set_id) == (1, [], None)
    assert counted.xml.findtext(".//{*}actualTerm") == "2000"
    assert fetch(libraries, "srugate:city:c1", start=2).diagnostics == [61]
