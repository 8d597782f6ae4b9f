/* The bytes of an SQLite file, as "Database File Format" at sqlite.org describes them, and the
 * checksums that srugate keeps in the space that this format reserves at the end of each page. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

enum { FILE_HEADER_SIZE = 100, PAGE_CHECKSUM_SIZE = 8, LARGEST_PAGE_SIZE = 65536 };

typedef struct {
    guint8 bytes[FILE_HEADER_SIZE];
    size_t page_size; /* It is 0 if there is no valid header, and so is all else. */
    size_t reserved;  /* Bytes at the end of each page. */
    bool uses_wal;
    guint32 change_counter;
    guint32 page_count;
    bool has_pointer_maps;
    guint32 application_id;
} file_header;

file_header file_header_of(const guint8 *bytes);
file_header file_header_read(sqlite3_file *file);

/* Changes a first page in memory, so that SQLite reads the file without looking for a -wal. */
void file_header_drop_wal(guint8 *page);

/* The caller frees it. What lies beyond the end of the file is zero. */
guint8 *page_read(sqlite3_file *file, const file_header *header, guint32 number);

guint32 big_endian_32(const guint8 *bytes);

/* Adds the bytes to a checksum of the kind that SQLite uses in a -wal. `size` is a multiple of 8.
 */
void checksum_add(guint32 sums[2], const guint8 *bytes, size_t size, bool is_big_endian);

/* The start of a row on a leaf of a table. `bytes` may be cut short by the end of the page. */
typedef struct {
    gint64 rowid;
    const guint8 *bytes;
    size_t size;
} page_row;

/* Counts the rows on a leaf of a table, and gives 0 for a page of any other kind. Neither this nor
 * page_row_at() works on the first page, which begins with the file's header. */
size_t page_row_count(const guint8 *page, size_t size);
page_row page_row_at(const guint8 *page, size_t size, size_t index);

/* Other programs that write to the file do not update its checksums. They always change the header
 * too, so the checksums are believed only while the header's own is right. */
bool file_has_checksums(sqlite3_file *file, const file_header *header);

void page_set_checksum(guint8 *page, size_t size, guint32 number);

/* Without checksums, this can tell only that a page's cells make no sense. */
bool page_is_intact(sqlite3_file *file, const file_header *header, const guint8 *page,
                    guint32 number);
