"""A reader's list stays the same list, and a full view names every holder."""

import pytest
from lxml import html
from selenium.webdriver.common.keys import Keys

from support import PATIENCE, servers
from support.gateway import Gateway, srugate
from support.marc import book, numbered, write_marc
from support.users import BROWSER, users
from support.z3950 import SEARCH, refusal, search_response

PLAGUE = ["Bílá nemoc :$bdrama o třech aktech", "100 1  $aČapek, Karel", "300    $a120 s."]
COPIES = ["952    $aMain$oOUT 1$q2031-01-05", "952    $aMain$oIN 2$70"]
FAILURE = search_response(0, False, refusal(2))


@pytest.fixture
def serve(serve):
    """A look-up must not run out of time on a busy machine."""
    return lambda sources, **rest: serve(sources, linking={"timeout": PATIENCE}, **rest)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """Only the city's record of the play has a subject, so only it is found by that."""
    folder = tmp_path_factory.mktemp("libraries")
    town = write_marc(folder / "town.mrc", [
        book("t1", *PLAGUE, year="1937"), book("t2", *PLAGUE, "250    $a2. vyd.", year="1948"),
        book("t3", "Salt marshes", "020    $a0306406152", year="2001")])
    srugate("load", folder / "city.db", write_marc(folder / "city.mrc", [
        book("c1", *PLAGUE, "650  0 $aEpidemics", *COPIES, year="1937"),
        book("c2", "The salt marshes of Europe", "020    $a9780306406157", "650  0 $aWetlands",
             year="2001"),
        book("c3", "Bílá nemoc", "100 1  $aNovák, Jan", "650  0 $aStudies", year="1937")]))
    with servers.Zebra(folder / "index", books=town) as zebra:
        yield {"city": {"url": f"sqlite:{folder}/city.db", "title": "City Library"},
               "town": {"url": zebra.url("books"), "title": "Town Library"}}


def link(document, text):
    return document.xpath("//a[starts-with(normalize-space(), $text)]/@href", text=text)[0]


def titles(document):
    return document.xpath("//ol/li/h2/a/text()")


def first_hit(gateway, address):
    return gateway.page(gateway.page(address).xpath("//ol/li/h2/a/@href")[0])


def holders(document):
    return document.xpath("//ul[@class='services']/li/bdi/text()")


def doubts(document):
    return [each.text_content() for each in document.find_class("unsure")]


def test_a_full_view_names_holders_that_the_query_has_not_found(serve, libraries):
    gateway = serve(libraries)
    both = ["City Library", "Town Library"]
    for address, expected in [("/?query=epidemics", both), ("/?query=wetlands", both),
                              ("/?query=epidemics&db=city", both),
                              ("/?query=studies", ["City Library"]),
                              ("/?query=nemoc&from=1948", ["Town Library"])]:
        view = first_hit(gateway, address)
        assert (holders(view), doubts(view)) == (expected, []), address


def test_a_full_view_says_who_did_not_answer(serve, libraries, closed_port):
    down = {"url": f"z3950://127.0.0.1:{closed_port}/books", "title": "Village Library"}
    view = first_hit(serve({**libraries, "village": down}), "/?query=epidemics&db=city")
    assert holders(view) == ["City Library", "Town Library"]
    assert doubts(view) == ["Village Library did not answer, and may have it too."]


def test_a_full_view_says_who_has_too_many_alike(serve, store):
    reports = [book(f"r{n}", "Report", f"100 1  $aAuthor{n}, A.") for n in range(60)]
    gateway = serve({"a": store(book("a", "Report", "650  0 $aPeat")), "b": store(*reports)})
    assert doubts(first_hit(gateway, "/?query=peat")) == [
        "b could not be searched for it, and may have it too."]


