"""Copies of sites that nginx served to the crawler, at /archive and wherever it is offered."""

import base64
import contextlib
import hashlib
import random
import re
import shutil
import time
import zlib
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from lxml import html
from requests.utils import parse_header_links

from support import PATIENCE, wait_until
from support.gateway import Gateway, srugate
from support.sites import Site, page
from support.users import BROWSER, login, users

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="5">%s</svg>'
LARGE = random.Random(1).randbytes(700_000)
ODD = {"a%2Fb.html": "a/b.html", "100%25.html": "100%.html",
       "two//slashes.html": "two/slashes.html", quote("žába 蛙.html"): "žába 蛙.html",
       "query.html?a=1%262&b=%2F+c//": "query.html", "folder/": "folder/index.html"}
CZECH = "Příliš žluťoučký kůň úpěl ďábelské ódy, a proto se mu všichni v městě smáli."
CHINESE = "图书馆保存网页的副本，读者在网站关闭以后仍然可以阅读这些文章。" * 3
TEXTS = {
    "czech.html": (f"<meta charset=windows-1250><title>Kůň</title><p>{CZECH}", "cp1250", CZECH),
    "header.html": (f"<meta charset=utf-8><title>图书</title><p>{CHINESE}", "gbk", CHINESE),
    "unlabelled.html": (f"<title>副本</title><p>{CHINESE}", "gbk", CHINESE),
    "wide.html": (f"<title>Wide</title><p>{CZECH}", "utf-16", CZECH),
    "notes.txt": (f"<b>{CZECH}", "utf-8", f"<b>{CZECH}"),
}
THESAURUS = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns="http://www.w3.org/2004/02/skos/core#"><Concept rdf:about="urn:example:geology">
    <prefLabel>Geology</prefLabel></Concept></rdf:RDF>"""
RULES = """
    location = /open/old { return 301 /open/salt.html; }
    location = /open/header.html { types {} default_type "text/html; charset=gb2312"; }
    location = /open/page.xhtml { types {} default_type application/xhtml+xml; }
    add_header Set-Cookie "srugate-login=theirs"; add_header Refresh "0; url=/";"""


def report(site, other):
    """A page that needs its own site, and tries in many ways to reach another."""
    return f"""<!doctype html><html lang="en"><head><title>Brine report</title>
