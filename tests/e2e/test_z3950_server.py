"""The Z39.50 server, as YAZ's clients and a client that writes its own messages meet it."""

import re
import signal
import socket
import ssl
import subprocess

import pytest

from support import PATIENCE, servers, wait_until, z3950
from support.gateway import srugate
from support.marc import book, numbered, write_marc
from support.ports import Port
from support.users import users
from support.z3950 import integer, tagged, tlv
from support.z3950_client import (
    Session, Z3950Gateway, close_request, combine, cql, delete_request, init_request, inside,
    members, oid, present_request, proposal, result_set, rpn, search_request, sequence, term, text,
    yaz_client)

SHUTDOWN, RESOURCES, SECURITY, PROTOCOL_ERROR, IDLE = 1, 4, 5, 6, 7
SUCCESS, MESSAGE_FULL, LIMITED, FAILURE = 0, 2, 4, 5
SUBSET, ESTIMATE = 1, 4
BOOKS = [book("b1", "Válka s mloky", "100 1  $aČapek, Karel", year="1936"),
         book("b2", "Bílá nemoc", "100 1  $aČapek, Karel", year="1937"),
         book("b3", "Krakatit", "100 1  $aČapek, Karel", year="1924"),
         book("b4", "Die Müller"), book("b5", "图书馆学"), book("b6", "Une école"),
         book("b7", "Cole and sons"), book("b8", "Москва"),
         book("long", "Lengthy one", *["500    $a" + "x" * 1000] * 4), book("short", "Lengthy two")]
STAFF = {"user": "staff", "password": "staff-password"}


def twins(prefix):
    """Thirty books, of which two sources have each."""
    return [book(f"{prefix}{n}", f"Twin volume {n}", f"010    $a{20000000 + n}",
                 f"100 1  $aAuthor{n}, A.") for n in range(1, 31)]


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("z3950-stores")
    contents = {"books": BOOKS + twins("a"), "other": twins("o") + numbered("n", 5)}
    for name, records in contents.items():
        srugate("load", folder / f"{name}.db", write_marc(folder / f"{name}.mrc", records))
    return {name: f"sqlite:{folder / name}.db" for name in contents}


@pytest.fixture(scope="module")
def running(tmp_path_factory, stores, zebra):
    folder = tmp_path_factory.mktemp("z3950")
    with Port() as closed, z3950.Relay(zebra.port) as relay:
        down = f"z3950://127.0.0.1:{closed.number}/"
        sources = {**stores, "many": relay.url("many"), "down": down + "a",
                   "spare": {"url": down + "b", "optional": True},
                   "licensed": {"url": zebra.url("books"), "allow": ["staff"]}}
        databases = {"both": ["books", "other"], "broken": ["books", "down"],
                     "patchy": ["books", "spare"], "Knihovna-č": ["books"]}
        with Z3950Gateway(folder, sources, databases=databases, users=users(), log_queries=True,
                          access_log=folder / "access", limits={}) as server:
            server.relay, server.access_log = relay, folder / "access"
            yield server


@pytest.fixture
def server(running):
    """A test may reload it. The next gets it as it was."""
    before = dict(running.settings)
    yield running
    running.relay.gate.set()
    if running.settings != before:
        running.settings = before
        running.configure()
        assert "has reloaded" in running.reload()


def searched(server, query, database="books", **init):
    session = server.session(**init)
    assert session.search(query, [database]).diagnostic is None
    return session


def many(first, last):
    return [f"z{n}" for n in range(first, last + 1)]


def perl(script, *arguments):
    return subprocess.check_output(["perl", "-MZOOM", "-le", script, *arguments], text=True,
                                   timeout=PATIENCE).splitlines()


# ---- Real clients ----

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


# ---- Init ----

def test_init_agrees_on_what_both_sides_have(server):
    reply = server.connect().init(sizes=(1 << 30, 50000), reference=b"\0r")
    assert (reply.number(5), reply.number(6), reply.reference) == (50000, 50000, b"\0r")
    options = int.from_bytes(reply.parts[4][1:], "big")
    assert [bit for bit in range(24) if options >> 23 - bit & 1] == [
        0, 1, 2, 7, 8, 14, 16, 17, 19, 21]
    assert not server.connect().init(versions=0).is_accepted


