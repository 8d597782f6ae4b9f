/* The bytes of a posting list, which says in which rows of a table a word occurs, and where in
 * each. They are part of the store's format.
 *
 * A posting is how far its row's number is beyond the one before, then its places, and then a NUL.
 * A place is a byte with its field and flags, and then its position in that field, from 1. Numbers
 * have seven bits in a byte, the lowest first, and the high bit set in all bytes but the last. So
 * a posting's places never hold a NUL, and can be treated as a string. */
#pragma once

#include "cql/index.h"

#include <string.h>

/* The flags for the first and the last word of a value. Between two values, a position is left out,
 * so that no phrase runs from one into the next. */
enum { STARTS_VALUE = 1, ENDS_VALUE = 2, PLACE_FLAG_BITS = 2 };
G_STATIC_ASSERT((FIELD_COUNT + 1) << PLACE_FLAG_BITS <= 256);

typedef struct {
    cql_field field;
    unsigned flags;
    guint64 position;
} word_place;

typedef struct {
    gint64 row;
    const char *places;
} posting;

static inline void posting_append_number(GByteArray *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_byte_array_append(out, &(guint8){number | 0x80}, 1);
    g_byte_array_append(out, &(guint8){number}, 1);
}

static inline guint64 posting_read_number(const char **at)
{
    guint64 number = 0;
    for (unsigned shift = 0; shift < 64 && **at; shift += 7) {
        guchar byte = *(*at)++;
        number |= (guint64)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

/* `previous` is the row of the list's last posting, or 0. */
static inline void posting_append(GByteArray *list, gint64 previous, posting next)
{
    posting_append_number(list, next.row - previous);
    g_byte_array_append(list, (const guint8 *)next.places, strlen(next.places) + 1);
}

/* Adds a place to the list's last posting. */
static inline void posting_add_place(GByteArray *list, word_place place)
{
    list->data[list->len - 1] = (place.field + 1) << PLACE_FLAG_BITS | place.flags;
    posting_append_number(list, place.position);
    g_byte_array_append(list, &(guint8){0}, 1);
}

/* The list must end with a NUL or be followed by one. `current` starts as zeros. */
typedef struct {
    const char *at;
    const char *end;
    posting current;
} posting_reader;

static inline bool posting_next(posting_reader *reader)
{
    if (reader->at >= reader->end)
        return false;
    reader->current.row += (gint64)posting_read_number(&reader->at);
    reader->current.places = reader->at;
    reader->at += strlen(reader->at) + 1;
    return true;
}

static inline bool posting_next_place(const char **places, word_place *place)
{
    if (!**places)
        return false;
    guchar first = *(*places)++;
    *place = (word_place){(first >> PLACE_FLAG_BITS) - 1, first & (STARTS_VALUE | ENDS_VALUE),
                          posting_read_number(places)};
    return true;
}
