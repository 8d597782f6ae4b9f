#include "store/keyword_places.h"

static row_set *rows_with_form(store *store, const keyword_form *form, cql_fields fields,
                               GError **error)
{
    row_set *rows = postings_find_text(store, form->text, fields, error);
    return rows && form->language && !row_set_is_empty(rows)
               ? row_set_combine(
                     rows, CQL_AND,
                     postings_find_text(store, form->language, FIELD_BIT(LANGUAGE), error))
               : rows;
}

bool keyword_count_rows(store *store, const query_keyword *word, cql_fields fields, double *count,
                        GError **error)
{
    g_autoptr(row_set) rows = row_set_empty();
    for (size_t i = word->count; rows && i-- > 0;)
        rows = row_set_combine(rows, CQL_OR, rows_with_form(store, &word->forms[i], fields, error));
    *count = rows ? (double)row_set_count(rows) : 0;
    return rows;
}

/* The typed form is mostly the commonest, so it is merged last. */
GArray *keyword_places_find(store *store, const query_keyword *word, place_request *request,
                            GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(found_place));
    for (size_t i = word->count; i-- > 0;) {
        row_set *rows = rows_with_form(store, &word->forms[i], request->fields, error);
        if (!rows)
            return NULL;
        g_autoptr(row_set) hits = row_set_combine(rows, CQL_AND, row_set_ref(request->hits));
        if (row_set_is_empty(hits) || request->room == 0)
            continue;
        g_autoptr(GArray) listed = row_set_list(hits);
        GArray *places =
            postings_find_places(store, &word->forms[i], listed,
                                 request->fields & request->kept_fields, &request->room, error);
        if (!places)
            return NULL;
        all = found_places_merge(places, all);
    }
    return g_steal_pointer(&all);
}

keyword_places place_reader_read(place_reader *reader, gint64 row)
{
    const found_place *all = (const found_place *)reader->all->data;
    while (reader->next < reader->all->len && all[reader->next].packed >> ROW_SHIFT < row)
        reader->next++;
    guint end = reader->next;
    while (end < reader->all->len && all[end].packed >> ROW_SHIFT == row)
        end++;
    if (reader->of_record->len < end - reader->next)
        g_array_set_size(reader->of_record, end - reader->next);
    keyword_places found = {(keyword_place *)reader->of_record->data, 0};
    for (; reader->next < end; reader->next++) {
        const found_place *each = &all[reader->next];
        found.places[found.count++] =
            (keyword_place){each->packed & ((1 << FIELD_SHIFT) - 1), each->extent,
                            (guint32)each->packed >> FIELD_SHIFT, each->tokens, each->is_typed};
    }
    places_drop_repeats(&found);
    return found;
}
