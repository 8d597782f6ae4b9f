#include "gateway/search/branch.h"

#include "records/record_file.h"

/* A source whose first records are all unreadable has failed, however many more it has. */
enum { PATIENCE = 100 };

/* After one source has used all its time, the others may still have rounds to fetch. */
enum { GRACE_SHARE = 4, LEAST_GRACE = 500 };

static void free_record(void *record)
{
    if (record)
        record_free(record);
}

GPtrArray *branch_new_arrivals(void)
{
    return g_ptr_array_new_with_free_func(free_record);
}

static void stop_clock(branch *self)
{
    milliseconds spent = loop_now(self->loop) - self->began;
    self->report.spent += spent;
    self->allowance -= spent;
    self->fetching = false;
    timer_stop(self->deadline);
}

void branch_fail(branch *branch, diag *problem)
{
    branch->report.state = diag_is_about_query(problem) ? SOURCE_UNSUPPORTED : SOURCE_ERROR;
    branch->report.problem = problem;
    g_clear_pointer(&branch->arrived, g_ptr_array_unref);
}

static record *read_delivery(const branch *self, const delivery *item, GError **fault)
{
    if (item->fault || g_bytes_get_size(item->original.bytes) > self->report.source->max_record)
        return NULL;
    record *found = record_read(&item->original, fault);
    if (found && item->holdings)
        found->holdings = g_array_ref(item->holdings);
    return found;
}

static record *take_delivery(branch *self, const delivery *item, size_t position)
{
    source_report *report = &self->report;
    g_autoptr(GError) fault = NULL;
    record *found = read_delivery(self, item, &fault);
    if (position <= self->furthest)
        return found;

    self->furthest = position;
    report->fetched++;
    report->repairs += found ? found->repairs : 0;
    if (!found && report->skipped++ == 0) {
        g_autofree char *too_long = g_strdup_printf(RECORD_TOO_LONG, report->source->max_record);
        const char *cause = item->fault ? item->fault : fault ? fault->message : too_long;
        report->first_fault = g_strdup_printf("record %zu: %s", position, cause);
        secret_hide(&report->first_fault, report->source->secrets, report->native);
    }
    return found;
}

static void take_count(branch *self, const batch *batch)
{
    source_report *report = &self->report;

    if (self->taken == 0 && self->wanted.start == 1)
        self->first_hits = batch->hits;
    report->changed |= batch->hits != self->first_hits;
    report->counted = true;
    report->hits = batch->hits;
    report->partial = batch->partial;
    report->reachable = MIN(batch->reachable, batch->hits);
}

static void take_records(branch *self, const batch *batch)
{
    source_report *report = &self->report;
    const GArray *deliveries = batch->deliveries;

    self->order = batch->order;
    report->repairs += batch->repairs;
    if (!self->arrived)
        self->arrived = branch_new_arrivals();
    for (guint i = self->purpose == ASKED_WITH_LAST_READ; i < deliveries->len; i++)
        g_ptr_array_add(self->arrived, take_delivery(self, &g_array_index(deliveries, delivery, i),
                                                     self->start + self->arrived->len));
    bookmark_move(&self->mark, self->start, self->arrived, report->hits);

    if (report->hits > 0 && report->reachable == 0)
        branch_fail(self, diag_new(DIAG_SYSTEM, NULL, "it counts %zu hits and gives no records",
                                   report->hits));
    else if (report->skipped > 0 && report->skipped == self->furthest &&
             self->furthest >= MIN(report->reachable, PATIENCE))
        branch_fail(self, diag_new(DIAG_SYSTEM, NULL, "its records cannot be read, as with %s",
                                   report->first_fault));
}

/* The first `count` records of a batch, to look at. */
static GPtrArray *peek(const branch *self, const batch *batch, size_t count)
{
    GPtrArray *records = branch_new_arrivals();
    for (guint i = 0; i < MIN(batch->deliveries->len, count); i++)
        g_ptr_array_add(records,
                        read_delivery(self, &g_array_index(batch->deliveries, delivery, i), NULL));
    return records;
}

static bool may_have_moved(const branch *self, const batch *batch)
{
    if (self->purpose != ASKED_WITH_LAST_READ)
        return self->mark.position > 0 && self->wanted.start > 1 && batch->hits != self->mark.hits;
    g_autoptr(GPtrArray) first = peek(self, batch, 1);
    return first->len == 0 || !bookmark_is_at(&self->mark, first->pdata[0]);
}

