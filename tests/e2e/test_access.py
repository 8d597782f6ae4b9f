"""Who may use what, and how callers are known."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from support import servers, z3950
from support.gateway import ENVIRONMENT, Gateway, Reply, envelope, srugate
from support.marc import book, write_marc
from support.users import login, users

ONLY_STAFF = {"allow": ["staff"]}
SEARCH = ('<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/"><version>1.2</version>'
          "<query>common</query>{}</searchRetrieveRequest>")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Only staff may learn the word "arcane". Each source is restricted in another way."""
    folder = tmp_path_factory.mktemp("guarded")
    for name in ("open", "own", "member"):
        word = "plain" if name == "open" else "arcane"
        srugate("load", folder / f"{name}.db", write_marc(folder / "m", [
            book("r1", f"Common {word} {name}", "020    $a0306406152")]))
    with closing(sqlite3.connect(folder / "table.db")) as database:
        database.executescript(
            "CREATE TABLE t(id, title); INSERT INTO t VALUES ('r1', 'Common arcane')")
    sources = {
        "open": {"url": "sqlite:open.db", "allow": "everyone"},
        "own": {"url": "sqlite:own.db", "title": "arcane", **ONLY_STAFF},
        "alias": "sqlite:own.db", "member": "sqlite:member.db",
        "table": {"url": "sqlite:table.db", "table": "t", "id": "id", "fields": {"title": "title"},
                  **ONLY_STAFF},
        "mirror": {"url": "sqlite:mirror.db", "harvest": "table"}}
    (folder / "h.yaml").write_text(json.dumps({"sources": sources}))
    srugate("harvest", "-c", folder / "h.yaml")
    with Gateway(folder, sources, users=users(), match=False, monitors=["ops"],
                 proxies=["127.0.0.1"], groups={"staff": ["192.0.2.0/24", "2001:db8::/32"]},
                 databases={"closed": {"sources": ["member", "open"], **ONLY_STAFF},
                            "mixed": ["open", "own"]}) as server:
        yield server


NAMES = ["own", "OWN/", "alias", "member", "table", "mirror", "closed"]
WAYS = [f"/sru/{name}?query=common" for name in ["", "mixed", *NAMES]] + [
    "/sru?query=common&x-debug=1&facetLimit=9&maximumRecords=0", "/sru?scanClause=title%3Da",
    "/sru/own?scanClause=title%3Da", "/sru/own", "/sru?x-pquery=common", "/feed?query=common",
    "/feed/own?query=common", "/opensearch/own", "/oai/own?verb=ListRecords&metadataPrefix=oai_dc",
    "/oai/mirror?verb=ListRecords&metadataPrefix=oai_dc", "/openurl?isbn=0306406152", "/",
    "/?query=common", "/?query=common&db=member", "/record?source=own&id=r1", "/integrate",
    "/browse?by=title", "/browse?by=title&db=own", "/browse?by=title&db=mixed&after.own=a",
    "/integrate?db=own&query=a", "/record?query=common&db=own", "/export?query=common&format=ris",
    "/export?query=common&format=ris&db=mirror", "/api/search?query=common",
    "/api/search?query=common&db=mixed&with-library=own", "/api/record?source=alias&id=r1"]


@pytest.mark.parametrize("way", WAYS)
def test_every_way_in_is_guarded_even_with_a_warm_cache(guarded, way):
    def ask(user):
        return guarded.request("GET", way, auth=user and login(user))
    for user, may in [("staff", True), (None, False), ("guest", False), ("čtenář", True)]:
        reply = ask(user)
        assert ("arcane" in reply.text.lower()) == may, (user, reply.text)
        assert not may or "private" in reply.headers["Cache-Control"]


