"""What a crawl must not show of a site, and what stays in use of one that is no longer crawled."""

import hashlib

import pytest
from lxml import html

from support.documents import pdf
from support.gateway import srugate
from support.sites import Site, page

SENTENCE = "The heron is not a bird that nests on the ground, or in reeds."
RULES = """location = /open/header.html { add_header X-Robots-Tag "max-snippet: 0"; }
    location /members/ { if ($http_authorization = "") { return 401; } }"""


def robots(rule):
    return f'<meta name="robots" content="{rule}">'


FILES = {
    "open/index.html": page("Start", links=["plain.html", "nosnippet.html", "noarchive.html",
                                            "header.html", "birds.html", "report.pdf"]),
    "open/plain.html": page("Plain", f"An otter. {SENTENCE}", head=robots("max-snippet:-1")),
    "open/nosnippet.html": page("Nosnippet", "An otter swims.", head=robots("NoSnippet")),
    "open/noarchive.html": page("Noarchive", "An otter dives.", head=robots("noarchive")),
    "open/header.html": page("Header", "An otter sleeps."),
    "open/birds.html": page("Birds", "The heron is. " * 9),
    "open/report.pdf": pdf(["Figures"], Title="Report"),
    "members/index.html": page("Members", "An otter eats.")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), FILES, RULES) as served:
        yield served


def source(*harvests, url="sqlite:web.db", **settings):
    return {"web": {"url": url, "harvest": harvests, **settings}}


def crawl(gateway):
    return srugate("harvest", "-c", gateway.config)


def titles(gateway, query):
    found = gateway.request("GET", "/api/search", params={"query": query}).json()
    return [each["dc"]["title"][0] for each in found["records"]]


def test_readers_find_only_the_texts_that_a_site_has_left_open(site, serve):
    def sources(**settings):
        return source(site.harvest("open/"),
                      site.harvest("members/", user="library", password="secret", **settings))
    gateway = serve(sources(), limits={"result-reuse": 0})
    crawl(gateway)
    assert titles(gateway, "otter") == ["Plain"]
    assert len(titles(gateway, "nosnippet or noarchive or header or members")) == 4
    assert titles(gateway, SENTENCE) == ["Plain"]
    assert "Plain" in titles(gateway, "The heron is not a bird that nests")
    assert titles(gateway, "heron not otter") == ["Birds"]

    listed = gateway.request("GET", "/?query=title%3Dplain+or+title%3Dreport",
                             headers={"Accept-Language": "cs"})
    shown = " ".join(each.text_content() for each in html.fromstring(listed.text).xpath("//ol/li"))
    assert "Webová stránka" in shown and "Dokument" in shown and "Kniha" not in shown

    for is_kept, wanted in [(True, ["Members"]), (False, [])]:
        gateway.configure(sources=sources(full_text=is_kept))
        crawl(gateway)
        assert titles(gateway, "eats") == wanted


def test_the_copies_of_a_page_are_closed_while_it_says_noarchive(site, serve):
    def offers():
        digest = hashlib.sha256(first.encode()).hexdigest()
        paths = [address, "2099id_/" + address, "timemap/link/" + address, "sha256:" + digest]
        return [gateway.request("GET", "/archive/" + path).status_code for path in paths]
    first, address = page("Shy", "A vole."), site.url("shy/index.html")
    gateway = serve(source(site.harvest("shy/index.html", archive="warcs",
                                        archive_allow=["everyone"])))
    for text, status in [(first, 200), (page("Shy", head=robots("noarchive")), 404),
                         (page("Shy", "A shrew."), 200)]:
        site.write({"shy/index.html": text})
        crawl(gateway)
        assert offers()[:3] == [status] * 3
        assert status == 200 or offers()[3] == 404


def test_a_store_closes_when_a_site_with_a_password_leaves_the_config(site, serve, store_url):
    gateway = serve(source(site.harvest("members/", user="library", password="secret"),
                           url=store_url))
    crawl(gateway)
    assert titles(gateway, "members") == ["Members"]
    gateway.reload(sources={"web": store_url})
    assert gateway.request("GET", "/api/search?query=members").status_code == 403


def test_a_site_that_is_no_longer_crawled_keeps_its_records_and_copies(site, serve):
    def entry(path, **settings):
        return site.harvest(path, archive="warcs", archive_allow=["everyone"], **settings)

    def copy():
        return gateway.request("GET", "/archive/" + site.url("open/plain.html"))
    gateway = serve(source(entry("open/plain.html", depth=0)))
    crawl(gateway)
    assert "An otter" in copy().text

    moved = entry("open/birds.html", depth=0)
    gateway.reload(sources=source(moved))
    assert copy().status_code == 404
    assert "has 1 WARC file of a site that no harvest: names" in gateway.log.read_text()
    assert "put its entry back with crawl: false" in crawl(gateway).err

    site.requests()
    gateway.reload(sources=source(entry("open/plain.html", crawl=False), every="1s"))
    assert "no longer crawled" in crawl(gateway).out
    assert "An otter" in copy().text and titles(gateway, "otter") == ["Plain"]
    assert site.requests() == []
