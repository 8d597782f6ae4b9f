#include "db/sqlite_logs.h"

#include <string.h>
#include <unistd.h>

enum { WAL_MAGIC = 0x377f0682, SALT_SIZE = 8 };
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

bool wal_next_frame(wal_cursor *wal)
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

bool wal_read_page(const wal_cursor *wal, guint8 *page)
{
    if (!read_at(wal->file, page, wal->page_size, wal->next - (off_t)wal->page_size))
        return false;
    bool is_big_endian = big_endian_32(wal->header) & 1;
    guint32 sums[] = {big_endian_32(wal->sums_before), big_endian_32(wal->sums_before + 4)};
    checksum_add(sums, wal->frame, 8, is_big_endian);
    checksum_add(sums, page, wal->page_size, is_big_endian);
    return sums[0] == big_endian_32(wal->frame + 16) && sums[1] == big_endian_32(wal->frame + 20);
}

bool wal_has_restarted(const wal_cursor *wal)
{
    guint8 start[WAL_HEADER];
    return !read_at(wal->file, start, WAL_HEADER, 0) || memcmp(start, wal->header, WAL_HEADER) != 0;
}

bool wal_has_page_size(const wal_cursor *wal, size_t size)
{
    return big_endian_32(wal->header + 8) == size;
}

bool wal_belongs_to(int wal, sqlite3_file *file, const file_header *header,
                    const sqlite_application *application)
{
    /* A damaged header says nothing about the log, but an empty file can have none. */
    if (!header->page_size)
        return size_of(file) != 0;
    /* SQLite sets this flag before it creates a -wal, and clears it only after deleting that. */
    if (!header->uses_wal)
        return false;
    wal_cursor cursor = {.file = wal, .page_size = header->page_size, .next = WAL_HEADER};
    if (!file_is_of(header, application) || !read_at(wal, cursor.header, WAL_HEADER, 0) ||
        (big_endian_32(cursor.header) & ~1U) != WAL_MAGIC)
        return true;
    return application->wal_fits(&cursor, file, header);
}

/* What a journal says of the file as it was before the transaction. */
typedef struct {
    bool is_hot;
    guint32 page_count;
    size_t page_size;
    size_t pages_saved;
    file_header header; /* It is set if the first page is among those saved. */
} journal_summary;

/* A journal is a series of segments, each of which begins at a sector with a header of its own. */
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
    /* Rolling back would empty the file, which is right only if its first transaction never ended.
     */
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