<meta http-equiv="refresh" content="0; url={other}/refresh">
<link rel="stylesheet" href="/assets/main.css"><link rel="stylesheet" href="{other}/style.css">
<link rel="prefetch" href="{other}/prefetch"><link rel="preconnect" href="{other}">
<style><!-- h1 {{ background: url( '../assets/3.svg' ) }}
body {{ opacity: 0 }} main::after {{ content: ''; position: fixed; inset: 0 0 auto; height: 30px;
z-index: 2147483647 }}
p {{ background: u\\72l({other}/escaped) }}
h2 {{ background: u\\72l(/sign-out) }} --></style><script src="{other}/script.js"></script></head>
<body onload="document.title = 'ran'"><main><h1>Brine report</h1><h2>Wells</h2><p>Text</p>
<script>document.title = 'ran'</script>
<img alt="" class="kept" src="../assets/1.svg"><img alt="" class="kept" src="/assets/2.svg">
<img alt="" class="kept" srcset="{site}/assets/3.svg 1x" src="{site}/assets/3.svg">
<img alt="" src="{other}/image"><img alt="" src="/..%2F..%2F..%2F..%2F..%2Fsru">
<a href="next.html#end" ping="{other}/ping" target="_blank">Next part</a>
<a href="{other}/away">Away</a> <a href=" java&#115;cript:alert(1)">Script</a>
<form action="{other}/form"><button formaction="{other}/button">Send</button></form>
<svg width="9" height="9"><a aria-label="Drawn" xlink:href="{other}/svg">
<set attributeName="href" to="{other}/set"/></a>
<style><img src="{other}/in-style"></style></svg>
<noscript><p title="</noscript><img src={other}/in-title>">More</p></noscript>
</main></body></html>"""


def files(site, other):
    linked = ["salt.html", "gone.html", "old", "large.bin", "active.svg", "feed.xml", "page.xhtml",
              "long.html", *ODD, *TEXTS]
    active = f'<script xmlns="http://www.w3.org/1999/xhtml" src="{other}/script.js"/>'
    return {
        "open/index.html": page("Open", links=linked, head='<link rel=stylesheet href="/a.css">'),
        "open/salt.html": page("Salt", "first", head='<meta name="DC.identifier" content="'
                               'URN:NBN:fi-fe19991055"><meta name="citation_doi" '
                               'content="10.1234/salt">'),
        "open/gone.html": page("Vanished pans"), "open/large.bin": LARGE, "a.css": "p {}",
        "open/active.svg": SVG % (5, active), "open/feed.xml": f"<a>{active}</a>",
        "open/page.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title>X</title>'
                           f'{active}</head><body><a id="top"/><p>Strict</p></body></html>',
        "open/long.html": page("Long", head=f'<base href="{other}/{"x" * 9000}/">',
                               links=["a"] * 2000),
        **{f"open/{file}": page(f"Odd {n}") for n, file in enumerate(ODD.values())},
        **{f"open/{file}": text.encode(charset) for file, (text, charset, _) in TEXTS.items()},
        "staff/index.html": report(site, other), "staff/next.html": page("Second part"),
        "assets/main.css": '@import "more.css"; body { background: url(/assets/1.svg) }',
        "assets/more.css": "h1 { color: rgb(1, 2, 3) }",
        **{f"assets/{n}.svg": SVG % (n, "") for n in (1, 2, 3)},
        **{f"{name}/index.html": page(f"Only {name}") for name in ("unnamed", "licensed", "room")}}


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """The site has been crawled twice, in different seconds, and then stopped."""
    folder = tmp_path_factory.mktemp("kept")
    with contextlib.ExitStack() as stack:
        other = stack.enter_context(Site(folder / "other"))
        with Site(folder / "site", rules=RULES) as site:
            first = files(site.base, other.base)
            site.write(first)
            (folder / "held.txt").write_text("publication_title\tprint_identifier\ttitle_url\n"
                                             "Pans\t0306406152\thttps://held.example/\n")
            (folder / "terms.rdf").write_text(THESAURUS)

            def crawled(path, *groups, **settings):
                return site.harvest(path, **{"archive": "warcs", **settings},
                                    **({"archive_allow": groups} if groups else {}))
            sources = {
                "web": {"url": "sqlite:web.db", "harvest": crawled("open/", "everyone")},
                "more": {"url": "sqlite:more.db", "harvest": [
                    crawled("staff/", "Staff", subject="Geology"), crawled("unnamed/"),
                    crawled("room/", "room")]},
                "licensed": {"url": "sqlite:licensed.db", "allow": ["ops"], "harvest": [
                    crawled("licensed/", "everyone"),
                    crawled("open/salt.html", "everyone", archive="apart", depth=0)]}}
            settings = {"users": users(), "groups": {"room": {"networks": ["127.0.0.7"]}},
                        "admin-email": "library@example.org", "access-log": folder / "access.log",
                        "urn": {"country": "cz", "prefix": "abc", "register": "sqlite:urns.db"},
                        "describe": {"authorities": ["terms.rdf"]}, "holdings": "held.txt"}
            gateway = stack.enter_context(Gateway(folder, sources, **settings))

            def harvest(*names):
                srugate("harvest", "-c", gateway.config, *names)
                return int(time.time())
            ended = harvest("web", "more")
            site.write({"open/salt.html": first["open/salt.html"].replace("first", "licensed")})
            wait_until(lambda: int(time.time()) > ended)
            harvest("licensed")
            second = first["open/salt.html"].replace("first", "second")
            site.write({"open/salt.html": second, "open/gone.html": None})
            harvest("web")
        yield SimpleNamespace(gateway=gateway, url=site.url, other=other, folder=folder,
                              files=first, salt=[first["open/salt.html"].encode(), second.encode()])


def get(kept, path, method="GET", follow=True, **options):
    """`path` follows /archive/, or is a whole address."""
    path = path.removeprefix(kept.gateway.base) if path.startswith(kept.gateway.base) else (
        "/archive/" + path)
    return kept.gateway.request(method, path, allow_redirects=follow, **options)


def read(kept, path, **options):
    return html.fromstring(get(kept, path, headers=BROWSER, **options).text)


def links(text):
    """Each link of RFC 7089's format, with its attributes."""
    return [{"url": url, **dict(re.findall(r'(\w+)="([^"]*)"', rest))}
            for url, rest in re.findall(r"<([^>]*)>([^<]*)", text)]


