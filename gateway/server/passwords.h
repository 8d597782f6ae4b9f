/* Checking passwords against their hashes, which is slow on purpose, off the loop. */
#pragma once

#include "gateway/server/ledger.h"

typedef struct passwords passwords;

passwords *passwords_new(loop *loop, ledger *ledger);

/* Checks that are out fail. */
void passwords_free(passwords *passwords);

typedef enum {
    PASSWORD_UNTRIED,
    PASSWORD_BEING_CHECKED,
    PASSWORD_RIGHT, /* it has been found so lately */
    PASSWORD_NO_ROOM,
} password_state;

password_state passwords_state(passwords *passwords, const char *password, const char *hash);

/* Calls `done` later. Those who bring the same password meanwhile share the work. */
typedef void password_fn(void *context, bool is_right);
void passwords_check(passwords *passwords, const char *password, const char *hash,
                     password_fn *done, void *context);
