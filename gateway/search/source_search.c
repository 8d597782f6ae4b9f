#include "gateway/search/source_search.h"

/* A source whose first records are all unreadable has failed, however many more it has. */
enum { PATIENCE = 100 };

/* After one source has used all its time, the others may still have rounds to fetch. */
enum { GRACE_SHARE = 4, LEAST_GRACE = 500 };

/* A batch of this many bytes is counted at once, and not only when it has been read. */
enum { LARGE_BATCH = 256 * 1024 };

static milliseconds now(const source_search *self)
{
    return loop_now(self->owner->loop);
}

static void tell_owner(source_search *self)
{
    self->owner->progressed(self->owner->context, self);
}

static void stop_clock(source_search *self)
{
    milliseconds spent = now(self) - self->began;
    self->report.spent += spent;
    self->allowance -= spent;
    self->began += spent;
    timer_stop(self->deadline);
}

static void count_size(source_search *self)
{
    self->size = arrivals_size(self->arrived) + arrivals_size(self->gathered);
}

void source_search_set_arrived(source_search *search, GPtrArray *arrived)
{
    tasks_discard(search->owner->tasks, search->size, (GDestroyNotify)g_ptr_array_unref,
                  search->arrived);
    tasks_discard(search->owner->tasks, search->size, (GDestroyNotify)g_ptr_array_unref,
                  search->gathered);
    search->gathered = NULL;
    search->arrived = arrived;
    count_size(search);
}

void source_search_fail(source_search *search, diag *problem)
{
    search->report.state = diag_is_about_query(problem) ? SOURCE_UNSUPPORTED : SOURCE_ERROR;
    search->report.problem = problem;
    search->fetching = false;
    source_search_set_arrived(search, NULL);
}

/* NULL unless a readable record is known to stand there. */
static const record_key *key_at(const source_search *self, size_t position)
{
    if (!self->arrived || position < self->start || position - self->start >= self->arrived->len)
        return key_table_at(self->keys, position);
    const arrival *item = arrival_at(self->arrived, position - self->start);
    return item->fault ? NULL : &item->key;
}

static void count_arrival(source_search *self, const arrival *item, size_t position)
{
    source_report *report = &self->report;
    if (position <= self->furthest)
        return;
    self->furthest = position;
    report->fetched++;
    report->repairs += item->repairs;
    if (item->is_doubted && report->doubted++ == 0)
        report->first_doubted = position;
    report->changed |= item->is_outdated;
    if (item->fault && report->skipped++ == 0) {
        report->first_fault = g_strdup_printf("record %zu: %s", position, item->fault);
        secret_hide(&report->first_fault, report->source->secrets, report->native);
    }
}

static void take_count(source_search *self, const batch *batch)
{
    source_report *report = &self->report;
    if (self->taken == 0 && !self->arrived && self->wanted.start == 1)
        self->first_hits = batch->hits;
    report->changed |= batch->has_changed || batch->hits != self->first_hits;
    report->counted = true;
    report->hits = batch->hits;
    report->partial = batch->partial;
    report->reachable = MIN(batch->reachable, batch->hits);
}

static void ask(source_search *self);
static void ask_for_rest(source_search *self, bool is_place_sure);

static void check_records(source_search *self)
{
    const source_report *report = &self->report;
    if (report->hits > 0 && report->reachable == 0)
        source_search_fail(self, diag_new(DIAG_SYSTEM, NULL,
                                          "it counts %zu hits and gives no records", report->hits));
    else if (report->skipped > 0 && report->skipped == self->furthest &&
             self->furthest >= MIN(report->reachable, PATIENCE))
        source_search_fail(self,
                           diag_new(DIAG_SYSTEM, NULL, "its records cannot be read, as with %s",
                                    report->first_fault));
}

static void ask_to_gather(source_search *self, span positions)
{
    self->asked = positions;
    self->gathered = arrivals_new();
    ask(self);
}

/* The earlier position of the first record that has arrived for the second time; or 0. */
static size_t find_repeat(const source_search *self)
{
    for (size_t position = self->wanted.start; position < self->start + self->arrived->len;
         position++) {
        const record_key *key = key_at(self, position);
        size_t earlier =
            key && !key_table_at(self->keys, position) ? key_table_find(self->keys, key) : 0;
        if (earlier)
            return earlier;
    }
    return 0;
}

/* A new search may have moved a record, though the count and the last record are as they were. Or
 * the catalogue has it twice, and then it still stands at its earlier position too. */
static void look_for_twin(source_search *self)
{
    size_t earlier = self->may_repeat && !self->report.changed ? find_repeat(self) : 0;

    if (!earlier)
        return;
    self->purpose = ASKED_FOR_A_TWIN;
    ask_to_gather(self, (span){bookmark_translate(&self->mark, earlier), 1});
}

