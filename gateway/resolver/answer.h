/* Makes the resolver's answer for a citation: the services that lead to its text, or the reasons
 * why there is no full text. docs/resolver.md gives the form of the JSON. */
#pragma once

#include "gateway/resolver/kept_offer.h"
#include "gateway/resolver/knowledge_base.h"
#include "gateway/resolver/record_lookup.h"

#include <jansson.h>

/* A link that has been sent on ends with this, and is not sent on again. Otherwise it would go
 * round for ever if the reader's resolver is this one. */
#define SENT_ON "&srugate.sent=1"

typedef struct {
    const config *config;
    const knowledge_base *knowledge_base;
    const char *base_url; /* the gateway's own */
    gint32 today;         /* YYYYMMDD */
    const translation *language;
    const named_resolver *chosen; /* the one that the reader has chosen; or NULL */
} resolver;

/* Whether the citation has a title or an identifier to look for. */
bool citation_is_enough(const citation *cited);

/* Returns the link that asks the reader's chosen resolver for the item. Returns NULL if they have
 * chosen none, or if its version of OpenURL has no key for what the citation is known by. */
const char *resolver_onward_url(arena *arena, const resolver *resolver, const citation *cited);

/* Returns an object with the citation's values under their OpenURL keys. */
json_t *citation_as_json(const citation *cited);

/* `found` is NULL if the sources have not been searched, and `kept` if the archives have not. */
json_t *resolver_answer(const resolver *resolver, const citation *cited,
                        const lookup_results *found, const kept_offer *kept);

/* Returns the address of the full text if the holdings give exactly one, and otherwise NULL.
 * A journal that is known only from an abbreviation gives NULL too. */
const char *resolver_only_full_text_url(const json_t *answer);
