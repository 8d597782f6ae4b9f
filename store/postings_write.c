/* Changing the index that postings.h describes. The pieces that a change falls into are taken out
 * of the table, merged with the changes, and put back. */
#include "base/text/text.h"
#include "store/posting_list.h"
#include "store/postings.h"

/* PostgreSQL keeps a row of up to about 2,000 bytes in its page, and does not try to compress it.
 */
enum { PIECE_BYTES = 1600 };
enum { MAX_MEMORY = 32 * 1024 * 1024, TERM_OVERHEAD = 160, CHANGES_AT_ONCE = 4000 };

typedef struct {
    /* Postings in the order in which they were noted. Each has as its row the whole number
     * 2 * row + row_change, and not a difference. */
    GByteArray *noted;
    gint64 last_noted;
    char term[];
} changed_term;

struct postings_writer {
    db *db;
    char *target;      /* For db_insert(). */
    char *take_pieces; /* The statement. */
    gint64 last_saved; /* No stored piece has a later row. */
    gint64 last_noted;
    GHashTable *terms;
    size_t memory; /* An estimate, in bytes. */
};

static void free_changed_term(void *term)
{
    g_byte_array_unref(((changed_term *)term)->noted);
    g_free(term);
}

postings_writer *postings_writer_new(db *db, const char *table, GError **error)
{
    g_autofree char *select_last = g_strdup_printf("SELECT max(rowid) FROM %s", table);
    gint64 last;
    if (!db_one_number(db, select_last, &last, error))
        return NULL;
    postings_writer *self = g_new(postings_writer, 1);
    *self = (postings_writer){
        .db = db,
        .target = g_strdup_printf("%s_postings(term, first, list)", table),
        .take_pieces = g_strdup_printf(
            "WITH taken AS (DELETE FROM %s_postings WHERE ctid = ANY (ARRAY("
            "SELECT (SELECT ctid FROM %s_postings WHERE term = word AND first <= number"
            " ORDER BY first DESC LIMIT 1)"
            " FROM unnest(CAST(?1 AS text[]), CAST(?2 AS bigint[])) AS changed(word, number)))"
            " RETURNING term, first, list) SELECT * FROM taken ORDER BY term, first",
            table, table),
        .last_saved = last,
        .terms = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_changed_term)};
    return self;
}

void postings_writer_free(postings_writer *writer)
{
    g_hash_table_unref(writer->terms);
    g_free(writer->take_pieces);
    g_free(writer->target);
    g_free(writer);
}

/* ---- Noting changes ---- */

static changed_term *find_term(postings_writer *self, const char *word, size_t length)
{
    char term[LONGEST_POSTED + 1];
    *(char *)mempcpy(term, word, length) = '\0';
    changed_term *found = g_hash_table_lookup(self->terms, term);
    if (found)
        return found;
    found = g_malloc(sizeof *found + length + 1);
    *found = (changed_term){.noted = g_byte_array_new()};
    g_hash_table_insert(self->terms, memcpy(found->term, term, length + 1), found);
    self->memory += TERM_OVERHEAD + length;
    return found;
}

static void note_place(postings_writer *self, changed_term *term, gint64 change, word_place place)
{
    size_t before = term->noted->len;
    if (term->last_noted != change)
        posting_append(term->noted, 0, (posting){change, ""});
    term->last_noted = change;
    posting_add_place(term->noted, place);
    self->memory += term->noted->len - before;
}

static bool is_edge(const char *token)
{
    return token[0] == *VALUE_EDGE && (token[1] == ' ' || !token[1]);
}

void postings_note(postings_writer *writer, row_change change, gint64 row, cql_field field,
                   const char *text)
{
    writer->last_noted = MAX(writer->last_noted, row);
    word_place place = {.field = field, .position = 1};
    for (const char *end = text; *(text = end + (*end == ' ')); place.position++) {
        end = strchrnul(text, ' ');
        if (end == text || is_edge(text)) {
            place.flags = STARTS_VALUE;
            continue;
        }
        place.flags |= *end && is_edge(end + 1) ? ENDS_VALUE : 0;
        size_t length = text_cut(text, end - text, LONGEST_POSTED);
        note_place(writer, find_term(writer, text, length), 2 * row + change, place);
        if (text + length < end)
            note_place(writer, find_term(writer, LONG_WORDS, 1), 2 * row + change, place);
        place.flags = 0;
    }
}

