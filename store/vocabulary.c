#include "store/vocabulary.h"

#include "base/append.h"
#include "base/for_each.h"
#include "base/simd.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/stem.h"
#include "store/term_rows.h"
#include "store/term_table.h"

/* Up to this many bytes of terms stay in memory after they have been written, so that common words
 * are not written again in every transaction. */
enum { MAX_REMEMBERED = 4 * 1024 * 1024 };
enum { MAX_MEMORY = 32 * 1024 * 1024, MAX_HEADING = 1000 };

typedef struct {
    const char *display;
    cql_fields fields;
    cql_fields written_fields;
} vocabulary_term;

struct vocabulary {
    arena *arena; /* That of the headings' displays. */
    term_table *headings;
    term_table *stems;
    /* For each language, a term_table whose bool says that the word's stems have been added. */
    GHashTable *stemmed;
    size_t stemmed_memory;
    GString *folded;
};

static void begin_lists(vocabulary *self)
{
    *self = (vocabulary){.arena = arena_new(),
                         .headings = term_table_new(sizeof(vocabulary_term)),
                         .stems = term_table_new(sizeof(vocabulary_term)),
                         .stemmed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                          (GDestroyNotify)term_table_free),
                         .folded = g_string_new(NULL)};
}

static void free_lists(vocabulary *self)
{
    arena_free(self->arena);
    term_table_free(self->headings);
    term_table_free(self->stems);
    g_hash_table_unref(self->stemmed);
    g_string_free(self->folded, true);
}

vocabulary *vocabulary_new(void)
{
    vocabulary *self = g_new(vocabulary, 1);
    begin_lists(self);
    return self;
}

void vocabulary_free(vocabulary *vocabulary)
{
    free_lists(vocabulary);
    g_free(vocabulary);
}

/* ---- Stems ----
 *
 * A word is stemmed with its accents, so it is taken from the record, and not from its folded text.
 */

char *stem_entry(const char *stem, const char *language, const char *word)
{
    return g_strconcat(stem, " ", language, " ", word, NULL);
}

typedef struct {
    vocabulary *vocabulary;
    const char *language;
    term_table *stemmed;
    const char *folded; /* The word whose stems are being taken. */
    size_t queued;
    term_lookup words[LOOKUPS_AT_ONCE];
} stemmer;

static void begin_stemming(stemmer *stems, vocabulary *self, const char *language)
{
    const char *code = language ? language : "und";
    term_table *stemmed = g_hash_table_lookup(self->stemmed, code);
    if (!stemmed) {
        stemmed = term_table_new(sizeof(bool));
        g_hash_table_insert(self->stemmed, g_strdup(code), stemmed);
    }
    stems->vocabulary = self;
    stems->language = language;
    stems->stemmed = stemmed;
    stems->queued = 0;
}

static void take_stem(void *context, const char *language, const char *stem)
{
    const stemmer *self = context;
    g_autofree char *entry = stem_entry(stem, language, self->folded);
    vocabulary_term *term = term_table_find(self->vocabulary->stems, entry, strlen(entry));
    term->fields = 1;
}

static void stem_word(stemmer *self, const char *word, size_t length)
{
    enum { OVERHEAD = 40 };
    self->vocabulary->stemmed_memory += OVERHEAD + length;
    g_autofree char *small = g_utf8_strdown(word, (gssize)length);
    g_autofree char *folded = g_strchug(fold(small));
    self->folded = folded;
    if (!strchr(folded, ' '))
        stem_in_language(small, self->language, take_stem, self);
    self->folded = NULL;
}

static void stem_queued(stemmer *self)
{
    term_lookups_finish(self->words, self->queued);
    FOR_EACH_IN (const term_lookup, each, self->words, self->queued) {
        bool *is_done = each->value;
        if (!*is_done)
            stem_word(self, each->term, each->length);
        *is_done = true;
    }
    self->queued = 0;
}

static inline simd_block is_not_ascii_letter(simd_block bytes)
{
    simd_block small = bytes | ' ';
    return (small < 'a') | (small > 'z');
}

static inline simd_block may_be_letter(simd_block bytes)
{
    return ~is_not_ascii_letter(bytes) | (bytes < 0);
}

