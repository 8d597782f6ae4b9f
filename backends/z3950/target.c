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
    z_pool *pool;
} z_target;

typedef struct {
    cursor cursor;
    z_target *target;
    char *pqf;        /* It is in the target's charset, or is NULL if the cursor only identifies. */
    sort_order order; /* It has no keys unless the target may be asked to sort. */
    size_t sort_limit;
    bool is_aside;
    size_t hits;
    bool partial;
    bool is_estimate; /* The target says that it may have fewer hits. */

    readable_range range;

    /* The rest is about the fetch that is under way. */
    z_pool_request request_for_session;
    z_session *session; /* It is NULL while the fetch waits for one. */
    size_t first;
    size_t next; /* The positions from `next` to `last` are still to be fetched. */
    size_t last;
    GBytes *scan_request; /* It is NULL unless this is a scan. */
    bool retried;
    batch batch;
    batch_fn *done;
    void *context;
} z_search;

static void proceed(z_search *search);

static void on_size(void *context, size_t bytes)
{
    const z_search *search = context;
    cursor_report_size(&search->cursor, search->context, search->batch.size + bytes);
}

static void ask(z_search *search, GBytes *request, int expected, z_session_fn *done)
{
    z_session_ask(search->session,
                  &(z_session_request){request, expected, search->cursor.tasks,
                                       search->cursor.caller, on_size, done, search});
    on_size(search, 0);
}

static void finish(z_search *search, diag *problem)
{
    g_auto(batch) result = search->batch;
    result.problem = problem;
    result.hits = search->hits;
    result.reachable = search->range.end;
    result.partial = search->partial;
    result.may_omit = search->is_estimate;
    result.order = search->cursor.is_sorted ? ORDER_BY_SOURCE : ORDER_OWN;
    g_clear_pointer(&search->scan_request, g_bytes_unref);
    search->session = NULL;
    z_pool_release(&search->request_for_session);
    if (search->is_aside && !result.has_more)
        z_pool_forget(search->target->pool, search);
    search->done(search->context, &result);
}

/* A repeated search may find other records, which must not be mixed with the earlier ones. */
static void start_over(z_search *search)
{
    batch_clear(&search->batch);
    search->batch = batch_empty();
    search->next = search->first;
}

/* Tries once more in a new session, which cures many faults. It takes over `problem`. */
static void retry(z_search *search, diag *problem)
{
    z_session_close(search->session);
    if (search->retried) {
        finish(search, problem);
        return;
    }
    diag_free(problem);
    search->retried = true;
    start_over(search);
    proceed(search);
}

/* If the reply is a failure, this retries or ends the fetch, and returns false. */
static bool is_answer(z_search *search, const z_session_reply *reply)
{
    if (reply->problem)
        (reply->was_open ? retry : finish)(search, diag_copy(reply->problem));
    return !reply->problem;
}

static size_t still_wanted(const z_search *search)
{
    size_t last = MIN(search->last, MIN(search->hits, search->range.end));
    return last >= search->next ? last - search->next + 1 : 0;
}

static size_t take_records(z_search *search, const Z_Records *records)
{
    size_t count = z_add_records(records, search->target->source.settings, still_wanted(search),
                                 &search->batch);
    search->batch.most_at_once = MAX(search->batch.most_at_once, count);
    search->next += count;
    if (count > 0)
        readable_range_note_given(&search->range, search->next - 1);
    return count;
}

static size_t next_range(const z_search *search)
{
    return MIN(still_wanted(search), search->range.most);
}

static void take_present(z_search *search, const Z_Records *records)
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

