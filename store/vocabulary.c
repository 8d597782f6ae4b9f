#include "store/vocabulary.h"

#include "base/append.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/stem.h"
#include "cql/sql/pattern.h"
#include "store/engine.h"
#include "store/posting_list.h"
#include "store/term_order.h"

#include <string.h>

enum { ROWS_AT_ONCE = 100, MOST_COLUMNS = 3 };
/* Up to this many bytes of terms stay in memory after they have been written, so that common words
 * are not written again in every transaction. */
enum { MAX_REMEMBERED = 4 * 1024 * 1024 };
enum { MAX_MEMORY = 32 * 1024 * 1024, TERM_OVERHEAD = 64, MAX_HEADING = 1000 };

typedef struct {
    const char *term;
    const char *display;
    cql_fields fields;
    cql_fields written_fields;
} vocabulary_term;

struct vocabulary {
    arena *arena;
    GHashTable *terms;
    GHashTable *headings;
    GHashTable *stems;
    GHashTable *stemmed; /* The words that `stems` is for, each after its language. */
    GString *folded;
    size_t memory; /* An estimate, in bytes. */
};

vocabulary *vocabulary_new(void)
{
    vocabulary *self = g_new(vocabulary, 1);
    *self = (vocabulary){arena_new(),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_string_new(NULL),
                         0};
    return self;
}

void vocabulary_free(vocabulary *vocabulary)
{
    arena_free(vocabulary->arena);
    g_hash_table_unref(vocabulary->terms);
    g_hash_table_unref(vocabulary->headings);
    g_hash_table_unref(vocabulary->stems);
    g_hash_table_unref(vocabulary->stemmed);
    g_string_free(vocabulary->folded, true);
    g_free(vocabulary);
}

static void add_term(vocabulary *self, GHashTable *list, const char *term, const char *display,
                     cql_field field)
{
    vocabulary_term *known = g_hash_table_lookup(list, term);
    if (!known) {
        known = arena_array(self->arena, vocabulary_term, 1);
        *known = (vocabulary_term){arena_strdup(self->arena, term),
                                   arena_strdup(self->arena, display), 0, 0};
        g_hash_table_insert(list, (char *)known->term, known);
        self->memory += TERM_OVERHEAD + strlen(term) * (display ? 2 : 1);
    }
    known->fields |= field_bit(field);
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
    const char *folded;
} stem_taker;

static void take_stem(void *context, const char *language, const char *stem)
{
    const stem_taker *self = context;
    g_autofree char *entry = stem_entry(stem, language, self->folded);
    add_term(self->vocabulary, self->vocabulary->stems, entry, NULL, 0);
}

static void stem_word(vocabulary *self, const char *language, const char *word, size_t length)
{
    GString *key = g_string_truncate(self->folded, 0);
    append_text(key, language ? language : "und");
    append_bytes(key, word, length);
    if (g_hash_table_contains(self->stemmed, key->str))
        return;
    g_hash_table_add(self->stemmed, arena_strdup(self->arena, key->str));
    self->memory += TERM_OVERHEAD + length;
    g_autofree char *small = g_utf8_strdown(word, (gssize)length);
    g_autofree char *folded = g_strchug(fold(small));
    if (!strchr(folded, ' '))
        stem_in_language(small, language, take_stem, &(stem_taker){self, folded});
}

static void stem_text(vocabulary *self, const char *language, const char *text)
{
    while (*text) {
        const char *word = text;
        while (text_is_letter(text))
            text = g_utf8_next_char(text);
        if (text - word >= SHORTEST_STEMMED && text - word <= 4 * LONGEST_STEMMED)
            stem_word(self, language, word, text - word);
        text = *text ? g_utf8_next_char(text) : text;
    }
}

static void stem_record(vocabulary *self, record *record, const char *language)
{
    for (dc_element element = 0; record->is_dc && element < DC_COUNT; element++)
        for (const dc_value *value = record_dc(record)->values[element]; value; value = value->next)
            stem_text(self, language, element == DC_IDENTIFIER ? "" : value->text);
    for (const marc_field *field = record->is_dc ? NULL : record_marc(record)->fields; field;
         field = field->next) {
        bool has_words = !marc_is(field, "0XX") && !marc_is(field, "33X") && !marc_is(field, "856");
        for (const marc_subfield *part = field->subfields; part && has_words; part = part->next)
            stem_text(self, language, g_ascii_isdigit(part->code) ? "" : part->text);
    }
}

/* ---- All lists ---- */

