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

/* A source whose fingerprint is unchanged outlasts a reload, and goes on with its old settings. So
 * the fingerprint must cover all that the check for restricted records depends on. */
static void extend_fingerprint(arena *arena, source_settings *source, const source_settings *owner)
{
    g_autofree char *text = g_strdup_printf("%s %s %d %d", source->fingerprint, owner->fingerprint,
                                            owner->has_groups, source->store_owner != NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    source->fingerprint = arena_strndup(arena, digest, strlen(source->fingerprint));
}

static void recall_source(config *config, source_settings *source, GHashTable *closed)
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
    extend_fingerprint(config->arena, source, owner);
}

void store_rights_recall(config *config)
{
    g_autoptr(GHashTable) closed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *each = config->everything.sources->pdata[i];
        if (each->backend->find_restriction && !config_own_database(config, each)->allow)
            recall_source(config, each, closed);
    }
}
