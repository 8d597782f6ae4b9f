"""What was closed stays closed when a line is removed, or a proxy sends no header."""

import json
import os

import pytest

from support.gateway import srugate
from support.harvester import Harvester, make_like_first_release
from support.marc import book
from support.oai import entry, page, repository
from support.users import login, users

PUBLIC_URL = {"public_url": "https://search.example.org"}
PROXIES = {"proxies": ["127.0.0.1"]}


def status(gateway, path, user=None, **headers):
    return gateway.request("GET", path, auth=user and login(user), headers=headers).status_code


def check(folder, status, **config):
    (folder / "c.yaml").write_text(json.dumps(config))
    return srugate("check", "-c", folder / "c.yaml", status=status).err


@pytest.mark.parametrize("proxy", [PUBLIC_URL, PROXIES, {"proxies": ["192.0.2.1"]}])
def test_behind_a_proxy_loopback_is_no_monitor(serve, store, proxy):
    gateway = serve({"s": store(book("b", "B"))}, users=users(), monitors=["ops"], **proxy)
    for path in "/status", "/metrics":
        assert [status(gateway, path, user) for user in (None, "staff", "čtenář")] == [
            401, 403, 200]


@pytest.mark.parametrize("proxy", [PUBLIC_URL, PROXIES, {**PUBLIC_URL, **PROXIES}])
def test_a_proxys_own_address_gives_its_clients_no_rights(serve, store, proxy):
    near = {**users()["guest"], "networks": "127.0.0.0/8"}
    gateway = serve({"s": {"url": store(book("b", "B")), "allow": "campus"}}, monitors="campus",
                    users={"guest": near}, groups={"campus": ["127.0.0.0/8", "192.0.2.7"]})
    ways = [("/opensearch/s", None), ("/status", None), ("/sign-in", "guest")]
    assert [gateway.request("HEAD", path, auth=user and login(user), allow_redirects=False)
            .status_code for path, user in ways] == [200, 200, 303]
    gateway.reload(**proxy)
    assert [status(gateway, *way) for way in ways] == [401] * 3
    assert status(gateway, "/opensearch/s", **{"X-Forwarded-For": "192.0.2.7"}) == (
        200 if "proxies" in proxy else 401)


def test_monitors_see_only_the_sources_that_they_may_use(serve, store, sqlite):
    table = sqlite.new()
    table.create("t", {"id": "integer", "title": "text"}, [(1, "Row")])
    gateway = serve({
        "arcane": table.source("t", fields={"title": "title"}, allow="staff"),
        "mirror": {"url": store(book("b", "B")), "harvest": "arcane", "allow": "everyone"}},
        users=users())
    table.run("DROP TABLE t; CREATE TABLE t(id, arcane);")
    srugate("harvest", "-c", gateway.config, status=1)
    for path in "/status", "/metrics":
        assert "arcane" in gateway.request("GET", path, auth=login("staff")).text
        shown = gateway.request("GET", path).text
        assert "mirror" in shown and "arcane" not in shown


@pytest.mark.parametrize("open_one", [["s"], {"sources": ["s"], "allow": ["staff", "everyone"]}])
def test_a_source_in_a_restricted_and_an_open_database_needs_its_own_allow(
        store, tmp_path, open_one):
    url = store(book("b", "B"))
    databases = {"inner": {"sources": ["s"], "allow": "staff"}, "outer": open_one}
    said = check(tmp_path, 1, sources={"s": url}, databases=databases)
    assert 'source "s" is in the restricted database "inner"' in said and "own allow" in said
    assert "own allow" in srugate("serve", "-c", tmp_path / "c.yaml", status=1).err
    check(tmp_path, 0, sources={"s": {"url": url, "allow": "everyone"}}, databases=databases)


@pytest.mark.parametrize("allow", [None, "", [None], [""], " ", {}])
def test_an_allow_without_a_value_is_an_error(store, tmp_path, allow):
    assert "allow" in check(tmp_path, 1, sources={"s": {"url": store(book("b", "B")),
                                                        "allow": allow}})


@pytest.mark.parametrize("allow", [[], ["stuff"]])
def test_an_empty_list_or_an_unknown_group_admits_nobody(serve, store, allow):
    url = store(book("b", "B"))
    gateway = serve({"own": {"url": url, "allow": allow}, "member": store(book("c", "C"))},
                    databases={"d": {"sources": ["member"], "allow": allow}}, users=users())
    assert {status(gateway, f"/opensearch/{name}", "staff")
            for name in ("own", "member", "d")} == {403}


def allowing(url, own=None, database=None, top=None):
    """A config for one source, with an `allow` at each level that is given."""
    def allow(groups):
        return {"allow": groups} if groups is not None else {}
    return {"sources": {"s": {"url": url, **allow(own)}}, "users": users(), **allow(top),
            "databases": {"d": {"sources": ["s"], **allow(database)}}}


