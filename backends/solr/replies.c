#include "backends/solr/replies.h"

#include "backends/http_source.h"
#include "backends/solr/documents.h"
#include "backends/solr/facets.h"
#include "backends/solr/requests.h"
#include "base/text/text.h"
#include "base/text/text_array.h"

/* A value takes up to 300 bytes once it is parsed, however few it has in the reply. */
enum { MOST_VALUES = 300000, MAX_SHOWN = 200, LONGEST_MARK = 4096, HTTP_LONG_ADDRESS = 414 };

/* Solr reports some faults of a query as its own, with status 500. Taken at its word, it could be
 * switched off for everybody by one caller's queries. */
static const struct {
    const char *pattern;
    diag_code code;
    const char *reason;
} known_errors[] = {
    {"maxClauseCount|maxBooleanClauses|too many (nested |boolean )?clauses", DIAG_TOO_MANY_BOOLEANS,
     "the query has more terms than Solr's maxBooleanClauses allows"},
    {"determiniz|automaton|minPrefixQueryTermLength", DIAG_MASKING, "Solr refuses these masks"},
    {"without position data", DIAG_QUERY_FEATURE, "Solr has no phrases in one of these fields"},
    {"servers hosting shard|no active replicas|no live SolrServers", DIAG_UNAVAILABLE,
     "one of Solr's shards is down"},
};

static bool has_too_many_values(const GString *text)
{
    size_t count = 0;
    bool is_in_string = false;
    for (const char *c = text->str; c < text->str + text->len; c++) {
        is_in_string ^= *c == '"';
        count += !is_in_string && (*c == ',' || *c == '[' || *c == '{');
        c += is_in_string && *c == '\\';
    }
    return count > MOST_VALUES;
}

/* Java can hold half of a surrogate pair, and Solr then writes what is not UTF-8. */
static json_t *parse(const GString *text, unsigned *repairs, diag **problem)
{
    if (has_too_many_values(text)) {
        diag_set(problem, DIAG_SYSTEM, NULL, "its reply has too many values; lower page-size:");
        return NULL;
    }
    json_error_t fault;
    json_t *reply = json_loadb(text->str, text->len, JSON_ALLOW_NUL, &fault);
    if (!reply && json_error_code(&fault) == json_error_invalid_utf8) {
        g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
        reply = json_loads(valid, JSON_ALLOW_NUL, NULL);
        ++*repairs;
    }
    if (!reply)
        diag_set(problem, DIAG_SYSTEM, NULL, "the server answers with %s",
                 strcasestr(text->str, "<html") ? "a web page, and not as Solr does"
                                                : "something that is not whole JSON");
    return reply;
}

/* Solr's own text is passed on only if it is about the query, and without its nodes' addresses. */
static diag *explain_error(const http_reply *http, const json_t *reply)
{
    g_autoptr(arena) scratch = arena_new();
    const char *message =
        json_string_value(json_object_get(json_object_get(reply, "error"), "msg"));
    const char *cause =
        message ? text_find(scratch, "(?s)\\A(?:.*://\\S*\\s*)?(.*)", message) : NULL;
    for (size_t i = 0; message && i < G_N_ELEMENTS(known_errors); i++)
        if (text_matches(known_errors[i].pattern, message))
            return diag_new(known_errors[i].code, NULL, "%s", known_errors[i].reason);
    if (cause && http->status == HTTP_BAD_REQUEST) {
        g_autofree char *start = g_strndup(cause, text_cut(cause, strlen(cause), MAX_SHOWN));
        return diag_new(DIAG_QUERY_FEATURE, NULL, "Solr says \"%s\"",
                        text_tidy(scratch, start, NULL));
    }
    if (http->status == HTTP_TOO_LARGE || http->status == HTTP_LONG_ADDRESS)
        return diag_new(DIAG_QUERY_TOO_LONG, NULL, "the server takes no query of this length");
    if (message && strstr(message, "Error from server at"))
        return diag_new(DIAG_UNAVAILABLE, NULL, "one of Solr's shards is down, or has failed");
    if (http->status == HTTP_NOT_FOUND)
        return diag_new(DIAG_UNAVAILABLE, NULL,
                        "the server answers HTTP 404; the address must end with the name of a core "
                        "or collection");
    return http_source_explain_status(http);
}

json_t *solr_reply_read(const http_reply *http, unsigned *repairs, diag **problem)
{
    if (http->failure) {
        diag_set(problem, DIAG_UNAVAILABLE, NULL, "%s", http->failure);
        return NULL;
    }
    if (http->status == HTTP_OK)
        return parse(http->body, repairs, problem);
    g_autoptr(diag) unread = NULL;
    json_auto_t *reply = parse(http->body, repairs, &unread);
    *problem = explain_error(http, reply);
    return NULL;
}

