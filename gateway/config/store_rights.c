#include "gateway/config/store_rights.h"

#include "backends/sql/address.h"
#include "backends/store/backend.h"
#include "base/io/log.h"
#include "gateway/config/rights.h"
#include "store/store.h"

enum { LONGEST_WAIT_MS = 3000 };

typedef struct {
    const source_settings *settings;
    arena *arena;
    const char *key;
} restriction_search;

static bool search_store(void *context, store *store, GError **error)
{
    restriction_search *self = context;
    return restriction_find(store, self->arena, self->settings, &self->key, error);
}

/* Gives the key of a harvest that closes the store. It gives NULL too if the store cannot be read.
 */
static const char *find_restriction(const source_settings *settings, arena *arena)
{
    restriction_search search = {settings, arena, NULL};
    db_limit limit = db_limit_in(MIN(settings->timeout, LONGEST_WAIT_MS), NULL);
    store_read(sql_address_of(settings), limit, limit, search_store, &search, NULL);
    return search.key;
}

/* A source whose fingerprint is unchanged outlasts a reload, and goes on with its old settings. */
static void extend_fingerprint(arena *arena, source_settings *store)
{
    g_autofree char *text = g_strdup_printf("%s %d %d", store->fingerprint, store->has_groups,
                                            store->checks_restriction);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    store->fingerprint = arena_strndup(arena, digest, strlen(store->fingerprint));
}

static void recall_store(config *config, source_settings *store)
{
    const char *key = find_restriction(store, config->arena);
    store->checks_restriction = !key;
    extend_fingerprint(config->arena, store);
    if (!key)
        return;
    rights_close(config, store);
    log_line("%s is closed, since its records from %s may be restricted; say who may use it, "
             "with allow: [GROUP] or allow: [everyone]",
             store->place, key);
}

void store_rights_recall(config *config)
{
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *each = config->everything.sources->pdata[i];
        if (source_is_store(each) && !config_database(config, each->name)->allow)
            recall_store(config, each);
    }
}
