/* Opening a store, and its transactions. */
#include "base/error.h"
#include "base/timestamp.h"
#include "db/sqlite_file.h"
#include "store/cache.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/rebuild.h"
#include "store/schema.h"

#include <unistd.h>

static db_address with_access(db_address address, db_access access)
{
    address.access = access;
    address.application = &store_application;
    return address;
}

const char *store_label(const char *url)
{
    return db_sqlite_path(url) ? db_sqlite_path(url) : "PostgreSQL";
}

/* Any format counts, since the rules on who may read a store's tables hold for all. */
bool store_is_in(db *external)
{
    gint64 format = 0;
    return store_engine_of(external)->read_format(external, &format, NULL) && format != 0;
}

bool store_identity(store *store, gint64 *identity, GError **error)
{
    return db_one_number(store->db, "SELECT identity FROM about", identity, error);
}

bool store_read_state(store *store, store_state *state, GError **error)
{
    g_autofree char *select =
        g_strconcat("SELECT identity, last_change + coalesce((SELECT digest FROM records WHERE id ="
                    " (SELECT record FROM items WHERE change = last_change)), 0), ",
                    store_engine_of(store->db)->stamp, ", last_id FROM about", NULL);
    db_start(store->db, select, NULL, 0);
    *state = db_next(store->db) ? (store_state){db_number(store->db, 0), db_number(store->db, 1),
                                                db_number(store->db, 2), db_number(store->db, 3)}
                                : (store_state){0};
    return db_finish(store->db, error);
}

bool store_was_filled(store *store, bool *was_filled, GError **error)
{
    gint64 count;
    bool is_read = db_one_number(
        store->db,
        "SELECT last_id + (SELECT count(*) FROM harvests WHERE last_success > 0) FROM about",
        &count, error);
    *was_filled = count != 0;
    return is_read;
}

bool store_has_kind(store *store, record_kind kind, bool *has_any, GError **error)
{
    static const char *const selects[RECORD_KINDS] = {"SELECT 1 FROM kinds WHERE kind = 0 LIMIT 1",
                                                      "SELECT 1 FROM kinds WHERE kind = 1 LIMIT 1",
                                                      "SELECT 1 FROM kinds WHERE kind = 2 LIMIT 1"};
    G_STATIC_ASSERT(RECORD_KINDS == 3);
    return cached_has_row(store, selects[kind], has_any, error);
}

/* ---- Reading ---- */

bool store_read(db_address address, db_limit to_connect, db_limit to_read, store_read_fn *read,
                void *context, GError **error)
{
    enum { MOST_TRIES = 100 };
    address = with_access(address, DB_READ_STORE);
    g_autoptr(db) db = db_open(&address, to_connect, error);
    store self = {.db = db};
    for (int tries = 1; db; tries++) {
        g_autoptr(GError) fault = NULL;
        self.knows_of_texts = false;
        if (db_begin(db, to_read, &fault) && schema_check_known(&self, &fault) &&
            (!read || read(context, &self, &fault)))
            return true;
        if (fault->code != ERROR_TRY_AGAIN || tries == MOST_TRIES || !db_end(db)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            break;
        }
    }
    return false;
}

db_pool *store_pool_new(db_address address)
{
    return db_pool_new(with_access(address, DB_READ_STORE));
}

typedef struct {
    store_read_fn *read;
    void *context;
} pooled_read;

static bool read_connection(void *context, db *db, GError **error)
{
    const pooled_read *self = context;
    store handle = {.db = db};
    bool is_read = self->read(self->context, &handle, error);
    g_clear_pointer(&handle.cached, cached_state_unref);
    return is_read;
}

bool store_read_pooled(db_pool *pool, db_limit limit, store_read_fn *read, void *context,
                       GError **error)
{
    return db_pool_read(pool, limit, read_connection, &(pooled_read){read, context}, error);
}

/* ---- Writing ---- */

static bool read_counters(store *self, GError **error)
{
    db_start(self->db, "SELECT last_id, last_change FROM about", NULL, 0);
    if (db_next(self->db)) {
        self->last_id = db_number(self->db, 0);
        self->last_change = self->last_change_at_begin = db_number(self->db, 1);
    }
    return db_finish(self->db, error);
}

store *store_open_unindexed(db_address address, db_limit limit, bool *has_migrated, GError **error)
{
    address = with_access(address, DB_WRITE_STORE);
    db *db = db_open(&address, limit, error);
    if (!db)
        return NULL;
    db_set_cancel_flag(db, limit.cancelled);
    g_autoptr(store) self = g_new(store, 1);
    *self = (store){.db = db, .arena = arena_new(), .postings = postings_writer_new(db)};
    self->label = arena_strdup(self->arena, store_label(address.url));
    if (!store_engine_of(db)->begin_writing(db, error) ||
        !schema_migrate(self, has_migrated, error) || !read_counters(self, error))
        return NULL;
    self->last_id_at_opening = self->last_id;
    return g_steal_pointer(&self);
}

