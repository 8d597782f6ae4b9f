/* OAI-PMH replies, from a store. It is for a worker. */
#pragma once

#include "gateway/config/config.h"
#include "gateway/frontends/oai/request.h"

typedef struct {
    arena *arena;
    const config *config;
    const source_settings *store;
    const char *base_url;
    gint64 now;      /* see published.h */
    gint64 identity; /* of the store, once it has been read */
    oai_request request;
    GString *out;
} oai_reply;

/* `db` may be NULL if the request has an error. */
bool oai_reply_write(oai_reply *reply, db *db, GError **error);
