"""The template at /describe."""

import pytest
import requests
from lxml import html
from selenium.webdriver.support.select import Select

from support.documents import OFFICE, pdf, rdf, saved, web_page
from support.gateway import srugate
from support.marc import book, record, write_marc
from support.users import login, users

SKOS = rdf('<skos:Concept rdf:about="a"><skos:prefLabel xml:lang="cs">rybníkářství</skos:prefLabel>'
           '<skos:altLabel>chov kaprů</skos:altLabel></skos:Concept>',
           '<skos:Concept rdf:about="b"><skos:prefLabel>淡水养殖</skos:prefLabel></skos:Concept>')


@pytest.fixture
def site(tmp_path, serve, store):
    names = record("100 1  $aNěmcová, Božena,$d1820-1862", "400 1  $aPanklová, Barbora", kind="z ")
    return serve({"theses": f"sqlite:{tmp_path}/theses.db",
                  "shelf": store(book("a", "Pike", "650  0 $aRybolov"))}, users=users(),
                 describe={"into": "theses", "save": ["staff"], "scan": "shelf", "authorities": [
                     saved(tmp_path / "s.rdf", SKOS),
                     write_marc(tmp_path / "n.mrc", [names])]},
                 urn={"country": "cz", "prefix": "nk", "register": "sqlite:urns.db",
                      "unlimited": ["ops"]},
                 limits={"document-size": 100000})


class Visitor:
    def __init__(self, site, user=None):
        self.session = requests.Session()
        self.session.trust_env, self.session.auth = False, user and login(user)
        self.url = site.base + "/describe"
        self.token = html.fromstring(self.session.get(self.url).text).xpath(
            "//*[@name='token']/@value")[0]

    def post(self, **options):
        reply = self.session.post(self.url, **options)
        self.page = html.fromstring(reply.text)
        self.said = " ".join(each.text_content() for each in self.page.xpath("//*[@role]"))
        return reply.status_code

    def send(self, action, *rows, headers=None):
        fields = [pair for kind, text in rows for pair in (("kind", kind), ("value", text))]
        return self.post(headers=headers, data=[
            ("token", self.token), ("format", "json"), *fields, ("do", action)])

    def upload(self, content):
        return self.post(files={"document": ("name.pdf", content)})


def test_a_document_is_uploaded_corrected_saved_and_found(site, browser):
    def press(value):
        browser.after(browser.one(f'button[value^="{value}"]').click)

    def field(label):
        return browser.one(f'[aria-label="{label}"]')
    browser.sign_in(site.base, "staff")
    browser.visit(site.base + "/describe")
    browser.one("[type=file]").send_keys(str(OFFICE / "pond.odt"))
    browser.after(browser.one(".upload button").click)
    assert field("Creator 2").get_attribute("value") == "鲁迅"
    field("Title 1").send_keys(" <opraveno>")
    field("Creator 1").clear()
    browser.one(".suggestion [name=accept]").click()
    press("add:date")
    Select(field("Qualifier of date 2")).select_by_value("issued")
    field("Date 2").send_keys("31. 2. 2020")
    press("save")
    assert "31. 2. 2020" in browser.one("[role=alert]").text and site.found("kapr") == []
    field("Date 2").clear()
    field("Date 2").send_keys("29. 2. 2020")
    press("add:contributor")
    field("Contributor 1").send_keys("panklova")
    browser.after(field("Suggest for contributor 1").click)
    for width in 360, 1200:
        browser.set_width(width)
        assert browser.violations() == []
        assert browser.page_width() <= width
    press("use:")
    press("urn:serial")
    press("save")
    press("save")

    hit, = site.search("dc.title=opraveno and dc.subject=kapr", recordSchema="dc").hits
    found = {name: [each.text for each in hit.data.iter("{*}" + name)]
             for name in ("title", "creator", "contributor", "date", "identifier")}
    assert found["title"] == ["Život v rybníce 池塘 <opraveno>"]
    assert (found["creator"], found["contributor"]) == (["鲁迅"], ["Němcová, Božena, 1820-1862"])
    assert found["date"][0] == "2020-02-29" and found["identifier"][1].startswith("URN:NBN:cz-nk")
    assert site.found("dc.subject=kyslík") == []
    browser.follow("Find it in theses")
    assert len(browser.texts("ol > li h2")) == 1


