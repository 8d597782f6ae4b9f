/* Tests the CQL parser and its translations, on tables of cases and on generated queries. */
#include "cql/parser.h"
#include "cql/to_cql.h"
#include "cql/to_pqf.h"
#include "store/query.h"
#include "tests/unit/unit.h"

#include <yaz/pquery.h>

static const cql_options strict = {true, 65536, 1000, 100};
static const cql_options lenient = {false, 65536, 1000, 100};

static void assert_same_modifiers(const cql_modifier *a, const cql_modifier *b)
{
    for (; a && b; a = a->next, b = b->next) {
        g_assert_cmpstr(a->name.resolved, ==, b->name.resolved);
        g_assert_cmpstr(a->comparison, ==, b->comparison);
        g_assert_cmpstr(a->value, ==, b->value);
    }
    g_assert_true(!a && !b);
}

static void assert_same_prefixes(const cql_prefix *a, const cql_prefix *b)
{
    for (; a && b; a = a->next, b = b->next) {
        g_assert_cmpstr(a->name, ==, b->name);
        g_assert_cmpstr(a->uri, ==, b->uri);
    }
    g_assert_true(!a && !b);
}

static void assert_same_term(const cql_term *a, const cql_term *b)
{
    g_assert_cmpuint(a->word_count, ==, b->word_count);
    g_assert_cmpint(a->fault, ==, b->fault);
    for (size_t i = 0; i < a->word_count; i++) {
        g_assert_cmpstr(a->words[i].text, ==, b->words[i].text);
        g_assert_true(a->words[i].at_start == b->words[i].at_start);
        g_assert_true(a->words[i].at_end == b->words[i].at_end);
    }
}

static void assert_same_node(const cql_node *a, const cql_node *b)
{
    g_assert_cmpint(a->op, ==, b->op);
    assert_same_prefixes(a->prefixes, b->prefixes);
    assert_same_modifiers(a->modifiers, b->modifiers);
    if (a->op != CQL_CLAUSE) {
        assert_same_node(a->left, b->left);
        assert_same_node(a->right, b->right);
        return;
    }
    g_assert_true(a->index == b->index);
    if (!a->index)
        g_assert_cmpstr(a->index_name.resolved, ==, b->index_name.resolved);
    g_assert_cmpstr(a->relation.resolved, ==, b->relation.resolved);
    assert_same_term(&a->term, &b->term);
}

static void assert_printing_keeps(const cql_query *query, const cql_options *options)
{
    g_autofree char *printed = cql_to_cql(query);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) again = cql_parse(printed, options, &problem);
    if (!again)
        g_error("%s: %s", printed, problem->reason);
    assert_same_node(query->root, again->root);
    g_assert_cmpuint(query->sort_keys ? query->outer_prefixes : 0, ==,
                     again->sort_keys ? again->outer_prefixes : 0);

    const cql_sort_key *a = query->sort_keys;
    const cql_sort_key *b = again->sort_keys;
    for (; a && b; a = a->next, b = b->next) {
        g_assert_cmpstr(a->index_name.resolved, ==, b->index_name.resolved);
        assert_same_modifiers(a->modifiers, b->modifiers);
    }
    g_assert_true(!a && !b);
}

static const char *const names[] = {"dc.title", "Title", "bath.ISBN",    "x.y",
                                    "\"a b\"",  "date",  "dc.title.word"};
static const char *const terms[] = {
    "cat",      "\"a b\"",    "\"and\"",   "\"\"",         "c?t*",        "\"^a b^\"",
    "图书",     "\"a\\\"b\"", "\"a\\\\\"", "a\\*",         "\"(x=y/z)\"", "1999",
    "\"@1 {\"", "\"sortby\"", "\"a\nb\"",  "\"it's; --\"", "*a"};
static const char *const relations[] = {"=",   "==",  "<>",     "<",         ">=",    "any",
                                        "ALL", "adj", "within", "cql.exact", "x.near"};
static const char *const booleans[] = {"and", "OR", "not", "prox"};
static const char *const modifiers[] = {
    "", "", "", "", "/stem", "/distance<=3/ordered", "/x.a=\"b c\"", "/unmasked"};
static const char *const prefixes[] = {
    "",           "", "", "", "", ">x=\"info:srw/cql-context-set/1/dc-v1.1\" ", ">\"urn:a b\" ",
    ">dc=a >x=b "};

