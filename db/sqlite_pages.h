/* The bytes of an SQLite file, as "Database File Format" at sqlite.org describes them, and the
 * checksums that srugate keeps in the space that this format reserves at the end of each page. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

enum { FILE_HEADER_SIZE = 100, PAGE_CHECKSUM_SIZE = 8, LARGEST_PAGE_SIZE = 65536 };
enum { STORE_APPLICATION_ID = 0x53525547 /* "SRUG" */ };

typedef struct {
    guint8 bytes[FILE_HEADER_SIZE];
    size_t page_size; /* 0 if the file has no header; then what follows means nothing */
    size_t reserved;
    bool uses_wal;
    guint32 change_counter;
    guint32 page_count;
    bool has_pointer_maps;
    bool is_store;
} file_header;

file_header file_header_of(const guint8 *bytes);
file_header file_header_read(sqlite3_file *file);

/* Changes a first page in memory, so that SQLite reads the file without looking for a -wal. */
void file_header_drop_wal(guint8 *page);

/* The caller frees it. What lies beyond the end of the file is zero. */
guint8 *page_read(sqlite3_file *file, const file_header *header, guint32 number);

guint32 big_endian_32(const guint8 *bytes);

/* Goes on with the checksum that SQLite uses in a -wal. `size` is a multiple of 8. */
void checksum_add(guint32 sums[2], const guint8 *bytes, size_t size, bool is_big_endian);

/* The start of a row on a leaf of a table. `bytes` may be cut short by the end of the page. */
typedef struct {
    gint64 rowid;
    const guint8 *bytes;
    size_t size;
} page_row;

/* 0 for a page of any other kind. Neither is for the first page. */
size_t page_row_count(const guint8 *page, size_t size);
page_row page_row_at(const guint8 *page, size_t size, size_t index);

/* Other programs that write to a file leave its checksums behind. They change the header as they
 * do, so checksums count only while the header's own is right. */
bool file_has_checksums(sqlite3_file *file, const file_header *header);

void page_set_checksum(guint8 *page, size_t size, guint32 number);

/* Without checksums, this can tell only that a page's cells make no sense. */
bool page_is_intact(sqlite3_file *file, const file_header *header, const guint8 *page,
                    guint32 number);
