/* Tests how a Z39.50 client's queries, scans and sort keys are read, and what it is told. */
#include "cql/from_pqf.h"
#include "cql/to_cql.h"
#include "cql/to_pqf.h"
#include "gateway/frontends/z3950/scan.h"
#include "gateway/frontends/z3950/sort.h"
#include "tests/unit/unit.h"

#include <yaz/pquery.h>
#include <yaz/sortspec.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(ODR, odr_destroy, NULL)

static const cql_options options = {true, 2000, 50, 5};

typedef struct {
    const char *given;
    const char *expected; /* CQL; or a diagnostic's number, and after a space its addinfo */
} rpn_case;

static const char *find_set(void *context, const char *name, diag **problem)
{
    (void)context;
    if (g_str_equal(name, "first"))
        return "dc.title = a or dc.title = b";
    diag_set_bib1(problem, 30, name, "there is no such set");
    return NULL;
}

static const char *from_latin_2(void *context, arena *arena, const char *bytes, size_t length,
                                diag **problem)
{
    (void)context;
    (void)problem;
    return arena_take(arena,
                      g_convert(bytes, (gssize)length, "UTF-8", "ISO-8859-2", NULL, NULL, NULL));
}

static const rpn_reader reader = {&options, NULL, find_set, NULL};

/* A case that gives no addinfo is not tested for it. */
static void assert_diagnostic(const diag *problem, const char *expected)
{
    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    const Z_DefaultDiagFormat *made = z_diagnostic(&(z_writer){.odr = odr}, problem);
    bool has_addinfo = strchr(expected, ' ');
    g_autofree char *told = g_strdup_printf("%d%s%s", (int)*made->condition, has_addinfo ? " " : "",
                                            has_addinfo ? made->u.v3Addinfo : "");
    g_assert_cmpstr(told, ==, expected);
}

static void assert_outcome(const cql_query *query, const diag *problem, const char *expected)
{
    g_assert_true(!query != !problem);
    g_autofree char *cql = query ? cql_to_cql(query) : NULL;
    if (query)
        g_assert_cmpstr(cql, ==, expected);
    else
        assert_diagnostic(problem, expected);
}

static void assert_rpn(const Z_RPNQuery *rpn, const rpn_reader *with, const char *expected)
{
    g_assert_nonnull(rpn);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_from_rpn(rpn, with, &problem);
    assert_outcome(query, problem, expected);
}

static void assert_pqf(const char *pqf, const char *expected)
{
    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    assert_rpn(p_query_rpn(odr, pqf), &reader, expected);
}

#define ASSERT_CASES(cases)                                                                        \
    FOR_EACH (row, cases)                                                                          \
    assert_pqf(row->given, row->expected)

