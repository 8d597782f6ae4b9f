/* Fetches and describes a document that is named on the command line by its path or its URL. */
#pragma once

#include "base/io/loop.h"
#include "records/dc/dc.h"

typedef struct {
    size_t size;
    milliseconds time; /* For extracting its description. */
} document_limits;

typedef struct {
    GBytes *bytes;
    char *location;       /* A full path, or the URL without any password. */
    char *final_location; /* Where redirects have led. Its links start from there. */
    char *charset;        /* The one that its server states; or NULL. */
} document;

/* An error has the code ERROR_GONE if it is not there, and ERROR_TOO_COSTLY if it is too long. */
bool document_fetch(document *document, const char *name, const document_limits *limits,
                    GError **error);
void document_clear(document *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(document, document_clear)

/* Gives what the document says about itself, together with the metadata that it links to on its own
 * server or in its own folder. `charset` may be NULL. Messages about links are added to `notes`. */
dc_record *document_describe(arena *arena, const document *document, const char *charset,
                             const document_limits *limits, GPtrArray *notes, GError **error);