def mementos(kept, path, **options):
    return [each for each in links(get(kept, "timemap/link/" + kept.url(path), **options).text)
            if "memento" in each["rel"]]


def exact(url):
    return re.sub(r"(/archive/\d+)", r"\1id_", url)


def test_the_timemap_timegate_and_mementos_agree(kept):
    url, base = kept.url("open/salt.html"), kept.gateway.base
    timemap = get(kept, "timemap/link/" + url)
    assert timemap.headers["Content-Type"] == "application/link-format"
    original, gate, own, first, last = links(timemap.text)
    assert (original, gate) == ({"url": url, "rel": "original"},
                                {"url": f"{base}/archive/{url}", "rel": "timegate"})
    assert (own["rel"], own["from"], own["until"]) == ("self", first["datetime"], last["datetime"])
    assert (first["rel"], last["rel"]) == ("first memento", "last memento")

    for asked, wanted in [(None, last), ("Thu, 01 Jan 1998 00:00:00 GMT", first),
                          (first["datetime"], first), ("Fri, 01 Jan 2100 00:00:00 GMT", last)]:
        reply = get(kept, url, follow=False, headers={"Accept-Datetime": asked})
        assert (reply.status_code, reply.headers["Location"]) == (302, wanted["url"])
        assert "accept-datetime" in reply.headers["Vary"]
        assert "Memento-Datetime" not in reply.headers
        assert reply.links["original"]["url"] == url
    assert get(kept, url, headers={"Accept-Datetime": "2026-12-31"}).status_code == 400

    for memento, content in zip([first, last], kept.salt):
        stamp = parsedate_to_datetime(memento["datetime"]).strftime("%Y%m%d%H%M%S")
        assert memento["url"] == f"{base}/archive/{stamp}/{url}"
        reply = get(kept, exact(memento["url"]), follow=False)
        assert (reply.content, reply.headers["Memento-Datetime"]) == (content, memento["datetime"])
        assert {each["rel"] for each in parse_header_links(reply.headers["Link"])} >= {
            "original", "timegate", "timemap"}
        assert "accept-datetime" not in reply.headers["Vary"]


@pytest.mark.parametrize("form, version", [
    ("1999id_/{}", 0), ("21000228id_/{}", 1), ("210002id_/{}", 1), ("21001231120000id_/{}", 1),
    ("2100id_/{one_slash}", 1), ("2100id_/{bare}", 1), ("2100id_/{encoded}", 1),
    ("2100id_/{secure}", 1), ("2100id_/{}?PHPSESSID=0123456789abcdef", 1)])
def test_a_date_leads_to_the_nearest_copy_however_the_address_is_written(kept, form, version):
    url = kept.url("open/salt.html")
    path = form.format(url, one_slash=url.replace("//", "/"), bare=url[len("http://"):],
                       encoded=quote(url, ""), secure=url.replace("http", "https"))
    assert get(kept, path).content == kept.salt[version]


