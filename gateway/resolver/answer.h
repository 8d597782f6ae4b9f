/* Makes the resolver's answer for a citation: the services that lead to its text, or the reasons
 * why there is no full text. docs/resolver.md gives the form of the JSON. */
#pragma once

#include "gateway/resolver/knowledge_base.h"
#include "gateway/resolver/record_lookup.h"

#include <jansson.h>

typedef struct {
    const config *config;
    const knowledge_base *knowledge_base;
    const char *base_url; /* the gateway's own */
    gint32 today;         /* YYYYMMDD */
} resolver;

/* Whether the citation has a title or an identifier to look for. */
bool citation_is_enough(const citation *cited);

/* Returns an object with the citation's values under their OpenURL keys. */
json_t *citation_as_json(const citation *cited);

/* `found` is NULL if the sources have not been searched. */
json_t *resolver_answer(const resolver *resolver, const citation *cited,
                        const lookup_results *found);

/* Returns the address of the full text if the holdings give exactly one, and otherwise NULL. */
const char *resolver_only_full_text_url(const json_t *answer);
