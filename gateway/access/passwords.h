/* Checking passwords against their hashes, which is slow on purpose, off the loop. */
#pragma once

#include "gateway/cluster/expiring_table.h"

typedef struct passwords passwords;

passwords *passwords_new(loop *loop, expiring_table *table);

/* Checks that are out fail. Each must have been started or dropped. */
void passwords_free(passwords *passwords);

/* Whether it has been found right lately. */
bool passwords_know(passwords *passwords, const char *password, const char *hash);

/* Whether too many are waiting to be checked. */
bool passwords_are_full(const passwords *passwords);

typedef enum { PASSWORD_RIGHT, PASSWORD_WRONG, PASSWORD_UNTRIED } password_verdict;
typedef void password_fn(void *context, password_verdict verdict);

/* Those who bring the same password share one check. The first is given it, and must start it or
 * drop it; the others get NULL. */
typedef struct password_check password_check;
password_check *passwords_await(passwords *passwords, const char *password, const char *hash,
                                password_fn *done, void *context);
void password_check_start(password_check *check, const char *client);
void password_check_drop(password_check *check);
