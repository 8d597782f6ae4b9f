#include "store/sqlite_stamp.h"

#include "db/sqlite_logs.h"
#include "store/schema.h"
#include "store/word_rows.h"

#include <string.h>

enum { HALF_STAMP_BITS = 31 };

/* `about` is the first table, and follows the header's page and a page of pointer maps. */
enum { ABOUT_PAGE = 3 };

typedef struct {
    gint64 stamp;
    gint64 identity;
    gint64 last_id;
    gint64 last_change;
} about_row;

static gint64 hash_of(const about_row *row)
{
    const gint64 values[] = {row->stamp, row->identity, row->last_id, row->last_change};
    guint64 hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        hash = (hash ^ hash >> 32 ^ (guint64)values[i]) * 0x9e3779b97f4a7c15;
    return (gint64)(hash >> (64 - HALF_STAMP_BITS));
}

static gint64 next_stamp(const about_row *row)
{
    return hash_of(row) << HALF_STAMP_BITS | g_random_int() >> (32 - HALF_STAMP_BITS);
}

bool stamp_transaction(db *db, GError **error)
{
    about_row row = {0};
    db_start(db, "SELECT rowid, identity, last_id, last_change FROM about", NULL, 0);
    if (db_next(db))
        row = (about_row){db_number(db, 0), db_number(db, 1), db_number(db, 2), db_number(db, 3)};
    if (!db_finish(db, error))
        return false;
    /* The pragma changes nothing, but puts the file's header into the log. If another program then
     * copies the log into the file, without checksums, the header shows that. */
    g_autofree char *script = g_strdup_printf("UPDATE about SET rowid = %" G_GINT64_FORMAT
                                              " WHERE rowid = %" G_GINT64_FORMAT ";"
                                              "PRAGMA application_id = %d",
                                              next_stamp(&row), row.stamp, STORE_APPLICATION_ID);
    return db_run(db, script, error);
}

/* Reads a column in SQLite's record format, where the types 1 to 6 are integers of the sizes below,
 * and the types 8 and 9 are the numbers 0 and 1. */
static bool take_integer(page_row *row, guint8 type, gint64 *value)
{
    static const size_t sizes[] = {0, 1, 2, 3, 4, 6, 8, 0, 0, 0};
    if (type == 0 || type == 7 || type >= G_N_ELEMENTS(sizes) || sizes[type] > row->size)
        return false;
    guint64 bits = type >= 8 ? type - 8U : *row->bytes < 0x80 ? 0 : G_MAXUINT64;
    for (size_t i = 0; i < sizes[type]; i++, row->size--)
        bits = bits << 8 | *row->bytes++;
    *value = (gint64)bits;
    return true;
}

static bool parse_about(const guint8 *page, size_t size, about_row *about)
{
    enum {
        TYPES = 4
    }; /* The row's header has a byte for its own size, and one for each column's type. */
    page_row row = page_row_count(page, size) == 1 ? page_row_at(page, size, 0) : (page_row){0};
    if (row.size < TYPES || *row.bytes != TYPES)
        return false;
    page_row values = {.bytes = row.bytes + TYPES, .size = row.size - TYPES};
    about->stamp = row.rowid;
    return take_integer(&values, row.bytes[1], &about->identity) &&
           take_integer(&values, row.bytes[2], &about->last_id) &&
           take_integer(&values, row.bytes[3], &about->last_change);
}

static bool read_about(sqlite3_file *file, const file_header *header, about_row *about)
{
    g_autofree guint8 *page = page_read(file, header, ABOUT_PAGE);
    return parse_about(page, header->page_size, about);
}

/* srugate 0.1.0 set no stamps. But whenever it changed `about`, it also added a row without a date
 * to `commits`. The row before that one has the change number that the transaction began from, and
 * that must be the file's. */
static bool follows_by_commits(wal_cursor wal, const about_row *logged, const about_row *stored)
{
    static const guint8 without_time[] = {3, 0, 0};
    g_autofree guint8 *page = g_malloc(wal.page_size);
    while (!wal.pages_at_commit && wal_next_frame(&wal) && wal_read_page(&wal, page)) {
        size_t count = page_row_count(page, wal.page_size);
        page_row last = count > 0 ? page_row_at(page, wal.page_size, count - 1) : (page_row){0};
        if (count > 1 && last.rowid == logged->last_change && last.size == sizeof without_time &&
            memcmp(last.bytes, without_time, last.size) == 0)
            return page_row_at(page, wal.page_size, count - 2).rowid == stored->last_change;
    }
    return stored->last_change <= logged->last_change;
}

/* Whether the log's first transaction, which wrote `logged`, began from `stored`. */
static bool follows(const wal_cursor *wal, const about_row *logged, const about_row *stored)
{
    if (logged->identity != stored->identity)
        return false;
    return logged->stamp == stored->stamp ? follows_by_commits(*wal, logged, stored)
                                          : logged->stamp >> HALF_STAMP_BITS == hash_of(stored);
}

/* Whether the file is in the state that the log began from, or in one that a checkpoint has copied
 * from the log. If the log never changes `about`, only the file's size can be compared. */
static bool continues(wal_cursor wal, const file_header *header, const about_row *stored)
{
    g_autofree guint8 *page = g_malloc(wal.page_size);
    bool has_about = false;
    bool has_header = false;
    bool has_same_size = true;
    while (wal_next_frame(&wal)) {
        has_header |= wal.page_number == 1;
        if (wal.pages_at_commit && !has_header)
            has_same_size &= wal.pages_at_commit == header->page_count;
        if (wal.page_number != ABOUT_PAGE)
            continue;
        about_row logged;
        if (!wal_read_page(&wal, page) || !parse_about(page, wal.page_size, &logged))
            break;
        if (memcmp(&logged, stored, sizeof logged) == 0 ||
            (!has_about && follows(&wal, &logged, stored)))
            return true;
        has_about = true;
    }
    return !has_about && (has_same_size || has_header);
}

/* A writer may have copied the log into the file, or begun it anew, during the comparison. The log
 * is then in use, and must be kept. */
static bool has_changed(const wal_cursor *wal, sqlite3_file *file, const file_header *header,
                        const about_row *stored)
{

    about_row now;
    return !read_about(file, header, &now) || memcmp(&now, stored, sizeof now) != 0 ||
           wal_has_restarted(wal);
}

static bool wal_fits(const wal_cursor *wal, sqlite3_file *file, const file_header *header)
{
    about_row stored;
    if (!read_about(file, header, &stored))
        return true;
    file_header now = file_header_read(file);
    return (wal_has_page_size(wal, header->page_size) && continues(*wal, &now, &stored)) ||
           has_changed(wal, file, header, &stored);
}

const sqlite_application store_application = {STORE_APPLICATION_ID, wal_fits, &unpack_function};
