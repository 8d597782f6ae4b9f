/* The character set of a client's terms, and of the texts that it is sent.
 *
 * Most clients negotiate none, and many send UTF-8 whatever they have negotiated. So a term that is
 * valid UTF-8 is read as that. Any other is read in the negotiated set, or in the one that the
 * config names. If there is neither, the set is guessed, and the caller must not take an empty
 * result for an answer: it goes on to the next guess. */
#pragma once

#include "base/arena.h"
#include "base/diag.h"

#include <yaz/odr.h>

/* It serves one request. */
typedef struct {
    const char *negotiated; /* or NULL */
    const char *configured; /* or NULL */

    size_t guess;
    bool has_guessed;
    bool guess_has_failed; /* A term cannot be in the set that was guessed. */
    const char *used;      /* The set of the last term that was not in UTF-8; or NULL. */
} term_charset;

/* Gives a lasting name for a character set that can be negotiated, or NULL. */
const char *term_charset_find(const char *label);

/* Returns the text as UTF-8 in the arena, or NULL and a diagnostic. */
const char *term_charset_decode(term_charset *charset, arena *arena, const char *bytes,
                                size_t length, diag **problem);

/* Moves on to the next guess. Returns false and a diagnostic, which replaces any other, if there is
 * none. */
bool term_charset_guess_again(term_charset *charset, diag **problem);

/* Reads the name of a database or a user, or a password, by the first guess that fits. It gives
 * valid UTF-8 even if none does. */
const char *term_charset_decode_name(const term_charset *charset, arena *arena, const char *name);

/* Writes text in the negotiated set, or else in that of the request's terms. A character that the
 * set lacks becomes a question mark. The first argument is a term_charset. */
const char *term_charset_encode(void *charset, ODR odr, const char *text);
