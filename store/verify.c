/* Looking through a whole store for damage. */
#include "store/verify.h"

#include "base/error.h"
#include "db/sqlite_file.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/record_rows.h"
#include "store/table_copy.h"

#include <string.h>

/* A table that has one row for each record, whose number the expression gives. */
typedef struct {
    const char *name;
    const char *record;
    gint64 first_format;
} record_table;

static const record_table items_table = {"items", "record", 1};
static const record_table index_tables[] = {
    {"filing", "id", 1}, {"words", "rowid", 1}, {"kinds", "id", 2}, {"facets", "id", 2}};

/* Each of these statements gives 0 in a sound store. */
static const struct {
    const char *sql;
    const char *finding;
} invariants[] = {
    {"SELECT abs(count(*) - 1) FROM about", "\"about\" should have one row"},
    {"SELECT count(*) FROM about WHERE last_id < (SELECT max(id) FROM records)"
     " OR last_change < (SELECT max(change) FROM items)",
     "the counters in \"about\" are behind"},
    {"SELECT count(*) FROM about"
     " WHERE last_change <> (SELECT coalesce(max(last_change), 0) FROM commits)",
     "\"commits\" lacks the last change"},
    {"SELECT count(*) FROM (SELECT change FROM members EXCEPT SELECT change FROM items) AS stray",
     "\"members\" has rows for no item"},
    {"SELECT count(*) FROM (SELECT change FROM items EXCEPT SELECT change FROM members) AS stray",
     "\"members\" lacks items"},
    {"SELECT count(*) FROM (SELECT harvest FROM items WHERE harvest IS NOT NULL"
     " EXCEPT SELECT id FROM harvests) AS stray",
     "\"harvests\" lacks an origin that records came from"},
};

static bool count_difference(db *db, const char *these, const char *but_not, gint64 *count,
                             GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT count(id) FROM (%s EXCEPT %s) AS difference", these, but_not);
    return db_one_number(db, sql, count, error);
}

static bool check_record_table(db *db, const record_table *table, GError **error)
{
    static const char records[] = "SELECT id FROM records";
    g_autofree char *rows = g_strdup_printf("SELECT %s AS id FROM %s", table->record, table->name);
    gint64 missing, stray;
    return count_difference(db, records, rows, &missing, error) &&
           count_difference(db, rows, records, &stray, error) &&
           (missing + stray == 0 ||
            db_damaged(db, error,
                       "\"%s\" and \"records\" disagree on %" G_GINT64_FORMAT " of the records",
                       table->name, missing + stray));
}

static bool check_invariants(db *db, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(invariants); i++) {
        gint64 faults;
        if (!db_one_number(db, invariants[i].sql, &faults, error))
            return false;
        if (faults)
            return db_damaged(db, error, "%s", invariants[i].finding);
    }
    return true;
}

static bool check_digests(db *db, gint64 *count, GError **error)
{
    db_start(db, "SELECT " ORIGINAL_COLUMNS ", id FROM records", NULL, 0);
    for (*count = 0; db_next(db); ++*count)
        if (!original_is_intact(db))
            db_note_damage(
                db, "the bytes of record %" G_GINT64_FORMAT " are not those that were stored",
                db_number(db, ORIGINAL_COLUMN_COUNT));
    return db_finish(db, error);
}

/* Fails with the finding if the first of the two tables has an id that the second lacks. */
static bool check_ids_within(db *db, const char *table, const char *other, const char *finding,
                             GError **error)
{
    g_autofree char *these = g_strconcat("SELECT id FROM ", table, NULL);
    g_autofree char *those = g_strconcat("SELECT id FROM ", other, NULL);
    gint64 stray;
    return count_difference(db, these, those, &stray, error) &&
           (stray == 0 || db_damaged(db, error, "%s", finding));
}

static bool check_text_index(db *db, GError **error)
{
    return check_ids_within(db, "texts", "text_words", "\"text_words\" lacks texts", error) &&
           check_ids_within(db, "text_words", "texts", "\"texts\" lacks texts that the index has",
                            error);
}

bool verify_primary_tables(db *db, store_summary *summary, GError **error)
{
    return store_engine_of(db)->read_format(db, &summary->format, error) &&
           check_digests(db, &summary->records, error) &&
           check_record_table(db, &items_table, error) && check_invariants(db, error) &&
           (summary->format < 2 ||
            check_ids_within(db, "texts", "records", "\"texts\" has rows for no record", error));
}

bool verify_all_tables(db *db, store_summary *summary, GError **error)
{
    bool is_sound = verify_primary_tables(db, summary, error);
    for (size_t i = 0; is_sound && i < G_N_ELEMENTS(index_tables); i++)
        is_sound = summary->format < index_tables[i].first_format ||
                   check_record_table(db, &index_tables[i], error);
    summary->is_outdated = is_sound && !store_check_format(&(store){.db = db}, NULL);
    return is_sound &&
           (summary->is_outdated || (check_text_index(db, error) && postings_verify(db, error)));
}

/* ---- An SQLite store ---- */

typedef struct {
    store_summary *summary;
    db *copy;
} verification;

static bool take_copy(void *context, store *store, GError **error)
{
    verification *self = context;
    self->summary->lacks_checksums = !db_sqlite_has_checksums(store->db);
    self->copy = db_sqlite_copy(store->db, error);
    return self->copy;
}

db *verify_copy_of(const char *url, store_summary *summary, GError **error)
{
    verification self = {summary, NULL};
    if (!store_read((db_address){.url = url}, DB_NO_LIMIT, DB_NO_LIMIT, take_copy, &self, error))
        return NULL;
    g_autoptr(db) copy = self.copy;
    bool is_sound = db_sqlite_check(copy, error) && verify_all_tables(copy, summary, error);
    return is_sound ? g_steal_pointer(&copy) : NULL;
}

/* ---- Where the damage is ---- */

/* The checks alone would not touch every page of these tables. */
static bool read_primary_tables(void *summary, store *store, GError **error)
{
    if (!verify_primary_tables(store->db, summary, error))
        return false;
    for (const primary_table *each = primary_tables; each->name; each++) {
        if (((store_summary *)summary)->format < each->first_format)
            continue;
        g_autofree char *select = g_strconcat("SELECT * FROM ", each->name, NULL);
        for (db_start(store->db, select, NULL, 0); db_next(store->db);)
            continue;
        if (!db_finish(store->db, error))
            return false;
    }
    return true;
}

void verify_locate_damage(db_address address, store_summary *summary, GError **error)
{
    if ((*error)->code != ERROR_DAMAGED ||
        !store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, read_primary_tables, summary, NULL))
        return;
    summary->has_only_index_damage = true;
    g_autofree char *finding = (*error)->message;
    const char *remedy = strrchr(finding, ';');
    (*error)->message = g_strdup_printf(
        "%.*s, but only in its index; \"srugate reindex\" mends that, and loses nothing",
        (int)(remedy ? (size_t)(remedy - finding) : strlen(finding)), finding);
}

static bool check_in_place(void *summary, store *store, GError **error)
{
    return verify_all_tables(store->db, summary, error);
}

bool store_verify(db_address address, db_limit to_connect, store_summary *summary, GError **error)
{
    *summary = (store_summary){0};
    bool is_sqlite = db_sqlite_path(address.url);
    g_autoptr(db) copy = is_sqlite ? verify_copy_of(address.url, summary, error) : NULL;
    if (is_sqlite ? copy != NULL
                  : store_read(address, to_connect, DB_NO_LIMIT, check_in_place, summary, error))
        return true;
    verify_locate_damage(address, summary, error);
    return false;
}
