#include "gateway/search/branch.h"

#include "records/record_file.h"

/* A source whose first records are all unreadable has failed, however many more it has. */
enum { PATIENCE = 100 };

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

static void fail(branch *self, source_state state, diag *problem)
{
    self->report.state = state;
    self->report.problem = problem;
    g_clear_pointer(&self->arrived, g_ptr_array_unref);
}

static record *read_delivery(branch *self, const delivery *item, size_t position)
{
    source_report *report = &self->report;
    g_autoptr(GError) fault = NULL;
    record *found = NULL;
    if (!item->fault && g_bytes_get_size(item->original.bytes) <= report->source->max_record)
        found = record_read(&item->original, &fault);
    if (position <= self->furthest)
        return found;

    self->furthest = position;
    report->repairs += found ? found->repairs : 0;
    if (!found && report->skipped++ == 0) {
        g_autofree char *too_long = g_strdup_printf(RECORD_TOO_LONG, report->source->max_record);
        report->first_fault = g_strdup_printf("record %zu: %s", position,
                                              item->fault ? item->fault
                                              : fault     ? fault->message
                                                          : too_long);
    }
    return found;
}

static void take_batch(branch *self, const batch *batch)
{
    source_report *report = &self->report;
    bool was_cut = report->reachable < report->hits;
    report->counted = true;
    report->hits = batch->hits;
    report->partial = batch->partial;
    report->reachable = was_cut ? MIN(report->reachable, batch->hits) : batch->hits;
    if (batch->deliveries->len < self->count)
        report->reachable = MIN(report->reachable, self->start - 1 + batch->deliveries->len);

    self->arrived = g_ptr_array_new_full(batch->deliveries->len, free_record);
    for (guint i = 0; i < batch->deliveries->len; i++)
        g_ptr_array_add(
            self->arrived,
            read_delivery(self, &g_array_index(batch->deliveries, delivery, i), self->start + i));

    if (report->hits > 0 && report->reachable == 0)
        fail(self, SOURCE_ERROR,
             diag_new(DIAG_SYSTEM, NULL, "it counts %zu hits and gives no records", report->hits));
    else if (report->skipped > 0 && report->skipped == self->furthest &&
             self->furthest >= MIN(report->reachable, PATIENCE))
        fail(self, SOURCE_ERROR,
             diag_new(DIAG_SYSTEM, NULL, "its records cannot be read, as with %s",
                      report->first_fault));
}

static void on_batch(void *context, const batch *batch)
{
    branch *self = context;
    stop_clock(self);
    if (batch->problem)
        fail(self, diag_is_about_query(batch->problem) ? SOURCE_UNSUPPORTED : SOURCE_ERROR,
             diag_copy(batch->problem));
    else
        take_batch(self, batch);
    self->done(self->context, self);
}

static void on_deadline(void *context)
{
    branch *self = context;
    branch_cancel(self);
    fail(self, SOURCE_TIMEOUT,
         diag_new(DIAG_UNAVAILABLE, NULL, "no answer in %g s",
                  (double)self->report.source->timeout / 1000));
    self->done(self->context, self);
}

branch *branch_new(loop *loop, source *source, const cql_query *query, branch_fn *done,
                   void *context)
{
    branch *self = g_new(branch, 1);
    *self = (branch){.report.source = source->settings,
                     .loop = loop,
                     .deadline = timer_new(loop, on_deadline, self),
                     .done = done,
                     .context = context};
    self->cursor = source->backend->translate(source, query, &self->report.problem);
    self->report.state = self->cursor ? SOURCE_OK : SOURCE_UNSUPPORTED;
    return self;
}

void branch_free(branch *branch)
{
    branch_cancel(branch);
    if (branch->cursor)
        branch->cursor->source->backend->release(branch->cursor);
    g_clear_pointer(&branch->arrived, g_ptr_array_unref);
    timer_free(branch->deadline);
    diag_free(branch->report.problem);
    g_free(branch->report.first_fault);
    g_free(branch);
}

void branch_renew(branch *branch)
{
    /* A fetch that is out keeps its deadline, and will be charged for all its time. */
    milliseconds running = branch->fetching ? loop_now(branch->loop) - branch->began : 0;
    branch->allowance = branch->report.source->timeout + running;
}

void branch_fetch(branch *branch, size_t start, size_t count)
{
    g_clear_pointer(&branch->report.problem, diag_free);
    branch->report.state = SOURCE_OK;
    branch->start = start;
    branch->count = count;
    branch->fetching = true;
    branch->began = loop_now(branch->loop);
    timer_start(branch->deadline, branch->allowance);
    branch->cursor->source->backend->fetch(branch->cursor, start, count, on_batch, branch);
}

void branch_cancel(branch *branch)
{
    if (!branch->fetching)
        return;
    stop_clock(branch);
    branch->cursor->source->backend->cancel(branch->cursor);
}

bool branch_has_more(const branch *branch)
{
    return branch->cursor && (!branch->report.counted || branch->taken < branch->report.reachable);
}
