#include "db/sqlite_pages.h"

#include <string.h>
#include <zlib.h>

enum { INDEX_INTERIOR = 2, TABLE_INTERIOR = 5, INDEX_LEAF = 10, TABLE_LEAF = 13 };
enum { LEAF_HEADER = 8, INTERIOR_HEADER = 12, POINTER_MAP_ENTRY = 5 };
enum { LOCK_BYTES_OFFSET = 1 << 30 };
enum { WRITE_VERSION = 18, READ_VERSION = 19, WITH_JOURNAL = 1, WITH_WAL = 2 };

guint32 big_endian_32(const guint8 *bytes)
{
    guint32 number;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

static size_t big_endian_16(const guint8 *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

file_header file_header_of(const guint8 *bytes)
{
    static const char magic[] = "SQLite format 3";
    size_t size = big_endian_16(bytes + 16) == 1 ? LARGEST_PAGE_SIZE : big_endian_16(bytes + 16);
    if (memcmp(bytes, magic, sizeof magic) != 0 || size < 512 || (size & (size - 1)))
        return (file_header){0};
    file_header header = {.page_size = size,
                          .uses_wal = bytes[READ_VERSION] == WITH_WAL,
                          .reserved = bytes[20],
                          .change_counter = big_endian_32(bytes + 24),
                          .page_count = big_endian_32(bytes + 28),
                          .has_pointer_maps = big_endian_32(bytes + 52) != 0,
                          .application_id = big_endian_32(bytes + 68)};
    memcpy(header.bytes, bytes, FILE_HEADER_SIZE);
    return header;
}

file_header file_header_read(sqlite3_file *file)
{
    guint8 bytes[FILE_HEADER_SIZE] = {0};
    file->pMethods->xRead(file, bytes, sizeof bytes, 0);
    return file_header_of(bytes);
}

void file_header_drop_wal(guint8 *page)
{
    page[WRITE_VERSION] = page[READ_VERSION] = WITH_JOURNAL;
}

guint8 *page_read(sqlite3_file *file, const file_header *header, guint32 number)
{
    guint8 *page = g_malloc0(header->page_size);
    file->pMethods->xRead(file, page, (int)header->page_size,
                          (gint64)(number - 1) * (gint64)header->page_size);
    return page;
}

static void add_words(guint32 sums[2], const guint8 *bytes, size_t size, bool is_big_endian)
{
    guint32 first = sums[0];
    guint32 second = sums[1];
    for (const guint8 *end = bytes + size; bytes < end; bytes += 2 * sizeof(guint32)) {
        guint32 words[2];
        memcpy(words, bytes, sizeof words);
        first += (is_big_endian ? GUINT32_FROM_BE(words[0]) : GUINT32_FROM_LE(words[0])) + second;
        second += (is_big_endian ? GUINT32_FROM_BE(words[1]) : GUINT32_FROM_LE(words[1])) + first;
    }
    sums[0] = first;
    sums[1] = second;
}

typedef guint32 four_words __attribute__((vector_size(4 * sizeof(guint32))));

/* In add_words(), each addition waits for the one before. But what it adds up is each word times a
 * Fibonacci number, and F(n + 8) = 7 F(n + 4) - F(n). So a word can be left out, if seven times it
 * is added to the fourth word after it, and it is taken from the eighth. This does so for four
 * words at a time, until only eight are left. The words are in the machine's own order of bytes. */
static void add_blocks(guint32 sums[2], const guint8 *bytes, size_t count)
{
    four_words left[2];
    memcpy(left, bytes, sizeof left);
    four_words first = left[0] + (four_words){sums[0] + sums[1], sums[1]};
    four_words second = left[1];
    for (size_t i = G_N_ELEMENTS(left); i < count; i++) {
        four_words third;
        memcpy(&third, bytes + i * sizeof third, sizeof third);
        third -= first;
        first = second + 7 * first;
        second = third;
    }
    sums[0] = sums[1] = 0;
    add_words(sums, (const guint8 *)(four_words[]){first, second}, sizeof left,
              G_BYTE_ORDER == G_BIG_ENDIAN);
}

void checksum_add(guint32 sums[2], const guint8 *bytes, size_t size, bool is_big_endian)
{
    size_t blocks = size / sizeof(four_words);
    size_t done = 0;
    if (blocks > 2 && is_big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN)) {
        add_blocks(sums, bytes, blocks);
        done = blocks * sizeof(four_words);
    }
    add_words(sums, bytes + done, size - done, is_big_endian);
}

/* The sum starts from the page's number, so that a page of zeros fails, and so does a page in the
 * wrong place. On the first page, the first half of the checksum covers only the file's header, and
 * shows whether another program has written to the file. That half is a CRC: such a program changes
 * only the low bytes of a few counters, which the sum would miss once in 256 times. */
static void compute_checksum(const guint8 *page, size_t size, guint32 number, guint32 stored[2])
{
    enum { HEADER_SUMMED = FILE_HEADER_SIZE / 8 * 8 };
    guint32 sums[2] = {number, 0};
    checksum_add(sums, page, size - PAGE_CHECKSUM_SIZE, false);
    stored[0] = GUINT32_TO_BE(number == 1 ? (guint32)crc32(0, page, HEADER_SUMMED) : sums[0]);
    stored[1] = GUINT32_TO_BE(sums[1]);
}

void page_set_checksum(guint8 *page, size_t size, guint32 number)
{
    guint32 sums[2];
    compute_checksum(page, size, number, sums);
    memcpy(page + size - PAGE_CHECKSUM_SIZE, sums, PAGE_CHECKSUM_SIZE);
}

/* Compares that many of the checksum's bytes. */
static bool matches_checksum(const file_header *header, const guint8 *page, guint32 number,
                             size_t count)
{
    if (header->reserved != PAGE_CHECKSUM_SIZE)
        return false;
    guint32 sums[2];
    compute_checksum(page, header->page_size, number, sums);
    return memcmp(page + header->page_size - PAGE_CHECKSUM_SIZE, sums, count) == 0;
}

bool file_has_checksums(sqlite3_file *file, const file_header *header)
{
    if (header->reserved != PAGE_CHECKSUM_SIZE)
        return false;
    g_autofree guint8 *page = page_read(file, header, 1);
    return matches_checksum(header, page, 1, PAGE_CHECKSUM_SIZE / 2);
}

static gint64 take_varint(const guint8 **at, const guint8 *end)
{
    guint64 number = 0;
    for (int count = 1; *at < end; count++) {
        guint8 byte = *(*at)++;
        number = count == 9 ? number << 8 | byte : number << 7 | (byte & 0x7f);
        if (count == 9 || byte < 0x80)
            break;
    }
    return (gint64)number;
}

static size_t header_size(const guint8 *page)
{
    return *page == TABLE_LEAF || *page == INDEX_LEAF ? LEAF_HEADER : INTERIOR_HEADER;
}

static size_t cell_count(const guint8 *page, size_t size)
{
    return MIN(big_endian_16(page + 3), (size - header_size(page)) / 2);
}

/* What follows the number of the child page, in a cell that has one. */
static const guint8 *cell_at(const guint8 *page, size_t size, size_t index)
{
    size_t offset = big_endian_16(page + header_size(page) + 2 * index);
    return page + MIN(offset + header_size(page) - LEAF_HEADER, size);
}

size_t page_row_count(const guint8 *page, size_t size)
{
    return *page == TABLE_LEAF ? cell_count(page, size) : 0;
}

page_row page_row_at(const guint8 *page, size_t size, size_t index)
{
    const guint8 *at = cell_at(page, size, index);
    size_t length = *page == TABLE_LEAF ? take_varint(&at, page + size) : 0;
    gint64 rowid = take_varint(&at, page + size);
    return (page_row){rowid, at, MIN(length, (size_t)(page + size - at))};
}

static bool has_ascending_rows(const guint8 *page, size_t size)
{
    gint64 previous = 0;
    for (size_t i = 0; i < cell_count(page, size); i++) {
        page_row row = page_row_at(page, size, i);
        if ((i > 0 && row.rowid <= previous) || (*page == TABLE_LEAF && row.size == 0))
            return false;
        previous = row.rowid;
    }
    return true;
}

/* An index cell has its length, and then a list of its columns' types, which begins with its own
 * length and must fit the cell. */
static bool has_possible_index_cells(const guint8 *page, size_t size)
{
    for (size_t i = 0; i < cell_count(page, size); i++) {
        const guint8 *at = cell_at(page, size, i);
        gint64 length = take_varint(&at, page + size);
        gint64 types = take_varint(&at, page + size);
        if (types < 2 || types > length)
            return false;
    }
    return true;
}

/* Whether the page's first byte can be trusted to say what kind of page it is. A pointer map may
 * begin with any byte, and so may an overflow page in a huge file. One pointer map comes a page
 * late, if its place is taken by the bytes that SQLite locks. */
static bool begins_with_its_kind(const file_header *header, guint32 number)
{
    size_t spacing = (header->page_size - header->reserved) / POINTER_MAP_ENTRY + 1;
    guint32 place = number - ((number - 2) * header->page_size == LOCK_BYTES_OFFSET);
    return number > 1 && header->page_count < 1 << 24 &&
           !(header->has_pointer_maps && (place - 2) % spacing == 0);
}

bool page_is_intact(sqlite3_file *file, const file_header *header, const guint8 *page,
                    guint32 number)
{
    if (matches_checksum(header, page, number, PAGE_CHECKSUM_SIZE))
        return true;
    if (file_has_checksums(file, header))
        return false;
    switch (begins_with_its_kind(header, number) ? *page : 0) {
    case TABLE_INTERIOR:
    case TABLE_LEAF:
        return has_ascending_rows(page, header->page_size);
    case INDEX_INTERIOR:
    case INDEX_LEAF:
        return has_possible_index_cells(page, header->page_size);
    default:
        return true;
    }
}
