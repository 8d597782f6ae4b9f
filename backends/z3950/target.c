/* The Z39.50 back end. A fetch takes a session from the pool, searches unless the session still
 * holds its result set, and presents until it has its records. */
#include "backends/readable_range.h"
#include "backends/z3950/backend.h"
#include "backends/z3950/pool.h"
#include "backends/z3950/replies.h"
#include "backends/z3950/requests.h"
#include "backends/z3950/terms.h"
#include "cql/to_pqf.h"

#include <yaz/diagbib1.h>

enum { LEAST_MESSAGE = 16 * 1024 * 1024 };

typedef struct {
    source source;
    arena *arena;
    z_address address;
    pool *pool;
} target;

typedef struct {
    cursor cursor;
    target *target;
    char *pqf;        /* in the target's charset */
    sort_order order; /* with no keys unless the target may be asked for it */
    size_t sort_limit;
    size_t hits;
    bool partial;

    readable_range range;

    /* The fetch that is out. */
    pool_request session_request;
    session *session; /* NULL while it waits for one */
    size_t first;
    size_t next; /* the positions still to get */
    size_t last;
    GBytes *scan_request; /* instead, for a scan */
    bool retried;
    batch batch;
    batch_fn *done;
    void *context;
} target_search;

static void proceed(target_search *search);

static void on_size(void *context, size_t bytes)
{
    const target_search *search = context;
    cursor_report_size(&search->cursor, search->context, search->batch.size + bytes);
}

static void ask(target_search *search, GBytes *request, int expected, session_fn *done)
{
    session_ask(search->session, &(session_request){request, expected, search->cursor.tasks,
                                                    search->cursor.caller, on_size, done, search});
    on_size(search, 0);
}

static void finish(target_search *search, diag *problem)
{
    g_auto(batch) result = search->batch;
    result.problem = problem;
    result.hits = search->hits;
    result.reachable = search->range.end;
    result.partial = search->partial;
    result.order = search->cursor.is_sorted ? ORDER_BY_SOURCE : ORDER_OWN;
    g_clear_pointer(&search->scan_request, g_bytes_unref);
    search->session = NULL;
    pool_release(&search->session_request);
    search->done(search->context, &result);
}

/* A search that is repeated may find other records, which must not be mixed with the earlier ones.
 */
static void start_over(target_search *search)
{
    batch_clear(&search->batch);
    search->batch = batch_empty();
    search->next = search->first;
}

/* For faults that a new session usually cures. */
static void retry(target_search *search, diag *problem)
{
    session_close(search->session);
    if (search->retried) {
        finish(search, problem);
        return;
    }
    diag_free(problem);
    search->retried = true;
    start_over(search);
    proceed(search);
}

static bool is_answer(target_search *search, const session_reply *reply)
{
    if (reply->problem)
        (reply->was_open ? retry : finish)(search, diag_copy(reply->problem));
    return !reply->problem;
}

static size_t still_wanted(const target_search *search)
{
    size_t last = MIN(search->last, MIN(search->hits, search->range.end));
    return last >= search->next ? last - search->next + 1 : 0;
}

static size_t take_records(target_search *search, const Z_Records *records)
{
    size_t count = z_add_records(records, search->target->source.settings, still_wanted(search),
                                 &search->batch);
    search->batch.most_at_once = MAX(search->batch.most_at_once, count);
    search->next += count;
    if (count > 0)
        readable_range_note_given(&search->range, search->next - 1);
    return count;
}

static size_t next_range(const target_search *search)
{
    return MIN(still_wanted(search), search->range.most);
}

static void take_present(target_search *search, const Z_Records *records)
{
    if (readable_range_probe(&search->range))
        readable_range_note_probe(&search->range, z_has_records(records));
    else if (take_records(search, records) == 0)
        readable_range_note_refused(&search->range, search->next,
                                    search->next + next_range(search) - 1);
    search->batch.has_more = batch_is_full(&search->batch) && still_wanted(search) > 0;
    if (search->batch.has_more)
        finish(search, NULL);
    else
        proceed(search);
}

