#include "gateway/ingest/export.h"

#include "backends/sql/store/store.h"
#include "base/log.h"

static bool export_row(db *store, const record_stream *stream)
{
    g_autoptr(GError) fault = NULL;
    record_original original = store_original(store);
    g_autoptr(record) found = record_read(&original, &fault);
    record_original_clear(&original);
    if (found && record_stream_write(stream, found, NULL, &fault))
        return true;
    const char *id = db_text(store, STORE_ORIGINAL_COLUMNS);
    log_line("the record with id \"%s\" is skipped: %s", id ? id : "", fault->message);
    return false;
}

bool export_store(const char *url, const record_stream *stream, size_t *skipped, GError **error)
{
    g_autoptr(db) store = store_open_to_read((db_address){.url = url}, error);
    if (!store)
        return false;
    record_stream_begin(stream);
    db_start(store, "SELECT " STORE_ORIGINAL ", own_id FROM records ORDER BY id", NULL, 0);
    while (!ferror(stream->file) && db_next(store))
        *skipped += !export_row(store, stream);
    if (!db_finish(store, error))
        return false;
    record_stream_end(stream);
    return true;
}
