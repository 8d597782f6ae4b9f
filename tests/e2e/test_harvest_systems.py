"""Harvesting DSpace, OJS and their like: the choice of a format, their records, and stray text."""

import re
import subprocess
import threading

import pytest
from lxml import etree

from support import PROGRAM, marc, oai, repositories, wait_until
from support.gateway import srugate
from support.harvester import Harvester, make_like_first_release
from support.repositories import CATALOGUE, DSPACE, OJS, Repository

WARNING = "<br />\n<b>Deprecated</b>:  trim(): null & <string> in <b>/var/www/oai.php</b><br />\n"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


@pytest.fixture
def source(scripted_sru, harvest):
    def start(answer, **settings):
        harvest.origin = {"url": scripted_sru(answer=answer).url, "retries": 0}
        harvest.configure({**harvest.origin, **settings})
        return answer
    return start


def stored(url):
    """Each record's lines, after its type and level."""
    return [[each.findtext("{*}leader")[6:8], *marc.lines(each)]
            for each in etree.fromstring(srugate("export", url).raw)]


def kinds(url):
    """DSpace's theses are known as such only in its Dublin Core."""
    return sorted("thesis" if "655  7 $aThesis$2local" in each else "book" for each in stored(url))


# ---- The choice ----

@pytest.mark.parametrize("formats, chosen, other", [
    (DSPACE, "oai_dc", "marc"), (OJS, "oai_dc", "marcxml"), (CATALOGUE, "marc21", "oai_dc")])
def test_the_better_format_is_chosen_for_two_requests_and_kept(
        harvest, source, formats, chosen, other):
    repository = source(Repository(formats))
    assert "12 new" in harvest().out
    asked = repository.take_lists()
    assert sorted(asked[:2]) == sorted([f"{chosen}/0", f"{other}/0"])
    assert asked[2:] == [f"{chosen}/{start}" for start in (0, 5, 10)]
    assert harvest().err == "" and repository.take_lists() == [f"{chosen}/from"]
    assert "12 unchanged" in harvest("--full").out


def test_a_configured_format_is_taken_without_a_comparison(harvest, source):
    repository = source(Repository(DSPACE, count=3), format="marc")
    harvest()
    assert repository.lists == ["marc/0"]


def test_the_sample_is_taken_after_pages_of_deletions(harvest, source):
    source(Repository(DSPACE, count=30, deleted=range(22)))
    harvest()
    assert kinds(harvest.url) == ["thesis"] * 8


def test_a_format_that_would_lose_records_is_not_chosen(harvest, source):
    source(Repository({**DSPACE, "oai_dc": lambda n: n != 11 and repositories.dspace_dc(n)}))
    harvest()
    assert kinds(harvest.url) == ["book"] * 12


@pytest.mark.parametrize("in_marc", [
    lambda n: n < 3 and repositories.catalogue_marc(n), lambda n: None, lambda n: "<other/>"],
    ids=["few", "none", "unreadable"])
def test_marc_that_most_records_lack_is_not_chosen(harvest, source, in_marc):
    source(Repository({**CATALOGUE, "marc21": in_marc}))
    assert "12 new" in harvest().out


def without_sizes(repository):
    return lambda asked: re.sub(r' completeListSize="\d*"', "", repository(asked))


@pytest.mark.parametrize("is_new", [True, False], ids=["new", "stored"])
def test_a_shorter_list_that_announces_no_size_is_not_chosen(harvest, source, is_new):
    repository = Repository({**DSPACE, "oai_dc": lambda n: n < 7 and repositories.dspace_dc(n)})
    source(without_sizes(repository), format="marc")
    if not is_new:
        harvest()
    assert "oai_dc lacks 5 of its records" in harvest.configure(harvest.origin)().err
    repository.take_lists()
    assert harvest().err == "" and repository.lists == ["marc/from"]
    assert "0 deleted" in harvest("--full").out and kinds(harvest.url) == ["book"] * 12


@pytest.mark.parametrize("last", [None, "<other/>"], ids=["absent", "unreadable"])
def test_a_store_keeps_its_format_if_the_other_has_as_many_but_not_all(harvest, source, last):
    source(Repository({"marc": lambda n: n < 11 and repositories.dspace_marc(n),
                       "oai_dc": lambda n: last if n == 10 else repositories.dspace_dc(n)}),
           format="marc")
    harvest()
    assert "oai_dc lacks 1 of its records" in harvest.configure(harvest.origin)().err
    assert kinds(harvest.url) == ["book"] * 11


def test_a_change_of_format_waits_until_the_whole_list_can_be_read(harvest, source):
    repository = source(Repository(DSPACE), format="marc")
    harvest()
    repository.intercept = lambda *asked: asked == ("oai_dc", 10) and (500, "")
    assert "0 changed" in harvest.configure(harvest.origin)().out
    repository.intercept = lambda *_: None
    assert "12 changed" in harvest().out and kinds(harvest.url) == ["thesis"] * 12


