#include "gateway/search/fetching/received_record.h"

#include "records/charset_doubt.h"
#include "records/files/record_file.h"
#include "records/marc/holding.h"

enum { OVERHEAD = sizeof(received_record) + 96 };

/* A parsed record is several times larger than its bytes, but keeping it saves parsing it again
 * when its round is added to the list. So parsed records are kept for as long as all of them in the
 * process take no more than this. */
enum { MOST_KEPT = 16 * 1024 * 1024 };
static atomic_size_t all_kept;

struct batch_reader {
    batch batch;
    size_t max_record;
    bool doubts_charset;
    holding_rule *holding_map; /* a copy, since an abandoned task may outlast the config */
    marc_tags wanted;
    GPtrArray *records;
    tasks *tasks;
    task *task;
    batch_reader_fn *done;
    void *context;
};

record *received_record_open(received_record *item)
{
    if (!item->parsed && item->original.bytes)
        item->parsed = fetched_record_read(
            &(fetched_record){.original = item->original, .holdings = item->holdings}, NULL);
    return item->parsed;
}

void received_record_close(received_record *item)
{
    if (!item->parsed || item->kept_bytes)
        return;
    if (all_kept + arena_size(item->parsed->arena) > MOST_KEPT) {
        g_clear_pointer(&item->parsed, record_free);
        return;
    }
    item->kept_bytes = arena_size(item->parsed->arena);
    all_kept += item->kept_bytes;
}

static void free_record(void *data)
{
    received_record *item = data;
    all_kept -= item->kept_bytes;
    g_clear_pointer(&item->parsed, record_free);
    g_clear_pointer(&item->holdings, g_array_unref);
    record_original_clear(&item->original);
    g_free(item->fault);
    g_free(item);
}

GPtrArray *received_records_new(void)
{
    return g_ptr_array_new_with_free_func(free_record);
}

static size_t memory_of(const received_record *item)
{
    return OVERHEAD + (item->original.bytes ? g_bytes_get_size(item->original.bytes) : 0) +
           holdings_memory(item->holdings);
}

size_t received_records_size(const GPtrArray *records)
{
    size_t size = 0;
    for (guint i = 0; records && i < records->len; i++)
        size += memory_of(received_record_at(records, i));
    return size;
}

size_t received_records_largest(const GPtrArray *records)
{
    size_t largest = 0;
    for (guint i = 0; records && i < records->len; i++)
        largest = MAX(largest, memory_of(received_record_at(records, i)));
    return largest;
}

static received_record *read_fetched(const batch_reader *reader, const fetched_record *given)
{
    received_record *item = g_new0(received_record, 1);
    if (!given->fault && g_bytes_get_size(given->original.bytes) > reader->max_record) {
        item->fault = g_strdup_printf(RECORD_TOO_LONG, reader->max_record);
        return item;
    }
    g_autoptr(GError) error = NULL;
    item->is_excluded = given->is_excluded;
    item->parsed = fetched_record_read_part(given, &reader->wanted, &error);
    if (!item->parsed) {
        item->fault = g_strdup(error->message);
        return item;
    }
    charset_doubt doubt =
        reader->doubts_charset ? charset_doubt_of(item->parsed) : (charset_doubt){0};
    if (doubt.rating == CHARSET_WRONG) {
        item->fault = g_strdup_printf("%s; " CHARSET_SETTING_ADVICE, doubt.why);
        g_clear_pointer(&item->parsed, record_free);
        return item;
    }
    item->is_doubted = doubt.why != NULL;
    item->key = record_key_of(item->parsed, reader->holding_map);
    item->is_outdated = given->is_outdated;
    /* Another of the catalogue's searches may find it rightly, and it is then no repeat. */
    item->key.description ^= given->is_excluded;
    item->original = record_original_copy(&item->parsed->original);
    if (!given->holdings)
        record_add_holdings(item->parsed, reader->holding_map, &item->parsed->holdings);
    item->holdings = item->parsed->holdings ? g_array_ref(item->parsed->holdings) : NULL;
    if (reader->batch.has_overlaps)
        record_key_add_copies(&item->key, item->holdings);
    item->repairs = MAX(item->parsed->repairs, doubt.rating == CHARSET_STRAY);
    received_record_close(item);
    return item;
}

static bool read_next(void *context)
{
    batch_reader *self = context;
    const GArray *fetched = self->batch.records;
    if (self->records->len < fetched->len)
        g_ptr_array_add(self->records, read_fetched(self, &g_array_index(fetched, fetched_record,
                                                                         self->records->len)));
    return self->records->len < fetched->len;
}

static void free_reader(void *context)
{
    batch_reader *self = context;
    g_clear_pointer(&self->records, g_ptr_array_unref);
    batch_clear(&self->batch);
    g_free(self->holding_map);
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
    self->done(self->context, &self->batch, g_steal_pointer(&self->records));
    discard_reader(self);
}

batch_reader *batch_reader_start(const cursor *from, const batch *batch, size_t max_record,
                                 const marc_tags *wanted, batch_reader_fn *done, void *context)
{
    batch_reader *self = g_new(batch_reader, 1);
    *self = (batch_reader){.batch = *batch,
                           .max_record = max_record,
                           .doubts_charset = from->source->backend->doubts_charset,
                           .holding_map =
                               holding_map_copy(source_settings_in_force(from->source)->holdings),
                           .wanted = *wanted,
                           .records = received_records_new(),
                           .tasks = from->tasks,
                           .done = done,
                           .context = context};
    holding_map_add_tags(&self->wanted, self->holding_map);
    self->batch.terms = NULL;
    self->batch.clue = NULL;
    self->batch.statistics = NULL;
    g_array_ref(self->batch.records);
    self->task =
        task_start(from->tasks, &(task_spec){from->caller, batch->size, read_next, on_read, self});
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
