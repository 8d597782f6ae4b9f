/* Checks passwords against their hashes. That is slow on purpose, so it is done on a worker, and a
 * right password is remembered for a while. */
#pragma once

#include "gateway/cluster/expiring_table.h"

typedef struct passwords passwords;
typedef struct password_check password_check;

passwords *passwords_new(loop *loop, expiring_table *table);

/* Checks that are under way fail. Every check must have been started or refused. */
void passwords_free(passwords *passwords);

bool passwords_was_right_lately(passwords *passwords, const char *password, const char *hash);
bool passwords_queue_is_full(const passwords *passwords);

typedef enum { PASSWORD_RIGHT, PASSWORD_WRONG, PASSWORD_NOT_CHECKED } password_result;
typedef void password_fn(void *context, password_result result);

/* Calls `done` when the password has been checked. Requests with the same password share one check.
 * The first of them gets the check, and must start it or refuse it. The others get NULL. */
password_check *passwords_await(passwords *passwords, const char *password, const char *hash,
                                password_fn *done, void *context);

/* Clients take turns at the worker. */
void password_check_start(password_check *check, const char *client);

/* Gives PASSWORD_NOT_CHECKED to all who are waiting for the check. */
void password_check_refuse_now(password_check *check);