@pytest.mark.parametrize("name", NAMES)
def test_nobody_is_challenged_and_the_wrong_group_is_refused(guarded, name):
    challenge = guarded.request("GET", f"/sru/{name}?query=a")
    assert challenge.headers["WWW-Authenticate"].startswith("Basic ")
    assert Reply(challenge, 401).diagnostics == [3]
    assert guarded.search("a", name, auth=login("guest")).diagnostics == [3]
    assert guarded.request("GET", f"/feed/{name}?query=a", auth=login("guest")).status_code == 403
    assert guarded.request("GET", f"/sru/{name}?wsdl").status_code == 401
    assert Reply(guarded.soap(SEARCH.format(""), path=f"/sru/{name}"), 401).diagnostics == [3]


@pytest.mark.parametrize("spelling", ["127.0.0.1:210/books", "tcp:127.0.0.1/Books"])
def test_another_spelling_of_an_address_is_as_restricted(serve, spelling):
    gateway = serve({"a": {"url": "z3950://127.0.0.1:210/books", **ONLY_STAFF}, "b": spelling})
    assert gateway.request("GET", "/opensearch/b").status_code == 403


@pytest.mark.parametrize("groups", [["everyone"], ["everyone", "staff"], ["staff", "everyone"]])
def test_an_open_mirror_does_not_open_its_table(serve, guarded, groups):
    table = {**guarded.settings["sources"]["table"],
             "url": f"sqlite:{guarded.config.parent}/table.db"}
    del table["allow"]
    mirrors = {each: {"url": f"sqlite:{each}.db", "harvest": "t", "allow": each} for each in groups}
    gateway = serve({"t": table, **mirrors}, **({} if groups[1:] else ONLY_STAFF))
    assert [gateway.request("GET", f"/opensearch/{name}").status_code
            for name in ("t", "everyone")] == [403, 200]


def test_each_caller_searches_the_sources_that_it_may(guarded):
    assert list(guarded.search("common").sources) == ["open"]
    assert list(guarded.search("common", "mixed", auth=login("guest")).sources) == ["open"]
    assert guarded.search("common", auth=login("staff")).total == 6


@pytest.mark.parametrize("form", ["cql.resultSetId={}", "resultset {} and common",
                                  "cql.resultSetId={} sortBy title"])
def test_anothers_result_set_is_not_found(guarded, form):
    query = form.format(guarded.search("common", auth=login("staff")).set_id)
    assert guarded.search(query, auth=login("staff")).total == 6
    assert guarded.search(query).diagnostics == [51]
    assert guarded.search(query, auth=login("guest")).diagnostics == [51]


def test_a_token_stands_for_the_password(guarded):
    first = guarded.get(auth=login("staff"))
    assert first.xml.findtext(".//{*}authenticationTokenIdleTime") == "1800"
    for name in ("x-authenticationToken", "x-info-2-auth1.0-authenticationToken"):
        reply = guarded.search("common", **{name: first.token})
        assert (reply.total, reply.token) == (6, first.token)
    extra = ('<extraRequestData><authenticationToken xmlns="info:srw/extension/2/auth-1.0">'
             f"{first.token}</authenticationToken></extraRequestData>")
    assert Reply(guarded.soap(SEARCH.format(extra))).total == 6
    wrong = guarded.search("common", x_authenticationToken=first.token[:-1])
    assert (wrong.diagnostics, wrong.token, guarded.search("common").token) == ([3], None, None)


def test_a_token_is_renewed_by_use_and_ends_when_idle_or_the_password_changes(serve, store):
    gateway = serve({"s": store(book("b", "B"))}, users=users(), limits={"token-idle": "2s"})
    token = gateway.get(auth=login("staff")).token
    for pause, problems in [(0.7, [])] * 4 + [(2.1, [3])]:
        time.sleep(pause)
        assert gateway.search("b", x_authenticationToken=token).diagnostics == problems
    second = gateway.get(auth=login("staff")).token
    assert second != token
    gateway.reload(users={"staff": users()["guest"]})
    assert gateway.search("b", x_authenticationToken=second).diagnostics == [3]
    assert gateway.request("GET", "/sru", auth=login("staff")).status_code == 401


