/* One client's connection: whether there is room for it, and how long it may take. */
#pragma once

#include "gateway/server/server_state.h"

#include <microhttpd.h>

enum { GUEST_IDLE_SECONDS = 60 };

typedef enum {
    GUEST_IDLE,
    GUEST_SENDS_HEADERS,
    GUEST_SENDS_BODY,
    GUEST_WAITS,
    GUEST_READS
} guest_stage;

typedef struct {
    house *house;
    int fd;
    ip_address peer;
    char *client;
    const char *excess; /* why it is only to be told to come back later; or NULL */
    certificate *certificate;
    bool is_kept;
    guest_stage stage;
    timer *deadline;
    struct visit *visit; /* its present request; or NULL */
} guest;

guest *guest_new(house *house, struct MHD_Connection *connection);
void guest_free(guest *guest);

/* Both shut its connection, which libmicrohttpd then finds ended. The second drops what has not
 * been sent, and the client sees an error. So does the first, in the middle of a reply. */
void guest_close(const guest *guest);
void guest_reset(const guest *guest);

/* Whether its connection is kept for another request. */
bool guest_may_stay(guest *guest);

/* Starts the time for that stage. `bytes` are those of a body or reply. libmicrohttpd's own timeout
 * is only for silence, which a client that drips its bytes never meets. */
void guest_begin(guest *guest, guest_stage stage, size_t bytes);
