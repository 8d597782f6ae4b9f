/* The back end for other SRU servers. A fetch sends requests until it has its records. Each request
 * repeats the query, so none depends on a result set at the server. */
#include "backends/http_source.h"
#include "backends/readable_range.h"
#include "backends/sru/backend.h"
#include "backends/sru/replies.h"
#include "backends/sru/requests.h"
#include "base/error.h"
#include "base/for_each.h"
#include "base/text/text.h"
#include "cql/to_remote.h"

#include <string.h>

typedef struct {
    http_source http;
    /* The version and the dialect are lowered when the server turns out to be older. */
    remote_version version;
    cql_dialect dialect;
    remote_version stated_version; /* That of the settings, which a profile may change. */
} sru_server;

typedef struct {
    cursor cursor;
    sru_server *server;
    char *queries[CQL_DIALECT_COUNT];
    char *sort_by; /* It is NULL unless the server may be asked to sort. */
    size_t sort_limit;
    size_t hits;
    bool partial;

    readable_range range;
    char *first_record; /* The digest of the record at position 1. */
    remote_version version;
    cql_dialect dialect;

    /* The rest is about the fetch that is under way. */
    source_request *request;
    const char *operation;
    /* The positions from `next` to `last` are still to be fetched. For a scan, these are the
     * numbers of terms before and after. */
    size_t next;
    size_t last;
    bool counted; /* A reply in this fetch has given `hits`. */
    batch batch;
    batch_fn *done;
    void *context;
} sru_search;

/* A reply that is being read. It may outlive the search, if that is cancelled. */
typedef struct {
    sru_search *search;
    const char *charset; /* It is interned, since the settings may be gone first. */
    const char *operation;
    size_t most;
    remote_page page;
    size_t size;
} unread_reply;

static void ask(sru_search *search);

static void finish(sru_search *search, diag *problem)
{
    g_auto(batch) result = search->batch;
    result.problem = problem;
    result.hits = search->hits;
    result.reachable = search->range.end;
    result.partial = search->partial;
    result.order = search->cursor.is_sorted ? ORDER_BY_SOURCE : ORDER_OWN;
    if (!problem && search->cursor.native) {
        search->server->version = search->version;
        search->server->dialect = search->dialect;
    }
    search->done(search->context, &result);
}

static size_t still_wanted(const sru_search *search)
{
    size_t last =
        MIN(search->last, MIN(search->counted ? search->hits : G_MAXSIZE, search->range.end));
    return last >= search->next ? last - search->next + 1 : 0;
}

/* It asks for at least one record, since some servers refuse to be asked for none. */
static size_t next_range(const sru_search *search)
{
    return CLAMP(still_wanted(search), 1, search->range.most);
}

static size_t next_start(const sru_search *search)
{
    size_t probe = readable_range_probe(&search->range);
    return probe ? probe : still_wanted(search) > 0 ? search->next : 1;
}

/* Changes to an older version of SRU or of CQL, if that may cure the diagnostic, and returns
 * whether it has. */
static bool step_down(sru_search *search, diag_code code)
{
    if (code == DIAG_VERSION && search->version > REMOTE_1_1) {
        search->version--;
        search->dialect = MIN(search->dialect, remote_cql_dialect(search->version));
        return true;
    }
    if (code != DIAG_RELATION && code != DIAG_RELATION_AND_INDEX && code != DIAG_SYNTAX)
        return false;
    for (const char *refused = search->queries[search->dialect]; search->dialect > CQL_1_1;)
        if (!g_str_equal(refused, search->queries[--search->dialect]))
            return true;
    return false;
}

/* Counts the reply's records that stand before the position that was asked for. A server that
 * ignores startRecord gives its first page for ever. */
static size_t count_unwanted(sru_search *search, const remote_page *reply)
{
    size_t start = next_start(search);
    if (start == 1 && reply->first_record) {
        g_free(search->first_record);
        search->first_record = g_strdup(reply->first_record);
    }
    return g_strcmp0(reply->first_record, search->first_record) == 0 ? start - 1 : 0;
}

