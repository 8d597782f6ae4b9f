#include "ingest/harvest/copies.h"

/* Each store that a record passes through puts its own prefix before the identifier. An item's name
 * has no room for more prefixes than this. */
enum { MOST_NESTED = 100 };

static bool agrees(const incoming_record *self, const store_item *stored)
{
    filing filed = filing_of(self->record);
    return store_item_agrees(stored, &filed);
}

static GArray *find_items(const incoming_record *self, store_item_query query, GError **error)
{
    return store_find_items(self->harvest->store, self->arena, query, error);
}

static bool has_item(const incoming_record *self, const char *name, bool must_agree, bool *is_own,
                     GError **error)
{
    g_autoptr(GArray) found = find_items(self, (store_item_query){.name = name}, error);
    if (!found)
        return false;
    *is_own = found->len > 0 && (!must_agree || agrees(self, &g_array_index(found, store_item, 0)));
    return true;
}

/* Other programs pass on only a record's OAI identifier. This looks for the store's own prefix in
 * it, also behind those of other stores, as in oai:b.example.org:theirs/oai:a.example.org:ours/17.
 * Any gateway may have the default repository-id, so with that the record must also look like the
 * stored one. */
static bool has_own_identifier(const incoming_record *self, const char *step, bool *is_own,
                               GError **error)
{
    const char *prefix = self->harvest->request->oai_prefix;
    bool must_agree = self->harvest->request->has_default_oai_prefix;
    const char *identifier = provenance_first_name(self->arena, step);
    for (int i = 0;
         i < MOST_NESTED && !*is_own && identifier && g_str_has_prefix(identifier, "oai:"); i++) {
        if (g_str_has_prefix(identifier, prefix) &&
            !has_item(self, identifier + strlen(prefix), must_agree, is_own, error))
            return false;
        identifier = provenance_first_name(self->arena, identifier);
    }
    return true;
}

/* A step with the store's identity is not enough, since a copy of the store's file has that
 * identity too, and may have gained other items. The store must also have the item. */
bool copies_is_own(const incoming_record *incoming, bool *is_own, GError **error)
{
    const char *here = provenance_store_step(incoming->arena, incoming->harvest->identity, "");
    g_auto(GStrv) steps = g_strsplit(incoming->provenance, " ", -1);
    bool has_worked = true;
    *is_own = false;
    for (char **step = steps; *step && has_worked && !*is_own; step++) {
        if (g_str_has_prefix(*step, here))
            has_worked = has_item(incoming, *step + strlen(here), false, is_own, error);
        else if (!provenance_starts_in_store(*step))
            has_worked = has_own_identifier(incoming, *step, is_own, error);
    }
    return has_worked;
}

/* A record that came straight from its root is stored without a provenance, so it is looked up
 * under the harvest whose origin is that root. It is appended to `found`. */
static bool find_first_hand(const incoming_record *self, GArray *found, GError **error)
{
    const GArray *others = self->harvest->others;
    const char *identifier = provenance_first_name(self->arena, self->provenance);
    for (guint i = 0; identifier && i < others->len; i++) {
        const harvest_state *other = &g_array_index(others, harvest_state, i);
        if (!g_str_has_prefix(self->provenance,
                              provenance_origin_step(self->arena, other->key, "")))
            continue;
        const store_item_key key = {0, other->id, identifier};
        g_autoptr(GArray) more = find_items(self, (store_item_query){.key = &key}, error);
        return more && g_array_append_vals(found, more->data, more->len);
    }
    return true;
}

/* Whether another harvest in the config keeps it up to date. */
static bool is_kept_current(const incoming_record *self, const store_item *stored)
{
    const GArray *others = self->harvest->others;
    for (guint i = 0; i < others->len; i++)
        if (g_array_index(others, harvest_state, i).id == stored->key.harvest)
            return harvest_is_configured(self->harvest->request,
                                         g_array_index(others, harvest_state, i).key);
    return false;
}

/* Whether the stored item, which has the same root, is the same record. One root may stand for two
 * records: many repositories are at localhost, and two copies of a store's file can each be given a
 * record 1. The titles then tell them apart. */
static bool is_copy(const incoming_record *self, const store_item *stored)
{
    if (!is_kept_current(self, stored) && g_strcmp0(stored->provenance, self->provenance) == 0)
        return true;
    bool is_passed_on =
        provenance_starts_in_store(self->provenance) &&
        provenance_count_stores(self->provenance) != provenance_count_stores(stored->provenance);
    return self->record && (is_passed_on || agrees(self, stored));
}

/* Whether the stored copy is to be kept in place of the incoming one. */
static bool is_preferred(const incoming_record *self, const store_item *stored)
{
    size_t stores = provenance_count_stores(stored->provenance);
    /* A deletion counts only if the store that made the record has reported it. */
    bool counts =
        stored->key.record || (stores == 1 && provenance_starts_in_store(stored->provenance));
    return counts && is_kept_current(self, stored) &&
           stores <= provenance_count_stores(self->provenance);
}

bool copies_resolve(const incoming_record *incoming, bool *is_redundant, GError **error)
{
    const harvest_context *harvest = incoming->harvest;
    g_autoptr(GArray) found =
        find_items(incoming, (store_item_query){.provenance = incoming->provenance}, error);
    if (!found || !find_first_hand(incoming, found, error))
        return false;
    *is_redundant = false;
    for (guint i = 0; i < found->len && !*is_redundant; i++) {
        const store_item *stored = &g_array_index(found, store_item, i);
        bool is_itself = stored->key.harvest == incoming->key.harvest &&
                         g_strcmp0(stored->key.identifier, incoming->key.identifier) == 0;
        if (is_itself || !is_copy(incoming, stored))
            continue;
        *is_redundant = is_preferred(incoming, stored);
        if (!*is_redundant && stored->key.record &&
            !store_delete_item(harvest->store, &stored->key, &harvest->counts->deleted, error))
            return false;
    }
    return true;
}
