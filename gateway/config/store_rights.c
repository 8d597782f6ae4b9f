#include "gateway/config/store_rights.h"

#include "backends/backends.h"
#include "backends/sql/address.h"
#include "backends/sql/store/restriction.h"
#include "backends/sql/store/store.h"
#include "base/log.h"
#include "gateway/config/harvest_entry.h"
#include "gateway/config/rights.h"

enum { LONGEST_WAIT_MS = 3000 };

static GArray *read_harvests(const source_settings *store, arena *arena)
{
    g_autoptr(GError) unknown = NULL;
    db_address address = sql_address_of(store, DB_READ_STORE);
    db_limit limit = db_limit_in(MIN(store->timeout, LONGEST_WAIT_MS), NULL);
    g_autoptr(db) open = db_open(&address, limit, &unknown);
    return open && db_begin(open, limit, &unknown) && store_check(open, &unknown)
               ? harvest_states_read(open, arena, &unknown)
               : NULL;
}

static const char *describe_groups(arena *arena, const char *allowed)
{
    GString *text = g_string_new_len(allowed, (gssize)strlen(allowed) - 1);
    g_string_replace(text, ",", " or ", 0);
    g_string_replace(text, ";", " and to ", 0);
    return arena_take(arena,
                      g_string_free(text->len > 0 ? text : g_string_assign(text, "nobody"), false));
}

static void recall_harvest(config *config, source_settings *store, const harvest_state *state)
{
    const source_settings *table =
        source_harvests(store, state->key) ? NULL : harvest_table_of(config, state->key);
    if (table)
        rights_restrict_like(config, store, table);
    const char *groups = restriction_of(state, store);
    if (!groups || g_strv_contains(store->enforced, groups))
        return;
    store->enforced = names_join(config->arena, store->enforced, (const char *[]){groups, NULL});
    if (groups != state->key) {
        rights_restrict(config, store, groups);
        log_line(
            "%s stays restricted to %s, as when it was harvested from %s; to change that, give "
            "it an allow:",
            store->place, describe_groups(config->arena, groups), state->key);
    } else if (!table) {
        rights_restrict(config, store, ALLOWED_TO_NOBODY);
        log_line("%s is closed, since its records from %s may be restricted; say who may use it, "
                 "with allow: [GROUP] or allow: [everyone]",
                 store->place, state->key);
    }
}

/* A source whose fingerprint is unchanged outlasts a reload, and goes on with its old settings. */
static void extend_fingerprint(arena *arena, source_settings *store)
{
    g_autofree char *enforced = g_strjoinv("\n", (char **)store->enforced);
    g_autofree char *text = g_strdup_printf("%s %d %d %s", store->fingerprint, !*store->allowed,
                                            store->is_open_to_all, enforced);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    store->fingerprint = arena_strndup(arena, digest, strlen(store->fingerprint));
}

static void recall_store(config *config, source_settings *store)
{
    store->is_open_to_all = rights_leave_exposed(config, store);
    store->enforced = arena_array(config->arena, const char *, 1);
    g_autoptr(GArray) states = read_harvests(store, config->arena);
    for (guint i = 0; states && i < states->len; i++)
        recall_harvest(config, store, &g_array_index(states, harvest_state, i));
    extend_fingerprint(config->arena, store);
}

void store_rights_recall(config *config)
{
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *each = config->everything.sources->pdata[i];
        if (backend_for(each) == &backend_store && !config_database(config, each->name)->allow)
            recall_store(config, each);
    }
}
