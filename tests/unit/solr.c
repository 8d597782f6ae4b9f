/* Tests the translation of CQL for Solr, and the reading of Solr's schema. */
#include "backends/solr/guess.h"
#include "cql/parser.h"
#include "cql/solr/query.h"
#include "tests/unit/unit.h"

/* It has single quotes in place of double ones. */
static const char schema_text[] =
    "{'schema': {'uniqueKey': 'id', 'fieldTypes': ["
    " {'name': 'string', 'class': 'solr.StrField'},"
    " {'name': 'int', 'class': 'solr.IntPointField', 'docValues': true, 'indexed': false},"
    " {'name': 'date', 'class': 'solr.DatePointField'},"
    " {'name': 'text', 'class': 'solr.TextField', 'positionIncrementGap': '100'},"
    " {'name': 'run_on', 'class': 'solr.TextField', 'multiValued': true},"
    " {'name': 'stems', 'class': 'solr.TextField',"
    "  'analyzer': {'filters': [{'class': 'solr.SnowballPorterFilterFactory'}]}},"
    " {'name': 'heading', 'class': 'solr.TextField',"
    "  'indexAnalyzer': {'tokenizer': {'name': 'keyword'}}}],"
    " 'fields': [{'name': 'id', 'type': 'string'}, {'name': 'title', 'type': 'text'},"
    " {'name': 'alt', 'type': 'stems'}, {'name': 'topic', 'type': 'run_on'},"
    " {'name': 'year', 'type': 'int'}, {'name': 'made', 'type': 'date'},"
    " {'name': 'isbn', 'type': 'string'}, {'name': 'call-no', 'type': 'string'},"
    " {'name': 'topic_facet', 'type': 'heading'}, {'name': 'lang', 'type': 'string'},"
    " {'name': 'raw', 'type': 'string', 'indexed': false}],"
    " 'dynamicFields': [{'name': '*_t', 'type': 'text'}, {'name': '*_sort_t', 'type': 'string'},"
    " {'name': '*_tesim', 'type': 'stems'}, {'name': '*_ssim', 'type': 'string'}]}}";

static solr_schema *read_schema(void)
{
    g_autofree char *text = g_strdelimit(g_strdup(schema_text), "'", '"');
    json_auto_t *reply = json_loads(text, 0, NULL);
    return solr_schema_read(reply);
}

static solr_type type_of(const void *schema, const char *field)
{
    return solr_schema_type(schema, field);
}

/* Gives the translation, or the number of the diagnostic. */
static char *translate(const char *cql, GPtrArray *controls)
{
    static const char *const mapped[][2] = {{"cql.serverChoice", "title^2"},
                                            {"title", "title"},
                                            {"bath.uniformTitle", "title alt"},
                                            {"series", "alt"},
                                            {"subject", "topic"},
                                            {"date", "year"},
                                            {"isbn", "isbn"},
                                            {"x.call", "call-no"},
                                            {"language", "lang"},
                                            {"description", "raw"},
                                            {"creator", "name_t"},
                                            {"rights", "none"}};
    static const char *const facets[FACET_SOURCE] = {[FACET_SUBJECT] = "topic_facet"};
    g_autoptr(arena) scratch = arena_new();
    solr_schema *schema = read_schema();
    solr_target target = {.key = "id", facets, type_of, .context = schema};
    FOR_EACH (row, mapped)
        g_assert_true(
            cql_index_map_set_fields(&target.indexes, scratch, (*row)[0], (*row)[1], NULL));
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(cql, &(cql_options){false, 65536, 1000, 100}, &problem);
    char *text = cql_to_solr(query, &target, controls, &problem);
    solr_schema_free(schema);
    return text ? text : g_strdup_printf("%d", problem->code);
}

