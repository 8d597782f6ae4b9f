#include "gateway/search/fetching/source_search.h"

/* A source has failed if this many of its first records are all unreadable. */
enum { MOST_UNREADABLE = 100 };

/* The owner is told of a batch of this many bytes before it is parsed, so that it is counted. */
enum { LARGE_BATCH = 256 * 1024 };

static void call_backend(source_search *self);

static milliseconds now(const source_search *self)
{
    return loop_now(self->owner->loop);
}

static void tell_owner(source_search *self)
{
    self->owner->progressed(self->owner->context, self);
}

/* ---- The records that have been received ---- */

static void count_size(source_search *self)
{
    self->size = received_records_size(self->received) + received_records_size(self->early) +
                 received_records_size(self->gathered);
}

static size_t count_received(const source_search *self)
{
    return self->received ? self->received->len : 0;
}

void source_search_set_received(source_search *self, GPtrArray *received)
{
    tasks *freeing = self->owner->tasks;
    tasks_discard(freeing, self->size, (GDestroyNotify)g_ptr_array_unref, self->received);
    tasks_discard(freeing, self->size, (GDestroyNotify)g_ptr_array_unref, self->gathered);
    self->gathered = NULL;
    self->received = received;
    count_size(self);
}

void source_search_set_early(source_search *self, GPtrArray *early)
{
    tasks_discard(self->owner->tasks, self->size, (GDestroyNotify)g_ptr_array_unref, self->early);
    self->early = early;
    count_size(self);
}

void source_search_fail(source_search *self, diag *problem)
{
    source_search_set_early(self, NULL);
    if (self->narrower)
        source_search_cancel(self->narrower);
    self->narrowing = NARROWER_UNASKED;
    self->report.state = diag_is_about_query(problem) ? SOURCE_UNSUPPORTED : SOURCE_ERROR;
    self->report.problem = problem;
    source_search_set_received(self, NULL);
}

static records_read read_so_far(const source_search *self)
{
    return (records_read){self->keys, self->received, self->fetch.start};
}

/* ---- The report ---- */

static void report_fault(source_report *report, size_t position, const char *fault)
{
    if (report->skipped++ > 0)
        return;
    report->first_fault = g_strdup_printf("record %zu: %s", position, fault);
    secret_hide(&report->first_fault, report->source->secrets, report->native);
}

void source_search_skip(source_search *self, size_t position, const char *why)
{
    received_record_at(self->received, position - self->fetch.start)->fault = g_strdup(why);
    report_fault(&self->report, position, why);
}

/* A search that is made of several may raise its count, and says itself if results have changed. */
static bool has_changed(const source_search *self, const batch *batch)
{
    return batch->has_changed || (batch->hits != self->fetch.first_hits && !batch->may_omit);
}

/* A position that is fetched twice is counted only once. */
static void report_record(source_search *self, const received_record *item, size_t position)
{
    source_report *report = &self->report;
    if (position <= self->fetch.furthest)
        return;
    self->fetch.furthest = position;
    report->fetched++;
    report->repairs += item->repairs;
    if (item->is_doubted && report->doubted++ == 0)
        report->first_doubted = position;
    report->changed |= item->is_outdated;
    if (item->fault && !item->is_excluded)
        report_fault(report, position, item->fault);
}

static void report_count(source_search *self, const batch *batch)
{
    source_report *report = &self->report;
    if (self->taken == 0 && !self->received && self->fetch.wanted.start == 1)
        self->fetch.first_hits = batch->hits;
    report->changed |= has_changed(self, batch);
    report->counted = true;
    report->hits = batch->hits;
    report->partial |= batch->partial;
    report->may_omit = batch->may_omit;
    report->is_cut_by_filter = batch->is_cut_by_filter;
    report->reachable = MIN(batch->reachable, batch->hits);
}

