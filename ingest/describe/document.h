/* A document that is named on the command line: a file, or an address on the web. */
#pragma once

#include "gateway/config/config.h"

typedef struct {
    GBytes *bytes;
    char *location; /* a full path, or the address without any password */
    char *origin;   /* where it was found in the end, which its links start from */
    char *charset;  /* that its server gives; or NULL */
} document;

/* An error has the code ERROR_GONE if it is not there, and ERROR_TOO_COSTLY if it is too long. */
bool document_fetch(document *document, const char *name, const config_limits *limits,
                    GError **error);
void document_clear(document *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(document, document_clear)

/* What it says of itself, and what it links to within its own origin or folder. `charset` may be
 * NULL. Messages about links are added to `notes`. */
dc_record *document_describe(arena *arena, const document *document, const char *charset,
                             const config_limits *limits, GPtrArray *notes, GError **error);
