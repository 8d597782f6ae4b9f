"""What readers type finds the book: other spellings, inflections, numbers and pasted titles."""

import pytest
from lxml import html

from support import servers
from support.gateway import Gateway, srugate
from support.marc import book, fixed, record, write_marc


def in_language(language, id, title, *fields):
    return record(f"001 {id}", fixed("2000", language), f"245 00 $a{title}", *fields)


TITLES = {
    "gilman": "Gilman's garden", "obrian": "O'Brian at sea", "enfant": "L'enfant perdu",
    "women": "A women's guide", "quran": "The Qurʼān explained", "gorkii": "Gorʹkiĭ remembered",
    "hyphen": "E-mail etiquette", "solid": "Email overload", "covid": "COVID-19 vaccines",
    "covid19": "A COVID19 vaccine for the poor of the world", "hebel": "Hebel-Lieder",
    "usa": "Made in U.S.A.", "plain-usa": "USA today", "ampersand": "Pride & prejudice",
    "and": "Sense and sensibility", "cpp": "Programming in C++", "c": "Programming in C",
    "sharp": "Programming in C#", "vitamin": "Vitamin C", "poet": "A poet", "pot": "A pot",
    "universe": "The universe", "university": "The university", "child": "Children’s health",
    "apart": "经济改革与中国", "phrase": "论当代世界与中国经济的发展", "economy": "经济学",
    "syllables": "Zhongguo zhe xue shi", "joined": "Mao Zedong wenji", "library": "圖書館學",
    "keizai": "日本經濟", "edo": "江戶", "buddhism": "佛敎學", "care": "Health care",
    "pasted": "War, not peace :$ba study of restless nations", "war": "War",
    "peace": "War and peace", "west": "Proč jsme Západ?: Česko a Evropa",
    "mash": "The complete book of M*A*S*H", "forgive": "Can you forgive her?",
    "energy": "E=mc2", "parallel": "Language = Sprache", "square": "The joy of x^2",
    "either": "Art and/or craft", "water": "Water quality", "cats": "Cats",
    "keller": "Emile Keller (1828-1909)!", "crow": 'Little "Jim Crow", and other stories',
    "hola": '... "Hola" : (a memoir)?', "sorted": "Life sortby death", "set": "Resultset theory",
    "us": "The gulf between us", "states": "A short guide to the forests of the U.S.",
}
RECORDS = [
    *(book(id, title) for id, title in TITLES.items()),
    book("tolkien", "The hobbit", "100 1  $aTolkien, J. R. R."),
    book("jrr", "Letters", "100 1  $aTolkien, JRR"),
    book("umlaut", "Gedichte", "100 1  $aMüller, Anna"),
    book("ue", "Briefe", "100 1  $aMueller, Otto"),
    book("u", "Notes", "100 1  $aMuller, Ann"),
    book("hus", "Listy", "100 1  $aHus, Jan"),
    in_language("cze", "dejiny", "Stručné dějiny Prahy"),
    in_language("cze", "czech-and", "Pýcha & předsudek"),
    in_language("cze", "tsar", "Poslední car"),
    in_language("ger", "kinder", "Häuser für Kinder"),
    in_language("fre", "chevaux", "Les chevaux sauvages"),
    in_language("rus", "voina", "Война и мир"),
    book("oclc", "Peat", "035    $a(OCoLC)ocm00112267"),
    book("classed", "Speech", "050 00 $aP 118.2$b.B5"),
    book("law", "Torts", "090    $aKF2925$b.S27 2011"),
    book("copy", "Bogs", "852    $aMain$hQH 541.5$iP4"),
    book("koha", "Fens", "952    $oFIC ROW$p39000123"),
    book("note", "Minutes", "520    $a" + "Much was said. " * 20 + "It came by e-mail today. "
         + "More was said. " * 20),
    book("wales", "Otters of Wales", "650  0 $aOtters"),
    book("rivers", "Rivers", "520    $aWe saw an otter there."),
    book("just", "Otters"),
    *(book(f"war{n}", f"War diary {n}") for n in range(60)),
]


@pytest.fixture(scope="module")
def marc(tmp_path_factory):
    return write_marc(tmp_path_factory.mktemp("words") / "all.mrc", RECORDS)