/* Returns a diagnostic if the source has hits but gives nothing that can be used; or NULL. */
static diag *check_records(const source_search *self)
{
    const source_report *report = &self->report;
    size_t furthest = self->fetch.furthest;
    if (report->hits > 0 && report->reachable == 0)
        return diag_new(DIAG_SYSTEM, NULL, "it counts %zu hits and gives no records", report->hits);
    if (report->skipped > 0 && report->skipped == furthest &&
        furthest >= MIN(report->reachable, MOST_UNREADABLE))
        return diag_new(DIAG_SYSTEM, NULL, "its records cannot be read, as with %s",
                        report->first_fault);
    return NULL;
}

/* ---- What to ask for ---- */

/* Asks for what the fetch still lacks. No overlap is needed if the bookmark has just been found. */
static void ask_for_next(source_search *self, bool may_overlap)
{
    fetch_state *fetch = &self->fetch;
    size_t next = fetch->start + count_received(self);
    bookmark_move(&fetch->mark, read_so_far(self), next);
    bool overlaps = may_overlap && fetch->mark.position > 0 && next == fetch->mark.position + 1;
    fetch->purpose = overlaps ? PURPOSE_NEXT_WITH_OVERLAP : PURPOSE_NEXT;
    self->asked = (position_range){bookmark_translate(&fetch->mark, next - overlaps),
                                   fetch->wanted.start + fetch->wanted.count - next + overlaps};
    call_backend(self);
}

/* Asks for records that are collected in `gathered`, and looked at when all of them have come. */
static void ask_to_gather(source_search *self, fetch_purpose purpose, position_range positions)
{
    self->fetch.purpose = purpose;
    self->asked = positions;
    self->gathered = received_records_new();
    call_backend(self);
}

void source_search_fetch(source_search *self, size_t start, size_t count)
{
    if (start == 1)
        self->fetch.mark.shift = 0;
    self->fetch.start = start;
    self->fetch.wanted = (position_range){start, count};
    ask_for_next(self, true);
}

void source_search_fetch_more(source_search *self, size_t count)
{
    self->fetch.wanted = (position_range){self->fetch.start + self->received->len, count};
    self->bound_before = self->fetch.bound;
    ask_for_next(self, true);
}

void source_search_refetch(source_search *self, position_range positions, size_t margin)
{
    size_t at = bookmark_translate(&self->fetch.mark, positions.start);
    size_t before = MIN(margin, MIN(at, positions.start) - 1);
    self->fetch.start = positions.start - before;
    self->fetch.wanted = positions;
    ask_to_gather(self, PURPOSE_REFETCH,
                  (position_range){at - before, before + positions.count + margin});
}

void source_search_scan(source_search *self, size_t before, size_t after)
{
    self->asked = (position_range){before, after};
    call_backend(self);
}

/* ---- Results that shift between fetches ---- */

static bool may_have_shifted(const source_search *self, const batch *batch,
                             const GPtrArray *records)
{
    const bookmark *mark = &self->fetch.mark;
    if (self->fetch.purpose != PURPOSE_NEXT_WITH_OVERLAP)
        return mark->position > 0 && batch->hits != mark->hits;
    return !bookmark_is_first_of(mark, read_so_far(self), records);
}

static void finish_finding_bookmark(source_search *self, const batch *batch)
{
    bookmark *mark = &self->fetch.mark;
    report_count(self, batch);
    g_autoptr(GPtrArray) around = g_steal_pointer(&self->gathered);
    mark->hits = batch->hits;
    if (bookmark_find(mark, read_so_far(self), self->asked, around))
        ask_for_next(self, false);
    else
        source_search_fail(self, diag_new(DIAG_UNAVAILABLE, NULL,
                                          "its results have changed too much to go on with; search "
                                          "again from position 1"));
}

static size_t find_repeat(const source_search *self)
{
    return records_read_find_repeat(read_so_far(self), self->fetch.wanted.start);
}

/* When the back end has searched again, a record may have moved although the count and the overlap
 * are unchanged. But the catalogue may also simply have that record twice. In that case, it still
 * stands at its earlier position too. */
