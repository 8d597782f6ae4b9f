"""srugate probe, and check --live."""

import contextlib
import random
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import yaml

from support import reference, servers, sru, systems, z3950
from support.evaluator import Refused, evaluate, parse_cql
from support.gateway import Gateway, srugate
from support.koha_zebra import KohaZebra, KohaZebraSru
from support.marc import book, numbered, record, write_marc
from support.z3950 import INIT, PRESENT, SEARCH


@pytest.fixture
def probe(tmp_path):
    """Gives the entry's settings, having checked that they work as they are printed."""
    def run(*arguments):
        run.text = srugate("probe", *arguments).out
        (tmp_path / "probed.yaml").write_text(run.text)
        if "password:" not in run.text:
            srugate("check", "--live", "-c", tmp_path / "probed.yaml")
        (entry,) = yaml.safe_load(run.text)["sources"].values()
        return {key: value for key, value in entry.items() if key != "url"}
    return run


def test_zebra(probe, zebra, relay):
    watcher = relay(zebra.port)
    entry = probe(watcher.url("books"), "--word", "Válka")
    assert entry == {"system": "zebra", "indexes": {"dc.type": "none"}}
    for found in "marc21", "Válka in UTF-8", "right, left, both, masks", "Scan works", "dc.creator":
        assert found in probe.text
    assert watcher.count(SEARCH) < 90 and watcher.most_open <= 2


def test_an_index_that_leaves_out_meetings_or_keywords_is_kept(probe, tmp_path):
    """This Zebra has neither 111 nor 653 in an index of its own."""
    meetings = [record(f"001 {word}", f"111 2  $a{word} Congress", "245 10 $aSalt history",
                       f"653    $aPost{word.lower()}")
                for word in ("Reconstruction", "Administration", "Appropriations")]
    person = record("001 p", "100 1  $aDoe, Jane", "245 10 $aRock history", "650  0 $aMines")
    books = write_marc(tmp_path / "books.mrc", meetings + [person])
    with servers.Zebra(tmp_path / "index", books=books) as target:
        probe(target.url("books"))
    assert {"dc.creator", "dc.subject"} <= set(listed(probe, "Indexes that work"))


def test_a_sort_is_believed_only_when_it_is_seen(probe, scripted):
    assert "sorts" not in probe(scripted(numbered("t", 9)).url())


class Awkward(z3950.Scripted):
    """An old Czech catalogue."""

    TITLE = "Příliš žluťoučký šampion úpěl"
    passes_controls = False

    def __init__(self):
        super().__init__([record(f"001 {n}", f"245 00 $a{self.TITLE} history".encode("cp1250"),
                                 "100 1  $aNovak, Jan", coding=" ") for n in range(120)])

    def answer(self, request):
        kind, content, _ = z3950.decode(request)
        asked = z3950.numbers(content)
        if (kind == INIT and (asked[5] > 32768 or 201 in asked)) or (
                kind == PRESENT and asked[29] > 20) or (kind == SEARCH and asked[15] > 0):
            raise ConnectionError

        def has(kind, value):
            number = value.to_bytes(1 + (value > 127), "big")
            return b"\x9f\x78\x01%c\x9f\x79%c%s" % (kind, len(number), number) in request
        words = {4: ["žluťoučký", "histor"], 1004: ["Novak"],
                 1016: ["žluťoučký", "histor", "Novak"]}
        if kind == SEARCH and not any(has(1, use) for use in words):
            return z3950.search_response(0, False, z3950.refusal(114))
        if kind == SEARCH and (has(5, 2) or has(5, 3) or has(5, 104)):
            return z3950.search_response(0, False, z3950.refusal(120))
        if kind == SEARCH and not any(has(1, use) and word.encode("cp1250") in request
                                      for use in words for word in words[use]):
            return z3950.search_response(0)
        return super().answer(request)


