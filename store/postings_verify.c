/* Checking the index that postings.h describes. Each place gets a hash, and the sum of those in
 * `words` must be that of those in `postings`, in whatever order they are read. */
#include "store/postings.h"

typedef struct {
    gint64 row;
    guint64 sum;
} place_sum;

static void add_place(void *context, const char *term, word_place place)
{
    place_sum *self = context;
    const guint64 parts[] = {self->row, place.field, place.flags, place.position, place.extent};
    guint64 hash = g_str_hash(term);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ hash >> 29 ^ parts[i]) * 0x9E3779B97F4A7C15;
    self->sum += hash;
}

static bool sum_words(db *db, place_sum *sum, GError **error)
{
    for (db_start(db, "SELECT * FROM words", NULL, 0); db_next(db);) {
        sum->row = db_number(db, 0);
        g_autoptr(arena) scratch = arena_new();
        word_row words = word_row_read(db, scratch);
        for (cql_field field = 0; field < FIELD_COUNT; field++)
            posting_for_each_place(words.texts[field], field, add_place, sum);
    }
    return db_finish(db, error);
}

static bool sum_texts(db *db, place_sum *sum, GError **error)
{
    for (db_start(db, "SELECT id, words FROM text_words", NULL, 0); db_next(db);) {
        sum->row = db_number(db, 0);
        posting_for_each_place(db_text(db, 1) ? db_text(db, 1) : "", FIELD_TEXT, add_place, sum);
    }
    return db_finish(db, error);
}

static bool sum_postings(db *db, place_sum *sum, GError **error)
{
    for (db_start(db, "SELECT term, list FROM postings", NULL, 0); db_next(db);) {
        size_t length;
        const char *list = db_bytes(db, 1, &length);
        for (posting_reader reader = {.at = list, .end = list + length}; posting_next(&reader);) {
            sum->row = reader.current.row;
            for (word_place place = NO_PLACE; posting_next_place(&reader.current.places, &place);)
                add_place(sum, db_text(db, 0), place);
        }
    }
    return db_finish(db, error);
}

bool postings_verify(db *db, GError **error)
{
    place_sum in_words = {0};
    place_sum in_postings = {0};
    return sum_words(db, &in_words, error) && sum_texts(db, &in_words, error) &&
           sum_postings(db, &in_postings, error) &&
           (in_words.sum == in_postings.sum ||
            db_damaged(db, error, "\"postings\" and \"words\" disagree"));
}