static void check_for_repeat(source_search *self)
{
    size_t earlier =
        self->may_repeat && !self->report.changed && !self->fetch.may_omit ? find_repeat(self) : 0;
    if (earlier)
        ask_to_gather(self, PURPOSE_CHECK_REPEAT,
                      (position_range){bookmark_translate(&self->fetch.mark, earlier), 1});
}

static void finish_checking_repeat(source_search *self)
{
    g_autoptr(GPtrArray) gathered = g_steal_pointer(&self->gathered);
    const received_record *found = gathered->len > 0 ? received_record_at(gathered, 0) : NULL;
    self->report.changed |=
        !found || found->fault ||
        !record_key_equal(&found->key, key_table_at(self->keys, find_repeat(self)));
}

/* ---- The preferred query ---- */

static void swap_cursors(source_search *self)
{
    cursor *other = self->spare;
    self->spare = self->cursor;
    self->cursor = other;
    self->report.cursor = other;
    self->report.native = other->native;
}

void source_search_prefer(source_search *self, const source_query *asked)
{
    g_autoptr(diag) problem = NULL;
    source *source = self->cursor->source;
    self->spare = source->backend->translate(source, asked, &problem);
    if (self->spare)
        swap_cursors(self);
}

bool source_search_asks_preferred(const source_search *self)
{
    return self->spare && self->fetch.refusals == 0;
}

void source_search_set_state(source_search *self, const fetch_state *fetch)
{
    if (self->spare && fetch->refusals != self->fetch.refusals)
        swap_cursors(self);
    self->fetch = *fetch;
    self->report.may_omit = fetch->may_omit;
    self->cursor->plan = fetch->plan;
}

/* Returns whether the source is being asked again. */
static bool fall_back(source_search *self, const diag *problem)
{
    if (!source_search_asks_preferred(self) || self->report.counted ||
        !diag_is_about_query(problem))
        return false;
    self->fetch.refusals++;
    swap_cursors(self);
    call_backend(self);
    return true;
}

/* A catalogue that takes one search at a time may have refused this one because the narrower search
 * was sent beside it. Returns whether the source is being asked again, once that has ended. */
static bool ask_again_alone(source_search *self, const diag *problem)
{
    if (self->narrowing != NARROWER_AHEAD || self->is_asked_alone || diag_is_about_query(problem))
        return false;
    self->is_asked_alone = true;
    call_backend(self);
    return true;
}

/* ---- The back end's answers ---- */

static void add_to_received(source_search *self, const batch *batch, GPtrArray *records)
{
    fetch_state *fetch = &self->fetch;
    fetch->order = batch->order;
    fetch->bound = batch->bound;
    fetch->may_omit = batch->may_omit;
    fetch->has_overlaps = batch->has_overlaps;
    fetch->plan = self->cursor->plan;
    fetch->mark.hits = batch->hits;
    self->report.repairs += batch->repairs;
    self->may_repeat |= batch->is_from_new_search;
    if (!self->received)
        self->received = received_records_new();
    if (fetch->purpose == PURPOSE_NEXT_WITH_OVERLAP)
        g_ptr_array_remove_index(records, 0);
    for (guint i = 0; i < records->len; i++) {
        size_t position = fetch->start + self->received->len + i;
        report_record(self, received_record_at(records, i), position);
        if (!received_record_at(records, i)->fault)
            fetch->mark.position = position;
    }
    g_ptr_array_extend_and_steal(self->received, g_ptr_array_ref(records));
}

static void accept_next(source_search *self, const batch *batch, GPtrArray *records)
{
    report_count(self, batch);
    add_to_received(self, batch, records);
    diag *problem = check_records(self);
    if (problem)
        source_search_fail(self, problem);
    else if (batch->has_more)
        ask_for_next(self, true);
    else
        check_for_repeat(self);
}

