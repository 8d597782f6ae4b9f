/* The bytes of a posting list, which says in which records a word occurs, and where in each. They
 * are part of the store's format.
 *
 * A posting is how far its record's number is beyond the one before, then its places, and then a
 * NUL. A place is a byte with its field and flags, and then its position in that field. The first
 * place in each field goes on with the field's extent: see keyword_place. Numbers have seven bits
 * in a byte, the lowest first, and the high bit set in all bytes but the last. So a posting's
 * places never hold a NUL, and can be treated as a string. */
#pragma once

#include "base/append.h"
#include "base/arena.h"
#include "base/simd.h"
#include "cql/index.h"

/* The index has only the first LONGEST_POSTED bytes of a word. A word that is cut short is also
 * listed under LONG_WORDS. */
enum { LONGEST_POSTED = 200 };
#define LONG_WORDS "*"

/* The words of a field that is not in EVERY_WORD are listed with this before them. A search for the
 * word "text" then need not read the type of every book, nor one for a call number all the words.
 */
#define APART_PREFIX "@"

/* Those of the full text have this before them, as has its LONG_WORDS. */
#define TEXT_PREFIX "="

/* The flags for the first and the last word of a value. Between two values, a position is left out,
 * so that no phrase runs from one into the next. */
enum { STARTS_VALUE = 1, ENDS_VALUE = 2, PLACE_FLAG_BITS = 2 };
G_STATIC_ASSERT((FIELD_TEXT + 1) << PLACE_FLAG_BITS < 256);

typedef struct {
    cql_field field;
    unsigned flags;
    guint32 position;
    guint32 extent;
} word_place;

/* What posting_next_place() starts from. */
#define NO_PLACE ((word_place){.field = FIELD_TEXT + 1})

typedef struct {
    gint64 row;
    const char *places;
} posting;

enum { LONGEST_NUMBER = 10 };

/* These two return the end of what they have written. */
static inline char *posting_write_number(char *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (char)(number | 0x80);
    *out++ = (char)number;
    return out;
}

static inline char *posting_write_place(char *out, word_place place, bool is_first_in_field)
{
    *out++ = (char)((place.field + 1) << PLACE_FLAG_BITS | place.flags);
    out = posting_write_number(out, place.position);
    return is_first_in_field ? posting_write_number(out, place.extent) : out;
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

/* The list must end with a NUL or be followed by one. `current` starts as zeros. */
typedef struct {
    const char *at;
    const char *end;
    posting current;
} posting_reader;

static inline simd_block posting_ends(simd_block bytes)
{
    return bytes == 0;
}

G_ALWAYS_INLINE static inline bool posting_next(posting_reader *reader)
{
    if (reader->at >= reader->end)
        return false;
    reader->current.row += (gint64)posting_read_number(&reader->at);
    reader->current.places = reader->at;
    /* Most postings are so short that a call of strlen() would take longer. */
    reader->at = simd_find(reader->at, MAX(reader->at, reader->end), posting_ends) + 1;
    return true;
}

static inline bool posting_next_place(const char **places, word_place *place)
{
    if (!**places)
        return false;
    guchar first = *(*places)++;
    cql_field field = MIN((unsigned)(first >> PLACE_FLAG_BITS) - 1, FIELD_TEXT);
    place->flags = first & (STARTS_VALUE | ENDS_VALUE);
    place->position = posting_read_number(places);
    if (field != place->field)
        place->extent = posting_read_number(places);
    place->field = field;
    return true;
}
