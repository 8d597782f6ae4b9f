/* YAZ's decoder writes through a null pointer when a string comes in BER's constructed form, and
 * follows such forms to any depth. So a target's reply is screened before YAZ sees it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends the same value with nothing in it that could be taken for a constructed string. False if
 * it is not sound BER, or has such a string with something in it. */
bool screening_copy(const char *value, int length, GByteArray *out);
