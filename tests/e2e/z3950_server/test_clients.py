"""What yaz-client, zoomsh and Perl's ZOOM get from the server."""

import re
import subprocess

from support import PATIENCE, z3950
from support.z3950_client import combine, rpn, term

from .sessions import SUBSET, SUCCESS, searched


def perl(script, *arguments):
    return subprocess.check_output(["perl", "-MZOOM", "-le", script, *arguments], text=True,
                                   timeout=PATIENCE).splitlines()


def test_yaz_client_searches_sorts_scans_deletes_and_closes(server):
    said = server.yaz_client("refid mine", "find @attr 1=1003 capek", "sort 1=31 <", "show 1+3",
                             "scan @attr 1=4 krakatit", "delete 1", "show 1+1+1", "close",
                             database="books")
    assert "Connection accepted by v3 target" in said and "Name   : srugate" in said
    assert "Number of hits: 3, setno 1" in said and "cnt=3 id=books" in said
    assert re.findall(r"^001 (.*)", said, re.M) == ["b3", "b1", "b2"]
    assert "* krakatit (1)" in said.lower()
    assert "[30] Specified result set does not exist" in said
    assert "Reason: finished" in said
    assert said.count("Reference Id: mine") >= 4


def test_zoom_gets_the_list_of_sru_for_as_few_searches(server):
    def searches():
        return sum(b"zword7" in request for request in server.relay.requests)
    by_sru = server.seen_from("127.0.0.6").search("common or zword7", "many", count=30).ids
    of_sru = searches()
    said = server.zoomsh("search @or common zword7", "show 0 25", "show 25 5", database="many")
    assert ": 700 hits" in said
    assert re.findall(r"^001 (.*)", said, re.M) == by_sru and len(set(by_sru)) == 30
    assert searches() == 2 * of_sru


def test_the_first_present_asks_no_source(server):
    session = searched(server, rpn(combine(term("common"), "not", term("zword9"))), "many")
    before = len(server.relay.requests)
    assert len(session.present(1, 10).records) == 10
    assert len(server.relay.requests) == before


def test_perl_reads_to_a_count_that_has_fallen(server):
    lines = perl("""
        $set = ZOOM::Connection->new($ARGV[0], 0, preferredRecordSyntax => "usmarc")
            ->search_pqf("twin");
        print $set->size, " ", $set->option("resultCountPrecision");
        print(($set->record($_)->error)[0] || "record") for 0 .. $set->size - 1;
        """, f"{server.z3950}/both")
    assert lines == ["40 estimate"] + ["record"] * 30 + ["1028"] * 10


def test_a_range_stops_at_the_true_end(server):
    session = server.session()
    assert session.search("volume", ["both"]).hits == 40
    straddling = session.present(28, 10)
    assert (len(straddling.records), straddling.status, straddling.next) == (3, SUCCESS, 0)
    beyond = session.present(38, 10)
    assert [each.condition for each in beyond.records] == [1028] * 3 and beyond.next == 0
    assert session.present(41).condition == 13
    said = server.zoomsh("search @attr 1=4 twin", "show 0 40", database="both")
    assert ": 40 hits" in said
    assert len(re.findall(r"^001 ", said, re.M)) == 30 and "System error" not in said


def test_zoom_keeps_its_records_when_a_source_is_missing(server):
    lines = perl("""
        $set = ZOOM::Connection->new($ARGV[0])->search_pqf("krakatit");
        print $set->option($_) for qw(resultSetStatus searchresult.0.count searchresult.1.id
                                      searchresult.1.interpretation.term);
        print $set->record(0)->render =~ /^001 (.*)/m;
        """, f"{server.z3950}/broken")
    assert lines[:3] == [str(SUBSET), "1", "down"] and lines[4] == "b3"
    assert re.match("(error|skipped): .", lines[3])
    assert b'Source "down"' in searched(server, "krakatit", "broken").present().parts[201]


def test_a_source_that_fails_later_does_not_look_like_the_end_of_the_list(server):
    session = server.session()
    query = rpn(combine(term("common", 4), "or", term("twin", 4)))
    assert session.search(query, ["books", "many"]).hits == 730
    server.relay.faults[z3950.PRESENT] = [z3950.present_response(z3950.refusal(2))] * 9
    try:
        straddling, beyond = session.present(1, 100), session.present(729, 5)
    finally:
        server.relay.faults.clear()
    assert [getattr(each, "condition", 0) for each in straddling.records] == [0] * 50 + [14] * 50
    assert straddling.next == 101
    missing = 14, "a source's records are missing, so the list ends at record 50"
    assert beyond.records == [missing] * 2
    assert b'Source "many"' in beyond.parts[201] and beyond.next == 0


def test_nothing_found_is_a_diagnostic_unless_the_missing_source_is_optional(server):
    session = server.session()
    failed = session.search("absent", ["broken"])
    assert failed.condition == 2 and '"down"' in failed.diagnostic.addinfo
    empty = session.search("absent", ["patchy"])
    assert (empty.diagnostic, empty.hits, empty.set_status) == (None, 0, SUBSET)


def test_other_queries_and_services_get_diagnostics(server):
    said = server.yaz_client("querytype ccl", "find ti=x", "querytype cql",
                             "find title=krakatit", "itemorder item 1", database="books")
    assert "[107] Query type not supported" in said and "Number of hits: 1," in said
    assert "[221]" in said
