/* Which records describe the same thing. match_titles.c has the cases that turn on a title. */
#include "records/match/match.h"
#include "tests/unit/records.h"
#include "tests/unit/unit.h"

#define ISBN_10 "020    $a0-306-40615-2 (pbk.)"
#define ISBN_13 "020    $a9780306406157"
#define DOE "100 1  $aDoe, Jane,$d1950-"
#define PAGES "300    $axii, 320 p. ;$c24 cm"
#define ROE "700 1  $aRoe, Karel"
#define PLATE "028 22 $aBA 45530"
#define LONG "Salt marshes of the northern Adriatic coast"

/* After its title come its place in the journal, and then any further fields. */
#define ARTICLE(title, ...) BOOK(title, KIND("ab"), DOE, "773 0  $tEcology$g" __VA_ARGS__)
#define FILM(title, extent) BOOK(title, KIND("gm"), DOE, "300    $a" extent)

/* clang-format off */
static const record_pair same[] = {
    {"ISBN in both lengths",
     BOOK("Salt marshes :$ba survey", ISBN_10), BOOK("Salt marshes", ISBN_13)},
    {"ISBN, a year apart", BOOK("Salt", ISBN_10), BOOK("Salt", ISBN_13, YEAR("2001"))},
    {"ISBN, in two scripts", BOOK("Yan zhao", ISBN_10), BOOK("盐沼", ISBN_13)},
    {"ISSN",
     BOOK("Nature", "022    $a00280836", KIND("as")),
     BOOK("Nature :$bweekly", "022    $a0028-0836", KIND("as"), YEAR("1869"))},
    {"DOI",
     BOOK("Salt", "024 7  $a10.1000/ABC$2doi"),
     BOOK("Salt", "856 40 $uhttps://doi.org/10.1000/abc")},
    {"OCLC", BOOK("Salt", "035    $a(OCoLC)ocm0012"), BOOK("Salt", "035    $a(OCoLC)12")},
    {"LCCN", BOOK("Salt", "010    $a85-2"), BOOK("Salt", "010    $a   85000002 ")},
    {"URN",
     BOOK("Salt", "024 7  $aURN:NBN:CZ-nk20011000$2urn"),
     BOOK("Salt", "856 40 $uhttps://resolver.example.org/urn:nbn:cz-nk20011000")},
    {"description",
     BOOK("The salt-marshes /", DOE, PAGES),
     BOOK("Salt marshes", "700 1  $aJane Doe", "300    $a320 s.")},
    {"accents composed or not",
     BOOK("Příběh", "100 1  $aMu\u0308ller, J."), BOOK("PRIBEH", "100 1  $aMueller, Jan")},
    {"traditional and simplified",
     BOOK("圖書館學", "100 1  $a劉國鈞"), BOOK("图书馆学", "100 1  $a刘国钧")},
    {"an 880",
     BOOK("Tu shu guan", "880 00 $6245-01$a图书馆", "880 1  $6100-02$a刘国钧"),
     BOOK("图书馆", "100 1  $a刘国钧")},
    {"edition in words",
     BOOK("Salt", DOE, "250    $aSecond edition"), BOOK("Salt", DOE, "250    $a2. vyd.")},
    {"Chinese edition",
     BOOK("辞海", DOE, "250    $a第二十一版"), BOOK("辞海", DOE, "250    $a第21版")},
    {"OCLC, one without its edition",
     BOOK("Salt", "035    $a(OCoLC)12", "250    $a2. vyd."), BOOK("Salt", "035    $a(OCoLC)12")},
    {"no year", BOOK("Salt", DOE, PAGES, YEAR("uuuu")), BOOK("Salt.", DOE, PAGES, YEAR("uuuu"))},
    {"a book and its disc", BOOK("Salt", DOE, "300    $a320 p. + 1 CD"), BOOK("Salt", DOE, PAGES)},
    {"article with a typo",
     ARTICLE(LONG, "v. 3, no. 2, p. 10-20"),
     ARTICLE("Salt marshes of the northern Adraitic coast [Czech]", "v. 3, no. 2, p. 10-20")},
    {"a book review",
     ARTICLE(LONG " - Book Review", "2000"), ARTICLE(LONG ", by Karel Roe", "2000")},
    {"a Czech book review",
     ARTICLE("Slaniska jižní Moravy dnes: recenze", "2000"),
     ARTICLE("Slaniska jižní Moravy dnes: od Karla Roe", "2000")},
    {"an introduction's pages, spelt out",
     ARTICLE("Úvod", "březen 2000, s. 1-15", ROE), ARTICLE("Úvod", "2000年3月, pages 1-15", ROE)},
    {"an editorial in an abbreviated journal",
     BOOK("Editorial", DOE, "773 0  $tBMJ$gv. 3, no. 2", KIND("ab")),
     BOOK("Editorial", DOE, "773 0  $tBritish Medical Journal$gv. 3, no. 2", KIND("ab"))},
    {"hours and minutes",
     FILM("Salt", "1 CD (2 hod. 15 min.)"), FILM("Salt", "1 audio disc (135 min.)")},
    {"hours that are not understood",
     FILM("Salt", "1 CD (9 godz. 15 min)"), FILM("Salt", "1 CD (555 min.)")},
    {"a pack of two kinds of disc",
     BOOK("Salt", ISBN_13, "007 vd cvaizq", "007 vd csaizq", "300    $a2 videodiscs", KIND("gm")),
     BOOK("Salt", ISBN_13, "007 vd csaizq", "007 vd cvaizq", "300    $a2 videodiscs", KIND("gm"))},
    {"the time of each disc",
     FILM("Salt", "3 videodiscs (50 min. each)"), FILM("Salt", "3 DVDs (150 min.)")},
    {"a CD-ROM",
     BOOK("Salt", ISBN_13, "300    $a1 CD-ROM", KIND("mm")),
     BOOK("Salt", ISBN_13, "300    $a1 electronic optical disc", KIND("mm"))},
};