static void take_twin(source_search *self)
{
    g_autoptr(GPtrArray) twin = g_steal_pointer(&self->gathered);
    self->report.changed |=
        twin->len == 0 || arrival_at(twin, 0)->fault ||
        !record_key_equal(&arrival_at(twin, 0)->key, key_table_at(self->keys, find_repeat(self)));
    self->fetching = false;
}

static void take_records(source_search *self, const batch *batch, GPtrArray *arrivals)
{
    self->order = batch->order;
    self->report.repairs += batch->repairs;
    self->arrived = self->arrived ? self->arrived : arrivals_new();
    if (self->purpose == ASKED_WITH_LAST_READ)
        g_ptr_array_remove_index(arrivals, 0);
    for (guint i = 0; i < arrivals->len; i++) {
        size_t position = self->start + self->arrived->len + i;
        count_arrival(self, arrival_at(arrivals, i), position);
        self->mark.position = arrival_at(arrivals, i)->fault ? self->mark.position : position;
    }
    g_ptr_array_extend_and_steal(self->arrived, g_ptr_array_ref(arrivals));
    self->mark.hits = batch->hits;

    self->may_repeat |= batch->is_from_new_search;

    self->fetching = batch->has_more;
    check_records(self);
    if (self->fetching)
        ask_for_rest(self, false);
    else if (self->arrived)
        look_for_twin(self);
}

static bool may_have_moved(const source_search *self, const batch *batch, const GPtrArray *arrivals)
{
    size_t position = self->mark.position;
    if (self->purpose != ASKED_WITH_LAST_READ)
        return position > 0 && batch->hits != self->mark.hits;
    return arrivals->len == 0 || arrival_at(arrivals, 0)->fault ||
           !record_key_matches(key_at(self, position), key_at(self, position - 1),
                               &arrival_at(arrivals, 0)->key);
}

static void find_place(source_search *self, const batch *batch)
{
    const record_key *last_read[BOOKMARK_KEYS + 1] = {NULL};
    for (size_t back = 0; back <= BOOKMARK_KEYS && back < self->mark.position; back++)
        last_read[back] = key_at(self, self->mark.position - back);
    g_autoptr(GPtrArray) around = g_steal_pointer(&self->gathered);
    self->mark.hits = batch->hits;
    if (bookmark_find(&self->mark, last_read, self->asked, around))
        ask_for_rest(self, true);
    else
        source_search_fail(self, diag_new(DIAG_UNAVAILABLE, NULL,
                                          "its results have changed too much to go on with; search "
                                          "again from position 1"));
}

static void gather(source_search *self, const batch *batch, GPtrArray *arrivals)
{
    g_ptr_array_extend_and_steal(self->gathered, g_ptr_array_ref(arrivals));
    self->report.changed |= batch->has_changed || batch->hits != self->first_hits;
    if (batch->has_more) {
        ask(self);
    } else if (self->purpose == ASKED_FOR_THE_PLACE) {
        take_count(self, batch);
        find_place(self, batch);
    } else if (self->purpose == ASKED_FOR_A_TWIN) {
        take_twin(self);
    } else {
        source_search_set_arrived(self, g_steal_pointer(&self->gathered));
        self->fetching = false;
    }
}

static void on_read(void *context, const batch *batch, GPtrArray *read)
{
    source_search *self = context;
    g_autoptr(GPtrArray) arrivals = read;
    self->reader = NULL;
    self->cutoff += now(self) - self->began;

    if (self->gathered) {
        gather(self, batch, arrivals);
    } else if (may_have_moved(self, batch, arrivals)) {
        self->report.changed = true;
        self->purpose = ASKED_FOR_THE_PLACE;
        ask_to_gather(self, bookmark_surroundings(&self->mark, batch->hits));
    } else {
        take_count(self, batch);
        take_records(self, batch, arrivals);
    }
    count_size(self);
    tell_owner(self);
}

static void on_size(void *context, size_t bytes)
{
    source_search *self = context;
    incoming_count(self->owner->incoming, &self->incoming, self->owner->caller, bytes);
}

/* This is no fault of the source, so its breaker is not told. */
static void give_up_reply(void *context)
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