def test_version_2_gets_no_parts_of_version_3(server):
    session = server.connect()
    assert session.init(versions=0xC0).parts[3] == b"\x00\xc0"
    reply = session.search("krakatit", ["broken"])
    assert (reply.hits, reply.set_status) == (1, SUBSET) and 203 not in reply.parts
    assert session.ask(b"GET /") is None


@pytest.mark.parametrize("identity", [STAFF, {"open": "staff/staff-password"},
                                      {"user": "čtenář", "password": "čtenář-password"}])
def test_a_user_gets_a_restricted_source(server, identity):
    assert server.session(**identity).search("capek", ["licensed"]).hits > 0


def test_others_get_no_restricted_source(server):
    for identity in {}, {"open": ""}, {"user": "guest", "password": "guest-password"}:
        session = server.session(**identity)
        assert session.search("capek", ["licensed"]).diagnostic == (236, "licensed")
        assert session.search("capek", ["books", "licensed"]).condition == 236
        assert b"licensed" not in session.search("capek").data


def test_wrong_passwords_are_counted_with_those_of_http(server):
    assert "Bad Userid and/or Password" in server.zoomsh(user="nobody", password="x")
    server.reload(limits={"sign-in-failures": 2})
    guesser = server.seen_from("127.0.0.7")
    assert guesser.request("GET", "/sru", auth=("staff", "wrong")).status_code == 401
    session = guesser.connect()
    assert session.init(user="staff", password="worse").condition == 1011
    assert session.receive() is None
    assert "sign-in-failures" in guesser.connect().init(**STAFF).diagnostic.addinfo


def test_a_targets_refusal_of_an_attribute_keeps_its_number(scripted, tmp_path):
    target = scripted([])
    with Z3950Gateway(tmp_path, {"target": target.url()}) as server:
        for condition in range(117, 124):
            target.faults[z3950.SEARCH] = [
                z3950.search_response(0, False, z3950.refusal(condition, b"2"))]
            assert server.session().search("a", ["target"]).diagnostic == (condition, "2")


# ---- Character sets ----

@pytest.mark.parametrize("word, found", [
    ("Müller".encode("latin-1"), "b4"), (b"M\xe8uller", "b4"), ("école".encode("latin-1"), "b6"),
    (b"\xe2ecole", "b6"), ("图书馆学".encode("gbk"), "b5"), (b"\x1b(NmOSKWA\x1b(B", "b8")])
def test_terms_are_understood_without_negotiation(server, word, found):
    assert searched(server, rpn(term(word))).present(1, 9).ids == [found]


@pytest.mark.parametrize("word", [b"M\xe8uller", b"M\xfcller"])
def test_a_guess_is_not_confirmed_by_the_hits_of_other_terms(server, word):
    def found(left, operator):
        assert session.search(rpn(combine(left, operator, term(word))), ["books"],
                              name="new").diagnostic is None
        return sorted(session.present(1, 9, name="new").ids)
    session = server.session()
    session.search(cql("title = école or title = die"), ["books"], name="old")
    assert found(term("krakatit"), "or") == ["b3", "b4"]
    assert found(result_set("old"), "not") == ["b6"]
    assert session.search(rpn(combine(term("die"), "not", term(word))), ["books"]).hits == 0
    czech = rpn(combine(term("krakatit"), "or", term("Čapek".encode("cp1250"))))
    assert session.search(czech, ["books"]).condition == 125


def test_a_guess_that_finds_nothing_is_not_zero_hits(server):
    czech = rpn(term("Čapek".encode("cp1250")))
    refusal = server.session().search(czech, ["books"]).diagnostic
    assert refusal.condition == 125 and "z3950-term-charset" in refusal.addinfo
    server.reload(z3950_term_charset="windows-1250")
    session = server.session()
    assert [session.search(query, ["books"]).hits
            for query in (czech, "Čapek", rpn(term(b"\xc8ech")))] == [3, 3, 0]


