/* Finding words and phrases in the index that postings.h describes. */
#include "base/text/fold.h"
#include "base/text/text.h"
#include "store/postings.h"
#include "store/query.h"

/* A pattern that the index cannot decide is narrowed by no more than this many words of a phrase.
 */
enum { ENOUGH_WORDS = 8 };

/* The words that begin alike may give a row many times. Beyond this many, repeats are removed. */
enum { MANY_MATCHES = 1024 * 1024 };

/* What is wanted of one word's postings. */
typedef struct {
    cql_fields fields;
    unsigned flags;       /* A place must have all of these. */
    bool as_places;       /* It gives packed places, and not rows. */
    const GArray *before; /* A place must come right after one of these, unless this is NULL. */
    place_request *for_ranking; /* If it is set, the result's items are found_places. */
} place_filter;

/* ---- One word ---- */

/* `*next` goes through `before`, for places that ascend. */
static bool comes_after(const GArray *before, guint *next, gint64 place)
{
    while (*next < before->len && g_array_index(before, gint64, *next) + 1 < place)
        ++*next;
    return *next < before->len && g_array_index(before, gint64, *next) + 1 == place;
}

/* Moves to the posting's next place that passes the filter, and gives it packed; or gives 0. */
static inline gint64 next_match(posting *each, word_place *place, const place_filter *filter,
                                guint *next)
{
    while (posting_next_place(&each->places, place)) {
        gint64 packed = (gint64)((guint64)each->row << ROW_SHIFT |
                                 (guint64)place->field << FIELD_SHIFT | place->position);
        if (filter->fields & field_bit(place->field) && !(filter->flags & ~place->flags) &&
            (!filter->before || comes_after(filter->before, next, packed)))
            return packed;
    }
    return 0;
}

/* Each of these two reads one piece into `room`, and returns how many items it has put there. */

static size_t read_matches(posting_reader reader, const place_filter *filter, guint next,
                           void *room)
{
    gint64 *found = room;
    while (posting_next(&reader)) {
        word_place place = NO_PLACE;
        for (gint64 packed; (packed = next_match(&reader.current, &place, filter, &next));) {
            *found++ = filter->as_places ? packed : reader.current.row;
            if (!filter->as_places)
                break;
        }
    }
    return found - (gint64 *)room;
}

static size_t read_places(posting_reader reader, const place_filter *filter, guint next, void *room)
{
    place_request *request = filter->for_ranking;
    const keyword_form *form = request->form;
    found_place *found = room;
    while (posting_next(&reader)) {
        word_place place = NO_PLACE;
        gint64 row = reader.current.row;
        gint64 packed = !request->allowed || id_bitmap_has(request->allowed, row)
                            ? next_match(&reader.current, &place, filter, &next)
                            : 0;
        if (packed)
            id_bitmap_add(request->having, row);
        for (; packed && request->room > 0 && id_bitmap_has(request->hits, row);
             packed = next_match(&reader.current, &place, filter, &next)) {
            if (!(request->kept_fields & field_bit(place.field)))
                continue;
            *found++ = (found_place){packed + 1 - (gint64)form->tokens, place.extent,
                                     MIN(form->tokens, G_MAXUINT8), form->is_typed};
            request->room--;
        }
    }
    return found - (found_place *)room;
}

/* Adds the pieces that the open statement gives, as `first` and `list`. */
static bool read_pieces(db *db, const place_filter *filter, GArray *found, GError **error)
{
    for (size_t most = MANY_MATCHES; db_next(db);) {
        if (found->len > most && !filter->for_ranking && !filter->as_places)
            most = MAX(most, 2 * (size_t)ids_put_in_order(found)->len);
        size_t length;
        const char *list = db_bytes(db, 1, &length);
        guint next =
            filter->before ? ids_count_below(filter->before, db_number(db, 0) << ROW_SHIFT) : 0;
        size_t had = found->len;
        char *room =
            g_array_set_size(found, had + length + 1)->data + had * g_array_get_element_size(found);
        posting_reader reader = {.at = list, .end = list + length};
        g_array_set_size(found, had + (filter->for_ranking ? read_places : read_matches)(
                                          reader, filter, next, room));
    }
    return db_finish(db, error);
}

/* Calls for the postings of `text` in those fields, which are all listed under that prefix. */
typedef void term_query_fn(db *db, arena *arena, const char *prefix, const char *text,
                           cql_fields fields);

