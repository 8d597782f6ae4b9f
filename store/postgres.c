/* A store in PostgreSQL. Its tables are in the schema `srugate`. */
#include "store/engine.h"

/* PostgreSQL can index a value of about 2,700 bytes. */
enum { LONGEST_TERM = 2000 };

#define WRITERS_LOCK "x'53525547'::bigint"

/* Plans depend on the statistics of these. Gathering them for every text would take seconds. */
#define PLANNED_COLUMNS                                                                            \
    "srugate.records (id, own_id, digest, first_day, last_day, origin), srugate.items,"            \
    " srugate.members, srugate.commits, srugate.kinds, srugate.filing (id), srugate.facets (id),"  \
    " srugate.terms (fields), srugate.headings (fields), srugate.words (rowid),"                   \
    " srugate.addresses (harvest, priority),"                                                      \
    " srugate.stems (term), srugate.postings (term), srugate.texts (id),"                          \
    " srugate.text_words (id)"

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
 * table was empty would go on reading the whole table as it fills. A scan that
 * cannot be avoided then seems so costly that the server would compile it, unless `jit` is off. */
static bool try_writing(db *db, GError **error)
{
    return db_run(db,
                  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = srugate;"
                  " SET LOCAL enable_seqscan = off; SET LOCAL jit = off;"
                  " SET LOCAL lock_timeout = 5000;"
                  " SELECT pg_advisory_xact_lock(" WRITERS_LOCK ")",
                  error);
}

/* Gives a number that stands for the transaction that is writing to the store; or 0 for none. */
static bool find_writer(db *db, gint64 *writer, GError **error)
{
    return db_one_number(db,
                         "SELECT coalesce(max(hashtextextended(virtualtransaction, 0)), 0)"
                         " FROM pg_locks JOIN pg_database ON oid = database"
                         " WHERE datname = current_database() AND locktype = 'advisory' AND granted"
                         " AND classid = 0 AND objid = " WRITERS_LOCK,
                         writer, error);
}

/* The timeout is for one other writer's transaction. Any number of them may come first. */
static bool begin_writing(db *db, GError **error)
{
    gint64 before, after;
    if (!find_writer(db, &before, error))
        return false;
    for (;; before = after) {
        g_autoptr(GError) fault = NULL;
        if (try_writing(db, &fault))
            return true;
        if (!db_run(db, "ROLLBACK", NULL) || !find_writer(db, &after, NULL) || after == before) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
    }
}

/* After a VACUUM, searches that need only an index no longer read its table. The server sees to
 * smaller changes by itself. Shortening a table's file would make searches wait. */
static void optimize(db *db, bool has_doubled)
{
    if (has_doubled)
        db_run(db, "VACUUM (ANALYZE, TRUNCATE false) " PLANNED_COLUMNS, NULL);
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
    .take_pieces = "DELETE FROM postings WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM postings"
                   " WHERE term = pair ->> 0 AND first <= CAST(pair ->> 1 AS bigint) ORDER BY "
                   "first DESC LIMIT 1)"
                   " FROM jsonb_array_elements(CAST(?1 AS jsonb)) AS pair)) RETURNING term, list",
    .longest_term = LONGEST_TERM,
    .stamp = "CAST(CAST(xmin AS text) AS bigint)",
    .packed_ids = "string_agg(int8send(id), '')",
};
