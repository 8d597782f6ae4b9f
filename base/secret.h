/* Making secrets, and keeping them out of messages. All of it is thread-safe. */
#pragma once

enum { SECRET_SIZE = 34 };

/* 128 random bits in hex, after a letter, so that it is one word in CQL. */
void secret_make(char text[SECRET_SIZE], char letter);

/* From now on, secret_hide() hides it. It ignores NULL, and one so short that any text holds it. */
void secret_note(const char *secret);

/* Puts *** for each secret in the g_malloc()ed text, which it may move. It takes NULL too. */
void secret_hide(char **text);
