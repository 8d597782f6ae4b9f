#include "store/keyword_places.h"

#include "store/handle.h"
#include "store/searching.h"

void place_finder_clear(place_finder *finder)
{
    g_clear_pointer(&finder->languages, g_hash_table_unref);
}

static void free_bitmap(void *bitmap)
{
    id_bitmap_clear(bitmap);
    g_free(bitmap);
}

static const id_bitmap *records_in(place_finder *self, const char *language, GError **error)
{
    if (!self->languages)
        self->languages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_bitmap);
    id_bitmap *records = g_hash_table_lookup(self->languages, language);
    g_autoptr(arena) scratch = records ? NULL : arena_new();
    g_autoptr(GArray) rows =
        records ? NULL
                : store_search(self->store, self->kind,
                               condition_for_words(scratch, FIELD_BIT(LANGUAGE), language, false),
                               error);
    if (rows) {
        records = g_new(id_bitmap, 1);
        *records = id_bitmap_of((gint64 *)rows->data, rows->len);
        g_hash_table_insert(self->languages, (char *)language, records);
    }
    return records;
}

/* Merges from the end, into `left`, and frees `right`. */
static GArray *merge_places(GArray *left, GArray *right)
{
    size_t rest = left->len;
    found_place *all = (found_place *)g_array_set_size(left, rest + right->len)->data;
    for (size_t more = right->len, end = left->len; more > 0;) {
        const found_place *next = &g_array_index(right, found_place, more - 1);
        bool is_own = rest > 0 && all[rest - 1].packed > next->packed;
        all[--end] = is_own ? all[rest - 1] : *next;
        rest -= is_own;
        more -= !is_own;
    }
    g_array_unref(right);
    return left;
}

/* The typed form is mostly the commonest, so it is merged last. */
GArray *place_finder_find(place_finder *self, const query_keyword *word, place_request *request,
                          GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(found_place));
    for (size_t i = word->count; i-- > 0;) {
        const char *language = word->forms[i].language;
        request->form = &word->forms[i];
        request->allowed = language ? records_in(self, language, error) : NULL;
        GArray *places = !language || request->allowed
                             ? postings_find_places(self->store->db, request, error)
                             : NULL;
        if (!places)
            return NULL;
        all = merge_places(places, all);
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
