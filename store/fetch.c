/* Reading the records that a search has found, with the copies that holdings records give them. */
#include "store/handle.h"
#include "store/id_sets.h"
#include "store/query.h"
#include "store/record_rows.h"
#include "store/searching.h"
#include "store/select.h"

/* Whether another record of the same kind has the same id. */
#define SHARES_ID                                                                                  \
    "EXISTS (SELECT 1 FROM records AS other WHERE other.own_id = records.own_id"                   \
    " AND other.id + 0 <> records.id AND " KIND_OF("other") " = " KIND_OF("records") ")"

static size_t find_number(const gint64 *numbers, size_t count, gint64 wanted)
{
    size_t index = 0;
    while (index < count - 1 && numbers[index] != wanted)
        index++;
    return index;
}

static void add_number_to_id(record_original *original, gint64 number)
{
    g_autoptr(GRefString) shared = original->source_id;
    g_autofree char *own = g_strdup_printf("%s" NUMBER_SEPARATOR "%" G_GINT64_FORMAT,
                                           shared ? shared : WITHOUT_ID, number);
    original->source_id = g_ref_string_new(own);
}

/* Deleting a record also deletes its row of `filing`. If that row is still there, the record has
 * been lost to damage. */
static bool check_deleted(db *db, gint64 id, GError **error)
{
    db_query(db, "SELECT 1 FROM filing WHERE id = ?1", DB_NUMBER(id));
    if (db_next(db))
        db_note_damage(db, "record %" G_GINT64_FORMAT " is missing", id);
    return db_finish(db, error);
}

static bool read_originals(db *db, const gint64 *numbers, size_t count, store_hit *hits,
                           GError **error)
{
    enum { NUMBER = ORIGINAL_COLUMN_COUNT, HAS_SHARED_ID, DIGEST };
    select_among(db,
                 "SELECT " ORIGINAL_COLUMNS ", id, CAST(" SHARES_ID
                 " AS integer), digest FROM records"
                 " WHERE id",
                 numbers, count);
    while (db_next(db)) {
        store_hit *hit = &hits[find_number(numbers, count, db_number(db, NUMBER))];
        hit->original = original_in_row(db);
        if (!hit->original.source_id)
            add_number_to_id(&hit->original, db_number(db, DIGEST));
        else if (db_number(db, HAS_SHARED_ID))
            add_number_to_id(&hit->original, db_number(db, NUMBER));
    }
    bool is_sound = db_finish(db, error);
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = hits[i].original.bytes || check_deleted(db, numbers[i], error);
    return is_sound;
}

/* The list begins with the copies that the book's own record names. */
static void add_holdings(store_hit *hit, record *holdings, const holding_rule *map)
{
    g_autoptr(record) book = hit->holdings ? NULL : record_read(&hit->original, NULL);
    if (book)
        record_add_holdings(book, map, &hit->holdings);
    holdings_add_from_holdings_record(&hit->holdings, map, record_marc(holdings));
}

typedef struct {
    gint64 number; /* It comes first, for compare_int64(). */
    gint64 book;
    record_original original;
} holdings_row;

static void clear_holdings_row(void *row)
{
    record_original_clear(&((holdings_row *)row)->original);
}

/* A book's copies are listed in the order in which their records were first stored. */
static bool read_holdings(db *db, const gint64 *numbers, size_t count, const holding_rule *map,
                          store_hit *hits, GError **error)
{
    enum { NUMBER = ORIGINAL_COLUMN_COUNT, BOOK };
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(holdings_row));
    g_array_set_clear_func(rows, clear_holdings_row);
    select_among(db,
                 "SELECT " ORIGINAL_COLUMNS ", holdings, book FROM book_holdings"
                 " JOIN records ON records.id = holdings WHERE book",
                 numbers, count);
    while (db_next(db)) {
        holdings_row row = {db_number(db, NUMBER), db_number(db, BOOK), original_in_row(db)};
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_int64);
    for (guint i = 0; i < rows->len; i++) {
        const holdings_row *row = &g_array_index(rows, holdings_row, i);
        store_hit *hit = &hits[find_number(numbers, count, row->book)];
        g_autoptr(record) holdings = record_read(&row->original, NULL);
        if (holdings && hit->original.bytes)
            add_holdings(hit, holdings, map);
    }
    return db_finish(db, error);
}

bool store_fetch(store *store, const gint64 *numbers, size_t count, const holding_rule *map,
                 store_hit *hits, GError **error)
{
    bool has_holdings;
    return read_originals(store->db, numbers, count, hits, error) &&
           store_has_kind(store, KIND_HOLDINGS, &has_holdings, error) &&
           (!has_holdings || read_holdings(store->db, numbers, count, map, hits, error));
}

GBytes *store_read_bytes(store *store, gint64 number, GError **error)
{
    db_query(store->db, "SELECT " ORIGINAL_COLUMNS " FROM records WHERE id = ?1",
             DB_NUMBER(number));
    record_original original =
        db_next(store->db) ? original_in_row(store->db) : (record_original){0};
    g_autoptr(GBytes) bytes =
        original.bytes ? g_bytes_ref(original.bytes) : g_bytes_new_static("", 0);
    record_original_clear(&original);
    return db_finish(store->db, error) ? g_steal_pointer(&bytes) : NULL;
}
