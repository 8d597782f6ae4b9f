"""A Solr that fails, hangs or needs a login."""

import base64
import threading

import pytest

from support import solr as layouts, wait_until
from support.gateway import srugate
from support.servers import certify

from .documents import MANY, for_plain, searches


def test_a_shard_that_is_down_is_never_a_short_list(serve, solr):
    url = solr.create("down", layouts.PLAIN, [for_plain(each) for each in MANY[:20]],
                      **{"shards.tolerant": "true"})
    gateway = serve({"s": url})
    assert len(gateway.found("common")) == 20
    solr.lose_shard("down")
    reply = gateway.search("title=common")
    assert (reply.diagnostics, reply.states) == ([2], {"s": "error"})
    assert "shards is down" in reply.message


def test_partial_results_are_reported(serve, many, proxy):
    def cut_short(asked, reply):
        reply["responseHeader"]["partialResults"] = "sort" in asked
        return reply
    gateway = serve({"s": proxy("many", cut_short).address})
    reply = gateway.search("title=word7")
    assert reply.ids == ["m0007"] and reply.summary.get("complete") == "false"
    assert gateway.search("absent").diagnostics == [2]
    assert gateway.search("common sortBy date").diagnostics == [2]


@pytest.mark.parametrize("answer, why", [
    ("<html>Sign in</html>", "a web page"), ('{"response": {"numFound": 3, "do', "not whole JSON"),
    ('{"response": {"docs": []}}', "not that of a search"),
    ("[" + "0," * 400000 + "0]", "too many"),
    ('{"response": {"numFound": 0, "docs": []}}', "json.facet"),
    ((500, '{"error": {"msg": "/var/secret is full"}}'), "HTTP 500")],
    ids=lambda each: str(each)[:20])
def test_bad_replies_are_failures(serve, many, proxy, answer, why):
    server = proxy("many", lambda asked, reply: answer if "sort" in asked else reply)
    reply = serve({"s": server.address}).search("common")
    assert reply.states == {"s": "error"} and why in reply.message and "secret" not in reply.message


def test_wrong_addresses_and_filters_are_explained(serve, many):
    gateway = serve({"name": many + "-typo", "filter": {"url": many, "filter": "absent:1"}})
    reply = gateway.search("a")
    assert reply.states == {"name": "error", "filter": "error"}
    assert "name of a core" in reply.sources["name"].text
    assert "undefined field absent" in reply.sources["filter"].text
    refused = srugate("search", "-s", many + "/select?q=a", "a", status=(1, 2))
    assert "without parameters" in refused.err


def test_login_tls_and_a_hidden_schema(serve, books, proxy, tmp_path):
    context, certificate = certify(tmp_path)
    server = proxy("books", lambda _, reply: (403, "") if "schema" in reply else reply, tls=context)
    source = {"url": server.address, "system": "vufind", "user": "reader", "password": "sesame"}
    gateway = serve({"s": {**source, "ca-file": certificate}, "untrusted": source})
    reply = gateway.search("capek and date<1937")
    assert sorted(reply.ids) == ["b1", "b3"] and reply.states == {"s": "ok", "untrusted": "error"}
    assert gateway.search("title=the", "s").diagnostics == [35]
    assert {each["headers"]["Authorization"] for each in server.requests} == {
        "Basic " + base64.b64encode(b"reader:sesame").decode()}
    assert "sesame" not in gateway.request("GET", "/status").text + gateway.log.read_text()


@pytest.mark.parametrize("step", ["schema", "luke", "select"])
def test_a_request_that_hangs_is_given_up_and_made_again(serve, many, proxy, step):
    released = threading.Event()

    def hang(asked, reply):
        if asked["path"].endswith(step):
            released.wait()
        return reply
    gateway = serve({"s": {"url": proxy("many", hang).address, "connections": 1}})
    assert gateway.search("title=word7", x_timeout="300ms").states == {"s": "timeout"}
    released.set()
    assert gateway.found("title=word8") == ["m0008"]


def test_another_node_reads_on_without_the_stop_word(serve, books, redis):
    sources = {"s": {"url": books, "system": "vufind"}}
    first, second = (serve(sources, redis=redis.address) for _ in range(2))
    wait_until(lambda: first.metrics()["redis_up"] and second.metrics()["redis_up"])
    page = first.search("war not title=the", count=1)
    rest = second.search(f"cql.resultSetId={page.set_id}", start=2)
    assert sorted(page.ids + rest.ids) == ["b5", "b7"]


def test_a_word_that_has_been_checked_costs_no_more(serve, many, proxy):
    server = proxy("many")
    gateway = serve({"s": server.address})
    assert gateway.found("title=word7") == gateway.found("title=word7 and title=word7") == ["m0007"]
    assert ["json.facet" in each for each in searches(server)] == [True, False]
    assert len(server.requests) == 6