static void on_batch(void *context, const batch *batch)
{
    source_search *self = context;
    const source_report *report = &self->report;
    source_tally *tally = breaker_tally(self->breaker);
    histogram_add(&tally->times, now(self) - self->began);
    tally->errors += batch->problem && !diag_is_about_query(batch->problem);
    self->is_at_source = false;
    incoming_forget(&self->incoming);
    stop_clock(self);

    /* A source may repeat what it was sent. */
    if (batch->problem) {
        secret_hide(&batch->problem->details, report->source->secrets, report->native);
        secret_hide(&batch->problem->reason, report->source->secrets, report->native);
    }
    breaker_note(self->breaker, batch->problem);

    if (batch->problem) {
        source_search_fail(self, diag_copy(batch->problem));
    } else if (self->is_scan) {
        self->terms = batch->terms ? g_array_ref(batch->terms) : NULL;
        on_size(self, batch->size);
        self->fetching = false;
    } else {
        self->reader =
            batch_reader_start(self->cursor, batch, report->source->max_record, on_read, self);
    }
    if (!self->fetching || batch->size > LARGE_BATCH)
        tell_owner(self);
}

static void time_out(source_search *self)
{
    const source_settings *source = self->report.source;
    bool was_queued = self->cursor->is_queued;
    milliseconds waited = now(self) - self->began;
    self->was_answering = self->report.counted && 2 * waited < self->timeout;
    source_search_cancel(self);

    const char *what = was_queued            ? "no free session"
                       : self->was_answering ? "not all that was needed"
                                             : "no answer";
    source_search_fail(
        self, diag_new(DIAG_UNAVAILABLE, NULL, "%s in %g s", what, (double)self->timeout / 1000));
    self->report.state = SOURCE_TIMEOUT;
    breaker_tally(self->breaker)->timeouts++;
    histogram_add(&breaker_tally(self->breaker)->times, waited);

    /* Our own queue, or a client's haste, says nothing about the source. */
    if (!was_queued && !self->was_answering && self->timeout == source->timeout)
        breaker_note(self->breaker, self->report.problem);
}

static void on_deadline(void *context)
{
    source_search *self = context;
    if (self->report.state == SOURCE_SKIPPED) {
        breaker_tally(self->breaker)->skips++;
        source_search_cancel(self);
        source_search_set_arrived(self, NULL);
    } else {
        time_out(self);
    }
    tell_owner(self);
}

static void ask_source(void *context)
{
    source_search *self = context;
    const backend *kind = self->cursor->source->backend;
    size_t had = self->gathered ? self->gathered->len : 0;
    self->starting = NULL;
    self->is_at_source = true;
    if (self->is_scan)
        kind->scan(self->cursor, self->asked.start, self->asked.count, on_batch, self);
    else
        kind->fetch(self->cursor, self->asked.start + had, self->asked.count - had, on_batch, self);
}

/* Encoding a long query takes time, so each source is asked in a task of its own. */
static void ask(source_search *self)
{
    const diag *fault = breaker_fault(self->breaker);
    diag_free(self->report.problem);
    self->report.problem = fault ? diag_copy(fault) : NULL;
    self->report.state = fault ? SOURCE_SKIPPED : SOURCE_OK;
    self->fetching = true;
    self->began = now(self);
    self->was_answering = false;

    cursor *asking = self->cursor;
    asking->deadline = MIN(self->began + self->allowance, self->cutoff);
    asking->caller = self->owner->caller;
    asking->tasks = self->owner->tasks;
    asking->on_size = on_size;
    asking->is_queued = true;
    timer_start(self->deadline, fault ? 0 : asking->deadline - self->began);
    if (!fault)
        self->starting = task_start(
            asking->tasks, &(task_order){asking->caller, .done = ask_source, .context = self});
}

/* The nearest record before `next` marks the place. After a leap, the last that was read does. */
static void move_mark(source_search *self, size_t next)
{
    for (size_t back = 1; back <= BOOKMARK_KEYS && back < next; back++) {
        if (key_at(self, next - back)) {
            self->mark.position = next - back;
            return;
        }
    }
    if (next == 1 || !key_at(self, self->mark.position))
        self->mark.position = 0;
}

/* A fetch that follows on takes the last record again, which shows whether anything has moved. */
static void ask_for_rest(source_search *self, bool is_place_sure)
{
    size_t next = self->start + (self->arrived ? self->arrived->len : 0);
    move_mark(self, next);
    bool follows = !is_place_sure && self->mark.position > 0 && next == self->mark.position + 1;
    self->purpose = follows ? ASKED_WITH_LAST_READ : ASKED_PLAINLY;
    self->asked = (span){bookmark_translate(&self->mark, next - follows),
                         self->wanted.start + self->wanted.count - next + follows};
    ask(self);
}

void source_search_fetch(source_search *search, size_t start, size_t count)
{
    if (start == 1)
        search->mark.shift = 0;
    search->start = start;
    search->wanted = (span){start, count};
    ask_for_rest(search, false);
}

void source_search_fetch_more(source_search *search, size_t count)
{
    search->wanted = (span){search->start + search->arrived->len, count};
    ask_for_rest(search, false);
}

