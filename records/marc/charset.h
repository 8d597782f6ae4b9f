/* Decides which charset an ISO 2709 record is in, and converts its text to UTF-8.
 *
 * The leader is often wrong about the charset, so the bytes decide. Valid UTF-8 is read as UTF-8,
 * apart from any MARC-8 escapes in it. Anything else is read in the charset that is configured for
 * the source. If there is none, the record is damaged UTF-8 if most of it reads as such, and
 * otherwise MARC-8. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <yaz/yaz-iconv.h>

typedef struct {
    yaz_iconv_t marc8;
    yaz_iconv_t other; /* It is NULL unless the record is in the configured charset. */
    bool is_utf8;
    bool is_seven_bit; /* Even its bytes below 0x80 have to be converted. */
    /* The record has references such as &#x4E2D;, which is how MARC-8 writes the characters that it
     * lacks. If this is false, text that is printable ASCII needs no decoding. */
    bool has_references;
} charset_decoder;

/* `configured` may be NULL. Declare the result with g_auto(charset_decoder). */
charset_decoder charset_decoder_for(const char *record, size_t length, const char *configured,
                                    bool declares_utf8);
void charset_decoder_clear(charset_decoder *decoder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(charset_decoder, charset_decoder_clear)

/* Decodes one subfield or control field, and cleans it. See text_clean() for `repairs`. */
char *charset_decode(charset_decoder *decoder, arena *arena, const char *bytes, size_t length,
                     unsigned *repairs);

/* Decodes a text that is not in a record, such as a search term from a scan. Its own bytes decide
 * its charset. */
char *charset_decode_alone(arena *arena, const char *bytes, size_t length, const char *configured);

/* Whether the bytes have more valid UTF-8 characters beyond ASCII than invalid sequences. */
bool charset_is_mostly_utf8(const char *bytes, size_t length);

/* Fails, with advice, if no converter knows the name. */
bool charset_check(const char *name, GError **error);

/* ISO-2022-JP and its relatives use only 7 bits, so their bytes always pass for UTF-8. The name may
 * be NULL. */
bool charset_has_seven_bits(const char *name);
