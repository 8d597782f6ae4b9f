"""Crawling a web site that nginx serves."""

import gzip
import json
import os
import re
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest

from support import PATIENCE, PROGRAM, wait_until
from support.gateway import ENVIRONMENT
from support.harvester import Harvester
from support.servers import Tinyproxy, certify
from support.sites import Site, page


def pages(**links):
    """Each page is titled by its name, and links to the pages that are listed for it."""
    return {f"{name}.html": page(name, f"About {name}", [f"{to}.html" for to in targets.split()])
            for name, targets in links.items()}


def sitemap(*addresses, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc> {each} </loc></{kind}>" for each in addresses)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def paths(requests):
    return sorted(each.path for each in requests)


def fetched(requests):
    return paths(each for each in requests if each.status == 200 and each.bytes)


@pytest.fixture
def site(tmp_path, stack):
    return stack.enter_context(Site(tmp_path / "site"))


class Crawler(Harvester):
    def __call__(self, entry, *options, status=0):
        self.prepare(entry)
        return super().__call__(*options, status=status)

    def prepare(self, entry):
        self.config.write_text(json.dumps({"admin-email": "web@library.example", "sources": {
            "s": {"url": self.url, "harvest": entry}}}))


@pytest.fixture
def crawl(tmp_path):
    return Crawler(tmp_path, f"sqlite:{tmp_path}/store.db")


def test_second_crawl_fetches_no_body_and_a_third_finds_changes(site, tmp_path, store_url):
    crawl = Crawler(tmp_path, store_url)
    site.write({**pages(index="a lost", a="b c", b="", c="", listed=""),
                "robots.txt": f"Sitemap: {site.url('maps.xml')}",
                "maps.xml": sitemap(site.url("map.xml.gz"), kind="sitemap"),
                "map.xml.gz": gzip.compress(sitemap(site.url("listed.html")).encode())})
    first = crawl(site.harvest("index.html"))
    assert first.out.endswith(": 5 new, 0 changed, 0 unchanged, 0 gone; skipped: 1 not found\n")
    assert first.err.endswith("/lost.html: it answers with HTTP 404\n")
    requests = site.requests()
    assert paths(requests) == ["/a.html", "/b.html", "/c.html", "/index.html", "/listed.html",
                               "/lost.html", "/map.xml.gz", "/maps.xml", "/robots.txt",
                               "/sitemap.xml"]
    assert re.fullmatch(r"srugate/\S+ \(\+mailto:web@library.example\)", requests[0].agent)

    assert "0 new, 0 changed, 5 unchanged" in crawl(site.harvest("index.html")).out
    again = site.requests()
    assert (paths(again), {each.bytes for each in again}) == (paths(requests), {0})

    site.write({**pages(b="new", new="", lost=""), "c.html": None})
    assert "2 new, 1 changed, 3 unchanged, 1 gone" in crawl(site.harvest("index.html")).out
    assert fetched(site.requests()) == ["/b.html", "/lost.html", "/new.html"]


def test_it_never_leaves_the_site(site, crawl, tmp_path, stack):
    other = stack.enter_context(Site(tmp_path / "other", pages(index="")))
    host, other_host = site.base[len("http://"):], other.base[len("http://"):]
    ways_out = [other.url(), f"//{other_host}/", f"http://{host}@{other_host}/", "/out.html",
                f"http://user@{host}/in/user.html", "../out.html", "%2e%2E/out.html",
                "..%2Fout.html", "..%5Cout.html", "..\\out.html", "%252e%252e/out.html",
                "..;/out.html", "/inner.html", "mailto:a@example.org", "file:///in/a.html"]
    site.write({"in/index.html": page("in", links=[
                    *ways_out, "away", "up", "base.html", "příliš žluťoučký.html#top",
                    "./x/../" + quote("příliš žluťoučký").lower() + ".html", "红楼梦.html"]),
                "in/base.html": page("base", links=["index.html"],
                                     head=f'<base href="{other.url("in/")}">'),
                "in/příliš žluťoučký.html": page("czech"), "in/红楼梦.html": page("chinese"),
                "robots.txt": f"Sitemap: {other.url('sitemap.xml')}",
                "sitemap.xml": sitemap(site.url("out.html"), other.url("in/")),
                **pages(out="", inner="")})
    site.restart(f"location = /in/away {{ return 302 {other.url()}; }}"
                 "location = /in/up { return 301 /out.html; }")
    done = crawl(site.harvest("in"))
    assert other.requests() == []
    assert paths(site.requests()) == sorted([
        "/in", "/in/", "/in/away", "/in/up", "/in/base.html", quote("/in/příliš žluťoučký.html"),
        quote("/in/红楼梦.html"), "/robots.txt", "/sitemap.xml"])
    assert f"/in/away: it redirects to {other.url()}, which is outside the site" in done.err
    assert crawl.titles() == ["base", "chinese", "czech", "in"]


def test_robots_are_obeyed(site, crawl):
    def with_meta(name, content):
        return page(name, name, [f"behind-{name}.html"],
                    f'<meta name="robots" content="{content}">')
    site.write({**pages(index="private private-open noindex nofollow header rel", private="",
                        header="behind-header",
                        **{"private-open": "", "behind-noindex": "", "behind-nofollow": ""}),
                "noindex.html": with_meta("noindex", "noindex"),
                "nofollow.html": with_meta("nofollow", "nofollow"),
                "rel.html": page("rel", '<a rel="nofollow" href="behind-rel.html">a</a>'),
                "rules.txt": "User-agent: *\nDisallow: /\n\nUser-agent: SruGate\n"
                             "Disallow: /private\nAllow: /*-open.html$\n"
                             + "# filler\n" * 60000 + "Disallow: /rel\n"})
    rules = ("location = /robots.txt { return 301 /rules.txt; }"
             "location = /header.html { add_header X-Robots-Tag none; }")
    site.restart(rules)
    assert "/private.html: robots.txt forbids it" in crawl(site.harvest()).err
    assert [each for each in paths(site.requests()) if "behind" in each or "private" in each] == [
        "/behind-noindex.html", "/private-open.html"]
    assert crawl.titles() == ["behind-noindex", "index", "nofollow", "private-open", "rel"]

    site.restart(rules + "location = /rel.html { add_header X-Robots-Tag 'srugate: noindex'; }")
    assert "1 withdrawn" in crawl(site.harvest()).out
    assert crawl.titles() == ["behind-noindex", "index", "nofollow", "private-open"]


def test_changed_settings_are_followed_behind_unchanged_pages(site, crawl):
    site.write({**pages(index="a b", a="a2", a2="a3", a3="", b="")})
    done = crawl(site.harvest(include="a*.html", depth=2))
    assert "/a3.html: it is too many links from the start (depth:)" in done.err
    assert crawl.titles() == ["a", "a2"]
    site.requests()
    assert "3 new, 0 changed, 2 unchanged" in crawl(site.harvest()).out
    assert fetched(site.requests()) == ["/", "/a3.html", "/b.html"]
    assert "1 withdrawn" in crawl(site.harvest(exclude=[site.url("b.")])).out
    assert crawl.titles() == ["a", "a2", "a3", "index"]


def test_archive_that_is_turned_on_gets_what_pages_need_from_their_host(site, crawl, tmp_path):
    site.write({"in/index.html": page("in", '<img src="/a.png"><img src="//127.0.0.1:1/b.png">',
                                      ["secret.html"], '<link rel=stylesheet href="/a.css">'),
                "in/secret.html": page("secret", '<img src="/secret.png">',
                                       head='<meta name="robots" content="noarchive">'),
                "a.css": '@import "b.css";', "b.css": "p { background: url(c.png) }",
                "a.png": b"a", "c.png": b"c"})
    crawl(site.harvest("in/"))
    assert fetched(site.requests()) == ["/in/", "/in/secret.html"]
    crawl(site.harvest("in/", archive="warcs"))
    assert fetched(site.requests()) == ["/a.css", "/a.png", "/b.css", "/c.png", "/in/"]
    kept = b"".join(gzip.decompress(each.read_bytes()) for each in tmp_path.glob("warcs/*.warc.gz"))
    assert set(re.findall(rf"WARC-Target-URI: <?{site.base}([^\s>]+)", kept.decode())) == {
        "/a.css", "/a.png", "/b.css", "/c.png", "/in/", "/robots.txt", "/sitemap.xml"}
    crawl(site.harvest("in/", archive="warcs"))
    again = site.requests()
    assert (len(again), {each.bytes for each in again}) == (8, {0})


def test_site_that_fails_loses_nothing(site, crawl):
    site.write(pages(index="a b", a="c", b="", c=""))
    crawl(site.harvest())
    site.restart("location = /robots.txt { return 503; }")
    site.requests()
    assert "robots.txt: it answers with HTTP 503" in crawl(site.harvest(), status=1).err
    assert set(paths(site.requests())) == {"/robots.txt"}
    site.restart("location = /a.html { return 500; }")
    assert "3 unchanged, 0 gone; skipped: 1 failed" in crawl(site.harvest()).out
    site.restart()
    assert crawl(site.harvest(documents=2)).out.endswith(
        "2 unchanged, 0 gone; it has stopped at its limit (documents:)\n")
    assert crawl(site.harvest(bytes=1), "--full").out.endswith(
        "0 gone; it has stopped at its limit (bytes:)\n")
    site.write({"notice.html": page("Closed", "Back soon")})
    site.restart("rewrite ^ /notice.html;")
    assert "/c.html: it now shows the same as the start page" in crawl(site.harvest()).err
    assert crawl.titles() == ["Closed", "a", "b", "c"]
    site.restart()
    crawl(site.harvest())
    site.restart("return 404;")
    assert "4 of its 4 documents have gone" in crawl(site.harvest(), status=1).err
    site.restart()
    assert "0 new, 0 changed, 4 unchanged, 0 gone" in crawl(site.harvest()).out
    site.restart("return 410;")
    crawl(site.harvest(), status=1)
    assert "4 gone" in crawl(site.harvest(), "--accept-loss").out


def test_page_to_which_nothing_links_any_more_is_still_checked(site, crawl):
    site.write(pages(index="a b c d", a="", b="", c="", d=""))
    crawl(site.harvest())
    site.write({**pages(index="d"), "a.html": None, "e.html": pages(b="")["b.html"]})
    site.restart("location = /b.html { return 301 /e.html; }")
    assert re.search("2 unchanged, 1 gone, 1 copy, 1 moved$", crawl(site.harvest()).out)


@pytest.mark.parametrize("entry, message", [
    ({"site": "ftp://127.0.0.1/"}, "site: expected an address such as"),
    ({"site": "http://a:b@127.0.0.1/"}, "give a login with user: and password:"),
    ({"site": "http://127.0.0.1/", "exclude": r"\.zip$"}, "not a regular expression"),
    ({"site": "http://127.0.0.1/", "sets": "a"}, 'unknown key "sets"')])
def test_wrong_settings_are_refused(crawl, entry, message):
    assert message in crawl(entry, status=(1, 2)).err


class Misbehaving(ThreadingHTTPServer):
    """`answer` gives a page's text, or its status, headers and the pieces of its body."""

    def __init__(self, answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(handler):
                self.asked.append(handler.path)
                reply = answer(handler.path) or (404, {}, [])
                status, headers, body = (
                    (200, {}, [reply.encode()]) if isinstance(reply, str) else reply)
                try:
                    handler.send_response(status)
                    for name, value in {"Content-Type": "text/html", **headers}.items():
                        handler.send_header(name, value)
                    handler.end_headers()
                    for piece in body if handler.command == "GET" else []:
                        handler.wfile.write(piece)
                except OSError:
                    pass

            do_HEAD = do_GET

            def log_message(*_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.asked = []
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def harvest(self, path="", **settings):
        return {"site": f"http://127.0.0.1:{self.server_port}/{path}", "delay": 0, "retries": 0,
                **settings}

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def test_traps_cost_little_and_are_named(crawl):
    chain = ["one", "two", "three", "four", "five", "six"]

    def answer(path):
        number = int("0" + "".join(re.findall(r"\d", path)))
        if path.startswith("/calendar"):
            return page("Calendar", f"No events in week {number}",
                        [f"/calendar?week={number * 9 + n}" for n in range(1, 10)])
        if path.startswith("/deeper"):
            return page("Deeper", links=["deeper/"])
        if path.startswith("/onward"):
            return 302, {"Location": f"/onward{number + 1}"}, []
        if path[1:] in chain:
            return page(path[1:], path, chain[chain.index(path[1:]) + 1:][:1])
        return {"/": page("Home", links=[
                    "calendar?week=0", "deeper/", "onward0", "ping", "bomb", "endless",
                    "broken.pdf", "shop;jsessionid=1", "one"]),
                "/shop": page("Shop", links=[f"shop?PHPSESSID={len(server.asked)}"]),
                "/ping": (302, {"Location": "/pong"}, []),
                "/pong": (302, {"Location": "/ping"}, []),
                "/bomb": (200, {"Content-Encoding": "gzip"}, [gzip.compress(bytes(2_000_000))]),
                "/endless": (200, {}, iter(lambda: b"<p>more" * 1000, None)),
                "/broken.pdf": (200, {"Content-Type": "application/pdf"}, [b"%PDF-1.4 no more"]),
                }.get(path)

    with Misbehaving(answer) as server:
        done = crawl(server.harvest(documents=60, **{"document-size": "100KiB"}))
    for line in [r"/calendar\?week=\d+: it seems to be part of an endless series",
                 "/deeper/: its folders repeat themselves", "/onward10: it redirects without end",
                 "/pong: it redirects in a loop", "/: it has links with a session id",
                 "/bomb: it is longer than 102400 bytes", "/endless: it is longer than",
                 "/broken.pdf: "]:
        assert re.search(line, done.err), line
    assert "limit" not in done.out
    assert [each for each in server.asked if "shop" in each] == ["/shop"]
    assert set(chain) < set(crawl.titles())


def test_real_pages_come_before_an_endless_series_that_is_not_recognised(crawl):
    real = ["one", "two", "three", "four"]

    def answer(path):
        if path.startswith("/n"):
            return page("Series", "x" * len(server.asked), [f"{path}{n}" for n in range(10)])
        if path[1:] in real:
            return page(path[1:], path, real[real.index(path[1:]) + 1:][:1])
        return path == "/" and page("Home", links=["n1", "one"])

    with Misbehaving(answer) as server:
        assert "its limit (documents:)" in crawl(server.harvest(documents=15)).out
    assert set(real) < set(crawl.titles())


def test_pages_that_are_alike_do_not_hide_the_others_of_their_list(site, crawl):
    site.write({**pages(index="list", last=""), "login.html": page("Please sign in"),
                "list.html": page("list", links=[f"view?id={n}" for n in range(10, 41)])})
    site.restart("location = /view { if ($arg_id = 40) { rewrite ^ /last.html last; }"
                 " rewrite ^ /login.html; }")
    crawl(site.harvest())
    assert crawl.titles() == ["Please sign in", "index", "last", "list"]


@pytest.mark.parametrize("shown", [1, 4])
def test_long_list_of_back_issues_is_followed_to_its_end(site, crawl, shown):
    """Its pages differ only in their digits. Each shows links to the next few."""
    names = {n: first + second for n, (first, second) in enumerate(
        ((a, b) for a in "abcdef" for b in "uvwxyz"), 1)}
    for n, name in names.items():
        later = [f"list?page={m}" for m in range(n + 1, n + 1 + shown) if m in names]
        site.write({f"{n}.html": page("Issues", f"Volume {n}", [*later, f"article/{n}.html"]),
                    f"article/{n}.html": page(name, name)})
    site.restart("location = /list { try_files /$arg_page.html =404; }")
    assert crawl(site.harvest("1.html")).out.endswith(": 72 new, 0 changed, 0 unchanged, 0 gone\n")


def test_links_are_asked_for_as_a_browser_would(site, crawl):
    def encoded(charset, *links):
        return page(charset, links=links).replace("utf-8", charset).encode(charset)
    site.write({"index.html": page("Home", links=["cs.html", "zh.html", "é?q=é"],
                                   head='<meta name="citation_pdf_url" content="/7.pdf">'),
                "cs.html": encoded("windows-1250", "ž?q=ž&amp;r=%9E#ž"),
                "zh.html": encoded("gbk", "红?q=红")})
    crawl(site.harvest())
    assert paths(each for each in site.requests() if each.status == 404) == [
        "/%C3%A9?q=%C3%A9", "/%C5%BE?q=%9E&r=%9E", "/%E7%BA%A2?q=%BA%EC", "/7.pdf", "/robots.txt",
        "/sitemap.xml"]


def test_page_that_was_too_costly_to_read_is_read_again(site, crawl):
    costly = page("a", head="".join(f'<meta name="DC.description" content="{n}{"x" * 3000}">'
                                    for n in range(400)))
    site.write({**pages(index="a", b=""), "a.html": costly})
    assert "1 unreadable" in crawl(site.harvest()).out
    file = site.root / "a.html"
    time = file.stat().st_mtime
    file.write_text(pages(a="b")["a.html"].ljust(len(costly)))
    os.utime(file, (time, time))  # It keeps its ETag.
    crawl(site.harvest())
    assert crawl.titles() == ["a", "b", "index"]


def test_notice_in_the_place_of_most_pages_replaces_only_three(site, crawl):
    site.write({**pages(index="a b c d e", a="", b="", c="", d="", e=""),
                "notice.html": page("Error", "No database")})
    crawl(site.harvest())
    site.restart(r"rewrite ^/.\.html /notice.html;")
    for _ in range(2):
        assert "/d.html: it now shows the same as several other" in crawl(site.harvest()).err
        assert crawl.titles() == ["Error", "d", "e", "index"]


def test_page_that_has_gone_is_withdrawn_by_a_later_exclude(site, crawl):
    site.write(pages(index="a b c d", a="", b="", c="", d=""))
    crawl(site.harvest())
    site.write({**pages(index="c d"), "a.html": None, "b.html": None})
    assert "2 gone" in crawl(site.harvest()).out
    crawl(site.harvest(exclude="/a."))
    assert crawl.titles() == ["b", "c", "d", "index"]


def test_proxy_that_closes_each_connection_costs_no_page(site, crawl, tmp_path):
    names = [f"p{n}" for n in range(40)]
    site.write(pages(index=" ".join(names), **dict.fromkeys(names, "")))
    with Tinyproxy(tmp_path, "joe", "hush", site.port) as proxy:
        done = crawl(site.harvest(proxy=f"http://joe:hush@{proxy.address}"))
    assert done.out.endswith(": 41 new, 0 changed, 0 unchanged, 0 gone\n")
    assert site.url("p39.html") in proxy.log.read_text()


def test_site_that_moves_to_https_and_needs_a_login_keeps_its_records(site, crawl, tmp_path):
    site.write({**pages(index="a"), "a.html": page("a", links=[site.url("b.html")]), **pages(b="")})
    crawl(site.harvest())
    certificate = certify(tmp_path)[1]
    (tmp_path / "users").write_text("ann:{PLAIN}secret\n")
    site.restart(f"ssl_certificate {certificate}; auth_basic closed;"
                 f"ssl_certificate_key {certificate.with_suffix('.key')};"
                 f"auth_basic_user_file {tmp_path}/users;", options="ssl")
    entry = {**site.harvest(user="ann", password="secret"),
             "site": site.url().replace("http", "https")}
    assert "its certificate" in crawl(entry, status=1).err
    entry["ca-file"] = str(certificate)
    assert "0 new, 0 changed, 0 unchanged, 0 gone, 3 copies, 3 moved" in crawl(entry).out
    assert crawl.titles() == ["a", "b", "index"]


def test_slow_body_is_given_up(crawl):
    ended = threading.Event()

    def stalled():
        yield b"<p>"
        ended.wait(PATIENCE)

    def answer(path):
        return {"/": page("Home", links=["slow"]), "/slow": (200, {}, stalled())}.get(path)

    with Misbehaving(answer) as server:
        done = crawl(server.harvest(timeout="1s"), status=(0, 1))
        ended.set()
    assert "Timeout was reached" in done.err


def test_retry_after_is_obeyed_even_by_the_next_command(crawl):
    waits = ["1", "7200"]

    def answer(path):
        if path == "/a":
            return 503, {"Retry-After": waits.pop(0)}, []
        return path == "/" and page("Home", links=["a", "b"])

    with Misbehaving(answer) as server:
        err = crawl(server.harvest(), status=1).err
        assert "/a: it answers with HTTP 503; trying again in 1 s" in err
        assert "it asks for a wait of 120 min" in err
        assert "it has asked not to be crawled before" in crawl(server.harvest(), status=1).err
    assert server.asked == ["/robots.txt", "/", "/sitemap.xml", "/a", "/a"]


def test_crawl_delay_is_obeyed(site, crawl):
    site.write({"robots.txt": "User-agent: *\nCrawl-delay: 7200", **pages(index="")})
    assert "it asks for a wait of 120 min" in crawl(site.harvest(), status=1).err
    assert paths(site.requests()) == ["/robots.txt"]


def test_killed_crawl_goes_on(crawl):
    killed = threading.Event()

    def answer(path):
        if path == "/b":
            killed.wait(PATIENCE)
        return {"/": page("Home", links=["a"]), "/a": page("a", links=["b"]),
                "/b": page("b")}.get(path)

    with Misbehaving(answer) as server:
        crawl.prepare(server.harvest())
        with subprocess.Popen([PROGRAM, "harvest", "-c", crawl.config], env=ENVIRONMENT) as first:
            wait_until(lambda: "/b" in server.asked)
            assert "another harvest of it is under way" in Harvester.__call__(crawl, status=1).err
            first.kill()
        killed.set()
        server.asked.clear()
        assert "1 new" in crawl(server.harvest()).out
    assert server.asked == ["/robots.txt", "/b"]
    assert crawl.titles() == ["Home", "a", "b"]


def test_server_stops_while_a_document_is_read_and_reads_it_later(serve, tmp_path):
    started, stopped = threading.Event(), []

    def answer(path):
        if path == "/a" and not stopped and started.wait(PATIENCE):
            for children in Path(f"/proc/{gateway.process.pid}/task").glob("*/children"):
                for child in children.read_text().split():
                    os.kill(int(child), signal.SIGSTOP)
                    stopped.append(child)
        return {"/": page("Home", links=["a"]), "/a": page("a", links=["b"]),
                "/b": page("b")}.get(path)

    with Misbehaving(answer) as server:
        gateway = serve({"s": {"url": f"sqlite:{tmp_path}/s.db", "every": "1d",
                               "harvest": server.harvest()}})
        started.set()
        wait_until(lambda: stopped)
        gateway.restart()
        wait_until(lambda: "2 new" in gateway.log.read_text())


@pytest.mark.threads
def test_server_crawls_two_sites_of_one_host_one_request_at_a_time(serve, tmp_path):
    busy, overlaps = threading.Lock(), []

    def answer(path):
        if busy.acquire(blocking=False):
            threading.Event().wait(0.005)
            busy.release()
        else:
            overlaps.append(path)
        return path[2:3] == "/" and page(f"Page {path}", path, "abcdefgh")

    with Misbehaving(answer) as server:
        gateway = serve({name: {"url": f"sqlite:{tmp_path}/{name}.db", "every": "1d",
                                "harvest": server.harvest(f"{name}/")} for name in "xy"})
        wait_until(lambda: gateway.log.read_text().count("9 new") == 2)
    assert overlaps == []
    assert gateway.search("dc.title=page", "x").total == 9
    assert server.harvest("y/")["site"] in gateway.request("GET", "/status").text