TEST(rpn, what_real_clients_send_becomes_cql)
{
    /* clang-format off */
    static const rpn_case cases[] = {
        /* Koha */
        {"@attr 1=4 \"war newts\"", "dc.title all \"war newts\""},
        {"@and @attr 1=1003 \"Karel Čapek\" @attr 1=31 1936",
         "dc.creator all \"Karel Čapek\" and dc.date = 1936"},
        {"@attr 1=7 @attr 5=1 978-0-306-40615-7", "bath.isbn = 978-0-306-40615-7"},
        {"@attr 1=7 @attr 5=1 0306406152", "bath.isbn = 0306406152"},
        {"@attr 1=7 @attr 5=1 9780306406", "bath.isbn = 9780306406*"},
        {"@attr 1=7 @attr 5=1 030640", "bath.isbn = 030640*"},
        {"@attr 1=8 @attr 5=1 0028-0836", "bath.issn = 0028-0836"},
        {"@attr 1=8 @attr 5=1 0028", "bath.issn = 0028*"},
        {"@attr 1=16 891.86", "bib1-16 = 891.86 or bib1-13 = 891.86"},
        {"@attr 1=16 @attr 2=3 @attr 3=1 @attr 4=1 @attr 5=1 @attr 6=1 \"PG5038 .C3\"",
         "bib1-16 adj \"^PG5038 .C3*\""},
        {"@attr 1=47 history", "bib1-47 = history"},
        {"@attr 1=12 b77", "rec.identifier = b77"},
        /* FOLIO */
        {"@attr 1=1211 ocm00112267", "bib1-1211 = ocm00112267"},
        {"@attr 1=9 2004-1234", "bath.lccn = 2004-1234"},
        {"@attr 1=9 @attr 5=1 36-1234", "bath.lccn = 36-1234 or bath.lccn = 36-01234* or bath.lccn = 36-1234*"},
        {"@attr 1=9 @attr 5=1 36-123456", "bath.lccn = 36-123456*"},
        /* Evergreen */
        {"@attr 1=7 @attr 4=6 @attr 5=0 \"0 306 40615 2\"", "bath.isbn = \"0 306 40615 2\""},
        {"@attr 1=7 @attr 4=6 \"0306406152 080442957X\"",
         "bath.isbn all \"0306406152 080442957X\""},
        {"@attr 1=31 @attr 4=1 @attr 5=0 1936", "dc.date = 1936"},
        /* The Bath profile */
        {"@attr 1=4 @attr 2=3 @attr 3=3 @attr 4=2 @attr 5=100 @attr 6=1 war", "dc.title = war"},
        {"@attr 1=4 @attr 3=1 @attr 4=1 @attr 5=100 @attr 6=3 \"a b\"", "dc.title == \"a b\""},
        {"@attr 1=4 @attr 3=1 @attr 4=1 @attr 5=100 @attr 6=1 \"a b\"", "dc.title adj \"^a b\""},
        {"@attr 1=4 @attr 3=1 @attr 4=1 @attr 5=1 @attr 6=1 \"a b\"", "dc.title adj \"^a b*\""},
        {"@attr 1=1007 @attr 3=1 @attr 4=1 @attr 6=1 10.1000/abc", "dc.identifier = \"10.1000/abc\""},
        {"@attr 1=31 @attr 2=4 @attr 3=1 @attr 4=4 @attr 6=1 1990", "dc.date >= 1990"},
        {"@attr 1=31 @attr 2=104 @attr 4=4 \"1990 1999\"", "dc.date within \"1990 1999\""},
        {"@attr 1=1003 @attr 3=1 @attr 4=101 \"Doe, Jane\"", "dc.creator adj \"^Doe, Jane\""},
    };
    /* clang-format on */
    ASSERT_CASES(cases);
}

TEST(rpn, each_attribute_has_its_meaning)
{
    /* clang-format off */
    static const rpn_case cases[] = {
        {"salt", "cql.serverChoice = salt"},
        {"@attr 1=1035 \"a b\"", "cql.serverChoice all \"a b\""},
        {"@attr 1=1004 doe", "bath.personalName = doe"},
        {"@attr 1=59 praha", "bib1-59 = praha"},
        {"@attr 1=Title a", "dc.title = a"},
        {"@attr 1=author a", "dc.creator = a"},
        {"@attr 1=titleseries a", "bath.seriesTitle = a"},
        {"@attr 1=dc.rights a", "dc.rights = a"},
        {"@attr 1=award a", "award = a"},
        {"@attr 1=and a", "\"and\" = a"},
        {"@attr 1=barcode @attr 3=1 39000", "barcode = 39000"},
        {"@attr 1=1000 @attr 4=1 \"a b\"", "dc.creator adj \"a b\" or dc.title adj \"a b\""},
        {"@attr 1=1000 \"a & b\"", "dc.creator = \"a &\" or dc.title = \"a &\" and "
                                   "(dc.creator = b or dc.title = b)"},
        {"@attr 1=4 @attr 2=6 a", "dc.title <> a"},
        {"@attr 1=4 @attr 2=1 @attr 3=1 a", "dc.title < a"},
        {"@attr 1=4 @attr 2=101 \"a b\"", "dc.title all/stem \"a b\""},
        {"@attr 2=102 a", "cql.serverChoice =/relevant a"},
        {"@attr 1=_ALLRECORDS @attr 2=103 \"\"", "cql.allRecords = 1"},
        {"@attr 1=1016 @attr 2=103 \"\"", "cql.allRecords = 1"},
        {"@attr 1=21 @attr 2=103 x", "dc.subject = *"},
        {"@attr 1=1003 @attr 4=1 \"a b\"", "dc.creator adj \"a b\""},
        {"@attr 1=4 @attr 4=105 \"a b\"", "dc.title any \"a b\""},
        {"@attr 1=4 @attr 4=108 \"a b\"", "dc.title == \"a b\""},
        {"@attr 1=30 @attr 4=5 19480600", "dc.date = 1948-06"},
        {"@attr 1=31 @attr 4=5 19480612", "dc.date = 1948-06-12"},
        {"@attr 1=31 @attr 4=100 c1948.", "dc.date = 1948"},
        {"@attr 1=31 @attr 5=1 194", "dc.date = 194*"},
        {"@attr 1=31 @term numeric 1948", "dc.date = 1948"},
        {"@attr 1=4 @term string 图书馆", "dc.title = 图书馆"},
        {"@attr 1=4 @attr 5=1 \"a & b\"", "dc.title all \"a* & b*\""},
        {"@attr 1=4 @attr 5=2 @attr 4=1 \"a b\"", "dc.title adj \"*a b\""},
        {"@attr 1=4 @attr 5=3 @attr 6=3 \"a b\"", "dc.title == \"*a b*\""},
        {"@attr 1=1 @attr 5=1 @attr 4=1 \"Doe, J.\"", "bath.personalName adj \"Doe, J*\""},
        {"@attr 1=4 @attr 5=1 ?", "dc.title = \\?"},
        {"@attr 1=4 @attr 5=101 a#b?", "dc.title = a*b\\?"},
        {"@attr 1=4 @attr 5=102 a.b.*c.+\\\\.", "dc.title = a?b*c?*."},
        {"@attr 1=4 @attr 5=104 wom#n?*\\\\?1", "dc.title = wom?n*\\*\\?1"},
        {"@attr 1=4 @attr 5=105 wom!n*?", "dc.title = wom?n*\\?"},
        {"@attrset gils @attr bib-1 1=4 a", "dc.title = a"},
    };
    /* clang-format on */
    ASSERT_CASES(cases);
}

