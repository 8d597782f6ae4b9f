#include "gateway/search/fetching/narrower_search.h"

/* The narrower search is asked for this many records, or for as many as take this many bytes. */
enum { MOST_EARLY = 20, EARLY_BYTES = 2 * 1024 * 1024 };

enum { TIMEOUT_DIVISOR = 4 };

/* A catalogue's `narrower_need` rises by one with each search that needs the narrower one, and
 * falls by one with each that does not. From LIKELY_NEED on, it is asked ahead. If the two searches
 * fail side by side, the catalogue may take only one at a time, so the number is set far back. */
enum { LIKELY_NEED = 4, HIGHEST_NEED = 8, NEED_AFTER_FAILURE = -100 };

static bool may_be_asked(const source_search *self)
{
    const source_settings *settings = self->report.source;
    return settings->backend->is_catalogue && settings->asks_for_title &&
           self->narrowing != NARROWER_ASKED && !self->fetch.may_omit;
}

bool narrower_search_may_begin(const source_search *self)
{
    return may_be_asked(self) && !source_search_is_fetching(self) && self->received &&
           self->time.timeout - self->time.left < self->time.timeout / TIMEOUT_DIVISOR;
}

static size_t count_wanted(const source_search *self)
{
    return CLAMP(EARLY_BYTES * self->received->len / (self->size + 1), 1, MOST_EARLY);
}

/* A source that finds no fewer hits has not understood the query. */
static void take_answer(source_search *self)
{
    source_search *narrower = self->narrower;
    self->report.narrower = &narrower->report;
    if (narrower->report.hits < self->report.hits)
        source_search_set_early(self, g_steal_pointer(&narrower->received));
    source_search_set_received(narrower, NULL);
}

static void note_failure_ahead(const source_search *narrower)
{
    if (narrower->report.state > SOURCE_UNSUPPORTED)
        breaker_counters(narrower->breaker)->narrower_need = NEED_AFTER_FAILURE;
}

/* A call that is at the source is left to end first, since cancelling it would close the session.
 */
static void drop_answer(source_search *unused)
{
    if (unused->stage == STAGE_AT_SOURCE)
        return;
    source_search_cancel(unused);
    source_search_set_received(unused, NULL);
}

static void set_aside(source_search *self)
{
    self->unused_narrower = g_steal_pointer(&self->narrower);
    drop_answer(self->unused_narrower);
}

static void on_narrower_progress(void *context, source_search *narrower)
{
    source_search *self = context;
    /* The list has gone on without it, and may be on a worker. */
    if (narrower == self->unused_narrower) {
        note_failure_ahead(narrower);
        drop_answer(narrower);
        return;
    }
    if (!source_search_is_fetching(narrower) && self->narrowing == NARROWER_ASKED) {
        self->report.spent += narrower->report.spent;
        take_answer(self);
    } else if (!source_search_is_fetching(narrower)) {
        self->narrowing = NARROWER_AHEAD;
        note_failure_ahead(narrower);
    }
    source_search_start_if_due(self);
    self->owner->progressed(self->owner->context, self);
}

static void ask(source_search *self, const cql_query *query, size_t count)
{
    self->report.narrower = NULL;
    g_clear_pointer(&self->narrower, source_search_free);
    char *caller = self->narrower_owner.caller;
    self->narrower_owner = *self->owner;
    self->narrower_owner.caller = caller ? caller : g_strdup(self->owner->caller);
    self->narrower_owner.progressed = on_narrower_progress;
    self->narrower_owner.context = self;
    source_search *narrower = self->narrower = source_search_new(
        &self->narrower_owner, self->breaker, &(source_query){.query = query, .is_aside = true});
    narrower->is_narrower = true;
    if (!narrower->cursor)
        return;
    narrower->time = self->time;
    narrower->time.left = narrower->time.timeout = self->time.timeout / TIMEOUT_DIVISOR;
    source_search_fetch(narrower, 1, count);
}

/* The first search may have shown that the catalogue must be asked in another way. A question that
 * has failed beside it, as for want of a session, may yet work after it. */
static bool has_usable_answer(const source_search *self)
{
    const source_search *narrower = self->narrower;
    return self->narrowing == NARROWER_AHEAD && narrower->received && self->fetch.refusals == 0 &&
           narrower->fetch.plan.lacking == self->fetch.plan.lacking &&
           count_wanted(self) == MOST_EARLY;
}

void narrower_search_begin(source_search *self, const cql_query *query)
{
    if (query && self->narrowing == NARROWER_AHEAD && source_search_is_fetching(self->narrower)) {
        self->narrowing = NARROWER_AWAITED;
        return;
    }
    bool has_answer = has_usable_answer(self);
    if (self->narrowing == NARROWER_AHEAD && !has_answer)
        set_aside(self);
    self->narrowing = NARROWER_ASKED;
    if (has_answer)
        take_answer(self);
    else if (query)
        ask(self, query, count_wanted(self));
}

static bool has_sessions_for_both(const source_search *self)
{
    source *source = breaker_source(self->breaker);
    source_usage usage = source->backend->usage(source);
    return usage.busy + usage.waiting + 2 <= source->settings->connections;
}

bool narrower_search_is_likely(const source_search *self)
{
    return breaker_counters(self->breaker)->narrower_need >= LIKELY_NEED && may_be_asked(self) &&
           !self->narrower && !self->unused_narrower && self->stage == STAGE_STARTING &&
           has_sessions_for_both(self);
}

void narrower_search_ask_ahead(source_search *self, const cql_query *query)
{
    if (!query)
        return;
    self->narrowing = NARROWER_AHEAD;
    ask(self, query, MOST_EARLY);
}

void narrower_search_end(source_search *self, bool is_typical)
{
    const source_report *answered = self->report.narrower;
    bool was_needed = answered && !answered->problem && self->received &&
                      self->fetch.refusals == 0 && count_wanted(self) == MOST_EARLY;
    int *need = &breaker_counters(self->breaker)->narrower_need;
    if (self->is_asked_alone)
        *need = NEED_AFTER_FAILURE;
    else if (is_typical)
        *need = was_needed ? MIN(*need + 1, HIGHEST_NEED) : *need - (*need > 0);
    if (self->narrowing != NARROWER_AHEAD)
        return;
    self->narrowing = NARROWER_UNASKED;
    set_aside(self);
}
