/* A config with everything that has been read or opened for it. It is counted by reference: after a
 * reload, requests that have begun finish with the one before. */
#pragma once

#include "gateway/frontends/web/site.h"
#include "gateway/http/certificate.h"

typedef struct {
    config *config;
    site *site;
    certificate *certificate; /* or NULL */
    /* Whoever serves it opens these. */
    int access_log; /* or -1 */
    searcher *searcher;
} edition;

/* Takes the config over, and does all that is slow: any thread may call it. */
edition *edition_read(config *config, GError **error);

edition *edition_ref(edition *edition);
void edition_unref(edition *edition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(edition, edition_unref)