static void take_records(sru_search *search, const remote_page *reply)
{
    GArray *given = reply->content.records;
    size_t first = count_unwanted(search, reply);
    if (readable_range_probe(&search->range)) {
        readable_range_note_probe(&search->range, first < given->len);
    } else if (first < given->len) {
        size_t count = MIN(given->len - first, still_wanted(search));
        for (size_t i = first; i < first + count; i++)
            batch_move_in(&search->batch, &g_array_index(given, fetched_record, i));
        search->batch.repairs += reply->content.repairs;
        search->batch.most_at_once = MAX(search->batch.most_at_once, count);
        search->next += count;
        if (count > 0)
            readable_range_note_given(&search->range, search->next - 1);
    } else if (still_wanted(search) > 0) {
        readable_range_note_refused(&search->range, search->next,
                                    search->next + next_range(search) - 1);
    }
}

static bool refuses_range(const sru_search *search, const diag *problem)
{
    return problem->code == DIAG_START_OUT_OF_RANGE || problem->code == DIAG_TOO_MANY_RECORDS ||
           (problem->code == DIAG_PARAMETER_VALUE && next_start(search) > 1);
}

/* A server that lacks an index, relation or modifier, and still gives records, has left it out. */
static bool objects_to_query(const diag *problem)
{
    return problem->code >= DIAG_CONTEXT_SET && problem->code <= DIAG_RELATION_AND_INDEX;
}

/* Returns why the reply gives no count, or NULL. */
static diag *read_count(const sru_search *search, remote_page *reply, size_t *hits)
{
    bool has_records = reply->first_record;
    *hits = reply->has_hits ? reply->hits : 0;
    bool is_empty = !has_records && *hits == 0;
    if (is_empty && next_start(search) > 1 && (reply->problem || search->counted))
        *hits = search->hits; /* A refused range may come without a count or a diagnostic. */
    else if (is_empty && reply->problem && reply->problem->code != DIAG_START_OUT_OF_RANGE)
        return g_steal_pointer(&reply->problem);
    else if (!reply->has_hits || (*hits == 0 && has_records))
        return diag_new(DIAG_SYSTEM, NULL, "the server does not say how many hits it has");
    return NULL;
}

/* Returns why the search has failed, or NULL. Beside records, most diagnostics are warnings. */
static diag *take_search(sru_search *search, remote_page *reply)
{
    bool has_records = reply->first_record;
    if (!reply->is_response ||
        (reply->problem &&
         (has_records ? objects_to_query(reply->problem) : !refuses_range(search, reply->problem))))
        return g_steal_pointer(&reply->problem);

    size_t hits = 0;
    diag *problem = read_count(search, reply, &hits);
    if (problem)
        return problem;
    /* Its results have changed since the last reply, so the next fetch must find its place anew. */
    if (search->counted && MIN(hits, G_MAXINT32) != search->hits && batch_can_end(&search->batch)) {
        search->batch.has_more = true;
        return NULL;
    }

    search->hits = MIN(hits, G_MAXINT32);
    search->counted = true;
    search->partial |= reply->problem && has_records && reply->problem->code == DIAG_PARTIAL;

    if (search->cursor.is_sorted && reply->problem && has_records)
        return diag_new(DIAG_SORT, NULL, "%s", reply->problem->reason);
    if (search->sort_by && !search->cursor.is_sorted && search->next == 1 &&
        hits > search->sort_limit) {
        search->cursor.is_sorted = true;
        search->counted = false;
    } else {
        take_records(search, reply);
    }
    search->batch.has_more = batch_is_full(&search->batch) && still_wanted(search) > 0;
    return NULL;
}

/* A diagnostic about a parameter that srugate sent, such as the schema, would read as a complaint
 * about the client's own request. So it becomes a system error. */
static diag *as_fault_of_source(diag *problem)
{
    if (problem && !diag_is_about_query(problem) && problem->code > DIAG_AUTHENTICATION &&
        problem->code != DIAG_DATABASE)
        problem->code = DIAG_SYSTEM;
    return problem;
}

static void take_scan(sru_search *search, remote_page *reply)
{
    search->batch.terms = g_steal_pointer(&reply->content.terms);
    search->batch.size = reply->content.size;
    if (reply->problem && reply->problem->code == DIAG_OPERATION)
        reply->problem->code = DIAG_QUERY_FEATURE;
    finish(search,
           search->batch.terms ? NULL : as_fault_of_source(g_steal_pointer(&reply->problem)));
}