static void ask(branch *self);
static void ask_for_wanted(branch *self);

/* Returns whether the source has been asked again. */
static bool take_batch(branch *self, const batch *batch)
{
    take_count(self, batch);
    if (self->purpose == ASKED_FOR_THE_PLACE) {
        g_autoptr(GPtrArray) around = peek(self, batch, self->asked.count);
        if (bookmark_find(&self->mark, self->asked, around))
            ask_for_wanted(self);
        else
            branch_fail(self, diag_new(DIAG_UNAVAILABLE, NULL,
                                       "its results have changed too much to go on with; search "
                                       "again from position 1"));
    } else if (may_have_moved(self, batch)) {
        self->report.changed = true;
        self->purpose = ASKED_FOR_THE_PLACE;
        self->asked = bookmark_surroundings(&self->mark, batch->hits);
        ask(self);
    } else {
        take_records(self, batch);
    }
    return self->fetching;
}

static void on_batch(void *context, const batch *batch)
{
    branch *self = context;
    stop_clock(self);
    source_tally *tally = breaker_tally(self->breaker);
    histogram_add(&tally->times, loop_now(self->loop) - self->began);
    tally->errors += batch->problem && !diag_is_about_query(batch->problem);
    /* A source may repeat what it was sent. */
    if (batch->problem) {
        secret_hide(&batch->problem->details, self->report.source->secrets, self->report.native);
        secret_hide(&batch->problem->reason, self->report.source->secrets, self->report.native);
    }
    breaker_note(self->breaker, batch->problem);
    if (batch->problem)
        branch_fail(self, diag_copy(batch->problem));
    else if (self->wanted.count == 0)
        self->terms = batch->terms ? g_array_ref(batch->terms) : NULL;
    else if (take_batch(self, batch))
        return;
    self->done(self->context, self);
}

static void time_out(branch *self)
{
    const source_settings *source = self->report.source;
    bool was_queued = self->cursor->is_queued;
    self->was_answering =
        self->report.counted && 2 * (loop_now(self->loop) - self->began) < self->timeout;
    branch_cancel(self);
    const char *what = was_queued            ? "no free session"
                       : self->was_answering ? "not all that was needed"
                                             : "no answer";
    branch_fail(self,
                diag_new(DIAG_UNAVAILABLE, NULL, "%s in %g s", what, (double)self->timeout / 1000));
    self->report.state = SOURCE_TIMEOUT;
    breaker_tally(self->breaker)->timeouts++;
    histogram_add(&breaker_tally(self->breaker)->times, loop_now(self->loop) - self->began);
    /* Our own queue, or a client's haste, says nothing about the source. */
    if (!was_queued && !self->was_answering && self->timeout == source->timeout)
        breaker_note(self->breaker, self->report.problem);
}

static void on_deadline(void *context)
{
    branch *self = context;
    if (self->report.state == SOURCE_SKIPPED) {
        breaker_tally(self->breaker)->skips++;
        stop_clock(self);
        g_clear_pointer(&self->arrived, g_ptr_array_unref);
    } else {
        time_out(self);
    }
    self->done(self->context, self);
}

/* Returns whether the source is to be asked. */
static bool start_clock(branch *self)
{
    const diag *fault = breaker_fault(self->breaker);
    diag_free(self->report.problem);
    self->report.problem = fault ? diag_copy(fault) : NULL;
    self->report.state = fault ? SOURCE_SKIPPED : SOURCE_OK;
    self->fetching = true;
    self->began = loop_now(self->loop);
    self->was_answering = false;
    self->cursor->deadline = MIN(self->began + self->allowance, self->cutoff);
    timer_start(self->deadline, fault ? 0 : self->cursor->deadline - self->began);
    return !fault;
}

static void ask(branch *self)
{
    if (start_clock(self))
        self->cursor->source->backend->fetch(self->cursor, self->asked.start, self->asked.count,
                                             on_batch, self);
}

/* A fetch that follows on takes the last record again, which shows whether anything has moved. */
static void ask_for_wanted(branch *self)
{
    bool follows = self->mark.position > 0 && self->wanted.start == self->mark.position + 1;
    self->purpose = follows ? ASKED_WITH_LAST_READ : ASKED_PLAINLY;
    self->asked = (span){bookmark_translate(&self->mark, self->wanted.start - follows),
                         self->wanted.count + follows};
    ask(self);
}

