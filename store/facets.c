/* Lists a record's facet values as a facet_row has them, and counts those of a search's hits. */
#include "store/facets.h"

#include "records/facets.h"
#include "store/cache.h"
#include "store/handle.h"
#include "store/searching.h"
#include "store/select.h"

typedef struct {
    arena *arena;
    GString *list;
    GString *tokens;
} facet_lister;

static void list_value(void *context, facet which, const char *text, const char *key)
{
    facet_lister *self = context;
    g_string_append_c(g_string_append(g_string_append_c(self->list, '0' + which), text), '\n');
    g_string_append(g_string_append_c(self->tokens, ' '), facet_token(self->arena, which, key));
}

const char *facets_list(record *record, GString *tokens)
{
    facet_lister lister = {record->arena, g_string_new(NULL), tokens};
    record_for_each_facet_value(record, record_is_on_shelf(record, NULL), list_value, &lister);
    return arena_take(record->arena, g_string_free(lister.list, false));
}

/* Gives the table up to STORE_FETCH_LIMIT of the records, and says how much it has grown. */
static bool read_rows(store *store, const gint64 *records, size_t count, size_t *growth,
                      GError **error)
{
    db *db = store->db;
    g_autoptr(arena) scratch = arena_new();
    facet_row rows[STORE_FETCH_LIMIT];
    size_t read = 0;
    for (select_among(db, "SELECT id, list FROM facets WHERE id", records, count);
         read < count && db_next(db);)
        rows[read++] = (facet_row){db_number(db, 0), arena_strdup(scratch, db_text(db, 1))};
    if (read != count)
        db_note_damage(db, "\"facets\" lacks a record that the index has");
    if (!db_finish(db, error))
        return false;
    *growth = facet_table_add(store->cached->facets, rows, count);
    return true;
}

facet_counts *store_count_facets(store *store, const GArray *hits, facet_selection wanted,
                                 const holding_rule *map, store_growth_fn *on_growth, void *context,
                                 GError **error)
{
    bool counts_shelf;
    if (!store_indexes_shelf(store, map, &counts_shelf, error))
        return NULL;
    g_autoptr(GArray) missing = facet_table_missing(store->cached->facets, hits);
    for (size_t at = 0, growth; at < missing->len; at += STORE_FETCH_LIMIT) {
        if (!read_rows(store, &g_array_index(missing, gint64, at),
                       MIN(missing->len - at, STORE_FETCH_LIMIT), &growth, error))
            return NULL;
        on_growth(context, growth);
    }
    facet_counts *counts = facet_table_count(store->cached->facets, hits, wanted, counts_shelf);
    counts->lacking = counts_shelf ? 0 : facet_bit(FACET_AVAILABILITY);
    return counts;
}