def test_a_negotiated_charset_is_used_both_ways(server):
    session = server.connect()
    assert b"windows-1250" in session.init(charsets=["KOI-9", "Windows1250"]).parts[201]
    assert session.search(rpn(term("Čapek".encode("cp1250"))), ["books"]).hits == 3
    assert "není".encode("cp1250") in session.search("a", ["není".encode("cp1250")]).data
    strict = server.session(charsets=["ISO-8859-1", "UTF-8"])
    assert strict.search(rpn(term(b"M\xfcller")), ["books"]).condition == 125
    assert b"M\xe8uller" in searched(server, "muller", charsets=["MARC-8"]).present().records[0]
    assert "Accepted character set : UTF-8" in yaz_client(
        "", "charset UTF-8", f"open {server.z3950}")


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


# ---- Reloads ----

def test_a_lost_list_is_continued_only_if_no_served_position_moves(server, scripted):
    target = scripted(numbered("s", 30))

    def forget_sets(title):
        server.reload(sources={"s": {"url": target.url(), "title": title}}, databases={})
    forget_sets("first")
    served, unserved = searched(server, "common", "s"), searched(server, "common", "s")
    assert served.present(1, 2).ids == ["s1", "s2"]
    forget_sets("second")
    assert served.present(3, 2).ids == ["s3", "s4"]
    target.records = target.records[1:]
    forget_sets("third")
    assert [served.present(start).condition for start in (5, 1)] == [27, 27]
    assert unserved.present().ids == ["s2"]


def test_a_reload_closes_a_source_to_open_sessions(server, stores):
    session = searched(server, "krakatit")
    mixed = searched(server, rpn(combine(term("krakatit"), "or", term("nword2"))), "both")
    books = {"url": stores["books"], "allow": ["staff"]}
    sources = server.settings["sources"]
    server.reload(sources={**sources, "books": books})
    try:
        assert session.present().condition == 236
        assert session.search(rpn(result_set("1")), ["other"], "2").condition == 236
        assert mixed.present(1, 2).ids == ["n2"]
    finally:
        sources["books"] = {"url": stores["books"], "allow": ["everyone"]}


@pytest.mark.parametrize("change", [None, {"password": users()["guest"]["password"]},
                                    {"networks": ["192.0.2.0/24"]}])
def test_a_reload_ends_the_sessions_of_a_user_who_could_not_sign_in_now(server, change):
    session = searched(server, "capek", "licensed", **STAFF)
    others = {name: user for name, user in users().items() if name != "staff"}
    server.reload(users={**others, "staff": {**users()["staff"], **change}} if change else others)
    assert session.present().close_reason == SECURITY
    assert session.receive() is None


def test_a_reload_moves_the_port_or_leaves_it(server):
    session = searched(server, "krakatit")
    assert "z3950-listen:" in server.reload(z3950_listen=f"127.0.0.1:{server.relay.port}")
    assert session.present().ids == searched(server, "krakatit").present().ids == ["b3"]
    with Port() as other:
        server.reload(z3950_listen=other.number)
        assert session.receive().close_reason == SHUTDOWN
        assert Session(other.number).init().is_accepted
    with pytest.raises(ConnectionRefusedError):
        server.connect()


# ---- Bad clients ----

CONSTRUCTED_STRING = tagged(110, tlv(b"\x04", b"name"))
# YAZ decodes the octets of an EXTERNAL whose type it knows: here, a list with a text in it.
HIDDEN_STRING = tagged(11, tlv(b"\x28", oid("2a8648ce130a03") + text(
    1, tagged(201, sequence(tagged(2, tlv(b"\x04", b"text")))))))
INIT_MEMBERS = inside(init_request())


def nested(depth):
    return b"\xb6\x80" + b"\xa1\x80" * depth + b"\0\0" * (depth + 1)


