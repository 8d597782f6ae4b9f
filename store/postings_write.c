/* Changing the index that postings.h describes. The pieces that a change falls into are taken out
 * of the table, merged with the changes, and put back. */
#include "base/for_each.h"
#include "records/ranking/score.h"
#include "store/engine.h"
#include "store/postings.h"
#include "store/term_order.h"

/* PostgreSQL keeps a row of up to about 2,000 bytes in its page, and does not try to compress it.
 */
enum { PIECE_BYTES = 1600 };
enum { MAX_MEMORY = 64 * 1024 * 1024, TERM_OVERHEAD = 80, CHANGES_AT_ONCE = 4000 };

typedef enum { ROW_ADDED, ROW_REMOVED } row_change;

typedef struct {
    /* Postings in the order in which they were noted. Each has as its row the whole number
     * 2 * row + row_change, and not a difference. */
    char *noted;
    guint32 length;
    guint32 room;
    char term[];
} changed_term;

struct postings_writer {
    db *db;
    bool has_begun;    /* The transaction has made a change, so the rest is set. */
    gint64 last_saved; /* No stored piece has a later row. */
    gint64 last_noted;

    GHashTable *terms;
    arena *arena; /* That of the terms. */
    GString *scratch;
    /* What is to be added to `field_lengths`. */
    gint64 records[FIELD_TEXT + 1];
    gint64 lengths[FIELD_TEXT + 1];
};

postings_writer *postings_writer_new(db *db)
{
    postings_writer *self = g_new(postings_writer, 1);
    *self = (postings_writer){.db = db,
                              .terms = g_hash_table_new(g_str_hash, g_str_equal),
                              .arena = arena_new(),
                              .scratch = g_string_new(NULL)};
    return self;
}

void postings_writer_free(postings_writer *writer)
{
    g_hash_table_unref(writer->terms);
    arena_free(writer->arena);
    g_string_free(writer->scratch, true);
    g_free(writer);
}

/* ---- Noting changes ---- */

static bool is_full(const postings_writer *self)
{
    return arena_size(self->arena) + (size_t)TERM_OVERHEAD * g_hash_table_size(self->terms) >=
           MAX_MEMORY;
}

static changed_term *find_term(postings_writer *self, const char *term)
{
    changed_term *found = g_hash_table_lookup(self->terms, term);
    if (found)
        return found;
    size_t size = strlen(term) + 1;
    found = arena_alloc(self->arena, sizeof *found + size);
    g_hash_table_insert(self->terms, memcpy(found->term, term, size), found);
    return found;
}

static void note_posting(postings_writer *self, changed_term *term, posting next)
{
    GString *bytes = g_string_truncate(self->scratch, 0);
    posting_append(bytes, 0, next);
    if (term->length + bytes->len > term->room) {
        term->room = 2 * (term->length + bytes->len);
        char *larger = arena_reserve(self->arena, term->room);
        term->noted = term->noted ? memcpy(larger, term->noted, term->length) : larger;
    }
    memcpy(term->noted + term->length, bytes->str, bytes->len);
    term->length += bytes->len;
}

/* `terms` is what posting_list_terms() gives. */
static void note_terms(postings_writer *self, row_change change, gint64 row, const char *terms)
{
    self->last_noted = MAX(self->last_noted, row);
    while (*terms) {
        const char *places = terms + strlen(terms) + 1;
        note_posting(self, find_term(self, terms), (posting){2 * row + change, places});
        terms = places + strlen(places) + 1;
    }
}

static void note_length(postings_writer *self, row_change change, size_t field, const char *text)
{
    gint64 sign = change == ROW_ADDED ? 1 : -1;
    self->records[field] += *text ? sign : 0;
    self->lengths[field] += *text ? sign * field_length(field_extent(text)) : 0;
}

