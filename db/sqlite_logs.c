#include "db/sqlite_logs.h"

#include <string.h>
#include <unistd.h>

enum { HALF_STAMP = 31 }; /* bits */
enum { WAL_HEADER = 32, FRAME_HEADER = 24, WAL_MAGIC = 0x377f0682, SALT_SIZE = 8 };
enum { JOURNAL_HEADER = 28 };

static bool read_at(int file, void *bytes, size_t size, off_t offset)
{
    return pread(file, bytes, size, offset) == (ssize_t)size;
}

static gint64 size_of(sqlite3_file *file)
{
    sqlite3_int64 size = -1;
    file->pMethods->xFileSize(file, &size);
    return size;
}

static gint64 hash_of(const about_row *row)
{
    const gint64 values[] = {row->stamp, row->identity, row->last_id, row->last_change};
    guint64 hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        hash = (hash ^ hash >> 32 ^ (guint64)values[i]) * 0x9e3779b97f4a7c15;
    return (gint64)(hash >> (64 - HALF_STAMP));
}

gint64 about_next_stamp(const about_row *row)
{
    return hash_of(row) << HALF_STAMP | g_random_int() >> (32 - HALF_STAMP);
}

/* Types 1 to 6 are integers of these sizes; 8 and 9 are the numbers 0 and 1. */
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
    enum { TYPES = 4 }; /* bytes: their own count, and one for each column */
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

/* A place in a -wal. */
typedef struct {
    int file;
    guint8 header[WAL_HEADER];
    size_t page_size;
    off_t next;
    guint8 frame[FRAME_HEADER];
    guint8 sums_before[2 * sizeof(guint32)];
    guint32 page_number;
    guint32 pages_at_commit; /* 0 unless the frame ends a transaction */
} wal_cursor;

static bool next_frame(wal_cursor *wal)
{
    memcpy(wal->sums_before, wal->next == WAL_HEADER ? wal->header + 24 : wal->frame + 16,
           sizeof wal->sums_before);
    if (!read_at(wal->file, wal->frame, FRAME_HEADER, wal->next) ||
        memcmp(wal->frame + 8, wal->header + 16, SALT_SIZE) != 0)
        return false;
    wal->page_number = big_endian_32(wal->frame);
    wal->pages_at_commit = big_endian_32(wal->frame + 4);
    wal->next += FRAME_HEADER + (off_t)wal->page_size;
    return true;
}

/* Fails for a frame that is torn, or is still being written. */
static bool read_frame(const wal_cursor *wal, guint8 *page)
{
    if (!read_at(wal->file, page, wal->page_size, wal->next - (off_t)wal->page_size))
        return false;
    bool is_big_endian = big_endian_32(wal->header) & 1;
    guint32 sums[] = {big_endian_32(wal->sums_before), big_endian_32(wal->sums_before + 4)};
    checksum_add(sums, wal->frame, 8, is_big_endian);
    checksum_add(sums, page, wal->page_size, is_big_endian);
    return sums[0] == big_endian_32(wal->frame + 16) && sums[1] == big_endian_32(wal->frame + 20);
}

/* srugate 0.1.0 set no stamps. But each transaction of its that changed `about` also added a row
 * without a time to `commits`, and the row before that one has the change that it followed. */
static bool follows_by_commits(wal_cursor wal, const about_row *logged, const about_row *stored)
{
    static const guint8 without_time[] = {3, 0, 0};
    g_autofree guint8 *page = g_malloc(wal.page_size);
    while (!wal.pages_at_commit && next_frame(&wal) && read_frame(&wal, page)) {
        size_t count = page_row_count(page, wal.page_size);
        page_row last = count > 0 ? page_row_at(page, wal.page_size, count - 1) : (page_row){0};
        if (count > 1 && last.rowid == logged->last_change && last.size == sizeof without_time &&
            memcmp(last.bytes, without_time, last.size) == 0)
            return page_row_at(page, wal.page_size, count - 2).rowid == stored->last_change;
    }
    return stored->last_change <= logged->last_change;
}

static bool follows(const wal_cursor *wal, const about_row *logged, const about_row *stored)
{
    if (logged->identity != stored->identity)
        return false;
    return logged->stamp == stored->stamp ? follows_by_commits(*wal, logged, stored)
                                          : logged->stamp >> HALF_STAMP == hash_of(stored);
}

/* The file is in the state that the log began from, or in one that a checkpoint has copied from it.
 * Of a log that never changes `about`, only the file's size can be compared. */
