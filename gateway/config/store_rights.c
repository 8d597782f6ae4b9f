#include "gateway/config/store_rights.h"

#include "backends/location.h"
#include "base/io/log.h"
#include "gateway/config/rights.h"

static bool overlap(const source_settings *one, const source_settings *other)
{
    g_autoptr(source_location) of_one = source_location_new(one);
    g_autoptr(source_location) of_other = source_location_new(other);
    return source_locations_overlap(of_one, of_other);
}

/* A table in a store is judged by the source that serves that store, if the config has one. Only
 * that source can say that the store's harvests are still configured. */
static const source_settings *find_owner(const config *config, const source_settings *source)
{
    const GPtrArray *sources = config->everything.sources;
    for (guint i = 0; i < sources->len && !source_is_store(source); i++)
        if (source_is_store(sources->pdata[i]) && overlap(source, sources->pdata[i]))
            return sources->pdata[i];
    return source;
}

/* Closes the source, and then whatever would serve its records: its mirrors if it is a table, and
 * the tables in those mirrors. */
static void close_source(config *config, const source_settings *source, const char *key,
                         GHashTable *closed)
{
    if (config_own_database(config, source)->allow || !g_hash_table_add(closed, (void *)source))
        return;
    rights_close(config, source);
    log_line("%s is closed, since its records from %s may be restricted; say who may use it, "
             "with allow: [GROUP] or allow: [everyone]",
             source->where, key);
    for (guint i = 0; i < config->everything.sources->len; i++) {
        const source_settings *other = config->everything.sources->pdata[i];
        if (source_is_mirror_of(other, source) ||
            (source_is_store(source) && find_owner(config, other) == source))
            close_source(config, other, key, closed);
    }
}

static void check_source(config *config, source_settings *source, GHashTable *closed)
{
    const source_settings *owner = find_owner(config, source);
    if (config_own_database(config, owner)->allow)
        return;
    source->store_owner = owner;
    const char *key = source->backend->find_restriction(source, config->arena);
    if (key) {
        source->store_owner = NULL;
        close_source(config, source, key, closed);
    }
    /* This is all that the source's own check for restricted records depends on. */
    config_extend_fingerprint(config, source,
                              arena_printf(config->arena, "%s %d %d", owner->fingerprint,
                                           owner->has_groups, source->store_owner != NULL));
}

void store_rights_apply(config *config)
{
    g_autoptr(GHashTable) closed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *each = config->everything.sources->pdata[i];
        if (each->backend->find_restriction && !config_own_database(config, each)->allow)
            check_source(config, each, closed);
    }
}
