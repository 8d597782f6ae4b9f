#include "gateway/frontends/search_box.h"

#include "base/text/language.h"
#include "cql/lenient.h"
#include "cql/to_cql.h"

#include <string.h>

static bool has_match(const char *expression, const char *text)
{
    return g_regex_match_simple(expression, text, 0, 0);
}

/* ---- Indexes ---- */

static bool is_index_of(const source_settings *source, const cql_node *clause)
{
    g_autoptr(arena) scratch = arena_new();
    const local_indexes *local =
        source->local_indexes ? source->local_indexes : &default_local_indexes;
    return cql_index_map_find(source->indexes, clause->index_name.resolved) ||
           (source_is_store(source) && local_index_of_books(scratch, local, clause));
}

static bool is_known_index(const char *name, size_t length, const config *settings)
{
    g_autofree char *resolved = g_ascii_strdown(name, (gssize)length);
    const GPtrArray *sources = settings->everything.sources;
    bool is_known = cql_index_find(resolved, true) || has_match("^[a-z]\\w+\\.\\w", resolved);
    for (guint i = 0; i < sources->len && !is_known; i++)
        is_known = is_index_of(sources->pdata[i], &(cql_node){.index_name.resolved = resolved});
    return is_known;
}

/* Typed words can pass for CQL by chance: "Against all odds" searches the index "Against", and
 * "E=mc2" the index "E". */
static bool has_unknown_index(const cql_node *node, const config *settings)
{
    if (node->op != CQL_CLAUSE)
        return has_unknown_index(node->left, settings) || has_unknown_index(node->right, settings);
    const char *name = node->index_name.written;
    return !node->index && !is_known_index(name, strlen(name), settings);
}

/* Whether some clause plainly begins with an index. It does not in "Language = Sprache", nor in
 * "The death of the author = La mort de l'auteur". */
static bool names_index(const char *text, const config *settings)
{
    bool starts_clause = true;
    for (cql_token token = cql_token_read(text, true); token.kind != TOKEN_END;
         token = cql_token_read(token.end, true)) {
        bool is_spaced = g_str_has_prefix(token.end, " = ");
        if (token.kind == TOKEN_WORD && cql_lenient_starts_clause(token) &&
            (!is_spaced || (starts_clause && g_ascii_islower(*token.start))) &&
            is_known_index(token.start, token.end - token.start, settings))
            return true;
        starts_clause = token.kind == TOKEN_OPEN || cql_token_is(token, CQL_BOOLEANS);
    }
    return false;
}

/* ---- Masks ---- */

/* A title that has only stars after its words is found by the masks too. */
static bool has_inner_mask(const char *text)
{
    return has_match("[?^]|\\*\\w|(^|\\s)\\*", text);
}

/* ---- The readings ---- */

/* "Sprache" is no language code, "Datum" is no date, and a reader knows no result set. */
static bool fits_index(const cql_node *clause)
{
    cql_index_kind kind = clause->index ? clause->index->kind : INDEX_TEXT;
    if (kind == INDEX_RESULT_SET)
        return false;
    return kind == INDEX_LANGUAGE ? language_marc_code(clause->term.written) != NULL
                                  : kind != INDEX_DATE || g_ascii_isdigit(*clause->term.written);
}

/* Whether it can only be a mistake to read the text as CQL, as with "x^2" or "War and/or peace". */
static bool is_faulty(const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return node->term.fault || node->prefixes || !fits_index(node);
    return (node->modifiers && node->op != CQL_PROX) || node->prefixes || is_faulty(node->left) ||
           is_faulty(node->right);
}

/* Whether the query finds every title that is spelt like it. */
static bool finds_own_words(const cql_node *node)
{
    return node->op == CQL_CLAUSE
               ? !node->index_name.written
               : node->op == CQL_AND && finds_own_words(node->left) && finds_own_words(node->right);
}

/* As CQL, a pasted sentence with "not" in it leaves out the document that it is from, and one with
 * "or" finds many others first. It has six words or more. */
#define SENTENCE "^\\s*(?=(?:\\S++\\s++){5}\\S)"
#define WHOLE_SENTENCE SENTENCE "[^*]*[.!]\\s*$"
#define PART_OF_SENTENCE SENTENCE ".*\\snot\\s"

const char *search_box_read(arena *arena, const config *settings, const char *typed)
{
    const char *text = arena_take(arena, cql_lenient_straighten(typed, "\""));
    const char *words = cql_clause_with_relation(arena, "cql.serverChoice", "all", text);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &settings->cql, &problem);
    if (query && has_unknown_index(query->root, settings))
        return words;
    if (names_index(text, settings))
        return text;
    if (query && query->sort_keys) {
        const char *key = query->sort_keys->index_name.written;
        return is_known_index(key, strlen(key), settings) ? text : words;
    }
    if (!query || is_faulty(query->root) || has_match(SIGN_LIKE_MASK, text))
        return words;
    if (finds_own_words(query->root) && !has_inner_mask(text))
        return text;
    if (has_match(WHOLE_SENTENCE, text))
        return words;
    /* "War, not peace" keeps its meaning as CQL, and also finds the book of that title. */
    const char *both = arena_printf(arena, "(%s) or %s", text,
                                    cql_clause_with_relation(arena, "dc.title", "all", text));
    if (has_match(PART_OF_SENTENCE, text))
        both = arena_printf(arena, "%s or %s",
                            cql_clause_with_relation(arena, "cql.serverChoice", "adj", text), both);
    return strlen(both) <= settings->cql.max_length ? both : text;
}

const char *search_box_read_field(arena *arena, const char *index, const char *relation,
                                  const char *typed)
{
    const char *text = arena_take(arena, cql_lenient_straighten(typed, "\""));
    const char *words = cql_clause_with_relation(arena, index, relation, text);
    if (!strpbrk(text, "*?") || has_match(SIGN_LIKE_MASK, text))
        return words;
    g_autoptr(GString) masked = g_string_new(words);
    g_string_replace(masked, "\\*", "*", 0);
    g_string_replace(masked, "\\?", "?", 0);
    return has_inner_mask(text) ? arena_printf(arena, "(%s or %s)", masked->str, words)
                                : arena_strdup(arena, masked->str);
}