static void on_presented(void *context, const session_reply *reply)
{
    target_search *search = context;
    if (!is_answer(search, reply))
        return;
    const Z_Records *records = reply->apdu->u.presentResponse->records;
    int condition = z_condition(records);
    if (condition == YAZ_BIB1_SPECIFIED_RESULT_SET_DOES_NOT_EXIST ||
        condition == YAZ_BIB1_RESULT_SET_NO_LONGER_EXISTS_UNILATERALLY_DELETED_BY_)
        retry(search, z_problem(records));
    else if (condition && condition != YAZ_BIB1_PRESENT_REQUEST_OUT_OF_RANGE)
        finish(search, z_problem(records));
    else
        take_present(search, records);
}

static void on_scanned(void *context, const session_reply *reply)
{
    target_search *search = context;
    if (is_answer(search, reply))
        finish(search, z_add_terms(reply->apdu->u.scanResponse, search->cursor.source->settings,
                                   &search->batch));
}

static void on_sorted(void *context, const session_reply *reply)
{
    target_search *search = context;
    if (!is_answer(search, reply))
        return;
    diag *problem = z_sort_problem(reply->apdu->u.sortResponse);
    if (problem) {
        finish(search, problem);
        return;
    }
    session_set_owner(search->session, search);
    proceed(search);
}

static void take_result_set(target_search *search, const Z_SearchResponse *answer)
{
    search->hits = MIN(*answer->resultCount, G_MAXINT32);
    search->batch.is_from_new_search = search->first > 1;
    search->partial = answer->resultSetStatus && *answer->resultSetStatus < Z_SearchResponse_none;
    /* A search that is repeated must come in the order that it had. */
    if (search->next == 1)
        search->cursor.is_sorted = search->order.count > 0 && search->hits > search->sort_limit;
    if (search->cursor.is_sorted) {
        g_autoptr(GBytes) request = z_sort_request(&search->order);
        ask(search, request, Z_APDU_sortResponse, on_sorted);
        return;
    }
    session_set_owner(search->session, search);
    if (search->next == 1)
        take_records(search, answer->records);
    proceed(search);
}

static void on_searched(void *context, const session_reply *reply)
{
    target_search *search = context;
    if (!is_answer(search, reply))
        return;
    const Z_SearchResponse *answer = reply->apdu->u.searchResponse;
    Odr_int hits = *answer->resultCount;
    int condition = z_condition(answer->records);
    /* Beside hits, a diagnostic is about the piggybacked records, and a present may yet work. */
    bool refused =
        !*answer->searchStatus || (hits <= 0 && condition != YAZ_BIB1_PRESENT_REQUEST_OUT_OF_RANGE);
    if (condition && refused) {
        finish(search, z_problem(answer->records));
    } else if (!*answer->searchStatus || hits < 0) {
        /* Voyager reports -1 hits from a broken session. */
        retry(search,
              diag_new(DIAG_SYSTEM, NULL, "the search failed, and the target gave no reason"));
    } else {
        take_result_set(search, answer);
    }
}

static void proceed(target_search *search)
{
    const source_settings *settings = search->cursor.source->settings;
    if (search->scan_request) {
        ask(search, search->scan_request, Z_APDU_scanResponse, on_scanned);
    } else if (session_owner(search->session) != search) {
        size_t piggybacked = search->next == 1 && z3950_settings_of(settings)->piggybacks
                                 ? MIN(search->last, search->range.most)
                                 : 0;
        g_autoptr(GBytes) request =
            z_search_request(&search->target->address, search->pqf, piggybacked, settings);
        session_set_owner(search->session, NULL);
        ask(search, request, Z_APDU_searchResponse, on_searched);
    } else if (still_wanted(search) > 0) {
        size_t trial = readable_range_probe(&search->range);
        g_autoptr(GBytes) request =
            trial ? z_present_request(trial, 1, settings)
                  : z_present_request(search->next, next_range(search), settings);
        ask(search, request, Z_APDU_presentResponse, on_presented);
    } else {
        finish(search, NULL);
    }
}

static void on_session(void *owner, session *session)
{
    target_search *search = owner;
    search->session = session;
    search->cursor.is_queued = false;
    /* With nothing to present, only a new search can give an answer from the loop. */
    if (still_wanted(search) == 0 && session_owner(session) == search)
        session_set_owner(session, NULL);
    proceed(search);
}

