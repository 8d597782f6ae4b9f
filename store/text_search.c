#include "store/text_search.h"

#include "base/error.h"
#include "base/text/fold.h"
#include "store/handle.h"
#include "store/postings_search.h"

/* What the index cannot decide is matched in windows of a text, which overlap. So the cost grows
 * only as the text does, where that of "a, any words, then b" would grow with its square. The
 * overlap has room for three prox of the greatest distance. */
enum { OVERLAP_TOKENS = 400, WINDOW_TOKENS = 3 * OVERLAP_TOKENS };

/* Goes from the space before a token to that before a later one, or to the end. */
static const char *skip_tokens(const char *at, size_t count)
{
    for (; count > 0 && *at; count--)
        at = strchrnul(at + 1, ' ');
    return at;
}

/* A quick test, which rules out most windows: each word must be there, as far as its first mask. */
static bool may_hold(const cql_phrases *tree, const char *start, const char *end)
{
    if (tree->op == CQL_OR)
        return may_hold(tree->left, start, end) || may_hold(tree->right, start, end);
    if (tree->op == CQL_AND)
        return may_hold(tree->left, start, end) && may_hold(tree->right, start, end);
    for (const char **token = tree->phrase.tokens; *token; token++)
        if (!memmem(start, end - start, *token, strcspn(*token, MASKS)))
            return false;
    return true;
}

/* A window that is too costly to decide has the words many times over, and counts as a match. */
static bool text_matches_regex(db *db, const cql_pattern *pattern, const GRegex *regex,
                               const char *words)
{
    for (const char *start = strchrnul(words, ' '); !db_limit_reached(db);) {
        const char *next = skip_tokens(start, WINDOW_TOKENS - OVERLAP_TOKENS);
        const char *end = skip_tokens(next, OVERLAP_TOKENS);
        end = *end && end[1] == *VALUE_EDGE ? end + 2 : end;
        g_autoptr(GError) fault = NULL;
        if (may_hold(pattern->phrases, start, end) &&
            (g_regex_match_full(regex, words, end - words + (*end != '\0'), (int)(start - words), 0,
                                NULL, &fault) ||
             fault))
            return true;
        if (!*end)
            break;
        start = next;
    }
    return false;
}

static GArray *keep_matching(db *db, const cql_pattern *pattern, GArray *candidates, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern->regex, 0, 0, NULL);
    if (!regex) {
        g_set_error_literal(error, SRUGATE_ERROR, ERROR_TOO_COSTLY, TOO_COSTLY_TO_MATCH);
        return NULL;
    }
    g_autoptr(GArray) found = ids_new();
    for (guint i = 0; i < candidates->len; i++) {
        gint64 id = g_array_index(candidates, gint64, i);
        db_query(db, "SELECT words FROM text_words WHERE id = ?1", DB_NUMBER(id));
        if (db_next(db) && text_matches_regex(db, pattern, regex, db_text(db, 0)))
            g_array_append_val(found, id);
        if (!db_finish(db, error))
            return NULL;
        if (db_limit_reached(db)) {
            g_set_error_literal(error, SRUGATE_ERROR, ERROR_TOO_COSTLY, TOO_COSTLY_TO_MATCH);
            return NULL;
        }
    }
    return g_steal_pointer(&found);
}

static GArray *list_all(db *db, GError **error)
{
    g_autoptr(GArray) all = ids_new();
    for (db_start(db, "SELECT id FROM text_words ORDER BY id", NULL, 0); db_next(db);)
        g_array_append_vals(all, &(gint64){db_number(db, 0)}, 1);
    return db_finish(db, error) ? g_steal_pointer(&all) : NULL;
}

row_set *text_search(store *store, const condition *test, GError **error)
{
    condition in_text = *test;
    in_text.fields = FIELD_BIT(TEXT);
    bool is_narrowed = postings_narrow(test);
    g_autoptr(row_set) rows = is_narrowed ? postings_find(store, &in_text, error)
                                          : row_set_take(list_all(store->db, error));
    if (!rows || row_set_is_empty(rows) || (is_narrowed && postings_decide(test)))
        return g_steal_pointer(&rows);
    g_autoptr(GArray) candidates = row_set_list(rows);
    return row_set_take(keep_matching(store->db, &test->pattern, candidates, error));
}
