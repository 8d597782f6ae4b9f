/* A row's tokens are the titles' words, and for each whole title a hash with VALUE_EDGE before it.
 * They only put hits in order, so it does no harm to cut them short or for two titles to have the
 * same hash. */
#include "store/titles.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/sql/pattern.h"
#include "store/engine.h"
#include "store/id_sets.h"
#include "store/postings.h"
#include "store/search.h"

#include <string.h>

enum { LONGEST_WORD = 64, MOST_TEXT = 4096 }; /* Both are in bytes. */

static void append_word(GString *out, const char *word, size_t length)
{
    g_string_append_len(out, word, (gssize)text_cut(word, length, LONGEST_WORD));
}

/* The hash is FNV-1a, and is part of the store's format. */
static void append_hash(GString *out, const char *title, size_t length)
{
    guint32 hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (guchar)title[i]) * 16777619U;
    g_string_append_printf(out, VALUE_EDGE "%x", hash);
}

/* `out` has a space before and after each token. A token that it has already is not added again. */
static void append_field(GString *out, const char *field)
{
    const char *title = strchr(field, ' ');
    for (const char *at = title; at && out->len < MOST_TEXT; at = strchr(at + 1, ' ')) {
        size_t start = out->len;
        if (at[1] == *VALUE_EDGE) {
            append_hash(out, title, at - title);
            title = at + strlen(" " VALUE_EDGE);
        } else {
            append_word(out, at + 1, strcspn(at + 1, " "));
        }
        const char *token = g_string_append_c(out, ' ')->str + start - 1;
        if (memmem(out->str, start, token, out->len - start + 1))
            g_string_truncate(out, start);
    }
}

const char *titles_tokens(arena *arena, const record_words *words)
{
    g_autoptr(GString) tokens = g_string_new(" ");
    append_field(tokens, words->fields[FIELD_TITLE]->str);
    append_field(tokens, words->fields[FIELD_UNIFORM_TITLE]->str);
    append_field(tokens, words->fields[FIELD_HEADING]->str);
    return arena_strdup(arena, tokens->str);
}

bool titles_put(word_tables *tables, gint64 id, const char *title, const char *tokens,
                GError **error)
{
    glong length = title ? g_utf8_strlen(title, -1) : ROWIDS_PER_RECORD;
    return word_table_put(tables, TABLE_TITLES,
                          id * ROWIDS_PER_RECORD + MIN(length, ROWIDS_PER_RECORD - 1), &tokens,
                          error);
}

bool titles_delete(word_tables *tables, gint64 id, GError **error)
{
    return word_table_delete(tables, TABLE_TITLES, id * ROWIDS_PER_RECORD,
                             (id + 1) * ROWIDS_PER_RECORD - 1, error);
}

static GArray *find_in_postings(db *db, char **tokens, cql_operator op, GError **error)
{
    GArray *rows = postings_find_word(db, "titles", *tokens, error);
    while (rows && *++tokens && (rows->len > 0 || op == CQL_OR))
        rows = ids_combine(rows, op, postings_find_word(db, "titles", *tokens, error));
    return rows;
}

static GArray *find_in_fts(db *db, char **tokens, cql_operator op, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    g_autofree char *query = g_strjoinv(op == CQL_OR ? " OR " : " AND ", tokens);
    return select_ids(db, sql,
                      sql_printf(sql, "SELECT rowid AS id FROM titles WHERE titles MATCH %s",
                                 sql_bind(sql, g_strdelimit(query, MASKS, '*'))),
                      error);
}

/* Each token follows a space, and may end with MASK_ANY. */
static GArray *find_rows(db *db, const GString *listed, cql_operator op, GError **error)
{
    if (listed->len == 0)
        return ids_new();
    g_auto(GStrv) tokens = g_strsplit(listed->str + 1, " ", -1);
    return (store_engine_of(db)->has_postings ? find_in_postings : find_in_fts)(db, tokens, op,
                                                                                error);
}

GArray *titles_find_whole(db *db, const query_keywords *wanted, GError **error)
{
    g_autoptr(GString) tokens = g_string_new(NULL);
    for (guint i = 0; i < wanted->titles->len; i++)
        append_hash(g_string_append_c(tokens, ' '), wanted->titles->pdata[i],
                    strlen(wanted->titles->pdata[i]));
    return find_rows(db, tokens, CQL_OR, error);
}

GArray *titles_find_words(db *db, const query_keywords *wanted, cql_operator op, GError **error)
{
    g_autoptr(GString) tokens = g_string_new(NULL);
    for (const query_keyword *word = wanted->words; word < wanted->words + wanted->count; word++) {
        if (!(word->fields & FIELD_BIT(TITLE)))
            continue;
        append_word(g_string_append_c(tokens, ' '), word->text, strlen(word->text));
        if (word->is_prefix)
            g_string_append_c(tokens, MASK_ANY);
    }
    return find_rows(db, tokens, op, error);
}
