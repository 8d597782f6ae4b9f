#include "store/postings_search.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "store/cache.h"
#include "store/pieces.h"
#include "store/query.h"

/* A pattern that the index cannot decide is narrowed by no more than this many words of a phrase.
 */
enum { ENOUGH_WORDS = 8 };

/* The fields whose words are listed under each prefix. */
typedef struct {
    const char *prefix;
    cql_fields fields;
} listed_fields;

static const listed_fields lists[] = {
    {"", EVERY_WORD}, {APART_PREFIX, ALL_FIELDS & ~EVERY_WORD}, {TEXT_PREFIX, FIELD_BIT(TEXT)}};

/* What is wanted of one word's postings, and what has been found. */
typedef struct {
    cql_fields fields;
    unsigned flags;       /* A place must have all of these. */
    const GArray *among;  /* Other rows are passed over, unless this is NULL. */
    const GArray *before; /* A place must come right after one of these, unless this is NULL. */
    enum { WANT_ROWS, WANT_PACKED_PLACES, WANT_FOUND_PLACES } wanted;
    const keyword_form *form; /* These two are for WANT_FOUND_PLACES. */
    size_t *room;
    GArray *found;
    size_t different;     /* See ids_limit_repeats(). */
    bool takes_every_row; /* No place need be looked at. */
} posting_collector;

/* ---- One piece ---- */

static size_t count_below(const GArray *ids, gint64 bound)
{
    return ids ? ids_count_below((gint64 *)ids->data, ids->len, bound) : 0;
}

/* Whether the set has the number. `*next` goes through the set, for numbers that ascend. It
 * leaps over long gaps, since a mask may stand for thousands of rare words. */
static inline bool comes_to(const GArray *ids, size_t *next, gint64 number)
{
    enum { LONG_GAP = 32 };
    if (*next + LONG_GAP < ids->len && g_array_index(ids, gint64, *next + LONG_GAP) < number)
        *next = count_below(ids, number);
    while (*next < ids->len && g_array_index(ids, gint64, *next) < number)
        ++*next;
    return *next < ids->len && g_array_index(ids, gint64, *next) == number;
}

/* Puts what is wanted of one posting at `out`, and returns its end. */
static inline char *read_posting(const posting_collector *self, posting each, size_t *next_before,
                                 char *out)
{
    for (word_place place = NO_PLACE; posting_next_place(&each.places, &place);) {
        gint64 packed = (gint64)((guint64)each.row << ROW_SHIFT |
                                 (guint64)place.field << FIELD_SHIFT | place.position);
        if (!(self->fields & field_bit(place.field)) || self->flags & ~place.flags ||
            (self->before && !comes_to(self->before, next_before, packed - 1)))
            continue;
        if (self->wanted == WANT_ROWS)
            return mempcpy(out, &each.row, sizeof each.row);
        if (self->wanted == WANT_PACKED_PLACES) {
            out = mempcpy(out, &packed, sizeof packed);
        } else if (*self->room > 0) {
            const keyword_form *form = self->form;
            *(found_place *)out =
                (found_place){packed + 1 - (gint64)form->tokens, place.extent,
                              MIN(form->tokens, G_MAXUINT8), form->is_typed, place.flags};
            out += sizeof(found_place);
            --*self->room;
        }
    }
    return out;
}

/* A place takes at least one of the list's bytes. */
static void read_piece(void *context, gint64 first, posting_reader reader)
{
    const posting_collector self = *(posting_collector *)context;
    size_t item_size = g_array_get_element_size(self.found);
    size_t had = self.found->len;
    char *out =
        g_array_set_size(self.found, had + (reader.end - reader.at) + 1)->data + had * item_size;
    size_t next_before = count_below(self.before, (gint64)((guint64)first << ROW_SHIFT));
    size_t next_row = count_below(self.among, first);
    while (self.takes_every_row && posting_next(&reader))
        out = mempcpy(out, &reader.current.row, sizeof reader.current.row);
    while (posting_next(&reader))
        if (!self.among || comes_to(self.among, &next_row, reader.current.row))
            out = read_posting(&self, reader.current, &next_before, out);
    g_array_set_size(self.found, (out - self.found->data) / item_size);
}