def test_a_full_view_finds_what_a_catalogue_has_indexed_otherwise(serve, store, tmp_path):
    """Zebra indexes no $p, finds "19uu" by no year, and has accents apart from letters."""
    extent = "300    $a120 p."
    alike = {"part": ("Wage survey.$pVermont", "2000", "100 1  $aRoe, Ann"),
             "year": ("Thinning", "19uu", "110 2  $aForest Service", extent, "260    $c[1900?]"),
             "blank": ("Masks", "    ", "110 2  $aHealth Service", "260    $c2020"),
             "name": ("E\u0301te\u0301", "2000", "100 1  $aKim, Tong"),
             "accent": ("Ve\u0301cu de guerre", "2000", "100 1  $aMu\u0308ller, Eva")}
    copies = [book("word", "Pande\u0301mie", "100 1  $aRoe, Ann"), book("bare", "Report")]

    def records(prefix):
        return [*copies, *(book(prefix + id, title, *fields, year=year)
                           for id, (title, year, *fields) in alike.items())]
    file = write_marc(tmp_path / "b.mrc", records("other-"))
    with servers.Zebra(tmp_path / "index", books=file) as zebra:
        gateway = serve({"a": store(*records("")), "b": zebra.url("books")})
        for id in *alike, "word", "bare":
            view = gateway.page(f"/record?source=a&id={id}")
            assert (holders(view), doubts(view)) == (["a", "b"], []), id


def test_a_full_view_says_who_has_a_record_that_says_too_little(serve, store):
    gateway = serve({"a": store(book("a", "Mananay", "650  0 $aPeat")),
                     "b": store(book("b", "Mananay")),
                     "c": store(book("c", "Mananay", year="1950"))})
    view = first_hit(gateway, "/?query=peat")
    assert holders(view) == ["a"]
    assert doubts(view) == ["b has a similar record, and may have it too."]


def test_a_full_view_names_no_closed_source(serve, libraries):
    sources = {**libraries, "town": {**libraries["town"], "allow": ["staff"]}}
    gateway = serve(sources, groups={"staff": {"networks": ["127.0.0.9"]}})
    assert "Town" not in first_hit(gateway, "/?query=epidemics").text_content()


def test_a_list_says_when_its_holders_are_those_so_far(serve, store, zebra, libraries):
    gateway = serve({**libraries, "many": zebra.url("many"), "s": store(*numbered("s", 30))})
    assert gateway.page("/?query=common").find_class("so-far")
    assert not gateway.page("/?query=nemoc").find_class("so-far")


def test_a_shelf_mark_stands_beside_its_own_status(serve, libraries):
    gateway = serve(libraries)
    holder, = gateway.page("/?query=epidemics").xpath("//ul[@class='holders']/li")
    assert holder.text_content() == "City Library IN 2 available"


def test_a_list_outlasts_its_sources_recovery_and_newer_searches(serve, store, scripted):
    late = scripted(numbered("a", 30))
    late.faults[SEARCH] = ["hang"]
    gateway = serve({"late": {"url": late.url(), "timeout": "3s"},
                     "s": store(*numbered("s", 25))})
    first = gateway.page("/?query=common&sort=title")
    second = gateway.page(link(first, "Next"))
    view = gateway.page(link(second, titles(second)[2]))
    assert doubts(view) == ["late did not answer, and may have it too."]
    assert link(view, "Back").endswith("#hit-13")
    assert titles(gateway.page(link(view, "Back"))) == titles(second)
    assert late.count(SEARCH) == 1

    again = gateway.page(link(first, "Search again"))
    assert titles(again) != titles(first) and not again.find_class("again")
    searches = late.count(SEARCH)
    exported = gateway.request("GET", link(first, "RIS")).text.split("\r\n")
    assert [line[6:] for line in exported if line.startswith("TI")] == titles(first)
    assert titles(gateway.page(link(second, "Previous"))) == titles(first)
    czech = gateway.page(first.xpath("//a[@hreflang='cs']/@href")[0])
    assert titles(czech) == titles(first)
    assert late.count(SEARCH) == searches


def test_an_export_says_that_its_list_has_been_made_again(serve, store):
    gateway = serve({"s": store(*numbered("s", 25))})
    second = gateway.page(link(gateway.page("/?query=common"), "Next"))
    assert "made again" not in gateway.request("GET", link(second, "RIS")).text
    gateway.restart()
    assert "made again" in gateway.request("GET", link(second, "RIS")).text