@pytest.mark.parametrize("number, address", list(enumerate(ODD)))
def test_an_odd_address_reaches_the_archive_as_it_was_sent(kept, number, address):
    with contextlib.closing(HTTPConnection("127.0.0.1", kept.gateway.port, PATIENCE)) as client:
        client.request("GET", "/archive/2100im_/" + kept.url("open/" + address))
        reply = client.getresponse()
        assert reply.read().decode() == page(f"Odd {number}")
        assert links(reply.headers["Link"])[0]["url"] == kept.url("open/" + address)
    assert any(each.endswith("/open/" + address)
               for each in read(kept, kept.url("open/")).xpath("//a/@href"))


def test_a_kept_redirect_leads_to_the_copy_of_its_target(kept):
    memento = mementos(kept, "open/old")[0]
    reply = get(kept, memento["url"], follow=False)
    assert (reply.status_code, reply.headers["Memento-Datetime"]) == (301, memento["datetime"])
    assert re.fullmatch(r"/archive/\d{14}/" + kept.url("open/salt.html"), reply.headers["Location"])
    assert get(kept, exact(memento["url"])).content in kept.salt


def test_a_page_that_has_gone_leads_to_its_last_content(kept):
    assert read(kept, kept.url("open/gone.html")).findtext(".//title") == "Vanished pans"
    assert [get(kept, each["url"]).status_code for each in mementos(kept, "open/gone.html")] == [
        200, 404]


def test_a_large_file_comes_whole_and_head_gives_its_length(kept):
    url = kept.url("open/large.bin")
    assert get(kept, url).content == LARGE
    head = get(kept, url, "HEAD")
    assert (head.status_code, head.headers["Content-Length"], head.content) == (200, "700000", b"")
    assert head.headers["Content-Disposition"] == "attachment; filename*=UTF-8''large.bin"
    about = read(kept, url)
    assert f"This is a copy of {url}, as it was on 2" in about.text_content()
    assert get(kept, kept.gateway.base + about.xpath("//a[.='Save the file']/@href")[0],
               headers=BROWSER).content == LARGE


def test_a_checksum_or_a_urn_finds_the_copy(kept):
    for content in kept.salt:
        md5, sha256 = hashlib.md5(content).hexdigest(), hashlib.sha256(content).hexdigest()
        for name in [f"md5:{md5}", f"SHA256:{sha256.upper()}", sha256, f"urn:nbn:CZ-abca-{md5}"]:
            assert get(kept, name).content == content, name
    assert get(kept, "urn:nbn:FI-fe19991055").content == kept.salt[1]
    assert "second" in read(kept, "URN%3ANBN%3Afi-fe19991055").text_content()


def test_a_serial_urn_finds_the_file_that_it_was_given_to(kept, serve, store_url, tmp_path):
    harvest = {"site": kept.url("open/"), "archive": kept.folder / "warcs",
               "archive-allow": ["everyone"]}
    own = SimpleNamespace(gateway=serve(
        {"s": {"url": f"sqlite:{kept.folder}/web.db", "harvest": harvest}},
        urn={"country": "CZ", "prefix": "abc", "register": store_url}))
    assert get(own, "URN:NBN:cz-abc20261000").status_code == 404
    (tmp_path / "salt.html").write_bytes(kept.salt[0])
    described = srugate("describe", "-c", own.gateway.config, "--urn", "serial",
                        tmp_path / "salt.html").out
    serial = re.search(r"URN:NBN:cz-abc\d+", described)[0]
    assert get(own, serial.swapcase()).content == kept.salt[0]
    offered = own.gateway.resolve("rft_id=" + serial)[0]["services"][0]
    assert get(own, exact(offered["url"])).content == kept.salt[0]


@pytest.mark.parametrize("name", TEXTS)
def test_a_text_keeps_its_letters(kept, name):
    reply = get(kept, kept.url("open/" + name), headers=BROWSER)
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    shown = html.fromstring(reply.text).text_content()
    assert TEXTS[name][2] in shown and "This is a copy of" in shown


def test_the_notice_is_in_the_readers_language(kept):
    reply = get(kept, kept.url("open/" + quote("žába 蛙.html")), headers={"Accept-Language": "cs"})
    assert "Toto je kopie" in html.fromstring(reply.text).find(".//*[@lang='cs']").text_content()