def test_an_awkward_target(probe, stack):
    entry = probe(stack.enter_context(Awkward()).url())
    indexes = entry.pop("indexes")
    assert (indexes["dc.creator"], indexes["bath.issn"]) == ("1=1004", "none")
    assert "dc.title" not in indexes and "not" in entry.pop("lacks")
    assert entry == {"message-size": "32KiB", "piggyback": False, "page-size": 20,
                     "charset": "windows-1250", "query-charset": "windows-1250",
                     "truncation": ["right"]}


def test_chinese_unimarc_in_short_pages(probe, scripted):
    titles = ["中国图书馆分类法研究", "数字图书馆的建设与发展", "现代汉语词典"] * 40
    target = scripted([record(f"001 {n}", f"200 1  $a{title}".encode("gbk"))
                       for n, title in enumerate(titles)], page=50)
    entry = probe(target.url())
    assert (entry["charset"], entry["page-size"]) == ("gb18030", 50)


def test_sru_through_zebra(probe, xml_zebra):
    entry = probe(xml_zebra.sru("books"), "--word", "Válka")
    assert entry["indexes"]["dc.subject"] == "none" and "dc.title" not in entry["indexes"]


# Zebra's phrases run on from one value into the next, so each index has one value.
BOOKS = [{**item, "creator": item["creator"][:1], "subject": item["subject"][:1]}
         for item in reference.make_catalogue(random.Random(17), 60)]


class OwnNames(systems.Server):
    """It has names of its own, and takes dc.subject for any word."""

    EXPLAIN = ('<explain><index><map><name set="own">title</name></map></index>'
               '<schema name="junk"/><schema name="MARC21-xml"/></explain>')
    FIELDS = {"own.title": "title", None: systems.EVERY_WORD, "dc.subject": systems.EVERY_WORD}

    def search(self, asked):
        if asked.get("recordSchema") != "MARC21-xml":
            raise Refused(66)
        return super().search(asked)

    def term(self, term):
        if term.index not in self.FIELDS:
            raise Refused(16)
        return self.index.phrase(self.FIELDS[term.index], term.text)

    def find(self, query):
        return evaluate(parse_cql(query), self.term)

    def refuse(self, why):
        return sru.response(0, problem=[why if why in (16, 66) else 48])


class SilentNot(OwnNames):
    """It passes the gateway's control of `not`, by never finding anything with it."""

    def find(self, query):
        return set() if " not " in query else super().find(query)


SYSTEMS = [KohaZebra, KohaZebraSru, systems.KohaElasticsearch, systems.KohaElasticsearchSru,
           systems.Folio, systems.FolioSru, systems.Evergreen, systems.EvergreenZ3950,
           systems.Alma, systems.Ndl]


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """What is printed for each system, and a gateway with those entries.

    Its own checks are off, so that it has only the entries to go by.
    """
    def run(peer):
        text = srugate("probe", peer.address, "--word", "valka").out
        (entry,) = yaml.safe_load(text)["sources"].values()
        return SimpleNamespace(text=text, entry=entry, peer=peer)

    kinds = {kind.__name__: (kind, False) for kind in SYSTEMS + [OwnNames, SilentNot]}
    kinds |= {"Hidden" + kind.__name__: (kind, True) for kind in SYSTEMS}
    with contextlib.ExitStack() as stack:
        peers = [stack.enter_context(kind(BOOKS, hidden)) for kind, hidden in kinds.values()]
        with ThreadPoolExecutor(len(peers)) as threads:
            found = dict(zip(kinds, threads.map(run, peers)))
        for each in found.values():
            each.searches = getattr(each.peer, "searches", None)
        gateway = stack.enter_context(Gateway(tmp_path_factory.mktemp("probed"), {
            name: {**each.entry, "check-answers": False} for name, each in found.items()}))
        yield SimpleNamespace(gateway=gateway, all=found, **found)