@pytest.mark.parametrize("before, after, for_anyone, for_staff", [
    ({"own": "staff"}, {}, 401, 403),
    ({"database": "staff"}, {}, 401, 403),
    ({"top": "staff"}, {}, 401, 403),
    ({"own": "ops", "top": "staff"}, {"top": "staff"}, 401, 403),
    ({"own": "staff", "database": "everyone"}, {"database": "everyone"}, 401, 403),
    ({"own": "ops", "database": "staff"}, {"database": "staff"}, 401, 403),
    ({"own": []}, {}, 401, 403),
    ({"own": "staff"}, {"database": "staff"}, 401, 200),
    ({"own": "staff"}, {"top": "staff"}, 401, 200),
    ({"own": "staff"}, {"own": "everyone"}, 200, 200),
    ({"database": "staff"}, {"database": "everyone"}, 200, 200),
    ({"top": "staff"}, {"top": "everyone"}, 200, 200),
    ({"own": "everyone"}, {}, 200, 200)])
def test_removing_an_allow_opens_no_source(serve, scripted, before, after, for_anyone, for_staff):
    url = scripted([]).url("a")
    gateway = serve(**allowing(url, **before))
    gateway.settings.pop("allow", None)
    gateway.configure(**allowing(url, **after))
    said = srugate("check", "-c", gateway.config).err
    assert ("the allow: that restricted it is gone" in said) == (for_staff == 403)
    for start_again in gateway.reload, gateway.restart, gateway.restart:
        start_again()
        assert [status(gateway, "/opensearch/s", user) for user in (None, "staff")] == [
            for_anyone, for_staff]


def test_a_restricted_address_stays_closed_under_another_name(serve, scripted):
    target = scripted([])
    gateway = serve({"open": target.url("a"), "s": {"url": target.url("b"), "allow": "staff"}})
    for name in "renamed", "open":
        gateway.reload(sources={name: target.url("b"), "new": target.url("c")})
        assert [status(gateway, f"/opensearch/{each}") for each in (name, "new")] == [403, 200]


def test_a_source_that_was_opened_on_purpose_needs_no_allow_afterwards(serve, scripted):
    url = scripted([]).url("a")
    gateway = serve(**allowing(url, own="staff"))
    for own, expected in (None, 401), ("everyone", 200), (None, 200):
        gateway.reload(**allowing(url, own=own))
        assert status(gateway, "/opensearch/s") == expected


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_a_restricted_file_is_as_restricted(serve, store, tmp_path, link):
    url = store(book("b", "B"))
    link(url[len("sqlite:"):], tmp_path / "link.db")
    gateway = serve({"s": {"url": url, "allow": "staff"}, "link": f"sqlite:{tmp_path}/link.db"})
    assert status(gateway, "/opensearch/link") == 403


def test_a_server_is_restricted_under_another_name_for_loopback(serve, scripted_sru):
    url, other = (scripted_sru(answer=lambda _: "").url for _ in range(2))
    gateway = serve({"s": {"url": url, "allow": "staff"}, "other": other,
                     "twin": url.replace("127.0.0.1", "LocalHost")})
    assert [status(gateway, f"/opensearch/{name}") for name in ("twin", "other")] == [403, 200]


def test_a_list_of_databases_is_as_restricted_as_each_of_them(serve, scripted):
    target = scripted([])
    gateway = serve({"a": {"url": target.url("a"), "allow": "staff"}, "twice": target.url("a+a"),
                     "both": target.url("b+A"), "b": target.url("b")})
    assert [status(gateway, f"/opensearch/{name}") for name in ("twice", "both", "b")] == [
        403, 403, 200]


def test_a_stores_own_table_is_as_restricted_as_the_store(serve, store):
    url = store(book("b", "B"))
    gateway = serve({"s": {"url": url, "allow": "staff"},
                     "t": {"url": url, "table": "records", "id": "id", "marc": "data"}})
    assert status(gateway, "/opensearch/t") == 403


def test_a_postgresql_store_is_restricted_under_every_spelling_of_its_address(serve, postgresql):
    database, other = postgresql.new(), postgresql.new()
    url, name = database.url, database.name
    spellings = {"a": url.replace("postgresql:", "postgres:") + "&connect_timeout=5",
                 "b": url.replace(f"/{name}?", f"/?dbname={name}&"),
                 "c": url.replace("owner@", "") + "&user=owner",
                 "d": url.replace("&port=5432", "")}
    gateway = serve({"s": {"url": url, "allow": "staff"}, "other": other.url, **spellings})
    assert [status(gateway, f"/opensearch/{each}") for each in [*spellings, "other"]] == [
        403, 403, 403, 403, 200]


