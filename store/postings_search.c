/* Finding words and phrases in the index that postings.h describes. */
#include "base/text/fold.h"
#include "base/text/text.h"
#include "store/id_sets.h"
#include "store/posting_list.h"
#include "store/postings.h"

/* A place is packed into one number with its row, so that a phrase's next word is at the next
 * number. A field cannot have 2^26 words, nor a store 2^31 records. */
enum { FIELD_SHIFT = 26, ROW_SHIFT = 32 };

/* A pattern that the index cannot decide is narrowed by no more than this many words of a phrase.
 */
enum { ENOUGH_WORDS = 8 };

/* The words that begin alike may give a row many times. Beyond this many, repeats are removed. */
enum { MANY_MATCHES = 1024 * 1024 };

/* No character's bytes come after those of U+10FFFF. */
#define LAST_CHARACTER "\xF4\x8F\xBF\xBF"

/* What is wanted of one word's postings. */
typedef struct {
    cql_fields fields;
    unsigned flags;       /* A place must have all of these. */
    bool as_places;       /* It gives packed places, and not rows. */
    const GArray *before; /* A place must come right after one of these, unless this is NULL. */
} place_filter;

/* ---- One word ---- */

/* `*next` goes through `before`, for places that ascend. */
static bool comes_after(const GArray *before, guint *next, gint64 place)
{
    while (*next < before->len && g_array_index(before, gint64, *next) + 1 < place)
        ++*next;
    return *next < before->len && g_array_index(before, gint64, *next) + 1 == place;
}

static void add_matches(GArray *found, posting each, const place_filter *filter, guint *next)
{
    for (word_place place; posting_next_place(&each.places, &place);) {
        if (place.field >= FIELD_COUNT || !(filter->fields & field_bit(place.field)) ||
            filter->flags & ~place.flags)
            continue;
        gint64 packed = (gint64)((guint64)each.row << ROW_SHIFT |
                                 (guint64)place.field << FIELD_SHIFT | place.position);
        if (filter->before && !comes_after(filter->before, next, packed))
            continue;
        g_array_append_vals(found, filter->as_places ? &packed : &each.row, 1);
        if (!filter->as_places)
            return;
    }
}

/* Reads the pieces that the open statement gives, as `first` and `list`. */
static GArray *read_pieces(db *db, const place_filter *filter, GError **error)
{
    g_autoptr(GArray) found = ids_new();
    for (size_t most = MANY_MATCHES; db_next(db);) {
        if (found->len > most)
            most = MAX(most, 2 * (size_t)ids_put_in_order(found)->len);
        size_t length;
        const char *list = db_bytes(db, 1, &length);
        guint next =
            filter->before ? ids_count_below(filter->before, db_number(db, 0) << ROW_SHIFT) : 0;
        for (posting_reader reader = {.at = list, .end = list + length}; posting_next(&reader);)
            add_matches(found, reader.current, filter, &next);
    }
    return db_finish(db, error) ? ids_put_in_order(g_steal_pointer(&found)) : NULL;
}

/* A token with masks stands for all words that begin as it does. */
static GArray *find_token(db *db, const char *table, const char *token, const place_filter *filter,
                          GError **error)
{
    size_t length = strcspn(token, MASKS);
    g_autofree char *start = g_strndup(token, text_cut(token, length, LONGEST_POSTED));
    g_autofree char *end = g_strconcat(start, LAST_CHARACTER, NULL);
    g_autofree char *sql =
        g_strdup_printf("SELECT first, list FROM %s_postings WHERE term %s", table,
                        token[length] ? "BETWEEN ?1 AND ?2" : "= ?1 ORDER BY first");
    db_query(db, sql, DB_TEXT(start), DB_TEXT(end));
    return read_pieces(db, filter, error);
}

GArray *postings_find_word(db *db, const char *table, const char *word, GError **error)
{
    return find_token(db, table, word, &(place_filter){.fields = ALL_FIELDS}, error);
}