@pytest.mark.parametrize("lines, is_on_campus", [
    (["192.0.2.7"], True), (["2001:db8::1"], True), (["[2001:db8::1]:80"], True),
    (["198.51.100.1, 192.0.2.7:5000, 127.0.0.1"], True), (["192.0.2.7, 198.51.100.1"], False),
    (["192.0.2.7", "198.51.100.1"], False), (["192.0.2.7, unknown"], False), ([], False)])
def test_only_what_a_listed_proxy_has_added_is_believed(guarded, lines, is_on_campus):
    with closing(HTTPConnection(guarded.base[len("http://"):])) as connection:
        connection.putrequest("GET", "/sru/own")
        for line in lines:
            connection.putheader("X-Forwarded-For", line)
        connection.endheaders()
        assert connection.getresponse().status == (200 if is_on_campus else 401)


def test_a_relayed_request_is_neither_believed_nor_local(serve, store):
    gateway = serve({"s": {"url": store(book("b", "B")), "allow": "campus"}},
                    groups={"campus": ["192.0.2.*", "127.0.0.1-127.0.0.9"]})
    for path in ("/feed?query=b", "/metrics", "/status"):
        assert gateway.request("GET", path).status_code == 200
        for header in ("X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"):
            assert gateway.request("GET", path, headers={header: "192.0.2.7"}).status_code == 403


@pytest.mark.parametrize("path", ["/metrics", "/status"])
def test_monitors_may_look_from_afar(guarded, path):
    assert [guarded.request("GET", path, headers={"X-Forwarded-For": "127.0.0.1"},
                            auth=user and login(user)).status_code
            for user in (None, "staff", "čtenář")] == [401, 403, 200]


@pytest.mark.parametrize("is_node", [False, True])
@pytest.mark.threads
def test_guessing_is_throttled_even_when_the_guess_is_right(serve, store, redis, is_node):
    gateway = serve({"s": store(book("b", "B"))}, users=users(), limits={"sign-in-failures": 3},
                    **({"redis": redis.address} if is_node else {}))

    def status(auth):
        return gateway.request("GET", "/sru", auth=auth).status_code
    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(status, [login("staff")] * 24)) == {200}
        statuses = list(pool.map(status, [("staff", f"guess{n}") for n in range(24)]))
    assert (statuses.count(401), statuses.count(429)) == (3, 21)
    assert 0 < int(gateway.request("GET", "/", auth=login("staff")).headers["Retry-After"]) <= 61
    assert (status(login("guest")), status(None)) == (200, 200)
    assert [status((f"user{n}", "x")) for n in range(28)] == [401] * 27 + [429]


def test_the_password_command_and_a_browsers_sign_in(serve, store):
    made = srugate("password", input="heslo: 密码\n".encode()).out.strip()
    gateway = serve({"s": store(book("b", "B"))}, users={
        "a": {"password": made}, "far": {"password": made, "networks": "192.0.2.1"}})
    assert "/sign-in" in gateway.request("GET", "/").text
    assert gateway.request("GET", "/sign-in").status_code == 401
    assert "Signed in as" in gateway.request("GET", "/sign-in",
                                             auth=("a", "heslo: 密码".encode())).text
    assert gateway.request("GET", "/", auth=("far", "heslo: 密码".encode())).status_code == 401


@pytest.mark.parametrize("source", [
    "{url: 'z3950://127.0.0.1:1/x', user: u, password: p%s}",
    "{url: 'z3950://u:p@127.0.0.1:1/x'%s}",
    "{url: 'http://127.0.0.1:1/sru?apikey=k'%s}",
    "{url: 'sqlite:s.db', harvest: {url: 'http://127.0.0.1:1/oai', user: u, password: p}%s}"])
@pytest.mark.parametrize("exposure", ["listen: 0.0.0.0:8210", "proxies: [127.0.0.1]",
                                      "public-url: https://search.example.org"])
def test_credentials_need_a_word_on_who_may_use_them(tmp_path, source, exposure):
    def check(text, status):
        (tmp_path / "c.yaml").write_text(text)
        return srugate("check", "-c", tmp_path / "c.yaml", status=status).err
    check("sources: {paid: %s}" % source % "", 0)
    check(f"{exposure}\nsources: {{paid: {source % ', allow: [everyone]'}}}", 0)
    assert 'source "paid" has credentials' in check(
        f"{exposure}\nsources: {{paid: {source % ''}}}", 1)
    assert '"paid" has credentials' in srugate("serve", "-c", tmp_path / "c.yaml", status=1).err


