#include "store/pieces.h"

#include "store/cache.h"
#include "store/id_sets.h"
#include "store/select.h"

/* A search that needs more pieces of one term would only push others' out of the cache. */
enum { MOST_CACHED_AT_ONCE = 64 };

enum { READ_AT_ONCE = 256 };

/* It is a box, and so is a piece. */
typedef struct {
    size_t count;
    gint64 rows[];
} piece_starts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(piece_starts, g_atomic_rc_box_release)

/* A piece in memory is divided into parts, each of which can be read by itself. */
enum { PARTS = 12 };

typedef struct {
    guint32 offset;
    guint32 row_before; /* That of the last posting before it, or 0. */
} part_start;

typedef struct {
    size_t part_count;
    part_start parts[PARTS + 1]; /* One more has the piece's end. */
    char list[];
} piece;

typedef struct {
    store *store;
    const char *term;
    const GArray *rows;
    piece_fn *take;
    void *context;
    bool keeps_pieces;
    GString *key;
} piece_reader;

static piece_starts *read_starts(store *store, const char *term, GError **error)
{
    piece_starts *starts = box_cache_get(cached_pieces(store), term);
    if (starts)
        return starts;
    g_autoptr(GArray) rows = ids_new();
    db *db = store->db;
    for (db_query(db, "SELECT first FROM postings WHERE term = ?1 ORDER BY first", DB_TEXT(term));
         db_next(db);)
        g_array_append_vals(rows, &(gint64){db_number(db, 0)}, 1);
    if (!db_finish(db, error))
        return NULL;
    starts = g_atomic_rc_box_alloc(sizeof *starts + rows->len * sizeof *starts->rows);
    for (starts->count = 0; starts->count < rows->len; starts->count++)
        starts->rows[starts->count] = g_array_index(rows, gint64, starts->count);
    box_cache_put(cached_pieces(store), term, starts);
    return starts;
}

/* Gives the starts of the pieces that the rows fall into. */
static GArray *choose_pieces(const piece_starts *starts, const GArray *rows)
{
    GArray *chosen = g_array_set_size(ids_new(), MIN(starts->count, rows->len));
    const gint64 *wanted = (gint64 *)rows->data;
    size_t count = 0;
    for (size_t i = 0, next = 0; i < starts->count && next < rows->len; i++) {
        gint64 end = i + 1 < starts->count ? starts->rows[i + 1] : G_MAXINT64;
        if (wanted[next] < end)
            g_array_index(chosen, gint64, count++) = starts->rows[i];
        while (next < rows->len && wanted[next] < end)
            next++;
    }
    return g_array_set_size(chosen, count);
}

/* No term has a space. */
static const char *key_of(const piece_reader *self, gint64 first)
{
    return key_append_number(g_string_truncate(self->key, strlen(self->term) + 1), first)->str;
}

static void divide_piece(piece *self, size_t length, size_t parts)
{
    self->parts[0] = (part_start){0, 0};
    self->part_count = 1;
    posting_reader reader = {.at = self->list, .end = self->list + length};
    while (self->part_count < parts && posting_next(&reader) && reader.at < reader.end)
        if ((size_t)(reader.at - self->list) * parts >= length * self->part_count)
            self->parts[self->part_count++] =
                (part_start){reader.at - self->list, reader.current.row};
    self->parts[self->part_count] = (part_start){length, G_MAXUINT32};
}

static piece *piece_in_row(db *db, size_t parts)
{
    size_t length;
    const char *list = db_bytes(db, 1, &length);
    piece *read = g_atomic_rc_box_alloc(sizeof *read + length + 1);
    *(char *)mempcpy(read->list, list ? list : "", length) = '\0';
    divide_piece(read, length, parts);
    return read;
}

/* The caller releases the `pieces`, even after a failure. */
static bool get_pieces(const piece_reader *self, const gint64 *starts, size_t count, piece **pieces,
                       GError **error)
{
    box_cache *cache = cached_pieces(self->store);
    gint64 missing[READ_AT_ONCE];
    size_t missing_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!(pieces[i] = box_cache_get(cache, key_of(self, starts[i]))))
            missing[missing_count++] = starts[i];
    if (missing_count == 0)
        return true;
    db *db = self->store->db;
    select_among_with(db, "SELECT first, list FROM postings WHERE term = ?1 AND first", self->term,
                      missing, missing_count);
    while (db_next(db)) {
        size_t at = ids_count_below(starts, count, db_number(db, 0));
        if (at < count && !pieces[at])
            pieces[at] = piece_in_row(db, self->keeps_pieces ? PARTS : 1);
    }
    if (!db_finish(db, error))
        return false;
    for (size_t i = 0; self->keeps_pieces && i < missing_count; i++) {
        piece *read = pieces[ids_count_below(starts, count, missing[i])];
        if (read)
            box_cache_put(cache, key_of(self, missing[i]), read);
    }
    return true;
}

/* Gives the runs of parts that the rows from `*next` on fall into. It stops at the row `end`. */
static void give_parts(const piece_reader *self, const piece *each, gint64 first, gint64 end,
                       size_t *next)
{
    const gint64 *rows = (gint64 *)self->rows->data;
    size_t run = 0;
    for (size_t part = 0; part <= each->part_count; part++) {
        size_t before = *next;
        while (part < each->part_count && *next < self->rows->len && rows[*next] < end &&
               rows[*next] <= each->parts[part + 1].row_before)
            ++*next;
        if (*next > before)
            continue;
        const part_start *from = &each->parts[run];
        if (run < part)
            self->take(self->context, MAX(first, from->row_before),
                       (posting_reader){each->list + from->offset,
                                        each->list + each->parts[part].offset,
                                        {.row = from->row_before}});
        run = part + 1;
    }
}

bool pieces_read(store *store, const char *term, const GArray *rows, piece_fn *take, void *context,
                 GError **error)
{
    g_autoptr(piece_starts) all = read_starts(store, term, error);
    if (!all)
        return false;
    g_autoptr(GArray) chosen = choose_pieces(all, rows);
    g_autoptr(GString) key = g_string_append_c(g_string_new(term), ' ');
    piece_reader self = {store, term, rows, take, context, chosen->len <= MOST_CACHED_AT_ONCE, key};
    bool is_read = true;
    size_t next = 0;
    for (size_t at = 0; is_read && at < chosen->len; at += READ_AT_ONCE) {
        const gint64 *starts = &g_array_index(chosen, gint64, at);
        size_t count = MIN(chosen->len - at, READ_AT_ONCE);
        piece *pieces[READ_AT_ONCE];
        is_read = get_pieces(&self, starts, count, pieces, error);
        for (size_t i = 0; i < count; i++) {
            gint64 end = at + i + 1 < chosen->len ? starts[i + 1] : G_MAXINT64;
            if (is_read && pieces[i])
                give_parts(&self, pieces[i], starts[i], end, &next);
            g_clear_pointer(&pieces[i], g_atomic_rc_box_release);
        }
    }
    return is_read;
}
