/* The rule that keeps a harvested store closed, which backend.h states. */
#include "backends/store/backend.h"
#include "base/error.h"
#include "store/store.h"

static bool needs_own_allow(const harvest_state *state, const source_settings *settings)
{
    bool may_be_private = state->has_credentials || g_str_has_prefix(state->key, TABLE_KEY_PREFIX);
    return (may_be_private && !source_has_harvest(settings, state->key)) ||
           (state->was_restricted && !settings->has_groups);
}

bool restriction_find(store *store, arena *arena, const source_settings *settings, const char **key,
                      GError **error)
{
    *key = NULL;
    g_autoptr(GArray) states = store_list_harvests(store, arena, error);
    for (guint i = 0; states && i < states->len && !*key; i++) {
        const harvest_state *each = &g_array_index(states, harvest_state, i);
        bool closes = needs_own_allow(each, settings);
        if (closes && !store_harvest_has_records(store, each, &closes, error))
            return false;
        *key = closes ? each->key : NULL;
    }
    return states;
}

bool restriction_check(store *store, const source_settings *settings, GError **error)
{
    if (!settings->checks_restriction)
        return true;
    g_autoptr(arena) scratch = arena_new();
    const char *key;
    return restriction_find(store, scratch, settings, &key, error) &&
           (!key ||
            error_fail(error, "the store may have restricted records, which it did not show "
                              "when the config was read; give the source an allow:"));
}
