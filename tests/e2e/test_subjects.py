"""The directory /subjects, over stores of described and crawled documents and Zebra."""

import json
import re

import pytest
from lxml import html

from support import DEMO
from support.documents import rdf, saved, web_page
from support.gateway import Gateway, srugate
from support.marc import book, record, write_marc
from support.sites import Site, page
from support.users import login, users

URI = "https://example.org/s/"


def concept(name, label, *more, **links):
    return (f'<skos:Concept rdf:about="{URI}{name}"><skos:prefLabel xml:lang="en">{label}'
            f'</skos:prefLabel>{"".join(more)}'
            + "".join(f'<skos:{kind} rdf:resource="{URI}{each}"/>'
                      for kind, names in links.items() for each in names.split())
            + "</skos:Concept>")


def text(kind, language, content):
    return f'<skos:{kind} xml:lang="{language}">{content}</skos:{kind}>'


def labels(czech, simplified, traditional):
    return (text("prefLabel", "cs", czech) + text("prefLabel", "zh", simplified)
            + text("prefLabel", "zh-TW", traditional))


THESAURUS = rdf(
    concept("science", "Science", labels("Věda", "科学", "科學"), narrower="chemistry lost"),
    concept("chemistry", "Chemistry", labels("Chemie", "化学", "化學")),
    concept("biology", "Biology", labels("Životní vědy", "生物学", "生物學"), broader="science"),
    concept("maths", "Mathematics", labels("Hodnoty", "数学", "數學"), broader="science"),
    concept("numbers", "Numbers", labels("Čísla", "数字", "數字"), broader="science"),
    concept("astronomy", "Astronomy", broader="science"),
    concept("biochemistry", "Biochemistry", text("altLabel", "en", "Biological chemistry"),
            text("hiddenLabel", "en", "Biochemestry"), 2 * text("altLabel", "cs", "Biochemie"),
            text("scopeNote", "en", "Of living things."), text("scopeNote", "cs", "O živém."),
            broader="chemistry biology", related="robots"),
    concept("series", "Series", text("altLabel", "cs", "Řada"), broader="maths"),
    concept("councils", "Councils", text("altLabel", "cs", "Rada"), broader="nowhere"),
    concept("robots", "Robots", text("prefLabel", "zh", "机器人")),
    concept("libraries", "Library science"),
    concept("egg", "Eggs", broader="hen"), concept("hen", "Hens", broader="egg hen"),
    concept("signs", "&lt;b&gt;“Why?” \"or\" *^\\"))
DOCUMENTS = {
    "Acids": ["CHEMISTRY."], "Bases": ["化學"], "Enzymes": ["Biochemistry", "Chemistry", "Biology"],
    "Proteins": [URI + "biochemistry"], "Sugars": ["biochemestry"], "Sums": ["řada"],
    "Primes": ["Čísla"], "Roosts": ["Hens"], "Tin men": ["Robots"],
    "Longer": ["Organic chemistry", "Chemistry -- History", "Science fiction"]}


def describe(store, folder, documents):
    srugate("describe", "--into", store, *(
        saved(folder / f"{title}.html", web_page(("DC.title", title),
                                                 *(("DC.subject", each) for each in subjects)))
        for title, subjects in documents.items()))


class Page:
    def __init__(self, gateway, path="/subjects", status=200, language="en", auth=None):
        reply = gateway.request("GET", path, auth=auth, headers={"Accept-Language": language})
        assert reply.status_code == status
        self.go = lambda link: Page(gateway, link, language=language, auth=auth)
        self.document = html.fromstring(reply.text)
        self.counts = {row.find("a").text: int(re.search(r"\d+", row.find("small").text)[0])
                       for row in self.document.xpath("//ul[@class='tree filled']/li/div")}
        self.empty = self.texts("ul[@class='tree empty']/li/a")
        self.faults = self.texts("p[@class='fault']")

    def texts(self, path):
        return [each.text_content().strip() for each in self.document.xpath("//main//" + path)]

    def beside(self, kind):
        return self.texts(f"div[@class='beside {kind}']//li")

    def follow(self, test):
        return self.go(self.document.xpath(f"//main//a[{test}]/@href")[0])

    def open(self, label):
        return self.follow(f".='{label}'")

    def resources(self):
        return self.follow("@class='button resources'")

    titles = property(lambda self: sorted(self.texts("ol[@class='hits']/li/h2")))