static void accept_gathered(source_search *self, const batch *batch, GPtrArray *records)
{
    g_ptr_array_extend_and_steal(self->gathered, g_ptr_array_ref(records));
    self->report.changed |= has_changed(self, batch);
    if (batch->has_more)
        call_backend(self);
    else if (self->fetch.purpose == PURPOSE_FIND_BOOKMARK)
        finish_finding_bookmark(self, batch);
    else if (self->fetch.purpose == PURPOSE_CHECK_REPEAT)
        finish_checking_repeat(self);
    else
        source_search_set_received(self, g_steal_pointer(&self->gathered));
}

static void on_parsed(void *context, const batch *batch, GPtrArray *parsed)
{
    source_search *self = context;
    g_autoptr(GPtrArray) records = parsed;
    self->stage = STAGE_IDLE;
    self->parsing = NULL;
    /* Parsing is the gateway's own work, so its time is given back to the request. */
    self->time.request_deadline += now(self) - self->time.counted_until;

    if (self->gathered) {
        accept_gathered(self, batch, records);
    } else if (may_have_shifted(self, batch, records)) {
        self->report.changed = true;
        ask_to_gather(self, PURPOSE_FIND_BOOKMARK,
                      bookmark_surroundings(&self->fetch.mark, batch->hits));
    } else {
        accept_next(self, batch, records);
    }
    count_size(self);
    tell_owner(self);
}

static void count_incoming(void *context, size_t bytes)
{
    source_search *self = context;
    incoming_count(self->owner->incoming, &self->incoming, self->owner->caller, bytes);
}

/* This is no fault of the source, so its breaker is not told. */
static void on_no_room_for_reply(void *context)
{
    source_search *self = context;
    source_search_cancel(self);
    g_clear_pointer(&self->terms, g_array_unref);
    source_search_fail(self,
                       diag_new(DIAG_UNAVAILABLE, NULL,
                                "too many large replies are coming in, and this address has the "
                                "most of them (limits: buffer-memory)"));
    tell_owner(self);
}

static void stop_clock(source_search *self)
{
    milliseconds spent = now(self) - self->time.counted_until;
    self->report.spent += spent;
    self->time.left -= spent;
    self->time.counted_until += spent;
    timer_stop(self->deadline);
}

static void on_batch(void *context, const batch *batch)
{
    source_search *self = context;
    const source_report *report = &self->report;
    source_counters *counters = breaker_counters(self->breaker);
    histogram_add(&counters->times, now(self) - self->time.counted_until);
    counters->errors += batch->problem && !diag_is_about_query(batch->problem);
    self->stage = STAGE_IDLE;
    self->report.native = self->cursor->native;
    incoming_forget(&self->incoming);
    stop_clock(self);

    /* A source's message may repeat the password that it was sent. */
    if (batch->problem) {
        secret_hide(&batch->problem->details, report->source->secrets, report->native);
        secret_hide(&batch->problem->reason, report->source->secrets, report->native);
    }
    if (batch->problem && ask_again_alone(self, batch->problem))
        return;
    if (!self->is_narrower)
        breaker_note(self->breaker, batch->problem);
    if (batch->problem && fall_back(self, batch->problem))
        return;
    if (batch->statistics && !self->statistics && self->taken == 0)
        self->statistics = g_bytes_ref(batch->statistics);

    if (batch->problem) {
        source_search_fail(self, diag_copy(batch->problem));
    } else if (self->is_scan) {
        self->terms = batch->terms ? g_array_ref(batch->terms) : NULL;
        count_incoming(self, batch->size);
    } else {
        self->stage = STAGE_PARSING;
        self->parsing = batch_reader_start(self->cursor, batch, report->source->max_record,
                                           &self->owner->wanted, on_parsed, self);
    }
    if (self->stage == STAGE_IDLE || batch->size > LARGE_BATCH)
        tell_owner(self);
}

/* ---- Calling the back end, and giving up ---- */

