"""SRU by GET and form POST."""

import socket

import pytest
from lxml import etree

from support.gateway import Reply

SRW = "http://www.loc.gov/zing/srw/"
SRU_2 = "http://docs.oasis-open.org/ns/search-ws/sruResponse"
SEARCH = "version=1.2&operation=searchRetrieve"


def test_one_list_from_a_target_and_a_store(gateway):
    reply = gateway.search("dc.subject=library")
    assert reply.total == 4 and reply.next is None
    assert sorted(hit.holders for hit in reply.hits) == [
        [("local", "l3")], [("local", "l6")], [("local", "repository-3")], [("national", "n4")]]
    assert [hit.position for hit in reply.hits] == [1, 2, 3, 4]
    assert {name: each.get("hits") for name, each in reply.sources.items()} == {
        "national": "1", "local": "3"}
    assert reply.summary.get("complete") == "true"
    assert "Srugate-Incomplete" not in reply.http.headers


def test_the_prefixes_that_clients_match_literally(gateway):
    text = gateway.search("babicka").http.text
    assert '<zs:recordData><record xmlns="http://www.loc.gov/MARC21/slim">' in text
    assert "info:srw/diagnostic" not in text


@pytest.mark.parametrize("asked, given, namespace, media_type", [
    ("1.1", "1.1", SRW, "text/xml"), ("1.2", "1.2", SRW, "text/xml"),
    ("1.5", "1.2", SRW, "text/xml"), ("2.0", None, SRU_2, "application/sru+xml"),
    ("3", None, SRU_2, "application/sru+xml"), (None, None, SRU_2, "application/sru+xml"),
])
def test_the_version_asked_for_is_a_ceiling(gateway, asked, given, namespace, media_type):
    reply = gateway.search("babicka", version=asked)
    assert reply.xml.findtext("{*}version") == given and reply.ids == ["n3"]
    assert etree.QName(reply.xml).namespace == namespace
    assert reply.http.headers["Content-Type"] == f"{media_type}; charset=utf-8"


@pytest.mark.parametrize("parameters, number, details", [
    ("version=1.0&operation=searchRetrieve&query=a", 5, "2.0"),
    ("version=1.2&query=a", 7, "operation"), (SEARCH, 7, "query"),
    ("version=1.2&operation=delete", 4, "delete"),
    ("query=a&startRecord=0", 6, "startRecord"), ("query=a&startRecord=x", 6, "startRecord"),
    ("query=a&maximumRecords=-1", 6, "maximumRecords"), ("query=a&query=b", 6, "query"),
    ("query=%FF", 6, "query"), ("query=a%00", 6, "query"), ("query=a&colour=red", 8, "colour"),
    ("query=a&recordSchema=onix", 66, "onix"), ("query=a&recordPacking=zip", 71, "zip"),
    ("query=a&recordXPath=/a", 72, None), ("query=a&queryType=sql", 6, "queryType"),
    ("query=capek&startRecord=50", 61, None), ("query=a+and", 10, None),
    ("query=capek&startRecord=" + "9" * 30, 61, None), ("query=dc.shoe%3D4", 16, "dc.shoe"),
])
def test_a_bad_request_gets_its_diagnostic(gateway, parameters, number, details):
    reply = Reply(gateway.request("GET", "/sru?" + parameters))
    assert reply.diagnostics == [number] and reply.hits == []
    assert details is None or reply.details == [details]


def test_an_unknown_database(gateway):
    assert gateway.search("a", "<nowhere>").diagnostics == [235]
    assert gateway.get("nowhere").diagnostics == [235]


def test_a_source_is_a_database_too(gateway):
    assert list(gateway.search("capek", "National").sources) == ["national"]


@pytest.mark.parametrize("parameters", [
    {"recordPacking": "string"}, {"version": "2.0", "recordXMLEscaping": "string"}])
def test_string_packing(gateway, parameters):
    data = gateway.search("babicka", recordSchema="dc", **parameters).hits[0].data
    assert len(data) == 0
    assert etree.fromstring(data.text)[0].text == "Babička : obrazy venkovského života"


@pytest.mark.parametrize("name, root", [
    ("marcxml", "record"), ("MARC21-xml", "record"), ("info:srw/schema/1/marcxml-v1.1", "record"),
    ("dc", "dc"), ("dublincore", "dc"), ("info:srw/schema/1/dc-v1.1", "dc")])
def test_either_schema_from_any_source(gateway, name, root):
    hits = gateway.search("subject=library", recordSchema=name).hits
    assert [etree.QName(hit.data[0]).localname for hit in hits] == [root] * 4


