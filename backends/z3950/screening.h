/* YAZ's decoder writes through a null pointer when a string comes in BER's constructed form, and
 * follows such forms to any depth. So a target's reply is screened before YAZ sees it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* How far a value has been followed. It starts zeroed. */
typedef struct {
    size_t length;
    size_t open; /* values of indefinite length whose ends have yet to come */
} screening_progress;

/* The length of the value at the start of the bytes: 0 if more must come, or -1 if it is not BER.
 * Unlike YAZ's completeBER(), it looks only at what has come since the last call. */
gssize screening_measure(screening_progress *progress, const char *bytes, size_t length);

/* Appends the same value with nothing in it that could be taken for a constructed string. False if
 * it is not sound BER, has such a string with something in it, or has too many parts to decode in a
 * moment. */
bool screening_copy(const char *value, int length, GByteArray *out);
