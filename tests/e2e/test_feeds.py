"""Feeds as something to harvest, and searches as feeds."""

import re

import feedparser
import pytest
from lxml import etree

from support.gateway import srugate
from support.marc import book, dc_file, write_marc

NAMES = ('xmlns:dc="http://purl.org/dc/elements/1.1/"'
         ' xmlns:prism="http://prismstandard.org/namespaces/basic/2.0/"')
RSS_1 = f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" {NAMES}
xmlns="http://purl.org/rss/1.0/"><channel><title>Latest</title><prism:issn>0028-0836</prism:issn>
</channel><item r:about="urn:one"><title>When a &lt; b</title><link>https://example.org/1</link>
<dc:creator>J. Novák, Eva Malá</dc:creator><prism:publicationName>Vesmír</prism:publicationName>
<prism:volume>12</prism:volume><prism:number>3</prism:number><prism:doi>10.1000/x1</prism:doi>
<prism:startingPage>5</prism:startingPage><prism:endingPage>9</prism:endingPage>
<prism:coverDate>2024-05-06T23:30:00-05:00</prism:coverDate></item></r:RDF>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.org/a/"><entry>
<id>urn:two</id><title type="html">&lt;i>图书&lt;/i> &amp;amp; more</title><link href="2"/>
<link rel="edit" href="x"/><author><name>Li</name><email>e</email></author><category term="c"/>
<published>2020-01-02T00:00:00Z</published><updated>2021-01-01T00:00:00Z</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>A</p><p>B</p></div></content>
</entry></feed>"""


def rss(*titles):
    items = "".join(f"<item><title>{title}</title><link>https://example.org/</link>"
                    "<author>a@example.org (Jan)</author><pubDate>Tue, 25 Sep 01 00:30 +0900"
                    "</pubDate><description>&lt;p>x&lt;/p>&nbsp;y</description></item>"
                    for title in titles)
    return f"<rss><channel><link>https://example.org/</link>{items}</channel></rss>"


@pytest.fixture
def harvested(serve, scripted_sru, tmp_path):
    def run(*versions):
        bodies = iter(versions)
        server = scripted_sru(answer=lambda _: next(bodies))
        gateway = serve({"s": {"url": f"sqlite:{tmp_path}/s.db", "harvest": server.url}},
                        link_in_record=False)
        for _ in versions:
            srugate("harvest", "-c", gateway.config)
        return gateway.search("cql.allRecords=1", recordSchema="dc").hits
    return run


def test_prism_reaches_the_record_and_its_openurl(harvested):
    (hit,) = harvested(RSS_1)
    assert hit.dc == {
        "title": ["When a < b"], "creator": ["J. Novák", "Eva Malá"], "date": ["2024-05-06"],
        "type": ["article"], "source": ["Vesmír, vol. 12, no. 3, p. 5-9"],
        "identifier": ["10.1000/x1", "0028-0836", "https://example.org/1"]}
    assert hit.openurl.items() >= {
        "rft.jtitle": "Vesmír", "rft.volume": "12", "rft.issue": "3", "rft.spage": "5",
        "rft.epage": "9", "rft.issn": "0028-0836", "rft_id": "info:doi/10.1000/x1"}.items()


def test_atom(harvested):
    (hit,) = harvested(ATOM, ATOM)
    assert hit.holders == [("s", "urn:two")] and hit.dc == {
        "title": ["图书 & more"], "creator": ["Li"], "subject": ["c"], "description": ["A B"],
        "date": ["2020-01-02"], "type": ["web page"], "identifier": ["https://example.org/a/2"]}


def test_a_relative_link_leads_from_the_feeds_address(harvested):
    (hit,) = harvested("<rss><channel><item><title>One</title><link>/a/1?x=y</link>"
                       '<enclosure url="https://example.org/č.pdf"/></item></channel></rss>')
    link, enclosure = hit.dc["identifier"]
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/a/1\?x=y", link)
    assert enclosure == "https://example.org/č.pdf"


def test_a_relative_link_leads_from_where_a_redirect_ends(serve, scripted_sru, tmp_path):
    feed = "<rss><channel><item><title>One</title><link>1.html</link></item></channel></rss>"
    server = scripted_sru(answer=lambda asked: feed if asked["path"] == "/blog/rss"
                          else (301, "", ("Location", "/blog/rss")))
    gateway = serve({"s": {"url": f"sqlite:{tmp_path}/s.db", "harvest": server.url}},
                    link_in_record=False)
    srugate("harvest", "-c", gateway.config)
    (hit,) = gateway.search("one", recordSchema="dc").hits
    assert hit.dc["identifier"] == [server.url.replace("/cat", "/blog/1.html")]


@pytest.mark.parametrize("link", ["10.1000/abc", "www.example.org/x"])
def test_a_bare_doi_or_host_is_not_a_relative_link(harvested, link):
    (hit,) = harvested(f"<rss><channel><item><title>One</title><link>{link}</link></item>"
                       "</channel></rss>")
    assert hit.dc["identifier"] == [link]


def test_items_that_leave_a_feed_stay_and_those_with_one_link_are_told_apart(harvested):
    hits = harvested(rss("One"), rss("Two", "One"), rss("Three"))
    assert [hit.dc["title"] for hit in hits] == [["One"], ["Two"], ["Three"]]
    assert [hits[0].dc[name] for name in ("creator", "date", "description")] == [
        ["Jan"], ["2001-09-25"], ["x \u00a0y"]]


def test_a_less_than_sign_and_a_repeated_id_lose_nothing(harvested):
    hits = harvested("<rss><channel><item><guid>x</guid><title>m&lt;M &amp;amp; more</title></item>"
                     "<item><guid>x</guid><title>Other</title></item></channel></rss>")
    assert [hit.dc["title"] for hit in hits] == [["Other"], ["m<M & more"]]


def test_a_search_is_a_feed_with_the_newest_first(serve, store, tmp_path):
    url = store(book("a", "Old map", year="1900"), book("b", "First map"), book("c", "Second map"),
                dc_file(tmp_path / "d.xml", {"title": "A <b> map", "date": "2020-05-06",
                                             "description": "<script>", "identifier": "10.1000/Q"}))
    gateway = serve({"s": url}, limits={"result-reuse": 0})
    first = gateway.request("GET", "/feed/s?query=map")
    feed = feedparser.parse(first.content, response_headers={
        "content-type": first.headers["Content-Type"]})
    assert not feed.bozo and feed.version == "rss20"
    assert [each.id for each in feed.entries] == [
        "info:doi/10.1000/q", "urn:srugate:s:c", "urn:srugate:s:b", "urn:srugate:s:a"]
    assert feed.entries[0].published_parsed[:3] == (2020, 5, 6)
    assert "&lt;script&gt;" in feed.entries[0].summary and "Z39.88" in feed.entries[0].link

    known = {"If-None-Match": first.headers["ETag"]}
    again = gateway.request("GET", "/feed/s?query=map", headers=known)
    assert (again.status_code, again.content) == (304, b"")
    srugate("load", url, write_marc(tmp_path / "n.mrc", [book("n", "New map")]))
    assert gateway.request("GET", "/feed/s?query=map", headers=known).status_code == 200


def test_the_feed_of_a_list_leaves_out_the_same_sources(serve, tmp_path):
    gateway = serve({name: str(write_marc(tmp_path / f"{number}.mrc", [book("1", f"Salt {name}")]))
                     for number, name in enumerate(["pans", "馆", "wells"])})
    page = gateway.page("/?query=salt&without=馆+wells")
    [link] = page.xpath("//a[.='feed']/@href")
    feed = feedparser.parse(gateway.request("GET", link.removeprefix(gateway.base)).content)
    assert [each.title for each in feed.entries] == ["Salt pans"]
    assert [each.href for each in feed.feed.links if each.rel == "self"] == [link]
    assert gateway.request("GET", "/feed/pans?query=salt&without=pans").status_code == 400


def test_the_opensearch_template_works(gateway):
    description = etree.fromstring(gateway.request("GET", "/opensearch").content)
    template = description.find("{*}Url[@type='application/rss+xml']").get("template")
    url = template.replace("{searchTerms}", "capek").replace("{startIndex?}", "")
    feed = feedparser.parse(
        gateway.request("GET", url.replace("{count?}", "1")[len(gateway.base):]).content)
    assert len(feed.entries) == 1 and int(feed.feed.opensearch_totalresults) > 1


def test_a_failure_is_never_an_empty_feed(serve, scripted):
    target = scripted([])
    target.refusing = True
    gateway = serve({"z": target.url()})
    assert [gateway.request("GET", path).status_code for path in [
        "/feed?query=a", "/feed?query=(", "/feed", "/feed/x?query=a"]] == [503, 400, 400, 404]