def tree(gateway, path="/subjects"):
    return {each.text: tree(gateway, each.get("href")) for each in Page(
        gateway, path).document.xpath("//ul[@class='tree empty']/li/a")}


@pytest.fixture(scope="module")
def site(tmp_path_factory, zebra, postgresql):
    """The two stores have the same documents, and only the staff may use one of them."""
    folder = tmp_path_factory.mktemp("subjects")
    closed = postgresql.new().url
    for store in f"sqlite:{folder}/open.db", closed:
        describe(store, folder, DOCUMENTS)
    srugate("load", folder / "shelf.db",
            write_marc(folder / "s.mrc", [book("1", "Automata", "650  0 $aRobots")]))
    sources = {"open": "sqlite:open.db", "closed": {"url": closed, "allow": ["staff"]},
               "shelf": "sqlite:shelf.db", "national": zebra.url("books")}
    with Gateway(folder, sources, users=users(), describe={"allow": ["staff"]},
                 thesaurus=[saved(folder / "t.rdf", THESAURUS)]) as server:
        yield server


def test_the_top_has_each_tree_and_puts_empty_headings_last(site):
    top = Page(site)
    assert list(top.counts.items()) == [("Eggs", 1), ("Robots", 1), ("Science", 7)]
    assert top.empty == ['<b>“Why?” "or" *^\\', "Councils", "Library science"]
    assert top.faults == []
    assert Page(site, "/").document.xpath("//header//a[@href='/subjects']")


@pytest.mark.parametrize("path, titles", [
    ("Science", ["Acids", "Bases", "Enzymes", "Primes", "Proteins", "Sugars", "Sums"]),
    ("Science/Chemistry", ["Acids", "Bases", "Enzymes", "Proteins", "Sugars"]),
    ("Science/Biology", ["Enzymes", "Proteins", "Sugars"]),
    ("Science/Mathematics/Series", ["Sums"]),
    ("Eggs/Hens/Eggs", ["Roosts"]),
    ("Robots", ["Tin men"])])
def test_a_heading_leads_to_exactly_what_it_counts(site, path, titles):
    *above, last = path.split("/")
    at = Page(site)
    for label in above:
        at = at.open(label)
    assert at.counts[last] == len(titles)
    found = at.open(last).resources()
    assert (found.titles, found.faults) == (titles, [])
    assert found.texts("p[@class='back directory']") == [f"Resources under the heading {last}"]


@pytest.mark.threads
def test_counts_and_lists_have_only_the_stores_that_the_reader_may_use(site):
    staff = Page(site, auth=login("staff"))
    assert staff.counts == {"Eggs": 2, "Robots": 2, "Science": 14}
    first = staff.open("Science").resources()
    assert sorted(first.titles + first.follow("@rel='next'").titles) == sorted(
        2 * Page(site).open("Science").resources().titles)
    assert Page(site, auth=login("guest")).counts["Science"] == 7


def test_the_list_can_be_narrowed_opened_and_exported(site):
    found = Page(site, "/subjects?heading=chemistry").resources()
    assert found.follow("contains(@href, 'with-subject=Biology')").titles == ["Enzymes"]
    assert found.open("Acids").texts("h1") == ["Acids"]
    link = found.document.xpath("//a[contains(@href, 'format=ris')]/@href")[-1]
    assert sorted(re.findall(r"TI  - (\w+)", site.request("GET", link).text)) == found.titles
    assert site.request("GET", "/api/search?with-heading=Chemie&query=acids").json()["total"] == 1
    assert site.search('srugate.heading = "Biology" not enzymes', "open").total == 2
    assert site.search("srugate.heading = Alchemy", "open").diagnostics == [36]
    assert site.search(" or ".join(["srugate.heading = Hens"] * 21), "open").diagnostics == [38]
    assert "Roosts" in srugate("search", "-c", site.config, "-s", "open",
                               "srugate.heading=Eggs").out


