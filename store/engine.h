/* What differs between a store in SQLite and one in PostgreSQL, apart from the schema, which is in
 * schema.c. */
#pragma once

#include "db/db.h"

typedef struct {
    /* Gives the number of the store's format, or 0 where there is no store yet. */
    bool (*read_format)(db *db, gint64 *format, GError **error);
    bool (*write_format)(db *db, gint64 format, GError **error);

    /* Begins a transaction that keeps other writers out. */
    bool (*begin_writing)(db *db, GError **error);

    /* Speeds up searches after a writer's last commit. A failure does no harm. Work in proportion
     * to the whole store is done only if the writer has doubled its size or rebuilt its index. */
    void (*optimize)(db *db, bool has_doubled);

    /* Brings the commits into the store's own file. It is NULL if they are always there. */
    bool (*checkpoint)(db *db, GError **error);

    /* Tries to take the lock with that number, without waiting. The lock lasts while `*file` is
     * open, or if that is left at -1, while the connection is. */
    bool (*try_lock)(db *db, const char *url, guint32 number, int *file, bool *is_taken,
                     GError **error);

    /* A statement that deletes rows of `postings`, and gives their `term` and `list`. Its parameter
     * lists pairs of a term and a record in JSON, and it takes the piece that each record falls
     * into. */
    const char *take_pieces;
    size_t longest_term;    /* The most bytes that a row of `terms` or `headings` can index. */
    const char *packed_ids; /* An aggregate: eight bytes for each `id`, most significant first. */
    /* A number that is different for each version of the row of `about`. */
    const char *stamp;
} store_engine;

extern const store_engine store_in_sqlite, store_in_postgres;

static inline const store_engine *store_engine_of(const db *db)
{
    return db_dialect(db) == &sql_sqlite ? &store_in_sqlite : &store_in_postgres;
}
