#include "gateway/frontends/web/describe_link.h"

#include "gateway/frontends/web/site.h"
#include "records/formats/formats.h"

/* A hit has the bytes of its first holder alone, so only that one's format is known. */
static bool may_be_description(const hit *hit, const holder *each)
{
    return each->id && !each->harvested_id &&
           (each != hit->holders || hit->original.format == &format_dc);
}

const char *describe_link(const exchange *exchange, const hit *hit)
{
    const char *store = exchange->caller.config->describing.into;
    if (!store || !caller_may_describe(&exchange->caller))
        return NULL;
    for (const holder *each = hit->holders; each; each = each->next) {
        if (g_ascii_strcasecmp(each->source->name, store) != 0 || !may_be_description(hit, each))
            continue;
        g_autofree char *id = g_uri_escape_string(each->id, NULL, false);
        return arena_printf(exchange->arena, "%s/describe?id=%s", exchange_root(exchange), id);
    }
    return NULL;
}
