/* Authentication, for any protocol. It checks a password or a token, and refuses a client that
 * sends too many requests or keeps guessing. Nodes that share a Redis share the counts and tokens.
 */
#pragma once

#include "gateway/access/caller.h"

typedef struct auth auth;
typedef struct auth_attempt auth_attempt;

/* `redis` may be NULL. */
auth *auth_new(loop *loop, redis *redis);

/* Cancel every attempt and call redis_close_now() first. */
void auth_free(auth *auth);

/* What a request says about its sender. It may have neither a user nor a token. */
typedef struct {
    const char *user;
    const char *password;
    const char *token;
    bool wants_token; /* Its protocol can give the client a token for its later requests. */
} credentials;

typedef enum {
    AUTH_ACCEPTED, /* The request may have been anonymous. */
    AUTH_WRONG_PASSWORD,
    AUTH_UNKNOWN_TOKEN,
    AUTH_TOO_OFTEN, /* The client has sent too many requests, or too many wrong passwords. */
    AUTH_TOO_BUSY,
} auth_status;

/* It lasts only until the callback returns. */
typedef struct {
    auth_status status;
    const user_settings *user; /* It is NULL unless somebody has signed in. */
    const char *token;         /* It may be NULL. */
    const char *reason;        /* A static sentence for the client, unless it was accepted. */
    milliseconds retry_after;
} auth_result;

typedef void auth_fn(void *context, const auth_result *result);

/* Counts the request against its client, and checks its credentials. It copies them, and calls
 * `done` later, unless the attempt is cancelled. */
auth_attempt *auth_begin(auth *auth, const config *config, const client_address *client,
                         const credentials *given, auth_fn *done, void *context);
void auth_cancel(auth_attempt *attempt);