/* ---- Working out what has changed ---- */

/* A term's changes, as they are being saved. */
typedef struct {
    const char *term;
    GArray *postings;  /* They ascend. One without places is to be removed. */
    GPtrArray *pieces; /* The stored lists that they fall into, as GBytes, in ascending order. */
} term_update;

static void clear_update(void *each)
{
    term_update *update = each;
    g_array_unref(update->postings);
    g_ptr_array_unref(update->pieces);
}

static int by_noted_row(const void *a, const void *b)
{
    gint64 difference = ((const posting *)a)->row / 2 - ((const posting *)b)->row / 2;
    return (difference > 0) - (difference < 0);
}

/* Those of one row stay in the order in which they were noted. */
static GArray *sort_noted(const GByteArray *noted)
{
    GArray *all = g_array_new(false, false, sizeof(posting));
    bool is_in_order = true;
    posting_reader reader = {.at = (char *)noted->data, .end = (char *)noted->data + noted->len};
    for (gint64 previous = 0; posting_next(&reader); reader.current.row = 0) {
        g_array_append_val(all, reader.current);
        is_in_order &= reader.current.row / 2 >= previous;
        previous = reader.current.row / 2;
    }
    if (!is_in_order)
        g_array_sort(all, by_noted_row);
    return all;
}

static const char *places_if(row_change change, const posting *noted)
{
    return noted->row % 2 == change ? noted->places : "";
}

/* Most words of a record that is replaced stay where they were, and that is no change. */
static GArray *net_changes(const GByteArray *noted)
{
    GArray *all = sort_noted(noted);
    posting *each = (posting *)all->data;
    size_t kept = 0;
    for (size_t first = 0, last = 0; first < all->len; first = ++last) {
        while (last + 1 < all->len && by_noted_row(&each[first], &each[last + 1]) == 0)
            last++;
        const char *wanted = places_if(ROW_ADDED, &each[last]);
        if (!g_str_equal(wanted, places_if(ROW_REMOVED, &each[first])))
            each[kept++] = (posting){each[last].row / 2, wanted};
    }
    return g_array_set_size(all, kept);
}

/* ---- Taking pieces out ---- */

/* All rows after `last_saved` fall into a term's last piece, so only one of them is looked up. */
static void list_changes(const postings_writer *self, const term_update *update, GString *terms,
                         GString *rows)
{
    for (guint i = 0; i < update->postings->len; i++) {
        gint64 row = g_array_index(update->postings, posting, i).row;
        g_string_append_printf(terms, "%s\"%s\"", terms->len > 1 ? "," : "", update->term);
        g_string_append_printf(rows, "%s%" G_GINT64_FORMAT, rows->len > 1 ? "," : "", row);
        if (row > self->last_saved)
            return;
    }
}

static bool only_appends(const postings_writer *self, const term_update *update)
{
    return update->postings->len == 0 ||
           g_array_index(update->postings, posting, 0).row > self->last_saved;
}

/* A few new rows are joined to each term's last piece, or a store that grows by small transactions
 * would have a piece for every posting. A writer that is full has enough for pieces of their own.
 */
static bool take_pieces(postings_writer *self, GArray *updates, GError **error)
{
    bool joins_last_piece = self->last_saved > 0 && self->memory < MAX_MEMORY;
    g_autoptr(GString) terms = g_string_new("{");
    g_autoptr(GString) rows = g_string_new("{");
    term_update *update = (term_update *)updates->data;
    const term_update *last = update + updates->len - 1;
    for (const term_update *each = update; each <= last; each++)
        if (joins_last_piece || !only_appends(self, each))
            list_changes(self, each, terms, rows);
    if (rows->len == 1)
        return true;
    db_query(self->db, self->take_pieces, DB_TEXT(g_string_append_c(terms, '}')->str),
             DB_TEXT(g_string_append_c(rows, '}')->str));
    while (db_next(self->db)) {
        while (update < last && !g_str_equal(update->term, db_text(self->db, 0)))
            update++;
        size_t length;
        const char *list = db_bytes(self->db, 2, &length);
        g_ptr_array_add(update->pieces, g_bytes_new(list, length + 1));
    }
    return db_finish(self->db, error);
}

