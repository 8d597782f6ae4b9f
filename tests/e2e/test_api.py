"""The JSON API. `Api` checks every reply against /api/openapi.json."""

import json
import os
import re
import subprocess

import jsonschema
import pytest
from lxml import etree, html

from support import PATIENCE, ROOT, servers, wait_until
from support.api import Api, ids
from support.gateway import Gateway, get, srugate
from support.marc import SLIM, book, numbered, write_marc
from support.ports import Port
from support.users import BROWSER, login, users

PLAGUE = ["Bílá nemoc :$bdrama o třech aktech", "100 1  $aČapek, Karel", "300    $a120 s."]
NEWTS = ["Válka s mloky", "100 1  $aČapek, Karel", "650  0 $aNewts & <salamanders>"]
PORTAL = "https://portal.example"
DIAGNOSTIC = "info:srw/diagnostic/1/"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A store and a Zebra that share a book, a source for staff, and two that are down."""
    folder = tmp_path_factory.mktemp("api")
    town = write_marc(folder / "town.mrc", [
        book("t1", *PLAGUE, year="1937"), book("t2", *PLAGUE, "250    $a2. vyd.", year="1948"),
        book("t3", "Krakatit", "100 1  $aČapek, Karel", year="1924"), *numbered("z", 45)])
    srugate("load", folder / "city.db", write_marc(folder / "city.mrc", [
        book("c1", *PLAGUE, "650  0 $aEpidemics", "952    $aMain$oIN 2$70", year="1937"),
        book("c2", *NEWTS, year="1936"), book("书/1 &", "红楼梦", "100 1  $a曹雪芹", year="1982"),
        *numbered("s", 12),
        *(book(f"b{n}", f"Bulky {n}", *(f"520    $a{x * 9000}" for x in "xyz"))
          for n in range(40))]))
    srugate("load", folder / "paid.db", write_marc(folder / "paid.mrc", [
        book("p1", *NEWTS, "500    $aArcane", year="1936")]))
    with servers.Zebra(folder / "index", books=town) as zebra, Port() as closed, Port() as other:
        sources = {"city": "sqlite:city.db", "town": zebra.url("books"),
                   "paid": {"url": "sqlite:paid.db", "allow": ["staff"]},
                   "down": {"url": f"z3950://127.0.0.1:{closed.number}/x", "allow": ["ops"]},
                   "spare": {"url": f"z3950://127.0.0.1:{other.number}/x", "allow": ["guests"],
                             "optional": True}}
        with Gateway(folder, sources, users=users(), databases={"čtení": ["city", "town"]},
                     cors=[PORTAL], linking={"timeout": PATIENCE},
                     limits={"page-size": 50}) as server:
            yield server


@pytest.fixture(scope="module")
def api(site):
    return Api(site)


@pytest.fixture(scope="module")
def staff(site):
    return Api(site, auth=login("staff"))


@pytest.fixture(scope="module")
def troubled(site):
    """For this user alone, the sources include the one that is down."""
    return Api(site, auth=login("čtenář"))


def holders(record):
    return {each["name"]: each["id"] for each in record["sources"]}


def test_a_search_gives_works_with_their_editions_holders_and_copies(api):
    page = api.search("bila nemoc")
    assert (page["total"], page["hits"], page["precision"], page["complete"]) == (
        1, 2, "exact", True)
    assert {each["name"]: each["hits"] for each in page["sources"]} == {"city": 1, "town": 2}
    work = page["records"][0]["work"]
    first, second = sorted(work["editions"], key=lambda each: each["dc"]["date"])
    assert (work["count"], holders(first), holders(second)) == (
        2, {"city": "c1", "town": "t1"}, {"town": "t2"})
    assert first["dc"]["title"] == ["Bílá nemoc : drama o třech aktech"]
    assert [copy["callNumber"] for each in first["sources"]
            for copy in each.get("holdings", [])] == ["IN 2"]
    editions = api.ask(page["links"]["self"] + "&work=" + work["id"])
    assert ids(editions) == ids({"records": work["editions"]})


def test_chinese_is_found_and_written_as_it_is(site, api):
    assert ids(api.search("紅樓夢", db="čtení")) == ["书/1 &"]
    assert '"红楼梦"' in site.request("GET", "/api/search?creator=曹雪芹").content.decode()


@pytest.mark.parametrize("parameters", [
    "query=capek", "query=capek&group=none&sort=oldest", "query=common&start=11",
    "creator=čapek&until=1936", "query=capek&with-library=town", "query=capek&with-date=1937",
    "query=mlokyy", "cql=title%3Dkrakatit or title%3Dmloky sortBy date", "query=capek&db=city"])
def test_the_page_the_export_and_the_api_give_one_list(site, api, parameters):
    records = api.ask("/api/search?" + parameters)["records"]
    shown = site.page("/?" + parameters)
    exported = etree.fromstring(site.request("GET", "/export?format=marcxml&" + parameters).content)
    assert [each["dc"]["title"][0] for each in records] == shown.xpath("//ol/li/h2/a/text()") != []
    assert ids({"records": records}) == [
        each.text for each in exported.iterfind(f".//{SLIM}controlfield[@tag='001']")]


def test_the_records_are_those_of_the_command_and_of_sru(site, api):
    page = api.search(cql="capek", db="čtení")
    printed = json.loads(srugate("search", "-c", site.config, "-s", "čtení", "-f", "json",
                                 "--group", "works", "capek").out)
    for each in page["sources"] + printed["sources"]:
        del each["ms"]
    assert {key: page[key] for key in printed} == printed
    assert ids(api.search(cql="common", group="none", count=50)) == site.search(
        "common", count=50).ids


def test_cql_is_never_taken_for_words(api):
    assert api.search("(krakatit")["total"] == 1
    assert api.search(cql="(krakatit", status=400)["type"] == DIAGNOSTIC + "13"


@pytest.mark.parametrize("query", [
    "capek\nsortby date", '(capek)sortBy date/sort.missingValue="1900"',
    r'capek or "a \" sortBy b" sortBy date'])
def test_a_sorted_query_can_be_narrowed(api, query):
    assert ids(api.search(cql=query, with_library="town", until=1940)) == ["t3", "t1"]


def test_a_long_query_can_be_posted(api):
    assert ids(api.ask("/api/search", method="POST", data={"query": "válka"})) == ["c2"]
    api.ask("/api/search", 415, "POST", json={"query": "válka"})


def test_the_links_lead_through_one_list_without_gap_or_repeat(api):
    pages = list(api.pages("common", count=7))
    found = [id for page in pages for id in ids(page)]
    assert len(found) == len(set(found)) == pages[-1]["total"] == 57
    assert [each["position"] for page in pages for each in page["records"]] == list(range(1, 58))
    assert not any(page["rerun"] for page in pages) and "previous" not in pages[0]["links"]
    assert ids(api.ask(pages[1]["links"]["previous"])) == found[:7]
    assert ids(api.ask(pages[2]["links"]["self"])) == found[14:21]
    largest = api.search("common", count=10 ** 30)
    assert ids(largest) == found[:50] and ids(api.ask(largest["links"]["next"])) == found[50:]
    counted = api.search("common", count=0)
    assert (counted["total"], counted["records"], list(counted["links"])) == (57, [], ["self"])


def test_a_list_that_is_gone_is_said_to_be_made_again(api):
    """Another of the portal's readers has a list for the same words, which is not this reader's."""
    link = api.search("common", count=5)["links"]["next"]
    for _ in range(2):
        page = api.ask(re.sub(r"list=\w+", "list=gone", link))
        assert page["rerun"] and api.headers["Srugate-Rerun"] == "true"
    assert not api.ask(page["links"]["next"])["rerun"]


def test_the_first_page_of_works_does_not_fetch_every_record(api):
    page = api.search("common", db="town", count=3, sort="relevance")
    assert [each["work"]["complete"] for each in page["records"]] == [False] * 3


def test_a_large_reply_is_sent_in_parts(api):
    page = api.search("bulky", count=40, group="none")
    assert api.headers["Transfer-Encoding"] == "chunked"
    assert sorted(ids(page)) == sorted(f"b{n}" for n in range(40))


def test_each_facet_value_leads_to_the_hits_that_it_counts(api):
    facets = api.search("capek", group="none")["facets"]
    counts = {name: {each["value"]: each["count"] for each in facet["values"]}
              for name, facet in facets.items()}
    assert counts["library"] == {"town": 3, "city": 2} and counts["creator"] == {"Čapek, Karel": 4}
    assert counts["subject"] == {"Epidemics": 1, "Newts & <salamanders>": 1}
    assert counts["availability"] == {"on-shelf": 1}
    for name, facet in facets.items():
        for each in facet["values"]:
            narrowed = api.ask(each["link"])
            assert narrowed["total"] == each["count"] and name not in narrowed["facets"]
    assert ids(api.search("capek", **{facets["date"]["parameter"]: "1924"})) == ["t3"]
    assert len(api.search("capek", facets=1)["facets"]["date"]["values"]) == 1
    assert "facets" not in api.search("capek", facets=0)


def test_a_correction_is_applied_named_and_kept_on_later_pages(api):
    page = api.search("commmon", count=5)
    assert page["correction"].items() >= {"applied": True, "words": "common"}.items()
    second = api.ask(page["links"]["next"])
    assert ids(page) + ids(second) == ids(api.search("common"))
    for typed in api.ask(page["links"]["uncorrected"]), api.search("commmon", correct="no"):
        assert typed["total"] == 0 and "correction" not in typed


def test_while_an_optional_source_is_down_a_correction_is_only_suggested(site):
    guest = Api(site, auth=login("guest"))
    page = guest.search("mlokyy")
    assert (page["total"], page["complete"], page["correction"]["applied"]) == (0, False, False)
    assert ids(guest.ask(page["links"]["corrected"])) == ["c2"]


def test_a_source_that_is_down_is_named_and_never_counts_as_no_hits(troubled):
    page = troubled.search("krakatit")
    assert (ids(page), page["complete"], page["precision"]) == (["t3"], False, "minimum")
    assert troubled.headers["Srugate-Incomplete"].startswith("down=")
    for reply in page, troubled.search("zzyzx", status=503):
        down, = (each for each in reply["sources"] if each["state"] != "ok")
        assert down["name"] == "down" and down["message"] and "hits" not in down


def test_a_record_comes_with_every_holder_that_the_caller_may_know(api, staff):
    assert holders(api.search("epidemics")["records"][0]) == {"city": "c1"}
    for source, id in ("city", "c1"), ("town", "t1"):
        record = api.ask(f"/api/record?source={source}&id={id}")
        assert holders(record) == {"city": "c1", "town": "t1"}
        assert (record["dc"]["date"], record["complete"], record["unsure"]) == (["1937"], True, [])
    assert holders(api.ask("/api/record?source=city&id=c2")) == {"city": "c2"}
    assert holders(staff.ask("/api/record?source=city&id=c2")) == {"city": "c2", "paid": "p1"}
    record = api.ask("/api/record", params={"source": "city", "id": "书/1 &"})
    assert record["dc"]["title"] == ["红楼梦"]


def test_a_record_names_who_did_not_answer(troubled):
    record = troubled.ask("/api/record?source=town&id=t3")
    assert (record["complete"], record["unsure"]) == (
        False, [{"name": "down", "reason": "unanswered"}])
    assert troubled.headers["Cache-Control"].startswith("no-store")
    troubled.ask("/api/record?source=down&id=1", 503)


@pytest.mark.parametrize("address, status, diagnostic, parameter", [
    ("/api/search", 400, 7, "query"), ("/api/search?query=a&titel=b", 400, 8, "titel"),
    ("/api/search?query=a&start=0", 400, 6, "start"), ("/api/search?query=%FF", 400, 6, "query"),
    ("/api/search?query=a&count=-1", 400, 6, "count"), ("/api/search?query=a&cql=b", 400, 6, "cql"),
    ("/api/search?query=a&sort=year", 400, 6, "sort"), ("/api/search?cql=x.y%3Da", 400, 15, None),
    ("/api/search?query=a&with-library=paid", 400, 6, "with-library"),
    ("/api/search?query=capek&start=99", 400, 61, None),
    ("/api/search?query=a&db=%22%0A书", 404, 235, None),
    ("/api/record?source=city", 400, 7, "id"), ("/api/record?source=čtení&id=c1", 404, 235, None),
    ("/api/record?source=city&id=c*", 404, None, None),
    ("/api/record?source=town&id=t9", 404, None, None),
    ("/api/record?source=paid&id=p1", 401, None, None),
    ("/api", 404, None, None), ("/api/%FF/x", 404, None, None),
    ("/api/search?query=a&db=paid", 401, None, None)])
def test_an_error_is_a_problem_document_even_for_a_browser(api, address, status, diagnostic,
                                                           parameter):
    problem = api.ask(address, status, headers=BROWSER)
    assert problem["type"] == (f"{DIAGNOSTIC}{diagnostic}" if diagnostic else "about:blank")
    assert problem.get("parameter") == parameter


@pytest.mark.parametrize("parameters, advice", [
    ("with-library=x", "the name of one of"), ("with-heading=x", "a heading of the subject"),
    ("db=city&without=city", "but not of all")])
def test_a_faulty_filter_is_told_what_it_must_be(api, parameters, advice):
    assert advice in api.ask("/api/search?query=a&" + parameters, 400)["detail"]


def test_refusals_before_the_front_end_are_problem_documents_too(api):
    assert api.ask("/api/search", 405, "DELETE")["title"] == "Method Not Allowed"
    assert api.headers["Allow"] == "GET, HEAD, POST"
    api.ask("/api/search?query=a", 400, headers={"Host": "a b"})
    api.ask("/api/search?query=a", 401, auth=("staff", "wrong"))
    assert api.headers["WWW-Authenticate"].startswith("Basic ")
    api.ask("/api/search?query=a&db=paid", 403, auth=login("guest"))


def test_limits_are_told_in_problem_documents(serve, scripted, connect):
    target = scripted(numbered("z", 1))
    gateway = serve({"z": target.url()},
                    limits={"searches": 1, "client-requests": 3, "request-body": 2000})
    api = Api(gateway)
    assert "security" not in api.description
    api.ask("/api/search", 413, "POST", data={"query": "a" * 3000})
    target.gate.clear()
    waiting = connect(gateway, get("/api/search?query=common"), source="127.0.0.2")
    wait_until(lambda: target.requests)
    assert "limits: searches" in api.search("a", status=503)["detail"]
    target.gate.set()
    assert waiting.recv(12) == b"HTTP/1.1 200"
    wait_until(lambda: gateway.request("GET", "/api/search").status_code == 429)
    api.search("a", status=429)
    assert int(api.headers["Retry-After"]) > 0


def test_a_restricted_source_needs_a_password_or_a_token(site, api, staff):
    page = staff.search("arcane")
    assert ids(page) == ["p1"] and staff.headers["Cache-Control"] == "private"
    assert api.search("arcane")["total"] == api.ask(page["links"]["self"])["total"] == 0
    token = page["token"]
    assert site.search("arcane", x_authenticationToken=token).ids == ["p1"]
    for options in ({"headers": {"Authorization": "Bearer " + token}},
                    {"params": {"x-authenticationToken": token}}):
        reply = site.request("GET", "/api/search?query=arcane", **options)
        assert ids(reply.json()) == ["p1"]
    api.ask("/api/search?query=arcane", 403, headers={"Authorization": "Bearer unknown"})


def test_a_listed_origin_may_read_replies_and_errors(site):
    for method, path in [("GET", "/api/search?query=a"), ("GET", "/api/search"),
                         ("OPTIONS", "/api/search")]:
        for origin, allowed in (PORTAL, PORTAL), ("https://other.example", None):
            reply = site.request(method, path, headers={"Origin": origin})
            assert reply.headers.get("Access-Control-Allow-Origin") == allowed


def test_the_description_is_true_for_this_gateway_and_caller(site, api, staff):
    def names(client, kind):
        return set(client.components["schemas"][kind]["enum"])
    assert names(api, "DatabaseName") == {"city", "town", "čtení"}
    assert names(staff, "SourceName") == {"city", "town", "paid"}
    assert api.description["servers"] == [{"url": site.base}]
    assert api.components["parameters"]["count"]["schema"]["maximum"] == 50
    for schema in api.description["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    described = api.description["paths"]["/api/search"]["get"]["parameters"]
    api.ask("/api/search", params={**{each.get("name", "count"): "" for each in described},
                                   "query": "capek"})


def test_an_undescribed_member_would_fail(site):
    client = Api(site)
    del client.components["schemas"]["Holder"]["properties"]["id"]
    with pytest.raises(jsonschema.ValidationError):
        client.search("capek")


def test_the_integrators_links_work_as_they_are_shown(site, api):
    document = html.fromstring(site.request("GET", "/integrate", params={
        "query": 'title = "válka" and date < 1950', "db": "čtení"}).text)
    assert ids(api.ask(document.get_element_by_id("json").text)) == ["c2"]
    replies = [api.ask(each) for each in document.xpath("//a[contains(@href, '/api/')]/@href")]
    assert [each.get("total", "openapi") for each in replies] == [1, 0, "openapi"]
    assert "Z39.50" not in document.text_content()


def test_the_manuals_examples_work_on_the_demo(gateway):
    manual = (ROOT / "docs/api.md").read_text().replace("http://127.0.0.1:8210", gateway.base)

    def run(*command):
        return subprocess.check_output(command, text=True, timeout=PATIENCE, env={
            "PATH": os.environ["PATH"]})
    first, posted, record = (json.loads(run("sh", "-c", each + " -s"))
                             for each in re.findall(r"^    (curl .*)", manual, re.M))
    assert (len(first["records"]), posted["total"]) == (1, 1)
    assert posted["records"][0]["dc"]["title"] == record["dc"]["title"] == ["Válka s mloky"]
    script = re.search(r"```js\n(.*?)```", manual, re.S)[1]
    lines = run("node", "--no-warnings", "--input-type=module", "-e", script).splitlines()
    assert len(lines) == first["total"] == 3 and "Válka s mloky at national, local" in lines
