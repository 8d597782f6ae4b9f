"""What each kind of query finds in a store."""

import random
import re

import pytest

from support.gateway import Gateway, srugate
from support.marc import book, dc_file, fixed, record, write_marc

RECORDS = [
    book("nemoc", "Bílá nemoc :$bdrama o třech aktech", "100 1  $aČapek, Karel,$d1890-1938",
         "650  0 $aEpidemics$vDrama", "041    $acze", year="1937"),
    record("001 plague", fixed("1988"), "245 14 $aThe white plague", "020    $a0306406152 (pbk.)",
           "100 1  $aMu\u0308ller, Jan", "650  0 $aWhite people", "650  0 $aPlague"),
    book("lodz", "Łódź and the white city", "022    $a0028-0836", "024 7  $a10.1000/A.b$2doi",
         "110 2  $aCity Council", "010    $a   85-2 ", year="2005"),
    record("001 tushu", fixed("1934", "chi"), "245 00 $6880-01$aTu shu guan xue",
           "880 00 $6245-01$a中國圖書館學要旨", "260    $aShanghai :$bZhonghua,$c1934"),
    record("001 100%_x", "245 00 $aWhy \"now\"? A* NEAR OR"),
]
EVERY = "nemoc plague lodz tushu 100%_x dc"


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    dc = dc_file(folder / "dc.xml", {
        "identifier": ["dc", "urn:isbn:9780131103627"], "title": "书 图: a study",
        "date": "2005-06-15", "language": "cs", "creator": "Doe, Jane", "type": "Dataset"})
    srugate("load", folder / "s.db", write_marc(folder / "s.mrc", RECORDS), dc)
    with Gateway(folder, {"shelf": "sqlite:s.db"}) as server:
        yield server


@pytest.mark.parametrize("query, ids", [
    ("CAPEK bila", "nemoc"), ("Müller", "plague"), ("lodz", "lodz"), ("text", ""), ("chi", ""),
    ("title=图书", "tushu"), ("title=圖書館", "tushu"), ("title=书图", "dc"), ("title=图?馆", "tushu"),
    ("中国 要旨", "tushu"), ("title=中*旨", "tushu"), ('title="书 图 a*y"', ""),
    ('title="white plague"', "plague"), ('title="plague white"', ""),
    ('title all "plague white"', "plague"), ('title any "plague city"', "plague lodz"),
    ('title adj "nemoc drama"', "nemoc"), ('subject="people plague"', ""),
    ('creator="Karel Capek"', "nemoc"), ('creator adj "Karel Capek"', ""),
    ('creator=="Čapek, Karel"', "nemoc"), ("bath.corporateName=council", "lodz"),
    ("bath.personalName=council", ""), ("publisher=zhonghua", "tushu"),
    ('title=="bila nemoc"', "nemoc"), ('title=="white plague"', "plague"), ("title==white", ""),
    ('title=="bila n*"', "nemoc"), ('title=="b*"', "nemoc"), ('title=="bi*oc"', "nemoc"),
    ('title<>"bila nemoc"', "plague lodz tushu 100%_x dc"),
    ("title=^white", "plague"), ("title=city^", "lodz"), ("title=^city", ""),
    ("title=pla*", "plague"), ("title=*moc", "nemoc"), ("title=*hit*", "plague lodz"),
    ("title=c?ty", "lodz"), ("title=ci?", ""), ('title="wh* c*y"', "lodz"),
    (r'title="Why \"now\"\? A\*"', "100%_x"), ('title="NEAR OR"', "100%_x"), ('title="!!"', ""),
    ("title=lodz prox/distance<=3 title=white", "lodz"),
    ("title=lodz prox/distance<3 title=white", ""),
    ("title=white prox/distance=3 title=lodz", "lodz"),
    ("title=white prox/distance=3/ordered title=lodz", ""),
    ("subject=people prox/distance<9 subject=plague", ""),
    ("date=2005", "lodz dc"), ("date<1937", "tushu"), ("date<=1937", "tushu nemoc"),
    ("date>1988", "lodz dc"), ('date within "1935 1990"', "nemoc plague"),
    ("date=2005-06", "dc"), ("date=193*", "nemoc tushu"), ("date<>2005", "nemoc plague tushu"),
    ("title>white", "plague 100%_x tushu dc"), ('creator within "c d"', "nemoc lodz"),
    ("bath.isbn=978-0-306-40615-7", "plague"), ("bath.ISBN=^0131103628", "dc"),
    ('bib.isbn all "0-306-40615-2"', "plague"), ("9780306406157", "plague"),
    ("dc.issn=00280836", "lodz"), ("bath.lccn=85000002", "lodz"),
    ("dc.identifier=https://doi.org/10.1000/a.B", "lodz"), ("dc.identifier=10.1000/a", ""),
    ("rec.id=100%_x", "100%_x"), ("rec.id=1%", ""), ("rec.id=l*", "lodz"),
    ("language=cs", "nemoc dc"), ("language=chi", "tushu"), ("type=dataset", "dc"),
    ("type=datas*", "dc"), ("type=*taset", "dc"), ("type=d?taset", "dc"), ("type==dataset", "dc"),
    ("dataset", ""), ("datas*", ""), ("*taset", ""), ("study and type=dataset", "dc"),
    ("cql.allRecords=1", EVERY), ("white NOT rec.id=lodz", "plague"),
    ("nemoc or white and city", "lodz"), ("nemoc or (white and date>2000)", "nemoc lodz"),
])
def test_query(shelf, query, ids):
    assert shelf.found(query) == sorted(ids.split())