const json_t *solr_response_of(const json_t *reply, diag **problem)
{
    const json_t *response = json_object_get(reply, "response");
    const json_t *hits = json_object_get(response, "numFound");
    if (!json_object_get(reply, "error") && json_is_integer(hits) &&
        json_integer_value(hits) >= 0 && json_is_array(json_object_get(response, "docs")))
        return response;
    diag_set(problem, DIAG_SYSTEM, NULL, "the server's reply is not that of a search in Solr");
    return NULL;
}

/* Only the name is taken from a core's address, since srugate connects to no other host. */
GPtrArray *solr_cores_of(const json_t *reply)
{
    g_autoptr(arena) scratch = arena_new();
    GPtrArray *cores = g_ptr_array_new_with_free_func(g_free);
    json_t *shards = json_object_get(reply, "shards.info");
    if (json_object_size(shards) <= 1)
        return cores;
    const char *key;
    json_t *shard;
    json_object_foreach (shards, key, shard) {
        const char *address = json_string_value(json_object_get(shard, "shardAddress"));
        const char *name =
            address ? text_find(scratch, "/([A-Za-z0-9_][A-Za-z0-9_.-]*)/?\\z", address) : NULL;
        if (name)
            g_ptr_array_add(cores, g_strdup(name));
    }
    g_ptr_array_sort(cores, text_array_compare);
    return cores;
}

/* Solr stops early when one of its limits is reached, such as timeAllowed, and still says 200. */
static bool is_partial(const json_t *reply, const json_t *response)
{
    static const char *const signs[] = {"partialResults", "segmentTerminatedEarly",
                                        "maxHitsTerminatedEarly"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        const json_t *sign = json_object_get(json_object_get(reply, "responseHeader"), signs[i]);
        if (sign && !json_is_false(sign))
            return true;
    }
    return json_is_false(json_object_get(response, "numFoundExact"));
}

static void read_controls(solr_page *page, const json_t *counted, size_t count)
{
    g_autoptr(arena) scratch = arena_new();
    for (size_t i = 0; i < count; i++) {
        const json_t *hits =
            json_object_get(json_object_get(counted, solr_control_name(scratch, i)), "count");
        if (json_integer_value(hits) > 0)
            page->results[i] = CONTROL_FINDS_SOME;
        else if (!page->content.partial && json_is_integer(hits))
            page->results[i] = CONTROL_FINDS_NONE;
        else if (!page->content.partial)
            diag_set(&page->content.problem, DIAG_SYSTEM, NULL,
                     "Solr's handler does not answer json.facet, which srugate needs");
    }
}

static int year_of(const json_t *date)
{
    const char *text = json_string_value(date);
    json_int_t year = text && strspn(text, DIGITS) == 4 ? g_ascii_strtoll(text, NULL, 10)
                                                        : json_integer_value(date);
    return !date ? 0 : year > 0 && year <= SOLR_LAST_YEAR ? (int)year : -1;
}

static void read_page(solr_page *page, const json_t *reply, const solr_page_spec *spec)
{
    batch *content = &page->content;
    const json_t *response = solr_response_of(reply, &content->problem);
    if (!response)
        return;
    content->hits = MIN(json_integer_value(json_object_get(response, "numFound")), G_MAXINT32);
    content->partial = is_partial(reply, response);

    const json_t *documents = json_object_get(response, "docs");
    const json_t *mark = json_object_get(reply, "nextCursorMark");
    page->documents = MIN(json_array_size(documents), spec->rows);
    page->last_year =
        year_of(json_object_get(json_array_get(documents, page->documents - 1), SOLR_SORT_DATE));
    if (json_array_size(documents) <= spec->rows && json_string_length(mark) < LONGEST_MARK)
        page->next_mark = g_strdup(json_string_value(mark));
    for (size_t i = 0; i < page->documents && !spec->only_ids; i++)
        solr_document_add(content, json_array_get(documents, i), &spec->layout->map,
                          spec->layout->syntax);

    const json_t *counted = json_object_get(reply, "facets");
    page->undated =
        json_integer_value(json_object_get(json_object_get(counted, SOLR_UNDATED), "count"));
    read_controls(page, counted, spec->control_count);
    if (spec->facets.most > 0 && counted)
        content->facets = solr_facets_read(counted, &spec->layout->map, spec->facets);
}

solr_page solr_page_read(const http_reply *http, const solr_page_spec *spec)
{
    solr_page page = {batch_empty(), .results = g_new0(solr_control_result, spec->control_count)};
    json_auto_t *reply = solr_reply_read(http, &page.content.repairs, &page.content.problem);
    if (reply)
        read_page(&page, reply, spec);
    return page;
}

void solr_page_clear(solr_page *page)
{
    batch_clear(&page->content);
    g_free(page->next_mark);
    g_free(page->results);
}