/* Finds the words that fit a pattern's `glob`. `terms` may lack those that are long. */
static GArray *find_glob(db *db, const char *glob, cql_fields fields, GError **error)
{
    g_autofree char *like = g_strdelimit(g_strdup(glob), "*", '%');
    db_query(db,
             "SELECT first, list FROM words_postings WHERE term = ANY (ARRAY(SELECT term FROM terms"
             " WHERE term LIKE ?1 AND fields & ?2 <> 0 UNION ALL SELECT '" LONG_WORDS "'))",
             DB_TEXT(like), DB_NUMBER(fields));
    return read_pieces(db, &(place_filter){.fields = fields}, error);
}

/* ---- Phrases ---- */

static GArray *find_phrase(db *db, const cql_phrase *phrase, cql_fields fields, GError **error)
{
    GArray *found = NULL;
    for (size_t i = 0; i == 0 || (i < phrase->count && found && found->len > 0); i++) {
        g_autoptr(GArray) before = found;
        bool is_last = i + 1 == phrase->count;
        unsigned flags = (i == 0 && phrase->at_start ? STARTS_VALUE : 0) |
                         (is_last && phrase->at_end ? ENDS_VALUE : 0);
        found = find_token(db, "words", phrase->tokens[i],
                           &(place_filter){fields, flags, !is_last, before}, error);
    }
    return found;
}

static bool starts_with_letter(const char *token)
{
    return strcspn(token, MASKS) > 0;
}

/* Finds the rows that have the phrase's words, wherever in the fields they are. */
static GArray *find_scattered(db *db, const cql_phrase *phrase, cql_fields fields, GError **error)
{
    GArray *found = NULL;
    for (size_t i = 0, used = 0; i < phrase->count && used < ENOUGH_WORDS; i++) {
        if (!starts_with_letter(phrase->tokens[i]))
            continue;
        GArray *rows =
            find_token(db, "words", phrase->tokens[i], &(place_filter){.fields = fields}, error);
        found = used++ ? ids_combine(found, CQL_AND, rows) : rows;
        if (!found)
            break;
    }
    return found;
}

/* ---- Patterns ---- */

static bool can_narrow(const cql_phrases *tree)
{
    if (tree->op == CQL_OR)
        return can_narrow(tree->left) && can_narrow(tree->right);
    if (tree->op == CQL_AND)
        return can_narrow(tree->left) || can_narrow(tree->right);
    for (size_t i = 0; i < tree->phrase.count; i++)
        if (starts_with_letter(tree->phrase.tokens[i]))
            return true;
    return false;
}

/* Whether a word of the query may be the same as a longer one that has been cut short. */
static bool has_long_word(const cql_phrases *tree)
{
    enum { LONGEST_CHARACTER = 4 };
    if (tree->op != CQL_CLAUSE)
        return has_long_word(tree->left) || has_long_word(tree->right);
    for (size_t i = 0; i < tree->phrase.count; i++)
        if (strlen(tree->phrase.tokens[i]) > LONGEST_POSTED - LONGEST_CHARACTER)
            return true;
    return false;
}

bool postings_narrow(const condition *test)
{
    return test->pattern.glob || can_narrow(test->pattern.phrases);
}

bool postings_decide(const condition *test)
{
    return test->pattern.decided && !has_long_word(test->pattern.phrases);
}

static GArray *find_phrases(db *db, const condition *test, const cql_phrases *tree, GError **error)
{
    if (tree->op == CQL_CLAUSE)
        return (test->pattern.decided ? find_phrase : find_scattered)(db, &tree->phrase,
                                                                      test->fields, error);
    if (!can_narrow(tree->left) || !can_narrow(tree->right))
        return find_phrases(db, test, can_narrow(tree->left) ? tree->left : tree->right, error);
    GArray *left = find_phrases(db, test, tree->left, error);
    return left ? ids_combine(left, tree->op, find_phrases(db, test, tree->right, error)) : NULL;
}

GArray *postings_find(db *db, const condition *test, GError **error)
{
    return can_narrow(test->pattern.phrases)
               ? find_phrases(db, test, test->pattern.phrases, error)
               : find_glob(db, test->pattern.glob, test->fields, error);
}
