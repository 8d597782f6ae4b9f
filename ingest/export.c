#include "ingest/export.h"

#include "base/error.h"
#include "base/io/log.h"
#include "db/sqlite_store.h"
#include "store/store.h"

typedef struct {
    const record_stream *stream;
    size_t *skipped;
    db *copy;
    gint64 listed;  /* the records that the store should have */
    GError *damage; /* which has kept it from telling that */
} exporter;

static record *read_row(db *store, GError **error)
{
    if (!store_original_is_intact(store)) {
        error_set(error, "the store is damaged, and its bytes are not those that were stored");
        return NULL;
    }
    record_original original = store_original(store);
    record *found = record_read(&original, error);
    record_original_clear(&original);
    return found;
}

static bool export_row(db *store, const record_stream *stream)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(record) found = read_row(store, &fault);
    if (found && record_stream_write(stream, found, NULL, &fault))
        return true;
    const char *id = db_text(store, STORE_ORIGINAL_COLUMNS);
    log_line("the record with id \"%s\" is skipped: %s", id ? id : "", fault->message);
    return false;
}

static bool export_rows(exporter *self, db *store, GError **error)
{
    gint64 found = 0;
    record_stream_begin(self->stream);
    db_start(store, "SELECT " STORE_ORIGINAL ", own_id FROM records ORDER BY id", NULL, 0);
    for (; !ferror(self->stream->file) && db_next(store); found++)
        *self->skipped += !export_row(store, self->stream);
    if (!db_finish(store, error))
        return false;
    record_stream_end(self->stream);
    return ferror(self->stream->file) || found >= self->listed ||
           db_damaged(store, error,
                      "only %" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT " records are there",
                      found, self->listed);
}

/* Reading `items` would lock it in PostgreSQL, where a store's first harvest must alter it. */
static bool count_listed(exporter *self, db *store, GError **error)
{
    return db_one_number(store, "SELECT count(*) FROM filing", &self->listed, error);
}

/* An open transaction keeps a load's changes out of an SQLite store's own file, and whoever takes
 * the export may be slow. So the records are copied first. */
static bool export_or_copy(void *context, db *store, GError **error)
{
    exporter *self = context;
    if (store_engine_of(store) != &store_in_sqlite)
        return count_listed(self, store, error) && export_rows(self, store, error);
    self->copy = db_sqlite_copy_table(store, "records", error);
    /* Damage elsewhere in the file must not keep the records from being saved. */
    if (!self->copy || count_listed(self, store, &self->damage) ||
        self->damage->code == ERROR_DAMAGED)
        return self->copy;
    g_clear_pointer(&self->copy, db_close);
    g_propagate_error(error, g_steal_pointer(&self->damage));
    return false;
}

bool export_store(const char *url, const record_stream *stream, size_t *skipped, GError **error)
{
    exporter self = {.stream = stream, .skipped = skipped};
    if (!store_read((db_address){.url = url}, (db_limit){0}, export_or_copy, &self, error))
        return false;
    g_autoptr(db) copy = self.copy;
    g_autoptr(GError) damage = self.damage;
    return (!copy || export_rows(&self, copy, error)) &&
           (!damage || error_fail(error, "records may be missing: %s", damage->message));
}