static void generate(GString *out, GRand *random, int depth)
{
    g_string_append(out, PICK(random, prefixes));
    for (int left = g_rand_int_range(random, 0, 3);; left--) {
        int kind = g_rand_int_range(random, 0, depth > 0 ? 3 : 2);
        if (kind == 1) {
            g_string_append_printf(out, "%s ", PICK(random, names));
            g_string_append(out, PICK(random, relations));
            g_string_append_printf(out, "%s ", PICK(random, modifiers));
        }
        g_string_append(out, kind == 2 ? "(" : PICK(random, terms));
        if (kind == 2) {
            generate(out, random, depth - 1);
            g_string_append(out, ")");
        }
        if (left == 0)
            return;
        g_string_append_printf(out, " %s", PICK(random, booleans));
        g_string_append_printf(out, "%s ", PICK(random, modifiers));
    }
}

/* Each translation must either be refused with a diagnostic about the query, or be usable: YAZ can
 * parse the PQF, and none of the query's text is in the SQL. */
static void assert_translations_are_sound(const cql_query *query)
{
    g_autoptr(diag) pqf_problem = NULL;
    g_autofree char *pqf = cql_to_pqf(query, NULL, (pqf_profile){0}, &pqf_problem);
    ODR odr = odr_createmem(ODR_ENCODE);
    g_assert_true(pqf ? p_query_rpn(odr, pqf) != NULL : diag_is_about_query(pqf_problem));
    odr_destroy(odr);

    g_autoptr(diag) sql_problem = NULL;
    g_autoptr(sql_writer) writer = sql_writer_new(&sql_sqlite);
    const condition *test = condition_of(writer->arena, query, WHOLE_RECORDS, &sql_problem);
    const char *sql = test ? sql_for_store(writer, KIND_BIBLIOGRAPHIC, test) : NULL;
    g_assert_true(sql ? !strstr(sql, "cat") && !strchr(sql, ';')
                      : diag_is_about_query(sql_problem));
}

TEST(cql, printing_a_tree_and_parsing_it_gives_the_same_tree)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        generate(text, random, 3);
        for (int keys = g_rand_int_range(random, -4, 3), i = 0; i < keys; i++) {
            g_string_append_printf(text, "%s %s", i == 0 ? " sortBy" : "", PICK(random, names));
            g_string_append(text, PICK(random, modifiers));
        }
        g_autoptr(diag) problem = NULL;
        g_autoptr(cql_query) query = cql_parse(text->str, &strict, &problem);
        if (!query)
            g_error("%s: %s", text->str, problem->reason);
        assert_printing_keeps(query, &strict);
        assert_translations_are_sound(query);
    }
}

TEST(cql, any_text_gives_a_tree_that_prints_or_a_diagnostic)
{
    static const char *const pieces[] = {
        "a", "title", "any", "and", "prox", "sortby", " ", " ", " ",      " ",  "(",
        ")", "=",     ">",   "/",   "\"",   "\\",     "*", "^", "10.1/x", "图", "\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int parsed = 0;
    for (int round = 0; round < 50000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 1, 10); i > 0; i--)
            g_string_append(text, PICK(random, pieces));
        g_autoptr(diag) problem = NULL;
        const cql_options *options = round % 2 ? &strict : &lenient;
        g_autoptr(cql_query) query = cql_parse(text->str, options, &problem);
        if (!query) {
            g_assert_true(diag_is_about_query(problem));
            continue;
        }
        parsed++;
        assert_printing_keeps(query, options);
        assert_translations_are_sound(query);
    }
    g_assert_cmpint(parsed, >, 5000);
}

#define WORD_WITH(truncation) " @attr 2=3 @attr 3=3 @attr 4=2 @attr 5=" #truncation " @attr 6=1 "
#define WORD WORD_WITH(100)
#define PHRASE " @attr 2=3 @attr 3=3 @attr 4=1 @attr 5=100 @attr 6=1 "
#define START " @attr 2=3 @attr 3=1 @attr 4=1 @attr 5=100 @attr 6=1 "
#define YEAR(relation) "@attr 1=31 @attr 2=" #relation " @attr 4=4 @attr 5=100 @attr 6=1 "

