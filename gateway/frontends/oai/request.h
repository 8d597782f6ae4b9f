/* What an OAI-PMH request asks for. */
#pragma once

#include "gateway/frontends/oai/formats.h"
#include "gateway/http/parameters.h"
#include "store/publishing.h"

typedef enum {
    OAI_IDENTIFY,
    OAI_FORMATS,
    OAI_SETS,
    OAI_RECORD,
    OAI_IDENTIFIERS,
    OAI_RECORDS
} oai_verb;

/* Its texts are in the parameters' arena. */
typedef struct {
    const parameter *given; /* The parameters to echo in the reply; NULL if they are wrong. */
    oai_verb verb;
    const char *error; /* OAI-PMH's error code, or NULL. */
    const char *message;

    const char *identifier;
    const oai_format *format;
    published_selection selection; /* Only its set, after, from and until are set. */

    /* The rest comes from a resumption token. */
    bool is_resumed;
    gint64 store_identity; /* That of the store that gave the token out. */
    size_t cursor;         /* How many items the earlier pages had. */
    size_t size;           /* How many the whole list had when it began. */
} oai_request;

oai_request oai_request_read(const parameters *given);

const char *oai_verb_name(oai_verb verb);

/* Sets the request's error, and returns false. */
bool oai_refuse(oai_request *request, const char *code, const char *message);

/* A token holds all that is needed to go on, so it survives a restart and never expires. */
const char *oai_token(arena *arena, const oai_request *request, gint64 store, gint64 after,
                      size_t cursor);
