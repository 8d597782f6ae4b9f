#include "store/hit_bounds.h"

#include "base/for_each.h"
#include "records/ranking/score_bound.h"
#include "store/cache.h"

/* A form is summarized only for a search that has at least one hit for so many of the form's rows.
 * Such a search would read nearly all of its pieces anyway. For a smaller search it is a common
 * word, which adds little to any score. */
enum { MOST_ROWS_FOR_HIT = 16 };

enum { SUMMARIZED_AT_ONCE = 16384, BOUND_AT_ONCE = 2048 };

/* The rows that have one form of a keyword. */
typedef struct {
    size_t keyword;
    bool is_typed;
    row_set *rows;
    form_summary *summaries; /* A box with one for each row; or NULL. */
    row_set_cursor cursor;
} form_rows;

static void clear_form_rows(void *data)
{
    form_rows *self = data;
    g_clear_pointer(&self->rows, g_atomic_rc_box_release);
    g_clear_pointer(&self->summaries, g_atomic_rc_box_release);
}

/* ---- Summaries ---- */

static bool summarize_rows(const hit_scorer *scorer, const keyword_form *form, cql_fields fields,
                           const GArray *rows, form_summary *summaries, GError **error)
{
    size_t room = MOST_PLACES_HELD;
    g_autoptr(GArray) places =
        postings_find_places(scorer->store, form, rows, fields, &room, error);
    g_autoptr(GArray) of_record = g_array_new(false, false, sizeof(keyword_place));
    place_reader reader = {places, 0, of_record};
    for (guint i = 0; places && i < rows->len; i++)
        summaries[i] =
            room == 0 ? UNKNOWN_FORM
                      : form_summary_of(&scorer->weights,
                                        place_reader_read(&reader, g_array_index(rows, gint64, i)));
    return places;
}

static bool summarize(const hit_scorer *scorer, const keyword_form *form, cql_fields fields,
                      form_rows *to, GError **error)
{
    g_autoptr(GArray) rows = row_set_list(to->rows);
    to->summaries = g_atomic_rc_box_alloc(rows->len * sizeof *to->summaries);
    for (size_t at = 0; at < rows->len; at += SUMMARIZED_AT_ONCE) {
        g_autoptr(GArray) some = g_array_append_vals(ids_new(), &g_array_index(rows, gint64, at),
                                                     MIN(rows->len - at, SUMMARIZED_AT_ONCE));
        if (!summarize_rows(scorer, form, fields, some, to->summaries + at, error))
            return false;
    }
    return true;
}

static bool find_summaries(const hit_scorer *scorer, const keyword_form *form, size_t hits,
                           form_rows *to, GError **error)
{
    cql_fields fields = hit_scorer_fields(scorer, to->keyword);
    g_autoptr(GString) key =
        g_string_append(key_append_number(g_string_new("="), fields), form->text);
    box_cache *cache = cached_words(scorer->store);
    size_t rows = row_set_count(to->rows);
    to->summaries = box_cache_get(cache, key->str);
    /* Damage to the index could have changed the rows since they were summarized. */
    if (to->summaries && g_atomic_rc_box_get_size(to->summaries) != rows * sizeof(form_summary))
        g_clear_pointer(&to->summaries, g_atomic_rc_box_release);
    if (to->summaries || rows / MOST_ROWS_FOR_HIT > hits)
        return true;
    if (!summarize(scorer, form, fields, to, error))
        return false;
    box_cache_put(cache, key->str, to->summaries);
    return true;
}

/* Gives form_rows, in the order of the keywords. A form that counts only in one language is taken
 * to count in all. */
static GArray *find_forms(const hit_scorer *scorer, size_t hits, GError **error)
{
    g_autoptr(GArray) forms = g_array_new(false, false, sizeof(form_rows));
    g_array_set_clear_func(forms, clear_form_rows);
    for (size_t keyword = 0; keyword < scorer->wanted->count; keyword++) {
        const query_keyword *word = &scorer->wanted->words[keyword];
        FOR_EACH_IN (const keyword_form, form, word->forms, word->count) {
            g_autoptr(row_set) rows = postings_find_text(scorer->store, form->text,
                                                         hit_scorer_fields(scorer, keyword), error);
            if (!rows)
                return NULL;
            if (row_set_is_empty(rows))
                continue;
            g_array_append_vals(
                forms, &(form_rows){keyword, form->is_typed, .rows = row_set_ref(rows)}, 1);
            if (!find_summaries(scorer, form, hits,
                                &g_array_index(forms, form_rows, forms->len - 1), error))
                return NULL;
        }
    }
    return g_steal_pointer(&forms);
}

/* ---- Bounds ---- */

static void add_form(form_rows *form, const gint64 *ids, size_t count, score_bound *bounds)
{
    row_match matches[BOUND_AT_ONCE];
    size_t found = row_set_match(form->rows, &form->cursor, ids, count, matches);
    FOR_EACH_IN (const row_match, each, matches, found)
        score_bound_add_form(&bounds[each->in_ids],
                             form->summaries ? form->summaries[each->in_set] : UNKNOWN_FORM,
                             form->is_typed);
}

static void bound_block(const hit_scorer *scorer, GArray *forms, const gint64 *ids, size_t count,
                        gint64 *keys)
{
    g_autofree score_bound *bounds = g_new0(score_bound, count);
    for (size_t keyword = 0, next = 0; keyword < scorer->wanted->count; keyword++) {
        for (; next < forms->len && g_array_index(forms, form_rows, next).keyword == keyword;
             next++)
            add_form(&g_array_index(forms, form_rows, next), ids, count, bounds);
        score_bounds_end_keyword(&scorer->weights, scorer->wanted, keyword, bounds, count);
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = hit_key(score_bound_as_number(scorer->wanted, &bounds[i]), ids[i]);
}

static void raise_keys(const row_set *raised, const gint64 *ids, size_t count, gint64 *keys)
{
    g_autoptr(GArray) rows = row_set_list(raised);
    FOR_EACH_IN (const gint64, row, (gint64 *)rows->data, rows->len) {
        size_t at = ids_count_below(ids, count, *row);
        if (at < count && ids[at] == *row)
            keys[at] = hit_key(G_MAXUINT32, *row);
    }
}

GArray *bound_hits(const hit_scorer *scorer, const gint64 *ids, size_t count, GError **error)
{
    g_autoptr(GArray) forms = find_forms(scorer, count, error);
    g_autoptr(row_set) raised = forms ? find_raised_rows(scorer, error) : NULL;
    if (!raised)
        return NULL;
    GArray *keys = g_array_set_size(ids_new(), count);
    for (size_t at = 0; at < count; at += BOUND_AT_ONCE)
        bound_block(scorer, forms, ids + at, MIN(count - at, BOUND_AT_ONCE),
                    &g_array_index(keys, gint64, at));
    raise_keys(raised, ids, count, (gint64 *)keys->data);
    return keys;
}