@pytest.mark.parametrize("named", [{}, {"oai_dc": None}], ids=["none", "only-dc"])
def test_a_format_that_is_not_named_is_kept_until_it_is_refused(harvest, source, named):
    repository = lister = Repository(CATALOGUE)
    source(lambda asked: (
        lister if asked.get("verb") == "ListMetadataFormats" else repository)(asked))
    harvest()
    lister = Repository(named)
    assert "12 unchanged" in harvest("--full").out
    lister = Repository({"oai_dc": None})
    repository.intercept = lambda prefix, _: (
        prefix == "marc21" and oai.error("cannotDisseminateFormat"))
    assert "again as oai_dc, in place of marc21" in harvest().err and len(harvest.titles()) == 12


@pytest.mark.parametrize("formats, better", [(DSPACE, "oai_dc"), (CATALOGUE, "marc21")])
def test_a_format_with_unreadable_records_loses_to_one_without(harvest, source, formats, better):
    source(Repository({**formats, better: lambda n: formats[better](n) if n else "<other/>"},
                      count=20, page=20))
    assert harvest().out.endswith("20 new, 0 changed, 0 unchanged, 0 deleted\n")


def test_a_fault_during_the_comparison_decides_nothing_for_good(harvest, source):
    repository = source(Repository(CATALOGUE))
    repository.intercept = lambda prefix, _: prefix == "marc21" and (500, "")
    assert "12 new" in harvest().out
    repository.intercept = lambda *_: None
    assert "0 new, 12 changed" in harvest().out and stored(harvest.url)[0][1] == "001 b0"
    repository.intercept = lambda prefix, _: prefix == "marc21" and (500, "")
    assert "HTTP 500" in harvest("--full", status=1).err and stored(harvest.url)[0][1] == "001 b0"


def test_a_store_of_the_first_release_is_put_right_though_that_is_killed(
        scripted_sru, store_url, tmp_path, serve):
    repository = Repository(DSPACE)
    address = scripted_sru(answer=repository).url
    harvest = Harvester(tmp_path, store_url).configure({"url": address, "format": "marc"})
    harvest()
    make_like_first_release(store_url)
    harvest.configure(address)

    killed = threading.Event()

    def is_on_last_page():
        """The list is read once to check the format, and then to store it."""
        return repository.lists.count("oai_dc/10") == 2
    repository.intercept = lambda *_: is_on_last_page() and killed.wait() and None
    with subprocess.Popen([PROGRAM, "harvest", "-c", harvest.config],
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: is_on_last_page()
                       and kinds(store_url) == ["book"] * 2 + ["thesis"] * 10)
        finally:
            process.kill()
            killed.set()
        assert "harvested again as oai_dc, in place of marc" in process.stderr.read()
    repository.take_lists()
    wait_until(lambda: subprocess.run([PROGRAM, "harvest", "-c", harvest.config]).returncode == 0)
    assert repository.lists == ["oai_dc/10"] and kinds(store_url) == ["thesis"] * 12
    assert oai.names(serve({"s": store_url})) == [f"oai:r:{n}" for n in range(12)]


# ---- Their records ----

def test_the_dublin_core_of_each_system_gives_a_whole_citation(scripted_sru, harvest, serve):
    harvest.configure([scripted_sru(answer=Repository(formats, count=1)).url
                       for formats in (DSPACE, OJS, {"oai_dc": repositories.slims_dc})])()
    gateway = serve({"s": harvest.url})

    def cited(query, *keys):
        [hit] = gateway.search(query).hits
        return [hit.openurl.get("rft." + key) for key in keys]
    assert cited("date=1994 and language=cze", "genre", "date", "inst") == [
        "dissertation", "1994", "Univerzita Karlova"]
    assert cited("source=vesmir", "genre", "jtitle", "date", "volume", "issue", "spage", "epage",
                 "issn") == ["article", "Vesmír", "2004", "12", "3", "5", "26", "0042-4544"]
    assert cited("isbn=9780306406157 and garam", "isbn") == ["0306406152"]
    assert not any(line.startswith("520") for line in gateway.search("garam").hits[0].marc)


def test_the_marc_of_dspace_is_read_rightly_when_it_is_configured(harvest, source):
    source(Repository(DSPACE, count=1), format="marc")
    assert "illegal" not in harvest().out
    [[kind, _, fixed, *fields]] = stored(harvest.url)
    assert kind == "am" and fixed[4:][7:11] == "1994"
    assert fields == [
        "020    $a0-306-40615-2", "042    $adc", "100 1  $aNovák, Jan$eauthor", "245 00 $aSůl 0",
        "246 33 $aSalt 0", "260    $c1994", "520    $aOn salt.", "653    $asůl",
        "700 1  $aLi, Wei$eauthor", "856 40 $uhttp://hdl.example.org/1/0"]