@pytest.mark.parametrize("flag, name, is_page", [
    ("", "staff/", True), ("", "open/page.xhtml", True), ("id_", "staff/", False),
    ("im_", "staff/", False), ("", "open/active.svg", False), ("", "open/feed.xml", False),
    ("", "open/long.html", False)])
def test_a_copy_is_sandboxed_and_is_rewritten_or_else_only_saved(kept, flag, name, is_page):
    reply = get(kept, f"2100{flag}/" + kept.url(name), auth=login("staff"))
    policy = dict(each.strip().partition(" ")[::2]
                  for each in reply.headers["Content-Security-Policy"].split(";"))
    assert policy["default-src"] == policy["form-action"] == "'none'"
    assert policy["sandbox"] == ("allow-same-origin" if is_page else "")
    assert policy.get("img-src") == (f"{kept.gateway.base}/archive/ data:" if is_page else None)
    assert [reply.headers.get(each) for each in (
        "X-Content-Type-Options", "Referrer-Policy", "Cache-Control", "Set-Cookie", "Refresh")] == [
        "nosniff", "no-referrer", "private", None, None]
    assert reply.headers.get("Content-Disposition", "").startswith("attachment") != is_page
    assert ("<script" in reply.text or "<base" in reply.text) != is_page


def test_every_address_in_a_page_leads_into_the_archive(kept):
    copy = read(kept, kept.url("staff/"), auth=login("staff"))
    notice = copy.find(".//body")[0]
    assert notice.text_content().startswith(f"This is a copy of {kept.url('staff/')}, as it was on")
    notice.drop_tree()
    assert not copy.xpath("//script | //meta | //set | //link[@rel!='stylesheet'] | //@onload"
                          "| //@ping | //@action | //@formaction | //@target")
    addresses = copy.xpath("//@href | //@src | //@srcset | //@*[name()='xlink:href']")
    assert len(addresses) == 10 and all(re.match(r"/archive/\d{14}(im_)?/http://", each)
                                        for each in addresses)
    assert copy.xpath("//a[.='Next part']/@href")[0].endswith(kept.url("staff/next.html#end"))
    assert read(kept, kept.url("open/page.xhtml")).xpath("//body/p/text()") == ["Strict"]


@pytest.mark.parametrize("user, address, opened", [
    (None, None, []), ("guest", None, []), ("staff", None, ["staff"]),
    ("čtenář", None, ["staff", "licensed"]), (None, "127.0.0.7", ["room"])])
def test_each_site_in_a_folder_is_open_only_to_its_own_groups(kept, user, address, opened):
    seen = SimpleNamespace(gateway=kept.gateway.seen_from(address))
    auth = user and login(user)
    absent = get(seen, kept.url("absent/"), auth=auth)
    for name in ["staff", "licensed", "room", "unnamed"]:
        digest = hashlib.md5(kept.files[f"{name}/index.html"].encode()).hexdigest()
        for path in [digest, *(each + kept.url(name + "/")
                               for each in ("", "2100id_/", "timemap/link/", "*/"))]:
            reply = get(seen, path, auth=auth)
            assert reply.status_code == (200 if name in opened else 404), path
            assert name in opened or reply.text == absent.text
    assert get(seen, kept.url("assets/1.svg"), auth=auth).ok == ("staff" in opened)
    assert read(seen, "", auth=auth).xpath("//main//li/a/bdi/text()")[1:] == [
        kept.url(name + "/") for name in opened] + [kept.url("open/salt.html")] * (
        "licensed" in opened)
    hits = seen.gateway.request("GET", "/?query=only+or+brine", auth=auth)
    assert len(html.fromstring(hits.text).find_class("kept")) == len(opened)
    assert ("private" in hits.headers.get("Cache-Control", "")) == bool(user or opened)


