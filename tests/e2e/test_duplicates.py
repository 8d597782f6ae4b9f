"""Which records become one hit. tests/unit/match.c has the cases for each rule of matching."""

import itertools

import pytest

from support import z3950
from support.marc import book, dc_file, fixed, numbered
from support.servers import ZTest

ISBN_10, ISBN_13 = "020    $a0-306-40615-2 (pbk.)", "020    $a9780306406157"
DOE, PAGES = "100 1  $aDoe, Jane,$d1950-", "300    $axii, 320 p. ;$c24 cm"
LONG = "Salt marshes of the northern Adriatic coast"


def item(title="Salt marshes", *fields, **options):
    return book("id", title, *fields, **options)


def article(title=LONG, place="v. 3, no. 2, p. 10-20", *fields, **options):
    return item(title, DOE, f"773 0  $tEcology$g{place}", *fields, kind="ab", **options)


SAME = {
    "ISBN in both lengths": (item("Salt marshes :$ba survey", ISBN_10),
                             item("Salt marshes", ISBN_13)),
    "description": (item("The salt-marshes /", DOE, PAGES),
                    item("Salt marshes", "700 1  $aJane Doe", "300    $a320 s.")),
    "an 880": (item("Tu shu guan", "880 00 $6245-01$a图书馆", "880 1  $6100-02$a刘国钧"),
               item("图书馆", "100 1  $a刘国钧")),
    "article with a typo": (article(), article(LONG.replace("Adriatic", "Adraitic") + " [Czech]")),
}
DIFFERENT = {
    "edition": (item("Salt", ISBN_13, DOE), item("Salt", ISBN_13, DOE, "250    $a2nd ed.")),
    "ISBN on another book": (item("Salt marshes", ISBN_13), item("Peat bogs", ISBN_13)),
    "author": (item("Poems", DOE), item("Poems", "100 1  $aRoe, Jane")),
    "pages of an article": (article(), article(LONG, "v. 3, no. 2, p. 44")),
}


@pytest.fixture
def merged(serve, store):
    def run(*sources, **settings):
        stores = {f"s{n}": store(*each) for n, each in enumerate(sources)}
        return serve(stores, **settings).search("cql.allRecords=1", count=100, x_debug=1)
    return run


@pytest.mark.parametrize("case", SAME)
def test_merged(merged, case):
    reply = merged(*([each] for each in SAME[case]))
    assert reply.total == 1 and sorted(reply.hits[0].holders) == [("s0", "id"), ("s1", "id")]


@pytest.mark.parametrize("case", DIFFERENT)
def test_not_merged(merged, case):
    assert merged(*([each] for each in DIFFERENT[case])).total == 2


def test_dc_and_marc_are_merged(merged, tmp_path):
    dc = dc_file(tmp_path / "dc.xml", {"title": LONG, "creator": "Jane Doe", "date": "2000-05"})
    assert merged([article()], [dc]).total == 1


def test_two_records_of_one_source_are_never_merged(merged):
    reply = merged([book("a", "Salt", ISBN_13), book("b", "Salt", ISBN_13)],
                   [item("Salt", ISBN_13)])
    assert sorted(len(hit.holders) for hit in reply.hits) == [1, 2]


def test_copies_of_two_like_records_each_join_their_own(merged):
    first, second = book("a", "Salt", ISBN_13), book("b", "Salt", ISBN_13)
    assert [hit.holders for hit in merged([first, second], [second, first]).hits] == [
        [("s0", "a"), ("s1", "a")], [("s0", "b"), ("s1", "b")]]


def test_a_vague_record_does_not_join_two_that_differ(merged):
    reply = merged([item("Salt", DOE)], [item("Salt", DOE, ISBN_13)],
                   [item("Salt", DOE, "020    $a0131103628")])
    assert reply.total == 2


def test_the_fullest_record_is_kept_intact_and_the_reason_can_be_shown(merged):
    reply = merged([book("thin", "Salt", ISBN_10, "999    $a" + "local " * 200)],
                   [book("full", "Salt", ISBN_13, DOE)], link_in_record=False)
    assert reply.hits[0].holders == [("s1", "full"), ("s0", "thin")]
    assert reply.hits[0].marc == ["001 full", fixed("2000"), "245 00 $aSalt", ISBN_13, DOE]
    assert dict(reply.xml.find(".//{*}debug//{*}merge").attrib) == {
        "id": "full", "position": "1", "reason": "same ISBN"}


