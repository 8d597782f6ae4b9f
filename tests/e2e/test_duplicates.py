"""Which records become one hit."""

import pytest

from support import z3950
from support.marc import book, dc_file, fixed, numbered, record
from support.servers import ZTest

ISBN_10, ISBN_13 = "020    $a0-306-40615-2 (pbk.)", "020    $a9780306406157"
DOE, PAGES = "100 1  $aDoe, Jane,$d1950-", "300    $axii, 320 p. ;$c24 cm"
ROE, PLATE = "700 1  $aRoe, Karel", "028 22 $aBA 45530"
LONG = "Salt marshes of the northern Adriatic coast"


def item(title="Salt marshes", *fields, **options):
    return book("id", title, *fields, **options)


def article(title=LONG, place="v. 3, no. 2, p. 10-20", *fields, **options):
    return item(title, DOE, f"773 0  $tEcology$g{place}", *fields, kind="ab", **options)


def film(title, extent):
    return item(title, DOE, f"300    $a{extent}", kind="gm")


SAME = {
    "ISBN in both lengths": (item("Salt marshes :$ba survey", ISBN_10),
                             item("Salt marshes", ISBN_13)),
    "ISBN, a year apart": (item("Salt", ISBN_10), item("Salt", ISBN_13, year="2001")),
    "ISBN, in two scripts": (item("Yan zhao", ISBN_10), item("盐沼", ISBN_13)),
    "ISSN": (item("Nature", "022    $a00280836", kind="as"),
             item("Nature :$bweekly", "022    $a0028-0836", kind="as", year="1869")),
    "DOI": (item("Salt", "024 7  $a10.1000/ABC$2doi"),
            item("Salt", "856 40 $uhttps://doi.org/10.1000/abc")),
    "OCLC": (item("Salt", "035    $a(OCoLC)ocm0012"), item("Salt", "035    $a(OCoLC)12")),
    "LCCN": (item("Salt", "010    $a85-2"), item("Salt", "010    $a   85000002 ")),
    "URN": (item("Salt", "024 7  $aURN:NBN:CZ-nk20011000$2urn"),
            item("Salt", "856 40 $uhttps://resolver.example.org/urn:nbn:cz-nk20011000")),
    "description": (item("The salt-marshes /", DOE, PAGES),
                    item("Salt marshes", "700 1  $aJane Doe", "300    $a320 s.")),
    "accents composed or not": (item("Příběh", "100 1  $aMu\u0308ller, J."),
                                item("PRIBEH", "100 1  $aMueller, Jan")),
    "traditional and simplified": (item("圖書館學", "100 1  $a劉國鈞"), item("图书馆学", "100 1  $a刘国钧")),
    "an 880": (item("Tu shu guan", "880 00 $6245-01$a图书馆", "880 1  $6100-02$a刘国钧"),
               item("图书馆", "100 1  $a刘国钧")),
    "edition in words": (item("Salt", DOE, "250    $aSecond edition"),
                         item("Salt", DOE, "250    $a2. vyd.")),
    "Chinese edition": (item("辞海", DOE, "250    $a第二十一版"), item("辞海", DOE, "250    $a第21版")),
    "OCLC, one without its edition": (item("Salt", "035    $a(OCoLC)12", "250    $a2. vyd."),
                                      item("Salt", "035    $a(OCoLC)12")),
    "no year": (item("Salt", DOE, PAGES, year="uuuu"), item("Salt.", DOE, PAGES, year="uuuu")),
    "a book and its disc": (item("Salt", DOE, "300    $a320 p. + 1 CD"), item("Salt", DOE, PAGES)),
    "article with a slip": (article(), article(LONG.replace("Adriatic", "Adraitic") + " [Czech]")),
    "a book review": (article(f"{LONG} - Book Review", "2000"),
                      article(f"{LONG}, by Karel Roe", "2000")),
    "a Czech book review": (article("Slaniska jižní Moravy dnes: recenze", "2000"),
                            article("Slaniska jižní Moravy dnes: od Karla Roe", "2000")),
    "an introduction's pages, spelt out": (article("Úvod", "březen 2000, s. 1-15", ROE),
                                           article("Úvod", "2000年3月, pages 1-15", ROE)),
    "an editorial in an abbreviated journal": tuple(
        item("Editorial", DOE, f"773 0  $t{host}$gv. 3, no. 2", kind="ab")
        for host in ("BMJ", "British Medical Journal")),
    "hours and minutes": (film("Salt", "1 CD (2 hod. 15 min.)"),
                          film("Salt", "1 audio disc (135 min.)")),
    "hours that are not understood": (film("Salt", "1 CD (9 godz. 15 min)"),
                                      film("Salt", "1 CD (555 min.)")),
    "a pack of two kinds of disc": tuple(
        item("Salt", ISBN_13, *(f"007 vd c{kind}aizq" for kind in kinds), "300    $a2 videodiscs",
             kind="gm") for kinds in ("vs", "sv")),
    "the time of each disc": (film("Salt", "3 videodiscs (50 min. each)"),
                              film("Salt", "3 DVDs (150 min.)")),
    "a CD-ROM": (item("Salt", ISBN_13, "300    $a1 CD-ROM", kind="mm"),
                 item("Salt", ISBN_13, "300    $a1 electronic optical disc", kind="mm")),
    }