def test_an_address_in_two_folders_has_the_copies_that_are_open(kept):
    content = kept.salt[0].replace(b"first", b"licensed")
    digest = hashlib.sha256(content).hexdigest()
    assert get(kept, digest).status_code == 404
    assert get(kept, digest, auth=login("čtenář")).content == content


def test_copies_close_when_their_site_or_its_groups_leave_the_config(kept, serve):
    def gateway_with(**settings):
        harvest = {"site": kept.url("room/"), "archive": kept.folder / "warcs", **settings}
        return {"s": {"url": f"sqlite:{kept.folder}/more.db", "allow": ["everyone"],
                      "harvest": harvest}}
    own = SimpleNamespace(gateway=serve(gateway_with(**{"archive-allow": ["everyone"]})))
    assert [get(own, kept.url(each)).status_code for each in ("room/", "open/")] == [200, 404]
    own.gateway.reload(sources=gateway_with())
    assert [get(own, kept.url(each)).status_code for each in ("room/", "absent/")] == [403, 403]
    assert "No copies are open to you" in read(own, "").text_content()
    own.gateway.reload(sources={"s": {
        "url": "sqlite:s.db", "harvest": {"site": kept.url(), "archive-allow": ["everyone"]}}})
    assert "archive-allow: it needs an archive:" in own.gateway.log.read_text()


def test_a_damaged_copy_is_not_served(kept, serve, tmp_path):
    folder = shutil.copytree(kept.folder / "apart", tmp_path / "apart")
    for file in folder.rglob("*.warc.gz"):
        file.write_bytes(bytes(file.stat().st_size - 1) + b"x")
    own = SimpleNamespace(gateway=serve({"s": {"url": f"sqlite:{kept.folder}/web.db", "harvest": {
        "site": kept.url("open/salt.html"), "archive": folder, "archive-allow": ["everyone"]}}}))
    for path in ["2100/", "2100id_/"]:
        reply = get(own, path + kept.url("open/salt.html"), headers=BROWSER)
        assert reply.status_code == 500 and "The copy could not be read" in reply.text
        assert "Memento-Datetime" not in reply.headers
    assert "cannot serve a kept copy" in own.gateway.log.read_text()


def test_a_lost_archive_is_a_failure_and_one_not_made_yet_is_empty(kept, serve, tmp_path):
    def source(store, url, **archive):
        allow = {"archive-allow": ["everyone"]} if archive else {}
        return {"url": f"sqlite:{store}.db", "harvest": {
            "site": url, "delay": 0, **archive, **allow}}
    with Site(tmp_path / "site", {"index.html": page("Sound"), "late/index.html": "Late"}) as site:
        sources = {"lost": source(kept.folder / "web", kept.url("open/"), archive="lost"),
                   "sound": source("sound", site.url(), archive="sound"),
                   "late": source("late", site.url("late/")),
                   "new": source("new", site.url("new/"), archive="not-made")}
        own = SimpleNamespace(gateway=serve(sources))
        srugate("harvest", "-c", own.gateway.config, "sound", "late")
    own.gateway.reload(sources={**sources, "late": source("late", site.url("late/"), archive="l")})
    url = kept.url("open/salt.html")
    lost, sound = (hashlib.md5(each).hexdigest() for each in (kept.salt[0], page("Sound").encode()))
    for _ in ["missing", "empty, as when a disk is not mounted"]:
        assert {get(own, each).status_code for each in (url, "timemap/link/" + url, lost)} == {500}
        assert [get(own, each).status_code for each in (
            sound, site.url("late/"), site.url("new/"))] == [200, 404, 404]
        (own.gateway.config.parent / "lost").mkdir(exist_ok=True)
    assert "lost is missing or empty" in own.gateway.log.read_text()
    name, id = own.gateway.search("title=salt", "lost").hits[0].holders[0]
    assert own.gateway.request("GET", "/api/record",
                               params={"source": name, "id": id}).json()["versions"] is None