@pytest.fixture(scope="module")
def library(marc, sqlite, postgresql):
    """The same records in each kind of store, and in Zebra."""
    sources = {"sqlite": sqlite.new().url, "postgresql": postgresql.new().url}
    for url in sources.values():
        srugate("load", url, marc)
    with servers.Zebra(marc.parent / "zebra", books=marc) as zebra, \
            Gateway(marc.parent, {**sources, "zebra": zebra.url("books")}) as gateway:
        yield gateway


in_stores = pytest.mark.parametrize("source", ["sqlite", "postgresql"])
everywhere = pytest.mark.parametrize("source", ["sqlite", "postgresql", "zebra"])


def expect(library, source, cases):
    assert {query: " ".join(library.found(query, source)) for query in cases} == cases


SPELLINGS = {
    "gilmans": "gilman", "gilman": "gilman", "obrian": "obrian", "lenfant": "enfant",
    "enfant": "enfant", "title=womens": "women", "qur'an": "quran", "gor'kii": "gorkii",
    "title=email": "hyphen solid", "title=e-mail": "hyphen solid", "hebellieder": "hebel",
    'title="email etiquette"': "hyphen", 'title=="e-mail overload"': "solid",
    "covid19": "covid covid19", "title=covid-19": "covid covid19", "title=covid": "covid covid19",
    'description="by email today"': "note", 'description="^by email"': "",
    "JRR Tolkien": "jrr tolkien", "creator=J. R. R. Tolkien": "jrr tolkien",
    "title=USA": "plain-usa usa", "title=U.S.A.": "plain-usa usa",
    "mueller": "ue umlaut", "creator=Müller": "u ue umlaut", "creator=muller": "u umlaut",
    "title=poet": "poet", 'title="pride and prejudice"': "ampersand",
    'title="pride prejudice"': "ampersand", 'title=="sense & sensibility"': "and",
    "C++": "cpp", 'title=="Programming in C++"': "cpp", 'title=="Programming in C"': "c",
    "title=C♯": "sharp", "zhongguo zhexue": "syllables", 'title="zhong guo zhexue"': "syllables",
    "mao ze dong wen ji": "joined", 'title="zhexue zhongguo"': "",
    "図書館学": "library", "title=経済": "apart economy keizai phrase", "江戸": "edo",
    "佛教學": "buddhism", "中国经济": "apart phrase", "title=中国经济": "phrase",
}


@in_stores
def test_a_word_is_found_however_it_is_written(library, source):
    expect(library, source, {**SPELLINGS, 'title="pýcha a předsudek"': "czech-and"})


def test_another_spelling_brings_no_words_of_a_long_note_nearer(serve, store):
    note = "An e-mail on a heron. " + "Then more follows. " * 40 + "An otter re-enters."
    gateway = serve({"s": store(book("noted", "Notes", f"520    $a{note}"))})
    for query, ids in {"heron prox/distance<=30 otter": [], "email prox/distance<=30 reenters": [],
                       "email prox/distance<=3 heron": ["noted"], "description > zz": [],
                       "otter prox/distance<=1 reenters": ["noted"]}.items():
        assert gateway.found(query) == ids, query


def test_a_table_finds_the_same_spellings_and_inflections(serve, database):
    database.create("books", {"id": "integer PRIMARY KEY", "marc": "BLOB"}, enumerate(RECORDS))
    database.create("titles", {"id": "varchar(20) PRIMARY KEY", "title": "text"}, TITLES.items())
    gateway = serve({"marc": database.source("books", marc="marc"),
                     "fields": database.source("titles", fields={"title": "title"})})
    ids = [each.split(b"\x1e")[1].decode() for each in RECORDS]
    for query, found in {**SPELLINGS, "covid vaccine": "covid covid19", "Husa": "hus"}.items():
        assert sorted(ids[int(n)] for n in gateway.found(query, "marc")) == found.split(), query
        if not query.startswith(("creator", "description")):
            assert gateway.found(query, "fields") == [id for id in found.split() if id in TITLES]


@in_stores
def test_bare_words_find_their_inflections_and_a_named_index_does_not(library, source):
    expect(library, source, {
        "covid vaccine": "covid covid19", "covid vaccines": "covid covid19", "child": "child",
        "title=vaccine": "covid19", 'cql.serverChoice adj "vaccine"': "covid19",
        "covid not vaccine": "", "Husa": "hus", "dějin": "dejiny", "dejinach praze": "dejiny",
        "Haus Kindern": "kinder", "cheval sauvage": "chevaux", "войны": "voina",
        "universe": "universe", "health car": "", "title=dějin": "", "vaccination": ""})