/* ---- One word ---- */

/* The pieces may be of many words. */
static void read_any_piece(posting_collector *self, gint64 first, posting_reader postings)
{
    if (self->wanted == WANT_ROWS)
        ids_limit_repeats(self->found, &self->different);
    read_piece(self, first, postings);
}

static posting_reader postings_in_row(db *db)
{
    size_t length;
    const char *list = db_bytes(db, 1, &length);
    return (posting_reader){.at = list, .end = list + length};
}

/* Reads the pieces that the open statement gives, as `first` and `list`. */
static bool read_selected(db *db, posting_collector *reader, GError **error)
{
    while (db_next(db))
        read_any_piece(reader, db_number(db, 0), postings_in_row(db));
    return db_finish(db, error);
}

/* A token with masks stands for all words that begin as it does. */
static bool read_token(store *store, const char *prefix, const char *token,
                       posting_collector *reader, GError **error)
{
    size_t length = strcspn(token, MASKS);
    g_autofree char *kept = g_strndup(token, text_cut(token, length, LONGEST_POSTED));
    g_autofree char *term = g_strconcat(prefix, kept, NULL);
    g_autofree char *last = token[length] ? g_strconcat(term, LAST_CHARACTER, NULL) : NULL;
    if (reader->among && !last)
        return pieces_read(store, term, reader->among, read_piece, reader, error);
    if (last)
        db_query(store->db, "SELECT first, list FROM postings WHERE term BETWEEN ?1 AND ?2",
                 DB_TEXT(term), DB_TEXT(last));
    else
        db_query(store->db, "SELECT first, list FROM postings WHERE term = ?1 ORDER BY first",
                 DB_TEXT(term));
    return read_selected(store->db, reader, error);
}

row_set *postings_find_long_words(store *store, cql_fields fields, GError **error)
{
    g_autoptr(GArray) found = ids_new();
    db_query(store->db, "SELECT first, list FROM postings WHERE term IN (?1, ?2)",
             DB_TEXT(LONG_WORDS), DB_TEXT(TEXT_PREFIX LONG_WORDS));
    return read_selected(store->db, &(posting_collector){.fields = fields, .found = found}, error)
               ? row_set_take(ids_put_in_order(g_steal_pointer(&found)))
               : NULL;
}

bool postings_read_words(store *store, word_range words, cql_fields fields, word_postings_fn *take,
                         void *context, GError **error)
{
    db *db = store->db;
    g_autofree char *select =
        g_strdup_printf(db_dialect(db) == &sql_sqlite
                            ? "SELECT term, list FROM postings WHERE term IN (%s)"
                            : "SELECT term, list FROM postings WHERE term = ANY (ARRAY(%s))",
                        "SELECT ?3 || term FROM terms WHERE term BETWEEN ?4 AND ?5"
                        " AND term LIKE ?1 AND fields & ?2 <> 0");
    FOR_EACH_IN (const listed_fields, list, lists, G_N_ELEMENTS(lists)) {
        if (!(fields & list->fields))
            continue;
        db_query(db, select, DB_TEXT(words.like), DB_NUMBER(fields & list->fields),
                 DB_TEXT(list->prefix), DB_TEXT(words.first), DB_TEXT(words.last));
        while (db_next(db))
            take(context, db_text(db, 0) + strlen(list->prefix), postings_in_row(db));
        if (!db_finish(db, error))
            return false;
    }
    return true;
}

static void read_piece_of_word(void *collector, const char *word, posting_reader postings)
{
    (void)word;
    read_any_piece(collector, 0, postings);
}

row_set *postings_find_fitting(store *store, const char *word, cql_fields fields, unsigned flags,
                               GError **error)
{
    g_autofree char *like = g_strdup(word);
    for (char *mask = like; (mask = strpbrk(mask, MASKS)); mask++)
        *mask = *mask == MASK_ANY ? '%' : '_';
    g_autofree char *first = g_strndup(word, strcspn(word, MASKS));
    g_autofree char *last = g_strconcat(first, LAST_CHARACTER, NULL);
    g_autoptr(GArray) found = ids_new();
    return postings_read_words(store, (word_range){first, last, like}, fields, read_piece_of_word,
                               &(posting_collector){fields, flags, .found = found}, error)
               ? row_set_take(ids_put_in_order(g_steal_pointer(&found)))
               : NULL;
}