def test_matching_can_be_turned_off(merged):
    assert merged([item("Salt", ISBN_13)], [item("Salt", ISBN_13)], match=False).total == 2


def test_a_served_hit_keeps_its_record_and_gains_holders_as_the_count_falls(serve, scripted):
    late = scripted(numbered("t", 30) + [book("full", "Salt", ISBN_13, DOE)])
    gateway = serve({"a": scripted([book("thin", "Salt", ISBN_13)]).url(), "b": late.url()})
    first = gateway.search("salt", version="2.0")
    assert (first.total, first.hits[0].holders) == (32, [("a", "thin")])
    assert first.xml.findtext("{*}resultCountPrecision").endswith("/maximum")

    past = gateway.search("salt", start=32, version="2.0")
    assert (past.total, past.hits, past.diagnostics) == (31, [], [])
    assert past.xml.findtext("{*}resultCountPrecision").endswith("/exact")
    again = gateway.search(f"cql.resultSetId={first.set_id}").hits[0]
    assert again.holders == [("a", "thin"), ("b", "full")] and again.marc == first.hits[0].marc


def holdings(hit):
    return [(each.getparent().get("name"), *map(each.get, ["library", "location", "callNumber",
                                                           "status"]))
            for each in hit.element.iterfind(".//{*}holding")]


def test_holdings_have_one_shape_and_outlive_the_merge(merged):
    reply = merged(
        [item("Salt", ISBN_13, "852 0  $aCity$bMain$cStacks$hQH87$i.D6")],
        [item("Salt", ISBN_13, "952    $00$aMZK$bBRNO$cOpen$o1-234$q2027-01-05",
              "952    $00$70$aMZK$o1-235", "952    $aMZK$11")],
        [item("Salt", ISBN_13, "AVA    $aInst$bLAW$qLaw library$cReserve$dK1$eavailable",
              "AVA    $bART$echeck_holdings")])
    assert sorted(holdings(reply.hits[0]), key=lambda each: each[0]) == [
        ("s0", "City", "Main Stacks", "QH87 .D6", "unknown"),
        ("s1", "BRNO", "Open", "1-234", "unavailable"), ("s1", "MZK", None, "1-235", "available"),
        ("s1", "MZK", None, None, "unavailable"),
        ("s2", "Law library", "Reserve", "K1", "available"), ("s2", "ART", None, None, "unknown")]


def test_opac_holdings_in_a_charset_of_their_own(serve, scripted):
    shelf = z3950.holding("Městská".encode("cp1250"), b"Sklad", b"A 1", True, False)
    target = scripted([(item("Šárka"), shelf, z3950.holding(b"Other", b"", b"B 2"))])
    gateway = serve({"z": {"url": target.url(), "syntax": "opac", "holdings-charset": "cp1250"}})
    hit = gateway.search("a").hits[0]
    assert "245 00 $aŠárka" in hit.marc and bytes.fromhex(z3950.OPAC) in target.requests[-1]
    assert holdings(hit) == [("z", "Městská", "Sklad", "A 1", "available"),
                             ("z", "Městská", "Sklad", "A 1", "unavailable"),
                             ("z", "Other", None, "B 2", "unknown")]


def test_opac_records_from_yaz(serve, stack):
    target = stack.enter_context(ZTest())
    hit = serve({"z": {"url": target.url("Default"), "syntax": "opac"}}).search("1").hits[0]
    assert holdings(hit)[0][3:] == ("MLCM 89/00602 (N)", "available")


@pytest.mark.parametrize("later_title", ["Poems", "Poems :$bfrom {}"])
def test_the_first_of_many_books_with_one_title_find_their_duplicates(serve, scripted, later_title):
    def books(prefix):
        names = ["".join(each) for each in itertools.product("bdfg", "aeiou", "klmn")]
        first = [("Poems", DOE, f"260    $b{each}") for each in ["Holt", "Knopf", "Faber"]]
        later = [(later_title.format(each), f"100 1  $a{each}, Jan") for each in names]
        return [book(f"{prefix}{n}", *each) for n, each in enumerate(first + later)]
    gateway = serve({"a": scripted(books("a")).url(),
                     "b": scripted(numbered("other", 150) + books("b")[:3]).url()})
    merged = [hit.holders for hit in gateway.search("poems or common", count=300).hits
              if len(hit.holders) > 1]
    assert sorted(merged) == [[("a", f"a{n}"), ("b", f"b{n}")] for n in range(3)]
