/* Folding turns text into search tokens, without case, accents or punctuation. "Čapek, K." folds to
 * " capek k".
 *
 * Scripts that put no space between words (Chinese, Japanese, Thai and the like) give one token
 * for each character, so a word is found as a phrase. Traditional Chinese and Japanese kanji fold
 * to simplified Chinese. A single letter keeps a sign that gives it its meaning, as in C++, C# and
 * B♭. Stores hold folded text: a change to what comes out needs a new store format. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Stand-ins for a query's masks. Clean text cannot hold them, and they fold as letters. */
#define MASK_ANY '\x01'
#define MASK_ONE '\x02'
#define MASKS "\x01\x02"

/* Stands for words that have been left out of a text, and folds to a token that no query can have.
 */
#define ELISION '\x03'
#define ELISION_TOKEN "~"

/* The signs that a token can end with. */
#define FOLDED_SIGNS "+#♭"

/* Appends each token of `text`, which is UTF-8 in NFC, with a space before it. Thread-safe. */
void fold_append(GString *out, const char *text);

/* Returns the folded text as a new string, which the caller frees. */
char *fold(const char *text);

/* Whether the text folds to anything, as mere punctuation does not. */
bool fold_has_tokens(const char *text);

/* Returns the length of a token in folded text. */
static inline size_t fold_token_length(const char *token)
{
    return strchrnul(token, ' ') - token;
}

/* Steps through folded text. */
#define FOR_EACH_TOKEN(token, folded)                                                              \
    for (const char *(token) = (folded); *(token) && ++(token); (token) += fold_token_length(token))

/* Returns every letter that folds to something else, and a few others. The caller closes the set.
 */
struct USet *fold_changed_characters(void);

/* Whether `text` holds a character that is a token by itself. */
bool fold_has_unspaced(const char *text);

/* Has ICU load its tables now. Otherwise the first text that is not ASCII would wait for that, for
 * longer than a server's loop may be held up. */
void fold_load_tables(void);
