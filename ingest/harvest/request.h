/* All that a harvest needs to know from the config and the command line. */
#pragma once

#include "backends/source.h"

#include <stdatomic.h>

typedef struct {
    const source_settings *source;    /* The store to fill. */
    const harvest_settings *settings; /* Which of its harvests to run. */
    const GPtrArray *all_sources;     /* The source_settings of the whole config. */
    const char *config_path;          /* For messages that name a command to run. */
    const char *oai_prefix;           /* What the store's own OAI identifiers begin with. */
    const char *admin_email;          /* A crawler names it to the sites. It may be NULL. */
    bool has_default_oai_prefix;      /* Other gateways may then have the same prefix. */
    bool is_full;                     /* Ask for all records, and not only for changes. */
    bool accepts_loss; /* Delete the absent records that an earlier harvest has reported. */
    bool shows_bar;
    const atomic_bool *cancelled; /* It must not be NULL. */
} harvest_request;

/* Whether the config still has a harvest with that key for the request's store. Several sources may
 * name one store, and any of them counts. */
static inline bool harvest_is_configured(const harvest_request *request, const char *key)
{
    for (guint i = 0; i < request->all_sources->len; i++) {
        const source_settings *each = request->all_sources->pdata[i];
        if (g_str_equal(each->url, request->source->url) && source_has_harvest(each, key))
            return true;
    }
    return false;
}
