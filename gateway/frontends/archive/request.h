/* Reads what an address under /archive asks for. */
#pragma once

#include "gateway/frontends/exchange.h"

/* These follow the date in an address, as in other archives. */
#define EXACT_FLAG "id_"
#define EMBEDDED_FLAG "im_"

typedef struct {
    enum {
        WANTS_UNKNOWN,
        WANTS_TIMEGATE,
        WANTS_MEMENTO,
        WANTS_TIMEMAP,
        WANTS_VERSIONS, /* the page that lists them */
        WANTS_DIGEST,
        WANTS_URN,
    } kind;
    enum { FOR_READING, FOR_EMBEDDING, AS_EXACT_BYTES } form;
    const char *target; /* The address, digest or URN; or the text that was not understood. */
    gint64 date;        /* If none is given, it is later than any copy. */
} archive_request;

/* `text` is what follows /archive/, with its query, as it was sent. */
archive_request archive_request_read(arena *arena, const char *text);

/* Gives the flag that asks for the request's form, or "". */
const char *archive_request_flag(const archive_request *request);
