#include "backends/catalogue/screening.h"

enum { MOST_CHECKED = 20 };

/* Preparing the tests for one word takes about as long as reading this many bytes. */
enum { WORK_OF_WORD = 8 * 1024 };

struct screening {
    screening_spec spec;
    batch batch;
    guint next;
    record_filter *filter;
    screening_result result;
    tasks *tasks;
    task *task;
    screening_fn *done;
    void *context;
};

/* A record that cannot be read is left for the gateway to report. */
static void screen_record(screening *self, fetched_record *item, bool checks)
{
    bool is_readable =
        !item->fault && g_bytes_get_size(item->original.bytes) <= self->spec.max_record;
    g_autoptr(record) found = is_readable ? fetched_record_read(item, NULL) : NULL;
    if (!found || record_kind_of(found) != KIND_BIBLIOGRAPHIC)
        return;
    record_filter_take(self->filter, found);
    item->is_excluded = self->spec.filter && !record_filter_finds(self->filter, self->spec.filter);
    if (!checks)
        return;
    answer_check_add(self->result.check, found, self->filter);
    catalogue_sample_improve(&self->result.sample, found);
}

static bool screen_next(void *context)
{
    screening *self = context;
    bool checks = self->spec.checks && self->next < MOST_CHECKED;
    if (self->next == self->batch.records->len || !(checks || self->spec.filter))
        return false;
    if (checks && !self->result.check)
        self->result.check = answer_check_new(self->spec.sent->root);
    screen_record(self, &g_array_index(self->batch.records, fetched_record, self->next), checks);
    self->next++;
    return true;
}

static void free_screening(void *context)
{
    screening *self = context;
    g_clear_pointer(&self->result.check, answer_check_free);
    record_filter_free(self->filter);
    cql_query_unref(self->spec.sent);
    batch_discard(&self->batch, self->tasks);
    g_free(self);
}

static void on_screened(void *context)
{
    screening *self = context;
    g_autoptr(GError) error = NULL;
    if (self->spec.filter && !record_filter_has_worked(self->filter, &error))
        self->batch.problem = diag_new(DIAG_TOO_MANY_MASKS, NULL, "%s", error->message);
    self->done(self->context, &self->result);
    free_screening(self);
}

screening *screening_start(const cursor *owner, screening_spec spec, const batch *batch,
                           screening_fn *done, void *context)
{
    screening *self = g_new(screening, 1);
    *self = (screening){.spec = spec,
                        .batch = {.records = g_array_ref(batch->records), .size = batch->size},
                        .filter = record_filter_new(false, spec.holdings),
                        .result = {&self->batch, .sample = spec.sample},
                        .tasks = owner->tasks,
                        .done = done,
                        .context = context};
    cql_query_ref(spec.sent);
    size_t work = batch->size + WORK_OF_WORD * cql_count_words(spec.sent->root);
    self->task =
        task_start(owner->tasks, &(task_spec){owner->caller, work, screen_next, on_screened, self});
    return self;
}

void screening_cancel(screening *screening)
{
    task_abandon(screening->task, free_screening);
}
