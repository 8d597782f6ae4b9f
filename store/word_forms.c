/* Finding the forms of a query's words among a store's own words. */
#include "base/for_each.h"
#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/words/stem.h"
#include "store/cache.h"
#include "store/query.h"
#include "store/searching.h"
#include "store/vocabulary.h"

/* ---- Words with the same stem ---- */

static void add_stem(void *stems, const char *language, const char *stem)
{
    g_ptr_array_add(stems, stem_entry(stem, language, ""));
}

/* The rows of one stem stand together, whatever their language. If the ranges were joined by OR,
 * SQLite would read the whole table for the sake of the order. */
static const char *select_stems(sql_writer *sql, const GPtrArray *stems)
{
    g_autoptr(GString) select = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < stems->len; i++) {
        char *stem = arena_strndup(sql->arena, stems->pdata[i], fold_token_length(stems->pdata[i]));
        if (!g_hash_table_add(seen, stem))
            continue;
        const char *first = sql_bind(sql, sql_printf(sql, "%s ", stem));
        g_string_append_printf(select, "%sSELECT term FROM stems WHERE term BETWEEN %s AND %s",
                               select->len > 0 ? " UNION ALL " : "", first,
                               sql_bind(sql, sql_printf(sql, "%s!", stem)));
    }
    return sql_printf(sql, "%s ORDER BY term", select->str);
}

static bool has_any_prefix(const char *text, const GPtrArray *prefixes)
{
    for (guint i = 0; i < prefixes->len; i++)
        if (g_str_has_prefix(text, prefixes->pdata[i]))
            return true;
    return false;
}

/* Gives the entries of `stems` that have one of the word's stems. */
static text_box *read_same_stem(db *db, const char *word, GError **error)
{
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free);
    stem_in_any_language(word, add_stem, stems);
    g_autoptr(GString) entries = g_string_new(NULL);
    if (stems->len == 0)
        return text_box_of(entries);
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    for (db_start_written(db, sql, select_stems(sql, stems)); db_next(db);)
        if (has_any_prefix(db_text(db, 0), stems))
            g_string_append_c(g_string_append(entries, db_text(db, 0)), '\0');
    return db_finish(db, error) ? text_box_of(entries) : NULL;
}

/* Snowball joins "universe" and "university", which is too much for a search that did not ask for
 * it. English inflections are known without it. */
static void add_stemmed(word_forms *forms, inflected_word *word, const char *entry)
{
    g_auto(GStrv) parts = g_strsplit(entry, " ", 3);
    const char *language = language_marc_code(parts[1]);
    word_forms_add(forms, word,
                   (word_form){parts[2],
                               g_str_equal(parts[1], "eng") ? FORM_DERIVED : FORM_INFLECTED,
                               stem_needs_language(parts[1]) ? language : NULL});
}

static bool add_same_stem(store *store, word_forms *forms, inflected_word *word, GError **error)
{
    g_autoptr(text_box) entries = box_cache_get(cached_texts(store), word->word);
    if (!entries && (entries = read_same_stem(store->db, word->word, error)))
        box_cache_put(cached_texts(store), word->word, entries);
    for (const char *entry = entries; entry && *entry; entry += strlen(entry) + 1)
        add_stemmed(forms, word, entry);
    return entries;
}

/* ---- Words that differ by a typo ---- */

/* Adds a test for the terms that begin with those bytes of the word. */
static void add_beginning(sql_writer *sql, GString *select, const char *start, size_t length)
{
    const char *first = sql_bind(sql, arena_strndup(sql->arena, start, length));
    g_string_append_printf(
        select, " OR term BETWEEN %s AND %s", first,
        sql_bind(sql, sql_printf(sql, "%.*s" LAST_CHARACTER, (int)length, start)));
}

typedef struct {
    sql_writer *sql;
    GString *select;
} select_in_progress;

static void list_term(void *context, const char *term)
{
    const select_in_progress *list = context;
    g_string_append_printf(list->select, ", %s",
                           sql_bind(list->sql, arena_strdup(list->sql->arena, term)));
}

/* Reading all terms would take too long, so it reads those that begin with the word's sure letters.
 * Each word that a typo in those could have come from is looked up. */
static const char *select_similar(sql_writer *sql, const char *word, size_t most, cql_fields fields,
                                  size_t sure_letters)
{
    g_autoptr(GString) select = g_string_new("term IN (''");
    for_each_typo(word, sure_letters, NULL, list_term, &(select_in_progress){sql, select});
    add_beginning(sql, g_string_append_c(select, ')'), word,
                  g_utf8_offset_to_pointer(word, (glong)sure_letters) - word);
    gint64 length = g_utf8_strlen(word, -1);
    const char *shortest = sql_bind_integer(sql, length - (gint64)most);
    const char *longest = sql_bind_integer(sql, length + (gint64)most);
    return sql_printf(
        sql,
        "SELECT term FROM terms WHERE (%s) AND length(term) BETWEEN %s AND %s AND fields & %s <> 0",
        select->str, shortest, longest, sql_bind_integer(sql, (gint64)fields));
}

bool store_find_similar(store *store, const char *word, cql_fields fields, size_t sure_letters,
                        store_similar_fn *take, void *context, GError **error)
{
    size_t most = typos_allowed(word);
    if (most == 0)
        return true;
    fields |= fields_have_text(fields) ? FIELD_BIT(TEXT) : 0;
    db *db = store->db;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    for (db_start_written(db, sql, select_similar(sql, word, most, fields, sure_letters));
         db_next(db);) {
        size_t typos = edit_distance(word, db_text(db, 0), most);
        if (typos > 0 && typos <= most)
            take(context, db_text(db, 0), typos);
    }
    return db_finish(db, error);
}

static void take_similar(void *context, const char *term, size_t typos)
{
    g_ptr_array_add(context, g_strdup_printf("%zu%s", typos, term));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The nearest are added first, in case there are too many. */
static bool add_similar(store *store, word_forms *forms, inflected_word *word, GError **error)
{
    g_autofree char *folded = g_strchug(fold(word->word));
    g_autoptr(GPtrArray) similar = g_ptr_array_new_with_free_func(g_free);
    if (!store_find_similar(store, folded, ALL_FIELDS | FIELD_BIT(TEXT), 1, take_similar, similar,
                            error))
        return false;
    g_ptr_array_sort(similar, by_text);
    for (guint i = 0; i < similar->len; i++)
        word_forms_add(forms, word, (word_form){(char *)similar->pdata[i] + 1, FORM_SIMILAR, NULL});
    return true;
}

bool store_add_forms(store *store, word_forms *forms, GError **error)
{
    FOR_EACH_IN (inflected_word, word, forms->words, forms->count)
        if (!add_same_stem(store, forms, word, error) ||
            (word->is_fuzzy && !add_similar(store, forms, word, error)))
            return false;
    return true;
}
