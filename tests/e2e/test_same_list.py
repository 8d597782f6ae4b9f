"""Z39.50, SRU, the JSON API and a second gateway give one list, and keep to the same rights."""

import operator
import os
import random
import re

import pytest
import yaml

from support import reference, servers, zoom
from support.gateway import Gateway, srugate
from support.marc import book, write_marc
from support.reference import as_marc
from support.users import login, users
from support.z3950_client import Z3950Gateway

SEED = int(os.environ.get("SEED", 23950))
USES = {"title": 4, "creator": 1003, "subject": 21}
RELATIONS = {"<": 1, "<=": 2, "=": 3, ">=": 4, ">": 5}
# Zebra's phrases run on from one value into the next, so each index has one value.
BOOKS = [{**item, "creator": item["creator"][:1], "subject": item["subject"][:1]}
         for item in reference.make_catalogue(random.Random(SEED), 60)]
SHARED = ["Shared atlas", "020    $a0306406152", "100 1  $aOrtelius, Abraham"]
OPEN = [book("o1", *SHARED, "050 00 $aG1006", "586    $aPrize"), book("o2", "Atlases of the world"),
        book("o3", "Maps", "540    $aPublic domain")]
CLOSED = [book("s1", "Secret atlas"), book("s2", *SHARED)]
# These give the probe a sample for every index and feature.
PROBED = [as_marc({**item, "title": [f"Válka {' '.join(item['title'])}".strip()]},
                  "022    $a0028-0836", "260    $bOdeon")
          for item in reference.make_catalogue(random.Random(17), 40)] + [book("41", "Other")]
STAFF = {"user": "staff", "password": "staff-password"}


class TwoLanguages(reference.Queries):
    """Each method gives a query in CQL and in PQF, and the ids of its hits."""

    def words_in(self, index):
        words = [self.word(masks=False) for _ in range(self.chance.choice([1, 1, 2]))]
        term, each = " ".join(words), [self.having(index, self.pattern(word)) for word in words]
        relation, attributes, found = self.chance.choice([
            ("all", "", set.intersection(*each)),
            ("all", "@attr 4=6", set.intersection(*each)),
            ("any", "@attr 4=105", set.union(*each)),
            ("adj", "@attr 4=1", self.having(index, self.pattern(term)))])
        relation = "=" if len(words) == 1 and relation != "adj" else relation
        return f'{index} {relation} "{term}"', f'@attr 1={USES[index]} {attributes} "{term}"', found

    def masked(self, index):
        word = self.chance.choice([word for word in self.words if len(word) > 3])
        term, truncation, sent = self.chance.choice([
            (word[:3] + "*", 1, word[:3]), ("*" + word[-3:], 2, word[-3:]),
            (word[0] + "?" + word[2:], 104, word[0] + "#" + word[2:])])
        return (f"{index} = {term}", f'@attr 1={USES[index]} @attr 5={truncation} "{sent}"',
                self.having(index, self.pattern(term)))

    def year(self, _):
        name, year = self.chance.choice(list(RELATIONS)), self.chance.randint(1995, 2002)
        return (f"date {name} {year}", f"@attr 1=31 @attr 2={RELATIONS[name]} {year}", self.ids(
            lambda item: item["year"] and reference.COMPARISONS[name](item["year"], year)))

    def isbn(self, _):
        spellings = reference.isbn_spellings(self.chance.randint(1, len(self.records)))
        typed = self.chance.choice(spellings)
        return (f"isbn = {typed}", f"@attr 1=7 @attr 5=1 {typed}",
                self.ids(lambda item: set(item["isbn"]) & set(spellings)))

    def query(self, depth):
        if depth == 0:
            kinds = [self.words_in] * 4 + [self.masked] * 2 + [self.year, self.isbn]
            return self.chance.choice(kinds)(self.chance.choice(list(USES)))
        left, right = self.query(depth - 1), self.query(self.chance.randrange(depth))
        name, join = self.chance.choice(
            [("and", operator.and_), ("or", operator.or_), ("not", operator.sub)])
        return (f"{left[0]} {name} ({right[0]})", f"@{name} {left[1]} {right[1]}",
                join(left[2], right[2]))