static void on_turn_to_call(void *context)
{
    source_search *self = context;
    const backend *kind = self->cursor->source->backend;
    size_t had = self->gathered ? self->gathered->len : 0;
    self->starting = NULL;
    self->stage = STAGE_AT_SOURCE;
    if (self->is_scan)
        kind->scan(self->cursor, self->asked.start, self->asked.count, on_batch, self);
    else
        kind->fetch(self->cursor, self->asked.start + had, self->asked.count - had, on_batch, self);
}

/* Encoding a long query takes time, so each source is called in a task of its own. */
void source_search_start_if_due(source_search *self)
{
    bool must_wait =
        self->is_asked_alone && self->narrower && source_search_is_fetching(self->narrower);
    if (self->stage == STAGE_STARTING && !self->starting && !must_wait)
        self->starting =
            task_start(self->owner->tasks, &(task_spec){self->cursor->caller,
                                                        .done = on_turn_to_call, .context = self});
}

static void call_backend(source_search *self)
{
    const diag *fault = breaker_fault(self->breaker);
    diag_free(self->report.problem);
    self->report.problem = fault ? diag_copy(fault) : NULL;
    self->report.state = fault ? SOURCE_SKIPPED : SOURCE_OK;
    self->stage = fault ? STAGE_SKIPPING : STAGE_STARTING;
    self->was_answering = false;
    milliseconds began = self->time.counted_until = now(self);

    cursor *asking = self->cursor;
    asking->deadline = MIN(began + self->time.left, self->time.request_deadline);
    asking->caller = self->owner->caller;
    asking->tasks = self->owner->tasks;
    asking->on_size = count_incoming;
    asking->is_queued = true;
    timer_start(self->deadline, fault ? 0 : asking->deadline - began);
    source_search_start_if_due(self);
}

void source_search_cancel(source_search *self)
{
    incoming_forget(&self->incoming);
    if (self->narrower && source_search_is_fetching(self->narrower)) {
        source_search_cancel(self->narrower);
        self->narrowing = NARROWER_UNASKED;
    }
    if (self->stage == STAGE_IDLE)
        return;
    if (self->stage != STAGE_PARSING)
        stop_clock(self);
    if (self->stage == STAGE_AT_SOURCE)
        self->cursor->source->backend->cancel(self->cursor);
    g_clear_pointer(&self->starting, task_cancel);
    g_clear_pointer(&self->parsing, batch_reader_cancel);
    self->stage = STAGE_IDLE;

    /* Only the records of earlier fetches stay: a round must not depend on how far this one got. */
    size_t earlier = self->received ? self->fetch.wanted.start - self->fetch.start : 0;
    if (earlier > 0) {
        g_ptr_array_set_size(self->received, (int)earlier);
        self->fetch.bound = self->bound_before;
    }
    source_search_set_received(self, earlier > 0 ? g_steal_pointer(&self->received) : NULL);
}

static void time_out(source_search *self)
{
    milliseconds timeout = self->time.timeout;
    milliseconds waited = now(self) - self->time.counted_until;
    bool was_queued = cursor_is_queued(self->cursor);
    self->was_answering = self->report.counted && 2 * waited < timeout;
    source_search_cancel(self);

    const char *what = was_queued            ? "no free session"
                       : self->was_answering ? "not all that was needed"
                                             : "no answer";
    source_search_fail(
        self, diag_new(DIAG_UNAVAILABLE, NULL, "%s in %g s", what, (double)timeout / 1000));
    self->report.state = SOURCE_TIMEOUT;
    breaker_counters(self->breaker)->timeouts++;
    histogram_add(&breaker_counters(self->breaker)->times, waited);

    /* Waiting in the gateway's own queue is no failure of the source, and neither is missing a
     * timeout that the client has shortened. */
    if (!was_queued && !self->was_answering && timeout == self->report.source->timeout)
        breaker_note(self->breaker, self->report.problem);
}

