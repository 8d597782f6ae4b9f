/* A list has a line for each value: the facet's number as one digit, and then the value. */
#include "store/facets.h"

#include "records/facets.h"
#include "store/handle.h"
#include "store/search.h"
#include "store/searching.h"
#include "store/shelf.h"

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

/* Until they have all been counted, each spelling is a value of its own, and its own key. */
static void count_lines(facet_counts *spellings, char *list)
{
    for (const char *line; (line = strsep(&list, "\n")) && *line;)
        facet_counts_value(spellings, MIN((guchar)(*line - '0'), FACET_COUNT - 1), line + 1,
                           line + 1)
            ->count++;
}

/* It reports twice the memory of the spellings, to cover the values that are made from them. */
static bool count_spellings(db *db, const GArray *hits, facet_counts *spellings,
                            store_growth_fn *on_growth, void *context, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t at = 0; at < hits->len; at += STORE_FETCH_LIMIT) {
        select_among(db, "SELECT list FROM facets WHERE id", &g_array_index(hits, gint64, at),
                     hits->len - at);
        size_t before = facet_counts_memory(spellings);
        size_t rows = 0;
        for (; db_next(db); rows++)
            count_lines(spellings, g_string_assign(list, db_text(db, 0))->str);
        on_growth(context, 2 * (facet_counts_memory(spellings) - before));
        if (rows != MIN(hits->len - at, STORE_FETCH_LIMIT))
            db_note_damage(db, "\"facets\" lacks a record that the index has");
        if (!db_finish(db, error))
            return false;
    }
    return true;
}

static facet_counts *join_spellings(facet_counts *spellings, bool counts_shelf)
{
    facet_counts_sort(spellings, false);
    facet_counts *values = facet_counts_new();
    for (facet which = 0; which < FACET_COUNT; which++) {
        for (guint i = 0; i < spellings->values[which]->len; i++) {
            const facet_value *each = spellings->values[which]->pdata[i];
            if (!counts_shelf && which == FACET_AVAILABILITY &&
                g_str_equal(each->text, AVAILABLE_ON_SHELF))
                continue;
            const char *key = facet_key(spellings->arena, which, each->text);
            facet_counts_value(values, which, each->text, key)->count += each->count;
        }
    }
    return values;
}

facet_counts *store_count_facets(store *store, const GArray *hits, facet_selection wanted,
                                 const holding_rule *map, store_growth_fn *on_growth, void *context,
                                 GError **error)
{
    g_autoptr(facet_counts) spellings = facet_counts_new();
    bool counts_shelf;
    if (!shelf_is_indexed(store, map, &counts_shelf, error) ||
        !count_spellings(store->db, hits, spellings, on_growth, context, error))
        return NULL;
    g_autoptr(facet_counts) values = join_spellings(spellings, counts_shelf);
    facet_counts_sort(values, wanted.by_text);
    facet_counts *head = facet_counts_head(values, wanted.most);
    head->lacking = counts_shelf ? 0 : facet_bit(FACET_AVAILABILITY);
    return head;
}
