/* What a reader is offered for a citation. docs/resolver.md gives the form of the JSON. */
#pragma once

#include "gateway/resolver/finder.h"
#include "gateway/resolver/knowledge_base.h"

#include <jansson.h>

typedef struct {
    const config *config;
    const knowledge_base *knowledge;
    const char *base_url; /* the gateway's own */
    gint32 today;
} resolver;

/* Whether there is anything in it to look for. */
bool citation_is_enough(const citation *cited);

json_t *citation_as_json(const citation *cited);

/* `found` may be NULL. */
json_t *resolver_answer(const resolver *resolver, const citation *cited, const findings *found);

/* The address of the one full text that the holdings give, if there is just one; or NULL. */
const char *resolver_sole_text(const json_t *answer);
