#include "backends/sql/store_order.h"

#include "backends/sql/store.h"
#include "cql/pattern.h"

#include <stdlib.h>
#include <string.h>

#define TITLES "{title uniform_title}: "
#define HEADINGS "{title uniform_title person body meeting creator subject}: "
#define IDENTIFIERS "{isbn issn lccn identifier}: "

/* Fewer hits are all ranked by the gateway at once. Larger tiers are not worth ordering within. */
enum { FEW = 20, MOST_MEASURED = 5000 };

typedef struct {
    gint64 id;
    guint tier; /* 0 until it has one */
    guint length;
} ranked;

static int by_id(const void *id, const void *each)
{
    gint64 difference = *(const gint64 *)id - ((const ranked *)each)->id;
    return (difference > 0) - (difference < 0);
}

static int by_length(const void *a, const void *b)
{
    guint one = (*(ranked *const *)a)->length;
    guint other = (*(ranked *const *)b)->length;
    return (one > other) - (one < other);
}

static void append_values(GString *out, const char *columns, const GPtrArray *values)
{
    for (guint i = 0; i < values->len; i++)
        g_string_append_printf(out, "%s%s\"" VALUE_EDGE "%s " VALUE_EDGE "\"",
                               out->len ? " OR " : "", columns, (char *)values->pdata[i]);
}

static char *whole_values_query(const keywords *wanted)
{
    GString *out = g_string_new(NULL);
    append_values(out, TITLES, wanted->titles);
    append_values(out, IDENTIFIERS, wanted->identifiers);
    return g_string_free(out, false);
}

static char *words_query(const keywords *wanted, const char *columns, const char *joint)
{
    GString *out = g_string_new(NULL);
    for (const keyword *word = wanted->words; word < wanted->words + wanted->count; word++)
        if (word->fields & 1U << FIELD_TITLE)
            g_string_append_printf(out, "%s%s\"%s\"%s", out->len ? joint : "", columns, word->text,
                                   word->is_prefix ? "*" : "");
    return g_string_free(out, false);
}

/* Of two titles that have all the words, the shorter is more about them. */
static bool order_tier(sqlite3 *db, GPtrArray *tier, GError **error)
{
    if (tier->len > MOST_MEASURED)
        return true;
    g_autoptr(sqlite3_stmt) row =
        store_prepare(db, "SELECT length(title) FROM filing WHERE id = ?1", error);
    for (guint i = 0; row && i < tier->len; i++) {
        ranked *each = tier->pdata[i];
        sqlite3_bind_int64(row, 1, each->id);
        each->length = sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int(row, 0) : 0;
        if (!store_finish(row, error))
            return false;
    }
    g_ptr_array_sort(tier, by_length);
    return row;
}

static bool take_tier(sqlite3 *db, const char *query, ranked *all, size_t count, GArray *ids,
                      GError **error)
{
    g_autoptr(sqlite3_stmt) row =
        store_prepare(db, "SELECT rowid FROM words WHERE words MATCH ?1", error);
    if (!row)
        return false;
    sqlite3_bind_text(row, 1, query, -1, SQLITE_STATIC);
    g_autoptr(GPtrArray) tier = g_ptr_array_new();
    while (sqlite3_step(row) == SQLITE_ROW) {
        ranked *found =
            bsearch(&(gint64){sqlite3_column_int64(row, 0)}, all, count, sizeof *all, by_id);
        if (found && !found->tier++)
            g_ptr_array_add(tier, found);
    }
    if (!store_finish(row, error) || !order_tier(db, tier, error))
        return false;
    for (guint i = 0; i < tier->len; i++)
        g_array_append_val(ids, ((ranked *)tier->pdata[i])->id);
    return true;
}

bool store_rank(sqlite3 *db, const keywords *wanted, GArray *ids, GError **error)
{
    size_t count = ids->len;
    if (count <= FEW)
        return true;
    g_autofree ranked *all = g_new0(ranked, count);
    for (size_t i = 0; i < count; i++)
        all[i].id = g_array_index(ids, gint64, i);
    g_array_set_size(ids, 0);

    g_autofree char *exact = whole_values_query(wanted);
    g_autofree char *in_title = words_query(wanted, TITLES, " AND ");
    g_autofree char *in_headings = words_query(wanted, HEADINGS, " AND ");
    g_autofree char *partly = words_query(wanted, TITLES, " OR ");
    const char *tiers[] = {exact, in_title, in_headings, wanted->count > 1 ? partly : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(tiers) && ids->len < count; i++)
        if (*tiers[i] && !take_tier(db, tiers[i], all, count, ids, error))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!all[i].tier)
            g_array_append_val(ids, all[i].id);
    return true;
}

typedef struct {
    char *key;
    gint64 id;
} keyed;

static int by_key(const void *a, const void *b)
{
    return strcmp(((const keyed *)a)->key, ((const keyed *)b)->key);
}

static void clear_keyed(void *each)
{
    g_free(((keyed *)each)->key);
}

bool store_sort(sqlite3 *db, const sort_order *order, GArray *ids, diag **problem, GError **error)
{
    g_autoptr(sqlite3_stmt) row =
        store_prepare(db, "SELECT title, creator, date FROM filing WHERE id = ?1", error);
    g_autoptr(sorter) keys = sorter_new(order);
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(keyed), ids->len);
    g_array_set_clear_func(all, clear_keyed);
    for (guint i = 0; row && i < ids->len && !*problem; i++) {
        keyed each = {.id = g_array_index(ids, gint64, i)};
        filing under = {0};
        sqlite3_bind_int64(row, 1, each.id);
        bool found = sqlite3_step(row) == SQLITE_ROW;
        for (filing_field field = 0; found && field < FILING_FIELDS; field++)
            under.values[field] = (const char *)sqlite3_column_text(row, (int)field);
        each.key = sorter_key(keys, &under, problem);
        if (each.key)
            g_array_append_val(all, each);
        if (!store_finish(row, error))
            return false;
    }
    g_array_sort(all, by_key);
    g_array_set_size(ids, all->len);
    for (guint i = 0; i < all->len; i++)
        g_array_index(ids, gint64, i) = g_array_index(all, keyed, i).id;
    return row;
}
