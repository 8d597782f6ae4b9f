#include "store/packed_record.h"

#include "base/append.h"
#include "base/compression.h"
#include "records/marc/iso2709.h"

#define WITH_ALL_BYTES "\xFF\0B"
#define WITH_ONLY_TAGS "\xFF\0T"
enum { MARK_SIZE = sizeof WITH_ALL_BYTES - 1 };

enum { LEADER_SIZE = 24, BASE_AT = 12, LENGTH_DIGITS = 4, OFFSET_DIGITS = 5 };

/* Gives the number of fields that the leader states, or 0 if it states none. */
static size_t count_fields(const char *record, size_t length)
{
    size_t base = 0;
    for (size_t i = BASE_AT; length > LEADER_SIZE && i < BASE_AT + OFFSET_DIGITS; i++) {
        if (!g_ascii_isdigit(record[i]))
            return 0;
        base = 10 * base + record[i] - '0';
    }
    return base > LEADER_SIZE ? (base - LEADER_SIZE - 1) / ISO2709_ENTRY_SIZE : 0;
}

static inline char *write_digits(char *out, unsigned number, size_t count)
{
#pragma GCC unroll 5
    for (size_t i = count; i-- > 0; number /= 10)
        out[i] = (char)('0' + number % 10);
    return out + count;
}

/* Gives NULL if the fields that the leader states are not there. */
static GBytes *with_whole_directory(const GString *shortened)
{
    size_t count = count_fields(shortened->str, shortened->len);
    size_t directory_end = LEADER_SIZE + count * MARC_TAG_LENGTH;
    if (directory_end >= shortened->len)
        return NULL;
    const char *end = shortened->str + shortened->len;
    const char *first = shortened->str + directory_end + 1;
    size_t length = shortened->len + count * (LENGTH_DIGITS + OFFSET_DIGITS);
    g_autofree char *whole = g_malloc(length);
    char *out = mempcpy(whole, shortened->str, LEADER_SIZE);
    const char *field = first;
    for (size_t i = 0; i < count; i++) {
        const char *last = memchr(field, ISO2709_END_OF_FIELD, end - field);
        if (!last)
            return NULL;
        out = mempcpy(out, shortened->str + LEADER_SIZE + i * MARC_TAG_LENGTH, MARC_TAG_LENGTH);
        out = write_digits(out, last + 1 - field, LENGTH_DIGITS);
        out = write_digits(out, field - first, OFFSET_DIGITS);
        field = last + 1;
    }
    memcpy(out, first - 1, end - (first - 1));
    return g_bytes_new_take(g_steal_pointer(&whole), length);
}

/* Returns false unless exactly the same bytes can be made from the result. */
static bool shorten_directory(GString *shortened, GBytes *record)
{
    size_t length;
    const char *bytes = g_bytes_get_data(record, &length);
    size_t count = count_fields(bytes, length);
    size_t directory_end = LEADER_SIZE + count * ISO2709_ENTRY_SIZE;
    if (count == 0 || directory_end >= length)
        return false;
    char *out = mempcpy(append_begin(shortened, length), bytes, LEADER_SIZE);
    for (size_t at = LEADER_SIZE; at < directory_end; at += ISO2709_ENTRY_SIZE)
        out = mempcpy(out, bytes + at, MARC_TAG_LENGTH);
    append_end(shortened, mempcpy(out, bytes + directory_end, length - directory_end));
    g_autoptr(GBytes) again = with_whole_directory(shortened);
    return again && g_bytes_equal(again, record);
}

db_value packed_record_make(arena *arena, GBytes *record)
{
    size_t length;
    const char *bytes = g_bytes_get_data(record, &length);
    if (length > MOST_COMPRESSED)
        return DB_BYTES(bytes, length);
    g_autoptr(GString) shortened = g_string_sized_new(length);
    bool is_shortened = shorten_directory(shortened, record);
    g_autoptr(GString) packed = g_string_sized_new(length);
    append_bytes(packed, is_shortened ? WITH_ONLY_TAGS : WITH_ALL_BYTES, MARK_SIZE);
    compress_append(packed, is_shortened ? shortened->str : bytes,
                    is_shortened ? shortened->len : length, NULL);
    return DB_BYTES(arena_memdup(arena, packed->str, packed->len), packed->len);
}

static GBytes *unpack(const char *packed, size_t size)
{
    bool is_shortened = memcmp(packed, WITH_ONLY_TAGS, MARK_SIZE) == 0;
    if (!is_shortened && memcmp(packed, WITH_ALL_BYTES, MARK_SIZE) != 0)
        return NULL;
    g_autoptr(GString) plain = g_string_new(NULL);
    if (!decompress_append(plain, packed + MARK_SIZE, size - MARK_SIZE, NULL))
        return NULL;
    return is_shortened ? with_whole_directory(plain) : g_bytes_new(plain->str, plain->len);
}

GBytes *packed_record_read(db_value data)
{
    GBytes *record = data.length > MARK_SIZE ? unpack(data.bytes, data.length) : NULL;
    return record || !data.bytes ? record : g_bytes_new(data.bytes, data.length);
}
