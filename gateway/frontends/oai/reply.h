/* Writes an OAI-PMH reply from a store. Reading the store blocks, so this runs on a worker. */
#pragma once

#include "gateway/config/config.h"
#include "gateway/frontends/oai/request.h"

typedef struct {
    arena *arena;
    const config *config;
    const source_settings *source;
    const char *base_url;
    gint64 now;      /* see store/publishing.h */
    gint64 identity; /* of the store, once it has been read */
    oai_request request;
    GString *out;
} oai_reply;

/* `store` may be NULL if the request has an error. */
bool oai_reply_write(oai_reply *reply, store *store, GError **error);
