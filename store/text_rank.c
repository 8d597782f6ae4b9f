#include "store/text_rank.h"

#include "store/handle.h"
#include "store/searching.h"
#include "store/texts.h"

/* A keyword whose places do not fit into what is left of this is not counted. */
enum { MOST_PLACES = 4 * 1024 * 1024 };

struct text_reader {
    const query_keywords *wanted;
    place_reader readers[MAX_KEYWORDS];
    keyword_places found[MAX_KEYWORDS]; /* In the record that was read last. */
};

static bool read_lengths(db *db, term_statistics *statistics, GError **error)
{
    db_query(db, "SELECT records, length FROM field_lengths WHERE field = ?1",
             DB_NUMBER(FIELD_TEXT));
    if (db_next(db)) {
        statistics->texts = (double)db_number(db, 0);
        statistics->text_lengths = (double)db_number(db, 1);
    }
    return db_finish(db, error);
}

text_reader *text_reader_new(store *store, const query_keywords *wanted, const row_set *hits,
                             term_statistics *statistics, GError **error)
{
    g_autoptr(text_reader) self = g_new0(text_reader, 1);
    self->wanted = wanted;
    for (size_t i = 0, room = MOST_PLACES; i < wanted->count; i++) {
        if (!wanted->words[i].is_in_text)
            continue;
        place_request request = {
            .fields = FIELD_BIT(TEXT), .hits = hits, .kept_fields = FIELD_BIT(TEXT), .room = room};
        g_autoptr(GArray) places = keyword_places_find(store, &wanted->words[i], &request, error);
        if (!places || !keyword_count_rows(store, &wanted->words[i], FIELD_BIT(TEXT),
                                           &statistics->having_in_text[i], error))
            return NULL;
        if (request.room == 0)
            continue;
        room = request.room;
        self->readers[i] = (place_reader){g_steal_pointer(&places), 0,
                                          g_array_new(false, false, sizeof(keyword_place))};
    }
    return read_lengths(store->db, statistics, error) ? g_steal_pointer(&self) : NULL;
}

void text_reader_free(text_reader *reader)
{
    for (size_t i = 0; i < reader->wanted->count; i++) {
        if (!reader->readers[i].all)
            continue;
        g_array_unref((GArray *)reader->readers[i].all);
        g_array_unref(reader->readers[i].of_record);
    }
    g_free(reader);
}

text_evidence text_reader_read(text_reader *reader, gint64 record, const GArray *by_metadata)
{
    for (size_t i = 0; i < reader->wanted->count; i++)
        if (reader->readers[i].all)
            reader->found[i] = place_reader_read(&reader->readers[i], record);
    bool is_needed = !g_array_binary_search((GArray *)by_metadata, &record, compare_int64, NULL);
    return text_evidence_of(reader->wanted, reader->found, is_needed);
}

static bool add_match(store *store, text_reader *reader, gint64 record, const GArray *by_metadata,
                      record_original *to, GError **error)
{
    text_evidence evidence = text_reader_read(reader, record, by_metadata);
    guint32 position = text_best_passage(reader->wanted, reader->found);
    if (!position && !evidence.is_needed)
        return true;
    g_autofree char *snippet =
        position ? texts_snippet(store, record, position, reader->wanted, error) : g_strdup("");
    to->text_match = snippet ? text_match_pack(&evidence, snippet) : NULL;
    return snippet;
}

typedef struct {
    gint64 record; /* It comes first, for compare_int64(). */
    store_hit *hit;
} numbered_hit;

bool store_match_texts(store *store, const query_keywords *wanted, const GArray *by_metadata,
                       const gint64 *numbers, size_t count, store_hit *hits, GError **error)
{
    g_autoptr(row_set) records =
        row_set_take(ids_put_in_order(g_array_append_vals(ids_new(), numbers, count)));
    g_autoptr(GArray) in_order = g_array_new(false, false, sizeof(numbered_hit));
    for (size_t i = 0; i < count; i++)
        if (hits[i].original.bytes)
            g_array_append_vals(in_order, &(numbered_hit){numbers[i], &hits[i]}, 1);
    g_array_sort(in_order, compare_int64);
    g_autoptr(text_reader) reader =
        text_reader_new(store, wanted, records, &(term_statistics){0}, error);
    for (guint i = 0; reader && i < in_order->len; i++) {
        const numbered_hit *each = &g_array_index(in_order, numbered_hit, i);
        if (!add_match(store, reader, each->record, by_metadata, &each->hit->original, error))
            return false;
    }
    return reader;
}

char *text_around_word(store *store, gint64 record, const char *folded, GError **error)
{
    g_autofree char *text = g_strconcat(" ", folded, NULL);
    keyword_form form = {.text = text, .tokens = 1, .is_typed = true};
    query_keywords wanted = {.words = {{.forms = &form, .count = 1, .is_in_text = true}},
                             .count = 1};
    g_autoptr(row_set) records = row_set_of(&record, 1);
    g_autoptr(text_reader) reader =
        text_reader_new(store, &wanted, records, &(term_statistics){0}, error);
    if (!reader)
        return NULL;
    keyword_places found =
        reader->readers[0].all ? place_reader_read(reader->readers, record) : (keyword_places){0};
    return found.count > 0 ? texts_snippet(store, record, found.places[0].position, &wanted, error)
                           : g_strdup("");
}
