#include "gateway/ingest/export.h"

#include "backends/sql/store.h"
#include "base/log.h"

static bool export_row(sqlite3_stmt *row, const record_stream *stream)
{
    g_autoptr(GError) fault = NULL;
    record_original original = store_original(row);
    g_autoptr(record) found = record_read(&original, &fault);
    record_original_clear(&original);
    if (found && record_stream_write(stream, found, NULL, &fault))
        return true;
    const char *id = (const char *)sqlite3_column_text(row, STORE_ORIGINAL_COLUMNS);
    log_line("the record with id \"%s\" is skipped: %s", id ? id : "", fault->message);
    return false;
}

bool export_store(const char *path, const record_stream *stream, size_t *skipped, GError **error)
{
    g_autoptr(sqlite3) db = store_open_to_read(path, error);
    if (!db)
        return false;
    g_autoptr(sqlite3_stmt) row =
        store_prepare(db, "SELECT " STORE_ORIGINAL ", own_id FROM records ORDER BY id", error);
    if (!row)
        return false;

    record_stream_begin(stream);
    while (!ferror(stream->file) && sqlite3_step(row) == SQLITE_ROW)
        *skipped += !export_row(row, stream);
    if (!store_finish(row, error))
        return false;
    record_stream_end(stream);
    return true;
}
