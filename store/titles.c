/* A row's tokens are the titles' words, and for each whole title a hash with VALUE_EDGE before it.
 * They only put hits in order, so it does no harm to cut them short or for two titles to have the
 * same hash. */
#include "store/titles.h"

#include "base/text/text.h"
#include "cql/sql/pattern.h"
#include "store/engine.h"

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

bool titles_put(db *db, gint64 id, const char *title, const char *tokens, GError **error)
{
    glong length = title ? g_utf8_strlen(title, -1) : ROWIDS_PER_RECORD;
    db_query(db, "INSERT INTO titles(rowid, tokens) VALUES (?1, ?2)",
             DB_NUMBER(id * ROWIDS_PER_RECORD + MIN(length, ROWIDS_PER_RECORD - 1)),
             DB_TEXT(tokens));
    return db_finish(db, error);
}

bool titles_delete(db *db, gint64 id, GError **error)
{
    db_query(db, "DELETE FROM titles WHERE rowid >= ?1 AND rowid < ?2",
             DB_NUMBER(id * ROWIDS_PER_RECORD), DB_NUMBER((id + 1) * ROWIDS_PER_RECORD));
    return db_finish(db, error);
}

static GString *continue_query(GString *query, const title_query_syntax *syntax, cql_operator op)
{
    return g_string_append(query, query->len == 0 ? ""
                                  : op == CQL_OR  ? syntax->or_operator
                                                  : syntax->and_operator);
}

static const char *select_rows(const db *db, sql_writer *sql, const GString *query)
{
    if (query->len == 0)
        return NULL;
    return sql_printf(sql, "SELECT rowid AS id FROM titles WHERE %s",
                      sql_printf(sql, store_engine_of(db)->titles.test, sql_bind(sql, query->str)));
}

const char *titles_select_whole(const db *db, sql_writer *sql, const query_keywords *wanted)
{
    g_autoptr(GString) query = g_string_new(NULL);
    for (guint i = 0; i < wanted->titles->len; i++)
        append_hash(continue_query(query, &store_engine_of(db)->titles, CQL_OR),
                    wanted->titles->pdata[i], strlen(wanted->titles->pdata[i]));
    return select_rows(db, sql, query);
}

const char *titles_select_words(const db *db, sql_writer *sql, const query_keywords *wanted,
                                cql_operator op)
{
    const title_query_syntax *syntax = &store_engine_of(db)->titles;
    g_autoptr(GString) query = g_string_new(NULL);
    for (const query_keyword *word = wanted->words; word < wanted->words + wanted->count; word++) {
        if (!(word->fields & FIELD_BIT(TITLE)))
            continue;
        append_word(continue_query(query, syntax, op), word->text, strlen(word->text));
        g_string_append(query, word->is_prefix ? syntax->truncation : "");
    }
    return select_rows(db, sql, query);
}
