/* One config, with everything that has been read or opened for it. A reload makes a new generation.
 * It is counted by reference, since requests that have begun finish with the one before. */
#pragma once

#include "gateway/frontends/web/site.h"
#include "gateway/http/certificate.h"

typedef struct {
    config *config;
    site *site;
    certificate *certificate; /* or NULL */

    /* The server sets these before it serves from the generation, which then owns the log and the
     * searcher. */
    int access_log; /* or -1 */
    services services;
} config_generation;

/* Takes the config over, and does all the slow reading of files. Any thread may call it. */
config_generation *config_generation_read(config *config, GError **error);

config_generation *config_generation_ref(config_generation *generation);
void config_generation_unref(config_generation *generation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(config_generation, config_generation_unref)
