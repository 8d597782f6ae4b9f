/* A store is srugate's own database of records, in SQLite or PostgreSQL. No other folder knows its
 * tables, and docs/store.md describes the format. This header opens it. The other public headers
 * each have one job: searching.h, loading.h, harvesting.h, crawling.h, describing.h, publishing.h
 * and maintenance.h. What follows holds for all of them.
 *
 * A store keeps two things for each work. The record has the bytes and the index, is known by its
 * number, and goes when it is deleted. The item is what OAI-PMH publishes: it has a name for good,
 * and stays as a notice of the deletion.
 *
 * Every call blocks, and a handle is for one thread at a time. A function that can fail returns
 * false or NULL. One that takes an arena puts the texts of its result there; the caller frees any
 * array. Callbacks are called at once, before the function returns. Times are seconds since 1970.
 */
#pragma once

#include "cql/sql/condition.h"
#include "db/pool.h"
#include "records/record.h"

typedef struct store store;

/* ---- Opening and transactions ----
 *
 * These functions ignore the `access` of an address. */

/* The handle lasts until it returns. It may be called again, in a new transaction, if a writer has
 * come in between. It must not wait for anybody, since the end of a load may be waiting for it. */
typedef bool store_read_fn(void *context, store *store, GError **error);

/* Connects, and calls `read`, unless that is NULL, in a transaction that only reads. The store may
 * be of an earlier format, so `read` must call store_check_format() before it uses the index or the
 * settings. */
bool store_read(db_address address, db_limit to_connect, db_limit to_read, store_read_fn *read,
                void *context, GError **error);

/* Makes a pool of connections for store_read_pooled(). It connects only when it is used. */
db_pool *store_pool_new(db_address address);

/* Calls `read` in a transaction on one of the pool's connections. It leaves store_check_format() to
 * `read`, which can skip that when it only goes on with an earlier search. */
bool store_read_pooled(db_pool *pool, db_limit limit, store_read_fn *read, void *context,
                       GError **error);

/* Fails unless the store has the current format: with ERROR_GONE if there is no store yet, and with
 * ERROR_OLD_FORMAT if opening it to write would upgrade it. */
bool store_check_format(store *store, GError **error);

/* Opens a store for writing, and begins the first transaction, in which it is created or migrated
 * if need be. If `indexes` is neither NULL nor what the store has, it is indexed anew with those.
 * A writer goes like this, and after any failure can only close the store:
 *
 *     store_open(), changes, store_commit(),
 *     store_begin(), more changes, store_commit(),
 *     store_finish(), store_close() */
store *store_open(db_address address, const local_indexes *indexes, db_limit limit, GError **error);
bool store_begin(store *store, GError **error);
bool store_commit(store *store, GError **error);

/* For a writer that runs for long and commits often. From its next transaction on, SQLite keeps a
 * quarter of the usual number of pages in memory. */
void store_use_small_cache(store *store);

/* Dates the last commit, tidies the index, and brings everything into the store's own file. Report
 * success to the user only if this succeeds. */
bool store_finish(store *store, GError **error);

/* Opens the store to write, and finishes. With `always`, it rebuilds the index in any case. */
bool store_reindex(db_address address, const local_indexes *indexes, bool always, GError **error);

/* Undoes whatever has not been committed. */
void store_close(store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store, store_close)

/* Whether another file has taken the open store's place. This may be asked after a failure. */
bool store_is_replaced(const store *store);

/* A random number, given at creation, that tells a store from one that is later put in its place.
 */
bool store_identity(store *store, gint64 *identity, GError **error);

typedef struct {
    gint64 identity;
    gint64 version; /* It is different after any change to the records. */
    gint64 stamp;   /* It tells apart two copies of one store, once either has been written to. */
    gint64 last_id; /* No record has a higher number. */
} store_state;

bool store_read_state(store *store, store_state *state, GError **error);

static inline bool store_states_equal(const store_state *a, const store_state *b)
{
    return a->identity == b->identity && a->version == b->version && a->stamp == b->stamp;
}

/* Whether the store has ever had a record or a successful harvest. */
bool store_was_filled(store *store, bool *was_filled, GError **error);

bool store_has_kind(store *store, record_kind kind, bool *has_any, GError **error);

/* The indexes that it was last built with. */
const local_indexes *store_local_indexes(store *store, arena *arena, GError **error);

/* What to call a store in a message, since its address may hold a password. */
const char *store_label(const char *url);

/* Whether a database that was opened as somebody else's turns out to hold a store. */
bool store_is_in(db *external);

/* Whether a store has an SQL table of that name, which is given without a schema. */
bool store_has_table_named(const char *name);

/* Whoever keeps tables of their own in an SQLite file that may also be a store puts this in the
 * address, so that the store's write-ahead log is treated as the store itself would. */
extern const struct sqlite_application store_application;
