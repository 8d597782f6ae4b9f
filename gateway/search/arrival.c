#include "gateway/search/arrival.h"

#include "records/charset_doubt.h"
#include "records/formats/record_file.h"
#include "records/marc/holding.h"

enum { OVERHEAD = sizeof(arrival) + 96 };

/* A parsed record is several times larger than its bytes. Keeping it saves parsing it again for its
 * round, so that is done while all that are kept in the process take no more than this. */
enum { MOST_KEPT = 16 * 1024 * 1024 };
static atomic_size_t all_kept;

struct batch_reader {
    batch batch;
    size_t max_record;
    bool doubts_charset;
    GPtrArray *arrivals;
    tasks *tasks;
    task *task;
    arrivals_fn *done;
    void *context;
};

record *arrival_open(arrival *item)
{
    if (!item->parsed && item->original.bytes)
        item->parsed = fetched_record_read(
            &(fetched_record){.original = item->original, .holdings = item->holdings}, NULL);
    return item->parsed;
}

void arrival_close(arrival *item)
{
    if (!item->parsed || item->kept)
        return;
    if (all_kept + arena_size(item->parsed->arena) > MOST_KEPT) {
        g_clear_pointer(&item->parsed, record_free);
        return;
    }
    item->kept = arena_size(item->parsed->arena);
    all_kept += item->kept;
}

static void free_arrival(void *data)
{
    arrival *item = data;
    all_kept -= item->kept;
    g_clear_pointer(&item->parsed, record_free);
    g_clear_pointer(&item->holdings, g_array_unref);
    record_original_clear(&item->original);
    g_free(item->fault);
    g_free(item);
}

GPtrArray *arrivals_new(void)
{
    return g_ptr_array_new_with_free_func(free_arrival);
}

size_t arrivals_size(const GPtrArray *arrivals)
{
    size_t size = 0;
    for (guint i = 0; arrivals && i < arrivals->len; i++) {
        const arrival *each = arrival_at(arrivals, i);
        size += OVERHEAD + (each->original.bytes ? g_bytes_get_size(each->original.bytes) : 0) +
                holdings_memory(each->holdings);
    }
    return size;
}

static arrival *read_fetched(const batch_reader *reader, const fetched_record *given)
{
    arrival *item = g_new0(arrival, 1);
    if (!given->fault && g_bytes_get_size(given->original.bytes) > reader->max_record) {
        item->fault = g_strdup_printf(RECORD_TOO_LONG, reader->max_record);
        return item;
    }
    g_autoptr(GError) error = NULL;
    item->parsed = fetched_record_read(given, &error);
    if (!item->parsed) {
        item->fault = g_strdup(error->message);
        return item;
    }
    charset_doubt doubt =
        reader->doubts_charset ? charset_doubt_of(item->parsed) : (charset_doubt){0};
    if (doubt.verdict == CHARSET_WRONG) {
        item->fault = g_strdup_printf("%s; " CHARSET_SETTING_ADVICE, doubt.why);
        g_clear_pointer(&item->parsed, record_free);
        return item;
    }
    item->is_doubted = doubt.why != NULL;
    item->key = record_key_of(item->parsed);
    item->is_outdated = given->is_outdated;
    item->original = record_original_copy(&item->parsed->original);
    item->holdings = given->holdings ? g_array_ref(given->holdings) : NULL;
    item->repairs = MAX(item->parsed->repairs, doubt.verdict == CHARSET_STRAY);
    arrival_close(item);
    return item;
}

static bool read_next(void *context)
{
    batch_reader *self = context;
    const GArray *records = self->batch.records;
    if (self->arrivals->len < records->len)
        g_ptr_array_add(self->arrivals, read_fetched(self, &g_array_index(records, fetched_record,
                                                                          self->arrivals->len)));
    return self->arrivals->len < records->len;
}

static void free_reader(void *context)
{
    batch_reader *self = context;
    g_clear_pointer(&self->arrivals, g_ptr_array_unref);
    batch_clear(&self->batch);
    g_free(self);
}

static void discard_reader(void *context)
{
    batch_reader *self = context;
    tasks_discard(self->tasks, self->batch.size, free_reader, self);
}

static void on_read(void *context)
{
    batch_reader *self = context;
    self->done(self->context, &self->batch, g_steal_pointer(&self->arrivals));
    discard_reader(self);
}

batch_reader *batch_reader_start(const cursor *from, const batch *batch, size_t max_record,
                                 arrivals_fn *done, void *context)
{
    batch_reader *self = g_new(batch_reader, 1);
    *self = (batch_reader){.batch = *batch,
                           .max_record = max_record,
                           .doubts_charset = from->source->backend->doubts_charset,
                           .arrivals = arrivals_new(),
                           .tasks = from->tasks,
                           .done = done,
                           .context = context};
    self->batch.terms = NULL;
    g_array_ref(self->batch.records);
    self->task =
        task_start(from->tasks, &(task_order){from->caller, batch->size, read_next, on_read, self});
    return self;
}

void batch_reader_cancel(batch_reader *reader)
{
    task_abandon(reader->task, discard_reader);
}

size_t batch_reader_size(const batch_reader *reader)
{
    return reader->batch.size;
}