/* Gives a diagnostic of the server's own the meaning that its settings say it has. "Nothing found"
 * is handled like "first record out of range", with a count of 0. */
static void interpret_diagnostic(const sru_settings *settings, remote_page *reply)
{
    const char *clue = reply->problem && !reply->first_record ? reply->content.clue : NULL;
    if (clue && settings->nothing_found && text_matches(settings->nothing_found, clue)) {
        reply->problem->code = DIAG_START_OUT_OF_RANGE;
        reply->is_response = reply->has_hits = true;
    } else if (clue && settings->refusal && text_matches(settings->refusal, clue)) {
        reply->problem->code = DIAG_QUERY_FEATURE;
    }
}

static void take_reply(sru_search *search, remote_page *reply)
{
    interpret_diagnostic(sru_settings_of(search->cursor.source->settings), reply);
    g_free(search->batch.clue);
    search->batch.clue = g_steal_pointer(&reply->content.clue);
    if (g_str_equal(search->operation, "explain")) {
        finish(search, search->batch.clue ? NULL : g_steal_pointer(&reply->problem));
    } else if (reply->problem && !reply->first_record && step_down(search, reply->problem->code)) {
        ask(search);
    } else if (g_str_equal(search->operation, "scan")) {
        take_scan(search, reply);
    } else {
        diag *problem = take_search(search, reply);
        if (!problem && still_wanted(search) > 0 && !search->batch.has_more)
            ask(search);
        else
            finish(search, as_fault_of_source(problem));
    }
}

static void free_reply(void *context)
{
    unread_reply *self = context;
    remote_page_clear(&self->page);
    g_free(self);
}

static void read_reply(void *context, const http_reply *http)
{
    unread_reply *self = context;
    self->page = remote_page_read(http, self->charset, self->operation, self->most);
    self->size = http->body->len;
}

static void on_read(void *context)
{
    unread_reply *self = context;
    readable_range *range = &self->search->range;
    range->most = http_source_fit_page(range->most, self->page.content.records->len, self->size);
    take_reply(self->search, &self->page);
}

static void send_request(sru_search *search, const char *const *parameters)
{
    static const reply_steps steps = {read_reply, on_read, free_reply};
    g_autoptr(arena) scratch = arena_new();
    const source_settings *settings = search->cursor.source->settings;
    unread_reply *reply = g_new(unread_reply, 1);
    *reply = (unread_reply){.search = search,
                            .charset = sru_settings_of(settings)->reply_charset,
                            .operation = search->operation,
                            .most = MAX(search->last, 1)};
    http_client_request request =
        remote_request(scratch, settings, search->version, search->operation, parameters);
    search->request = source_request_send(&search->cursor, search->context, search->batch.size,
                                          request, &steps, reply);
}

static void ask(sru_search *search)
{
    if (g_str_equal(search->operation, "explain")) {
        send_request(search, (const char *[]){NULL});
        return;
    }
    g_autoptr(arena) scratch = arena_new();
    const source_settings *settings = search->cursor.source->settings;
    const char *query = arena_printf(scratch, "%s%s", search->queries[search->dialect],
                                     search->cursor.is_sorted ? search->sort_by : "");
    size_t count = readable_range_probe(&search->range) ? 1 : next_range(search);
    const char *for_scan[] = {"scanClause",
                              query,
                              "responsePosition",
                              arena_printf(scratch, "%zu", search->next + 1),
                              "maximumTerms",
                              arena_printf(scratch, "%zu", search->next + search->last),
                              NULL};
    const char *for_search[] = {"query",
                                query,
                                "startRecord",
                                arena_printf(scratch, "%zu", next_start(search)),
                                "maximumRecords",
                                arena_printf(scratch, "%zu", count),
                                "recordSchema",
                                settings->schema ? settings->schema : "marcxml",
                                NULL};
    send_request(search, g_str_equal(search->operation, "scan") ? for_scan : for_search);
}

static void begin(sru_search *search, size_t next, size_t last, batch_fn *done, void *context)
{
    search->next = next;
    search->last = last;
    search->counted = false;
    search->batch = batch_empty();
    search->batch.is_from_new_search = next > 1;
    search->done = done;
    search->context = context;
    ask(search);
}

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    begin((sru_search *)cursor, start, start + count - 1, done, context);
}