def test_queries_at_the_limits_work(shelf):
    words = [f"title=w{n}" if n % 2 else f"rec.id=r{n}" for n in range(999)]
    assert shelf.found(" or ".join(words + ["lodz"])) == ["lodz"]
    assert shelf.found("white and (" * 99 + "city" + ")" * 99) == ["lodz"]
    assert shelf.found("date>1000 not (" * 98 + "city" + ")" * 98) == ["lodz"]


def test_random_queries_agree_with_a_plain_reading(serve, store):
    chance = random.Random(2709)
    words = ["ab", "abc", "b", "ca", "cab"]
    titles = {f"r{n}": " ".join(chance.choices(words, k=chance.randint(1, 4))) for n in range(60)}
    gateway = serve({"s": store(*(book(id, title) for id, title in titles.items()))})

    def clause():
        term = " ".join(chance.choices(words + ["a*", "*b", "?a*", "c?"], k=chance.randint(1, 2)))
        start, end = chance.random() < 0.2, chance.random() < 0.2
        masked = term.replace("*", r"\w*").replace("?", r"\w")
        pattern = ("^" if start else r"\b") + masked + ("$" if end else r"\b")
        return (f'title="{"^" * start}{term}{"^" * end}"',
                {id for id, title in titles.items() if re.search(pattern, title)})

    def query(depth):
        if depth == 0:
            return clause()
        (left, these), (right, those) = query(depth - 1), query(chance.randrange(depth))
        name, found = chance.choice(
            [("and", these & those), ("or", these | those), ("not", these - those)])
        return f"{left} {name} ({right})", found

    for _ in range(200):
        text, expected = query(chance.randint(0, 3))
        assert gateway.found(text) == sorted(expected), text


def test_a_range_compares_whole_values_and_numbers_by_their_size(serve, store_url, tmp_path):
    chance = random.Random(7)
    words = ["sal", "salt", "salty", "mine", "9", "10", "010", "125", "z", "q" * 210, "q" * 211]

    def text():
        return " ".join(chance.choices(words, k=chance.choice([1, 1, 2, 3])))

    def order(value, bound):
        pair = (int(value), int(bound)) if (value + bound).isdigit() else (value, bound)
        return "<" if pair[0] < pair[1] else ">" if pair[0] > pair[1] else "="

    subjects = {f"b{n}": [text(), text()] for n in range(60)}
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", [
        book(id, text(), *(f"650  0 $a{each}" for each in own)) for id, own in subjects.items()]))
    gateway = serve({"s": store_url})
    for relation in ["<", "<=", ">", ">="] * 10:
        bound = text()
        assert sorted(gateway.search(f'subject {relation} "{bound}"', count=60).ids) == sorted(
            id for id, own in subjects.items()
            if any(order(each, bound) in relation for each in own)), (relation, bound)
