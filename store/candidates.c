#include "store/candidates.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "store/cache.h"
#include "store/id_sets.h"
#include "store/posting_list.h"

/* ---- One word with masks ---- */

static bool is_one_word(const cql_phrases *tree)
{
    return tree->op == CQL_CLAUSE && tree->phrase.count == 1 && !tree->phrase.spanning;
}

static row_set *find_masked(store *store, const condition *test, row_set **unsure, GError **error)
{
    const cql_phrase *word = &test->pattern.phrases->phrase;
    unsigned flags = (word->at_start ? STARTS_VALUE : 0) | (word->at_end ? ENDS_VALUE : 0);
    row_set *fitting = postings_find_fitting(store, *word->tokens, test->fields, flags, error);
    *unsure = fitting ? postings_find_long_words(store, test->fields, error) : NULL;
    return row_set_combine(fitting, CQL_NOT, *unsure ? row_set_ref(*unsure) : NULL);
}

/* ---- A phrase in which a word begins with a mask ---- */

/* Such a word is sought among all the store's words. That takes about as long as to check a sixth
 * of its rows. */
static bool are_many(const store *store, const row_set *rows)
{
    enum { SHARE = 6 };
    return rows && store->cached &&
           (gint64)row_set_count(rows) > store->cached->state.last_id / SHARE;
}

/* It releases the rows, which may be NULL. */
static row_set *narrow_by_masked(store *store, const cql_phrase *phrase, cql_fields fields,
                                 row_set *rows, GError **error)
{
    for (size_t i = 0; i < phrase->count && are_many(store, rows); i++) {
        const char *word = phrase->tokens[i];
        size_t masks = strspn(word, MASKS);
        if (masks > 0 && word[masks])
            return row_set_combine(rows, CQL_AND, postings_find_masked(store, word, fields, error));
    }
    return rows;
}

/* ---- Two words near each other ---- */

static bool is_choice_of_words(const cql_phrases *tree)
{
    if (tree->op == CQL_OR)
        return is_choice_of_words(tree->left) && is_choice_of_words(tree->right);
    return tree->op == CQL_CLAUSE && tree->phrase.count == 1 && !tree->phrase.at_start &&
           !tree->phrase.at_end && !strpbrk(*tree->phrase.tokens, MASKS);
}

/* Gives a found_place for each place of the words in those rows, in ascending order. */
static GArray *find_places(store *store, const cql_phrases *words, const GArray *rows,
                           cql_fields fields, GError **error)
{
    if (words->op == CQL_CLAUSE)
        return postings_find_places(store,
                                    &(keyword_form){.text = *words->phrase.tokens, .tokens = 1},
                                    rows, fields, &(size_t){SIZE_MAX}, error);
    g_autoptr(GArray) left = find_places(store, words->left, rows, fields, error);
    GArray *right = left ? find_places(store, words->right, rows, fields, error) : NULL;
    return right ? found_places_merge(g_steal_pointer(&left), right) : NULL;
}

typedef struct {
    GArray *sure;
    GArray *unsure;
} near_rows;

/* The two words must be in one value. In "a x _ y b" they are not, though neither is at an edge, so
 * from that distance on only the row's text can tell. */
static void add_pair(near_rows found, const found_place *first, const found_place *second)
{
    enum { MAY_SPAN_VALUES = 4 };
    if (!(first->flags & ENDS_VALUE) && !(second->flags & STARTS_VALUE))
        g_array_append_vals(second->packed - first->packed < MAY_SPAN_VALUES ? found.sure
                                                                             : found.unsure,
                            &(gint64){first->packed >> ROW_SHIFT}, 1);
}

/* If the next of the second words is in another value, so are those after it. */
static void add_pairs(near_rows found, const GArray *firsts, const GArray *seconds, unsigned within)
{
    const found_place *all = (found_place *)seconds->data;
    size_t next = 0;
    FOR_EACH_IN (const found_place, first, (found_place *)firsts->data, firsts->len) {
        while (next < seconds->len && all[next].packed <= first->packed)
            next++;
        if (next < seconds->len && all[next].packed - first->packed <= within)
            add_pair(found, first, &all[next]);
    }
}

static bool add_near(store *store, const condition *test, const GArray *rows, near_rows found,
                     GError **error)
{
    const cql_pattern *pattern = &test->pattern;
    g_autoptr(GArray) left = find_places(store, pattern->phrases->left, rows, test->fields, error);
    g_autoptr(GArray) right =
        left ? find_places(store, pattern->phrases->right, rows, test->fields, error) : NULL;
    if (!right)
        return false;
    add_pairs(found, left, right, pattern->within);
    if (!pattern->is_ordered)
        add_pairs(found, right, left, pattern->within);
    return true;
}

static row_set *find_near(store *store, const condition *test, row_set **unsure, GError **error)
{
    enum { ROWS_AT_ONCE = 8192 };
    g_autoptr(row_set) with_both = postings_find(store, test, error);
    g_autoptr(GArray) rows = row_set_list(with_both);
    if (!rows)
        return NULL;
    g_autoptr(GArray) matching = ids_new();
    g_autoptr(GArray) possible = ids_new();
    for (size_t at = 0; at < rows->len; at += ROWS_AT_ONCE) {
        g_autoptr(GArray) some = g_array_append_vals(ids_new(), &g_array_index(rows, gint64, at),
                                                     MIN(rows->len - at, ROWS_AT_ONCE));
        if (!add_near(store, test, some, (near_rows){matching, possible}, error))
            return NULL;
    }
    row_set *sure = row_set_take(ids_put_in_order(g_steal_pointer(&matching)));
    *unsure = row_set_combine(row_set_take(ids_put_in_order(g_steal_pointer(&possible))), CQL_NOT,
                              row_set_ref(sure));
    return sure;
}

row_set *candidates_find(store *store, const condition *test, row_set **unsure, GError **error)
{
    const cql_phrases *tree = test->pattern.phrases;
    bool may_settle = !(test->fields & LOCAL_FIELDS) && !phrases_have_long_word(tree);
    *unsure = NULL;
    if (may_settle && is_one_word(tree))
        return find_masked(store, test, unsure, error);
    if (may_settle && test->pattern.within > 0 && is_choice_of_words(tree->left) &&
        is_choice_of_words(tree->right))
        return find_near(store, test, unsure, error);
    *unsure = postings_find(store, test, error);
    if (may_settle && tree->op == CQL_CLAUSE && !tree->phrase.spanning)
        *unsure = narrow_by_masked(store, &tree->phrase, test->fields, *unsure, error);
    return *unsure ? row_set_empty() : NULL;
}