def generate(count):
    chance = random.Random(SEED)
    queries = TwoLanguages(chance, BOOKS, reference.PLAIN, basic=True)
    return [queries.query(chance.choice([0, 0, 1, 2])) for _ in range(count)]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """Its Zebra and its store have ten books in common."""
    folder = tmp_path_factory.mktemp("same")
    files = {name: str(write_marc(folder / f"{name}.mrc", records)) for name, records in {
        "zebra": map(as_marc, BOOKS[:35]), "store": map(as_marc, BOOKS[25:]), "open": OPEN,
        "closed": CLOSED, "probed": PROBED}.items()}
    databases = {"both": {"sources": ["zebra", "store"]}, "mixed": {"sources": ["open", "closed"]}}
    with servers.Zebra(folder / "index", books=files["zebra"]) as zebra:
        sources = {**files, "zebra": zebra.url("books"),
                   "open": {"url": files["open"], "indexes": {"award": "586a"}},
                   "closed": {"url": files["closed"], "allow": ["staff"]}}
        with Z3950Gateway(folder, sources, databases=databases, users=users()) as gateway:
            yield gateway


def address(gateway, database):
    return f"z3950://127.0.0.1:{gateway.z3950_port}/{database}"


@pytest.fixture(scope="module")
def second(first, tmp_path_factory):
    sources = {name: address(first, name) for name in ("both", "open")}
    sources["copies"] = {"url": address(first, "mixed"), "syntax": "opac", **STAFF,
                         "indexes": {"award": "1=award"}}
    with Gateway(tmp_path_factory.mktemp("second"), sources) as gateway:
        yield gateway


def by_sru(gateway, query, database, **parameters):
    reply = gateway.search(query, database, count=100, **parameters)
    assert reply.diagnostics == [] and reply.summary.get("complete") == "true", (
        query, reply.message)
    return reply


def api(gateway, path, auth=None, **parameters):
    return gateway.request("GET", f"/api/{path}", params=parameters, auth=auth)


def by_api(gateway, query, database, **parameters):
    page = api(gateway, "search", cql=query, db=database, group="none", correct="no", facets=0,
               count=100, **parameters).json()
    return [record["sources"][0]["id"] for record in page["records"]]


@pytest.mark.parametrize("count, by_z3950, by_cql, by_form", [
    (40, None, "", {}), (10, "1=31 >", " sortBy date/sort.descending", {"sort": "newest"})],
    ids=["ranked", "sorted"])
def test_three_protocols_give_the_same_list(first, count, by_z3950, by_cql, by_form):
    queries = generate(count)
    outcomes = zoom.call(first, "list", [pqf for _, pqf, _ in queries], "both", sort=by_z3950)
    for (cql, pqf, expected), outcome in zip(queries, outcomes):
        reply = by_sru(first, cql + by_cql, "both")
        assert {int(id) for hit in reply.hits for _, id in hit.holders} == expected, cql
        assert zoom.ids(outcome) == reply.ids, pqf
        assert by_api(first, cql, "both", **by_form) == reply.ids, cql
    assert sum(len(expected) > 1 for _, _, expected in queries) > count / 3


def test_a_second_gateway_gives_the_same_answers(first, second):
    for cql, _, _ in generate(25):
        direct, chained = (by_sru(gateway, cql, "both") for gateway in (first, second))
        assert (sorted(chained.ids), chained.total) == (sorted(direct.ids), direct.total), cql
    # The first gateway's count falls while the second reads its list.
    pages = list(second.pages("cql.allRecords = 1", 7, "both"))
    direct = by_sru(first, "cql.allRecords = 1", "both")
    assert sorted(id for page in pages for id in page.ids) == sorted(direct.ids)
    assert pages[0].total > pages[-1].total == direct.total
    assert pages[-1].summary.get("complete") == "true"
    for query, ids in [("atlas sortBy title", ["o2", "o1"]), ("cql.serverChoice adj atlas", ["o1"]),
                       ("callNumber = G1006", ["o1"]), ("rights = domain", ["o3"]),
                       ('title == "shared atlas"', ["o1"]), ("isbn = 978-0-306-40615-7", ["o1"])]:
        assert [by_sru(each, query, "open").ids for each in (first, second)] == [ids, ids], query
    assert second.scan("title = atlas", "open").terms == first.scan("title = atlas", "open").terms
    assert second.search("title =/phonetic atlas", "open").diagnostics in ([19], [20])


