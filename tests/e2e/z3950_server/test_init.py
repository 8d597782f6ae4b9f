"""What a session agrees on at its start: the version, the user and the charset."""

import pytest

from support.z3950_client import combine, cql, result_set, rpn, term, yaz_client

from .sessions import STAFF, SUBSET, searched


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
