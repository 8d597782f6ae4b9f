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

/* Whatever is translated must be something that YAZ reads, and SQL that holds none of the query. */
static void assert_translations_are_sound(const cql_query *query)
{
    g_autoptr(diag) pqf_problem = NULL;
    g_autofree char *pqf = cql_to_pqf(query, NULL, (pqf_habits){0}, &pqf_problem);
    ODR odr = odr_createmem(ODR_ENCODE);
    g_assert_true(pqf ? p_query_rpn(odr, pqf) != NULL : diag_is_about_query(pqf_problem));
    odr_destroy(odr);

    g_autoptr(diag) sql_problem = NULL;
    g_autoptr(sql_writer) writer = sql_writer_new(&sql_sqlite);
    const condition *test = condition_of(writer->arena, query, WHOLE_RECORDS, &sql_problem);
    const char *sql = test ? sql_for_store(writer, test) : NULL;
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