static void on_presented(void *context, const z_session_reply *reply)
{
    z_search *search = context;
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

static void on_scanned(void *context, const z_session_reply *reply)
{
    z_search *search = context;
    if (is_answer(search, reply))
        finish(search, reply->apdu
                           ? z_add_terms(reply->apdu->u.scanResponse,
                                         search->cursor.source->settings, &search->batch)
                           : diag_new(DIAG_QUERY_FEATURE, NULL, "the target does not offer scans"));
}

static void on_opened(void *context, const z_session_reply *reply)
{
    z_search *search = context;
    if (!is_answer(search, reply))
        return;
    search->batch.clue = g_strdup(z_session_identity(search->session));
    finish(search, NULL);
}

static void on_sorted(void *context, const z_session_reply *reply)
{
    z_search *search = context;
    if (!is_answer(search, reply))
        return;
    diag *problem = z_sort_problem(reply->apdu->u.sortResponse);
    if (problem) {
        finish(search, problem);
        return;
    }
    z_session_set_owner(search->session, search);
    proceed(search);
}

/* A search that has failed may still have made a set of some of its hits. */
static bool is_partial(const Z_SearchResponse *answer)
{
    return answer->resultSetStatus && *answer->resultSetStatus < Z_SearchResponse_none;
}

static void take_result_set(z_search *search, const Z_SearchResponse *answer)
{
    search->hits = MIN(*answer->resultCount, G_MAXINT32);
    search->batch.is_from_new_search = search->first > 1;
    search->partial = is_partial(answer);
    search->is_estimate =
        answer->resultSetStatus && *answer->resultSetStatus == Z_SearchResponse_estimate;
    /* A search that is repeated must come in the order that it had. */
    if (search->next == 1)
        search->cursor.is_sorted = search->order.count > 0 && search->hits > search->sort_limit &&
                                   z_session_offers(search->session, Z_Options_sort);
    if (search->cursor.is_sorted) {
        g_autoptr(GBytes) request = z_sort_request(&search->order);
        ask(search, request, Z_APDU_sortResponse, on_sorted);
        return;
    }
    z_session_set_owner(search->session, search);
    if (search->next == 1)
        take_records(search, answer->records);
    proceed(search);
}

static void on_searched(void *context, const z_session_reply *reply)
{
    z_search *search = context;
    if (!is_answer(search, reply))
        return;
    const Z_SearchResponse *answer = reply->apdu->u.searchResponse;
    Odr_int hits = *answer->resultCount;
    int condition = z_condition(answer->records);
    /* Beside hits, a diagnostic is about the piggybacked records, and a present may yet work. */
    bool has_set = *answer->searchStatus || (is_partial(answer) && hits > 0);
    bool refused = !has_set || (hits <= 0 && condition != YAZ_BIB1_PRESENT_REQUEST_OUT_OF_RANGE);
    if (condition && refused) {
        finish(search, z_problem(answer->records));
    } else if (!has_set || hits < 0) {
        /* Voyager reports -1 hits from a broken session. */
        retry(search,
              diag_new(DIAG_SYSTEM, NULL, "the search failed, and the target gave no reason"));
    } else {
        take_result_set(search, answer);
    }
}

/* Sends the next request that the fetch needs, or ends the fetch if it needs none. */
static void proceed(z_search *search)
{
    const source_settings *settings = search->cursor.source->settings;
    if (!search->pqf) {
        ask(search, NULL, Z_APDU_initResponse, on_opened);
    } else if (search->scan_request) {
        ask(search, search->scan_request, Z_APDU_scanResponse, on_scanned);
    } else if (z_session_owner(search->session) != search) {
        size_t piggybacked = search->next == 1 && z3950_settings_of(settings)->piggybacks
                                 ? MIN(search->last, search->range.most)
                                 : 0;
        g_autoptr(GBytes) request =
            z_search_request(&search->target->address, search->pqf, piggybacked, settings);
        z_session_set_owner(search->session, NULL);
        ask(search, request, Z_APDU_searchResponse, on_searched);
    } else if (still_wanted(search) > 0 && !z_session_offers(search->session, Z_Options_present)) {
        search->range.end = search->next - 1;
        finish(search, NULL);
    } else if (still_wanted(search) > 0) {
        size_t probe = readable_range_probe(&search->range);
        g_autoptr(GBytes) request =
            probe ? z_present_request(probe, 1, settings)
                  : z_present_request(search->next, next_range(search), settings);
        ask(search, request, Z_APDU_presentResponse, on_presented);
    } else {
        finish(search, NULL);
    }
}

static void on_session(void *owner, z_session *session)
{
    z_search *search = owner;
    search->session = session;
    search->cursor.is_queued = false;
    /* With nothing to present, the fetch would end at once, but `done` must be called later. So it
     * searches again. */
    if (z_session_owner(session) == search &&
        (still_wanted(search) == 0 || !z_session_offers(session, Z_Options_present)))
        z_session_set_owner(session, NULL);
    proceed(search);
}

static void on_interrupted(void *owner)
{
    z_search *search = owner;
    search->session = NULL;
    search->cursor.is_queued = true;
    start_over(search);
    on_size(search, 0);
}

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    z_search *search = (z_search *)cursor;
    search->first = search->next = start;
    search->last = start + count - 1;
    search->retried = false;
    search->batch = batch_empty();
    search->done = done;
    search->context = context;
    search->request_for_session = (z_pool_request){.ready_now = on_session,
                                                   .interrupted = on_interrupted,
                                                   .owner = search,
                                                   .is_aside = search->is_aside,
                                                   .deadline = cursor->deadline};
    cursor->is_queued = true;
    z_pool_acquire(search->target->pool, &search->request_for_session, cursor->caller);
}

