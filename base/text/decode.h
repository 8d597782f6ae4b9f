/* Turns bytes into UTF-8, given the charset that their format declares. Nothing here guesses a
 * charset from the bytes. MARC records have rules of their own, in records/marc/charset.h. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns the bytes as valid UTF-8, or NULL if the charset is not known. A NULL charset is UTF-8.
 * Each sequence that is not valid in the charset becomes U+FFFD and adds one to `*repairs`, and the
 * caller must report those or refuse the text.
 *
 * The result may point into `bytes`, and does not end in a NUL. It may hold control characters,
 * which text_clean() replaces. */
GBytes *text_decode(const char *bytes, size_t length, const char *charset, unsigned *repairs);

/* Decodes a whole file or message with text_decode(). If it starts with a byte-order mark, the mark
 * is dropped, and its charset is used in place of `charset`. */
GBytes *text_decode_file(const char *bytes, size_t length, const char *charset, unsigned *repairs);

typedef struct {
    const char *charset; /* NULL if there is no mark */
    size_t length;       /* 0 if there is no mark */
} byte_order_mark;

/* Finds the mark of UTF-8, UTF-16 or UTF-32 that the bytes start with. */
byte_order_mark byte_order_mark_find(const char *bytes, size_t length);

/* Returns the length of the UTF-8 byte-order mark that the bytes start with, or 0. */
size_t utf8_mark_length(const char *bytes, size_t length);

/* Returns a lasting name for the charset that a label stands for, which is "UTF-8" for every
 * spelling of that. Returns NULL if the label is NULL or not known. */
const char *charset_find(const char *label);

/* Each of these returns a label for the caller to free, or NULL if none is declared. A media type
 * is such as "text/xml; charset=utf-8", and may be NULL. */
char *charset_in_media_type(const char *media_type);
char *charset_in_xml_declaration(const char *bytes, size_t length);
char *charset_in_html_meta(const char *bytes, size_t length);

/* Guesses, as a browser does, the charset of a web page that is not UTF-8 and declares none. */
const char *charset_guess(const char *bytes, size_t length);

/* Like charset_in_media_type(), for a server's XML. ISO-8859-1 counts as no label, because it is
 * the old default of HTTP, which web servers add by themselves. XML's own default, UTF-8, then
 * applies. */
char *charset_in_xml_media_type(const char *media_type);
