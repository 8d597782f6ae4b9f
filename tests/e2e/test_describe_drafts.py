"""The template loses nothing: to a second click, the Back button, a colleague or an upload."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from selenium.webdriver.common.keys import Keys

from support.describing import Author, Form
from support.documents import pdf, rdf, saved, web_page
from support.first_release import OldStore, urn_settings
from support.gateway import Gateway, srugate
from support.marc import book, write_marc
from support.users import users


def settings(url):
    return {"users": users(), "describe": {"into": "s", "save": ["staff"]},
            "urn": {**urn_settings(url), "unlimited": ["staff"]},
            "limits": {"document-size": 100000}}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def site(request, tmp_path_factory):
    """Its store is one that version 0.1.0 made. Each test uses titles of its own."""
    folder = tmp_path_factory.mktemp("drafts")
    old = OldStore(folder / "s.db" if request.param == "sqlite"
                   else request.getfixturevalue("postgresql").new())
    sources = {"s": {"url": old.url, "title": "Theses"}}
    with Gateway(folder, sources, **settings(old.url)) as gateway:
        gateway.store = old.url
        yield gateway


on_one_engine = pytest.mark.parametrize("site", ["sqlite"], indirect=True)


@pytest.fixture
def anna(site):
    return Author(site, "staff")


@pytest.fixture
def boris(site):
    return Author(site, "čtenář")


def stored(site, word):
    hits = site.search(f"dc.title={word} sortBy title", "s", recordSchema="dc").hits
    return [{**hit.dc, "id": hit.holders[0][1],
             "urns": [each for each in hit.dc.get("identifier", []) if each.startswith("URN:")]}
            for hit in hits]


def at_once(*actions):
    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(lambda action: action(), actions))


def test_a_second_click_gives_the_same_urn_and_the_same_record(site, anna):
    blank = anna.blank().type(Title="Twice")
    forms = [*at_once(*[lambda: blank.press("urn:serial")] * 2), blank.press("urn:serial")]
    urn, = forms[0].urns
    assert [each.urns for each in forms] == [[urn]] * 3
    for each in [*at_once(*[lambda: forms[0].press("save")] * 2), forms[1].press("save")]:
        assert each.status == 200 and "It is saved. Find it in Theses" in each.said
    assert [each["urns"] for each in stored(site, "twice")] == [[urn]]
    each.type(Creator="Newt, Anna")
    assert [each.press("save").status for _ in range(2)] == [200, 200]
    assert blank.type(Title="Not the same").press("urn:serial").urns not in ([], [urn])


def test_the_second_of_two_people_sees_the_conflict_and_erases_nothing(site, anna, boris):
    anna.blank().type(Title="Shared", Creator="Novak").press("save")
    record, = stored(site, "shared")
    first, second = (each.open("s", record["id"]) for each in (anna, boris))
    urn, = first.press("urn:serial").type(Creator="Novák", Subject="carp").press("save").urns
    second.type(Publisher="Academia")
    for _ in range(2):
        conflict = second.press("save")
        assert conflict.status == 409 and "has been changed" in conflict.said
    assert list(conflict.offers) == ["Novák", "carp", urn] and conflict["Publisher"] == ["Academia"]
    assert "publisher" not in stored(site, "shared")[0]
    conflict.offers[urn].checked = False
    assert urn in conflict.type(Creator="").press("save").said
    now, = stored(site, "shared")
    assert [now[each] for each in ("creator", "subject", "publisher", "urns", "id")] == [
        ["Novák"], ["carp"], ["Academia"], [urn], record["id"]]


@pytest.mark.threads
def test_of_two_people_at_once_one_saves_and_both_get_one_urn(site, anna, boris):
    anna.blank().type(Title="Race").press("save")
    record = stored(site, "race")[0]["id"]
    forms = [each.open("s", record) for each in (anna, boris)]
    given = at_once(*[lambda form=form: form.press("urn:serial") for form in forms])
    assert len(given[0].urns) == 1 and given[0].urns == given[1].urns
    replies = at_once(*[lambda form=form, name=name: form.type(Creator=name).press("save")
                        for form, name in zip(forms, "AB")])
    winner, loser = sorted(replies, key=lambda each: each.status)
    assert (winner.status, loser.status) == (200, 409)
    now, = stored(site, "race")
    assert (now["creator"], now["urns"]) == (winner["Creator"], given[0].urns)


def test_a_description_stays_one_record_whatever_becomes_of_its_checksums(site, anna, tmp_path):
    form = anna.blank().upload(web_page(("DC.title", "Tagged"), body="<p>Text"))
    form = form.press("urn:serial").press("save")
    urn, = form.urns
    page = web_page(head=form.tags("html"), body="<p>Text")
    form = form.empty(("md5:", "sha256:", "URN:")).press("save")
    assert form.status == 200 and form["Identifier"] == [urn]

    again = anna.blank().upload(page)
    assert again.buttons["save"] == "Replace “Tagged” in Theses"
    assert again.type(Subject="tags").press("save").status == 200
    srugate("describe", "--into", site.store, saved(tmp_path / "a.html", page + "<p>More"))
    now, = stored(site, "tagged")
    assert (now["urns"], now["subject"]) == ([urn], ["tags"])


@pytest.mark.parametrize("title, actions", [
    ("Numbered", ["urn:serial", "save"]), ("Plain", ["save"])])
def test_a_blank_forms_own_dc_leads_to_its_record(site, anna, boris, title, actions):
    form = anna.blank().type(Title=title)
    for action in actions:
        form = form.press(action)
    again = boris.blank().upload(form.tags("dc"))
    assert again.type(Creator="Boris").press("save").status == 200
    assert [(each["creator"], each["urns"]) for each in stored(site, title)] == [
        (["Boris"], form.urns)]


@on_one_engine
def test_a_page_without_a_urn_is_known_by_the_checksum_in_its_tags(site, anna):
    form = anna.blank().upload(web_page(("DC.title", "Unnumbered"), body="<p>Text")).press("save")
    tags = form.tags("html")
    anna.blank().upload(web_page(head=tags, body="<p>Text")).press("save")
    copy = web_page(head=tags.replace("Unnumbered", "Unnumbered sequel"), body="<p>Other")
    anna.blank().upload(copy).press("save")
    assert [each["title"] for each in stored(site, "unnumbered")] == [
        ["Unnumbered"], ["Unnumbered sequel"]]


def test_going_back_and_typing_another_work_makes_another_record(site, anna):
    blank = anna.blank()
    blank.type(Title="Volume C").press("save")
    assert blank.type(Title="Volume D").press("save").status == 200
    numbered = blank.type(Title="Volume E").press("urn:serial")
    numbered.press("save")
    conflict = numbered.type(Title="Volume F").press("save")
    assert conflict.status == 409 and "“Volume E” is stored already" in conflict.said
    assert [conflict.press("save:new").status for _ in range(2)] == [200, 200]
    records = stored(site, "volume")
    assert [(each["title"], each["urns"]) for each in records] == [
        (["Volume C"], []), (["Volume D"], []), (["Volume E"], numbered.urns), (["Volume F"], [])]
    taken = anna.open("s", records[0]["id"]).type(Identifier=numbered.urns[0].lower()).press("save")
    assert taken.status == 409 and "belongs to “Volume E”" in taken.said


def test_a_description_of_the_first_release_is_opened_corrected_and_keeps_its_urn(site, anna):
    record, = stored(site, "pond")
    form = anna.open("s", record["id"])
    assert form["Creator"] == ["Newt, Anna"] and form.urns == ["URN:NBN:cz-nk20251000"]
    assert form.type(Subject="frogs").empty("URN").press("urn:serial").status == 200
    assert stored(site, "pond") == [{**record, "subject": ["frogs"]}]


def test_a_record_without_an_id_or_with_a_shared_one_opens_itself(site, anna, tmp_path):
    bare = rdf("<rdf:Description><dc:title>Sibling without id</dc:title></rdf:Description>")
    srugate("describe", "--into", site.store, saved(tmp_path / "bare.rdf", bare), *(
        saved(tmp_path / name, web_page(("DC.title", "Sibling " + name),
                                        ("DC.identifier", "doi:10.1000/x")))
        for name in ("one", "two")))
    for record in stored(site, "sibling"):
        form = anna.open("s", record["id"])
        assert form.type(Subject=form["Title"][0]).press("save").status == 200
    assert [each["subject"] for each in stored(site, "sibling")] == [
        ["Sibling one"], ["Sibling two"], ["Sibling without id"]]


@on_one_engine
def test_a_wrong_urn_is_withdrawn_by_moving_it(site, anna):
    form = anna.blank().type(Title="Mistyped", Identifier="URN:NBN:de-x1").press("save")
    form = form.type(Identifier="", Relation="URN:NBN:de-x1").press("save")
    assert form.type(Relation="").press("save").urns == stored(site, "mistyped")[0]["urns"] == []


@on_one_engine
def test_a_deleted_description_is_saved_only_when_asked_again(site, anna, tmp_path):
    file = saved(tmp_path / "a.html", web_page(("DC.title", "Vanished")))
    srugate("describe", "--into", site.store, file)
    form = anna.open("s", stored(site, "vanished")[0]["id"])
    file.unlink()
    srugate("verify", "--remove-gone", site.store, status=(0, 1))
    told = form.type(Creator="Anna").press("save")
    assert told.status == 409 and "has been deleted" in told.said
    told.press("save")
    assert [each["creator"] for each in stored(site, "vanished")] == [["Anna"]]


def test_schemes_languages_and_paragraphs_are_kept(site, anna):
    text = "One.\n\nTwo:\nthree"
    form = anna.blank().press(
        "save", ("title", "cs", "Kafka"), ("title", "en", "Kafka"), ("subject/LCSH", "", "Carp"),
        ("subject/MESH", "", "Carp"), ("subject/LCSH", "", "Carp"),
        ("abstract", "", " One. \r\n\r\n\r\nTwo:\r\nthree\r\n"))
    expected = {"title": [{"value": "Kafka", "language": each} for each in ("cs", "en")],
                "subject": [{"value": "Carp", "scheme": each} for each in ("LCSH", "MESH")],
                "description": [{"value": text, "qualifier": "abstract"}]}
    record, = stored(site, "kafka")
    assert form.description == anna.open("s", record["id"]).description == expected
    assert record["description"] == [text]
    for each in "html", "dc", "rdf":
        read = Author(site).blank().upload(form.tags(each)).description
        assert (read["title"], read["subject"]) == (expected["title"], expected["subject"])
        assert read["description"][0]["value"] == "One.\n\nTwo: three"


@on_one_engine
@pytest.mark.parametrize("content, status, cause", [
    (pdf()[:60], 400, "is damaged"), (b"", 400, "No file was chosen"),
    (b"\xff\x00\xfe", 400, "This kind of file"), (b"<p>\xe9", 400, "character set"),
    (pdf().ljust(100001), 413, "larger than 97.7"), (bytes(3000000), 413, "larger than 97.7")],
    ids="damaged empty binary charset large huge".split())
def test_a_refused_upload_keeps_what_was_typed(site, anna, content, status, cause):
    long = "Žluťoučký & kůň = 100%+\n\n" * 2000 + "end"
    form = anna.blank().type(Title="A & B", Description=long).upload(content)
    assert form.status == status and cause in form.said
    assert (form["Title"], form["Description"]) == (["A & B"], [long])


@on_one_engine
def test_an_upload_adds_to_what_was_typed_and_never_to_another_document(site, anna):
    form = anna.blank().type(Title="Typed", Publisher="Academia")
    form = form.upload(pdf(Title="Stated", Author="Newt, Anna"))
    assert [form[each] for each in ("Title", "Publisher", "Creator")] == [
        ["Typed"], ["Academia"], ["Newt, Anna"]]
    form.offers["Stated"].checked = True
    form = form.press("save")
    assert form["Title"] == ["Typed", "Stated"]

    other = form.type(Rights="Unsaved").upload(pdf(Title="Unrelated"))
    assert other["Title"] == ["Unrelated"] and other.buttons["save"] == "Save to Theses"
    assert "Unsaved" in other.offers
    revised = form.upload(pdf(Title="Unrelated"), "read:version")
    assert revised["Identifier"] == other["Identifier"] and revised["Rights"] == ["Unsaved"]
    assert revised.press("save").status == 200 and len(stored(site, "typed")) == 1


def test_only_those_who_may_describe_get_the_link_and_only_those_who_may_save_replace(
        serve, db, tmp_path):
    srugate("describe", "--into", db, saved(tmp_path / "a.html", web_page(("DC.title", "Owls"))))
    srugate("load", db, write_marc(tmp_path / "b.mrc", [book("b", "Bats")]))
    site = serve({"s": f"sqlite:{db}"}, users=users(),
                 describe={"into": "s", "save": ["staff"], "allow": ["staff", "guests"]})
    record = stored(site, "owls")[0]["id"]
    guest = Author(site, "guest")
    assert Author(site).links("s", record) == guest.links("s", "b") == []
    copy = guest.open("s", record)
    assert copy["Title"] == ["Owls"] and "save" not in copy.buttons
    absent = Form(guest, guest.session.get(guest.url, params={"id": "b"}))
    assert absent.status == 404 and "cannot be opened" in absent.said


@on_one_engine
def test_in_a_browser(site, boris, browser, tmp_path):
    def press(value):
        browser.after(browser.one(f'button[value="{value}"]:not(.unseen)').click)

    def field(label):
        return browser.one(f'[aria-label="{label}"]')

    def look():
        for width in 360, 1200:
            browser.set_width(width)
            assert browser.violations() == []
            assert browser.page_width() <= width
    browser.sign_in(site.base, "staff")
    browser.visit(site.base + "/describe")
    field("Title 1").send_keys("Novel C")
    press("save")
    browser.after(browser.back)
    field("Title 1").clear()
    field("Title 1").send_keys("Novel D")
    field("Description 1").send_keys("One.\n\nTwo.")
    browser.one("[type=file]").send_keys(str(saved(tmp_path / "large", bytes(3000000))))
    press("read")
    assert "is larger than" in browser.one("[role=alert]").text and browser.texts("pre") == []
    press("save")
    first, second = stored(site, "novel")
    assert (first["title"], second["title"]) == (["Novel C"], ["Novel D"])

    browser.visit(f"{site.base}/record?source=s&id={second['id']}")
    assert "One.\n\nTwo." in browser.texts("dd")
    browser.follow("Open this description")
    field("Creator 1").send_keys("Anna")
    press("show")
    assert 'content="Anna"' in browser.one("pre").text
    assert browser.texts("textarea, .row") == []
    look()
    press("check")
    boris.open("s", second["id"]).type(Subject="ponds").press("save")
    press("urn:serial")
    assert list(map(str.strip, browser.texts(".others li"))) == ["Subject: ponds", "Creator: Anna"]
    look()
    press("urn:serial")
    browser.after(browser.refresh)
    assert "It is saved" in browser.one("[role=status]").text
    now = stored(site, "novel")[1]
    assert now["urns"] == [field("Identifier 1").get_attribute("value")]
    assert [now[each] for each in ("creator", "subject", "description")] == [
        ["Anna"], ["ponds"], ["One.\n\nTwo."]]


@on_one_engine
def test_two_creators_may_have_one_name(site, anna):
    twins = ["Wang, Wei"] * 2
    form = anna.blank().type(Title="Namesakes", Creator=twins[0])
    form = form.press("save", ("creator", "", twins[1]))
    record, = stored(site, "namesakes")
    assert form["Creator"] == anna.open("s", record["id"])["Creator"] == twins
    for kind in ("html", "dc", "rdf"):
        assert Author(site).blank().upload(form.tags(kind).encode())["Creator"] == twins
    form.form.fields["simple"] = True
    assert form.tags("dc").count(twins[0]) == 2
    one = '<title>One</title><meta name="DC.creator" content="Wang, Wei">' \
          '<meta name="DCTERMS.creator" content="Wang, Wei">'
    assert anna.blank().upload(f"<!DOCTYPE html>{one}".encode())["Creator"] == twins[:1]


@on_one_engine
def test_a_change_of_language_keeps_the_typing(site, browser):
    def choose(tag):
        browser.one(".languages summary").click()
        assert browser.violations() == []
        browser.after(browser.one(f".languages [lang={tag}]").click)

    def shown():
        return (browser.one("html").get_attribute("lang"),
                browser.one("[name=value]").get_attribute("value"))
    browser.visit(site.base + "/describe")
    assert Author(site).blank().page.xpath("//a[contains(@href, 'sign-in')]/@target") == ["_blank"]
    browser.one("[name=value]").send_keys("Kapr")
    choose("cs")
    assert shown() == ("cs", "Kapr")
    browser.after(lambda: browser.one("[name=value]").send_keys(Keys.END, "!", Keys.ENTER))
    assert shown() == ("cs", "Kapr!")
    browser.after(browser.one("main [value=show]").click)
    choose("en")
    assert shown() == ("en", "Kapr!") and "Kapr!" in browser.one("pre").text