row_set *postings_find_masked(store *store, const char *word, cql_fields fields, GError **error)
{
    row_set *fitting = postings_find_fitting(store, word, fields, 0, error);
    return fitting
               ? row_set_combine(fitting, CQL_OR, postings_find_long_words(store, fields, error))
               : NULL;
}

/* ---- Phrases ---- */

/* Adds to `last.found` what that wants of the phrase's last word, in one list. */
static bool read_phrase(store *store, const listed_fields *list, const cql_phrase *phrase,
                        posting_collector last, GError **error)
{
    g_autoptr(GArray) before = NULL;
    last.fields &= list->fields;
    last.flags = phrase->at_start ? STARTS_VALUE : 0;
    for (size_t i = 0; i + 1 < phrase->count; i++, last.flags = 0) {
        g_autoptr(GArray) earlier = before;
        before = ids_new();
        posting_collector reader = {last.fields, last.flags,         last.among,
                                    earlier,     WANT_PACKED_PLACES, .found = before};
        if (!read_token(store, list->prefix, phrase->tokens[i], &reader, error))
            return false;
        if (ids_put_in_order(before)->len == 0)
            return true;
    }
    last.flags |= phrase->at_end ? ENDS_VALUE : 0;
    last.before = before;
    last.takes_every_row = last.wanted == WANT_ROWS && last.fields == list->fields && !last.flags &&
                           !last.among && !before;
    return read_token(store, list->prefix, phrase->tokens[phrase->count - 1], &last, error);
}

static bool starts_with_letter(const char *token)
{
    return strcspn(token, MASKS) > 0;
}

static row_set *find_phrase(store *store, const cql_phrase *phrase, cql_fields fields,
                            GError **error);

/* Finds the rows that have the phrase's words, wherever in the fields they are. */
static row_set *find_scattered(store *store, const cql_phrase *phrase, cql_fields fields,
                               GError **error)
{
    row_set *found = NULL;
    for (size_t i = 0, used = 0; i < phrase->count && used < ENOUGH_WORDS; i++) {
        if (!starts_with_letter(phrase->tokens[i]))
            continue;
        row_set *rows = find_phrase(store, &(cql_phrase){.tokens = phrase->tokens + i, .count = 1},
                                    fields, error);
        found = used++ ? row_set_combine(found, CQL_AND, rows) : rows;
        if (!found || row_set_is_empty(found))
            break;
    }
    return found;
}

/* The places of several words are read only in the rows that have them all. */
static row_set *read_rows(store *store, const listed_fields *list, const cql_phrase *phrase,
                          cql_fields fields, GError **error)
{
    bool is_narrowed = phrase->count > 1 && starts_with_letter(phrase->tokens[0]);
    g_autoptr(row_set) candidates =
        is_narrowed ? find_scattered(store, phrase, fields, error) : NULL;
    if (is_narrowed && (!candidates || row_set_is_empty(candidates)))
        return g_steal_pointer(&candidates);
    g_autoptr(GArray) among = row_set_list(candidates);
    g_autoptr(GArray) found = ids_new();
    return read_phrase(store, list, phrase,
                       (posting_collector){.fields = fields, .among = among, .found = found}, error)
               ? row_set_take(ids_put_in_order(g_steal_pointer(&found)))
               : NULL;
}

/* The fields are all of that list. */
static row_set *find_in_list(store *store, const listed_fields *list, const cql_phrase *phrase,
                             cql_fields fields, GError **error)
{
    g_autoptr(GString) key = g_string_new(phrase->at_start ? "^" : "-");
    key_append_number(g_string_append_c(key, phrase->at_end ? '$' : '-'), fields);
    for (size_t i = 0; i < phrase->count; i++)
        g_string_append(g_string_append_c(key, ' '), phrase->tokens[i]);
    row_set *rows = box_cache_get(cached_words(store), key->str);
    if (!rows && (rows = read_rows(store, list, phrase, fields, error)))
        box_cache_put(cached_words(store), key->str, rows);
    return rows;
}