def test_a_table_is_restricted_with_its_schema_and_so_is_its_mirror(serve, postgresql, tmp_path):
    database = postgresql.new()
    for name in "loans", "books":
        database.create(name, {"id": "integer", "title": "text"}, [(1, "Row")])

    def source(name, **rest):
        return database.source(name, fields={"title": "title"}, **rest)
    url = f"sqlite:{tmp_path}/mirror.db"
    gateway = serve({"s": source("loans", allow="staff"), "qualified": source("public.loans"),
                     "mirror": {"url": url, "harvest": "qualified"}, "copy": url,
                     "books": source("public.books")})
    assert [status(gateway, f"/opensearch/{name}")
            for name in ("qualified", "mirror", "copy", "books")] == [403, 403, 403, 200]


def test_an_sru_address_is_restricted_with_other_order_and_dot_segments(serve, scripted_sru):
    url = scripted_sru(answer=lambda _: "").url + "/db"
    gateway = serve({"s": {"url": url + "?x-a=1&x-b=2", "allow": "staff"},
                     "order": url + "?x-b=2&x-a=1", "dots": url + "/../db/.?x-a=1&x-b=2",
                     "other": url + "?x-a=2&x-b=1"})
    assert [status(gateway, f"/opensearch/{name}") for name in ("order", "dots", "other")] == [
        403, 403, 200]


def test_a_z3950_login_is_the_same_written_as_one_string(serve, scripted):
    url = scripted([]).url("a")
    gateway = serve({"s": {"url": url, "user": "lib", "password": "secret", "allow": "staff"},
                     "joined": {"url": url, "user": "lib/secret"},
                     "other": {"url": url, "user": "guest/guest"}})
    assert [status(gateway, f"/opensearch/{name}") for name in ("joined", "other")] == [403, 200]


WAYS = ["/sru/s?query=row", "/sru?query=row", "/sru/s?scanClause=title%3Da", "/feed?query=row",
        "/oai/s?verb=ListRecords&metadataPrefix=oai_dc", "/openurl?isbn=0306406152", "/?query=row",
        "/record?source=s&id=1", "/export?query=row&format=ris"]


def shows(gateway, user=None):
    """Whether the mirror's row is shown, which must be the same in every way."""
    seen = {way: "arcane" in gateway.request("GET", way, auth=user and login(user)).text.lower()
            for way in WAYS}
    assert len(set(seen.values())) == 1, seen
    return seen[WAYS[0]]


@pytest.fixture
def table(sqlite):
    made = sqlite.new()
    made.create("t", {"id": "integer", "title": "text", "isbn": "text"},
                [(1, "Arcane row", "0306406152")])
    return lambda **rest: made.source("t", fields={"title": "title", "identifier": "isbn"}, **rest)


@pytest.fixture
def mirror(tmp_path, table):
    """Mirrors a table with those settings, and gives the store's address."""
    def harvest(url=f"sqlite:{tmp_path}/mirror.db", **settings):
        Harvester(tmp_path, url).configure("t", t=table(**settings))()
        return url
    return harvest


def test_a_mirror_without_its_entry_is_closed_until_it_has_its_own_allow(
        serve, mirror, table, store_url):
    mirror(store_url, allow="staff")
    gateway = serve({"s": {"url": store_url, "harvest": "t"}, "t": table(allow="staff")},
                    users=users())
    assert (shows(gateway), shows(gateway, "staff")) == (False, True)
    for sources in {"s": store_url, "t": table(allow="staff")}, {"s": store_url}:
        gateway.reload(sources=sources)
        assert not shows(gateway) and status(gateway, "/feed/s?query=row", "staff") == 403
    assert 'source "s" is closed, since its records from source "t"' in gateway.log.read_text()
    gateway.reload(allow="everyone", databases={"d": {"sources": ["s"], "allow": "everyone"}})
    assert not shows(gateway)
    gateway.reload(sources={"s": {"url": store_url, "allow": "everyone"}})
    assert shows(gateway)


@pytest.mark.parametrize("of_table, of_mirror, of_all", [
    ({"allow": "staff"}, {}, {}), ({"allow": "staff"}, {"allow": "everyone"}, {}),
    ({}, {}, {"allow": "staff"})], ids=["table", "open mirror", "top level"])
def test_a_mirror_that_was_open_when_harvested_is_closed_when_its_lines_go(
        serve, mirror, table, of_table, of_mirror, of_all):
    url = mirror()
    gateway = serve({"s": {"url": url, "harvest": "t", **of_mirror}, "t": table(**of_table)},
                    **of_all)
    if of_mirror or of_all:
        srugate("harvest", "-c", gateway.config)
    gateway.settings.pop("allow", None)
    gateway.reload(sources={"s": url})
    assert not shows(gateway)


