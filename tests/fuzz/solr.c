/* Reads the input as each of Solr's replies: its schema, its sample, and a page of hits. */
#include "backends/solr/replies.h"
#include "cql/parser.h"
#include "cql/solr/query.h"
#include "tests/fuzz/fuzz.h"

static solr_type type_of(const void *layout, const char *field)
{
    return solr_layout_type(layout, field);
}

static void translate(const solr_layout *layout)
{
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        cql_parse("a* and date > 1990", &(cql_options){false, 100, 10, 10}, &problem);
    solr_target target = {layout->indexes, layout->map.key, layout->map.facets, type_of,
                          .context = layout};
    g_autofree char *text = cql_to_solr(query, &target, NULL, &problem);
    g_assert_true(!text != !problem);
}

void fuzz_solr(const char *input, size_t length)
{
    g_autoptr(GString) body = g_string_new_len(input, (gssize)length);
    http_reply http = {.status = length % 7 ? HTTP_OK : HTTP_BAD_REQUEST, .body = body};
    g_autoptr(diag) problem = NULL;
    json_auto_t *reply = solr_reply_read(&http, &(unsigned){0}, &problem);
    const json_t *response = reply ? solr_response_of(reply, &problem) : NULL;
    g_assert_true(!response != !problem);
    if (!response)
        return;
    solr_schema *schema = solr_schema_read(reply);
    if (schema)
        solr_schema_add_used(schema, reply);
    solr_survey *survey = solr_survey_new(schema, response);
    g_autoptr(solr_layout) layout = solr_layout_new(&(solr_settings){0}, survey);
    solr_survey_unref(survey);
    translate(layout);

    solr_page page = solr_page_read(&http, &(solr_page_spec){layout, 10, false, 1, {.most = 5}});
    g_assert_cmpuint(page.content.records->len, ==, page.documents);
    for (guint i = 0; i < page.documents; i++) {
        g_autoptr(record) found =
            fetched_record_read(&g_array_index(page.content.records, fetched_record, i), NULL);
        g_assert_true(!found || record_dc(found));
    }
    solr_page_clear(&page);
}