static void stem_text(stemmer *self, const char *text)
{
    const char *end = text + strlen(text);
    while ((text = simd_find(text, end, may_be_letter)) < end) {
        const char *word = text;
        text = simd_find(text, end, is_not_ascii_letter);
        while ((guchar)*text >= 0x80 && text_is_letter(text))
            text = simd_find(g_utf8_next_char(text), end, is_not_ascii_letter);
        if (text - word >= SHORTEST_STEMMED && text - word <= 4 * LONGEST_STEMMED)
            term_lookup_begin(&self->words[self->queued++], self->stemmed, word, text - word, end);
        if (self->queued == LOOKUPS_AT_ONCE)
            stem_queued(self);
        text = (guchar)*text >= 0x80 ? g_utf8_next_char(text) : text;
    }
}

static void stem_dc(stemmer *self, const dc_record *dc)
{
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *value = dc->values[element]; value; value = value->next)
            if (element != DC_IDENTIFIER)
                stem_text(self, value->text);
}

static void stem_marc(stemmer *self, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        bool has_words = !marc_is(field, "0XX") && !marc_is(field, "33X") && !marc_is(field, "856");
        for (const marc_subfield *part = field->subfields; part && has_words; part = part->next)
            if (!g_ascii_isdigit(part->code))
                stem_text(self, part->text);
    }
}

/* ---- Both lists ---- */

/* A record's headings are folded into one text, so that they can be looked up together. */
static void add_headings(vocabulary *self, const heading *headings, size_t count)
{
    size_t starts[LOOKUPS_AT_ONCE + 1] = {0};
    append_restart(self->folded);
    for (size_t i = 0; i < count; i++) {
        fold_append(self->folded, headings[i].spelling);
        starts[i + 1] = self->folded->len;
    }
    term_lookup lookups[LOOKUPS_AT_ONCE];
    const heading *listed[LOOKUPS_AT_ONCE];
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = starts[i + 1] - starts[i];
        if (length == 0 || length > MAX_HEADING)
            continue;
        listed[used] = &headings[i];
        term_lookup_begin(&lookups[used++], self->headings, self->folded->str + starts[i] + 1,
                          length - 1, self->folded->str + self->folded->len);
    }
    term_lookups_finish(lookups, used);
    for (size_t i = 0; i < used; i++) {
        vocabulary_term *term = lookups[i].value;
        if (!term->display)
            term->display = arena_strdup(self->arena, listed[i]->text);
        term->fields |= field_bit(listed[i]->field);
    }
}

void vocabulary_add(vocabulary *vocabulary, record *record, const record_words *words)
{
    stemmer stems;
    begin_stemming(&stems, vocabulary, words->language);
    if (record->is_dc)
        stem_dc(&stems, record_dc(record));
    else
        stem_marc(&stems, record_marc(record));
    stem_queued(&stems);
    for (guint i = 0; i < words->headings->len; i += LOOKUPS_AT_ONCE)
        add_headings(vocabulary, &g_array_index(words->headings, heading, i),
                     MIN(words->headings->len - i, LOOKUPS_AT_ONCE));
}

void vocabulary_add_text(vocabulary *vocabulary, const char *text, const char *language)
{
    stemmer stems;
    begin_stemming(&stems, vocabulary, language);
    stem_text(&stems, text);
    stem_queued(&stems);
}

static size_t memory_of(const vocabulary *self)
{
    return arena_size(self->arena) + term_table_memory(self->headings) +
           term_table_memory(self->stems) + self->stemmed_memory;
}

bool vocabulary_is_full(const vocabulary *vocabulary)
{
    return memory_of(vocabulary) >= MAX_MEMORY;
}

/* Whether the term is new, or has occurred in a new field. */
static bool is_unwritten(const void *value)
{
    const vocabulary_term *term = value;
    return term->written_fields != term->fields;
}

static bool write_list(const term_table *list, term_rows *rows, GError **error)
{
    g_autoptr(GPtrArray) terms = term_table_sorted(list, is_unwritten);
    for (guint i = 0; i < terms->len; i++) {
        vocabulary_term *each = terms->pdata[i];
        each->written_fields = each->fields;
        if (!term_rows_add(rows, term_table_term(list, each), each->fields, each->display, error))
            return false;
    }
    return term_rows_finish(rows, error);
}

bool vocabulary_flush(vocabulary *vocabulary, db *db, GError **error)
{
    g_auto(term_rows) stems = {.db = db, .table = "stems"};
    g_auto(term_rows) headings = {.db = db, .table = "headings", .has_display = true};
    if (!write_list(vocabulary->stems, &stems, error) ||
        !write_list(vocabulary->headings, &headings, error))
        return false;
    if (memory_of(vocabulary) >= MAX_REMEMBERED) {
        free_lists(vocabulary);
        begin_lists(vocabulary);
    }
    return true;
}