def test_signing_in_keeps_the_list(serve, store, scripted):
    late = scripted(numbered("a", 30))
    late.faults[SEARCH] = [FAILURE]
    gateway = serve({"late": late.url(), "s": store(*numbered("s", 25))}, users=users())
    first = gateway.page("/?query=common&sort=title")
    asked = gateway.request("GET", link(first, "Sign in"), headers=BROWSER)
    form, = html.fromstring(asked.text).xpath("//main//form")
    reply = gateway.request("POST", form.action, headers=BROWSER, data={
        **dict(form.form_values()), "name": "staff", "password": "staff-password"})
    assert "Sign out" in reply.text
    assert titles(html.fromstring(reply.text)) == titles(first) and late.count(SEARCH) == 1


def test_a_library_outside_the_database_is_not_passed_over(serve, libraries):
    gateway = serve(libraries)
    for address in "/?query=nemoc&with-library=none", "/?query=nemoc&with-library=town&db=city":
        assert gateway.request("GET", address).status_code == 400
        assert gateway.request("GET", f"/export{address[1:]}&format=ris").status_code == 400
    by_form = gateway.page("/?query=nemoc&with-library=town&db=city&narrowed=nemoc")
    assert titles(by_form) and not by_form.find_class("filters")


def test_a_list_is_the_same_at_another_node(tmp_path, redis, store, scripted):
    late = scripted(numbered("a", 30))
    late.faults[SEARCH] = [FAILURE]
    sources = {"late": late.url(), "s": store(*numbered("s", 25))}
    with Gateway(tmp_path / "one", sources, redis=redis.address) as one, \
            Gateway(tmp_path / "two", sources, redis=redis.address) as two:
        first = one.page("/?query=common&sort=title")
        assert titles(two.page(link(first, "Page 1"))) == titles(first)


@pytest.mark.parametrize("width", [1200, 360])
def test_a_reader_keeps_choices_and_place_and_sees_hits_first(serve, store, browser, width):
    books = [book(f"b{n}", f"Peat {n:02}", f"100 1  $a{'Roe' if n % 4 else 'Doe'}, A.",
                  year=str(1950 + n)) for n in range(20)]
    empty = store(book("x", "Salt"))
    gateway = serve({"s": store(*books),
                     **{f"e{n}": {"url": empty, "title": f"Library {n} of the consortium"}
                        for n in range(12)}})
    browser.set_width(width, 640)
    browser.visit(gateway.base + "/?query=peat")
    assert browser.one("ol li").rect["y"] + browser.one("ol li").rect["height"] < 640
    assert browser.violations() == []

    browser.follow("Roe")
    browser.follow("Newest")
    browser.one(".search summary").click()
    browser.after(lambda: browser.one("[name=until]").send_keys("1965", Keys.ENTER))
    shown = browser.texts("ol h2")
    assert shown[:4] == ["Peat 15", "Peat 14", "Peat 13", "Peat 11"]

    browser.follow(shown[-1])
    browser.follow("Back to the results")
    assert browser.texts("ol h2") == shown and browser.texts(":target h2") == shown[-1:]
    assert browser.execute_script("return scrollY") > 0

    browser.one("#query").clear()
    browser.after(lambda: browser.one("#query").send_keys("12", Keys.ENTER))
    assert browser.texts("ol h2") == ["Peat 12"]


def test_a_reader_sees_who_holds_it_and_who_did_not_answer(serve, libraries, closed_port, browser):
    down = {"url": f"z3950://127.0.0.1:{closed_port}/books", "title": "Village Library"}
    gateway = serve({**libraries, "village": down})
    for width in 1200, 360:
        browser.set_width(width)
        browser.visit(gateway.base + "/?query=zebra")
        assert browser.texts(".count") == [
            "Nothing was found in the sources that answered. Village Library did not answer."]
        assert browser.violations() == []
        browser.visit(gateway.base + "/?query=epidemics")
        browser.follow("Bílá nemoc")
        assert browser.texts(".services > li > bdi") == ["City Library", "Town Library"]
        assert browser.texts(".unsure") == ["Village Library did not answer, and may have it too."]
        assert browser.violations() == []