def test_a_store_that_was_restricted_is_closed_when_its_allow_goes(serve, scripted_sru, tmp_path):
    old, new = (scripted_sru(answer=repository(lambda _: page([
        entry("a", "Minutes of the board's closed meeting")]))) for _ in range(2))
    url = f"sqlite:{tmp_path}/s.db"
    gateway = serve({"s": {"url": url, "harvest": old.url, "allow": "staff"}})
    srugate("harvest", "-c", gateway.config)
    for server in old, new:
        Harvester(tmp_path, url).configure(server.url)()
        gateway.reload(sources={"s": {"url": url, "harvest": server.url}})
        assert status(gateway, "/feed/s?query=minutes") == 403


def test_a_mirror_of_the_first_release_is_closed_without_its_entry(
        serve, mirror, table, store_url):
    make_like_first_release(mirror(store_url))
    gateway = serve({"s": store_url})
    assert not shows(gateway) and "say who may use it" in gateway.log.read_text()
    gateway.reload(sources={"s": {"url": store_url, "harvest": "t"}, "t": table()})
    assert shows(gateway)


def records_of(url):
    """The store's own table of records, as a source."""
    return {"url": url, "table": "records" if url.startswith("sqlite:") else "srugate.records",
            "id": "id", "fields": {"title": "format"}}


def test_a_closed_store_is_closed_as_a_table_too(serve, mirror, table, store_url, tmp_path):
    raw = records_of(mirror(store_url))
    copy = {"url": f"sqlite:{tmp_path}/copy.db", "harvest": "raw"}
    gateway = serve({"s": {"url": store_url, "harvest": "t"}, "t": table(), "raw": raw})
    assert gateway.search("cql.allRecords=1", database="raw").total == 1
    for others in {"s": store_url}, {}:
        gateway.reload(sources={"raw": raw, "copy": copy, **others})
        assert [status(gateway, f"/opensearch/{name}") for name in ("raw", "copy")] == [403, 403]
    assert 'source "raw" is closed, since its records from source "t"' in gateway.log.read_text()
    gateway.reload(sources={"raw": {**raw, "allow": "everyone"}})
    assert gateway.search("cql.allRecords=1").total == 1


def test_a_closed_stores_table_that_was_unreachable_at_the_start_gives_nothing(
        serve, mirror, postgresql):
    database = postgresql.new()
    mirror(database.url)
    postgresql.run(f"ALTER DATABASE {database.name} ALLOW_CONNECTIONS false")
    gateway = serve({"raw": records_of(database.url)})
    postgresql.run(f"ALTER DATABASE {database.name} ALLOW_CONNECTIONS true")
    assert not gateway.search("cql.allRecords=1").hits
    assert "restricted records" in gateway.log.read_text()


def test_a_table_that_gave_no_records_closes_nothing(serve, store, sqlite, tmp_path):
    url = store(book("b", "Book"))
    missing = sqlite.new().source("missing", fields={"title": "title"})
    Harvester(tmp_path, url).configure("t", t=missing)(status=1)
    assert serve({"s": url}).found("book") == ["b"]


def test_a_mirror_that_is_moved_into_place_answers_nobody(serve, mirror, store):
    url = store(book("b", "B"))
    gateway = serve({"s": url}, users=users())
    os.rename(mirror()[len("sqlite:"):], url[len("sqlite:"):])
    assert "give the source an allow" in gateway.search("row").message
    assert not shows(gateway) and not shows(gateway, "staff")
    gateway.reload(sources={"s": {"url": url, "allow": "staff"}})
    assert (shows(gateway), shows(gateway, "staff")) == (False, True)


def test_a_restricted_store_that_was_unreachable_at_the_start_stays_closed(
        serve, mirror, postgresql):
    database = postgresql.new()
    mirror(database.url, allow="staff")
    postgresql.run(f"ALTER DATABASE {database.name} ALLOW_CONNECTIONS false")
    gateway = serve({"s": database.url})
    postgresql.run(f"ALTER DATABASE {database.name} ALLOW_CONNECTIONS true")
    assert "restricted records" in gateway.search("row").message and not shows(gateway)


def test_what_was_harvested_with_a_password_is_not_opened_to_the_world(
        serve, scripted_sru, tmp_path):
    server = scripted_sru(answer=repository(lambda _: page([entry("a", "Licensed")])))
    harvest = Harvester(tmp_path, f"sqlite:{tmp_path}/s.db")
    harvest.configure({"url": server.url, "user": "library", "password": "swordfish"})()
    gateway = serve({"s": harvest.url})
    assert status(gateway, "/feed/s?query=licensed") == 403
    gateway.reload(sources={"s": {"url": harvest.url, "allow": "everyone"}})
    assert gateway.found("licensed") == ["a"]