@pytest.mark.parametrize("message, reason", [
    (b"GET / HTTP/1.1\r\n\r\n", PROTOCOL_ERROR), (search_request("a"), PROTOCOL_ERROR),
    (tagged(20, INIT_MEMBERS[:-3]), PROTOCOL_ERROR), (tagged(99, b"\x05\x00"), PROTOCOL_ERROR),
    (tagged(20, INIT_MEMBERS + CONSTRUCTED_STRING), PROTOCOL_ERROR),
    (tagged(20, INIT_MEMBERS + HIDDEN_STRING), PROTOCOL_ERROR), (nested(100000), PROTOCOL_ERROR),
    (b"\xb4\x84\x7f\xff\xff\xff", RESOURCES), (b"\xb4\x80" + b"\x05\x00" * 600000, RESOURCES)],
    ids=range(9))
def test_a_broken_message_ends_only_its_own_session(server, message, reason):
    bystander, session = searched(server, "krakatit"), server.connect()
    assert session.ask(message).close_reason == reason
    assert session.receive() is None
    assert bystander.present().ids == ["b3"]


def test_messages_out_of_turn(server):
    assert server.session().init().close_reason == PROTOCOL_ERROR
    assert server.session().ask(z3950.search_response(1)).close_reason == PROTOCOL_ERROR
    cancel = tagged(32, integer(46, 3))
    assert server.session().ask(cancel + search_request("krakatit", ["books"])).hits == 1
    without_oid = proposal("UTF-8").replace(oid("2a8648ce130f03"), tlv(b"\x02", bytes(7)))
    assert server.connect().ask(tagged(20, INIT_MEMBERS + without_oid)).is_accepted


def test_requests_may_come_all_at_once_or_byte_by_byte(server):
    requests = [init_request(reference=b"0"), search_request("common", ["many"], reference=b"1"),
                *(present_request(n, reference=b"%d" % n) for n in range(2, 40)),
                close_request(b"40")]
    session = server.connect()
    session.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in requests[0]:
        session.send(bytes([byte]))
    session.send(b"".join(requests[1:]))
    replies = list(iter(session.receive, None))
    assert [int(each.reference) for each in replies] == list(range(41))
    assert [each.ids[0] for each in replies[2:40]] == many(2, 39)
    assert replies[-1].close_reason == 0


def test_silent_and_slow_clients_are_closed(server):
    idle, slow = server.session(), server.session()
    server.reload(limits={"header-time": "50ms", "body-time": "50ms"})
    assert b"header-time" in server.connect().receive().data
    assert b"body-time" in slow.ask(search_request("a")[:-1]).data
    server.reload(limits={"z3950-idle": "50ms"})
    assert idle.search("krakatit", ["books"]).hits == 1
    assert (idle.receive().close_reason, idle.receive()) == (IDLE, None)


def test_a_client_that_never_reads_gets_one_reply_at_a_time(server):
    def answered():
        return server.access_log.read_text().count('"PRESENT /Books ')
    session = searched(server, cql("lengthy sortBy title"), "Books")
    session.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    ranges = [(1, 1)] * 249
    session.send(present_request(more=ranges) * 12)
    session.socket.recv(1, socket.MSG_PEEK)
    assert searched(server, "krakatit").present().ids == ["b3"]
    assert answered() < 12
    session.socket.close()
    wait_until(lambda: '"PRESENT /Books Z39.50" 499' in server.access_log.read_text())


def test_connections_and_searches_count_against_the_limits_of_http(server):
    server.reload(limits={"client-connections": 2, "client-searches": 1})
    client = server.seen_from("127.0.0.8")
    waiting, second = client.session(), client.session()
    assert "client-connections" in client.connect().init().diagnostic.addinfo
    assert client.request("GET", "/sru").status_code == 503
    before = len(server.relay.requests)
    server.relay.gate.clear()
    waiting.send(search_request("zword88", ["many"]))
    wait_until(lambda: len(server.relay.requests) > before)
    assert "client-searches" in second.search("krakatit", ["books"]).diagnostic.addinfo
    waiting.socket.close()
    wait_until(lambda: second.search("krakatit", ["books"]).hits == 1)


