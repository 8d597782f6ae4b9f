/* A store: srugate's own database of records, in SQLite or PostgreSQL. docs/store.md gives its
 * format. */
#pragma once

#include "db/db.h"
#include "records/record.h"

enum { STORE_FORMAT = 1 };
#define STORE_PAGE 16384 /* bytes, in SQLite */

/* The test that finds rows by their tokens, with %s for the query; and the words of that query. */
typedef struct {
    const char *test;
    const char *both;
    const char *either;
    const char *prefix; /* follows a token */
} token_search;

/* What differs between the two. */
typedef struct {
    /* Gives the format's number, or 0 where there is no store yet. */
    bool (*read_format)(db *db, gint64 *format, GError **error);
    /* Begins a transaction that keeps other writers out. */
    bool (*lock)(db *db, GError **error);
    bool (*create)(db *db, GError **error);
    /* After the last commit. It may fail. Work in proportion to the whole store is done only if it
     * `has_doubled`. */
    void (*tidy)(db *db, bool has_doubled);
    /* Where commits may lie outside the store's own file, or else NULL: brings them into it. */
    bool (*checkpoint)(db *db, GError **error);
    /* Takes a lock of that number for as long as the connection and `*file` are open, or fails at
     * once. `*file` is -1 where there is none. */
    bool (*claim)(db *db, const char *url, guint32 number, int *file, GError **error);
    bool lists_tokens;   /* `words` has a column of them, for its index */
    size_t longest_term; /* in bytes, in `terms` */
    /* An aggregate: eight bytes for each `id`, the most significant first. */
    const char *packed_ids;
    token_search titles;
} store_engine;

extern const store_engine store_in_sqlite, store_in_postgres;
const store_engine *store_engine_of(const db *db);

const sql_dialect *store_dialect(const char *url);

/* The names of the columns of `words`, each followed by `suffix`. The caller frees it. */
char *store_word_columns(const char *suffix);

/* What to call it in a message, since an address may hold a password. */
const char *store_label(const char *url);

/* Whether it is a store that this srugate reads. The code is ERROR_GONE if there is none yet. */
bool store_check(db *db, GError **error);

/* For an engine whose `claim` finds the lock taken. The code is ERROR_CLAIMED. Returns false. */
bool store_refuse_claim(GError **error);

/* The tables that are the same in both. `key` is the type of a number that is a table's key, and
 * `text` that of text in the order of its bytes. The caller frees it. */
char *store_publishing_schema(const char *key, const char *text);

/* Opens the store, and calls `read` in a transaction; and again, after ERROR_TRY_AGAIN. In SQLite a
 * load's end waits for the transaction, so `read` must not wait for anybody. */
bool store_read(db_address address, db_limit to_connect,
                bool (*read)(void *context, db *db, GError **error), void *context, GError **error);

/* Begins a transaction, and creates the store if need be. */
db *store_open_to_write(db_address address, db_limit limit, GError **error);

/* The record in a row that starts with these columns. The caller clears it. If its bytes are not
 * those that were stored, the statement fails. */
#define STORE_ORIGINAL "format, charset, data, records.origin, own_id, digest"
#define STORE_NO_ORIGINAL "NULL, NULL, NULL, NULL, NULL, NULL"
enum { STORE_ORIGINAL_COLUMNS = 6 };
record_original store_original(db *db);
bool store_original_is_intact(db *db);

/* What `records.digest` holds for a record of those bytes. */
gint64 store_digest_of(const void *bytes, size_t length);

/* The `id`s that `select` gives, as gint64s in ascending order; or NULL. They come as one value,
 * since a row for each would take longer than the search. */
GArray *store_list(db *db, sql_writer *sql, const char *select, GError **error);

/* Starts `select`, which ends in a column of record numbers, for up to STORE_CHUNK of them. */
enum { STORE_CHUNK = 500 };
void store_select_among(db *db, const char *select, const gint64 *ids, size_t count);
