/* The rule that keeps a harvested store closed, which backend.h states. */
#include "backends/sql/address.h"
#include "backends/store/backend.h"
#include "base/error.h"
#include "store/harvesting.h"

static bool needs_own_allow(const harvest_state *state, const source_settings *settings)
{
    bool may_be_private = state->has_credentials || g_str_has_prefix(state->key, TABLE_KEY_PREFIX);
    return (may_be_private && !source_has_harvest(settings, state->key)) ||
           (state->was_restricted && !settings->has_groups);
}

typedef struct {
    const source_settings *owner;
    arena *arena;
    const char *key; /* That of a harvest whose records close the store; or NULL. */
} restriction_search;

static bool search_harvests(void *context, store *store, GError **error)
{
    restriction_search *self = context;
    self->key = NULL;
    g_autoptr(GArray) states = store_list_harvests(store, self->arena, error);
    for (guint i = 0; states && i < states->len && !self->key; i++) {
        const harvest_state *each = &g_array_index(states, harvest_state, i);
        bool closes = needs_own_allow(each, self->owner);
        if (closes && !store_harvest_has_records(store, each, &closes, error))
            return false;
        self->key = closes ? each->key : NULL;
    }
    return states;
}

db_limit restriction_time_limit(const source_settings *settings)
{
    enum { LONGEST_WAIT_MS = 3000 };
    return db_limit_in(MIN(settings->timeout, LONGEST_WAIT_MS), NULL);
}

const char *restriction_find(const source_settings *settings, arena *arena)
{
    restriction_search search = {settings->store_owner, arena, NULL};
    db_limit limit = restriction_time_limit(settings);
    store_read(sql_address_of(settings), limit, limit, search_harvests, &search, NULL);
    return search.key;
}

bool restriction_check(store *store, const source_settings *settings, GError **error)
{
    if (!settings->store_owner)
        return true;
    g_autoptr(arena) scratch = arena_new();
    restriction_search search = {settings->store_owner, scratch, NULL};
    return search_harvests(&search, store, error) &&
           (!search.key || error_fail(error, RESTRICTION_NOT_SEEN));
}
