"""Harvesting through a proxy."""

import json
import shutil
from base64 import b64encode
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from support import oai, sru
from support.gateway import ENVIRONMENT, srugate
from support.servers import Tinyproxy, certify

ANSWER = oai.repository(lambda _: oai.page([oai.entry("a", "A")]))


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    if not shutil.which("tinyproxy"):
        pytest.skip("tinyproxy is not installed")
    folder = tmp_path_factory.mktemp("proxy")
    context, certificate = certify(folder)
    with ExitStack() as stack:
        plain, secure, forbidden = (stack.enter_context(sru.Scripted(answer=ANSWER, tls=tls))
                                    for tls in (None, context, context))
        proxy = stack.enter_context(Tinyproxy(folder, "joe", "hush", secure.server_address[1]))
        yield SimpleNamespace(plain=plain, secure=secure, forbidden=forbidden, proxy=proxy,
                              ca_file=str(certificate), url=f"http://joe:hush@{proxy.address}")


def came_through_proxy(server):
    headers = server.requests[-1]["headers"]
    assert "Proxy-Authorization" not in headers
    return "tinyproxy" in headers.get("Via", "")


def test_http_goes_through_the_proxy_whatever_the_environment_says(servers, harvest, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "no_proxy", "*")
    harvest.configure({"url": servers.plain.url, "proxy": servers.url})
    assert "1 new" in harvest().out and came_through_proxy(servers.plain)


def test_the_proxy_of_the_environment_is_not_used(servers, harvest, monkeypatch):
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delitem(ENVIRONMENT, name, raising=False)
    for name in "http_proxy", "all_proxy":
        monkeypatch.setitem(ENVIRONMENT, name, servers.url)
    assert "1 new" in harvest.configure(servers.plain.url)().out
    assert not came_through_proxy(servers.plain)


def test_https_goes_through_a_tunnel_and_is_still_verified(servers, harvest, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "PROXY_PASSWORD", "hush")
    origin = {"url": servers.secure.url, "proxy": {
        "url": servers.proxy.address, "user": "joe", "password": {"env": "PROXY_PASSWORD"}}}
    assert "its certificate" in harvest.configure(origin)(status=1).err
    assert "1 new" in harvest.configure({**origin, "ca-file": servers.ca_file})().out
    assert f"CONNECT 127.0.0.1:{servers.secure.server_address[1]}" in servers.proxy.log.read_text()
    assert "Proxy-Authorization" not in servers.secure.requests[-1]["headers"]


def test_a_stores_proxy_is_for_each_origin_that_does_not_say_none(servers, harvest, scripted_sru):
    direct = scripted_sru(answer=ANSWER)
    harvest.config.write_text(json.dumps({"sources": {"s": {
        "url": harvest.url, "harvest": [servers.plain.url, {"url": direct.url, "proxy": "none"}],
        "proxy": servers.url}}}))
    harvest()
    assert came_through_proxy(servers.plain) and not came_through_proxy(direct)


def test_a_proxy_may_itself_be_https_and_its_password_may_have_any_sign(
        harvest, scripted_sru, closed_port, tmp_path):
    context, certificate = certify(tmp_path)
    proxy = scripted_sru(answer=ANSWER, tls=context)
    harvest.configure({"url": f"http://127.0.0.1:{closed_port}/oai", "ca-file": str(certificate),
                       "proxy": f"https://joe:a%40%2541:b@127.0.0.1:{proxy.server_address[1]}/"})
    assert "1 new" in harvest().out
    assert proxy.requests[-1]["headers"]["Proxy-Authorization"] == (
        "Basic " + b64encode(b"joe:a@%41:b").decode())


def test_a_failure_names_the_proxy_and_not_its_password(servers, harvest, closed_port):
    address, asked_before = servers.proxy.address, len(servers.secure.requests)
    for server, proxy, cause in [
            (servers.plain, address, "the proxy needs a user"),
            (servers.secure, f"http://joe:hush2@{address}", "the proxy needs a user"),
            (servers.forbidden, servers.url, "the proxy does not allow"),
            (servers.secure, f"http://joe:hush@127.0.0.1:{closed_port}", "cannot be reached")]:
        harvest.configure({"url": server.url, "proxy": proxy, "ca-file": servers.ca_file,
                           "retries": int(str(closed_port) not in proxy)})
        message = harvest(status=1).err
        assert cause in message and "hush" not in message and "trying again" not in message
    assert len(servers.secure.requests) == asked_before and servers.forbidden.requests == []


def test_a_password_that_a_reply_repeats_is_hidden(servers, harvest, scripted_sru):
    server = scripted_sru(answer=oai.repository(
        lambda _: oai.reply('<error code="badArgument">joe:hush</error>')))
    assert "joe:***" in harvest.configure({"url": server.url, "proxy": servers.url})(status=1).err
    assert b"hush" not in (harvest.config.parent / "harvested.db").read_bytes()


@pytest.mark.parametrize("proxy, cause", [
    ("http://joe:hush@127.0.0.1", "expected an address"),
    ("http://joe:1/hush@127.0.0.1:1", "expected an address"),
    ("socks5://joe:hush@127.0.0.1:1", "expected an address"),
    ({"user": "joe", "password": "hush"}, "needs a url"),
    ({"url": "127.0.0.1:1", "password": "hush"}, "needs a user")])
def test_a_wrong_proxy_is_reported_without_its_password(harvest, proxy, cause):
    harvest.configure({"url": "http://127.0.0.1:1/oai", "proxy": proxy})
    message = srugate("check", "-c", harvest.config, status=1).err
    assert cause in message and "hush" not in message