def test_a_heading_has_its_path_notes_variants_and_neighbours(site):
    path = f"/subjects?heading={URI}biochemistry"
    shown = Page(site, path)
    assert shown.texts("nav[@class='path']//a") == ["All subjects", "Science", "Chemistry"]
    assert shown.texts("p[@class='note']") == ["Of living things."]
    assert [shown.beside(each) for each in ("variants", "broader", "related")] == [
        ["Biological chemistry"], ["Biology"], ["Robots (1)"]]
    assert shown.open("Robots").beside("related") == ["Biochemistry (3)"]
    czech = Page(site, path, language="cs")
    assert czech.texts("p[@class='note']") == ["O živém."]
    assert czech.beside("variants") == ["Biochemie"]


@pytest.mark.parametrize("language, order", [
    ("en", ["Biology", "Chemistry", "Mathematics", "Numbers"]),
    ("cs", ["Čísla", "Hodnoty", "Chemie", "Životní vědy"]),
    ("zh-CN", ["化学", "生物学", "数学", "数字"]),
    ("zh-TW", ["化學", "生物學", "數字", "數學"])])
def test_labels_are_in_the_readers_language_and_its_order(site, language, order):
    shown = Page(site, "/subjects?heading=Science", language=language)
    assert (list(shown.counts), shown.empty) == (order, ["Astronomy"])


def test_a_heading_is_found_by_the_words_of_any_label(site):
    assert Page(site, "/subjects?find=chem").counts == {"Chemistry": 5, "Biochemistry": 3}
    assert Page(site, "/subjects?find=机器").counts == {"Robots": 1}
    assert Page(site, "/subjects?find=rada").empty == ["Councils"]
    assert "No heading" in Page(site, "/subjects?find=zzz").texts("p[@role='status']")[0]


def test_a_heading_leads_on_to_the_catalogues(site):
    robots = Page(site, "/subjects?heading=Robots")
    found = robots.follow("@class='catalogues'")
    assert set(found.texts("ul[@class='holders']//bdi[1]")) == {"national", "shelf"}
    assert len(found.titles) == 2 and "Automata" in found.titles
    assert robots.beside("labels") == ["Robots", "机器人"]
    assert robots.open("Robots").titles == found.titles
    signs = Page(site).follow("starts-with(., '<b>')").follow("@class='catalogues'")
    assert (signs.titles, signs.faults) == ([], [])


@pytest.mark.parametrize("path, status", [
    ("/subjects?heading=Alchemy", 404), ("/subjects?start=0", 400), ("/subjects?find=%FF", 400),
    ("/subjects?find=" + "x" * 501, 400), ("/?with-heading=Alchemy", 400),
    ("/?with-heading=Robots&db=national", 400), ("/?query=a&db=open&without=open", 400)],
    ids=lambda value: str(value)[:40])
def test_a_faulty_address_is_explained(site, path, status):
    assert len(Page(site, path, status).faults) == 1


def test_counts_follow_descriptions_crawls_reloads_and_failures(tmp_path, serve, stack, store_url):
    web = stack.enter_context(Site(tmp_path / "web", {
        "index.html": page("Home", "welcome", ["a.html"]), "a.html": page("Paper", "text")}))
    describe(store_url, tmp_path, {"Acids": ["Chemistry"]})
    file = saved(tmp_path / "t.rdf", THESAURUS)
    gateway = serve({"notes": store_url, "web": {
        "url": f"sqlite:{tmp_path}/web.db", "title": "Journals",
        "harvest": web.harvest(subject=["Biology", "Robotz"])}}, thesaurus=[file])
    top = Page(gateway)
    assert top.counts == {"Science": 1}
    assert top.faults == ["Journals did not answer. The counts may therefore be too low."]
    assert top.open("Science").resources().titles == ["Acids"]
    assert 'no heading "Robotz" (did you mean "Robots"?)' in srugate(
        "check", "-c", gateway.config).err

    srugate("harvest", "-c", gateway.config)
    describe(store_url, tmp_path, {"Acids": ["Robots"]})
    top = Page(gateway)
    assert (top.counts, top.faults) == ({"Robots": 1, "Science": 2}, [])
    assert top.open("Science").resources().titles == ["Home", "Paper"]
    assert top.open("Science").texts("a[@class='catalogues']") == []

    saved(file, rdf(concept("all", "Machines", text("altLabel", "en", "Robotz"), narrower="r"),
                    concept("r", "Robots")))
    assert "not" not in gateway.reload()
    assert Page(gateway).counts == {"Machines": 3}
    assert Page(gateway).open("Machines").resources().titles == ["Acids", "Home", "Paper"]


