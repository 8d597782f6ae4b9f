"""The resolver tells a held book from others of its title, and reads whole references."""

from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html

from support.gateway import Gateway, srugate
from support.marc import book, write_marc
from support.resolver import ask

TITLES = """\
publication_title,print_identifier,title_url,first_author,first_editor,title_id,publication_type,\
date_monograph_published_print,date_monograph_published_online
Ponds,,https://b.example/ponds1,Berridge,,,monograph,2001,2012-09-12
Ponds,,https://b.example/ponds2,Berridge,Barder,,monograph,38718,
Alloys,,https://b.example/alloys,,Wijn,10.1007/B29710,monograph,1986,
Tides,,https://b.example/tides,,,,monograph,,2015
Life on Mars: what to know,9780691180533,https://b.example/mars,David Weintraub,,,monograph,2018,
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cited")
    srugate("load", folder / "s.db", write_marc(folder / "books.mrc", [
        book("ross", "A nebylo cesty zpět /$cMarilyn Rossová", "100 1  $aRoss, Marilyn",
             year="1994"),
        book("shen", "谐铎", "100 1  $a沈起凤", year="1985")]))
    (folder / "titles.csv").write_text(TITLES)
    with Gateway(folder, {"s": f"sqlite:{folder}/s.db"}, linking={"direct": True},
                 holdings=[{"kbart": folder / "titles.csv"}]) as gateway:
        yield gateway


@pytest.mark.parametrize("query, offered", [
    ("title=Ponds", "ponds1 ponds2"),
    ("title=Ponds&aulast=Berridge&date=2006", "ponds2"),
    ("title=Ponds&aulast=Berridge&date=2012", "ponds1"),
    ("title=Ponds&aulast=Barder", "ponds2"),
    ("title=Ponds&aulast=Berridge&date=1970", "ponds1? ponds2?"),
    ("title=Ponds&date=1970", ""),
    ("title=Ponds&genre=dissertation&date=2001", ""),
    ("title=Alloys&aulast=Smith", ""),
    ("title=Alloys&aulast=Wijn&date=1987", "alloys"),
    ("btitle=Alloys&atitle=Tin&aulast=Smith&date=1986", "alloys"),
    ("btitle=Alloys&atitle=Tin&aulast=Smith&date=1950", ""),
    ("doi=10.1007/b29710", "alloys"),
    ("title=Tides&aulast=Smith&date=1950", "tides?"),
    ("title=Tides&aulast=Smith&date=2020", ""),
    ("title=Life+on+Mars&aulast=Weintraub", "mars"),
    ("title=Life+on+Mars", ""),
    ("title=Life+on+Mars:+poems&aulast=Weintraub", ""),
    ("title=Life+on+Mars&aulast=Weintraub&date=2018&isbn=9780131103627", "mars?"),
    ("title=Life+on+Mars&aulast=Weintraub&isbn=9780131103627", ""),
])
def test_a_held_book_is_offered_only_for_its_own_citation(site, query, offered):
    """A question mark stands for a book that is in doubt."""
    (answer,) = site.resolve(query)
    held = [each for each in answer["services"] if each.get("held")]
    assert [each["url"].split("/")[-1] + "?" * ("another work" in each.get("note", ""))
            for each in held] == offered.split()
    reply = site.request("GET", "/openurl?" + query, allow_redirects=False)
    assert reply.is_redirect == offered.isalnum()


@pytest.mark.parametrize("typed, id", [
    ({"title": "A nebylo cesty zpět", "aulast": "Rossová", "date": "1994"}, "ross"),
    ({"title": "A nebylo cesty zpět", "aulast": "Nováková", "date": "1994"}, None),
    ({"title": "谐铎", "aulast": "沈起凤 著"}, "shen"),
    ({"title": "ROSSOVÁ, Marilyn. A nebylo cesty zpět. Praha: PVS, 1994."}, "ross"),
    ({"atitle": "[3] 沈起凤．谐铎［M］．北京：人民文学出版社，1985：12．"}, "shen"),
])
def test_a_book_is_found_as_its_title_page_names_it(site, typed, id):
    assert [each["id"] for each in ask(site, **typed)["services"]
            if each["type"] == "catalogue" and "note" not in each] == [id] * bool(id)


ARTICLE = {"aulast": "Novák", "atitle": "Carp in ponds", "jtitle": "Fish Studies", "date": "2004",
           "volume": "45", "issue": "4", "spage": "437", "epage": "450"}
BOOK = {"aulast": "Novák", "title": "Carp: a life", "date": "1993"}


@pytest.mark.parametrize("pasted, parts", [
    ("Novák, J., & Li, N. (2004). Carp in ponds. Fish Studies, 45(4), 437–450. "
     "https://doi.org/10.1086/422081", {**ARTICLE, "doi": "10.1086/422081"}),
    ("Novák J, Li N. Carp in ponds. Fish Studies. 2004 Aug;45(4):437-450. PMID: 11515146.",
     {**ARTICLE, "pmid": "11515146"}),
    ("Novák, Jan. Carp in ponds. Fish Studies. 2004, roč. 45, č. 4, s. 437-450. ISSN 0011-3204.",
     {**ARTICLE, "issn": "0011-3204"}),
    ("Novák, J. K. Carp in ponds. Fish Studies [online]. 2004, 45(4), 437-450.", ARTICLE),
    ("王伟, 李娜. 鲤鱼养殖[J]. 水产学报, 2004, 45(4): 437-450.",
     {**ARTICLE, "aulast": "王伟", "atitle": "鲤鱼养殖", "jtitle": "水产学报"}),
    ("王伟主编：《鲤鱼》，北京：农业出版社，1993年。", {**BOOK, "aulast": "王伟", "title": "鲤鱼"}),
    ("Novák, J. (1993). Carp: a life (2nd ed.). Academia.", BOOK),
    ("Novák, Jan a Petr Král. Carp: a life. 2. vyd. Praha: Academia, 1993. ISBN 0-13-110362-8.",
     {**BOOK, "isbn": "0131103628"}),
    ("Carp, by J. Novák (Academia), ISBN 0-13-110362-8", {"isbn": "0131103628"}),
    ("Novák (Fish Stud 45). PMID: 11515146; free", {"pmid": "11515146"}),
    ("PMID：11515146", {"pmid": "11515146"}),
    ("ISBN：978–0–13–110362–7", {"isbn": "9780131103627"}),
])
def test_a_pasted_reference_is_read(site, pasted, parts):
    cited = ask(site, title=pasted)["citation"]
    assert {key: cited.get(key) for key in parts} == parts


@pytest.mark.parametrize("title", [
    "Paris, France. A memoir of 1940", "Washington, D.C. Annual report, 1993",
    "鲁迅论《红楼梦》：1924年", "Vitamin C. A review. Part 2. 1990-2000"])
def test_a_title_is_not_taken_for_a_reference(site, title):
    cited = ask(site, title=title)["citation"]
    assert cited["title"] == title and "aulast" not in cited


def test_numbers_are_read_without_their_captions(site):
    cited = ask(site, title="Fish", volume="roč. 45", issue="第4期", spage="s. 437–450")["citation"]
    assert [cited[key] for key in ("volume", "issue", "spage", "epage")] == [
        "45", "4", "437", "450"]


def test_a_posted_link_outlasts_a_change_of_language(site):
    page = html.fromstring(site.request("POST", "/openurl", data={"title": "Žabí král"}).text)
    link, = page.xpath("//a[@hreflang='cs']/@href")
    back, = parse_qs(urlsplit(link).query)["back"]
    assert parse_qs(urlsplit(back).query) == {"title": ["Žabí král"]}