static const record_pair different[] = {
    {"volume", BOOK("Saga$n1", ISBN_13, DOE), BOOK("Saga$n2", ISBN_13, DOE)},
    {"set and volume", BOOK("Saga", ISBN_13, DOE), BOOK("Saga$n2", ISBN_13, DOE)},
    {"volume in the title", BOOK(LONG " I", DOE, PAGES), BOOK(LONG " II", DOE, PAGES)},
    {"Chinese volume",
     BOOK("中国图书馆事业发展历史研究 上册", DOE), BOOK("中国图书馆事业发展历史研究 下册", DOE)},
    {"edition", BOOK("Salt", ISBN_13, DOE), BOOK("Salt", ISBN_13, DOE, "250    $a2nd ed.")},
    {"revised edition", BOOK("Salt", DOE), BOOK("Salt", DOE, "250    $aRev. ed.")},
    {"carrier", BOOK("Salt", ISBN_13, DOE), BOOK("Salt", ISBN_13, DOE, FIXED("2000", "o", "eng"))},
    {"carrier, miscoded",
     BOOK("Salt", DOE, "300    $a1 online resource"), BOOK("Salt", DOE, "300    $a1 microfiche")},
    {"recording", BOOK("Salt", DOE), BOOK("Salt", DOE, KIND("im"))},
    {"DOI",
     ARTICLE(LONG, "v. 3", "024 7  $a10.1000/a"), ARTICLE(LONG, "v. 3", "024 7  $a10.1000/b")},
    {"chapter and book", BOOK("Salt", ISBN_13, DOE), BOOK("Salt", ISBN_13, DOE, KIND("aa"))},
    {"cancelled ISBN", BOOK("Salt", ISBN_13), BOOK("Salt", "020    $z9780306406157")},
    {"ISBN on another book", BOOK("Salt marshes", ISBN_13), BOOK("Peat bogs", ISBN_13)},
    {"ISSN of a series", BOOK("Salt", "022    $a0028-0836"), BOOK("Salt", "022    $a0028-0836")},
    {"author", BOOK("Poems", DOE), BOOK("Poems", "100 1  $aRoe, Jane")},
    {"title and year alone", BOOK("Poems"), BOOK("Poems")},
    {"year", BOOK("Salt", DOE), BOOK("Salt", DOE, YEAR("2001"))},
    {"extent", BOOK("Salt", DOE, PAGES), BOOK("Salt", DOE, "300    $a96 p.")},
    {"publisher", BOOK("Salt", DOE, "260    $bOdeon"), BOOK("Salt", DOE, "260    $bArgo")},
    {"one word of a report",
     BOOK(LONG " in Iran", "110 2  $aSurvey", PAGES),
     BOOK(LONG " in Iraq", "110 2  $aSurvey", PAGES)},
    {"homophones",
     BOOK("Quan li", DOE, "880 00 $6245-01$a权利"), BOOK("Quan li", DOE, "880 00 $6245-01$a权力")},
    {"pages of an article",
     ARTICLE(LONG, "v. 3, no. 2, p. 10-20"), ARTICLE(LONG, "v. 3, no. 2, p. 44")},
    {"erratum", ARTICLE(LONG, "v. 3"), ARTICLE("Erratum: " LONG, "v. 3")},
    {"part in brackets", BOOK("Dějiny$p[Pravěk]", DOE), BOOK("Dějiny$p[Středověk]", DOE)},
    {"part and whole", BOOK("Chemistry$nA", DOE), BOOK("Chemistry", DOE)},
    {"parts 1.1 and 11", BOOK("Report$n1.1", DOE), BOOK("Report$n11", DOE)},
    {"volume in brackets", BOOK("Emma [Vol. I]", DOE), BOOK("Emma [Vol. II]", DOE)},
    {"volume in words",
     BOOK("Capital :$bvolume one", ISBN_13, PAGES), BOOK("Capital :$bvolume two", ISBN_13, PAGES)},
    {"Chinese volume, set's ISBN",
     BOOK("红楼梦(上)", ISBN_13, PAGES), BOOK("红楼梦(下)", ISBN_13, PAGES)},
    {"volume in a series",
     BOOK("Spisy", ISBN_13, "490 1  $aSpisy$v1"), BOOK("Spisy", ISBN_13, "490 1  $aSpisy$v2")},
    {"volumes' own ISBNs",
     BOOK("Dějiny", ISBN_13 "$q(soubor)", "020    $a0131103628"),
     BOOK("Dějiny", ISBN_13 "$q(soubor)", "020    $a9780141439518")},
    {"subtitle", BOOK("Art abroad :$bParis", DOE, PAGES), BOOK("Art abroad :$bSofia", DOE, PAGES)},
    {"day of a sale",
     BOOK("Jewels", DOE, "518    $aSold on 14 January 2000"),
     BOOK("Jewels", DOE, "518    $aSold on 11 February 2000")},
    {"document on one site",
     BOOK("Jewels", DOE, "300    $a1 online resource", "856 40 $uhttps://example.org/1.pdf"),
     BOOK("Jewels", DOE, "300    $a1 online resource", "856 40 $uhttps://example.org/2.pdf")},
    {"LCCN, years apart",
     BOOK("Salt", "010    $a85-2"), BOOK("Salt", "010    $a85-2", YEAR("2010"))},
    {"editions 11 and 12",
     BOOK("辞海", DOE, "250    $a第十一版"), BOOK("辞海", DOE, "250    $a第十二版")},
    {"first revised edition",
     BOOK("Salt", DOE, "250    $a1st ed."), BOOK("Salt", DOE, "250    $a1st rev. ed.")},
    {"edition not understood", BOOK("Salt", DOE), BOOK("Salt", DOE, "250    $aВторое издание")},
    {"disc and tape",
     BOOK("Salt", DOE, "300    $a1 videodisc", KIND("gm")),
     BOOK("Salt", DOE, "300    $a1 videocassette", KIND("gm"))},
    {"disc and score",
     BOOK("Salt", DOE, "300    $a1 sound disc"), BOOK("Salt", DOE, "300    $a1 score")},
    {"brothers", BOOK("Básně", "100 1  $aČapek, Karel"), BOOK("Básně", "100 1  $aČapek, Josef")},
    {"surname and forename",
     BOOK("Poems", "100 1  $aThomas, Dylan"), BOOK("Poems", "100 1  $aHardy, Thomas")},
    {"university presses",
     BOOK("Salt", DOE, "260    $bOxford University Press"),
     BOOK("Salt", DOE, "260    $bCambridge University Press")},
    {"Chinese publishers",
     BOOK("Salt", DOE, "260    $b人民文学出版社"), BOOK("Salt", DOE, "260    $b上海文艺出版社")},
    {"C and C++", BOOK("Programming in C", DOE), BOOK("Programming in C++", DOE)},
    {"one disc and two", FILM("Salt", "1 videodisc (82 min.)"), FILM("Salt", "2 DVDs (82 min.)")},
    {"an LP and a CD", FILM("Má vlast", "1 gramofonová deska"), FILM("Má vlast", "1 CD")},
    {"a DVD and a Blu-ray", FILM("Salt", "1 DVD"), FILM("Salt", "1 Blu-ray disc")},
    {"discs told by their 007",
     BOOK("Salt", DOE, "007 sd bsmenn", "300    $a1 audio disc", KIND("jm")),
     BOOK("Salt", DOE, "007 sd fsngnn", "300    $a1 audio disc", KIND("jm"))},
    {"a selection",
     FILM("Babička", "1 CD (1 hod. 15 min.)"), FILM("Babička", "1 CD (9 hod. 15 min.)")},
    {"an episode",
     FILM("Planet Earth :$bCaves", "1 DVD (50 min.)"), FILM("Planet Earth", "1 DVD (50 min.)")},
    {"episodes with the set's ISBN",
     BOOK("Planet Earth :$bCaves", DOE, ISBN_13, "300    $a1 DVD (50 min.)", KIND("gm")),
     BOOK("Planet Earth :$bDeserts", DOE, ISBN_13, "300    $a1 DVD (50 min.)", KIND("gm"))},
    {"months of one volume",
     BOOK("Events", "773 0  $tEcology$gVol. 81 (červen 2000)", KIND("ab")),
     BOOK("Events", "773 0  $tEcology$gVol. 81 (červenec 2000)", KIND("ab"))},
    {"two reviews",
     ARTICLE("Salt marshes: a new survey - Book Review", "2000"),
     ARTICLE("Salt marshes: a new atlas, by Karel Roe", "2000")},
    {"a review and the reviewer's article",
     ARTICLE("Salt marshes and human migration: book review", "2000"),
     ARTICLE("Salt marshes and human migration: evidence from Bengal", "2000")},
    {"a review in another journal",
     ARTICLE(LONG " - Book Review", "2000"),
     BOOK(LONG ", by Karel Roe", DOE, "773 0  $tMarine Geology", KIND("ab"))},
    {"an introduction and a chapter",
     ARTICLE("Úvod", "2000", ROE), ARTICLE("Úvod do studia listin", "2000", ROE)},
    {"introductions to two books",
     BOOK("Introduction", DOE, ROE, "773 0  $tWetlands", KIND("ab")),
     BOOK("Introduction", DOE, ROE, "773 0  $tPeat bogs", KIND("ab"))},
    {"editorials of two months",
     ARTICLE("Editorial", "March 2000", ROE), ARTICLE("Editorial", "Sept. 2000", ROE)},
    {"an unsigned column",
     BOOK("征稿启事", "773 0  $t图书馆杂志$g2000年3月", KIND("ab")),
     BOOK("征稿启事", "773 0  $t图书馆杂志$g2000年9月", KIND("ab"))},
    {"a long unsigned column",
     BOOK("Novinky z české i zahraniční knihovnické literatury",
          "773 0  $tČtenář$gbřezen 2000", KIND("ab")),
     BOOK("Novinky z české i zahraniční knihovnické literatury",
          "773 0  $tČtenář$gzáří 2000", KIND("ab"))},
    {"a vocal score",
     BOOK("Requiem", DOE, PLATE, "250    $aKlavierauszug", KIND("cm")),
     BOOK("Requiem", DOE, PLATE, KIND("cm"))},
    {"a report's editions",
     BOOK("Salt", DOE, "088    $aR-12345", "250    $aTeachers' edition"),
     BOOK("Salt", DOE, "088    $aR-12345")},
    {"a column", ARTICLE("Editor's notes", "2000"), ARTICLE("Editor's notes", "2000")},
};
/* clang-format on */

