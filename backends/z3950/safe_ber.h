/* Makes a target's BER safe for YAZ to decode. YAZ's decoder writes through a null pointer when a
 * string comes in BER's constructed form, and follows nested values to any depth. So each reply is
 * checked and copied here first. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* How much of an incomplete value has been measured. It starts zeroed. */
typedef struct {
    size_t length;
    size_t open; /* values of indefinite length whose ends have yet to come */
} safe_ber_progress;

/* Returns the length of the value at the start of the bytes, 0 if it is incomplete, or -1 if it is
 * not BER. Unlike YAZ's completeBER(), it reads only the bytes that have come since the last
 * call. */
gssize safe_ber_measure(safe_ber_progress *progress, const char *bytes, size_t length);

/* Appends the value to `out`, leaving out empty constructed values, which YAZ could take for
 * strings. Returns false if the value is not valid BER, holds a constructed string that is not
 * empty, or has too many parts to decode without holding up the loop. */
bool safe_ber_copy(const char *value, int length, GByteArray *out);
