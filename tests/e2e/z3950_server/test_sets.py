"""Databases, result sets, and the records that are presented from them."""

import re

import pytest

from support import z3950
from support.z3950_client import (
    Z3950Gateway, combine, cql, delete_request, inside, members, result_set, rpn, term)

from .sessions import FAILURE, LIMITED, MESSAGE_FULL, SUCCESS, many, searched


# ---- Databases and result sets ----

def test_databases_have_the_names_of_sru(server):
    session = server.session()
    assert [session.search("krakatit", [name]).hits
            for name in ("BOOKS", "knihovna-č", "Default", "default")] == [1] * 4
    assert session.search("a", ["books", "nowhere"]).diagnostic == (235, "nowhere")


def test_several_databases_are_one_list(server):
    session = server.session()
    query = rpn(combine(term("krakatit"), "or", term("nword2")))
    assert session.search(query, ["Books", "other", "both"]).hits == 2
    reply = session.present(1, 2)
    assert dict(zip(reply.ids, (members(each)[0][1] for each in reply.entries))) == {
        "b3": b"Books", "n2": b"other"}


def test_named_sets_are_kept_apart_and_can_be_operands(server):
    session = server.session()
    session.search("capek", ["books"], "all")
    session.search("nemoc", ["books"], "one")
    rest = rpn(combine(result_set("all"), "not", result_set("one")), kind=101)
    assert session.search(rest, ["books"], "all").hits == 2
    assert sorted(session.present(1, 2, "all").ids) == ["b1", "b3"]
    assert session.present(1, 1, "one").ids == ["b2"]
    session.search(cql("cql.resultSetId = all sortBy date/descending"), ["books"], "sorted")
    assert session.present(1, 2, "sorted").ids == ["b1", "b3"]
    assert session.search(rpn(result_set("one")), ["other"]).condition == 23
    assert session.search(rpn(result_set("none")), ["books"]).diagnostic == (30, "none")
    assert server.session().present(1, 1, "one").condition == 30


def test_a_set_is_replaced_only_when_that_is_asked_for(server):
    session = searched(server, "krakatit")
    assert session.search("nemoc", ["books"], replace=False).condition == 21
    assert session.present().ids == ["b3"]
    assert session.search("nemoc", ["nowhere"]).condition == 235
    assert session.present().condition == 30


def test_delete_names_the_sets_that_were_not_there(server):
    session = searched(server, "krakatit")
    session.search("nemoc", ["books"], "2")
    reply = session.ask(delete_request("1", "9"))
    assert reply.number(0) == 9
    assert [inside(each) for _, each in members(reply.parts[1])] == [b"\0", b"\1"]
    assert (session.present().condition, session.present(name="2").ids) == (30, ["b2"])
    assert session.ask(delete_request()).number(0) == SUCCESS
    assert session.present(name="2").condition == 30


def test_the_set_that_was_used_longest_ago_makes_room(server):
    session = searched(server, "krakatit")
    for name in range(2, 102):
        session.search("nemoc", ["books"], str(name))
        assert session.present().ids == ["b3"]
    assert [session.present(name=name).condition for name in "23"] == [30, None]


def test_a_query_may_have_hundreds_of_terms(server):
    tree = term("krakatit", 4)
    for n in range(300):
        tree = combine(tree, "or", term(f"w{n}", 4))
    assert server.session().search(rpn(tree), ["books"]).hits == 1


def test_a_targets_refusal_of_an_attribute_keeps_its_number(scripted, tmp_path):
    target = scripted([])
    with Z3950Gateway(tmp_path, {"target": target.url()}) as server:
        for condition in range(117, 124):
            target.faults[z3950.SEARCH] = [
                z3950.search_response(0, False, z3950.refusal(condition, b"2"))]
            assert server.session().search("a", ["target"]).diagnostic == (condition, "2")


# ---- Records ----

@pytest.mark.parametrize("bounds, given, following", [
    ((3, 4, 1), 3, 0), ((2, 4, 2), 2, 3), ((2, 4, 9), 3, 0), ((2, 3, 2), 0, 1)])
def test_a_search_carries_records_by_the_size_of_its_set(server, bounds, given, following):
    session = server.session()
    reply = session.search("capek", ["books"], bounds=bounds)
    assert (reply.hits, reply.number(24), reply.next) == (3, given, following)
    assert reply.ids == session.present(1, 3).ids[:given]


def test_a_set_outlasts_a_syntax_that_cannot_be_given(server):
    session = server.session()
    reply = session.search("capek", ["books"], bounds=(9, 10, 0), syntax="grs-1")
    assert (reply.hits, reply.number(22), reply.status, reply.condition) == (3, 1, FAILURE, 239)
    assert session.present(elements="nonsense").diagnostic == (25, "nonsense")
    assert b"<dc:title>" in session.present(syntax="xml", elements="dc").records[0]


def test_ranges(server):
    session = searched(server, "common", "many")
    reply = session.present(3, 2, more=[(9, 0), (699, 5)])
    assert (reply.ids, reply.status, reply.next) == (many(3, 4) + many(699, 700), SUCCESS, 0)
    assert (session.present(5, 0).records, session.present(5, 2).next) == ([], 7)
    for start, count, more in (0, 1, []), (701, 1, []), (1, -1, []), (700, 2, [(1, 1)]):
        assert session.present(start, count, more=more).condition == 13


def test_a_reply_keeps_to_the_size_of_a_message(server):
    session = searched(server, "common", "many", sizes=(2000, 2000))
    ids, position = [], 1
    while position <= 30:
        reply = session.present(position, 31 - position)
        ids, position = ids + reply.ids, reply.next
        assert len(reply.data) <= 2000
        assert reply.status == (MESSAGE_FULL if position <= 30 else SUCCESS)
    assert ids == many(1, 30)


@pytest.mark.threads
def test_a_long_reply_is_made_on_a_worker(server):
    session = searched(server, "common", "many", sizes=(1 << 22, 1 << 22))
    reply = session.present(1, 700, syntax="xml")
    assert [re.search(b'"001">(.*?)<', each)[1].decode() for each in reply.records] == many(1, 700)


def test_a_large_record_comes_only_alone_and_within_the_maximum(server):
    query = cql("lengthy sortBy title")
    session = searched(server, query, sizes=(2000, 9000))
    assert [getattr(each, "condition", each) for each in session.present(1, 2).ids] == [16, "short"]
    assert session.present(1, 1).ids == ["long"]
    assert searched(server, query, sizes=(2000, 3000)).present().ids[0].condition == 17


def test_a_present_beyond_the_page_size_is_given_in_parts(server):
    server.reload(limits={"page-size": 7})
    reply = searched(server, "common", "many").present(2, 20)
    assert (reply.ids, reply.status, reply.next) == (many(2, 8), LIMITED, 9)
    said = server.zoomsh("search common", "show 0 20", database="many")
    assert re.findall(r"^001 (.*)", said, re.M) == many(1, 20)
