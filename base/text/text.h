/* Makes clean text, and has small helpers for strings. Clean text is the form in which srugate
 * keeps all text: UTF-8, in normal form C, holding only the characters that XML allows. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define DIGITS "0123456789"
#define TEXT_REPLACEMENT "\xEF\xBF\xBD" /* U+FFFD */

/* Whether XML 1.0 allows the code point. Negative values, ICU's mark of bad UTF-8, are not. */
static inline bool text_is_legal(gint32 c)
{
    return c >= 0x20 ? c != 0xFFFE && c != 0xFFFF : c == '\t' || c == '\n' || c == '\r';
}

/* Whether clean text starts with a letter, or with an accent that belongs to one. */
static inline bool text_is_letter(const char *text)
{
    if ((guchar)*text < 0x80)
        return g_ascii_isalpha(*text);
    return g_unichar_isalpha(g_utf8_get_char(text)) || g_unichar_ismark(g_utf8_get_char(text));
}

/* Reads the code point at `*cursor` and moves past it. Bad UTF-8 gives a negative value. */
gint32 text_next(const char **cursor, const char *end);

/* Whether the bytes are UTF-8, without a NUL. */
bool text_is_utf8(const char *bytes, size_t length);

/* Makes clean text from bytes that should be UTF-8. Whatever is illegal becomes U+FFFD and adds
 * one to `*repairs`. A run of combining marks gets U+034F after each 30. */
char *text_clean(arena *arena, const char *bytes, size_t length, unsigned *repairs);

/* A quick test for bytes that are clean text already. It is false for some that are. */
bool text_is_plainly_clean(const char *bytes, size_t length);

/* Calls text_clean() on a string. NULL gives NULL, and `repairs` may be NULL. */
char *text_repair(arena *arena, const char *text, unsigned *repairs);

/* Calls text_repair() and then text_squeeze(). NULL gives NULL. */
char *text_tidy(arena *arena, const char *text, unsigned *repairs);

/* Returns a copy with each control character as a space, which is safe on a terminal or in a log.
 * The caller frees it. */
char *text_one_line(const char *text);

/* Returns a copy with each run of white space as one space, and none at the ends. It also drops the
 * marks that MARC puts around non-filing words. */
char *text_squeeze(arena *arena, const char *text);

/* Does what text_squeeze() does, into `out`, which has room for `text`. Returns the new length. */
size_t text_squeeze_into(char *out, const char *text);

/* Some catalogues write those marks as in "<<The>> salt". This drops them in place, and returns the
 * new length. It leaves such as "a << b >> c", and a whole title in quotes, such as "<<红楼梦>>".
 */
size_t text_drop_angle_marks(char *text);

/* Returns what follows the non-filing words that the text starts with, in either kind of marks. */
const char *text_skip_non_filing(const char *text);

/* Returns a copy with the characters that &#228;, &#xE4; and &amp; stand for. The caller frees it.
 */
char *text_resolve_references(const char *text);

/* Reads a whole decimal number. One too large to hold reads as SIZE_MAX / 4, so that sums of
 * them are safe. */
bool text_to_count(const char *text, size_t *count);

/* Reads true, false, yes, no, on, off, 1 or 0. */
bool text_to_flag(const char *text, bool *flag);

/* Whether `text` is, ignoring ASCII case, one of the space-separated `words`. */
bool text_is_one_of(const char *text, const char *words);

/* Returns the first group of the first match of a regular expression, or NULL. Case is ignored, and
 * ^ and $ match at each line. `text` is UTF-8, or NULL. */
const char *text_find(arena *arena, const char *expression, const char *text);

/* Whether it starts with http:// or https://, and a host. */
bool text_is_web_address(const char *text);

/* Returns what follows `prefix`, ignoring ASCII case, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* Works like text_after(), but returns the whole text if it does not start with `prefix`. */
const char *text_skip_prefix(const char *text, const char *prefix);

/* Returns a copy without any of those ASCII characters. */
char *text_without(arena *arena, const char *text, const char *characters);

/* Appends an item, with the separator before it unless the list is empty. */
void text_append_item(GString *list, const char *separator, const char *item);

/* The ending of an English noun after that number, for messages that are not translated. */
static inline const char *plural_ending(guint64 count)
{
    return count == 1 ? "" : "s";
}

/* Returns the length to cut the text to, so that it has at most `most` bytes and ends with a whole
 * character. */
size_t text_cut(const char *text, size_t length, size_t most);

/* The 64-bit hash FNV-1a. NULL counts as "". Stores keep it, so it must not change. */
static inline guint64 text_hash(const char *text)
{
    guint64 hash = 0xCBF29CE484222325U;
    for (; text && *text; text++)
        hash = (hash ^ (guchar)*text) * 0x100000001B3U;
    return hash;
}

/* Whether the regular expression is found in the text, in any letter case. The text is UTF-8. */
bool text_matches(const char *pattern, const char *text);
