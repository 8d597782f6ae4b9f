#include "backends/sql/store/order.h"

#include "backends/sql/store/store.h"
#include "base/fold.h"
#include "cql/sql/for_store.h"

#include <stdlib.h>
#include <string.h>

#define F(name) (1U << FIELD_##name)
#define TITLES (F(TITLE) | F(UNIFORM_TITLE))
#define HEADINGS (TITLES | F(PERSON) | F(BODY) | F(MEETING) | F(CREATOR) | F(SUBJECT))
#define IDENTIFIERS (F(ISBN) | F(ISSN) | F(LCCN) | F(IDENTIFIER))

/* Fewer hits are all ranked by the gateway at once. Larger tiers are not worth ordering within. */
enum { FEW = 20, MOST_MEASURED = 5000 };

typedef struct {
    gint64 id;
    guint tier; /* 0 until it has one */
    guint length;
} ranked;

typedef struct {
    ranked *all; /* by id */
    size_t count;
} ranking;

static int by_id(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static int by_place(const void *a, const void *b)
{
    const ranked *one = a;
    const ranked *other = b;
    if (one->tier != other->tier)
        return one->tier - 1 < other->tier - 1 ? -1 : 1;
    return one->length != other->length ? (one->length < other->length ? -1 : 1) : by_id(a, b);
}

static ranked *find(const ranking *hits, gint64 id)
{
    return bsearch(&id, hits->all, hits->count, sizeof *hits->all, by_id);
}

static const condition *add_values(arena *arena, const condition *row, cql_fields fields,
                                   const GPtrArray *values)
{
    for (guint i = 0; i < values->len; i++)
        row = condition_join(arena, row, CQL_OR,
                             condition_for_words(arena, fields, values->pdata[i], true));
    return row;
}

static const condition *having_words(arena *arena, const keywords *wanted, cql_fields fields,
                                     cql_operator op)
{
    const condition *row = NULL;
    for (const keyword *word = wanted->words; word < wanted->words + wanted->count; word++) {
        const char *text =
            word->is_prefix ? arena_printf(arena, "%s%c", word->text, MASK_ANY) : word->text;
        if (word->fields & F(TITLE))
            row = condition_join(arena, row, op, condition_for_words(arena, fields, text, false));
    }
    return row;
}

/* Of two titles that have all the words, the shorter is more about them. */
static bool measure(db *db, const ranking *hits, const GArray *tier, GError **error)
{
    for (size_t at = 0; at < tier->len && tier->len <= MOST_MEASURED; at += STORE_CHUNK) {
        store_select_among(db, "SELECT id, length(title) FROM filing WHERE id",
                           &g_array_index(tier, gint64, at), tier->len - at);
        while (db_next(db))
            find(hits, db_number(db, 0))->length = db_number(db, 1);
        if (!db_finish(db, error))
            return false;
    }
    return true;
}

static bool take_tier(db *db, const condition *test, guint number, const ranking *hits,
                      size_t *placed, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    g_autoptr(GArray) tier = g_array_new(false, false, sizeof(gint64));
    db_start_written(db, sql, sql_for_store(sql, test));
    while (db_next(db)) {
        ranked *found = find(hits, db_number(db, 0));
        if (found && !found->tier) {
            found->tier = number;
            g_array_append_val(tier, found->id);
        }
    }
    *placed += tier->len;
    return db_finish(db, error) && measure(db, hits, tier, error);
}

bool store_rank(db *db, const keywords *wanted, GArray *ids, GError **error)
{
    if (ids->len <= FEW)
        return true;
    g_autofree ranked *all = g_new0(ranked, ids->len);
    ranking hits = {all, ids->len};
    for (size_t i = 0; i < hits.count; i++)
        all[i].id = g_array_index(ids, gint64, i);

    g_autoptr(arena) scratch = arena_new();
    const condition *tiers[] = {
        add_values(scratch, add_values(scratch, NULL, TITLES, wanted->titles), IDENTIFIERS,
                   wanted->identifiers),
        having_words(scratch, wanted, TITLES, CQL_AND),
        having_words(scratch, wanted, HEADINGS, CQL_AND),
        wanted->count > 1 ? having_words(scratch, wanted, TITLES, CQL_OR) : NULL,
    };
    size_t placed = 0;
    for (guint i = 0; i < G_N_ELEMENTS(tiers) && placed < hits.count; i++)
        if (tiers[i] && !take_tier(db, tiers[i], i + 1, &hits, &placed, error))
            return false;
    qsort(all, hits.count, sizeof *all, by_place);
    for (size_t i = 0; i < hits.count; i++)
        g_array_index(ids, gint64, i) = all[i].id;
    return true;
}

typedef struct {
    gint64 id;
    char *key;
} keyed;

static int by_key(const void *a, const void *b)
{
    int order = strcmp(((const keyed *)a)->key, ((const keyed *)b)->key);
    return order ? order : by_id(a, b);
}

static int by_key_then_latest(const void *a, const void *b)
{
    int order = strcmp(((const keyed *)a)->key, ((const keyed *)b)->key);
    return order ? order : by_id(b, a);
}

static void clear_keyed(void *each)
{
    g_free(((keyed *)each)->key);
}

bool store_sort(db *db, const sort_order *order, GArray *ids, diag **problem, GError **error)
{
    g_autoptr(sorter) keys = sorter_new(order);
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(keyed), ids->len);
    g_array_set_clear_func(all, clear_keyed);
    for (size_t at = 0; at < ids->len && !*problem; at += STORE_CHUNK) {
        store_select_among(db, "SELECT title, creator, date, id FROM filing WHERE id",
                           &g_array_index(ids, gint64, at), ids->len - at);
        while (db_next(db)) {
            filing under = {0};
            for (filing_field field = 0; field < FILING_FIELDS; field++)
                under.values[field] = db_text(db, field);
            keyed each = {db_number(db, FILING_FIELDS), sorter_key(keys, &under, problem)};
            if (each.key)
                g_array_append_val(all, each);
        }
        if (!db_finish(db, error))
            return false;
    }
    /* Among books of one year, the newest are those that came last. */
    bool is_newest_first = order->keys[0].field == FILE_BY_DATE && order->keys[0].descending;
    g_array_sort(all, is_newest_first ? by_key_then_latest : by_key);
    g_array_set_size(ids, all->len);
    for (guint i = 0; i < all->len; i++)
        g_array_index(ids, gint64, i) = g_array_index(all, keyed, i).id;
    return true;
}