DIFFERENT = {
    "volume": (item("Saga$n1", ISBN_13, DOE), item("Saga$n2", ISBN_13, DOE)),
    "set and volume": (item("Saga", ISBN_13, DOE), item("Saga$n2", ISBN_13, DOE)),
    "volume in the title": (item(LONG + " I", DOE, PAGES), item(LONG + " II", DOE, PAGES)),
    "Chinese volume": (item("中国图书馆事业发展历史研究 上册", DOE), item("中国图书馆事业发展历史研究 下册", DOE)),
    "edition": (item("Salt", ISBN_13, DOE), item("Salt", ISBN_13, DOE, "250    $a2nd ed.")),
    "revised edition": (item("Salt", DOE), item("Salt", DOE, "250    $aRev. ed.")),
    "carrier": (item("Salt", ISBN_13, DOE),
                record("001 id", fixed("2000", form="o"), "245 00 $aSalt", ISBN_13, DOE)),
    "carrier, miscoded": (item("Salt", DOE, "300    $a1 online resource"),
                          item("Salt", DOE, "300    $a1 microfiche")),
    "recording": (item("Salt", DOE), item("Salt", DOE, kind="im")),
    "DOI": (article(LONG, "v. 3", "024 7  $a10.1000/a"),
            article(LONG, "v. 3", "024 7  $a10.1000/b")),
    "chapter and book": (item("Salt", ISBN_13, DOE), item("Salt", ISBN_13, DOE, kind="aa")),
    "cancelled ISBN": (item("Salt", ISBN_13), item("Salt", "020    $z9780306406157")),
    "ISBN on another book": (item("Salt marshes", ISBN_13), item("Peat bogs", ISBN_13)),
    "ISSN of a series": (item("Salt", "022    $a0028-0836"), item("Salt", "022    $a0028-0836")),
    "author": (item("Poems", DOE), item("Poems", "100 1  $aRoe, Jane")),
    "title and year alone": (item("Poems"), item("Poems")),
    "year": (item("Salt", DOE), item("Salt", DOE, year="2001")),
    "extent": (item("Salt", DOE, PAGES), item("Salt", DOE, "300    $a96 p.")),
    "publisher": (item("Salt", DOE, "260    $bOdeon"), item("Salt", DOE, "260    $bArgo")),
    "one word of a report": (item(LONG + " in Iran", "110 2  $aSurvey", PAGES),
                             item(LONG + " in Iraq", "110 2  $aSurvey", PAGES)),
    "homophones": (item("Quan li", DOE, "880 00 $6245-01$a权利"),
                   item("Quan li", DOE, "880 00 $6245-01$a权力")),
    "pages of an article": (article(), article(LONG, "v. 3, no. 2, p. 44")),
    "erratum": (article(LONG, "v. 3"), article("Erratum: " + LONG, "v. 3")),
    "part in brackets": (item("Dějiny$p[Pravěk]", DOE), item("Dějiny$p[Středověk]", DOE)),
    "part and whole": (item("Chemistry$nA", DOE), item("Chemistry", DOE)),
    "parts 1.1 and 11": (item("Report$n1.1", DOE), item("Report$n11", DOE)),
    "volume in brackets": (item("Emma [Vol. I]", DOE), item("Emma [Vol. II]", DOE)),
    "volume in words": (item("Capital :$bvolume one", ISBN_13, PAGES),
                        item("Capital :$bvolume two", ISBN_13, PAGES)),
    "Chinese volume, set's ISBN": (item("红楼梦(上)", ISBN_13, PAGES), item("红楼梦(下)", ISBN_13, PAGES)),
    "volume in a series": (item("Spisy", ISBN_13, "490 1  $aSpisy$v1"),
                           item("Spisy", ISBN_13, "490 1  $aSpisy$v2")),
    "volumes' own ISBNs": (item("Dějiny", ISBN_13 + "$q(soubor)", "020    $a0131103628"),
                           item("Dějiny", ISBN_13 + "$q(soubor)", "020    $a9780141439518")),
    "subtitle": (item("Art abroad :$bParis", DOE, PAGES), item("Art abroad :$bSofia", DOE, PAGES)),
    "day of a sale": (item("Jewels", DOE, "518    $aSold on 14 January 2000"),
                      item("Jewels", DOE, "518    $aSold on 11 February 2000")),
    "document on one site": tuple(
        item("Jewels", DOE, "300    $a1 online resource", f"856 40 $uhttps://example.org/{n}.pdf")
        for n in (1, 2)),
    "LCCN, years apart": (item("Salt", "010    $a85-2"),
                          item("Salt", "010    $a85-2", year="2010")),
    "editions 11 and 12": (item("辞海", DOE, "250    $a第十一版"), item("辞海", DOE, "250    $a第十二版")),
    "first revised edition": (item("Salt", DOE, "250    $a1st ed."),
                              item("Salt", DOE, "250    $a1st rev. ed.")),
    "edition not understood": (item("Salt", DOE), item("Salt", DOE, "250    $aВторое издание")),
    "disc and tape": (item("Salt", DOE, "300    $a1 videodisc", kind="gm"),
                      item("Salt", DOE, "300    $a1 videocassette", kind="gm")),
    "disc and score": (item("Salt", DOE, "300    $a1 sound disc"),
                       item("Salt", DOE, "300    $a1 score")),
    "brothers": (item("Básně", "100 1  $aČapek, Karel"), item("Básně", "100 1  $aČapek, Josef")),
    "surname and forename": (item("Poems", "100 1  $aThomas, Dylan"),
                             item("Poems", "100 1  $aHardy, Thomas")),
    "university presses": (item("Salt", DOE, "260    $bOxford University Press"),
                           item("Salt", DOE, "260    $bCambridge University Press")),
    "Chinese publishers": (item("Salt", DOE, "260    $b人民文学出版社"),
                           item("Salt", DOE, "260    $b上海文艺出版社")),
    "C and C++": (item("Programming in C", DOE), item("Programming in C++", DOE)),
    "one disc and two": (film("Salt", "1 videodisc (82 min.)"), film("Salt", "2 DVDs (82 min.)")),
    "an LP and a CD": (film("Má vlast", "1 gramofonová deska"), film("Má vlast", "1 CD")),
    "a DVD and a Blu-ray": (film("Salt", "1 DVD"), film("Salt", "1 Blu-ray disc")),
    "discs told by their 007": tuple(item("Salt", DOE, f"007 {code}", "300    $a1 audio disc",
                                          kind="jm") for code in ("sd bsmenn", "sd fsngnn")),
    "a selection": (film("Babička", "1 CD (1 hod. 15 min.)"),
                    film("Babička", "1 CD (9 hod. 15 min.)")),
    "an episode": (film("Planet Earth :$bCaves", "1 DVD (50 min.)"),
                   film("Planet Earth", "1 DVD (50 min.)")),
    "episodes with the set's ISBN": tuple(
        item(f"Planet Earth :$b{episode}", DOE, ISBN_13, "300    $a1 DVD (50 min.)", kind="gm")
        for episode in ("Caves", "Deserts")),
    "months of one volume": tuple(item("Events", f"773 0  $tEcology$gVol. 81 ({month} 2000)",
                                       kind="ab")
                                  for month in ("červen", "červenec")),
    "two reviews": (article("Salt marshes: a new survey - Book Review", "2000"),
                    article("Salt marshes: a new atlas, by Karel Roe", "2000")),
    "a review and the reviewer's article": (
        article("Salt marshes and human migration: book review", "2000"),
        article("Salt marshes and human migration: evidence from Bengal", "2000")),
    "a review in another journal": (
        article(f"{LONG} - Book Review", "2000"),
        item(f"{LONG}, by Karel Roe", DOE, "773 0  $tMarine Geology", kind="ab")),
    "an introduction and a chapter": (article("Úvod", "2000", ROE),
                                      article("Úvod do studia listin", "2000", ROE)),
    "introductions to two books": tuple(item("Introduction", DOE, ROE, f"773 0  $t{host}",
                                             kind="ab")
                                        for host in ("Wetlands", "Peat bogs")),
    "editorials of two months": (article("Editorial", "March 2000", ROE),
                                 article("Editorial", "Sept. 2000", ROE)),
    "an unsigned column": tuple(item("征稿启事", f"773 0  $t图书馆杂志$g2000年{month}月", kind="ab")
                                for month in (3, 9)),
    "a long unsigned column": tuple(item("Novinky z české i zahraniční knihovnické literatury",
                                         f"773 0  $tČtenář$g{month} 2000", kind="ab")
                                    for month in ("březen", "září")),
    "a vocal score": (item("Requiem", DOE, PLATE, "250    $aKlavierauszug", kind="cm"),
                      item("Requiem", DOE, PLATE, kind="cm")),
    "a report's editions": (item("Salt", DOE, "088    $aR-12345", "250    $aTeachers' edition"),
                            item("Salt", DOE, "088    $aR-12345")),
    "a column": (article("Editor's notes", "2000"), article("Editor's notes", "2000")),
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
