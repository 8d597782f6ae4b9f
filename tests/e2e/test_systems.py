"""The systems that libraries run are recognised, and give right hits or a report."""

import contextlib
import re

import pytest

from support import NONSENSE, ROOT, sru, systems, z3950
from support.gateway import OWN, Gateway, srugate
from support.koha_zebra import KohaZebra, KohaZebraSru
from support.marc import book


def item(id, title, creator, year, language="cze", kind="am", isbn=None):
    return {"id": id, "title": [title], "creator": [creator], "subject": [], "year": year,
            "language": language, "kind": kind, "isbn": [isbn] if isbn else []}


BOOKS = [item(1, "Válka s mloky", "Čapek, Karel", 1936, isbn="80-7023-149-1"),
         item(2, "War and peace", "Tolstoy, Leo", 1869, "eng", isbn="978-0-306-40615-7"),
         item(3, "Peace and war", "Aron, Raymond", 1930, "eng", isbn="0140447938"),
         item(4, "The war of the worlds", "Wells, Herbert", 1953, "eng", "gm"),
         item(5, "Bílá nemoc", "Čapek, Karel", 1937),
         item(6, "War: not yet", "O'Neil, Karel", None)]
KINDS = {"koha": KohaZebra, "koha-sru": KohaZebraSru, "koha-es": systems.KohaElasticsearch,
         "koha-es-sru": systems.KohaElasticsearchSru, "folio": systems.Folio,
         "evergreen": systems.Evergreen, "evergreen-z": systems.EvergreenZ3950,
         "alma": systems.Alma, "ndl": systems.Ndl}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """A gateway that has been told nothing but the address of each."""
    with contextlib.ExitStack() as stack:
        peers = {name: stack.enter_context(kind(BOOKS)) for name, kind in KINDS.items()}
        addresses = {name: peer.address for name, peer in peers.items()}
        gateway = stack.enter_context(Gateway(tmp_path_factory.mktemp("systems"), addresses))
        gateway.peers = peers
        yield gateway


def hits(gateway, source, query):
    """The ids in a complete answer, or else the source's state."""
    reply = gateway.search(query, source, count=100)
    if reply.states[source] != "ok":
        return reply.states[source]
    assert reply.summary.get("complete") == "true" and reply.total == len(reply.ids)
    return sorted(map(int, reply.ids))


@pytest.mark.parametrize("source", KINDS)
def test_an_isbn_is_found_however_it_was_catalogued_and_typed(libraries, source):
    for id, typed in [(1, "80-7023-149-1 8070231491 978-80-7023-149-4 9788070231494"),
                      (2, "978-0-306-40615-7 9780306406157 0-306-40615-2 0306406152"),
                      (3, "0-14-044793-8 0140447938 9780140447934")]:
        for isbn in typed.split():
            assert hits(libraries, source, f"isbn={isbn}") == [id], isbn
    assert hits(libraries, source, "identifier=8070231491") == [1]
    assert hits(libraries, source, "isbn=9780000000002") == []


@pytest.mark.parametrize("source", KINDS)
def test_what_a_system_cannot_do_is_done_on_its_records(libraries, source):
    for query, expected in {
            "war": [2, 3, 4, 6],
            "capek mloky": [1],
            'title="war and peace"': [2],
            'title=="peace and war"': [3],
            'title="^peace"': [3],
            "title=war and date<1930": [2],
            "title=war and date>=1930": [3, 4],
            "title=war and language=cs": [6],
            "title=war not title=peace": [4, 6],
            "title=mloky or title=worlds": [1, 4],
            "(title=mloky or title=worlds) and creator=capek": [1],
            'title=war and title="w?rld*"': [4],
            'title=peace and title="^pea*^"': [],
            "title=zzzqqq": []}.items():
        assert hits(libraries, source, query) == expected, query


@pytest.mark.parametrize("source", KINDS)
def test_a_readers_words_are_never_taken_for_a_systems_syntax(libraries, source):
    for query, expected in {
            'title all "NOT yet"': [6], 'title all "war AND peace"': [2, 3],
            'title="-peace"': [2, 3], 'title="war:not"': [6], 'title="(peace"': [2, 3],
            r'title="\"peace"': [2, 3], 'title="worlds<"': [4],
            "creator=\"O'Neil\"": [6]}.items():
        assert hits(libraries, source, query) == expected, query


@pytest.mark.parametrize("source", ["koha", "koha-sru", "koha-es", "koha-es-sru", "folio",
                                    "evergreen", "alma"])
def test_a_record_is_found_by_its_id(libraries, source):
    assert hits(libraries, source, "rec.identifier=4") == [4]