static void on_deadline(void *context)
{
    source_search *self = context;
    if (self->stage == STAGE_SKIPPING) {
        breaker_counters(self->breaker)->skips++;
        source_search_cancel(self);
        source_search_set_received(self, NULL);
    } else {
        time_out(self);
    }
    tell_owner(self);
}

/* ---- For the owner ---- */

source_search *source_search_new(const source_search_owner *owner, breaker *breaker,
                                 const source_query *asked)
{
    source *source = breaker_source(breaker);
    source_search *self = g_new(source_search, 1);
    *self = (source_search){.report.source = source->settings,
                            .keys = key_table_new(),
                            .ahead = g_array_new(false, false, sizeof(record_key)),
                            .is_scan = asked->is_scan,
                            .owner = owner,
                            .breaker = breaker,
                            .incoming = {.give_up = on_no_room_for_reply, .context = self},
                            .deadline = timer_new(owner->loop, on_deadline, self)};
    self->cursor = source->backend->translate(source, asked, &self->report.problem);
    self->report.state = self->cursor ? SOURCE_OK : SOURCE_UNSUPPORTED;
    self->report.cursor = self->cursor;
    self->report.native = self->cursor ? self->cursor->native : NULL;
    return self;
}

void source_search_free(source_search *self)
{
    source_search_cancel(self);
    if (self->cursor)
        self->cursor->source->backend->release(self->cursor);
    if (self->spare)
        self->spare->source->backend->release(self->spare);
    g_clear_pointer(&self->narrower, source_search_free);
    g_clear_pointer(&self->unused_narrower, source_search_free);
    g_free(self->narrower_owner.caller);
    source_search_set_early(self, NULL);
    source_search_set_received(self, NULL);
    g_clear_pointer(&self->statistics, g_bytes_unref);
    g_array_unref(self->ahead);
    g_clear_pointer(&self->terms, g_array_unref);
    key_table_free(self->keys);
    timer_free(self->deadline);
    diag_free(self->report.problem);
    g_free(self->report.first_fault);
    g_free(self->lower_bound.text);
    g_free(self);
}

static bool drops_repeats(const source_search *self)
{
    return self->report.changed || self->fetch.has_overlaps;
}

bool source_search_is_new(source_search *self, const received_record *item)
{
    return !item->fault && !item->is_outdated && !item->is_excluded &&
           !(drops_repeats(self) && key_table_find(self->keys, &item->key));
}

int source_search_take_ahead(source_search *self, const received_record *item)
{
    for (guint i = 0; i < self->ahead->len; i++) {
        if (record_key_equal(&g_array_index(self->ahead, record_key, i), &item->key)) {
            g_array_remove_index(self->ahead, i);
            return (int)i;
        }
    }
    return -1;
}

size_t source_search_end(const source_search *self)
{
    return MAX((gssize)self->report.reachable - self->fetch.mark.shift, 0);
}

size_t source_search_remaining(const source_search *self)
{
    return MAX(source_search_end(self), self->taken + count_received(self)) - self->taken;
}

bool source_search_has_more(const source_search *self)
{
    return self->cursor && (!self->report.counted || source_search_remaining(self) > 0);
}

size_t source_search_work(const source_search *self)
{
    enum { SPEED_OF_SMALL_RECORDS = 4 };
    size_t largest =
        MAX(received_records_largest(self->received), received_records_largest(self->early));
    return MAX(largest, self->size / SPEED_OF_SMALL_RECORDS) +
           (drops_repeats(self) ? key_table_memory(self->keys) : 0);
}

size_t source_search_memory(const source_search *self)
{
    return 2 * sizeof *self + self->size + key_table_memory(self->keys) +
           (self->parsing ? batch_reader_size(self->parsing) : 0) +
           (self->cursor ? self->cursor->memory : 0) + (self->spare ? self->spare->memory : 0) +
           (self->statistics ? g_bytes_get_size(self->statistics) : 0) +
           (self->narrower ? source_search_memory(self->narrower) : 0) +
           (self->unused_narrower ? source_search_memory(self->unused_narrower) : 0);
}