def test_thousands_of_narrower_headings_are_paged_and_searched(tmp_path, serve):
    describe(f"sqlite:{tmp_path}/s.db", tmp_path, {"Late": ["Kind 4999"], "Early": ["Kind 0007"]})
    gateway = serve({"s": f"sqlite:{tmp_path}/s.db"}, thesaurus=saved(tmp_path / "t.rdf", rdf(
        concept("all", "All"),
        *(concept(n, f"Kind {n:04}", broader="all") for n in reversed(range(5000))))))
    first = Page(gateway).open("All")
    assert first.resources().titles == ["Early", "Late"]
    assert first.counts == {"Kind 0007": 1, "Kind 4999": 1}
    second = first.follow("@rel='next'")
    assert first.empty + second.empty == [f"Kind {n:04}" for n in range(199) if n != 7]
    assert second.follow("@rel='prev'").counts == first.counts
    assert Page(gateway, "/subjects?heading=All&start=9999").empty[-1] == "Kind 4998"
    assert "More headings" in Page(gateway, "/subjects?find=kind").texts("p[@role='status']")[0]


SPELLINGS = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:lang="en"
  xmlns="http://www.w3.org/2004/02/skos/core#" xmlns:s="http://www.w3.org/2004/02/skos/core#"
  xmlns:xl="http://www.w3.org/2008/05/skos-xl#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xml:base="https://example.org/t">
<ConceptScheme rdf:about=""><prefLabel>Scheme</prefLabel><hasTopConcept>
  <Concept rdf:ID="a"><prefLabel>Animals</prefLabel>
    <narrower><Concept s:prefLabel="Birds"/></narrower>
    <narrower rdf:parseType="Resource"><prefLabel>Bats</prefLabel></narrower>
    <narrower rdf:nodeID="n"/></Concept></hasTopConcept></ConceptScheme>
<rdf:Description rdf:about="#c"><broader rdf:resource="https://example.org/t#a"/></rdf:Description>
<rdf:Description rdf:nodeID="n"><prefLabel>Newts</prefLabel></rdf:Description>
<rdf:Description rdf:about="#c"><xl:prefLabel rdf:resource="#label"/></rdf:Description>
<xl:Label rdf:ID="label"><xl:literalForm>Cats</xl:literalForm></xl:Label>
<Concept rdf:ID="d"><prefLabel>Dogs</prefLabel><broader rdf:resource="#a"/>
  <closeMatch><Concept rdf:about="urn:other:1" s:prefLabel="Chiens"/></closeMatch>
  <topConceptOf rdf:resource=""/></Concept>
<Concept rdf:ID="o"><prefLabel>Old</prefLabel><owl:deprecated>true</owl:deprecated></Concept>
<rdf:Description rdf:ID="g"><prefLabel>Group</prefLabel>
  <rdf:type rdf:resource="http://www.w3.org/2004/02/skos/core#Collection"/></rdf:Description>
