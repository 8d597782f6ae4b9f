/* Writing all of a store's records to a file. It saves what it can from a damaged store. */
#include "base/error.h"
#include "base/io/log.h"
#include "db/sqlite_file.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/maintenance.h"
#include "store/record_rows.h"

typedef struct {
    const record_stream *stream;
    size_t *skipped;
    db *copy;
    gint64 expected; /* How many records the store should have. */
    GError *damage;  /* Any damage that has kept it from counting them. */
} exporter;

/* Unlike record_in_row() alone, this lets the statement go on after a damaged record. */
static record *read_intact_record(db *db, GError **error)
{
    if (!original_is_intact(db)) {
        error_set(error, "the store is damaged, and its bytes are not those that were stored");
        return NULL;
    }
    return record_in_row(db, error);
}

static bool export_row(db *db, const record_stream *stream)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(record) found = read_intact_record(db, &fault);
    if (found && record_stream_write(stream, found, NULL, &fault))
        return true;
    const char *id = db_text(db, ORIGINAL_COLUMN_COUNT);
    log_line("the record with id \"%s\" is skipped: %s", id ? id : "", fault->message);
    return false;
}

static bool export_rows(exporter *self, db *db, GError **error)
{
    gint64 found = 0;
    record_stream_begin(self->stream);
    db_start(db, "SELECT " ORIGINAL_COLUMNS ", own_id FROM records ORDER BY id", NULL, 0);
    for (; !ferror(self->stream->file) && db_next(db); found++)
        *self->skipped += !export_row(db, self->stream);
    if (!db_finish(db, error))
        return false;
    record_stream_end(self->stream);
    return ferror(self->stream->file) || found >= self->expected ||
           db_damaged(db, error,
                      "only %" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT " records are there",
                      found, self->expected);
}

static bool count_expected(exporter *self, db *db, GError **error)
{
    return db_one_number(db, "SELECT count(*) FROM filing", &self->expected, error);
}

/* While a transaction is open on an SQLite store, a load cannot finish, and whoever reads the
 * export may be slow. So the records are first copied to a temporary file. */
static bool export_or_copy(void *context, store *store, GError **error)
{
    db *db = store->db;
    exporter *self = context;
    if (store_engine_of(db) != &store_in_sqlite)
        return count_expected(self, db, error) && export_rows(self, db, error);
    self->copy = db_sqlite_copy_table(db, "records", error);
    /* Damage elsewhere in the file must not keep the records from being saved. */
    if (!self->copy || count_expected(self, db, &self->damage) ||
        self->damage->code == ERROR_DAMAGED)
        return self->copy;
    g_clear_pointer(&self->copy, db_close);
    g_propagate_error(error, g_steal_pointer(&self->damage));
    return false;
}

bool store_export(const char *url, const record_stream *stream, size_t *skipped, GError **error)
{
    exporter self = {.stream = stream, .skipped = skipped};
    if (!store_read((db_address){.url = url}, DB_NO_LIMIT, DB_NO_LIMIT, export_or_copy, &self,
                    error))
        return false;
    g_autoptr(db) copy = self.copy;
    g_autoptr(GError) damage = self.damage;
    return (!copy || export_rows(&self, copy, error)) &&
           (!damage || error_fail(error, "records may be missing: %s", damage->message));
}
