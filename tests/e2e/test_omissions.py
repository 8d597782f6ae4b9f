"""What was closed stays closed when a line is removed, or a proxy sends no header."""

import json
import os

import pytest

from support.gateway import srugate
from support.marc import book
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


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_a_restricted_file_is_as_restricted(serve, store, tmp_path, link):
    url = store(book("b", "B"))
    link(url[len("sqlite:"):], tmp_path / "link.db")
    gateway = serve({"s": {"url": url, "allow": "staff"}, "link": f"sqlite:{tmp_path}/link.db"})
    assert status(gateway, "/opensearch/link") == 403