@in_stores
def test_stem_and_fuzzy_work_in_a_named_index(library, source):
    expect(library, source, {
        "title =/stem vaccination": "covid covid19", "title =/stem dějin": "dejiny",
        'title =/stem "waters qualities"': "water", 'title =/stem "qualities waters"': "",
        'title ==/stem cat': "cats", "title =/fuzzy predjudice": "ampersand",
        "title =/fuzzy rpejudice": "ampersand", 'title =/fuzzy "watter qualty"': "water",
        "creator all/fuzzy \"tolkein jrr\"": "jrr tolkien", "title =/fuzzy zzzzzz": ""})
    assert library.search("date =/stem 2000", source).diagnostics == [20]


@in_stores
def test_numbers_are_found_however_they_are_spaced(library, source):
    expect(library, source, {
        "112267": "oclc", 'identifier="(OCoLC)112267"': "oclc", "ocm00112267": "oclc",
        "P118.2": "classed", "KF 2925 S27 2011": "law", "QH541.5": "copy", "qh 541.5 p4": "copy",
        "bogs QH541": "copy", "FIC ROW": "koha", "39000123": "koha", "3900012": "", "row": ""})


def test_a_link_finds_a_record_by_its_oclc_number(serve, store):
    answer, = serve({"s": store(*RECORDS)}).resolve("rft_id=info:oclcnum/112267")
    link, = (each["url"] for each in answer["services"] if each["type"] == "catalogue")
    assert "oclc" in link.split("?")[1]


@everywhere
def test_the_typed_form_and_the_whole_phrase_come_first(library, source):
    assert library.search("vaccine", source).ids == ["covid19", "covid"]
    assert library.search("vaccines", source).ids == ["covid", "covid19"]
    assert library.search("C++", source).ids[0] == "cpp"
    if source != "zebra":
        assert library.search("中国经济", source).ids == ["phrase", "apart"]
        assert library.search("title=U.S.", source).ids == ["usa", "states", "us"]


@everywhere
def test_a_single_word_as_typed_comes_before_other_forms_unless_one_is_the_title(library, source):
    assert library.search("otter", source).ids[2:] == ["wales"]


def test_a_catalogue_is_sent_the_likely_forms(library):
    expect(library, "zebra", {
        "Husa": "hus", "dějin": "dejiny", "cat": "cats", "title=cat": "", "health car": "",
        "zhongguo zhexue": "syllables", "e-mail": "hyphen note solid", "Müller": "u ue umlaut",
        "“water quality”": "water", 'title="“water” quality"': "water", "O’Brian": "obrian",
        "title=„water quality“": "water"})


def first_titles(library, source, **typed):
    page = html.fromstring(library.request("GET", "/", params={"db": source, **typed}).text)
    return [each.text_content() for each in page.iterfind(".//ol/li/h2")]


@everywhere
def test_a_pasted_title_finds_its_book_first(library, source):
    for id in ("pasted west mash forgive energy parallel square either peace keller crow hola "
               "sorted set").split():
        title = TITLES[id].replace("$b", " ")
        assert first_titles(library, source, query=title)[:1] == [title]
    assert first_titles(library, source, query="War, not peace")[0].startswith("War, not peace")
    assert first_titles(library, source, title="Can you forgive her?") == [TITLES["forgive"]]
    assert first_titles(library, source, query="“water quality”") == ["Water quality"]


@everywhere
def test_deliberate_cql_keeps_its_meaning_on_the_page(library, source):
    assert first_titles(library, source, query="war not diary not peace") == ["War"]
    assert first_titles(library, source, query="title=war not title=diary not peace") == ["War"]
    assert first_titles(library, source, query="prid*") == ["Pride & prejudice"]
    assert first_titles(library, source, title="prid*") == ["Pride & prejudice"]
    assert first_titles(library, source, title="pr?de") == ["Pride & prejudice"]


def test_the_page_takes_a_stores_own_indexes(library):
    assert first_titles(library, "sqlite", query="barcode=39000123") == ["Fens"]


@everywhere
def test_a_client_finds_a_title_with_a_question_mark_or_all_its_words(library, source):
    expect(library, source, {
        'dc.title="Can you forgive her?"': "forgive", 'dc.title="water qualit?"': "water",
        'dc.title="The complete book of M*A*S*H"': "mash", "dc.title=cats?": "",
        "Emile Keller (1828-1909).": "keller", "“Jim Crow”, and other stories": "crow",
        'dc.title="quality water"': "", 'dc.title.all="quality water"': "water"})
