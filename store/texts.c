#include "store/texts.h"

#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "base/words/respell.h"
#include "records/ranking/score.h"
#include "records/ranking/snippet.h"
#include "records/record_words.h"
#include "store/cache.h"
#include "store/describing.h"
#include "store/handle.h"
#include "store/record_rows.h"
#include "store/word_rows.h"

/* A text is folded in sections of about this many bytes. `text_words.sections` says where each
 * begins, and then where each respelt one does, so that a snippet needs only one of them to be
 * folded again. */
enum { SECTION_BYTES = 2000, BYTES_AROUND_SECTION = 600 };

/* A section is respelt with this many bytes of the next, for a phrase that runs into that. */
enum { OVERLAP_BYTES = 100 };

/* Both numbers are little-endian. */
typedef struct {
    guint32 position; /* That of its first token. */
    guint32 offset;
} text_section;

/* ---- Reading ---- */

bool store_has_texts(store *store, bool *has_any, GError **error)
{
    if (!store->knows_of_texts &&
        !cached_has_row(store, "SELECT 1 FROM texts LIMIT 1", &store->has_texts, error))
        return false;
    store->knows_of_texts = true;
    *has_any = store->has_texts;
    return true;
}

static void select_text(db *db, gint64 record)
{
    db_start_for_keys(db, (db_keys){record, record}, "SELECT text FROM texts WHERE id = ?1",
                      DB_VALUES(DB_NUMBER(record)));
}

char *store_read_text(store *store, gint64 record, GError **error)
{
    select_text(store->db, record);
    g_autofree char *text = g_strdup(db_next(store->db) ? db_text(store->db, 0) : "");
    return db_finish(store->db, error) ? g_steal_pointer(&text) : NULL;
}

static bool find_section(db *db, gint64 record, guint32 position, size_t *offset, GError **error)
{
    db_query(db, "SELECT sections FROM text_words WHERE id = ?1", DB_NUMBER(record));
    size_t length = 0;
    const char *all = db_next(db) ? db_bytes(db, 0, &length) : NULL;
    for (size_t at = 0; at + sizeof(text_section) <= length; at += sizeof(text_section)) {
        text_section each;
        memcpy(&each, all + at, sizeof each);
        if (GUINT32_FROM_LE(each.position) <= position)
            *offset = GUINT32_FROM_LE(each.offset);
    }
    return db_finish(db, error);
}

static size_t break_from(const char *text, size_t length, size_t offset)
{
    return offset < length ? (size_t)(text_next_break(text + offset) - text) : length;
}

char *texts_snippet(store *store, gint64 record, guint32 position, const query_keywords *wanted,
                    GError **error)
{
    size_t offset = 0;
    if (!find_section(store->db, record, position, &offset, error))
        return NULL;
    select_text(store->db, record);
    size_t length = 0;
    const char *text = db_next(store->db) ? db_bytes(store->db, 0, &length) : "";
    size_t start =
        offset > BYTES_AROUND_SECTION ? break_from(text, length, offset - BYTES_AROUND_SECTION) : 0;
    size_t end = break_from(text, length, offset + SECTION_BYTES + BYTES_AROUND_SECTION);
    g_autofree char *snippet = snippet_of(wanted, text, start, end);
    return db_finish(store->db, error) ? g_steal_pointer(&snippet) : NULL;
}

/* ---- Indexing ---- */

typedef struct {
    const char *text;
    size_t length;
    GString *words;
    GArray *sections;
    guint32 position; /* That of the next token. */
    bool has_repeats; /* They begin after a double VALUE_EDGE. */
} text_folder;

/* The caller frees it. */
static char *copy_section(const text_folder *self, size_t start, size_t end)
{
    return g_strdelimit(g_strndup(self->text + start, end - start), "\n", ' ');
}

static void add_section(text_folder *self, size_t start, const char *folded)
{
    g_array_append_vals(self->sections,
                        &(text_section){GUINT32_TO_LE(self->position), GUINT32_TO_LE(start)}, 1);
    g_string_append(self->words, folded);
    FOR_EACH_TOKEN (token, folded)
        self->position++;
}

/* The whole text is one value, so that a phrase may run from one line or page into the next. */
static void add_as_written(text_folder *self)
{
    for (size_t start = 0, end; start < self->length; start = end) {
        end = break_from(self->text, self->length, start + SECTION_BYTES);
        g_autofree char *section = copy_section(self, start, end);
        g_autofree char *folded = fold(section);
        add_section(self, start, folded);
    }
    g_string_append(self->words, " " VALUE_EDGE);
    self->position++;
}