static void note_record(postings_writer *self, row_change change, gint64 row,
                        const char *const *texts, const char *terms)
{
    note_terms(self, change, row, terms);
    for (size_t field = 0; field < RANKED_FIELDS; field++)
        note_length(self, change, field, texts[field]);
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
static GArray *sort_noted(const changed_term *term)
{
    GArray *all = g_array_new(false, false, sizeof(posting));
    bool is_in_order = true;
    posting_reader reader = {.at = term->noted, .end = term->noted + term->length};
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
static GArray *net_changes(const changed_term *term)
{
    GArray *all = sort_noted(term);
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

/* Lists pairs of a term and a row in JSON, in which a term needs no escapes. All rows after
 * `last_saved` fall into a term's last piece, so only one of them is looked up. */
static void list_changes(const postings_writer *self, const term_update *update, GString *pairs)
{
    for (guint i = 0; i < update->postings->len; i++) {
        gint64 row = g_array_index(update->postings, posting, i).row;
        g_string_append_printf(pairs, "%c[\"%s\",%" G_GINT64_FORMAT "]", pairs->len > 0 ? ',' : '[',
                               update->term, row);
        if (row > self->last_saved)
            return;
    }
}

static bool only_appends(const postings_writer *self, const term_update *update)
{
    return update->postings->len == 0 ||
           g_array_index(update->postings, posting, 0).row > self->last_saved;
}

static int by_update_term(const void *a, const void *b)
{
    return strcmp(((const term_update *)a)->term, ((const term_update *)b)->term);
}

static int by_first_row(const void *a, const void *b)
{
    const char *lists[] = {g_bytes_get_data(*(GBytes *const *)a, NULL),
                           g_bytes_get_data(*(GBytes *const *)b, NULL)};
    return posting_read_number(&lists[0]) < posting_read_number(&lists[1]) ? -1 : 1;
}

/* A few new rows are joined to each term's last piece, or a store that grows by small transactions
 * would have a piece for every posting. A writer that is full has enough for pieces of their own.
 */
static bool take_pieces(postings_writer *self, GArray *updates, GError **error)
{
    bool joins_last_piece = self->last_saved > 0 && !is_full(self);
    g_autoptr(GString) pairs = g_string_new(NULL);
    term_update *all = (term_update *)updates->data;
    FOR_EACH_IN (const term_update, each, all, updates->len)
        if (joins_last_piece || !only_appends(self, each))
            list_changes(self, each, pairs);
    if (pairs->len == 0)
        return true;
    db *db = self->db;
    db_query(db, store_engine_of(db)->take_pieces, DB_TEXT(g_string_append_c(pairs, ']')->str));
    while (db_next(db)) {
        const term_update *update = bsearch(&(term_update){.term = db_text(db, 0)}, all,
                                            updates->len, sizeof *all, by_update_term);
        size_t length;
        const char *list = db_bytes(db, 1, &length);
        if (update)
            g_ptr_array_add(update->pieces, g_bytes_new(list, length + 1));
    }
    FOR_EACH_IN (const term_update, each, all, updates->len)
        g_ptr_array_sort(each->pieces, by_first_row);
    return db_finish(db, error);
}

/* ---- Putting pieces back ---- */

typedef struct {
    const postings_writer *writer;
    const char *term;
    GString *list;
    gint64 first;
    gint64 last;
} piece_writer;

static bool end_piece(piece_writer *self, GError **error)
{
    if (self->list->len == 0)
        return true;
    bool is_put = db_insert(self->writer->db, "postings(term, first, list)",
                            DB_VALUES(DB_TEXT(self->term), DB_NUMBER(self->first),
                                      DB_BYTES(self->list->str, self->list->len)),
                            error);
    g_string_truncate(self->list, 0);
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
    g_autoptr(GString) list = g_string_new(NULL);
    piece_writer out = {.writer = writer, .term = update->term, .list = list};
    guint next = 0;
    for (guint i = 0; i < update->pieces->len; i++)
        if (!merge_piece(&out, update->pieces->pdata[i], update->postings, &next, error))
            return false;
    return put_changes(&out, update->postings, &next, G_MAXINT64, error) && end_piece(&out, error);
}

/* ---- Saving ---- */

/* Saves some of the terms, and moves `*next` past them. */
static bool save_some(postings_writer *self, const GPtrArray *terms, guint *next, GError **error)
{
    g_autoptr(GArray) updates = g_array_new(false, false, sizeof(term_update));
    g_array_set_clear_func(updates, clear_update);
    for (size_t changes = 0; *next < terms->len && changes < CHANGES_AT_ONCE; ++*next) {
        const changed_term *each = terms->pdata[*next];
        term_update update = {each->term, net_changes(each),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
        g_array_append_val(updates, update);
        changes += MAX(update.postings->len, 1);
    }
    bool is_saved = take_pieces(self, updates, error);
    for (guint i = 0; is_saved && i < updates->len; i++)
        is_saved = put_update(self, &g_array_index(updates, term_update, i), error);
    return is_saved;
}

static bool save_postings(postings_writer *self, GError **error)
{
    g_autoptr(GPtrArray) terms = values_in_key_order(self->terms);
    for (guint next = 0; next < terms->len;)
        if (!save_some(self, terms, &next, error))
            return false;
    g_hash_table_remove_all(self->terms);
    arena_free(self->arena);
    self->arena = arena_new();
    self->last_saved = MAX(self->last_saved, self->last_noted);
    return true;
}

static bool save_lengths(postings_writer *self, GError **error)
{
    for (size_t field = 0; field < G_N_ELEMENTS(self->records); field++) {
        if (self->records[field] == 0 && self->lengths[field] == 0)
            continue;
        db_query(self->db,
                 "INSERT INTO field_lengths AS t VALUES (?1, ?2, ?3) ON CONFLICT (field) DO UPDATE"
                 " SET records = t.records + excluded.records, length = t.length + excluded.length",
                 DB_NUMBER(field), DB_NUMBER(self->records[field]),
                 DB_NUMBER(self->lengths[field]));
        self->records[field] = self->lengths[field] = 0;
        if (!db_finish(self->db, error))
            return false;
    }
    return true;
}

bool postings_finish(postings_writer *writer, GError **error)
{
    writer->has_begun = false;
    return save_postings(writer, error) && save_lengths(writer, error);
}

/* ---- Changing a record's words ---- */

static bool begin_change(postings_writer *self, GError **error)
{
    if (!self->has_begun &&
        !db_one_number(self->db, "SELECT max(rowid) FROM words", &self->last_saved, error))
        return false;
    self->has_begun = true;
    return !is_full(self) || save_postings(self, error);
}

bool postings_put(postings_writer *writer, gint64 row, const word_row *words, const char *terms,
                  GError **error)
{
    if (!begin_change(writer, error))
        return false;
    note_record(writer, ROW_ADDED, row, words->texts, terms);
    return word_row_insert(writer->db, row, words, error);
}

bool postings_delete(postings_writer *writer, gint64 row, GError **error)
{
    if (!begin_change(writer, error))
        return false;
    db *db = writer->db;
    db_start_for_keys(db, (db_keys){row, row}, "DELETE FROM words WHERE rowid = ?1 RETURNING *",
                      DB_VALUES(DB_NUMBER(row)));
    while (db_next(db)) {
        g_autoptr(arena) scratch = arena_new();
        word_row words = word_row_read(db, scratch);
        note_record(writer, ROW_REMOVED, row, words.texts,
                    posting_list_terms(scratch, words.texts));
    }
    return db_finish(db, error);
}

bool postings_put_text(postings_writer *writer, gint64 row, const char *words, const char *terms,
                       db_value sections, GError **error)
{
    if (!begin_change(writer, error))
        return false;
    note_terms(writer, ROW_ADDED, row, terms);
    note_length(writer, ROW_ADDED, FIELD_TEXT, words);
    return db_insert(writer->db, "text_words(id, sections, words)",
                     DB_VALUES(DB_NUMBER(row), sections, DB_TEXT(words)), error);
}

bool postings_delete_text(postings_writer *writer, gint64 row, GError **error)
{
    if (!begin_change(writer, error))
        return false;
    db *db = writer->db;
    db_start_for_keys(db, (db_keys){row, row},
                      "DELETE FROM text_words WHERE id = ?1 RETURNING words",
                      DB_VALUES(DB_NUMBER(row)));
    while (db_next(db)) {
        g_autoptr(arena) scratch = arena_new();
        note_terms(writer, ROW_REMOVED, row, posting_list_terms_of_text(scratch, db_text(db, 0)));
        note_length(writer, ROW_REMOVED, FIELD_TEXT, db_text(db, 0));
    }
    return db_finish(db, error);
}
