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

static record *read_delivery(branch *self, const delivery *item, size_t position)
{
    source_report *report = &self->report;
    g_autoptr(GError) fault = NULL;
    record *found = NULL;
    if (!item->fault && g_bytes_get_size(item->original.bytes) <= report->source->max_record)
        found = record_read(&item->original, &fault);
    if (found && item->holdings)
        found->holdings = g_array_ref(item->holdings);
    if (position <= self->furthest)
        return found;

    self->furthest = position;
    report->fetched++;
    report->repairs += found ? found->repairs : 0;
    if (!found && report->skipped++ == 0) {
        g_autofree char *too_long = g_strdup_printf(RECORD_TOO_LONG, report->source->max_record);
        const char *cause = item->fault ? item->fault : fault ? fault->message : too_long;
        report->first_fault = g_strdup_printf("record %zu: %s", position, cause);
    }
    return found;
}

static void take_count(branch *self, const batch *batch)
{
    source_report *report = &self->report;

    if (self->taken == 0)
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
    self->arrived = g_ptr_array_new_full(deliveries->len, free_record);
    for (guint i = 0; i < deliveries->len; i++)
        g_ptr_array_add(self->arrived, read_delivery(self, &g_array_index(deliveries, delivery, i),
                                                     self->start + i));

    if (report->hits > 0 && report->reachable == 0)
        branch_fail(self, diag_new(DIAG_SYSTEM, NULL, "it counts %zu hits and gives no records",
                                   report->hits));
    else if (report->skipped > 0 && report->skipped == self->furthest &&
             self->furthest >= MIN(report->reachable, PATIENCE))
        branch_fail(self, diag_new(DIAG_SYSTEM, NULL, "its records cannot be read, as with %s",
                                   report->first_fault));
}

/* Where records have gone from a source, those after them have moved to positions that were read.
 */
static bool steps_back(branch *self, size_t earlier_hits)
{
    size_t lost = earlier_hits - MIN(earlier_hits, self->report.hits);
    if (lost == 0 || self->taken == 0 || self->start != self->taken + 1)
        return false;
    self->taken -= MIN(lost, self->taken - 1);
    branch_fetch(self, self->taken + 1, self->count);
    return true;
}

static void on_batch(void *context, const batch *batch)
{
    branch *self = context;
    stop_clock(self);
    breaker_note(self->breaker, batch->problem);
    size_t earlier_hits = self->report.hits;
    if (batch->problem) {
        branch_fail(self, diag_copy(batch->problem));
    } else if (self->count == 0) {
        self->terms = batch->terms ? g_array_ref(batch->terms) : NULL;
    } else {
        take_count(self, batch);
        if (steps_back(self, earlier_hits))
            return;
        take_records(self, batch);
    }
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
    /* Our own queue, or a client's haste, says nothing about the source. */
    if (!was_queued && !self->was_answering && self->timeout == source->timeout)
        breaker_note(self->breaker, self->report.problem);
}

static void on_deadline(void *context)
{
    branch *self = context;
    if (self->report.state == SOURCE_SKIPPED)
        stop_clock(self);
    else
        time_out(self);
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

void branch_fetch(branch *branch, size_t start, size_t count)
{
    branch->start = start;
    branch->count = count;
    if (start_clock(branch))
        branch->cursor->source->backend->fetch(branch->cursor, start, count, on_batch, branch);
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
        each->cutoff = loop_now(each->loop) + longest + MAX(longest / GRACE_SHARE, LEAST_GRACE);
    }
}

static guint hash_of(record *found)
{
    const char *id = record_id(found);
    return id ? g_str_hash(id) : g_bytes_hash(found->original.bytes);
}

GPtrArray *branch_take(branch *branch)
{
    GPtrArray *arrived = g_steal_pointer(&branch->arrived);
    g_autoptr(GHashTable) seen = branch->report.changed ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; seen && i < branch->seen->len; i++)
        g_hash_table_add(seen, GUINT_TO_POINTER(g_array_index(branch->seen, guint, i)));

    for (guint i = 0; i < arrived->len; i++) {
        guint hash = arrived->pdata[i] ? hash_of(arrived->pdata[i]) : 0;
        bool is_repeat = seen && g_hash_table_contains(seen, GUINT_TO_POINTER(hash));
        /* It may not give more than it counted, since that count has been announced. */
        if (is_repeat || branch->given == branch->first_hits) {
            g_clear_pointer(&arrived->pdata[i], free_record);
        } else {
            g_array_append_val(branch->seen, hash);
            branch->given++;
        }
    }
    branch->taken += arrived->len;
    return arrived;
}

size_t branch_remaining(const branch *branch)
{
    size_t at_hand = branch->taken + (branch->arrived ? branch->arrived->len : 0);
    return MIN(MAX(branch->report.reachable, at_hand) - branch->taken,
               branch->first_hits - branch->given);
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
    timer_free(branch->deadline);
    diag_free(branch->report.problem);
    g_free(branch->report.first_fault);
    g_free(branch->frontier.text);
    g_free(branch);
}
