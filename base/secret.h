/* Making secrets, and keeping them out of messages. */
#pragma once

enum { SECRET_SIZE = 34 };

/* 128 random bits in hex, after a letter, so that it is one word in CQL. */
void secret_make(char text[SECRET_SIZE], char letter);

/* Puts *** for each of the secrets in the g_malloc()ed text, which it may move. One that is in
 * `said` stays: hiding it would confirm a guess. Any of the three may be NULL. */
void secret_hide(char **text, const char *const *secrets, const char *said);