void vocabulary_add(vocabulary *vocabulary, record *record, record_words *words)
{
    stem_record(vocabulary, record, words->language);
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        char *rest = field == FIELD_KEYS ? NULL : words->fields[field]->str;
        for (const char *term; (term = strsep(&rest, " "));)
            if (*term && *term != *VALUE_EDGE && *term != *ELISION_TOKEN)
                add_term(vocabulary, vocabulary->terms, term, NULL, field);
    }
    for (guint i = 0; i < words->headings->len; i++) {
        const heading *each = &g_array_index(words->headings, heading, i);
        GString *folded = g_string_truncate(vocabulary->folded, 0);
        fold_append(folded, each->spelling);
        if (folded->len > 0 && folded->len <= MAX_HEADING)
            add_term(vocabulary, vocabulary->headings, folded->str + 1, each->text, each->field);
    }
}

void vocabulary_add_text(vocabulary *vocabulary, const char *text, const char *language,
                         const char *terms)
{
    stem_text(vocabulary, language, text);
    while (*terms) {
        const char *word = terms + strlen(TEXT_PREFIX);
        if (!g_str_equal(word, LONG_WORDS))
            add_term(vocabulary, vocabulary->terms, word, NULL, FIELD_TEXT);
        const char *places = terms + strlen(terms) + 1;
        terms = places + strlen(places) + 1;
    }
}

bool vocabulary_is_full(const vocabulary *vocabulary)
{
    return vocabulary->memory >= MAX_MEMORY;
}

static char *write_insert(const char *table, size_t rows, size_t columns)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s AS t VALUES (?1", table);
    for (size_t i = 1; i < rows * columns; i++)
        g_string_append_printf(sql, "%s?%zu", i % columns ? ", " : "), (", i + 1);
    /* A heading takes its latest spelling, which may be a correction of its accents. */
    bool has_display = columns == MOST_COLUMNS;
    g_string_append_printf(sql,
                           ") ON CONFLICT (term) DO UPDATE SET fields = t.fields | "
                           "excluded.fields%s WHERE t.fields | excluded.fields <> t.fields%s",
                           has_display ? ", display = excluded.display" : "",
                           has_display ? " OR t.display <> excluded.display" : "");
    return g_string_free(sql, false);
}

/* Gives the terms that are new, or have occurred in a new field, in order. */
static GPtrArray *take_unwritten(GHashTable *list)
{
    g_autoptr(GHashTable) unwritten = g_hash_table_new(NULL, NULL);
    GHashTableIter all;
    g_hash_table_iter_init(&all, list);
    for (void *term, *value; g_hash_table_iter_next(&all, &term, &value);) {
        vocabulary_term *each = value;
        if (each->written_fields != each->fields)
            g_hash_table_insert(unwritten, term, each);
        each->written_fields = each->fields;
    }
    return values_in_key_order(unwritten);
}

static bool write_list(GHashTable *list, db *db, const char *table, size_t columns, GError **error)
{
    g_autoptr(GPtrArray) terms = take_unwritten(list);
    g_autofree char *for_all = write_insert(table, ROWS_AT_ONCE, columns);
    for (guint next = 0; next < terms->len;) {
        db_value values[ROWS_AT_ONCE * MOST_COLUMNS];
        size_t rows = 0;
        for (; next < terms->len && rows < ROWS_AT_ONCE; next++) {
            const vocabulary_term *each = terms->pdata[next];
            const db_value row[] = {DB_TEXT(each->term), DB_NUMBER(each->fields),
                                    DB_TEXT(each->display)};
            if (strlen(each->term) <= store_engine_of(db)->longest_term)
                memcpy(values + columns * rows++, row, columns * sizeof *row);
        }
        if (rows == 0)
            break;
        g_autofree char *for_rest = rows < ROWS_AT_ONCE ? write_insert(table, rows, columns) : NULL;
        db_start(db, for_rest ? for_rest : for_all, values, rows * columns);
        if (!db_finish(db, error))
            return false;
    }
    return true;
}

bool vocabulary_flush(vocabulary *vocabulary, db *db, GError **error)
{
    if (!write_list(vocabulary->terms, db, "terms", 2, error) ||
        !write_list(vocabulary->stems, db, "stems", 2, error) ||
        !write_list(vocabulary->headings, db, "headings", 3, error))
        return false;
    if (vocabulary->memory < MAX_REMEMBERED)
        return true;
    g_hash_table_remove_all(vocabulary->terms);
    g_hash_table_remove_all(vocabulary->headings);
    g_hash_table_remove_all(vocabulary->stems);
    g_hash_table_remove_all(vocabulary->stemmed);
    arena_free(vocabulary->arena);
    vocabulary->arena = arena_new();
    vocabulary->memory = 0;
    return true;
}