/* ---- Putting pieces back ---- */

typedef struct {
    const postings_writer *writer;
    const char *term;
    GByteArray *list;
    gint64 first;
    gint64 last;
} piece_writer;

static bool end_piece(piece_writer *self, GError **error)
{
    if (self->list->len == 0)
        return true;
    bool is_put = db_insert(self->writer->db, self->writer->target,
                            DB_VALUES(DB_TEXT(self->term), DB_NUMBER(self->first),
                                      DB_BYTES(self->list->data, self->list->len)),
                            error);
    g_byte_array_set_size(self->list, 0);
    self->first = self->last = 0;
    return is_put;
}

static bool put_posting(piece_writer *self, posting next, GError **error)
{
    if (!*next.places)
        return true;
    posting_append(self->list, self->last, next);
    self->first = self->first ? self->first : next.row;
    self->last = next.row;
    return self->list->len < PIECE_BYTES || end_piece(self, error);
}

/* Puts the changes from `*next` on that are for rows before `end`. */
static bool put_changes(piece_writer *self, const GArray *changes, guint *next, gint64 end,
                        GError **error)
{
    for (; *next < changes->len && g_array_index(changes, posting, *next).row < end; ++*next)
        if (!put_posting(self, g_array_index(changes, posting, *next), error))
            return false;
    return true;
}

/* A new piece ends where this one begins, since one that was not taken may lie between them. */
static bool merge_piece(piece_writer *self, GBytes *piece, const GArray *changes, guint *next,
                        GError **error)
{
    const char *list = g_bytes_get_data(piece, NULL);
    posting_reader reader = {.at = list, .end = list + g_bytes_get_size(piece) - 1};
    for (bool is_first = true; posting_next(&reader); is_first = false) {
        if (!put_changes(self, changes, next, reader.current.row, error) ||
            (is_first && !end_piece(self, error)))
            return false;
        bool is_changed = *next < changes->len &&
                          g_array_index(changes, posting, *next).row == reader.current.row;
        if (!is_changed && !put_posting(self, reader.current, error))
            return false;
    }
    return true;
}

static bool put_update(const postings_writer *writer, const term_update *update, GError **error)
{
    g_autoptr(GByteArray) list = g_byte_array_new();
    piece_writer out = {.writer = writer, .term = update->term, .list = list};
    guint next = 0;
    for (guint i = 0; i < update->pieces->len; i++)
        if (!merge_piece(&out, update->pieces->pdata[i], update->postings, &next, error))
            return false;
    return put_changes(&out, update->postings, &next, G_MAXINT64, error) && end_piece(&out, error);
}

/* ---- Saving ---- */

static int by_term(const void *a, const void *b)
{
    return strcmp(((const changed_term *)a)->term, ((const changed_term *)b)->term);
}

/* Saves some of the terms, and moves `*rest` past them. */
static bool save_some(postings_writer *self, const GList **rest, GError **error)
{
    g_autoptr(GArray) updates = g_array_new(false, false, sizeof(term_update));
    g_array_set_clear_func(updates, clear_update);
    for (size_t changes = 0; *rest && changes < CHANGES_AT_ONCE; *rest = (*rest)->next) {
        const changed_term *each = (*rest)->data;
        term_update update = {each->term, net_changes(each->noted),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
        g_array_append_val(updates, update);
        changes += MAX(update.postings->len, 1);
    }
    bool is_saved = take_pieces(self, updates, error);
    for (guint i = 0; is_saved && i < updates->len; i++)
        is_saved = put_update(self, &g_array_index(updates, term_update, i), error);
    return is_saved;
}

bool postings_save(postings_writer *writer, GError **error)
{
    g_autoptr(GList) terms = g_list_sort(g_hash_table_get_values(writer->terms), by_term);
    for (const GList *rest = terms; rest;)
        if (!save_some(writer, &rest, error))
            return false;
    g_hash_table_remove_all(writer->terms);
    writer->memory = 0;
    writer->last_saved = MAX(writer->last_saved, writer->last_noted);
    return true;
}

bool postings_save_if_full(postings_writer *writer, GError **error)
{
    return writer->memory < MAX_MEMORY || postings_save(writer, error);
}
