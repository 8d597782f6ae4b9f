/* What the reading of a repository shares with the choice of its format. */
#pragma once

#include "ingest/harvest/xml_fetcher.h"

typedef struct {
    origin origin;
    xml_fetcher *fetcher;
    const char *format; /* The metadataPrefix that `origin.read` asks for. */
    bool has_seconds;   /* Its datestamps have a time, and not only a day. */
} oai_client;

/* Gives the reply's top element, which in OAI-PMH 1 is named after the verb. The caller frees
 * `*document`, even after a failure. */
xmlNode *oai_client_ask(oai_client *self, const char *query, xmlDoc **document, unsigned *repairs,
                        GError **error);
