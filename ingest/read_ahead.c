/* The reading thread fills a buffer and passes it on, and the caller passes it back when it has
 * stored the records. There are only a few buffers, which bounds the memory. */
#include "ingest/read_ahead.h"

#include "base/for_each.h"

#include <stdatomic.h>

enum { BUFFERS = 8, BUFFER_RECORDS = 64, BUFFER_BYTES = 512 * 1024 };

typedef struct {
    prepared_record records[BUFFER_RECORDS];
    size_t count;
    size_t bytes;
    store_indexer *indexer; /* It is set if its words are to be saved after these records. */
    bool is_last;
} record_buffer;

typedef struct {
    GAsyncQueue *full;
    GAsyncQueue *used;
    atomic_bool is_stopped;
    /* Only the reading thread uses the remaining fields, until it has ended. */
    const store *store;
    const store_loader *loader;
    input_file *file;
    record_sink how;
    record_buffer *filling;
    store_indexer *indexer;
    GError *error;
} read_ahead_state;

static record_buffer *emptied(record_buffer *used)
{
    FOR_EACH_IN (prepared_record, each, used->records, used->count) {
        g_clear_pointer(&each->record, record_free);
        g_free(each->fault);
        record_original_clear(&each->unread);
    }
    used->count = used->bytes = 0;
    return used;
}

static void add(read_ahead_state *self, prepared_record next, GBytes *bytes)
{
    record_buffer *filling = self->filling;
    filling->records[filling->count++] = next;
    filling->bytes += bytes ? g_bytes_get_size(bytes) : 0;
    if (filling->count < BUFFER_RECORDS && filling->bytes < BUFFER_BYTES)
        return;
    if (store_indexer_is_full(self->indexer)) {
        filling->indexer = self->indexer;
        self->indexer = store_indexer_new(self->store);
    }
    g_async_queue_push(self->full, filling);
    self->filling = emptied(g_async_queue_pop(self->used));
}

static bool prepare(void *context, record *record, const file_position *position, const char *fault)
{
    read_ahead_state *self = context;
    add(self,
        (prepared_record){.position = *position,
                          .record = record,
                          .indexed = record ? store_index_record(self->indexer, record) : NULL,
                          .fault = g_strdup(fault)},
        record ? record->original.bytes : NULL);
    return !self->is_stopped;
}

static bool pass_unread(void *context, const record_original *original,
                        const file_position *position)
{
    read_ahead_state *self = context;
    gint64 digest;
    if (self->is_stopped || !store_may_have(self->loader, original, &digest))
        return false;
    add(self,
        (prepared_record){
            .position = *position, .unread = record_original_copy(original), .digest = digest},
        original->bytes);
    return true;
}

static void *read_all(void *context)
{
    read_ahead_state *self = context;
    self->filling = g_async_queue_pop(self->used);
    self->indexer = store_indexer_new(self->store);
    record_file_read(self->file, &self->how, &self->error);
    self->filling->indexer = self->indexer;
    self->filling->is_last = true;
    g_async_queue_push(self->full, self->filling);
    return NULL;
}

static bool give_to_sink(const record_buffer *full, const prepared_sink *sink)
{
    for (size_t i = 0; i < full->count; i++)
        if (!sink->take_record(sink->context, &full->records[i]))
            return false;
    return !full->indexer || sink->take_vocabulary(sink->context, full->indexer);
}

bool read_ahead(const store *store, const store_loader *loader, input_file *file, record_sink how,
                const prepared_sink *sink, GError **error)
{
    g_autoptr(GAsyncQueue) full = g_async_queue_new();
    g_autoptr(GAsyncQueue) used = g_async_queue_new();
    g_autofree record_buffer *buffers = g_new0(record_buffer, BUFFERS);
    for (size_t i = 0; i < BUFFERS; i++)
        g_async_queue_push(used, &buffers[i]);
    read_ahead_state self = {
        .full = full, .used = used, .store = store, .loader = loader, .file = file, .how = how};
    self.how.take = prepare;
    self.how.take_unread = pass_unread;
    self.how.context = &self;

    GThread *thread = g_thread_new("reader", read_all, &self);
    for (bool has_ended = false; !has_ended;) {
        record_buffer *next = g_async_queue_pop(full);
        self.is_stopped = self.is_stopped || !give_to_sink(next, sink);
        has_ended = next->is_last;
        g_clear_pointer(&next->indexer, store_indexer_free);
        g_async_queue_push(used, next);
    }
    g_thread_join(thread);

    for (size_t i = 0; i < BUFFERS; i++)
        emptied(&buffers[i]);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
