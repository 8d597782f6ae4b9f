#include "store/select.h"

#include "base/append.h"
#include "store/engine.h"
#include "store/id_sets.h"
#include "store/searching.h"

/* The ids come packed into one value, since a row for each would take longer than the search. */
GArray *select_ids(db *db, sql_writer *sql, const char *select, GError **error)
{
    g_autoptr(GArray) ids = ids_new();
    db_start_written(
        db, sql,
        sql_printf(sql, "SELECT %s FROM (%s) AS listed", store_engine_of(db)->packed_ids, select));
    size_t length = 0;
    const char *packed = db_next(db) ? db_bytes(db, 0, &length) : NULL;
    gint64 *all = (gint64 *)g_array_append_vals(ids, packed, length / sizeof *all)->data;
    for (size_t i = 0; i < ids->len; i++)
        all[i] = GINT64_FROM_BE(all[i]);
    return db_finish(db, error) ? ids_put_in_order(g_steal_pointer(&ids)) : NULL;
}

/* The first `given` values are those of the statement's own parameters. */
static void select_among_array(db *db, const char *select, db_value *values, size_t given,
                               const gint64 *ids, size_t count)
{
    g_autofree char *sql = g_strdup_printf("%s = ANY (CAST(?%zu AS bigint[]))", select, given + 1);
    g_autofree char *array = ids_as_array(ids, count);
    values[given] = DB_TEXT(array);
    db_start(db, sql, values, given + 1);
}

/* The list is filled up with NULLs to a power of two, so that few statements have to be prepared.
 */
static void select_among_list(db *db, const char *select, db_value *values, size_t given,
                              const gint64 *ids, size_t count)
{
    size_t length = (size_t)1 << g_bit_storage(MAX(count, 2) - 1);
    g_autoptr(GString) sql = g_string_append(g_string_new(select), " IN (");
    for (size_t i = 0; i < length; i++) {
        append_bytes(sql, i + 1 < length ? "?," : "?)", 2);
        values[given + i] = i < count ? DB_NUMBER(ids[i]) : DB_TEXT(NULL);
    }
    db_start(db, sql->str, values, given + length);
}

void select_among_with(db *db, const char *select, const char *text, const gint64 *ids,
                       size_t count)
{
    db_value values[2 * STORE_FETCH_LIMIT];
    values[0] = DB_TEXT(text);
    (db_dialect(db) == &sql_sqlite ? select_among_list : select_among_array)(
        db, select, values, text != NULL, ids, MIN(count, STORE_FETCH_LIMIT));
}

void select_among(db *db, const char *select, const gint64 *ids, size_t count)
{
    select_among_with(db, select, NULL, ids, count);
}
