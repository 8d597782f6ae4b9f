/* A few trays go round between the two threads, which bounds the memory. */
#include "ingest/read_ahead.h"

#include <stdatomic.h>

enum { TRAYS = 4, TRAY_RECORDS = 64, TRAY_BYTES = 512 * 1024 };

typedef struct {
    prepared_record records[TRAY_RECORDS];
    size_t count;
    size_t bytes;
    vocabulary *filled; /* or NULL */
    bool is_last;
} tray;

typedef struct {
    GAsyncQueue *full;
    GAsyncQueue *used;
    atomic_bool is_stopped;
    /* These are the reading thread's. */
    input_file *file;
    record_sink how;
    tray *tray;
    record_words words;
    vocabulary *vocabulary;
    GError *error;
} relay;

static tray *emptied(tray *used)
{
    for (prepared_record *each = used->records; each < used->records + used->count; each++) {
        g_clear_pointer(&each->entry.record, record_free);
        g_free(each->fault);
    }
    used->count = used->bytes = 0;
    return used;
}

static bool prepare(void *context, record *record, const file_place *place, const char *fault)
{
    relay *self = context;
    tray *filling = self->tray;
    filling->records[filling->count++] = (prepared_record){
        *place, g_strdup(fault),
        record ? store_entry_of(record, &self->words, self->vocabulary) : (store_entry){0}};
    filling->bytes += record ? g_bytes_get_size(record->original.bytes) : 0;
    if (filling->count < TRAY_RECORDS && filling->bytes < TRAY_BYTES)
        return true;
    if (vocabulary_is_full(self->vocabulary)) {
        filling->filled = self->vocabulary;
        self->vocabulary = vocabulary_new();
    }
    g_async_queue_push(self->full, filling);
    self->tray = emptied(g_async_queue_pop(self->used));
    return !self->is_stopped;
}

static void *read_all(void *context)
{
    relay *self = context;
    self->tray = g_async_queue_pop(self->used);
    self->words = words_new();
    self->vocabulary = vocabulary_new();
    record_file_read(self->file, &self->how, &self->error);
    words_free(&self->words);
    self->tray->filled = self->vocabulary;
    self->tray->is_last = true;
    g_async_queue_push(self->full, self->tray);
    return NULL;
}

static bool serve(const tray *full, const prepared_sink *sink)
{
    for (size_t i = 0; i < full->count; i++)
        if (!sink->take(sink->context, &full->records[i]))
            return false;
    return !full->filled || sink->take_vocabulary(sink->context, full->filled);
}

bool read_ahead(input_file *file, record_sink how, const prepared_sink *sink, GError **error)
{
    g_autoptr(GAsyncQueue) full = g_async_queue_new();
    g_autoptr(GAsyncQueue) used = g_async_queue_new();
    g_autofree tray *trays = g_new0(tray, TRAYS);
    for (size_t i = 0; i < TRAYS; i++)
        g_async_queue_push(used, &trays[i]);
    relay self = {.full = full, .used = used, .file = file, .how = how};
    self.how.take = prepare;
    self.how.context = &self;

    GThread *reader = g_thread_new("reader", read_all, &self);
    for (bool has_ended = false; !has_ended;) {
        tray *next = g_async_queue_pop(full);
        self.is_stopped = self.is_stopped || !serve(next, sink);
        has_ended = next->is_last;
        g_clear_pointer(&next->filled, vocabulary_free);
        g_async_queue_push(used, next);
    }
    g_thread_join(reader);

    for (size_t i = 0; i < TRAYS; i++)
        emptied(&trays[i]);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
