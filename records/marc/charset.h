/* Which charset an ISO 2709 record is in, and its text as UTF-8.
 *
 * Leaders lie, so the bytes decide: valid UTF-8 is UTF-8, except where it holds MARC-8 escapes.
 * Anything else is in the charset that the source was given; failing that, it is damaged UTF-8 if
 * most of it reads as such, and MARC-8 if not. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <yaz/yaz-iconv.h>

typedef struct {
    yaz_iconv_t marc8;
    yaz_iconv_t other; /* NULL unless the record is in the source's own charset */
    bool is_utf8;
    bool has_references; /* MARC-8 writes what it lacks as &#x4E2D;. If not, ASCII is itself. */
} charset_decoder;

/* `configured` may be NULL. Declare the result with g_auto(charset_decoder). */
charset_decoder charset_decoder_for(const char *record, size_t length, const char *configured,
                                    bool declares_utf8);
void charset_decoder_clear(charset_decoder *decoder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(charset_decoder, charset_decoder_clear)

/* One subfield or control field as clean text. See text_clean() for `repairs`. */
char *charset_decode(charset_decoder *decoder, arena *arena, const char *bytes, size_t length,
                     unsigned *repairs);

/* The same for a text that is not in a record, and so must show its charset by itself. */
char *charset_decode_alone(arena *arena, const char *bytes, size_t length, const char *configured);

bool charset_is_mostly_utf8(const char *bytes, size_t length);

bool charset_check(const char *name, GError **error);
