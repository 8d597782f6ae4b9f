"""The settings for Z39.50 targets that need them."""

import pytest

from support import z3950
from support.marc import numbered, record
from support.servers import certify
from support.z3950 import INIT, PRESENT, SEARCH


def sent(target, kind):
    return [z3950.decode(each)[1] for each in target.requests if z3950.decode(each)[0] == kind]


@pytest.mark.parametrize("charset, term, encoded", [
    ("windows-1250", "Šárka", "Šárka".encode("cp1250")), ("gbk", "誠@", b"\xd5\x5c@"),
    ("marc-8", "Žabička", b"\xe9Zabi\xe9cka")])
def test_terms_go_in_the_query_charset(serve, scripted, charset, term, encoded):
    target = scripted([])
    assert serve({"z": {"url": target.url(), "query-charset": charset}}).found(term) == []
    assert sent(target, SEARCH)[0].count(bytes([len(encoded)]) + encoded) == 1


@pytest.mark.parametrize("charset, term", [("windows-1250", "图书"), ("marc-8", "ก")])
def test_a_term_that_the_charset_lacks_is_reported(serve, scripted, charset, term):
    target = scripted([])
    reply = serve({"z": {"url": target.url(), "query-charset": charset}}).search(term)
    assert reply.diagnostics == [36] and charset in reply.message and target.requests == []


def test_small_pages_and_messages_and_no_piggyback(serve, scripted):
    target = scripted(numbered("t", 30))
    gateway = serve({"z": {"url": target.url(), "page-size": 7, "message-size": "32KiB",
                           "piggyback": False}})
    assert len(gateway.found("a")) == 30
    assert max(z3950.numbers(each)[29] for each in sent(target, PRESENT)) == 7
    assert z3950.numbers(sent(target, INIT)[0])[5] == 32768
    search = z3950.numbers(sent(target, SEARCH)[0])
    assert (search[13], search[15]) == (0, 0) and 104 not in search


@pytest.mark.parametrize("negotiate", [False, True])
def test_a_charset_is_negotiated_only_when_asked(serve, zebra, relay, negotiate):
    watcher = relay(zebra.port)
    assert serve({"z": {"url": watcher.url(), "negotiate": negotiate}}).found("Válka") == ["n2"]
    assert (201 in z3950.numbers(sent(watcher, INIT)[0])) == negotiate


def test_truncation_is_sent_only_in_the_ways_that_are_declared(serve, zebra):
    gateway = serve({"right": {"url": zebra.url("books"), "truncation": "right"},
                     "masks": {"url": zebra.url("books"), "truncation": ["masks"]},
                     "none": {"url": zebra.url("books"), "truncation": "none"}})
    for query, right in [("title=mlok*", "ok"), ("title=*oky", "unsupported")]:
        reply = gateway.search(query, x_debug=1)
        assert reply.states == {"right": right, "masks": "ok", "none": "unsupported"}
        assert ("masks", "n2") in reply.hits[0].holders and "5=104" in reply.http.text


def test_minimal_attributes_still_say_all_that_was_asked(serve, zebra):
    gateway = serve({"z": {"url": zebra.url("books"), "attributes": "minimal"}})
    assert '@attr 1=4 "mloky"' in "".join(gateway.search("title=mloky", x_debug=1).xml.itertext())
    for query, ids in [("title=^mloky", ""), ('title="laws five"', ""), ("title==valka", ""),
                       ("title=mlo*", "n2"), ("date>1936", "n5")]:
        assert gateway.found(query) == ids.split()


def test_xml_records(serve, xml_zebra):
    gateway = serve({"z": {"url": xml_zebra.url("books"), "syntax": "xml"}})
    assert gateway.search("mloky", recordSchema="dc").hits[0].dc["title"] == ["Válka s mloky"]


def test_unimarc_is_asked_for_and_served_as_marc21(serve, scripted):
    unimarc = "2a8648ce130501"
    target = scripted([record("001 u", "200 1  $a图书馆学".encode("gbk"))], syntax=unimarc)
    reply = serve({"z": {"url": target.url(), "syntax": "cnmarc", "charset": "gbk"}}).search("a")
    assert any(line.startswith("245") and "图书馆学" in line for line in reply.hits[0].marc)
    assert bytes.fromhex(unimarc) in sent(target, PRESENT)[0]


def test_tls_with_a_verified_certificate(serve, zebra, relay, tmp_path):
    good, other = relay(zebra.port), relay(zebra.port)
    (good.tls, ours), (other.tls, theirs) = certify(tmp_path), certify(tmp_path, "DNS:x.invalid")
    gateway = serve({"good": {"url": f"z3950s://127.0.0.1:{good.port}/many", "ca-file": ours},
                     "unknown": f"ssl:127.0.0.1:{good.port}/many",
                     "other": {"url": f"ssl:127.0.0.1:{other.port}/many", "ca-file": theirs}})
    assert len(gateway.found("common", "good")) == 700
    assert "trusted authority" in gateway.search("a", "unknown").message
    assert "another host" in gateway.search("a", "other").message and other.requests == []