def test_kohas_zebra_finds_a_number_in_the_rarer_spellings(serve, stack):
    books = [item(n, "Salt", "Doe", 2000, isbn=number) for n, number in enumerate(
        ["978-80-7023-149-4", "978-8070231500", "80-7023-151-9", "9788070231523"], 1)]
    books.append({**item(5, "Salt", "Doe", 2000), "subject": ["1212-1029"]})
    gateway = serve({"s": stack.enter_context(KohaZebra(books)).address})
    for query, expected in {"isbn=9788070231500": [2], "isbn=8070231519": [3], "12121029": [5],
                            "isbn=978-80-7023*": [1, 2, 4], "isbn=978807023*": [1, 2, 4]}.items():
        assert hits(gateway, "s", query) == expected, query


def test_kohas_sru_is_not_asked_for_a_year_that_it_has_as_c1936(libraries):
    assert hits(libraries, "koha-sru", "creator=capek and date=1936") == [1]
    assert hits(libraries, "koha-sru", "date=1936") == "unsupported"


def test_kohas_zebra_keeps_a_record_without_a_year_out_of_a_range(libraries):
    assert hits(libraries, "koha", "date<1930") == [2]


def test_koha_with_elasticsearch_is_not_sent_an_index_that_it_would_take_for_keywords(libraries):
    assert hits(libraries, "koha-es", "description=peace") == "unsupported"
    assert hits(libraries, "koha-es", "title=war and type=MovingImage") == [4]
    assert hits(libraries, "koha-es", 'title="wo*ds"') == [4]
    assert hits(libraries, "koha-es", "date=1930") == [3]


def test_folio_is_not_sent_a_range_that_it_would_take_for_one_year(libraries):
    assert hits(libraries, "folio", "date<1930") == "unsupported"


@pytest.mark.parametrize("source", ["evergreen", "evergreen-z"])
def test_a_query_that_evergreen_fails_on_is_no_outage(libraries, source):
    for year in range(1930, 1935):
        assert hits(libraries, source, f"date<{year}") == "unsupported"
    assert hits(libraries, source, 'title adj "peace and war"') == [3]


def test_alma_is_not_sent_an_index_for_which_it_would_give_everything(libraries):
    assert hits(libraries, "alma", "title=zzzqqq") == []
    assert hits(libraries, "alma", "rights=zzzqqq") == "unsupported"
    assert hits(libraries, "alma", "date<1930") == [2]


def test_almas_refusal_is_no_outage(serve, stack):
    alma = stack.enter_context(systems.Alma(BOOKS))
    gateway = serve({"alma": alma.address})
    for word in "a b c d e".split():
        assert hits(gateway, "alma", f"title =/stem {word}") == "unsupported"
    assert hits(gateway, "alma", "title=mloky") == [1]


@pytest.mark.parametrize("hidden", [False, True])
def test_searches_that_find_nothing_do_not_switch_ndl_off(serve, stack, hidden):
    gateway = serve({"ndl": stack.enter_context(systems.Ndl(BOOKS, hidden)).address})
    for word in "aaa bbb ccc ddd eee".split():
        assert hits(gateway, "ndl", f"title={word}") == []
    assert hits(gateway, "ndl", "title=mloky") == [1]


def recognised(gateway):
    """The profile that /status names for each source."""
    page = gateway.page("/status")
    found = {each.findtext("h2/bdi"): re.search(r"\(system: (\S+)\)", each.text_content())
             for each in page.iterfind(".//section")}
    return {name: match and match[1] for name, match in found.items() if name}


def test_each_scripted_system_is_recognised(libraries):
    libraries.search("mloky")
    assert recognised(libraries) == {name: kind.PROFILE for name, kind in KINDS.items()}


def test_plain_zebra_and_another_srugate_are_no_library_systems(serve, zebra, xml_zebra, gateway):
    own = serve({"z3950": zebra.url("books"), "sru": xml_zebra.sru("books"), "other": gateway.url})
    assert set(own.search("capek").states.values()) == {"ok"}
    assert recognised(own) == {"z3950": "zebra", "sru": None, "other": "srugate"}


def test_koha_may_be_named_without_knowing_its_search_engine(serve, libraries):
    gateway = serve({name: {"url": libraries.peers[name].address, "system": "koha"}
                     for name in ["koha", "koha-es"]})
    assert hits(gateway, "koha", "mloky") == hits(gateway, "koha-es", "mloky") == [1]
    assert recognised(gateway) == {"koha": "koha", "koha-es": "koha-elasticsearch"}