static bool continues(wal_cursor wal, const file_header *header, const about_row *stored)
{
    g_autofree guint8 *page = g_malloc(wal.page_size);
    bool has_about = false;
    bool has_header = false;
    bool has_same_size = true;
    while (next_frame(&wal)) {
        has_header |= wal.page_number == 1;
        if (wal.pages_at_commit && !has_header)
            has_same_size &= wal.pages_at_commit == header->page_count;
        if (wal.page_number != ABOUT_PAGE)
            continue;
        about_row logged;
        if (!read_frame(&wal, page) || !parse_about(page, wal.page_size, &logged))
            break;
        if (memcmp(&logged, stored, sizeof logged) == 0 ||
            (!has_about && follows(&wal, &logged, stored)))
            return true;
        has_about = true;
    }
    return !has_about && (has_same_size || has_header);
}

/* A writer may be copying the log into the file, or beginning it anew, while it is compared. */
static bool has_changed(const wal_cursor *wal, sqlite3_file *file, const file_header *header,
                        const about_row *stored)
{
    guint8 start[WAL_HEADER];
    about_row now;
    return !read_about(file, header, &now) || memcmp(&now, stored, sizeof now) != 0 ||
           !read_at(wal->file, start, WAL_HEADER, 0) || memcmp(start, wal->header, WAL_HEADER) != 0;
}

bool wal_belongs_to(int wal, sqlite3_file *file, const file_header *header)
{
    /* A header that is damaged says nothing. */
    if (!header->page_size)
        return size_of(file) != 0;
    /* The header asks for a -wal before there is one, and until that has been deleted. */
    if (!header->uses_wal)
        return false;
    wal_cursor cursor = {.file = wal, .page_size = header->page_size, .next = WAL_HEADER};
    about_row stored;
    if (!header->is_store || !read_at(wal, cursor.header, WAL_HEADER, 0) ||
        (big_endian_32(cursor.header) & ~1U) != WAL_MAGIC || !read_about(file, header, &stored))
        return true;
    file_header now = file_header_read(file);
    return (big_endian_32(cursor.header + 8) == header->page_size &&
            continues(cursor, &now, &stored)) ||
           has_changed(&cursor, file, header, &stored);
}

/* What a journal says of the file as it was before the transaction. */
typedef struct {
    bool is_hot;
    guint32 page_count;
    size_t page_size;
    size_t pages_saved;
    file_header header; /* if the first page is among them */
} journal_summary;

/* A journal is a row of segments, each of which begins at a sector with a header of its own. */
static journal_summary read_journal(int journal)
{
    static const guint8 magic[] = {0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7};
    journal_summary found = {0};
    guint8 segment[JOURNAL_HEADER];
    for (off_t at = 0; read_at(journal, segment, sizeof segment, at) &&
                       memcmp(segment, magic, sizeof magic) == 0;) {
        off_t sector = MAX(big_endian_32(segment + 20), JOURNAL_HEADER);
        found.is_hot = true;
        found.page_count = big_endian_32(segment + 16);
        found.page_size = big_endian_32(segment + 24);
        guint8 saved[sizeof(guint32) + FILE_HEADER_SIZE];
        at += sector;
        for (guint32 left = big_endian_32(segment + 8);
             left > 0 && read_at(journal, saved, sizeof saved, at); left--, found.pages_saved++) {
            if (big_endian_32(saved) == 1)
                found.header = file_header_of(saved + sizeof(guint32));
            at += (off_t)(found.page_size + 2 * sizeof(guint32));
        }
        at = (at + sector - 1) / sector * sector;
    }
    return found;
}

/* Turning the -wal on or off saves only the first page, and leaves these bytes of it alone. */
static bool has_same_layout(const file_header *one, const file_header *other)
{
    enum { FROM = 28, UNTIL = 92 };
    return memcmp(one->bytes + FROM, other->bytes + FROM, UNTIL - FROM) == 0;
}

bool journal_belongs_to(int journal, sqlite3_file *file, const file_header *header)
{
    journal_summary before = read_journal(journal);
    if (!before.is_hot || !header->page_size)
        return true;
    /* It would empty the file, which is right only for one that was never finished. */
    if (before.page_count == 0)
        return size_of(file) < (gint64)header->page_count * (gint64)header->page_size;
    if (before.page_size != header->page_size)
        return false;
    if (!before.header.page_size)
        return before.page_count == header->page_count;
    if (header->change_counter != before.header.change_counter + 1)
        return memcmp(header->bytes, before.header.bytes, FILE_HEADER_SIZE) == 0;
    return before.page_count == 1 || before.pages_saved > 1 ||
           has_same_layout(header, &before.header);
}
