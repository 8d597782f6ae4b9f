#include "cli/probe/trials.h"

#include "backends/registry.h"

#include <string.h>

enum { PAUSE = 30, MOST_SILENCES = 3 };

typedef struct {
    loop *loop;
    outcome outcome;
    bool is_done;
} waiter;

void outcome_clear(outcome *outcome)
{
    g_clear_pointer(&outcome->problem, diag_free);
    g_clear_pointer(&outcome->records, g_ptr_array_unref);
}

static void close_source(trials *self)
{
    if (self->source)
        self->source->backend->close(self->source);
    self->source = NULL;
}

bool trials_reopen(trials *trials, GError **error)
{
    close_source(trials);
    trials->source = backend_open(trials->settings, trials->loop, error);
    return trials->source;
}

void trials_clear(trials *trials)
{
    close_source(trials);
    loop_free(trials->loop);
    arena_free(trials->arena);
}

static void on_batch(void *context, const batch *answer)
{
    waiter *self = context;
    outcome *result = &self->outcome;
    self->is_done = true;
    loop_stop(self->loop);
    if (answer->problem) {
        result->problem = diag_copy(answer->problem);
        return;
    }
    result->hits = answer->hits;
    result->most_at_once = answer->most_at_once;
    result->is_sorted = answer->order != ORDER_OWN;
    result->terms = answer->terms ? answer->terms->len : 0;
    for (guint i = 0; i < answer->records->len; i++) {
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

void trials_wait(trials *trials, milliseconds time)
{
    timer *limit = timer_new(trials->loop, stop_loop, trials->loop);
    timer_start(limit, time);
    trials->is_ended |= !loop_run(trials->loop);
    timer_free(limit);
}

static void fetch(trials *self, cursor *cursor, bool is_scan, size_t count, waiter *waiting)
{
    const backend *kind = self->source->backend;
    if (self->count++ > 0)
        trials_wait(self, PAUSE);
    cursor->deadline = loop_now(self->loop) + self->settings->timeout;
    cursor->caller = "";
    cursor->tasks = tasks_new(self->loop);
    (is_scan ? kind->scan : kind->fetch)(cursor, !is_scan, count, on_batch, waiting);
    trials_wait(self, self->settings->timeout);
    if (!waiting->is_done) {
        kind->cancel(cursor);
        diag_set(&waiting->outcome.problem, DIAG_UNAVAILABLE, NULL, "it did not answer in time");
    }
    self->silences = waiting->is_done ? 0 : self->silences + 1;
    self->is_ended |= self->silences == MOST_SILENCES;
    tasks_free(cursor->tasks);
    kind->release(cursor);
}

outcome trials_ask(trials *trials, source_query asked, const char *cql, size_t count)
{
    waiter waiting = {.loop = trials->loop,
                      .outcome.records =
                          g_ptr_array_new_with_free_func((GDestroyNotify)record_free)};
    diag **problem = &waiting.outcome.problem;
    if (trials->is_ended) {
        diag_set(problem, DIAG_UNAVAILABLE, NULL, "it has stopped answering");
        return waiting.outcome;
    }
    g_autoptr(cql_query) query = cql_parse(cql, &trials->config->cql, problem);
    asked.query = query;
    cursor *cursor =
        query ? trials->source->backend->translate(trials->source, &asked, problem) : NULL;
    if (cursor)
        fetch(trials, cursor, asked.is_scan, count, &waiting);
    return waiting.outcome;
}

outcome trials_search(trials *trials, const char *cql, size_t count)
{
    return trials_ask(trials, (source_query){0}, cql, count);
}