def listed(result, heading):
    """The items of a comment."""
    line = re.search(rf"# {heading}[^:\n]*: (.*)\.", result.text)
    return line[1].split(", ") if line else []


@pytest.mark.parametrize("hidden", ["", "Hidden"])
@pytest.mark.parametrize("kind", SYSTEMS)
def test_the_printed_config_gives_right_hits_or_a_report(probed, kind, hidden):
    """FOLIO's keywords lack the subjects, Zebra's run on across fields, and NDL gives no type."""
    chance = random.Random(17)
    texts = reference.TEXTS + ["cql.serverChoice"] * (kind.PROFILE not in ("koha", "folio"))
    queries = reference.CatalogueQueries(chance, BOOKS, texts, types=kind is not systems.Ndl)
    rounds, answered = 30, 0
    for _ in range(rounds):
        text, expected = queries.query(chance.choice([0, 0, 1, 1, 2]))
        reply = probed.gateway.search(text, hidden + kind.__name__, count=100)
        if not reply.diagnostics and reply.summary.get("complete") == "true":
            assert sorted(map(int, reply.ids)) == sorted(expected), text
            answered += 1
    assert answered > rounds / 2


def test_a_system_is_named_if_it_tells_what_it_is_or_its_diagnostics_do(probed):
    named = {name: each.entry["system"] for name, each in probed.all.items()
             if "system" in each.entry}
    assert named == {"HiddenAlma": "alma", "HiddenNdl": "ndl", "HiddenKohaZebra": "zebra"} | {
        kind.__name__: kind.PROFILE for kind in SYSTEMS if kind is not systems.FolioSru}
    assert "not recognised" in probed.HiddenFolio.text


def test_only_what_differs_from_the_profile_is_written(probed):
    for result in probed.Evergreen, probed.EvergreenZ3950, probed.Ndl:
        assert set(result.entry) == {"url", "system"}
    assert "not" in listed(probed.Alma, "Features that pass the controls, but")
    assert not {"lacks", "truncation", "page-size"} & set(probed.Alma.entry)
    assert probed.Folio.entry["indexes"] == {"dc.date": "1=31"}


def test_a_system_that_the_config_names_is_tried_with_its_profile(probe, probed, tmp_path):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"sources": {
        "f": {"url": probed.FolioSru.peer.address, "system": "folio"}}}))
    assert probe("-c", tmp_path / "c.yaml", "f", "--word", "valka") == {
        "system": "folio", "isbn-hyphens": False}


def test_an_isbn_is_tried_with_its_hyphens(probed):
    for result in probed.KohaZebra, probed.HiddenKohaZebra, probed.HiddenKohaZebraSru:
        assert "bath.isbn" in listed(result, "Indexes that work")
        assert "bath.isbn" not in result.entry["indexes"] and "isbn-hyphens" not in result.entry


def test_an_index_is_approved_only_if_it_is_shown_to_work(probed):
    assert listed(probed.Alma, "Indexes that find records even for nonsense") == ["dc.publisher"]
    assert listed(probed.Alma, "Indexes not shown") == ["bath.issn"]
    assert "dc.language" in listed(probed.Alma, "Indexes that work")
    koha = probed.HiddenKohaElasticsearch
    assert listed(koha, "Indexes that it takes for any word") == ["dc.language"]
    assert listed(koha, "Indexes that do not find") == ["dc.type"]
    assert koha.entry["other-indexes"] == "none"
    assert not {"dc.language", "dc.type", "bath.issn"} & set(koha.entry["indexes"])
    assert listed(probed.OwnNames, "Indexes that it takes for any word") == ["dc.subject"]


def test_other_attributes_and_names_are_tried(probed):
    assert probed.HiddenFolio.entry["indexes"]["bath.isbn"] == "1=7 3=3"
    assert probed.FolioSru.entry["indexes"]["cql.serverChoice"] == "keyword"
    assert probed.HiddenEvergreen.entry["relations"] == {"phrase": "="}
    own = probed.OwnNames.entry
    assert (own["schema"], own["indexes"]["dc.title"]) == ("MARC21-xml", "own.title")