@pytest.mark.parametrize("xml", [
    repositories.ojs_marcxml(0), repositories.ojs_marcxml(0, old=True),
    repositories.ojs_oai_marc(0)], ids=["marcxml", "old", "oai_marc"])
def test_the_marc_of_ojs_is_read_rightly_from_a_file(tmp_path, harvest, xml):
    (tmp_path / "a.xml").write_text(xml)
    assert "illegal" not in srugate("load", harvest.url, tmp_path / "a.xml").out
    [[kind, fixed, *fields]] = stored(harvest.url)
    assert (kind, fixed[4:][7:11], fixed[4:][35:38]) == ("ab", "2004", "cze")
    assert [each.replace("Vesmír;", "Vesmír") for each in fields] == [
        "022    $a0042-4544", "042    $adc", "100 1  $aNovák, Jan$uUK", "245 00 $aSůl 0",
        "260    $bAcademia$c2004-05-01", "520    $aOn salt.", "546    $acs", "700 1  $aLi, Wei",
        f"773 0  $tVesmír$g{repositories.OJS_ISSUE}", "856    $qapplication/pdf",
        "856 40 $uhttp://journal.example.org/article/view/0"]


def test_real_recordings_and_software_stay_what_they_are(tmp_path, harvest):
    marcxml, fixed = repositories.marcxml, marc.fixed("1957")[4:]
    made_from_dc = ["042    |adc", "245 00 |aA"]
    (tmp_path / "a.xml").write_text("<collection>" + "".join([
        marcxml("00925njm  22002777a 4500", *made_from_dc, _008=fixed),
        marcxml("00925njm  22002777a 4500", "245 00 |aB"),
        marcxml("00300njm  22000003u 4500", *made_from_dc, "655  7 |aSound"),
        marcxml("     nmb a2200000Iu 4500", *made_from_dc, _008=fixed),
        marcxml("     nmm a2200000Iu 4500", *made_from_dc)]) + "</collection>")
    srugate("load", harvest.url, tmp_path / "a.xml")
    assert [each[0] for each in stored(harvest.url)] == ["jm", "jm", "jm", "mb", "mm"]


def test_the_marc_of_dspace_is_known_after_a_converter(tmp_path, store):
    (tmp_path / "a.xml").write_text(repositories.dspace_marc(0).replace("njm ", "njm  "))
    (tmp_path / "a.mrc").write_bytes(subprocess.check_output(
        ["yaz-marcdump", "-i", "marcxml", "-o", "marc", tmp_path / "a.xml"]))
    [record] = stored(store(tmp_path / "a.mrc"))
    assert record[0] == "am" and "856 40 $uhttp://hdl.example.org/1/0" in record


# ---- Stray text ----

@pytest.mark.parametrize("change", [
    lambda xml: WARNING * 2 + DECLARATION + xml,
    lambda xml: "\ufeff\ufeff\n\n" + DECLARATION + WARNING + xml + WARNING + "\0",
    lambda xml: DECLARATION + xml.replace("<metadata>", "<metadata>" + DECLARATION),
    lambda xml: xml.replace("</record>", "</record><br /><b>Notice</b>: x") + "0.2 s",
], ids=["before", "around", "dataverse", "between"])
def test_stray_text_costs_no_record(harvest, source, change):
    repository = Repository({"oai_dc": repositories.ojs_dc})
    source(lambda asked: change(repository(asked)))
    done = harvest()
    assert done.out.endswith("12 new, 0 changed, 0 unchanged, 0 deleted\n")
    assert done.err.count("passed over") <= 1 and "Sůl 11" in harvest.titles()


def test_a_feed_after_a_warning_keeps_its_charset(harvest, source):
    source(lambda _: (200, (WARNING + '<?xml version="1.0" encoding="windows-1250"?><rss><channel>'
                            "<item><guid>a</guid><title>Řeč</title></item></channel></rss><p>Cached"
                            ).encode("cp1250")))
    assert "other text around its XML" in harvest().err and harvest.titles() == ["Řeč"]


def test_a_reply_that_breaks_off_or_is_a_web_page_is_still_a_failure(harvest, source):
    repository = source(Repository({"oai_dc": repositories.ojs_dc}, count=3))
    harvest()
    whole = oai.page([repository.entry("oai_dc", 0)])
    cut = whole[:whole.index("<resumptionToken")]
    for reply in [WARNING + cut, cut + WARNING, WARNING, cut + DECLARATION + whole, whole + cut,
                  f"{WARNING}<html><body><pre>{whole}</pre></body></html>"]:
        repository.intercept = lambda *_: reply
        assert "page 1: its reply is not well-formed" in harvest("--full", status=1).err
    assert len(harvest.titles()) == 3