TEST(rpn, operators_sets_and_sort_keys_keep_their_structure)
{
#define W(word) "cql.serverChoice = " #word
    /* clang-format off */
    static const rpn_case cases[] = {
        {"@not a @not b c", W(a) " not (" W(b) " not " W(c) ")"},
        {"@and a @or b c", W(a) " and (" W(b) " or " W(c) ")"},
        {"@or a @or @and b c d", W(a) " or (" W(b) " and " W(c) ") or " W(d)},
        {"@prox 0 3 1 2 k 2 a \"b c\"",
         W(a) " prox/distance<=3/ordered cql.serverChoice adj \"b c\""},
        {"@prox 0 0 0 3 k 8 a b", W(a) " prox/distance=0/unit=element " W(b)},
        {"@and c @set first", W(c) " and (dc.title = a or dc.title = b)"},
        {"@or @or a @attr 7=1 @attr 1=4 1 @attr 7=2 @attr 1=31 0",
         W(a) " sortBy dc.date/sort.descending dc.title"},
    };
    /* clang-format on */
    ASSERT_CASES(cases);
}

TEST(rpn, what_cql_cannot_say_gets_its_bib1_diagnostic)
{
    static const rpn_case cases[] = {
        {"@attr 9=32 a", "113 9"},
        {"@attr 1=0 a", "114 0"},
        {"@attr 1=99999999999 a", "114 99999999999"},
        {"@attr 1=/record/title a", "114 /record/title"},
        {"@attr 1=cql.resultSetId a", "114 cql.resultSetId"},
        {"@attr 2=7 a", "117 7"},
        {"@attr 2=near a", "117 near"},
        {"@attr 4=103 a", "118 103"},
        {"@attr 3=2 a", "119 2"},
        {"@attr 5=103 a", "120 103"},
        {"@attr 5=102 a|b", "120 102"},
        {"@attr 5=104 a?2", "120 104"},
        {"@attrset gils @attr 1=4 a", "121 1.2.840.10003.3.5"},
        {"@attr exp1 1=1 a", "121 1.2.840.10003.3.2"},
        {"@attr 6=2 a", "122 2"},
        {"@attr 2=1 @attr 5=1 a", "123 relation attribute 1 with truncation attribute 1"},
        {"@attr 4=6 @attr 6=3 \"a b\"", "123"},
        {"@attr 1=1000 @attr 2=6 a", "123"},
        {"\" \"", "125"},
        {"a\\x01b", "125"},
        {"a\\x00b", "125"},
        {"\\xC8apek", "125"},
        {"@prox 1 3 1 2 k 2 a b", "110"},
        {"@prox 0 3 1 7 k 2 a b", "131 7"},
        {"@prox 0 3 1 2 k 1 a b", "132 1"},
        {"@prox 0 3 1 2 p 2 a b", "132 2"},
        {"@set other", "30 other"},
        {"@attr 7=1 @attr 1=4 0", "108"},
        {"@not a @attr 7=1 @attr 1=4 0", "108"},
        {"@or a @attr 7=1 @attr 1=4 b", "126"},
        {"@or a @attr 7=3 @attr 1=4 0", "214 3"},
    };
    ASSERT_CASES(cases);
}

