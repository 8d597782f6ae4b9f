#include "store/value_search.h"

#include "base/for_each.h"
#include "base/text/text.h"
#include "store/handle.h"
#include "store/query.h"
#include "store/searching.h"
#include "store/select.h"

typedef struct {
    const condition *test;
    GArray *sure;
    GArray *unsure;
    size_t different; /* Of the sure rows: see ids_limit_repeats(). */
} value_finder;

static bool is_first_of_several(const char *word, const cql_bound *bound)
{
    const char *rest = bound->comparison ? text_after(bound->value, word) : NULL;
    return rest && *rest == ' ';
}

/* Unless a bound begins with the word, it does not matter which words follow it in a value. */
static void take_postings(void *context, const char *word, posting_reader postings)
{
    value_finder *self = context;
    const cql_bound *bounds = self->test->bounds;
    g_autofree char *longer = g_strconcat(word, " a", NULL);
    GArray *if_alone = bounds_admit(bounds, word) ? self->sure : NULL;
    GArray *if_followed =
        is_first_of_several(word, &bounds[0]) || is_first_of_several(word, &bounds[1])
            ? self->unsure
        : bounds_admit(bounds, longer) ? self->sure
                                       : NULL;
    ids_limit_repeats(self->sure, &self->different);
    while (posting_next(&postings)) {
        for (word_place place = NO_PLACE; posting_next_place(&postings.current.places, &place);) {
            GArray *found = place.flags & ENDS_VALUE ? if_alone : if_followed;
            if (place.flags & STARTS_VALUE && self->test->fields & field_bit(place.field) && found)
                g_array_append_val(found, postings.current.row);
        }
    }
}

/* Gives the words that a value within the bounds can begin with, and some more. Numbers are not
 * in the order of their bytes. */
static word_range first_words(arena *arena, const cql_bound bounds[2])
{
    word_range range = {"", LAST_CHARACTER, "%"};
    FOR_EACH_IN (const cql_bound, bound, bounds, 2) {
        if (!bound->comparison)
            continue;
        bool is_number = bounds_is_number(bound->value);
        if (*bound->comparison == '<')
            range.last = is_number ? "9" LAST_CHARACTER : bound->value;
        else if (is_number)
            range.first = "0";
        else
            range.first = arena_strndup(arena, bound->value, strcspn(bound->value, " "));
    }
    return range;
}

/* It releases the rows, which may be NULL. */
static row_set *check_values(db *db, const condition *test, row_set *rows, GError **error)
{
    g_autoptr(row_set) owned = rows;
    g_autoptr(GArray) all = row_set_list(owned);
    g_autoptr(GArray) matching = ids_new();
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    const char *select = sql_for_texts(sql, test->fields);
    for (size_t at = 0; all && at < all->len; at += STORE_FETCH_LIMIT) {
        for (select_among(db, select, &g_array_index(all, gint64, at), all->len - at); db_next(db);)
            if (db_text(db, 1) && bounds_admit_one(test->bounds, db_text(db, 1)))
                g_array_append_vals(matching, &(gint64){db_number(db, 0)}, 1);
        if (!db_finish(db, error))
            return NULL;
    }
    return all ? row_set_take(ids_put_in_order(g_steal_pointer(&matching))) : NULL;
}

/* The index may be wrong about the rows that have a word that is cut short. */
row_set *value_search(store *store, const condition *test, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) sure = ids_new();
    g_autoptr(GArray) unsure = ids_new();
    g_autoptr(row_set) with_long_word = postings_find_long_words(store, test->fields, error);
    if (!with_long_word ||
        !postings_read_words(store, first_words(scratch, test->bounds), test->fields, take_postings,
                             &(value_finder){test, sure, unsure, 0}, error))
        return NULL;
    row_set *decided = row_set_combine(row_set_take(ids_put_in_order(g_steal_pointer(&sure))),
                                       CQL_NOT, row_set_ref(with_long_word));
    row_set *others = row_set_combine(row_set_take(ids_put_in_order(g_steal_pointer(&unsure))),
                                      CQL_OR, row_set_ref(with_long_word));
    return row_set_combine(decided, CQL_OR, check_values(store->db, test, others, error));
}