static store *open_to_write(db_address address, const local_indexes *indexes, bool must_rebuild,
                            db_limit limit, GError **error)
{
    bool has_migrated = false;
    g_autoptr(store) self = store_open_unindexed(address, limit, &has_migrated, error);
    return self && index_prepare(self, indexes, must_rebuild || has_migrated, error)
               ? g_steal_pointer(&self)
               : NULL;
}

store *store_open(db_address address, const local_indexes *indexes, db_limit limit, GError **error)
{
    return open_to_write(address, indexes, false, limit, error);
}

bool store_reindex(db_address address, const local_indexes *indexes, bool always, GError **error)
{
    g_autoptr(store) store = open_to_write(address, indexes, always, DB_NO_LIMIT, error);
    return store && store_commit(store, error) && store_finish(store, error);
}

void store_close(store *store)
{
    db_close(store->db);
    g_clear_pointer(&store->indexer, store_indexer_free);
    postings_writer_free(store->postings);
    key_filter_clear(&store->keys);
    arena_free(store->arena);
    g_free(store);
}

void store_use_small_cache(store *store)
{
    store->has_small_cache = store_engine_of(store->db) == &store_in_sqlite;
}

bool store_begin(store *store, GError **error)
{
    store->knows_of_texts = false;
    return store_engine_of(store->db)->begin_writing(store->db, error) &&
           (!store->has_small_cache || db_run(store->db, "PRAGMA cache_size = -8192", error)) &&
           read_counters(store, error) && index_follow_rebuild(store, error);
}

/* Dates the earlier commits, which every reader can see by now. If the clock has been set back,
 * they get the date of the commit before them, so that dates never fall. */
static bool date_commits(db *db, GError **error)
{
    gint64 latest;
    if (!db_one_number(db, "SELECT max(stamp) FROM commits", &latest, error))
        return false;
    gint64 now = timestamp_now();
    db_query(db, "UPDATE commits SET stamp = ?1 WHERE stamp IS NULL", DB_NUMBER(MAX(now, latest)));
    return db_finish(db, error);
}

/* `about` is written even if no record has changed, since that gives PostgreSQL's store a new
 * stamp. The new row of `commits` has no date yet. The next transaction gives it one. */
static bool note_commit(store *self, GError **error)
{
    db_query(self->db, "UPDATE about SET last_id = ?1, last_change = ?2", DB_NUMBER(self->last_id),
             DB_NUMBER(self->last_change));
    if (!db_finish(self->db, error))
        return false;
    if (self->last_change == self->last_change_at_begin)
        return true;
    db_query(self->db, "INSERT INTO commits(last_change) VALUES (?1)",
             DB_NUMBER(self->last_change));
    return db_finish(self->db, error);
}

bool store_commit(store *store, GError **error)
{
    key_filter_clear(&store->keys);
    return store_save_vocabulary(store, store->indexer, error) &&
           postings_finish(store->postings, error) && date_commits(store->db, error) &&
           note_commit(store, error) && db_run(store->db, "COMMIT", error);
}

bool store_finish(store *store, GError **error)
{
    const store_engine *engine = store_engine_of(store->db);
    /* This empty transaction dates the last commit. If it fails because another writer has come in
     * between, that writer will do it. */
    if (store_begin(store, NULL) && store_commit(store, NULL))
        engine->optimize(store->db,
                         store->is_rebuilt || store->last_id > 2 * store->last_id_at_opening);
    return !engine->checkpoint || engine->checkpoint(store->db, error);
}

bool store_is_replaced(const store *store)
{
    return store_engine_of(store->db) == &store_in_sqlite && db_sqlite_is_replaced(store->db);
}

/* ---- The lock on a harvest ---- */

/* The lock is held by the file, or if that is -1, by the connection. */
struct harvest_lock {
    db *db;
    int file;
};

harvest_lock *store_lock_harvest(db_address address, const char *key, db_limit limit,
                                 GError **error)
{
    address = with_access(address, DB_WRITE_STORE);
    g_autoptr(harvest_lock) self = g_new(harvest_lock, 1);
    *self = (harvest_lock){db_open(&address, limit, error), -1};
    bool is_taken = false;
    if (!self->db || !store_engine_of(self->db)->try_lock(self->db, address.url, g_str_hash(key),
                                                          &self->file, &is_taken, error))
        return NULL;
    if (!is_taken) {
        g_set_error(error, SRUGATE_ERROR, ERROR_LOCKED, "another harvest of it is under way");
        return NULL;
    }
    /* SQLite could not remove its write-ahead log while a second connection was open. */
    if (self->file >= 0)
        g_clear_pointer(&self->db, db_close);
    return g_steal_pointer(&self);
}

void store_unlock_harvest(harvest_lock *lock)
{
    g_clear_pointer(&lock->db, db_close);
    if (lock->file >= 0)
        close(lock->file);
    g_free(lock);
}