@pytest.mark.parametrize("entry, message", [
    ("users: {a: {password: swordfish}}", 'user "a": password: expected a crypt(3) hash'),
    ("users: {a: {password: {env: NO_SUCH}}}", "NO_SUCH is not set"),
    ("groups: {g: [192.0.2.0/33]}", '"192.0.2.0/33" is not an address'),
    ("groups: {Everyone: [192.0.2.0/24]}", "every caller is in this group"),
    ("allow: a, b", "expected a list"), ("cors: ['https://a.example/x']", "no paths"),
    ("redis: http://a:swordfish@b", "redis://host"),
    ("tls: {certificate: c.yaml}", "cannot be used")])
def test_a_bad_entry_is_named(tmp_path, entry, message):
    (tmp_path / "c.yaml").write_text("sources: {z: 127.0.0.1:1/x}\n" + entry)
    said = srugate("check", "-c", tmp_path / "c.yaml", status=1).err
    assert message in said and "swordfish" not in said


def test_secrets_come_from_elsewhere_and_go_only_to_the_target(serve, scripted, tmp_path,
                                                               monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "Z_USER", "library-7")
    (tmp_path / "secret").write_text("swordfish\r\n")
    target = scripted([])
    target.faults[z3950.SEARCH] = [
        z3950.search_response(0, False, z3950.refusal(114, b"swordfish has expired"))] * 9
    gateway = serve({"z": {"url": target.url(), "user": {"env": "Z_USER"},
                           "password": {"file": tmp_path / "secret"}}})
    seen = "".join(gateway.request("GET", path).text for path in [
        *(f"/sru?query={n}&x-debug=1" for n in range(4)), "/status", "/?query=a"])
    assert b"library-7" in target.requests[0] and b"\x09swordfish" in target.requests[0]
    assert "swordfish" not in seen + gateway.log.read_text()
    assert "*** has expired" in seen
    assert "***" not in gateway.search("swordfish").message  # which would confirm the guess


def test_cors_is_for_listed_origins_and_a_star_for_what_is_public(serve, store):
    gateway = serve({"s": store(book("b", "B"))}, users=users(), cors=["https://Portal.example/"])

    def allowed(origin, method="GET", path="/sru", **options):
        reply = gateway.request(method, path, headers={"Origin": origin}, **options)
        return reply.ok and reply.headers.get("Access-Control-Allow-Origin")
    assert allowed("https://portal.example") == "https://portal.example"
    assert allowed("https://portal.example", "OPTIONS") == "https://portal.example"
    assert allowed("https://portal.example.evil.example") is None
    gateway.reload(cors=["*"])
    assert allowed("https://a.example") == "*"
    assert allowed("https://a.example", auth=login("staff")) is None
    assert allowed("https://a.example", path="/metrics") is None


def test_tls_and_a_new_certificate(serve, store, tmp_path):
    def certify():
        return servers.certify(tmp_path)[1].read_text()
    (tmp_path / "first.pem").write_text(certify())
    stem = tmp_path / "IP:127.0.0.1"
    gateway = serve({"s": store(book("b", "Common"))},
                    tls={"certificate": f"{stem}.pem", "key": f"{stem}.key"})

    def link(trusted):
        return Reply(gateway.request("POST", "/sru", data=envelope(SEARCH.format("")),
                                     verify=trusted)).hits[0].link
    assert link(tmp_path / "first.pem").startswith("https://127.0.0.1:")
    (tmp_path / "IP:127.0.0.1.key").write_text("damaged")
    assert "cannot be used" in gateway.reload() and link(tmp_path / "first.pem")
    (tmp_path / "second.pem").write_text(certify())
    gateway.reload()
    assert link(tmp_path / "second.pem")
    with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"):
        link(tmp_path / "first.pem")