static Z_AttributesPlusTerm *term_of(const Z_RPNQuery *rpn)
{
    return rpn->RPNStructure->u.simple->u.attributesPlusTerm;
}

TEST(rpn, what_only_the_wire_can_carry_is_read_or_refused)
{
    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    assert_rpn(p_query_rpn(odr, "@attr 1=4 \\xC8apek"),
               &(rpn_reader){&options, from_latin_2, NULL, NULL}, "dc.title = Čapek");

    Z_RPNQuery *rpn = p_query_rpn(odr, "@attr 1=4 @attr 2=3 a");
    for (int i = 0; i < 2; i++)
        *term_of(rpn)->attributes->attributes[i]->attributeType = 1;
    assert_rpn(rpn, &reader, "123");

    rpn = p_query_rpn(odr, "@attr 1=title a");
    term_of(rpn)->attributes->attributes[0]->value.complex->num_list = 0;
    assert_rpn(rpn, &reader, "246");

    rpn = p_query_rpn(odr, "a");
    term_of(rpn)->term->which = Z_Term_oid;
    assert_rpn(rpn, &reader, "229");
    rpn->RPNStructure->u.simple->which = Z_Operand_resultAttr;
    assert_rpn(rpn, &reader, "245");
}

static void assert_repeated(const char *start, size_t times, const char *end, int condition)
{
    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    g_autoptr(GString) pqf = g_string_new(NULL);
    for (size_t i = 0; i < times; i++)
        g_string_append(pqf, start);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        cql_from_rpn(p_query_rpn(odr, g_string_append(pqf, end)->str), &reader, &problem);
    g_assert_cmpint(query ? 0 : z_bib1_number(problem), ==, condition);
}

TEST(rpn, the_limits_are_those_of_cql)
{
    assert_repeated("@or a ", options.max_clauses - 1, "a", 0);
    assert_repeated("@or a ", options.max_clauses, "a", 6);
    assert_repeated("@not a ", options.max_nesting + 1, "a", 0);
    assert_repeated("@not a ", options.max_nesting + 2, "a", 108);
    size_t room = options.max_length - strlen("(cql.serverChoice = \"\")");
    assert_repeated("a", room, "", 0);
    assert_repeated("a", room + 1, "", 11);
}

TEST(rpn, a_term_stays_text)
{
    static const char *const pieces[] = {"a", "č", "书", "*", "?", "^", "\"", "\\",
                                         "#", "(", ")",  "/", "=", "@", "or", "sortBy"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) term = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 1, 6); i > 0; i--)
            g_string_append(term, PICK(random, pieces));
        g_autoptr(GString) pqf = g_string_new("@attr 1=4 ");
        pqf_append_quoted(pqf, term->str);
        g_autoptr(diag) problem = NULL;
        g_autoptr(cql_query) query = cql_from_pqf(pqf->str, &options, &problem);
        const cql_term *read = &query->root->term;
        g_assert_true(read->word_count == 1 && !read->fault);
        g_assert_true(!read->words->at_start && !read->words->at_end);
        g_assert_cmpstr(read->words->text, ==, term->str);
    }
}

TEST(rpn, a_target_is_sent_the_use_attribute_that_the_client_sent)
{
    g_autoptr(arena) memory = arena_new();
    const cql_index_map *map = NULL;
    g_assert_true(cql_index_map_set_attributes(&map, memory, "callNumber", "1=8700", NULL));
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_from_pqf("@or @attr 1=59 a @attr 1=16 b", &options, &problem);
    g_autofree char *pqf = cql_to_pqf(query, map, (pqf_profile){.is_minimal = true}, &problem);
    g_assert_cmpstr(pqf, ==, "@or @attr 1=59 \"a\" @attr 1=8700 \"b\"");
    g_assert_null(cql_to_pqf(query, map, (pqf_profile){.lacks_other_uses = true}, &problem));
    assert_diagnostic(problem, "114 59");
}

TEST(rpn, a_scan_lists_words_or_headings)
{
    static const rpn_case cases[] = {
        {"@attr 1=4 war", "dc.title = war"},
        {"@attr 1=4 @attr 3=3 @attr 4=2 @attr 5=1 \"\"", "dc.title = \"\""},
        {"@attr 1=4 @attr 3=1 @attr 4=1 \"why? a*\"", "dc.title == \"why\\? a\\*\""},
        {"@attr 1=21 @attr 6=3 a", "dc.subject == a"},
        {"@attr 1=7 @attr 3=1 @attr 4=1 978", "bath.isbn = 978"},
        {"@attr 1=1036 a", "114 1036"},
        {"@attr 1=4 @attr 2=1 a", "117 1"},
        {"@attr 1=4 @attr 5=2 a", "120 2"},
        {"@and a b", "108"},
    };
    FOR_EACH (row, cases) {
        g_autoptr(diag) problem = NULL;
        g_autoptr(cql_query) query = cql_from_pqf_scan(row->given, &options, &problem);
        assert_outcome(query, problem, row->expected);
    }
}