static GArray *find_terms(db *db, term_query_fn *query, const char *text,
                          const place_filter *filter, GError **error)
{
    g_autoptr(GArray) found =
        filter->for_ranking ? g_array_new(false, false, sizeof(found_place)) : ids_new();
    g_autoptr(arena) scratch = arena_new();
    static const struct {
        const char *prefix;
        cql_fields fields;
    } lists[] = {
        {"", EVERY_WORD}, {APART_PREFIX, ALL_FIELDS & ~EVERY_WORD}, {TEXT_PREFIX, FIELD_BIT(TEXT)}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        cql_fields fields = filter->fields & lists[i].fields;
        if (!fields)
            continue;
        query(db, scratch, lists[i].prefix, text, fields);
        if (!read_pieces(db, filter, found, error))
            return NULL;
    }
    return filter->for_ranking ? g_steal_pointer(&found)
                               : ids_put_in_order(g_steal_pointer(&found));
}

/* A token with masks stands for all words that begin as it does. */
static void query_token(db *db, arena *arena, const char *prefix, const char *token,
                        cql_fields fields)
{
    (void)fields;
    size_t length = strcspn(token, MASKS);
    const char *start =
        arena_printf(arena, "%s%.*s", prefix, (int)text_cut(token, length, LONGEST_POSTED), token);
    if (token[length])
        db_query(db, "SELECT first, list FROM postings WHERE term BETWEEN ?1 AND ?2",
                 DB_TEXT(start), DB_TEXT(arena_printf(arena, "%s" LAST_CHARACTER, start)));
    else
        db_query(db, "SELECT first, list FROM postings WHERE term = ?1 ORDER BY first",
                 DB_TEXT(start));
}

/* Asks for the words that fit a pattern's `glob`. `terms` may lack those that are long. */
static void query_glob(db *db, arena *arena, const char *prefix, const char *glob,
                       cql_fields fields)
{
    const char *fitting =
        "SELECT ?3 || term FROM terms WHERE term LIKE ?1 AND fields & ?2 <> 0"
        " UNION ALL SELECT '" LONG_WORDS "' UNION ALL SELECT ?3 || '" LONG_WORDS "'";
    db_query(db,
             arena_printf(arena,
                          db_dialect(db) == &sql_sqlite
                              ? "SELECT first, list FROM postings WHERE term IN (%s)"
                              : "SELECT first, list FROM postings WHERE term = ANY (ARRAY(%s))",
                          fitting),
             DB_TEXT(g_strdelimit(arena_strdup(arena, glob), "*", '%')), DB_NUMBER(fields),
             DB_TEXT(prefix));
}

/* ---- Phrases ---- */

/* Gives the rows that have the phrase, or with a request its places. */
static GArray *find_phrase(db *db, const cql_phrase *phrase, cql_fields fields,
                           place_request *request, GError **error)
{
    GArray *found = NULL;
    for (size_t i = 0; i == 0 || (i < phrase->count && found && found->len > 0); i++) {
        g_autoptr(GArray) before = found;
        bool is_last = i + 1 == phrase->count;
        unsigned flags = (i == 0 && phrase->at_start ? STARTS_VALUE : 0) |
                         (is_last && phrase->at_end ? ENDS_VALUE : 0);
        found = find_terms(
            db, query_token, phrase->tokens[i],
            &(place_filter){fields, flags, !is_last, before, is_last ? request : NULL}, error);
    }
    return found;
}

GArray *postings_find_places(db *db, place_request *request, GError **error)
{
    g_auto(GStrv) tokens = g_strsplit(request->form->text + 1, " ", -1);
    cql_phrase phrase = {.tokens = (const char **)tokens, .count = g_strv_length(tokens)};
    GArray *found = find_phrase(db, &phrase, request->fields, request, error);
    if (found && found->len == 0) {
        g_array_unref(found);
        return g_array_new(false, false, sizeof(found_place));
    }
    if (found && strpbrk(request->form->text, MASKS))
        g_array_sort(found, compare_ids);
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
        GArray *rows = find_terms(db, query_token, phrase->tokens[i],
                                  &(place_filter){.fields = fields}, error);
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
        return test->pattern.decided ? find_phrase(db, &tree->phrase, test->fields, NULL, error)
                                     : find_scattered(db, &tree->phrase, test->fields, error);
    if (!can_narrow(tree->left) || !can_narrow(tree->right))
        return find_phrases(db, test, can_narrow(tree->left) ? tree->left : tree->right, error);
    GArray *left = find_phrases(db, test, tree->left, error);
    return left ? ids_combine(left, tree->op, find_phrases(db, test, tree->right, error)) : NULL;
}

GArray *postings_find(db *db, const condition *test, GError **error)
{
    return can_narrow(test->pattern.phrases)
               ? find_phrases(db, test, test->pattern.phrases, error)
               : find_terms(db, query_glob, test->pattern.glob,
                            &(place_filter){.fields = test->fields}, error);
}