def test_targets_are_recognised_by_their_init(serve, scripted):
    """The names are those of recorded sessions. The last two are other systems."""
    cases = [("aleph", "Aleph Server/GFS/YAZ", "81", "NKC"),
             ("voyager", "Voyager LMS - Z39.50 Server", "34", "voyager"),
             ("symphony", "SIRSI Corporation", "Unicorn GL3.1 Bath", "bimo"),
             ("sierra", "", "", "INNOPAC"),
             (None, "Metaproxy/YAZ", "81", "biblios"),
             (None, "Kohana", "1", "books")]
    sources = {}
    for n, (_, name, id, database) in enumerate(cases):
        target = scripted([book("b1", "Salt")])
        target.faults[z3950.INIT] = [z3950.init_response(name=name, id=id)] * 9
        sources[f"s{n}"] = target.url(database)
    gateway = serve(sources)
    assert gateway.search("title=salt").states == dict.fromkeys(sources, "ok")
    assert list(recognised(gateway).values()) == [case[0] for case in cases]


@pytest.mark.parametrize("system, explain, search, query, sent, schema, title", [
    ("alma", "alma-misc/explain-zr2-namespace", "slsp/isbn-3908497272", "isbn=3908497272",
     'alma.isbn = "3908497272"', "marcxml", "Internet-Telefonie"),
    ("loc", "loc/explain-2.0", "loc/isbn-all-9780821417478", "isbn=9780821417478",
     'bath.isbn = "9780821417478"', "marcxml", "Black and white"),
    ("loc", "loc/voyager-explain", "loc/php-marc-1.1", "creator=einstein and language=eng",
     'dc.creator = "einstein"', "marcxml", "Relativity"),
    ("nla", "nla/explain", "catmandu/sru-oai-dc", 'title="sample title"',
     'dc.title = "sample" and dc.title = "title"', "dc", "Sample Title"),
    ("isad", "staatsarchiv-zh/explain", "staatsarchiv-zh/page-3", "title=zurich",
     'isad.title = "zurich"', "isad", "Postulat"),
    ("bnf", None, "bnf/ean-any-9782070541270", 'title="harry potter" and creator=rowling',
     'bib.title adj "harry potter" and bib.author all "rowling"', "unimarcXchange", "Harry Potter"),
    ("dnb", None, "dnb/isbn-3858818526", "isbn=3858818526",
     'num = "3858818526"', "MARC21-xml", "Pavillon"),
    ("k10plus", None, "k10plus/picaxml", "title=arzneimittel", 'pica.tit = "arzneimittel"',
     "marcxml", "GMP-Regelwerke"),
    ("ugent", None, "ugent/samuelson", "creator=samuelson",
     'author = "samuelson"', "marcxml", "Enzyme Engineering"),
    ("ndl", None, "ndl/book", "isbn=978-4-8399-3199-5",
     'isbn = "9784839931995"', "dcndl", "プログラミング")])
def test_recorded_replies_are_recognised_and_read(serve, scripted_sru, data, system, explain,
                                                  search, query, sent, schema, title):
    """A system that is known by its address is named here, and recognised in tests/unit."""
    def answer(asked):
        if NONSENSE.search(asked.get("query", "").encode()):
            return sru.response(0)
        return (data / f"sru/{search if 'query' in asked else explain}.xml").read_bytes()

    server = scripted_sru(answer=answer)
    server.is_plain = not explain
    gateway = serve({"s": server.url if explain else {"url": server.url, "system": system}})
    reply = gateway.search(query, recordSchema="dc")
    first = next(each for each in server.requests if "query" in each)
    assert recognised(gateway) == {"s": system}
    assert sent in first["query"] and first["recordSchema"] == schema
    assert any(title in hit.dc["title"][0] for hit in reply.hits)


def test_the_bnfs_copies_are_read(serve, scripted_sru, data):
    recorded = (data / "sru/bnf/ean-any-9782070541270.xml").read_bytes()
    gateway = serve({"bnf": {"url": scripted_sru(answer=lambda _: recorded).url, "system": "bnf"}})
    copies = gateway.search("title=potter").hits[0].element.iterfind(f".//{OWN}holding")
    assert [each.get("callNumber") for each in copies] == ["2000-63560", "8-CNLJF-19858"]


@pytest.mark.parametrize("system, recorded", [
    ("ndl", "ndl/no-record"), ("aleph", "handmade-2.0/natlibfi-06")])
def test_a_recorded_refusal_is_no_outage(serve, scripted_sru, data, system, recorded):
    server = scripted_sru(answer=lambda _: (data / f"sru/{recorded}.xml").read_bytes())
    gateway = serve({"s": {"url": server.url, "system": system}})
    assert [hits(gateway, "s", f"title={word}") for word in "abcde"] == ["unsupported"] * 5


def test_every_profile_is_valid(tmp_path):
    """The built-in ones are otherwise read only when they are used."""
    (tmp_path / "c.yaml").write_text(
        f"systems: {ROOT / 'etc/systems'}\nsources: {{a: 'z3950://127.0.0.1:1/a'}}")
    assert "valid" in srugate("check", "-c", tmp_path / "c.yaml").out