static void scan(cursor *cursor, size_t before, size_t after, batch_fn *done, void *context)
{
    z_search *search = (z_search *)cursor;
    search->scan_request = z_scan_request(&search->target->address, search->pqf, before, after);
    fetch(cursor, 1, 0, done, context);
}

static void identify(cursor *cursor, batch_fn *done, void *context)
{
    fetch(cursor, 1, 0, done, context);
}

/* Targets ignore Z39.50's way of cancelling a request, so the session is closed. */
static void cancel(cursor *cursor)
{
    z_search *search = (z_search *)cursor;
    batch_discard(&search->batch, cursor->tasks);
    g_clear_pointer(&search->scan_request, g_bytes_unref);
    search->session = NULL;
    z_pool_abandon(&search->request_for_session);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    z_target *self = (z_target *)source;
    const z3950_settings *settings = z3950_settings_of(source->settings);
    if (!asked->query)
        return g_memdup2(&(z_search){.cursor.source = source, .target = self}, sizeof(z_search));
    pqf_profile profile = settings->profile;
    profile.lacks_other_uses = source->settings->lacks_other_indexes;
    profile.has_text_years = !source->settings->has_open_ranges;
    g_autofree char *pqf = (asked->is_scan ? cql_to_pqf_scan : cql_to_pqf)(
        asked->query, source->settings->indexes, profile, problem);
    g_autofree char *encoded = pqf ? z_encode_terms(pqf, settings->query_charset, problem) : NULL;
    if (!encoded)
        return NULL;
    g_autoptr(GBytes) request =
        asked->is_scan ? z_scan_request(&self->address, encoded, 0, 1) : NULL;
    if (asked->is_scan && !request) {
        diag_set(problem, DIAG_QUERY_FEATURE, NULL, "the query cannot be encoded for Z39.50");
        return NULL;
    }
    z_search *search = g_new0(z_search, 1);
    search->target = self;
    search->sort_limit = asked->sort_limit;
    search->is_aside = asked->is_aside;
    if (source_may_sort(source->settings, &asked->order))
        search->order = asked->order;
    search->cursor =
        (cursor){.source = source, .memory = sizeof *search + strlen(pqf) + strlen(encoded)};
    search->cursor.native = g_steal_pointer(&pqf);
    search->pqf = g_steal_pointer(&encoded);
    search->range = readable_range_new(source->settings->page_size);
    return &search->cursor;
}

static void release(cursor *cursor)
{
    z_search *search = (z_search *)cursor;
    z_pool_forget(search->target->pool, search);
    g_free(cursor->native);
    g_free(search->pqf);
    g_free(search);
}

static source *open_target(const source_settings *settings, loop *loop, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    z_target *self = arena_array(memory, z_target, 1);
    if (!z_address_read(memory, settings, &self->address, error))
        return NULL;
    self->source = (source){.backend = &backend_z3950, .settings = settings};
    self->pool =
        z_pool_new(loop, &self->address, settings, MAX(settings->max_record, LEAST_MESSAGE));
    self->arena = g_steal_pointer(&memory);
    return &self->source;
}

static void close_target(source *source)
{
    z_target *self = (z_target *)source;
    z_pool_free(self->pool);
    g_clear_pointer(&self->address.trust, tls_trust_free);
    arena_free(self->arena);
}

static source_usage usage(source *source)
{
    return z_pool_usage(((z_target *)source)->pool);
}

static void set_session_cap(source *source, size_t sessions)
{
    z_pool_set_cap(((z_target *)source)->pool, sessions);
}

const backend backend_z3950 = {
    .name = "Z39.50 target",
    .language = "pqf",
    .config = &z3950_config,
    .doubts_charset = true,
    .is_catalogue = true,
    .open = open_target,
    .close = close_target,
    .translate = translate,
    .fetch = fetch,
    .scan = scan,
    .cancel = cancel,
    .release = release,
    .usage = usage,
    .identify = identify,
    .set_session_cap = set_session_cap,
};
