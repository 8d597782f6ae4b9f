/* Articles, conjunctions and prepositions, which say little of what a text is about. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `token` is folded. It knows those of English, Czech, German, French and Spanish. */
bool is_function_word(const char *token, size_t length);

/* A word of up to four bytes, which is padded with NULs, and so can be compared in one step. */
typedef char short_word[4];

bool is_among_short_words(const char *token, size_t length, const short_word *words, size_t count);
