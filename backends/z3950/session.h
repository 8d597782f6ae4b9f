/* A session is one connection to a Z39.50 target. It opens when it is first needed, and carries one
 * request at a time. Every callback is called later, from the loop. */
#pragma once

#include "backends/z3950/address.h"

#include <yaz/proto.h>

typedef struct z_session z_session;

typedef struct {
    /* of the kind that was expected; NULL if there is a problem, or if nothing was sent */
    const Z_APDU *apdu;
    const diag *problem;
    bool was_open; /* the target had accepted the session, so a new session may succeed */
} z_session_reply;

typedef void z_session_fn(void *context, const z_session_reply *reply);

typedef struct {
    GBytes *bytes; /* NULL only to open the session */
    int expected;  /* the kind of reply, such as Z_APDU_searchResponse */
    tasks *tasks;  /* The reply is read in tasks that count against `caller`. */
    const char *caller;
    /* Is told how many bytes of the reply have come, while there are more to come. */
    void (*on_size)(void *context, size_t bytes);
    z_session_fn *done;
    void *context;
} z_session_request;

/* It counts itself in `*open_count` while it is open. */
z_session *z_session_new(loop *loop, const z_address *address, size_t max_message,
                         size_t *open_count);
void z_session_free(z_session *session);

/* Sends the request, and calls `done` unless the session is closed first. If the reply is a
 * problem, the session has been closed. A scan is sent only if the target offers that. */
void z_session_ask(z_session *session, const z_session_request *request);

void z_session_close(z_session *session);
bool z_session_is_open(const z_session *session);

/* These say what the target's InitResponse had, and the session must be open. The identity is its
 * name, id and version. A service is such as Z_Options_scan. */
const char *z_session_identity(const z_session *session);
bool z_session_offers(const z_session *session, int service);

/* The owner is the search whose result set the target holds for this session. Closing the session
 * makes it NULL. */
const void *z_session_owner(const z_session *session);
void z_session_set_owner(z_session *session, const void *owner);
