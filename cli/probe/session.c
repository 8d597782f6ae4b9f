#include "cli/probe/session.h"

#include <string.h>

enum { PAUSE_MS = 30, MOST_TIMEOUTS = 3 };

typedef struct {
    probe_session *session;
    probe_result result;
    bool is_done;
} awaited_result;

void probe_result_clear(probe_result *result)
{
    g_clear_pointer(&result->problem, diag_free);
    g_clear_pointer(&result->records, g_ptr_array_unref);
}

static void close_source(probe_session *self)
{
    if (self->source)
        self->source->backend->close(self->source);
    self->source = NULL;
    g_clear_pointer(&self->counts, g_hash_table_unref);
}

bool probe_session_reopen(probe_session *session, GError **error)
{
    close_source(session);
    session->counts = g_hash_table_new(g_str_hash, g_str_equal);
    session->source = session->settings->backend->open(session->settings, session->loop, error);
    if (!session->source)
        g_prefix_error(error, "%s: ", session->settings->where);
    return session->source;
}

void probe_session_clear(probe_session *session)
{
    close_source(session);
    g_clear_pointer(&session->parsed, g_ptr_array_unref);
    loop_free(session->loop);
    arena_free(session->arena);
}

static void on_batch(void *context, const batch *answer)
{
    awaited_result *self = context;
    probe_result *result = &self->result;
    self->is_done = true;
    loop_stop(self->session->loop);
    result->clue = answer->clue ? arena_strdup(self->session->arena, answer->clue) : NULL;
    if (answer->problem) {
        result->problem = diag_copy(answer->problem);
        return;
    }
    result->hits = answer->hits;
    result->most_at_once = answer->most_at_once;
    result->is_sorted = answer->order != ORDER_OWN;
    result->terms = answer->terms ? answer->terms->len : 0;
    for (guint i = 0; answer->records && i < answer->records->len; i++) {
        const fetched_record *each = &g_array_index(answer->records, fetched_record, i);
        record *read = fetched_record_read(each, NULL);
        if (read)
            g_ptr_array_add(result->records, read);
    }
}

static void stop_loop(void *loop)
{
    loop_stop(loop);
}

/* Runs the loop until it is stopped, or for that long. */
static void run_loop(probe_session *self, milliseconds time)
{
    timer *limit = timer_new(self->loop, stop_loop, self->loop);
    timer_start(limit, time);
    self->is_ended |= !loop_run(self->loop);
    timer_free(limit);
}

static void fetch(probe_session *self, cursor *cursor, const source_query *asked, size_t count,
                  awaited_result *waiting)
{
    const backend *kind = self->source->backend;
    if (self->count++ > 0)
        run_loop(self, PAUSE_MS);
    cursor->deadline = loop_now(self->loop) + self->settings->timeout;
    cursor->caller = "";
    cursor->tasks = tasks_new(self->loop);
    if (!asked->query)
        kind->identify(cursor, on_batch, waiting);
    else if (asked->is_scan)
        kind->scan(cursor, 0, count, on_batch, waiting);
    else
        kind->fetch(cursor, 1, count, on_batch, waiting);
    run_loop(self, self->settings->timeout);
    if (!waiting->is_done) {
        kind->cancel(cursor);
        diag_set(&waiting->result.problem, DIAG_UNAVAILABLE, NULL, "it did not answer in time");
    }
    self->timeouts = waiting->is_done ? 0 : self->timeouts + 1;
    self->is_ended |= self->timeouts == MOST_TIMEOUTS || self->count == MOST_PROBE_REQUESTS;
    tasks_free(cursor->tasks);
    kind->release(cursor);
}

/* It takes over `problem`, and sends nothing unless that is NULL. */
static probe_result ask(probe_session *self, source_query asked, size_t count, diag *problem)
{
    awaited_result waiting = {.session = self,
                              .result = {problem, .records = g_ptr_array_new_with_free_func(
                                                      (GDestroyNotify)record_free)}};
    if (!problem && self->is_ended)
        diag_set(&waiting.result.problem, DIAG_UNAVAILABLE, NULL, "the probe was cut short");
    cursor *cursor =
        waiting.result.problem
            ? NULL
            : self->source->backend->translate(self->source, &asked, &waiting.result.problem);
    if (cursor)
        fetch(self, cursor, &asked, count, &waiting);
    return waiting.result;
}

probe_result probe_session_identify(probe_session *session)
{
    return ask(session, (source_query){0}, 0, NULL);
}

probe_result probe_session_ask(probe_session *session, source_query asked, const char *cql,
                               size_t count)
{
    diag *problem = NULL;
    g_autoptr(cql_query) query = cql_parse(cql, &session->config->cql, &problem);
    asked.query = query;
    return ask(session, asked, count, problem);
}

probe_result probe_session_search(probe_session *session, const char *cql, size_t count)
{
    return probe_session_ask(session, (source_query){0}, cql, count);
}

probe_result probe_session_search_tree(probe_session *session, const cql_node *root, size_t count)
{
    g_autoptr(cql_query) query = cql_query_new(arena_new(), root);
    probe_result result = ask(session, (source_query){.query = query}, count, NULL);
    if (!result.problem || result.problem->code != DIAG_UNAVAILABLE || session->timeouts > 0)
        return result;
    probe_result_clear(&result);
    return ask(session, (source_query){.query = query}, count, NULL);
}

/* Gives NULL if the back end refuses the query. */
static const char *native_query(probe_session *self, const cql_node *root)
{
    g_autoptr(cql_query) query = cql_query_new(arena_new(), root);
    g_autoptr(diag) problem = NULL;
    const backend *kind = self->source->backend;
    cursor *cursor = kind->translate(self->source, &(source_query){.query = query}, &problem);
    if (!cursor)
        return NULL;
    const char *native = arena_strdup(self->arena, cursor->native);
    kind->release(cursor);
    return native;
}

gint64 probe_session_count(probe_session *session, const cql_node *root)
{
    const char *native = native_query(session, root);
    const gint64 *known = native ? g_hash_table_lookup(session->counts, native) : NULL;
    if (!native || known)
        return known ? *known : REFUSED;
    g_auto(probe_result) result = probe_session_search_tree(session, root, 0);
    gint64 hits = result.problem ? REFUSED : (gint64)result.hits;
    g_hash_table_insert(session->counts, (char *)native,
                        arena_memdup(session->arena, &hits, sizeof hits));
    return hits;
}

const cql_node *probe_session_parse(probe_session *session, const char *cql)
{
    g_autoptr(diag) problem = NULL;
    cql_query *query = cql_parse(cql, &session->config->cql, &problem);
    if (!query)
        return NULL;
    if (!session->parsed)
        session->parsed = g_ptr_array_new_with_free_func((GDestroyNotify)cql_query_unref);
    g_ptr_array_add(session->parsed, query);
    return query->root;
}