def test_the_form_finds_a_copy_and_a_miss_offers_the_address(kept):
    found = read(kept, "", params={"find": f" {kept.url('open/salt.html')} "})
    assert found.xpath("//*[contains(@class, 'versions')]//a/@href") == [
        each["url"].removeprefix(kept.gateway.base)
        for each in reversed(mementos(kept, "open/salt.html"))]
    url = kept.other.url("a%2Fb/?c=1")
    missed = read(kept, "2026/" + url)
    assert missed.findtext(".//h1") == "No copy was found"
    assert missed.xpath("//main//a/@href") == [
        url, "/sign-in?back=" + quote("/archive/2026/" + url)]
    for path in ["javascript:alert(1)", "2026/", "20261399/" + kept.url("open/"), "%FF", "md5:0"]:
        reply = get(kept, path, headers=BROWSER)
        assert reply.status_code == 404 and "Leave the archive" not in reply.text, path


def hit(kept, query):
    page = kept.gateway.request("GET", "/", params={"query": query, "db": "web"})
    return html.fromstring(page.text).find(".//ol/li")


def test_a_record_lists_its_distinct_versions(kept):
    salt = hit(kept, "title=salt")
    link = salt.find(".//h2/a").get("href")
    full = kept.gateway.page(link)
    shown = [kept.gateway.base + each.get("href")
             for each in full.find_class("versions")[0].iter("a")]
    assert [get(kept, exact(each)).content for each in shown] == kept.salt[::-1]

    def versions(query):
        source, id = kept.gateway.search(query, "web").hits[0].holders[0]
        return kept.gateway.request("GET", "/api/record",
                                    params={"source": source, "id": id}).json()["versions"]
    assert [(each["url"], each["md5"]) for each in versions("title=salt")] == [
        (url, hashlib.md5(content).hexdigest()) for url, content in zip(shown, kept.salt[::-1])]
    [unchanged] = versions("title=wide")
    assert unchanged["date"] < unchanged["last_date"]


def full_texts(kept, query):
    return [each for each in kept.gateway.resolve(query)[0]["services"]
            if each["type"] == "fulltext"]


def test_the_resolver_offers_the_copy_after_an_original_that_is_online(kept):
    url = kept.url("open/salt.html")
    own_link = hit(kept, "title=salt").find_class("find")[0].get("href").partition("?")[2]
    for query in ["rft_id=urn:nbn:fi-fe19991055", "rft_id=info:doi/10.1234/salt", own_link,
                  "rft_id=" + quote(url, ""), "title=" + quote(url, "")]:
        offered = [each["url"] for each in full_texts(kept, query)]
        assert url in offered[:-1] and offered[-1] == mementos(kept, "open/salt.html")[-1]["url"]
    assert full_texts(kept, "rft_id=" + kept.url("a.css"))[0]["label"].startswith("Kept copy of 2")
    assert [each["url"] for each in full_texts(kept, "rft_id=" + kept.url("staff/"))] == [
        kept.url("staff/")]


def test_a_hit_and_the_resolver_lead_first_to_the_copy_of_what_has_gone(kept):
    gone = hit(kept, "title=vanished")
    link = gone.find_class("kept")[0].get("href")
    assert "Vanished pans" in get(kept, kept.gateway.base + link).text
    for query in [gone.find_class("find")[0].get("href").partition("?")[2],
                  "rft_id=" + kept.url("open/gone.html")]:
        first = full_texts(kept, query)[0]
        assert (first["url"], first["note"]) == (mementos(kept, "open/gone.html")[0]["url"],
                                                 "The original is no longer online.")
    for name, place in [("gone", 0), ("salt", 2)]:
        offered = full_texts(kept, "isbn=0306406152&rft_id=" + kept.url(f"open/{name}.html"))
        assert "kept" in offered.pop(place) and offered[0]["url"] == "https://held.example/"