/* An ELISION_TOKEN keeps a section's edge from passing for the start or the end of the text. */
static void add_repeat(text_folder *self, size_t start, size_t end, const char *respelt)
{
    g_autoptr(GString) folded = g_string_new(start > 0 ? " " ELISION_TOKEN : "");
    size_t first = folded->len;
    fold_append(folded, respelt);
    words_divide_at_elisions(folded, first);
    g_string_append(folded, end < self->length ? " " ELISION_TOKEN " " VALUE_EDGE : " " VALUE_EDGE);
    g_string_append(self->words, self->has_repeats ? "" : VALUE_EDGE);
    self->has_repeats = true;
    add_section(self, start, folded->str);
}

/* The spellings are the two that a record's fields get, and follow the text as those do: see
 * cql/sql/pattern.h. */
static void add_respelt(text_folder *self, const char *language)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autoptr(GString) native = g_string_new(NULL);
    for (size_t start = 0, next; start < self->length; start = next) {
        next = break_from(self->text, self->length, start + SECTION_BYTES);
        size_t end = break_from(self->text, self->length, next + OVERLAP_BYTES);
        g_autofree char *section = copy_section(self, start, end);
        if (!respell_changes(section))
            continue;
        respell(plain, section, (respelling){respell_and_word(NULL), false, true});
        respell(native, section, (respelling){respell_and_word(language), true, true});
        add_repeat(self, start, end, plain->str);
        if (!g_string_equal(plain, native))
            add_repeat(self, start, end, native->str);
    }
}

/* Gives the MARC code of the record's first language, or NULL. */
static bool read_language(db *db, gint64 record, const char **language, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    db_start_for_keys(db, (db_keys){record, record},
                      sql_printf(sql, "SELECT %s FROM words WHERE rowid = ?1",
                                 sql_for_words(sql, FIELD_BIT(LANGUAGE))),
                      DB_VALUES(DB_NUMBER(record)));
    g_auto(GStrv) tokens = g_strsplit(db_next(db) ? db_text(db, 0) : "", " ", 3);
    *language = tokens[0] && tokens[1] ? language_marc_code(tokens[1]) : NULL;
    return db_finish(db, error);
}

static bool index_text(store *store, gint64 record, const char *text, GError **error)
{
    const char *language;
    if (!read_language(store->db, record, &language, error))
        return false;
    g_autoptr(GString) words = g_string_new(VALUE_EDGE);
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(text_section));
    text_folder folder = {text, strlen(text), words, sections, .position = 2};
    add_as_written(&folder);
    add_respelt(&folder, language);
    store_indexer_add_text(store->indexer, text, language);
    return postings_put_text(store->postings, record, words->str,
                             DB_BYTES(sections->data, sections->len * sizeof(text_section)),
                             error) &&
           (!store_indexer_is_full(store->indexer) ||
            store_save_vocabulary(store, store->indexer, error));
}

bool texts_index(store *store, gint64 record, GError **error)
{
    bool has_any;
    if (!store_has_texts(store, &has_any, error))
        return false;
    g_autofree char *text = has_any ? store_read_text(store, record, error) : NULL;
    return !has_any || (text && (!*text || index_text(store, record, text, error)));
}

/* ---- Writing ---- */

bool texts_delete(store *store, gint64 record, GError **error)
{
    bool has_any;
    if (!store_has_texts(store, &has_any, error))
        return false;
    if (!has_any)
        return true;
    db_start_for_keys(store->db, (db_keys){record, record}, "DELETE FROM texts WHERE id = ?1",
                      DB_VALUES(DB_NUMBER(record)));
    return db_finish(store->db, error) && postings_delete_text(store->postings, record, error);
}

/* It gives 0 if there is no such record. */
static bool find_record(db *db, const store_item_key *key, gint64 *record, GError **error)
{
    if (key->record)
        db_query(db, "SELECT record FROM items WHERE record = ?1", DB_NUMBER(key->record));
    else
        db_query(db, "SELECT record FROM items WHERE harvest = ?1 AND origin = ?2",
                 DB_NUMBER(key->harvest), DB_TEXT(key->identifier));
    *record = db_next(db) ? db_number(db, 0) : 0;
    return db_finish(db, error);
}

bool store_put_text(store *store, const store_item_key *key, const char *text, GError **error)
{
    gint64 record;
    g_autofree char *former =
        find_record(store->db, key, &record, error) ? store_read_text(store, record, error) : NULL;
    if (!former || !record || g_str_equal(former, text ? text : ""))
        return former;
    if (*former && !texts_delete(store, record, error))
        return false;
    if (!text || !*text)
        return true;
    store->knows_of_texts = store->has_texts = true;
    return db_insert(store->db, "texts(id, text)", DB_VALUES(DB_NUMBER(record), DB_TEXT(text)),
                     error) &&
           index_text(store, record, text, error);
}