def test_only_the_permitted_group_saves_and_only_from_our_own_form(site):
    row = ("title", "Forged")
    for user in None, "guest":
        assert Visitor(site, user).send("save", row) in (401, 403)
    staff = Visitor(site, "staff")
    for headers in {"Sec-Fetch-Site": "same-site"}, {"Origin": "https://other.example"}, {
            "Origin": "null"}:
        assert staff.send("save", row, headers=headers) == 403
    staff.token, own = Visitor(site, "staff").token, staff.token
    assert staff.send("save", row) == staff.send("urn:serial", row) == 403
    staff.session.get(staff.url,
                      params={"token": own, "kind": "title", "value": "Forged", "do": "save"})
    assert site.found("forged") == []
    staff.token = own
    assert staff.send("save", row) == 200 and len(site.found("forged")) == 1


@pytest.mark.threads
def test_nothing_is_replaced_unasked_and_corrections_outlive_describing_again(site, tmp_path):
    def press(action, title=None, status=200):
        form = staff.page.xpath("//main//form")[0]
        if title:
            form.xpath(".//*[@aria-label='Title 1']")[0].value = title
        assert staff.post(data=[*form.form_values(), ("do", action)]) == status

    def titles():
        return sorted(hit.dc["title"][0]
                      for hit in site.search("cql.allRecords=1", "theses", recordSchema="dc").hits)
    file = saved(tmp_path / "a.pdf", pdf(Title="Wrong"))
    staff = Visitor(site, "staff")
    staff.upload(file.read_bytes())
    srugate("describe", "-c", site.config, "--into", "theses", file)
    press("save", "Right", 409)
    assert "Nothing was saved" in staff.said and titles() == ["Wrong"]
    press("save")
    srugate("describe", "-c", site.config, "--into", "theses", file)
    assert titles() == ["Right"]
    staff.upload(file.read_bytes())
    assert "Replace “Right” in theses" in staff.page.text_content()
    press("another")
    press("save", "Second")
    assert titles() == ["Right", "Second"]


@pytest.mark.threads
def test_one_address_gets_thirty_urns_a_day_and_a_named_group_more(site):
    visitor = Visitor(site)
    assert [visitor.send("urn:serial", ("title", "T")) for _ in range(31)] == [200] * 30 + [429]
    assert "30 URNs in 24 hours" in visitor.said
    member = Visitor(site, "čtenář")
    assert member.send("urn:serial", ("title", "T")) == 200
    assert member.page.xpath("//*[@aria-label='Identifier 1']/@value")[0].endswith("1030")


@pytest.mark.parametrize("kind, typed, offers", [
    ("subject", "ryb", ["rybníkářství", "Rybolov"]), ("subject", "KAPRU", ["rybníkářství"]),
    ("subject", "养殖", ["淡水养殖"]), ("creator", "nemcova b", ["Němcová, Božena, 1820-1862"]),
    ("creator", "bozena 1820 nemcova", ["Němcová, Božena, 1820-1862"])])
def test_suggestions(site, kind, typed, offers):
    visitor = Visitor(site)
    assert visitor.send("suggest:0", (kind, typed)) == 200
    assert visitor.page.xpath("//*[@class='offers']//bdi/text()")[:len(offers)] == offers


def test_an_upload_makes_the_server_fetch_and_open_nothing(site, tmp_path, scripted_sru):
    other = scripted_sru()
    local = saved(tmp_path / "m.rdf",
                  rdf("<rdf:Description><dc:title>Local</dc:title></rdf:Description>"))
    links = "".join(f'<link rel="meta" href="{each}">'
                    for each in (other.url, local, local.as_uri()))
    visitor = Visitor(site)
    assert visitor.upload(web_page(head=f"<title>Own</title>{links}")) == 200
    assert visitor.page.xpath("//*[@aria-label='Title 1']/@value") == ["Own"]
    assert visitor.upload(f'<!DOCTYPE r SYSTEM "{other.url}">{local.read_text()}') == 200
    assert other.requests == []


@pytest.mark.threads
def test_a_bad_upload_gets_its_cause(site):
    visitor = Visitor(site)
    assert visitor.upload(pdf()[:60]) == 400 and "is damaged" in visitor.said
    assert visitor.upload(pdf().ljust(100000)) == 200
    assert visitor.upload(pdf().ljust(100001)) == 413 and "is larger than" in visitor.said
