/* Checking the index that postings.h describes. Each place gets a hash, and the sum of those in
 * `words` must be that of those in `postings`, in whatever order they are read. */
#include "store/postings.h"
#include "store/word_places.h"

typedef struct {
    gint64 row;
    guint64 sum;
} place_sum;

static guint64 hash_bytes(guint64 hash, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = 33 * hash + (guchar)bytes[i];
    return hash;
}

static void add_place(place_sum *self, guint64 hash, word_place place)
{
    const guint64 parts[] = {self->row, place.field, place.flags, place.position, place.extent};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ hash >> 29 ^ parts[i]) * 0x9E3779B97F4A7C15;
    self->sum += hash;
}

static guint64 hash_term(term_list list, const char *word, size_t length)
{
    const char *prefix = term_list_prefix(list);
    return hash_bytes(hash_bytes(0, prefix, strlen(prefix)), word, length);
}

static void add_text(place_sum *self, const char *text, cql_field field)
{
    for (word_reader words = word_reader_new(text, field); word_reader_next(&words);) {
        add_place(self, hash_term(term_list_of(field), words.word, words.posted), words.place);
        if (words.posted < words.length)
            add_place(self, hash_term(long_word_list_of(field), LONG_WORDS, strlen(LONG_WORDS)),
                      words.place);
    }
}

static bool sum_words(db *db, place_sum *sum, GError **error)
{
    g_autofree char *select = g_strdup_printf("SELECT %s FROM words", word_row_columns(db));
    for (db_start(db, select, NULL, 0); db_next(db);) {
        sum->row = db_number(db, 0);
        g_autoptr(arena) scratch = arena_new();
        word_row words = word_row_read(db, scratch);
        for (cql_field field = 0; field < FIELD_COUNT; field++)
            add_text(sum, words.texts[field], field);
    }
    return db_finish(db, error);
}

static bool sum_texts(db *db, place_sum *sum, GError **error)
{
    for (db_start(db, "SELECT id, words FROM text_words", NULL, 0); db_next(db);) {
        sum->row = db_number(db, 0);
        add_text(sum, db_text(db, 1) ? db_text(db, 1) : "", FIELD_TEXT);
    }
    return db_finish(db, error);
}

static bool sum_postings(db *db, place_sum *sum, GError **error)
{
    for (db_start(db, "SELECT term, list FROM postings", NULL, 0); db_next(db);) {
        size_t length;
        const char *term = db_bytes(db, 0, &length);
        guint64 hash = hash_bytes(0, term, length);
        const char *list = db_bytes(db, 1, &length);
        for (posting_reader reader = {.at = list, .end = list + length}; posting_next(&reader);) {
            sum->row = reader.current.row;
            for (word_place place = NO_PLACE; posting_next_place(&reader.current.places, &place);)
                add_place(sum, hash, place);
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