@pytest.mark.parametrize("name, lacks, truncation", [
    ("HiddenKohaZebra", None, None),
    ("HiddenKohaElasticsearch", "prox ranges phrases exact anchors", ["right", "left", "both"]),
    ("HiddenKohaElasticsearchSru", "prox ranges phrases exact anchors", ["right", "left", "both"]),
    ("HiddenFolio", "prox ranges phrases exact anchors", "none"),
    ("HiddenEvergreen", "or not prox exact anchors", ["right"]),
    ("SilentNot", "not prox exact anchors", None)])
def test_what_a_catalogue_misreads_is_written(probed, name, lacks, truncation):
    entry = probed.all[name].entry
    assert (entry.get("lacks"), entry.get("truncation")) == (lacks and lacks.split(), truncation)


def test_the_questions_are_few_and_one_at_a_time(probed):
    for name, result in probed.all.items():
        assert int(re.search(r"asked (\d+) questions", result.text)[1]) < 150, name
        assert (result.searches or 0) < 150, name
    assert probed.Alma.peer.most_open == 1


def test_a_catalogue_that_finds_everything_gets_no_config(scripted_sru):
    server = scripted_sru(answer=lambda asked: sru.response(5))
    server.is_plain = False
    assert "nonsense" in srugate("probe", server.url, status=1).err


def test_a_catalogue_that_goes_down_meanwhile_gets_no_config(stack):
    server = stack.enter_context(systems.Alma(BOOKS))
    server.answer = lambda asked: server.reply(asked) if server.searches < 45 else (503, "")
    assert "cut short" in srugate("probe", server.address, "--word", "valka", status=1).err


def test_a_source_that_cannot_be_probed(scripted):
    target = scripted([])
    assert "--word" in srugate("probe", target.url(), status=1).err
    target.refusing = True
    assert "cannot be searched" in srugate("probe", target.url(), status=1).err


def test_a_column_map_is_proposed(probe, database, tmp_path):
    database.create("loans", {"id": "integer", "due_date": "date"}, [])
    database.create("Práce", {
        "author_id": "integer", "thesis_no": "integer", "Název": "text", "副題名": "text",
        "authorName": "text", "keywords": "text", "rok vydání": "integer", "date_modified": "date",
    }, [(1, n, "History", None, "Novák", "a; b", 2000, None) for n in range(3)])
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"sources": {"t": database.settings}}))
    entry = probe("-c", tmp_path / "c.yaml", "t")
    entry.pop("user", None)
    assert entry == {"table": "Práce", "id": "thesis_no", "fields": {
        "title": ["Název", "副題名"], "creator": "authorName", "date": "rok vydání",
        "subject": {"column": "keywords", "separator": ";"}}}
    assert "p;w" not in probe.text


def test_a_marc_column_and_a_store_are_recognised(probe, sqlite, store):
    database = sqlite.new()
    database.create("t", {"k": "integer", "raw": "BLOB"}, [(1, book("a", "History"))])
    assert probe(database.url) == {"table": "t", "id": "k", "marc": "raw"}
    assert probe(store(book("a", "History"))) == {}


def test_check_live_looks_for_the_known_item(tmp_path, zebra, scripted):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"sources": {
        "a": {"url": zebra.url("books"), "known-item": "title = mloky"},
        "b": {"url": zebra.url("books"), "known-item": "title = absent"},
        "c": scripted([b"junk"]).url()}}))
    lines = srugate("check", "--live", "-c", tmp_path / "c.yaml", status=1).out.splitlines()
    assert lines[1].startswith('a: ok, 1 hit for "title = mloky"')
    assert lines[2].startswith("b: the known item is missing") and not lines[3].startswith("c: ok")