static void on_interrupted(void *owner)
{
    target_search *search = owner;
    search->session = NULL;
    search->cursor.is_queued = true;
    start_over(search);
    on_size(search, 0);
}

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    target_search *search = (target_search *)cursor;
    search->first = search->next = start;
    search->last = start + count - 1;
    search->retried = false;
    search->batch = batch_empty();
    search->done = done;
    search->context = context;
    search->session_request = (pool_request){.ready_now = on_session,
                                             .interrupted = on_interrupted,
                                             .owner = search,
                                             .deadline = cursor->deadline};
    cursor->is_queued = true;
    pool_acquire(search->target->pool, &search->session_request, cursor->caller);
}

static void scan(cursor *cursor, size_t before, size_t after, batch_fn *done, void *context)
{
    target_search *search = (target_search *)cursor;
    search->scan_request = z_scan_request(&search->target->address, search->pqf, before, after);
    fetch(cursor, 1, 0, done, context);
}

/* Z39.50 has no way to take back a request that targets honour. */
static void cancel(cursor *cursor)
{
    target_search *search = (target_search *)cursor;
    batch_clear(&search->batch);
    g_clear_pointer(&search->scan_request, g_bytes_unref);
    search->session = NULL;
    pool_abandon(&search->session_request);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    target *self = (target *)source;
    g_autofree char *pqf = (asked->is_scan ? cql_to_pqf_scan : cql_to_pqf)(
        asked->query, source->settings->indexes, self->address.settings->profile, problem);
    g_autofree char *encoded =
        pqf ? z_encode_terms(pqf, self->address.settings->query_charset, problem) : NULL;
    g_autoptr(GBytes) trial = !encoded ? NULL
                              : asked->is_scan
                                  ? z_scan_request(&self->address, encoded, 0, 1)
                                  : z_search_request(&self->address, encoded, 0, source->settings);
    if (!trial) {
        diag_set(problem, DIAG_QUERY_FEATURE, NULL, "the query cannot be encoded for Z39.50");
        return NULL;
    }
    target_search *search = g_new0(target_search, 1);
    search->target = self;
    search->sort_limit = asked->sort_limit;
    if (source_may_sort(source->settings, &asked->order))
        search->order = asked->order;
    search->cursor = (cursor){
        .source = source, .native = pqf, .memory = sizeof *search + strlen(pqf) + strlen(encoded)};
    search->pqf = g_steal_pointer(&encoded);
    search->range = readable_range_new(source->settings->page_size);
    pqf = NULL;
    return &search->cursor;
}

static void release(cursor *cursor)
{
    target_search *search = (target_search *)cursor;
    pool_forget(search->target->pool, search);
    g_free(cursor->native);
    g_free(search->pqf);
    g_free(search);
}

static source *open_target(const source_settings *settings, loop *loop, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    target *self = arena_array(memory, target, 1);
    if (!z_address_read(memory, settings, &self->address, error))
        return NULL;
    self->source = (source){.backend = &backend_z3950, .settings = settings};
    self->pool = pool_new(loop, &self->address, settings, MAX(settings->max_record, LEAST_MESSAGE));
    self->arena = g_steal_pointer(&memory);
    return &self->source;
}

static void close_target(source *source)
{
    target *self = (target *)source;
    pool_free(self->pool);
    g_clear_pointer(&self->address.trust, tls_trust_free);
    arena_free(self->arena);
}

static source_usage usage(source *source)
{
    return pool_usage(((target *)source)->pool);
}

static void set_session_cap(source *source, size_t sessions)
{
    pool_set_cap(((target *)source)->pool, sessions);
}

static char *show_query(const source_settings *settings, const cql_query *query, diag **problem)
{
    return cql_to_pqf(query, settings->indexes, z3950_settings_of(settings)->profile, problem);
}

const backend backend_z3950 = {
    .name = "Z39.50 target",
    .language = "pqf",
    .config = &z3950_config,
    .doubts_charset = true,
    .open = open_target,
    .close = close_target,
    .translate = translate,
    .fetch = fetch,
    .scan = scan,
    .cancel = cancel,
    .release = release,
    .usage = usage,
    .show_query = show_query,
    .set_session_cap = set_session_cap,
};