void source_search_fetch_again(source_search *search, span positions, size_t margin)
{
    size_t at = bookmark_translate(&search->mark, positions.start);
    size_t before = MIN(margin, MIN(at, positions.start) - 1);
    search->start = positions.start - before;
    search->wanted = positions;
    search->purpose = ASKED_AGAIN;
    ask_to_gather(search, (span){at - before, before + positions.count + margin});
}

void source_search_scan(source_search *search, size_t before, size_t after)
{
    search->asked = (span){before, after};
    ask(search);
}

void source_search_cancel(source_search *search)
{
    incoming_forget(&search->incoming);
    if (!search->fetching)
        return;
    if (!search->reader)
        stop_clock(search);
    if (search->is_at_source)
        search->cursor->source->backend->cancel(search->cursor);
    g_clear_pointer(&search->starting, task_cancel);
    g_clear_pointer(&search->reader, batch_reader_cancel);
    search->fetching = search->is_at_source = false;

    /* A round must not depend on how far a fetch had got. */
    size_t earlier = search->arrived ? search->wanted.start - search->start : 0;
    if (earlier > 0)
        g_ptr_array_set_size(search->arrived, (int)earlier);
    source_search_set_arrived(search, earlier > 0 ? g_steal_pointer(&search->arrived) : NULL);
}

void source_searches_renew(GPtrArray *searches, milliseconds shorter)
{
    milliseconds longest = 0;
    for (guint i = 0; i < searches->len; i++) {
        source_search *each = searches->pdata[i];
        milliseconds own = each->report.source->timeout;
        each->timeout = shorter > 0 ? MIN(own, shorter) : own;
        /* A fetch that is out keeps its deadline, and will be charged for all its time. */
        each->allowance =
            each->timeout + (each->fetching && !each->reader ? now(each) - each->began : 0);
        longest = MAX(longest, each->timeout);
    }
    for (guint i = 0; i < searches->len; i++) {
        source_search *each = searches->pdata[i];
        each->grace = MAX(longest / GRACE_SHARE, LEAST_GRACE);
        each->cutoff = now(each) + longest + each->grace;
    }
}

void source_searches_excuse(GPtrArray *searches)
{
    for (guint i = 0; i < searches->len; i++) {
        source_search *each = searches->pdata[i];
        each->cutoff = MAX(each->cutoff, now(each) + each->grace);
    }
}

void source_searches_postpone(GPtrArray *searches, milliseconds time)
{
    for (guint i = 0; i < searches->len; i++)
        ((source_search *)searches->pdata[i])->cutoff += time;
}

bool source_search_is_new(source_search *search, const arrival *item)
{
    return !item->fault && !item->is_outdated &&
           !(search->report.changed && key_table_find(search->keys, &item->key));
}

size_t source_search_end(const source_search *search)
{
    return MAX((gssize)search->report.reachable - search->mark.shift, 0);
}

size_t source_search_remaining(const source_search *search)
{
    size_t at_hand = search->taken + (search->arrived ? search->arrived->len : 0);
    return MAX(source_search_end(search), at_hand) - search->taken;
}

bool source_search_has_more(const source_search *search)
{
    return search->cursor && (!search->report.counted || source_search_remaining(search) > 0);
}

size_t source_search_work(const source_search *search)
{
    return search->size + (search->report.changed ? key_table_memory(search->keys) : 0);
}

size_t source_search_memory(const source_search *search)
{
    return 2 * sizeof *search + search->size + key_table_memory(search->keys) +
           (search->reader ? batch_reader_size(search->reader) : 0) +
           (search->cursor ? search->cursor->memory : 0);
}

source_search *source_search_new(const source_search_owner *owner, breaker *breaker,
                                 const source_query *asked)
{
    source *source = breaker_source(breaker);
    source_search *self = g_new(source_search, 1);
    *self = (source_search){.report.source = source->settings,
                            .keys = key_table_new(),
                            .is_scan = asked->is_scan,
                            .owner = owner,
                            .breaker = breaker,
                            .incoming = {.give_up = give_up_reply, .context = self},
                            .deadline = timer_new(owner->loop, on_deadline, self)};
    self->cursor = source->backend->translate(source, asked, &self->report.problem);
    self->report.state = self->cursor ? SOURCE_OK : SOURCE_UNSUPPORTED;
    self->report.native = self->cursor ? self->cursor->native : NULL;
    return self;
}

void source_search_free(source_search *search)
{
    source_search_cancel(search);
    if (search->cursor)
        search->cursor->source->backend->release(search->cursor);
    source_search_set_arrived(search, NULL);
    g_clear_pointer(&search->terms, g_array_unref);
    key_table_free(search->keys);
    timer_free(search->deadline);
    diag_free(search->report.problem);
    g_free(search->report.first_fault);
    g_free(search->frontier.text);
    g_free(search);
}