static row_set *find_phrase(store *store, const cql_phrase *phrase, cql_fields fields,
                            GError **error)
{
    row_set *found = row_set_empty();
    FOR_EACH_IN (const listed_fields, list, lists, G_N_ELEMENTS(lists))
        if (found && fields & list->fields)
            found = row_set_combine(
                found, CQL_OR, find_in_list(store, list, phrase, fields & list->fields, error));
    return found;
}

/* The phrase points into `*tokens`, which the caller frees. */
static cql_phrase phrase_of(const char *folded, GStrv *tokens)
{
    *tokens = g_strsplit(folded + (*folded == ' '), " ", -1);
    return (cql_phrase){.tokens = (const char **)*tokens, .count = g_strv_length(*tokens)};
}

row_set *postings_find_text(store *store, const char *folded, cql_fields fields, GError **error)
{
    g_auto(GStrv) tokens = NULL;
    cql_phrase phrase = phrase_of(folded, &tokens);
    return phrase.count > 0 ? find_phrase(store, &phrase, fields, error) : row_set_empty();
}

GArray *postings_find_places(store *store, const keyword_form *form, const GArray *rows,
                             cql_fields fields, size_t *room, GError **error)
{
    g_auto(GStrv) tokens = NULL;
    cql_phrase phrase = phrase_of(form->text, &tokens);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(found_place));
    posting_collector reader = {.fields = fields,
                                .among = rows,
                                .wanted = WANT_FOUND_PLACES,
                                .form = form,
                                .room = room,
                                .found = found};
    size_t lists_with_places = 0;
    FOR_EACH_IN (const listed_fields, list, lists, G_N_ELEMENTS(lists)) {
        size_t had = found->len;
        if (fields & list->fields && !read_phrase(store, list, &phrase, reader, error))
            return NULL;
        lists_with_places += found->len > had;
    }
    if (lists_with_places > 1 || strpbrk(form->text, MASKS))
        g_array_sort(found, compare_int64);
    return g_steal_pointer(&found);
}

/* It merges from the end. */
GArray *found_places_merge(GArray *left, GArray *right)
{
    size_t rest = left->len;
    found_place *all = (found_place *)g_array_set_size(left, rest + right->len)->data;
    for (size_t more = right->len, end = left->len; more > 0;) {
        const found_place *next = &g_array_index(right, found_place, more - 1);
        bool is_own = rest > 0 && all[rest - 1].packed > next->packed;
        all[--end] = is_own ? all[rest - 1] : *next;
        rest -= is_own;
        more -= !is_own;
    }
    g_array_unref(right);
    return left;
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

bool phrases_have_long_word(const cql_phrases *tree)
{
    enum { LONGEST_CHARACTER = 4 };
    if (tree->op != CQL_CLAUSE)
        return phrases_have_long_word(tree->left) || phrases_have_long_word(tree->right);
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
    return test->pattern.decided && !phrases_have_long_word(test->pattern.phrases);
}

static row_set *find_phrases(store *store, const condition *test, const cql_phrases *tree,
                             GError **error)
{
    if (tree->op == CQL_CLAUSE)
        return (test->pattern.decided ? find_phrase : find_scattered)(store, &tree->phrase,
                                                                      test->fields, error);
    if (!can_narrow(tree->left) || !can_narrow(tree->right))
        return find_phrases(store, test, can_narrow(tree->left) ? tree->left : tree->right, error);
    row_set *left = find_phrases(store, test, tree->left, error);
    return left ? row_set_combine(left, tree->op, find_phrases(store, test, tree->right, error))
                : NULL;
}

row_set *postings_find(store *store, const condition *test, GError **error)
{
    if (can_narrow(test->pattern.phrases))
        return find_phrases(store, test, test->pattern.phrases, error);
    g_autofree char *word = g_strdelimit(g_strdup(test->pattern.glob), "*", MASK_ANY);
    return postings_find_masked(store, word, test->fields, error);
}