TEST(solr, queries)
{
    static const char *const cases[][2] = {
        {"salt sea", "(title:\"salt\"^2 AND title:\"sea\"^2)"},
        {"title = \"salt sea\"", "title:\"salt sea\""},
        {"title any \"AND b\"", "(title:\"AND\" OR title:\"b\")"},
        {"title = a or title = b and title = c", "(title:\"a\" OR title:\"b\") AND title:\"c\""},
        {"title = a not (title = b not title = c)",
         "title:\"a\" AND NOT (title:\"b\" AND NOT title:\"c\")"},
        {"title = \"${a} \\\"b\\\\\"", "title:\"$\\{a} \\\"b\\\\\""},
        {"title = \"a\\*\"", "title:\"a*\""},
        {"title = *a?č", "title:*a?č"},
        {"uniformTitle = library*", "(title:library* OR alt:library* OR alt:\"library\")"},
        {"cql.allRecords = 1 not rec.id = a", "*:* AND NOT id:\"a\""},
        {"rec.id <> a", "(*:* AND NOT id:\"a\")"},
        {"x.call = \"Č1/a*\"", "call\\-no:/[čČ]1\\/[aA].*/"},
        {"date = 19??", "year:[\"1900\" TO \"2000\"}"},
        {"date <= 1990", "year:[\"0000\" TO \"1991\"}"},
        {"date > 9999", "year:[\"9999\" TO \"9999\"}"},
        {"date within \"2000 1990\"", "year:[\"1991\" TO \"1991\"}"},
        {"date <> 1990", "(year:[\"0000\" TO \"1990\"} OR year:[\"1991\" TO \"9999\"})"},
        {"language = cs",
         "(lang:\"cze\" OR lang:\"ces\" OR lang:\"cs\" OR lang:\"Czech\" OR "
         "lang:/([cC][zZ][eE]([\\-_].*)?|[cC][eE][sS]([\\-_].*)?|[cC][sS]([\\-_].*)?|"
         "[cC][zZ][eE][cC][hH])/)"},
        {"subject =/facet \"Salt sea\"", "(topic_facet:\"Salt sea\" OR topic:\"Salt sea\")"},
        {"subject = \"salt sea\"", "22"},
        {"title == salt", "22"},
        {"title < salt", "22"},
        {"rec.id > 5", "22"},
        {"title = \"salt se*\"", "28"},
        {"title = 中*", "28"},
        {"series = sal*", "28"},
        {"isbn = 80*", "28"},
        {"title = ^salt", "31"},
        {"date = 1990-05", "36"},
        {"title = a prox title = b", "39"},
        {"title =/stem a", "20"},
        {"description = a", "16"},
        {"rights = a", "16"},
        {"publisher = a", "16"},
        {"other.index = a", "15"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *text = translate((*row)[0], NULL);
        g_assert_cmpstr(text, ==, (*row)[1]);
    }
}

TEST(solr, controls)
{
    g_autoptr(GPtrArray) controls = g_ptr_array_new_with_free_func(g_free);
    g_free(translate("title = \"a & b\" or title = a* or creator = ?b", controls));
    g_ptr_array_add(controls, NULL);
    g_autofree char *all = g_strjoinv(" | ", (char **)controls->pdata);
    g_assert_cmpstr(all, ==,
                    "+*:* +title:\"a\" -title:\"a\" | +*:* +title:\"b\" -title:\"b\" | name_t:*");
}

TEST(solr, field_types)
{
    static const struct {
        const char *name;
        solr_kind kind;
    } cases[] = {{"year", SOLR_NUMBER}, {"made", SOLR_TIME},       {"topic_facet", SOLR_HEADING},
                 {"a_t", SOLR_WORDS},   {"a_sort_t", SOLR_STRING}, {"absent", SOLR_UNSEARCHABLE}};
    solr_schema *schema = read_schema();
    FOR_EACH (row, cases)
        g_assert_cmpint(solr_schema_type(schema, row->name).kind, ==, row->kind);
    solr_schema_free(schema);
}

TEST(solr, guesses)
{
    static const char *const names[] = {"creator_ssim", "creator_tesim", "dc.title_t", "entitled_t",
                                        "title_ssim",   "topic",         "year"};
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    FOR_EACH (name, names)
        g_ptr_array_add(list, (char *)*name);
    solr_schema *schema = read_schema();
    solr_map map = {0};
    const cql_index_map *indexes = solr_guess_indexes(scratch, schema, list, &map);
    g_assert_cmpstr(cql_index_map_find(indexes, "cql.serverChoice")->renamed, ==,
                    "dc.title_t^8 creator_tesim^4 topic^2");
    g_assert_cmpstr(map.facets[FACET_CREATOR], ==, "creator_ssim");
    g_assert_cmpstr(map.sorts[FILE_BY_DATE], ==, "year");
    solr_schema_free(schema);
}