static void scan(cursor *cursor, size_t before, size_t after, batch_fn *done, void *context)
{
    begin((sru_search *)cursor, before, after, done, context);
}

static void identify(cursor *cursor, batch_fn *done, void *context)
{
    begin((sru_search *)cursor, 1, 0, done, context);
}

static void cancel(cursor *cursor)
{
    sru_search *search = (sru_search *)cursor;
    source_request_cancel(search->request);
    batch_discard(&search->batch, cursor->tasks);
}

static char *write_sort_keys(const sru_server *self, const sort_order *order)
{
    static const char *const indexes[] = {
        [FILE_BY_TITLE] = "dc.title", [FILE_BY_CREATOR] = "dc.creator", [FILE_BY_DATE] = "dc.date"};
    const source_settings *settings = self->http.source.settings;
    if (order->count == 0 || self->version == REMOTE_1_1 || !source_may_sort(settings, order))
        return NULL;
    GString *out = g_string_new(" sortBy");
    FOR_EACH_IN (const sort_key, key, order->keys, order->count) {
        const cql_index_map *mapped = cql_index_map_find(settings->indexes, indexes[key->field]);
        g_string_append_printf(out, " %s/sort.%s",
                               mapped && mapped->renamed ? mapped->renamed : indexes[key->field],
                               key->descending ? "descending" : "ascending");
    }
    return g_string_free(out, false);
}

static void release(cursor *cursor)
{
    sru_search *search = (sru_search *)cursor;
    for (cql_dialect dialect = 0; dialect < CQL_DIALECT_COUNT; dialect++)
        g_free(search->queries[dialect]);
    g_free(search->sort_by);
    g_free(search->first_record);
    g_free(search);
}

static void take_version(sru_server *self)
{
    self->version = self->stated_version = sru_settings_of(self->http.source.settings)->version;
    self->dialect = remote_cql_dialect(self->version);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    sru_server *self = (sru_server *)source;
    const sru_settings *settings = sru_settings_of(source->settings);
    if (self->stated_version != settings->version)
        take_version(self);
    sru_search *search = g_new(sru_search, 1);
    *search = (sru_search){.cursor = {.source = source, .memory = sizeof *search},
                           .server = self,
                           .sort_by = write_sort_keys(self, &asked->order),
                           .sort_limit = asked->sort_limit,
                           .range = readable_range_new(source->settings->page_size),
                           .version = self->version,
                           .dialect = self->dialect,
                           .operation = !asked->query    ? "explain"
                                        : asked->is_scan ? "scan"
                                                         : "searchRetrieve"};
    for (cql_dialect dialect = 0; asked->query && dialect < CQL_DIALECT_COUNT; dialect++) {
        search->queries[dialect] = (asked->is_scan ? cql_to_remote_scan : cql_to_remote)(
            asked->query,
            (remote_language){source->settings->indexes, dialect, settings->relations}, problem);
        if (!search->queries[dialect]) {
            release(&search->cursor);
            return NULL;
        }
        search->cursor.memory += strlen(search->queries[dialect]);
    }
    search->cursor.native = search->queries[self->dialect];
    return &search->cursor;
}

/* The message does not repeat the address, which may hold a password. */
static bool check_address(const char *url, GError **error)
{
    if (!http_source_is_address(url))
        return error_fail(error, "the address is wrong; write https://host/path");
    const char *query = strchr(url, '?');
    return !query ||
           !g_regex_match_simple(
               "(^\\?|&)(operation|version|query|recordSchema|startRecord|maximumRecords)=", query,
               G_REGEX_RAW, 0) ||
           error_fail(error, "give the server's address without the parameters of a request");
}

static source *open_server(const source_settings *settings, loop *loop, GError **error)
{
    if (!check_address(settings->url, error))
        return NULL;
    sru_server *self = g_new(sru_server, 1);
    self->http = http_source_new(settings, loop);
    take_version(self);
    return &self->http.source;
}

const backend backend_sru = {
    .name = "remote SRU server",
    .language = "cql",
    .config = &sru_config,
    .is_catalogue = true,
    .identifies_apart = true,
    .open = open_server,
    .close = http_source_close,
    .translate = translate,
    .fetch = fetch,
    .scan = scan,
    .cancel = cancel,
    .release = release,
    .usage = http_source_usage,
    .identify = identify,
    .set_session_cap = http_source_set_session_cap,
};
