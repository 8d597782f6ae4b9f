#include "ingest/harvest/copies.h"

#include "store/held.h"
#include "store/provenance.h"

/* An item's name has no room for the identifiers of more stores. */
enum { MOST_NESTED = 100 };

static bool agrees(const arrival *self, const held_item *held)
{
    filing under = filing_of(self->record);
    return held_agrees(held, &under);
}

static bool has_item(const arrival *self, const char *name, bool must_agree, bool *is_own,
                     GError **error)
{
    g_autoptr(GArray) found = held_array_new();
    if (!held_find_name(self->intake->writer->db, self->arena, name, found, error))
        return false;
    *is_own = found->len > 0 && (!must_agree || agrees(self, &g_array_index(found, held_item, 0)));
    return true;
}

/* Other programs pass on only our OAI identifier, and a store puts its own in front, as in
 * oai:b.example.org:theirs/oai:a.example.org:ours/17. Any gateway may have the default
 * repository-id, so then the record must also look like ours. */
static bool has_own_identifier(const arrival *self, const char *step, bool *is_own, GError **error)
{
    const harvest_order *order = self->intake->order;
    const char *prefix = config_oai_prefix(order->config, order->store, self->arena);
    bool must_agree = g_str_equal(order->config->repository_id, DEFAULT_REPOSITORY_ID);
    const char *identifier = provenance_name(self->arena, step);
    for (int i = 0;
         i < MOST_NESTED && !*is_own && identifier && g_str_has_prefix(identifier, "oai:"); i++) {
        if (g_str_has_prefix(identifier, prefix) &&
            !has_item(self, identifier + strlen(prefix), must_agree, is_own, error))
            return false;
        identifier = provenance_name(self->arena, identifier);
    }
    return true;
}

/* A copy of a store's file has its identity, but not the items that it has gained since. */
bool copies_is_own(const arrival *arrival, bool *is_own, GError **error)
{
    const char *here = provenance_store_step(arrival->arena, arrival->intake->identity, "");
    g_auto(GStrv) steps = g_strsplit(arrival->provenance, " ", -1);
    bool has_worked = true;
    *is_own = false;
    for (char **step = steps; *step && has_worked && !*is_own; step++) {
        if (g_str_has_prefix(*step, here))
            has_worked = has_item(arrival, *step + strlen(here), false, is_own, error);
        else if (!provenance_starts_in_store(*step))
            has_worked = has_own_identifier(arrival, *step, is_own, error);
    }
    return has_worked;
}

/* A record that came straight from its root is stored without a provenance. */
static bool find_first_hand(const arrival *self, GArray *found, GError **error)
{
    const GArray *others = self->intake->others;
    const char *identifier = provenance_name(self->arena, self->provenance);
    for (guint i = 0; identifier && i < others->len; i++) {
        const harvest_state *other = &g_array_index(others, harvest_state, i);
        if (g_str_has_prefix(self->provenance, provenance_web_step(self->arena, other->key, "")))
            return held_find_key(self->intake->writer->db, self->arena,
                                 &(item_key){0, other->id, identifier}, found, error);
    }
    return true;
}

/* Whether another harvest in the config keeps it up to date. */
static bool is_followed(const arrival *self, const held_item *held)
{
    const GArray *others = self->intake->others;
    for (guint i = 0; i < others->len; i++)
        if (g_array_index(others, harvest_state, i).id == held->key.harvest)
            return g_array_index(others, harvest_state, i).is_configured;
    return false;
}

/* One root may stand for two records: many repositories are at localhost, and two copies of a
 * store's file can each be given a record 1. The titles then tell them apart. */
static bool is_copy(const arrival *self, const held_item *held)
{
    if (!is_followed(self, held) && g_strcmp0(held->provenance, self->provenance) == 0)
        return true;
    bool is_passed_on =
        provenance_starts_in_store(self->provenance) &&
        provenance_count_stores(self->provenance) != provenance_count_stores(held->provenance);
    return self->record && (is_passed_on || agrees(self, held));
}

static bool is_preferred(const arrival *self, const held_item *held)
{
    size_t stores = provenance_count_stores(held->provenance);
    /* A deletion counts only if the store that made the record has reported it. */
    bool counts = held->key.record || (stores == 1 && provenance_starts_in_store(held->provenance));
    return counts && is_followed(self, held) && stores <= provenance_count_stores(self->provenance);
}

bool copies_resolve(const arrival *arrival, bool *gives_way, GError **error)
{
    const intake *into = arrival->intake;
    g_autoptr(GArray) found = held_array_new();
    if (!held_find_root(into->writer->db, arrival->arena, arrival->provenance, found, error) ||
        !find_first_hand(arrival, found, error))
        return false;
    *gives_way = false;
    for (guint i = 0; i < found->len && !*gives_way; i++) {
        const held_item *held = &g_array_index(found, held_item, i);
        bool is_itself = held->key.harvest == arrival->key.harvest &&
                         g_strcmp0(held->key.origin, arrival->key.origin) == 0;
        if (is_itself || !is_copy(arrival, held))
            continue;
        *gives_way = is_preferred(arrival, held);
        if (!*gives_way && held->key.record &&
            !items_delete(into->writer, &held->key, &into->tally->deleted, error))
            return false;
    }
    return true;
}