</rdf:RDF>"""
AUTHORITIES = [record(*fields, kind="z ") for fields in [
    ["040    $bcze", "150    $aRyby", "550    $wh$aKapři", "550    $wh$aChybí", "550    $aVoda",
     "750 07 $aFishes$9eng", "680    $iJen živé."],
    ["150    $aKapři", "450    $aCyprinus"], ["150    $aVoda"],
    ["150    $aRyby$xChov", "550    $wg$aRyby."], ["100 1  $aNěmcová, Božena"]]]


def test_the_templates_authorities_are_the_directory_of_those_who_may_describe(tmp_path, serve):
    files = [saved(tmp_path / "t.rdf", SPELLINGS), write_marc(tmp_path / "a.mrc", AUTHORITIES)]
    gateway = serve({"s": DEMO / "repository.xml"}, users=users(), describe={"authorities": files})
    assert tree(gateway) == {
        "Animals": {"Bats": {}, "Birds": {}, "Cats": {}, "Dogs": {}, "Newts": {}}, "Dogs": {},
        "Fishes": {"Kapři": {}, "Ryby -- Chov": {}}, "Voda": {}}
    fishes = Page(gateway, language="cs").open("Ryby")
    assert (fishes.texts("p[@class='note']"), fishes.beside("related")) == (["Jen živé."], ["Voda"])
    assert fishes.open("Kapři").beside("variants") == ["Cyprinus"]

    gateway.reload(describe={"authorities": files, "allow": ["staff"]})
    assert "Voda" in Page(gateway, auth=login("staff")).empty
    assert gateway.request("GET", "/subjects").status_code == 404
    assert "/subjects" not in gateway.request("GET", "/").text
    gateway.reload(thesaurus=files[1:])
    assert Page(gateway).empty == ["Fishes", "Němcová, Božena", "Voda"]


def test_a_broken_store_costs_only_its_own_counts(tmp_path, serve):
    for name in "ab":
        describe(f"sqlite:{tmp_path}/{name}.db", tmp_path, {"Acids": ["Chemistry"]})
    gateway = serve({name: f"sqlite:{tmp_path}/{name}.db" for name in "ab"},
                    thesaurus=saved(tmp_path / "t.rdf", THESAURUS))
    assert Page(gateway).counts == {"Science": 2}
    saved(tmp_path / "rubbish", "no store " * 999).replace(tmp_path / "b.db")
    top = Page(gateway)
    assert (top.counts, top.texts("h2")) == ({"Science": 1}, ["Other headings"])
    assert top.faults == ["b did not answer. The counts may therefore be too low."]


def test_a_file_that_is_no_thesaurus_is_named(tmp_path):
    config = saved(tmp_path / "c.yaml", json.dumps({
        "sources": {"s": str(DEMO / "repository.xml")}, "thesaurus": "t.ttl"}))
    saved(tmp_path / "t.ttl", '<a> skos:prefLabel "Turtle" .')
    assert re.search(r"c.yaml:1: thesaurus: .*t.ttl: it has neither SKOS in RDF/XML",
                     srugate("check", "-c", config, status=1).err)
    saved(tmp_path / "t.ttl", b"".join(AUTHORITIES) + AUTHORITIES[0][:30])
    cut_short = srugate("check", "-c", config)
    assert "subject directory: 5 headings" in cut_short.out
    assert "t.ttl: 1 of its records could not be read" in cut_short.err


def test_a_reader_walks_from_the_directory_to_a_document(site, browser):
    def check():
        for width in 1200, 360:
            browser.set_width(width)
            assert browser.violations() == []
            assert browser.page_width() <= width
    browser.visit(site.base + "/")
    browser.follow("Subject directory")
    check()
    browser.follow("Chemistry")
    browser.follow("Biochemistry")
    check()
    browser.follow("Show 3 resources")
    browser.follow("Enzymes")
    assert browser.texts("h1") == ["Enzymes"]


def test_a_document_in_two_stores_is_listed_as_often_as_it_is_counted(tmp_path, serve):
    file = saved(tmp_path / "a.html", web_page(
        ("DC.title", "Acids"), ("DC.creator", "Roe, Ann"), ("DC.date", "2020"),
        ("DC.subject", "Chemistry")))
    for name in "ab":
        srugate("describe", "--into", f"sqlite:{tmp_path}/{name}.db", file)
    gateway = serve({name: f"sqlite:{tmp_path}/{name}.db" for name in "ab"},
                    thesaurus=saved(tmp_path / "t.rdf", THESAURUS))
    top = Page(gateway)
    assert (top.counts, Page(gateway, "/?query=acids").titles) == ({"Science": 2}, ["Acids"])
    found = top.open("Science").resources()
    assert found.titles == ["Acids", "Acids"]
    link = found.document.xpath("//a[contains(@href, 'format=ris')]/@href")[-1]
    assert gateway.request("GET", link).text.count("TI  - Acids") == 2
