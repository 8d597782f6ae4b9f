/* A store in PostgreSQL. Its tables are in the schema `srugate`. */
#include "store/engine.h"

/* PostgreSQL can index a value of about 2,700 bytes. */
enum { LONGEST_TERM = 2000 };

static bool read_format(db *db, gint64 *format, GError **error)
{
    return db_one_number(db, "SELECT count(to_regclass('srugate.about'))", format, error) &&
           (*format == 0 || db_one_number(db, "SELECT format FROM srugate.about", format, error));
}

static bool write_format(db *db, gint64 format, GError **error)
{
    db_query(db, "UPDATE about SET format = ?1", DB_NUMBER(format));
    return db_finish(db, error);
}

/* Sequential scans are turned off because a statement's plan is kept. One that was made while the
 * table was empty would go on reading the whole table as it fills. */
static bool begin_writing(db *db, GError **error)
{
    return db_run(db,
                  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = srugate;"
                  " SET LOCAL enable_seqscan = off; SET LOCAL lock_timeout = 5000;"
                  " SELECT pg_advisory_xact_lock(x'53525547'::bigint)",
                  error);
}

static void optimize(db *db, bool has_doubled)
{
    (void)has_doubled;
    db_run(
        db,
        "SET LOCAL search_path = srugate; ANALYZE records, filing, kinds, facets, terms, headings,"
        " words (tokens), titles, items, members, commits",
        NULL);
}

static bool try_lock(db *db, const char *url, guint32 number, int *file, bool *is_taken,
                     GError **error)
{
    (void)url;
    *file = -1;
    db_query(db, "SELECT 1 WHERE pg_try_advisory_lock(x'53525548'::integer, ?1)",
             DB_NUMBER((gint32)number));
    *is_taken = db_next(db);
    return db_finish(db, error);
}

const store_engine store_in_postgres = {
    .read_format = read_format,
    .write_format = write_format,
    .begin_writing = begin_writing,
    .optimize = optimize,
    .try_lock = try_lock,
    .has_tokens_column = true,
    .longest_term = LONGEST_TERM,
    .packed_ids = "string_agg(int8send(id), '')",
    .titles = {"tokens @@ CAST(%s AS tsquery)", " & ", " | ", ":*"},
};