def test_a_second_gateway_can_have_the_copies_and_own_indexes_of_the_first(second):
    assert second.found("award = prize", "copies") == ["o1"]
    [hit] = api(second, "search", cql="isbn = 0306406152", db="copies").json()["records"]
    assert sorted(copy["library"] for copy in hit["sources"][0]["holdings"]) == ["closed", "open"]


def test_probe_finds_that_everything_works(first):
    printed = srugate("probe", address(first, "probed"), "--word", "Válka").out
    assert yaml.safe_load(printed)["sources"] == {
        "probed": {"url": address(first, "probed"), "system": "srugate", "syntax": "opac"}}, printed
    features = "and, or, not, prox, ranges, phrases, exact, anchors, right, left, both, masks"
    for found in "marc21, opac, xml", "Válka in UTF-8", f"work: {features}.", "Scan works":
        assert found in printed, printed
    doubts = "refuses|fails|not shown|not seen|do not find|nonsense|any word"
    assert not re.search(doubts, printed), printed


@pytest.mark.parametrize("is_staff", [False, True])
def test_a_restricted_source_adds_to_a_list_only_for_its_users(first, is_staff):
    options, auth = (STAFF, login("staff")) if is_staff else ({}, None)
    secret, holders = ["s1"] * is_staff, ["closed"] * is_staff + ["open"]

    by_title, by_id = zoom.call(first, "list", ["@attr 1=4 secret", "@attr 1=12 s1"], "mixed",
                                **options)
    assert zoom.ids(by_title) == zoom.ids(by_id) == secret
    assert by_sru(first, "title = secret", "mixed", auth=auth).ids == secret
    assert by_api(first, "title = secret", "mixed", auth=auth) == secret

    [scanned] = zoom.call(first, "scan", ["@attr 1=4 s"], "mixed", number="2", **options)
    terms = [("secret", 1), ("shared", 2)] if is_staff else [("shared", 1), ("the", 1)]
    assert [(text.lower(), count) for text, count in scanned["terms"]] == terms
    assert first.scan("title = s", "mixed", maximumTerms=2, auth=auth).terms == terms

    [presented] = zoom.call(first, "holdings", ["@attr 1=7 0306406152"], "mixed", **options)
    assert sorted(name for name, _, _ in zoom.holdings(*presented["xml"])) == holders
    assert is_staff or "closed" not in presented["xml"][0]
    [hit] = by_sru(first, "rec.identifier = srugate:open:o1", "mixed", auth=auth).hits
    assert sorted(name for name, _ in hit.holders) == holders
    assert by_sru(first, "rec.identifier = srugate:closed:s1", "mixed", auth=auth).ids == secret
    record = api(first, "record", auth, source="open", id="o1").json()
    assert sorted(each["name"] for each in record["sources"]) == holders


def test_a_restricted_source_is_refused_by_name(first):
    for call in "list", "scan":
        for database in "closed", "open+closed":
            [outcome] = zoom.call(first, call, ["@attr 1=4 secret"], database)
            assert outcome["error"] == 236, (call, database)
    assert zoom.ids(*zoom.call(first, "list", ["@attr 1=4 secret"], "closed", **STAFF)) == ["s1"]
    for path in ("/sru/closed?query=secret", "/sru/closed?scanClause=title%3Ds",
                 "/api/search?db=closed&query=secret", "/api/record?source=closed&id=s1"):
        reply = first.request("GET", path)
        assert reply.status_code == 401 and "Secret" not in reply.text, path
