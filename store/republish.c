#include "store/republish.h"

#include "store/table_copy.h"

static const struct {
    const char *name;
    const char *columns;
    const char *select;
} present_tables[] = {
    {"present_harvests",
     "id INTEGER PRIMARY KEY, key TEXT, base_url TEXT, run INTEGER, was_restricted INTEGER,"
     " has_credentials INTEGER",
     "SELECT * FROM harvests"},
    {"present_items",
     "change INTEGER PRIMARY KEY, name TEXT UNIQUE, record INTEGER, sets TEXT, harvest INTEGER,"
     " origin TEXT, stamp TEXT, namespace TEXT, harvested INTEGER",
     "SELECT * FROM items"},
    {"present_members", "spec TEXT, change INTEGER", "SELECT * FROM members"},
    {"present_records", "id INTEGER PRIMARY KEY, digest INTEGER", "SELECT id, digest FROM records"},
};

bool republish_read_present(db *copy, db *present, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(present_tables); i++) {
        g_autofree char *create = g_strdup_printf(
            "CREATE TEMP TABLE %s(%s)", present_tables[i].name, present_tables[i].columns);
        if (!db_run(copy, create, error) ||
            !copy_rows(present, present_tables[i].select, copy, present_tables[i].name, error))
            return false;
    }
    return true;
}

/* An origin that the backup does not know gets a blank state, so that its items have a harvest. */
static const char merge_harvests[] =
    "UPDATE harvests SET was_restricted = 1"
    " WHERE key IN (SELECT key FROM present_harvests WHERE was_restricted);"
    "UPDATE harvests SET has_credentials = 1"
    " WHERE key IN (SELECT key FROM present_harvests WHERE has_credentials);"
    "INSERT INTO harvests(key, base_url, run, was_restricted, has_credentials)"
    " SELECT key, base_url, run, was_restricted, has_credentials FROM present_harvests"
    " WHERE key NOT IN (SELECT key FROM harvests);";

/* Until they are renumbered, the new items have the negatives of their former change numbers. Each
 * keeps its origin, so that its record gets its name back if it is harvested again. */
static const char add_deletions[] =
    "INSERT INTO items(change, name, sets, harvest, origin, run, stamp, namespace, harvested)"
    " SELECT -change, name, sets, h.id, origin, 0, stamp, namespace, harvested"
    " FROM present_items AS p LEFT JOIN present_harvests AS ph ON ph.id = p.harvest"
    " LEFT JOIN harvests AS h ON h.key = ph.key"
    "  AND NOT EXISTS (SELECT 1 FROM items WHERE harvest = h.id AND origin = p.origin)"
    " WHERE name NOT IN (SELECT name FROM items);"
    "INSERT INTO members SELECT spec, -change FROM present_members"
    " WHERE -change IN (SELECT change FROM items);";

/* Two copies of a store may each have given one change number to a change of their own, so the
 * digests are compared too. */
static bool list_differences(db *copy, bool is_same_store, GError **error)
{
    if (!db_run(copy,
                "CREATE TEMP TABLE differences(position INTEGER PRIMARY KEY, change INTEGER UNIQUE,"
                " is_put_back, is_withdrawn)",
                error))
        return false;
    db_query(copy,
             "INSERT INTO differences(change, is_put_back, is_withdrawn)"
             " SELECT i.change, i.record IS NOT NULL AND r.digest IS NOT pr.digest,"
             "  i.record IS NULL AND p.record IS NOT NULL"
             " FROM items AS i LEFT JOIN records AS r ON r.id = i.record"
             " LEFT JOIN present_items AS p ON p.name = i.name"
             " LEFT JOIN present_records AS pr ON pr.id = p.record"
             " WHERE NOT ?1 OR i.change IS NOT p.change OR r.digest IS NOT pr.digest"
             " ORDER BY abs(i.change)",
             DB_NUMBER(is_same_store));
    return db_finish(copy, error);
}

static bool renumber(db *copy, const char *table, gint64 after, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "UPDATE %s AS t SET change = ?1 + position FROM differences AS d WHERE d.change = t.change",
        table);
    db_query(copy, sql, DB_NUMBER(after));
    return db_finish(copy, error);
}

bool republish_differences(db *copy, bool is_same_store, gint64 *last_change,
                           store_restore_counts *counts, GError **error)
{
    if (!db_run(copy, merge_harvests, error) || !db_run(copy, add_deletions, error) ||
        !list_differences(copy, is_same_store, error) ||
        !renumber(copy, "items", *last_change, error) ||
        !renumber(copy, "members", *last_change, error))
        return false;
    db_start(copy, "SELECT count(*), sum(is_put_back), sum(is_withdrawn) FROM differences", NULL,
             0);
    if (db_next(copy)) {
        *last_change += db_number(copy, 0);
        counts->put_back = db_number(copy, 1);
        counts->withdrawn = db_number(copy, 2);
    }
    return db_finish(copy, error);
}
