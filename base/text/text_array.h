/* Helpers for a GPtrArray of strings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool text_array_has(const GPtrArray *texts, const char *text);

/* Adds the text without copying it, unless it is NULL or the array has an equal one. */
void text_array_add_once(GPtrArray *texts, const char *text);

/* Does the same for an array that frees its texts. It frees a text that it does not add. */
void text_array_take_once(GPtrArray *texts, char *text);

/* Compares two items of an array of strings by their bytes, for g_ptr_array_sort() or qsort(). */
int text_array_compare(const void *one, const void *other);