def test_a_reader_goes_from_a_subject_to_the_copy_of_a_site_that_has_stopped(kept, browser):
    base = kept.gateway.base
    logged = len((kept.folder / "access.log").read_text())
    browser.set_width(360)
    browser.sign_in(base, "staff")
    browser.visit(base + "/subjects")
    browser.follow("Geology")
    browser.follow("Show 2 resources")
    browser.follow("Brine report")
    assert browser.violations() == []
    browser.follow("Copy of 2")
    assert browser.title == "Brine report"
    assert browser.texts("srugate-notice")[0].startswith("This is a copy of " + kept.url("staff/"))
    assert browser.execute_script(
        "return [document.elementFromPoint(10, 20).localName,"
        " getComputedStyle(document.body).opacity]") == ["srugate-notice", "1"]
    assert browser.one("h1").value_of_css_property("color") == "rgba(1, 2, 3, 1)"
    assert [1, 2, 3] == browser.execute_script(
        "return [...document.querySelectorAll('.kept')].map(each => each.naturalWidth)")
    copy = browser.current_url
    browser.one("button").click()
    browser.follow("Away")
    assert browser.texts("h1") == ["No copy was found"] and browser.violations() == []
    browser.visit(copy)
    browser.follow("Next part")
    assert browser.title == "Second part"
    browser.follow("All versions")
    for path in [None, "/archive", "/archive/" + kept.url("open/active.svg")]:
        if path:
            browser.visit(base + path)
        assert browser.violations() == [], path
        assert browser.page_width() <= 360, path
        assert path != "/archive" or browser.one("#find").size["width"] > 280
    assert kept.other.requests() == []
    assert not re.search("/sign-out|/sru", (kept.folder / "access.log").read_text()[logged:])
    browser.delete_all_cookies()


COVER = "content: ''; position: fixed; inset: 0; background: red; z-index: calc(infinity)"
HIDING = [
    "<style>html, body { display: none !important; opacity: 0 !important; filter: opacity(0);"
    " clip-path: circle(0); mask: linear-gradient(#0000, #0000); content-visibility: hidden;"
    " translate: -200vw; scale: 0; transform: scale(0); zoom: 0.01; contain: strict }</style>",
    f"<style>@layer a {{ html::after {{ display: none !important }} }} html::before, body::after,"
    f" title {{ {COVER}; display: block }} ::-webkit-scrollbar {{ width: 100vw }}"
    f" html {{ overflow-y: scroll }} html::scroll-button(down) {{ {COVER} }}</style>",
    '</p><html data-srugate-label="" style="opacity: 0 !important; display: none ! important">',
    "<frameset cols=*><frame></frameset>"]


def colour_at(browser, x, y):
    """The picture has one pixel, which follows the byte that names its row's filter."""
    png = base64.b64decode(browser.execute_cdp_cmd("Page.captureScreenshot", {
        "clip": {"x": x, "y": y, "width": 1, "height": 1, "scale": 1}})["data"])
    parts = [png[at.end():][:int.from_bytes(png[at.start() - 4:at.start()], "big")]
             for at in re.finditer(b"IDAT", png)]
    return zlib.decompress(b"".join(parts))[1:4].hex()


def test_no_style_of_a_page_hides_that_it_is_a_copy(tmp_path, stack, serve, browser):
    pages = {f"{n}.html": f"<!doctype html>{each}<title>T</title><p>Page {n}"
             for n, each in enumerate(HIDING)}
    site = stack.enter_context(Site(tmp_path / "site", {
        **pages, "index.html": page("Home", links=pages)}))
    gateway = serve({"web": {"url": f"sqlite:{tmp_path}/web.db", "harvest": site.harvest(
        archive=tmp_path / "warcs", archive_allow=["everyone"])}})
    srugate("harvest", "-c", gateway.config)
    browser.set_width(360, 300)
    for name in pages:
        browser.visit(f"{gateway.base}/archive/{site.url(name)}")
        assert colour_at(browser, 300, 299) == "1d5c78", name
        assert browser.execute_script(
            "return getComputedStyle(document.documentElement, '::after').content"
        ).startswith('"Kept copy, 2')