def test_a_stylesheet_stays_inside_its_instruction(gateway):
    reply = gateway.search("a", stylesheet='/s.xsl?a="?><b>')
    assert reply.document.getprevious().text == (
        'type="text/xsl" href="/s.xsl?a=&quot;?&gt;&lt;b&gt;"')


def test_form_posts(gateway):
    form = f"{SEARCH}&query=babi%C4%8Dka"
    assert Reply(gateway.request("POST", "/sru", data=form)).ids == ["n3"]
    assert Reply(gateway.request("POST", "/sru?" + form, data=form)).ids == ["n3"]
    latin = {"Content-Type": "application/x-www-form-urlencoded; charset=ISO-8859-2"}
    response = gateway.request("POST", "/sru", data="query=babi%E8ka", headers=latin)
    assert Reply(response).ids == ["n3"]


def test_pqf_as_yaz_sends_it(gateway):
    assert gateway.get(x_pquery="@and @attr 1=1003 capek @attr 1=4 nemoc").ids == ["l1"]
    assert gateway.get(x_pquery="@attr 1=4 @attr 7=1 a").diagnostics != []


def test_the_echo_has_the_parsed_query(gateway):
    echo = gateway.search('title="a<b"', version="1.1").xml.find("{*}echoedSearchRetrieveRequest")
    assert echo.findtext("{*}query") == 'title="a<b"'
    assert echo.findtext("{*}xQuery/{*}searchClause/{*}term") == "a<b"


def test_explain_comes_from_the_config(gateway, serve):
    explain = gateway.get("copy").xml.find(".//{http://explain.z3950.org/dtd/2.0/}explain")
    assert explain.findtext("{*}databaseInfo/{*}title") == "For <copying>"
    assert explain.findtext("{*}serverInfo/{*}database") == "sru/copy"
    assert [each.get("name") for each in explain.iterfind(".//{*}schema")][:2] == ["marcxml", "dc"]

    indexes = {"my.shelf": "1=9", "dc.date": "none"}
    other = serve({"z": {"url": "127.0.0.1:1/x", "indexes": indexes}},
                  public_url="https://example.org/gate", limits={"page-size": 7}).get().xml
    names = {f"{each.get('set')}.{each.text}" for each in other.iterfind(".//{*}map/{*}name")}
    assert {"dc.title", "my.shelf"} <= names and not {"dc.date", "dc.rights"} & names
    server = other.find(".//{*}serverInfo")
    assert [each.text for each in server] == ["example.org", "443", "gate/sru"]
    assert other.findtext(".//{*}setting[@type='maximumRecords']") == "7"


@pytest.mark.parametrize("query, number, key", [
    ("a" * 65537, 12, "query-length"), ("a or " * 1000 + "a", 38, "clauses"),
    ("(" * 101 + "a" + ")" * 101, 13, "nesting")], ids=lambda value: str(value)[:12])
def test_a_query_past_a_limit(gateway, query, number, key):
    reply = gateway.search(query)
    assert reply.diagnostics == [number] and f"limits: {key}" in reply.message


def test_the_longest_query_fits_in_an_address(gateway):
    assert gateway.search("title=" + "č" * 32000, "local").total == 0


@pytest.mark.parametrize("body", [b"a" * (2**20 + 1), iter([b"a" * 2**19] * 3)],
                         ids=["announced", "chunked"])
def test_a_body_past_the_limit(gateway, body):
    port = int(gateway.base.rsplit(":", 1)[1])
    if isinstance(body, bytes):
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.sendall(b"POST /sru HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % len(body))
            text = client.makefile().read()
        assert text.startswith("HTTP/1.1 413") and "limits: request-body" in text
    else:
        response = gateway.request("POST", "/sru", data=body)
        assert response.status_code == 413 and "limits: request-body" in response.text


def test_links_follow_a_valid_host_and_are_not_cached(gateway):
    def ask(host):
        return gateway.request("GET", "/sru?query=babicka", headers={"Host": host})
    assert Reply(ask("one.example.org")).hits[0].link.startswith("http://one.example.org/openurl?")
    assert Reply(ask("[::1]:80")).hits[0].link.startswith("http://[::1]:80/openurl?")
    for host in ['a"><b', "a/b", "a:99999", "user@a"]:
        assert ask(host).status_code == 400


@pytest.mark.parametrize("method, path, status", [
    ("GET", "/health", 200), ("GET", "/", 200), ("HEAD", "/sru/", 200), ("GET", "/srus", 404),
    ("PUT", "/sru", 405)])
def test_other_requests(gateway, method, path, status):
    assert gateway.request(method, path).status_code == status
