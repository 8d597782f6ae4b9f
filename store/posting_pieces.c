#include "store/posting_pieces.h"

#include "base/for_each.h"
#include "store/engine.h"

/* PostgreSQL keeps a row of up to about 2,000 bytes in its page, and does not try to compress it.
 */
enum { PIECE_BYTES = 1600, CHANGES_AT_ONCE = 4000 };

/* A term's changes, as they are being saved. */
typedef struct {
    const char *term;
    size_t first_change;
    size_t end_of_changes;
    GPtrArray *pieces; /* The stored lists that they fall into, as GBytes; or NULL. */
} term_update;

/* Some terms that are saved together. */
typedef struct {
    piece_options options;
    GArray *updates; /* They are in the order of their terms. */
    GArray *changes;
    GString *list;
} term_batch;

static void clear_update(void *each)
{
    g_clear_pointer(&((term_update *)each)->pieces, g_ptr_array_unref);
}

/* ---- Taking pieces out ---- */

/* Lists pairs of a term and a row in JSON, in which a term needs no escapes. All rows after
 * `last_saved` fall into a term's last piece, so only one of them is looked up. */
static void list_changes(const term_batch *self, const term_update *update, GString *pairs)
{
    for (size_t i = update->first_change; i < update->end_of_changes; i++) {
        guint32 row = g_array_index(self->changes, posting_change, i).row;
        bool is_later = row > self->options.last_saved;
        if (is_later && i == update->first_change && !self->options.joins_last_piece)
            return;
        g_string_append_printf(pairs, "%c[\"%s\",%u]", pairs->len > 0 ? ',' : '[', update->term,
                               row);
        if (is_later)
            return;
    }
}

static int by_term(const void *a, const void *b)
{
    return strcmp(((const term_update *)a)->term, ((const term_update *)b)->term);
}

static void add_piece(term_update *update, const char *list, size_t length)
{
    if (!update->pieces)
        update->pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(update->pieces, g_bytes_new(list, length + 1));
}

static bool take_pieces(const term_batch *self, GError **error)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    term_update *all = (term_update *)self->updates->data;
    FOR_EACH_IN (const term_update, each, all, self->updates->len)
        list_changes(self, each, pairs);
    if (pairs->len == 0)
        return true;
    db *db = self->options.db;
    db_query(db, store_engine_of(db)->take_pieces, DB_TEXT(g_string_append_c(pairs, ']')->str));
    while (db_next(db)) {
        term_update *update = bsearch(&(term_update){.term = db_text(db, 0)}, all,
                                      self->updates->len, sizeof *all, by_term);
        size_t length;
        const char *list = db_bytes(db, 1, &length);
        if (update)
            add_piece(update, list, length);
    }
    return db_finish(db, error);
}

/* ---- Putting pieces back ---- */

typedef struct {
    db *db;
    const char *term;
    const posting_change *next;
    const posting_change *end;
    GString *list;
    guint32 first;
    guint32 last;
} piece_writer;

static bool end_piece(piece_writer *self, GError **error)
{
    if (self->list->len == 0)
        return true;
    bool is_put = db_insert(self->db, "postings(term, first, list)",
                            DB_VALUES(DB_TEXT(self->term), DB_NUMBER(self->first),
                                      DB_BYTES(self->list->str, self->list->len)),
                            error);
    append_restart(self->list);
    self->first = self->last = 0;
    return is_put;
}

static inline bool put_posting(piece_writer *self, posting_change next, GError **error)
{
    if (next.length == 0)
        return true;
    char *out = append_begin(self->list, LONGEST_NUMBER + next.length + 1);
    out = posting_write_number(out, next.row - self->last);
    append_end(self->list, mempcpy(out, next.places, next.length + 1));
    self->first = self->first ? self->first : next.row;
    self->last = next.row;
    return self->list->len < PIECE_BYTES || end_piece(self, error);
}

static bool put_changes_before(piece_writer *self, gint64 row, GError **error)
{
    for (; self->next < self->end && self->next->row < row; self->next++)
        if (!put_posting(self, *self->next, error))
            return false;
    return true;
}

/* A new piece ends where this one begins, since one that was not taken may lie between them. */
static bool merge_piece(piece_writer *self, GBytes *piece, GError **error)
{
    const char *list = g_bytes_get_data(piece, NULL);
    posting_reader reader = {.at = list, .end = list + g_bytes_get_size(piece) - 1};
    for (bool is_first = true; posting_next(&reader); is_first = false) {
        posting_change stored = {reader.current.row, reader.at - 1 - reader.current.places,
                                 reader.current.places};
        if (!put_changes_before(self, stored.row, error) || (is_first && !end_piece(self, error)))
            return false;
        bool is_changed = self->next < self->end && self->next->row == stored.row;
        if (!is_changed && !put_posting(self, stored, error))
            return false;
    }
    return true;
}

static int by_first_row(const void *a, const void *b)
{
    const char *lists[] = {g_bytes_get_data(*(GBytes *const *)a, NULL),
                           g_bytes_get_data(*(GBytes *const *)b, NULL)};
    return posting_read_number(&lists[0]) < posting_read_number(&lists[1]) ? -1 : 1;
}

static bool put_update(const term_batch *batch, const term_update *update, GError **error)
{
    const posting_change *changes = (posting_change *)batch->changes->data;
    piece_writer out = {.db = batch->options.db,
                        .term = update->term,
                        .next = changes + update->first_change,
                        .end = changes + update->end_of_changes,
                        .list = batch->list};
    if (update->pieces)
        g_ptr_array_sort(update->pieces, by_first_row);
    for (guint i = 0; update->pieces && i < update->pieces->len; i++)
        if (!merge_piece(&out, update->pieces->pdata[i], error))
            return false;
    return put_changes_before(&out, G_MAXINT64, error) && end_piece(&out, error);
}

/* ---- All terms ---- */

static void add_update(term_batch *self, arena *arena, const char *prefix, const noted_term *term)
{
    term_update update = {.term = noted_term_word(term), .first_change = self->changes->len};
    noted_term_changes(term, self->changes);
    update.end_of_changes = self->changes->len;
    if (update.end_of_changes == update.first_change)
        return;
    char *prefixed = arena_reserve(arena, strlen(prefix) + strlen(update.term) + 1);
    stpcpy(stpcpy(prefixed, prefix), update.term);
    update.term = prefixed;
    g_array_append_val(self->updates, update);
}

static bool save_batch(term_batch *self, GError **error)
{
    bool is_saved = take_pieces(self, error);
    for (guint i = 0; is_saved && i < self->updates->len; i++)
        is_saved = put_update(self, &g_array_index(self->updates, term_update, i), error);
    g_array_set_size(self->updates, 0);
    g_array_set_size(self->changes, 0);
    return is_saved;
}

bool posting_pieces_save(piece_options options, term_list list, const GPtrArray *terms,
                         GError **error)
{
    g_autoptr(GArray) updates = g_array_new(false, false, sizeof(term_update));
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(posting_change));
    g_autoptr(GString) piece = g_string_new(NULL);
    g_array_set_clear_func(updates, clear_update);
    term_batch batch = {options, updates, changes, piece};
    for (guint next = 0; next < terms->len;) {
        g_autoptr(arena) scratch = arena_new();
        for (; next < terms->len && changes->len < CHANGES_AT_ONCE; next++) {
            noted_terms_prefetch(terms, next);
            add_update(&batch, scratch, term_list_prefix(list), terms->pdata[next]);
        }
        if (!save_batch(&batch, error))
            return false;
    }
    return true;
}