void branch_fetch(branch *branch, size_t start, size_t count)
{
    if (start == 1)
        branch->mark.shift = 0;
    branch->start = start;
    branch->wanted = (span){start, count};
    ask_for_wanted(branch);
}

void branch_fetch_more(branch *branch, size_t count)
{
    branch->wanted = (span){branch->start + branch->arrived->len, count};
    ask_for_wanted(branch);
}

void branch_scan(branch *branch, size_t before, size_t after)
{
    if (start_clock(branch))
        branch->cursor->source->backend->scan(branch->cursor, before, after, on_batch, branch);
}

void branch_cancel(branch *branch)
{
    if (!branch->fetching)
        return;
    stop_clock(branch);
    if (branch->report.state != SOURCE_SKIPPED)
        branch->cursor->source->backend->cancel(branch->cursor);
}

void branches_renew(GPtrArray *branches, milliseconds shorter)
{
    milliseconds longest = 0;
    for (guint i = 0; i < branches->len; i++) {
        branch *each = branches->pdata[i];
        milliseconds own = each->report.source->timeout;
        each->timeout = shorter > 0 ? MIN(own, shorter) : own;
        /* A fetch that is out keeps its deadline, and will be charged for all its time. */
        each->allowance = each->timeout + (each->fetching ? loop_now(each->loop) - each->began : 0);
        longest = MAX(longest, each->timeout);
    }
    for (guint i = 0; i < branches->len; i++) {
        branch *each = branches->pdata[i];
        each->grace = MAX(longest / GRACE_SHARE, LEAST_GRACE);
        each->cutoff = loop_now(each->loop) + longest + each->grace;
    }
}

void branches_excuse(GPtrArray *branches)
{
    for (guint i = 0; i < branches->len; i++) {
        branch *each = branches->pdata[i];
        each->cutoff = MAX(each->cutoff, loop_now(each->loop) + each->grace);
    }
}

GPtrArray *branch_take(branch *branch)
{
    GPtrArray *arrived = g_steal_pointer(&branch->arrived);
    g_autoptr(GHashTable) seen = branch->report.changed ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; seen && i < branch->seen->len; i++)
        g_hash_table_add(seen, GUINT_TO_POINTER(g_array_index(branch->seen, guint, i)));

    for (guint i = 0; i < arrived->len; i++) {
        guint hash = arrived->pdata[i] ? record_hash(arrived->pdata[i]) : 0;
        if (seen && g_hash_table_contains(seen, GUINT_TO_POINTER(hash)))
            g_clear_pointer(&arrived->pdata[i], free_record);
        else
            g_array_append_val(branch->seen, hash);
    }
    branch->taken += arrived->len;
    return arrived;
}

size_t branch_end(const branch *branch)
{
    return MAX((gssize)branch->report.reachable - branch->mark.shift, 0);
}

size_t branch_remaining(const branch *branch)
{
    size_t at_hand = branch->taken + (branch->arrived ? branch->arrived->len : 0);
    return MAX(branch_end(branch), at_hand) - branch->taken;
}

bool branch_has_more(const branch *branch)
{
    return branch->cursor && (!branch->report.counted || branch_remaining(branch) > 0);
}

branch *branch_new(loop *loop, breaker *breaker, const question *question, branch_fn *done,
                   void *context)
{
    source *asked = breaker_source(breaker);
    branch *self = g_new(branch, 1);
    *self = (branch){.report.source = asked->settings,
                     .seen = g_array_new(false, false, sizeof(guint)),
                     .breaker = breaker,
                     .loop = loop,
                     .deadline = timer_new(loop, on_deadline, self),
                     .done = done,
                     .context = context};
    self->cursor = asked->backend->translate(asked, question, &self->report.problem);
    self->report.state = self->cursor ? SOURCE_OK : SOURCE_UNSUPPORTED;
    self->report.native = self->cursor ? self->cursor->native : NULL;
    return self;
}

void branch_free(branch *branch)
{
    branch_cancel(branch);
    if (branch->cursor)
        branch->cursor->source->backend->release(branch->cursor);
    g_clear_pointer(&branch->arrived, g_ptr_array_unref);
    g_clear_pointer(&branch->terms, g_array_unref);
    g_array_unref(branch->seen);
    bookmark_clear(&branch->mark);
    timer_free(branch->deadline);
    diag_free(branch->report.problem);
    g_free(branch->report.first_fault);
    g_free(branch->frontier.text);
    g_free(branch);
}