static bool share_a_key(const match_profile *a, const match_profile *b)
{
    guint of_a[MAX_MATCH_KEYS];
    guint of_b[MAX_MATCH_KEYS];
    size_t count_a = match_keys(a, of_a);
    size_t count_b = match_keys(b, of_b);
    for (size_t i = 0; i < count_a; i++)
        for (size_t j = 0; j < count_b; j++)
            if (of_a[i] == of_b[j])
                return true;
    return false;
}

/* Also checks that a search would bring together a pair that the rules match. */
static match_result compare_records(const char *name, marc_lines one, marc_lines other)
{
    g_autoptr(arena) memory = arena_new();
    g_autoptr(record) first = read_marc_lines(one);
    g_autoptr(record) second = read_marc_lines(other);
    match_profile *a = partial_profile_of(memory, first);
    match_profile *b = partial_profile_of(memory, second);
    bool is_found = share_a_key(a, b) && match_is_possible(a, b, memory);
    profile_complete(a, memory, first);
    profile_complete(b, memory, second);
    match_result result = match_compare(a, b);
    if (result.strength > 0 && !is_found) {
        g_test_message("case \"%s\": the records match, but would never be compared", name);
        g_test_fail();
    }
    return result;
}

/* A record joins a hit if it matches one of the hit's records, and none of them forbids it. */
static bool joins_hit(const char *name, const marc_lines *records, const size_t *hit_of,
                      size_t newcomer, size_t hit)
{
    bool matches = false;
    for (size_t i = 0; i < newcomer; i++) {
        if (hit_of[i] != hit)
            continue;
        match_result result = compare_records(name, records[newcomer], records[i]);
        if (result.forbidden)
            return false;
        matches |= result.strength > 0;
    }
    return matches;
}

void expect_hits(const char *name, size_t expected, const marc_lines *records)
{
    size_t hit_of[MOST_RECORDS];
    size_t hits = 0;
    for (size_t i = 0; records[i]; i++) {
        g_assert_cmpuint(i, <, MOST_RECORDS);
        size_t hit = 0;
        while (hit < hits && !joins_hit(name, records, hit_of, i, hit))
            hit++;
        hit_of[i] = hit;
        hits = MAX(hits, hit + 1);
    }
    if (hits != expected) {
        g_test_message("case \"%s\": expected %zu hits, got %zu", name, expected, hits);
        g_test_fail();
    }
}

TEST(match, records_of_one_thing_are_merged)
{
    FOR_EACH (pair, same)
        expect_hits(pair->name, 1, RECORDS(pair->one, pair->other));
}

TEST(match, records_of_different_things_are_not_merged)
{
    FOR_EACH (pair, different)
        expect_hits(pair->name, 2, RECORDS(pair->one, pair->other));
}
