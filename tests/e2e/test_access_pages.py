"""What a person in a browser sees of signing in, of refusals and of the sources' state."""

import re
import subprocess
import time
from datetime import datetime

import pytest
from lxml import html
from selenium.webdriver.common.keys import Keys

from support import servers, z3950
from support.gateway import Gateway, srugate
from support.marc import book, numbered, write_marc
from support.users import BROWSER, login, users


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    srugate("load", folder / "open.db", write_marc(folder / "m", numbered("o", 25)))
    srugate("load", folder / "paid.db", write_marc(folder / "m", [book("p", "Arcane")]))
    with Gateway(folder, {"open": "sqlite:open.db",
                          "paid": {"url": "sqlite:paid.db", "allow": "staff"}},
                 users=users(), limits={"request-body": 20000},
                 describe={"allow": "staff"}) as server:
        yield server


def is_usable(browser):
    for width in 360, 1200:
        browser.set_width(width)
        assert browser.violations() == []
        assert browser.page_width() <= width
    return True


def test_a_reader_signs_in_from_a_list_cancels_and_signs_out(site, browser):
    def type_password(password):
        browser.after(lambda: browser.one("[name=password]").send_keys(password, Keys.ENTER))

    def place():
        return browser.current_url, browser.texts("ol h2")
    browser.visit(site.base + "/?query=common&sort=title&start=11")
    first_titles = browser.texts("ol h2")
    browser.follow("Sign in")
    browser.follow("Cancel")
    before = place()
    assert "start=11" in before[0] and before[1] == first_titles and len(first_titles) == 10

    browser.follow("Sign in")
    browser.one("[name=name]").send_keys("čtenář")
    type_password("wrong")
    assert "is wrong" in browser.one("[role=alert]").text and is_usable(browser)
    type_password("čtenář-password")
    assert place() == before and browser.texts(".top .user bdi") == ["čtenář"]
    assert browser.execute_script("return document.cookie") == ""

    browser.visit(site.base + "/no/such/page")
    assert browser.texts("h1") == ["There is no such page"] and is_usable(browser)
    browser.after(browser.one(".top .user button").click)
    assert browser.current_url == site.base + "/" and browser.texts(".top .user") == []

    browser.visit(site.base + "/?query=arcane&db=paid")
    assert browser.texts("h1") == ["Please sign in"] and is_usable(browser)
    browser.after(browser.one("main .button").click)
    browser.one("[name=name]").send_keys("staff")
    type_password("staff-password")
    assert browser.texts("ol h2") == ["Arcane"]
    browser.visit(site.base + "/sign-out")
    browser.after(browser.one("main button").click)
    assert browser.get_cookies() == []


def test_typing_outlasts_a_login(site, browser):
    browser.sign_in(site.base, "staff")
    browser.visit(site.base + "/describe")
    browser.one('[aria-label="Title 1"]').send_keys("Typed at length")
    browser.delete_cookie("srugate-login")
    browser.after(browser.one('button[value^="add:date"]').click)
    assert "sign in in another tab" in browser.one("main").text
    first = browser.current_window_handle
    browser.switch_to.new_window()
    browser.sign_in(site.base, "staff")
    browser.close()
    browser.switch_to.window(first)
    browser.after(browser.refresh)
    assert browser.one('[aria-label="Title 1"]').get_attribute("value") == "Typed at length"
    browser.delete_all_cookies()


def heading(reply):
    assert reply.headers["Content-Type"].startswith("text/html") and "limits:" not in reply.text
    page = html.fromstring(reply.text)
    assert page.findtext(".//main/p")
    return page.findtext(".//h1")


@pytest.mark.parametrize("method, path, options, status, line, words", [
    ("GET", "/?db=paid", {}, 401, "This is not open to everyone", "Please sign in"),
    ("GET", "/feed/paid", {}, 401, "This is not open to everyone", "Please sign in"),
    ("GET", "/", {"auth": ("staff", "x")}, 401, "The name or the password", "Please sign in"),
    ("GET", "/?db=paid", {"auth": login("guest")}, 403, "Your groups may not", "not open to you"),
    ("GET", "/%ff<b>?<b>", {}, 404, "There is nothing here", "no such page"),
    ("GET", "/assets/none.css", {}, 404, "There is no such file", "no such page"),
    ("POST", "/record", {}, 405, "The methods here are GET, HEAD", "could not be used"),
    ("POST", "/openurl", {"data": "x" * 20001}, 413, "The body is longer", "too much to send"),
    ("GET", "/feed?query=(", {}, 400, "", "could not be used")])
