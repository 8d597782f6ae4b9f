#include "gateway/frontends/web/describe_link.h"

#include "base/text/form.h"
#include "gateway/frontends/web/site.h"
#include "records/formats/formats.h"

/* A hit has the bytes of its first holder alone, so only that one's format is known. */
static bool may_be_description(const hit *hit, const holder *each)
{
    return each->id && !each->harvested_id &&
           (each != hit->holders || hit->original.format == &format_dc);
}

static bool is_crawled(const source_settings *source)
{
    const harvest_settings *each = source_harvests(source);
    while (each && !each->site)
        each = each->next;
    return each;
}

const source_settings *describe_link_store(const config *settings, const char *name)
{
    const char *into = settings->describing.into;
    const source_settings *own = into ? config_source(settings, into) : NULL;
    const source_settings *named = name && *name ? config_source(settings, name) : own;
    return named == own || (named && is_crawled(named)) ? named : NULL;
}

const char *describe_link(const exchange *exchange, const hit *hit)
{
    const config *settings = exchange->caller.config;
    if (!settings->describing.into || !caller_may_describe(&exchange->caller))
        return NULL;
    for (const holder *each = hit->holders; each; each = each->next) {
        const source_settings *store = describe_link_store(settings, each->source->name);
        if (!store || !may_be_description(hit, each))
            continue;
        g_autoptr(GString) link =
            g_string_append(g_string_new(exchange_root(exchange)), "/describe");
        form_add_to_address(link, "id", each->id);
        if (store != describe_link_store(settings, NULL))
            form_add_to_address(link, "source", store->name);
        return arena_strdup(exchange->arena, link->str);
    }
    return NULL;
}