TEST(rpn, a_scan_response_keeps_to_the_message_size)
{
    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    g_auto(result_page) page = result_page_new(1);
    scan_term term = {"capek", "Čapek", true, 7};
    for (int i = 0; i < 20; i++)
        g_ptr_array_add(page.terms, &term);
    Z_APDU *reply = zget_APDU(odr, Z_APDU_scanResponse);
    z_write_scan(&(z_writer){.odr = odr}, &page, 20, 300, reply->u.scanResponse);
    g_assert_cmpint(*reply->u.scanResponse->scanStatus, ==, Z_Scan_partial_2);
    g_assert_cmpint(*reply->u.scanResponse->numberOfEntriesReturned, >, 0);
    g_assert_true(z_APDU(odr, &reply, false, NULL));
    int length = 0;
    odr_getbuf(odr, &length, NULL);
    g_assert_cmpint(length, <=, 300);
}

TEST(rpn, sort_keys_are_read_from_attributes_and_names)
{
    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    g_autoptr(diag) problem = NULL;
    sort_order order;
    g_assert_true(z_read_sort_keys(yaz_sort_spec(odr, "1=31,4=109 >=1950 author <s! 1=4 <i"),
                                   &reader, &order, &problem));
    g_assert_cmpuint(order.count, ==, 3);
    const sort_key *key = order.keys;
    g_assert_true(key->field == FILE_BY_DATE && key->descending && key->missing == MISSING_VALUE);
    g_assert_cmpstr(key->missing_value, ==, "19500101");
    key++;
    g_assert_true(key->field == FILE_BY_CREATOR && !key->descending && key->respects_case &&
                  key->missing == MISSING_FAIL);
    key++;
    g_assert_true(key->field == FILE_BY_TITLE && !key->respects_case &&
                  key->missing == MISSING_LAST);

    static const rpn_case refused[] = {
        {"1=21 <", "207"},
        {"/record/title <", "207"},
        {"1=31 <=never", "213"},
        {"1=4 < 1=4 < 1=4 < 1=4 < 1=4 <", "211 4"},
    };
    FOR_EACH (row, refused) {
        g_autoptr(diag) refusal = NULL;
        g_assert_false(z_read_sort_keys(yaz_sort_spec(odr, row->given), &reader, &order, &refusal));
        assert_diagnostic(refusal, row->expected);
    }
}

TEST(rpn, a_sources_objection_is_told_in_bib1s_terms)
{
    static const struct {
        diag problem;
        const char *told;
    } cases[] = {
        {{DIAG_INDEX, "dc.date", "no dates", 0}, "114 31"},
        {{DIAG_INDEX, "bib1-59", "no places", 0}, "114 59"},
        {{DIAG_INDEX, "award", "no awards", 0}, "114 award"},
        {{DIAG_MASK_POSITION, "*a", "only on the right", 0}, "120 only on the right"},
        {{DIAG_UNAVAILABLE, "city", "source \"city\":\ndown", 0}, "2 source \"city\": down"},
        {{DIAG_DATABASE, "knihy", "there is none", 0}, "235 knihy"},
        {{DIAG_TOO_MANY_TERMS, "1000", "too many", 0}, "1029 1000"},
    };
    FOR_EACH (row, cases)
        assert_diagnostic(&row->problem, row->told);
    for (diag_code code = DIAG_SYNTAX; code <= DIAG_TWO_SORTS; code++) {
        diag problem = {code, NULL, "", 0};
        g_assert_true(!diag_is_about_query(&problem) || z_bib1_number(&problem) > 2);
    }

    g_auto(ODR) odr = odr_createmem(ODR_ENCODE);
    const Z_DefaultDiagFormat *old =
        z_diagnostic(&(z_writer){odr, true, NULL, NULL}, &(diag){DIAG_DATABASE, "řeka", "", 0});
    g_assert_cmpint(old->which, ==, Z_DefaultDiagFormat_v2Addinfo);
    g_assert_cmpstr(old->u.v2Addinfo, ==, "reka");
}