def test_unfinished_requests_count_against_buffer_memory(server):
    server.reload(limits={"buffer-memory": "256KiB"})
    client = server.seen_from("127.0.0.5")
    first, second = client.session(), client.session()
    request = search_request("krakatit", ["books"], reference=bytes(200000))
    first.send(request[:-1])
    wait_until(lambda: server.metrics()["buffer_bytes"] > 200000)
    refusal = second.ask(search_request("a", reference=bytes(400000))[:-1])
    assert refusal.close_reason == RESOURCES and b"buffer-memory" in refusal.data
    assert searched(server, "krakatit").present().ids == ["b3"]
    assert first.ask(request[-1:]).hits == 1


def test_more_sessions_stay_open_than_http_keeps(server):
    sessions = [searched(server, "krakatit") for _ in range(150)]
    assert all(session.present().ids == ["b3"] for session in sessions)


# ---- Running it ----

def test_requests_are_logged_and_counted(server):
    key = 'requests_total{route="z3950",status="404"}'
    before = server.metrics().get(key, 0)
    session = searched(server.seen_from("127.0.0.9"), "bílá", **STAFF)
    session.present()
    session.search("a", ["no where"])
    session.ask(close_request())
    assert session.receive() is None
    lines = [line for line in server.access_log.read_text().splitlines() if "127.0.0.9 " in line]
    assert [re.search(r'- (\S+) .*?"(.*) Z39.50" (\d+)', line).groups() for line in lines] == [
        ("staff", "INIT /", "200"), ("staff", "SEARCH /books", "200"),
        ("staff", "PRESENT /books", "200"), ("staff", "SEARCH /no%20where", "404"),
        ("staff", "CLOSE /", "200")]
    assert "hits=1" in lines[1] and "password" not in "".join(lines)
    assert server.metrics()[key] == before + 1


def test_a_node_continues_a_list_that_it_has_dropped_from_redis(tmp_path, scripted, redis):
    target = scripted(numbered("s", 30))
    limits = {"result-memory": "64KiB"}
    with Z3950Gateway(tmp_path, {"s": target.url()}, redis=redis.address, limits=limits) as node:
        wait_until(lambda: node.metrics()["redis_up"])
        session = searched(node, "common", "s")
        assert session.present(1, 2).ids == ["s1", "s2"]
        for n in range(10):
            session.search(f"other{n}", name="2")
        target.records = target.records[1:]
        assert session.present(3, 2).ids == ["s3", "s4"]


def test_tls_and_a_graceful_stop(tmp_path, scripted):
    target = scripted([book(f"s{n}", f"Common {n}", "500    $a" + "x" * 9000) for n in range(20)])
    certificate = servers.certify(tmp_path)[1]
    tls = {"certificate": certificate, "key": certificate.with_suffix(".key")}
    with Z3950Gateway(tmp_path, {"s": target.url()}, tls=tls) as gateway:
        said = gateway.yaz_client("find common", "show 1+20", options=["-k", "1000"])
        assert len(re.findall(r"^001 ", said, re.M)) == 20
        idle, busy = gateway.connect(), gateway.connect()
        for each in idle, busy:
            each.socket = ssl.create_default_context(cafile=certificate).wrap_socket(
                each.socket, server_hostname="127.0.0.1")
            assert each.init(user="ignored", password="without users").is_accepted
        before = len(target.requests)
        target.gate.clear()
        busy.send(search_request("x"))
        wait_until(lambda: len(target.requests) > before)
        gateway.process.send_signal(signal.SIGTERM)
        assert idle.receive().close_reason == SHUTDOWN
        target.gate.set()
        assert (busy.receive().hits, busy.receive().close_reason) == (20, SHUTDOWN)
        assert gateway.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("lines, message", [
    ("z3950-listen: 8210", "HTTP is served there"),
    ("z3950-listen: '@:210'", "is not HOST:PORT"),
    ("z3950-listen: 0.0.0.0:2100", "listens for Z39.50 beyond loopback")])
def test_check_finds_mistakes(tmp_path, closed_port, lines, message):
    config = tmp_path / "srugate.yaml"
    config.write_text(f"{lines}\nsources:\n  a: {{url: 'z3950://127.0.0.1:{closed_port}/a', "
                      "user: u, password: secret}\n")
    assert message in srugate("check", "-c", config, status=1).err
