/* Makes tokens that cannot be guessed, and keeps passwords out of messages. */
#pragma once

enum { SECRET_SIZE = 34 };

/* Writes `letter` and then 128 random bits in hex. The letter makes the token one word in CQL. */
void secret_make(char text[SECRET_SIZE], char letter);

/* Replaces each of the secrets in `*text` with ***. The text must come from g_malloc(), and may be
 * reallocated. A secret that also occurs in `client_text`, such as the client's query, is left
 * alone, because hiding it would tell the client that it had guessed a password. `*text`, `secrets`
 * and `client_text` may each be NULL. */
void secret_hide(char **text, const char *const *secrets, const char *client_text);