TEST(cql, a_query_becomes_pqf_of_the_bath_profile)
{
    /* clang-format off */
    static const struct {
        const char *query;
        const char *pqf;
    } cases[] = {
        {"dc.title=cat", "@attr 1=4" WORD "\"cat\""},
        {"DC.Title.word=cat", "@attr 1=4" WORD "\"cat\""},
        {">x=\"info:srw/cql-context-set/1/dc-v1.1\" x.title=cat", "@attr 1=4" WORD "\"cat\""},
        {"title=\"a b\"", "@attr 1=4" PHRASE "\"a b\""},
        {"dc.creator=\"Doe, Jane\"",
         "@and @attr 1=1003" WORD "\"Doe,\" @attr 1=1003" WORD "\"Jane\""},
        {"title all \"C ++ x\"", "@and @attr 1=4" PHRASE "\"C ++\" @attr 1=4" WORD "\"x\""},
        {"harry potter", "@and @attr 1=1016" WORD "\"harry\" @attr 1=1016" WORD "\"potter\""},
        {"dc.title any cat dog", "@or @attr 1=4" WORD "\"cat\" @attr 1=4" WORD "\"dog\""},
        {"title=a\nnot title=b", "@not @attr 1=4" WORD "\"a\" @attr 1=4" WORD "\"b\""},
        {"title=cat*", "@attr 1=4" WORD_WITH(1) "\"cat\""},
        {"title=c?t", "@attr 1=4" WORD_WITH(104) "\"c#t\""},
        {"title=cat\\*", "@attr 1=4" WORD "\"cat*\""},
        {"title=\"^a b\"", "@attr 1=4" START "\"a b\""},
        {"title==\"a b\"", "@attr 1=4 @attr 2=3 @attr 4=1 @attr 5=100 @attr 6=3 \"a b\""},
        {"title=\"@or \\\"x\"", "@attr 1=4" PHRASE "\"\\@or \\\"x\""},
        {"dc.identifier=10.1000/abc", "@attr 1=1007" START "\"10.1000/abc\""},
        {"bath.isbn=978-0-306-40615-7",
         "@or @attr 1=7" START "\"9780306406157\" @attr 1=7" START "\"0306406152\""},
        {"date within \"1990 1999\"", "@and " YEAR(4) "\"1990\" " YEAR(2) "\"1999\""},
        {"a prox/distance<=3/ordered b",
         "@prox 0 3 1 2 k 2 @attr 1=1016" WORD "\"a\" @attr 1=1016" WORD "\"b\""},
    };
    /* clang-format on */
    FOR_EACH (row, cases) {
        g_autoptr(diag) problem = NULL;
        g_autoptr(cql_query) query = cql_parse(row->query, &lenient, &problem);
        g_autofree char *pqf = query ? cql_to_pqf(query, NULL, (pqf_profile){0}, &problem) : NULL;
        g_assert_cmpstr(pqf, ==, row->pqf);
    }
}

#define ANY_POSITION "[0-9]+"

/* `position` is a regular expression. */
static void assert_diagnostic(const char *query, const diag *problem, int number,
                              const char *position)
{
    g_autofree char *pattern = g_strdup_printf("position %s\\b", position);
    if (!problem)
        g_test_fail_printf("%s: it is accepted", query);
    else if ((int)problem->code != number || !g_regex_match_simple(pattern, problem->reason, 0, 0))
        g_test_fail_printf("%s: diagnostic %d, %s", query, problem->code, problem->reason);
}

TEST(cql, an_error_has_its_diagnostic_and_position_in_pqf_and_in_sql)
{
    static const struct {
        const char *query;
        int number;
        const char *position;
    } cases[] = {
        {"title =", 10, "8"},
        {"(a or b", 13, ANY_POSITION},
        {"a or b)", 13, "7"},
        {"title=\"a", 14, "7"},
        {"a and", 10, "6"},
        {"x.y=a", 15, "1"},
        {"dc.nothing=a", 16, "1"},
        {"title =/fuzzy a", 20, "9"},
        {"a and/x b", 46, "7"},
        {"title=\"\"", 27, "7"},
        {"title=\"a ^b\"", 32, "7"},
        {"date=soon", 36, "6"},
        {"a prox/unit=page b", 42, ANY_POSITION},
        {"title encloses a", 22, ANY_POSITION},
    };
    g_autoptr(arena) scratch = arena_new();
    FOR_EACH (row, cases) {
        g_autoptr(diag) in_parser = NULL;
        g_autoptr(diag) in_pqf = NULL;
        g_autoptr(diag) in_sql = NULL;
        g_autoptr(cql_query) query = cql_parse(row->query, &lenient, &in_parser);
        if (query) {
            g_assert_null(cql_to_pqf(query, NULL, (pqf_profile){0}, &in_pqf));
            g_assert_null(condition_of(scratch, query, WHOLE_RECORDS, &in_sql));
        }
        assert_diagnostic(row->query, query ? in_pqf : in_parser, row->number, row->position);
        assert_diagnostic(row->query, query ? in_sql : in_parser, row->number, row->position);
    }
}

TEST(cql, strict_mode_keeps_to_the_grammar)
{
    static const char *const cases[] = {"harry potter", "dc.identifier=10.1000/abc", "a sortBy"};
    FOR_EACH (query, cases) {
        g_autoptr(diag) problem = NULL;
        g_assert_null(cql_parse(*query, &strict, &problem));
        assert_diagnostic(*query, problem, 10, ANY_POSITION);
    }
}