def test_a_browser_gets_a_page_where_a_program_gets_a_line(site, method, path, options, status,
                                                           line, words):
    for accept in "*/*", "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2":
        reply = site.request(method, path, headers={"Accept": accept}, **options)
        assert (reply.status_code, reply.text.count("\n")) == (status, 1)
        assert reply.text.startswith(line) and "text/plain" in reply.headers["Content-Type"]
        assert status != 401 or reply.headers["WWW-Authenticate"].startswith("Basic ")
    page = site.request(method, path, headers=BROWSER, **options)
    assert page.status_code == status and words in heading(page) and "<b>" not in page.text
    offers_basic = page.headers.get("WWW-Authenticate", "").startswith("Basic ")
    assert offers_basic == (status == 401 and "auth" in options)


def test_a_browser_is_told_to_wait_in_its_own_language(serve, store, connect, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "pl.po").write_text(
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
        'msgid "Please wait a minute"\nmsgstr "Poczekaj minutę"\n')
    subprocess.run(["msgfmt", "-o", tmp_path / "own/pl.mo", tmp_path / "pl.po"], check=True)
    gateway = serve({"s": store(book("b", "B"))}, templates=tmp_path / "own",
                    limits={"client-requests": 1, "client-connections": 3})
    polish = {**BROWSER, "Accept-Language": "pl"}
    replies = [gateway.request("GET", "/", headers=polish) for _ in "ab"]
    assert [each.status_code for each in replies] == [200, 429]
    assert heading(replies[1]) == "Poczekaj minutę" and int(replies[1].headers["Retry-After"])
    for _ in range(3):
        connect(gateway, source="127.0.0.2")
    reply = gateway.seen_from("127.0.0.2").request("GET", "/", headers=BROWSER)
    assert (reply.status_code, heading(reply)) == (503, "Please try again")


def states(gateway):
    found = gateway.request("GET", "/status", headers={"Accept": "application/json"}).json()
    return {each["name"]: each for each in found["sources"]}


def test_status_says_that_a_stopped_zebra_is_down(serve, stack, store, browser, tmp_path):
    zebra = stack.enter_context(
        servers.Zebra(tmp_path / "z", books=write_marc(tmp_path / "m", numbered("z", 2))))
    gateway = serve({"z": {"url": zebra.url("books"), "title": "National Library"},
                     "s": store(book("b", "B")), "idle": store(book("c", "C"))})
    assert {each["state"] for each in states(gateway).values()} == {"untried"}
    assert gateway.search("common", "z").total == 2 and gateway.search("b", "s").total == 1
    assert states(gateway)["z"].items() >= {"state": "up", "last_error": None}.items()

    zebra.stop()
    began = int(time.time())
    for word in "one", "two":
        gateway.search(word, "z")
    down = states(gateway)["z"]
    assert down["state"] == "down" and "refused" in down["last_error"]
    assert began <= datetime.fromisoformat(down["last_error_time"]).timestamp() <= time.time()
    browser.visit(gateway.base + "/status")
    assert browser.texts("h2 > bdi") == ["National Library", "s", "idle"]
    assert browser.texts("section strong") == [
        "It is down.", "It is up.", "It has not yet been tried."]
    error, = browser.texts(".fault")
    assert re.fullmatch(rf"Last error, \d+ \w+ ago \({down['last_error_time']}\): .*refused.*",
                        error)
    assert is_usable(browser)

    zebra.restart()
    gateway.search("three", "z")
    assert states(gateway)["z"].items() >= {"state": "up", "last_error": down["last_error"]}.items()


def test_a_refused_query_leaves_a_source_up(serve, scripted):
    target = scripted([])
    gateway = serve({"z": target.url()})
    for code, expected in (114, "up"), (2, "down"):
        target.faults[z3950.SEARCH] = [
            z3950.search_response(0, False, z3950.refusal(code))] * 9
        gateway.search(f"w{code}")
        found = states(gateway)["z"]
        assert (found["state"], bool(found["last_error"])) == (expected, expected == "down")
    assert "Temporary system error" in found["last_error"]
