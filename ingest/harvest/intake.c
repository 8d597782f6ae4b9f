#include "ingest/harvest/intake.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "ingest/harvest/copies.h"
#include "records/match/revision.h"
#include "store/held.h"
#include "store/provenance.h"

#include <string.h>

enum { MOST_NAMED = 20, LONGEST_PROVENANCE = 16 * 1024 };

/* Several sources may name one store. */
bool intake_is_configured(const harvest_order *order, const char *key)
{
    const GPtrArray *sources = order->config->everything.sources;
    for (guint i = 0; i < sources->len; i++) {
        const source_settings *each = sources->pdata[i];
        if (g_str_equal(each->url, order->store->url) && source_harvests(each, key))
            return true;
    }
    return false;
}

bool intake_start(intake *intake, arena *arena, GError **error)
{
    db *store = intake->writer->db;
    intake->others = harvest_states_read(store, arena, error);
    if (!intake->others)
        return false;
    for (guint i = intake->others->len; i-- > 0;) {
        harvest_state *each = &g_array_index(intake->others, harvest_state, i);
        each->is_configured = intake_is_configured(intake->order, each->key);
        if (each->id == intake->state->id)
            g_array_remove_index(intake->others, i);
    }
    return db_one_number(store, "SELECT identity FROM about", &intake->identity, error);
}

static void skip(const intake *self, const char *identifier, const char *why)
{
    progress_hide(self->bar);
    if (self->tally->skipped++ < MOST_NAMED)
        log_line("%s: record %.200s is skipped: %s", self->order->settings->label,
                 *identifier ? identifier : "\"\"", why);
}

/* Its identifier is its id, unless it is MARC and has a 001. */
static void mark_origin(record *record, const char *identifier)
{
    record->original.origin = g_ref_string_new(identifier);
    if (record->is_dc || !record_id(record))
        record_set_id(record, identifier);
}

/* A repository that is no store counts as the root, whatever earlier places it names. */
static const char *provenance_of(const intake *self, arena *arena, const harvest_entry *entry,
                                 const char *identifier)
{
    if (entry->provenance && *entry->provenance)
        return entry->provenance;
    const char *root = provenance_web_step(arena, self->state->key, identifier);
    return entry->earlier ? arena_printf(arena, "%s %s", root, entry->earlier) : root;
}

static bool put_record(const intake *self, record *record, const item_header *header,
                       GError **error)
{
    store_outcome outcome = STORED_NEW;
    bool is_stored = items_put_harvested(self->writer, record, header, &outcome, error);
    self->tally->stored[outcome]++;
    self->tally->repairs += record->repairs;
    self->state->lost -= outcome == STORED_NEW && self->state->lost > 0;
    return is_stored;
}

/* A record that is not wanted may have been stored by an earlier harvest, and is then deleted. */
static bool take_arrival(const arrival *arrived, const item_header *header, bool may_have_copies,
                         GError **error)
{
    const intake *self = arrived->intake;
    bool is_own = false;
    bool gives_way = false;
    if (arrived->record && self->origin->base_url && !copies_is_own(arrived, &is_own, error))
        return false;
    if (!is_own && may_have_copies && !copies_resolve(arrived, &gives_way, error))
        return false;
    self->state->kept += arrived->record != NULL;
    self->state->has_copies |= gives_way;
    self->tally->own += is_own;
    self->tally->copies += gives_way;
    return arrived->record && !is_own && !gives_way
               ? put_record(self, arrived->record, header, error)
               : items_delete(self->writer, &header->key, &self->tally->deleted, error);
}

static bool take_entry(const intake *self, arena *arena, const harvest_entry *entry,
                       bool holds_passed_on, GError **error)
{
    const char *given = entry->identifier ? entry->identifier : "";
    const char *identifier = text_repair(arena, given, NULL);
    if (!*identifier || strlen(identifier) > LONGEST_ORIGIN) {
        skip(self, identifier, *identifier ? "its identifier is too long" : "it has no identifier");
        return true;
    }
    const char *provenance = provenance_of(self, arena, entry, identifier);
    item_header header = {{0, self->state->id, identifier},
                          self->state->run,
                          entry->stamp,
                          entry->namespace,
                          entry->sets,
                          entry->provenance || entry->earlier ? provenance : NULL};
    bool is_deleted = entry->is_deleted || (entry->record && record_is_deletion(entry->record));
    if (!is_deleted && (!entry->record || strlen(provenance) > LONGEST_PROVENANCE)) {
        skip(self, identifier, entry->record ? "its provenance is too long" : entry->fault);
        return items_keep(self->writer, &header, error);
    }
    if (!is_deleted)
        mark_origin(entry->record, identifier);
    arrival arrived = {self, arena, header.key, provenance, is_deleted ? NULL : entry->record};
    return take_arrival(&arrived, &header, holds_passed_on || entry->provenance, error);
}

bool intake_page(const intake *intake, const harvest_page *page, GError **error)
{
    /* Most stores have nothing that was passed on, and need not look for copies. */
    bool holds_passed_on;
    if (!held_any_provenance(intake->writer->db, &holds_passed_on, error))
        return false;
    for (guint i = 0; i < page->entries->len; i++)
        if (!take_entry(intake, page->arena, &g_array_index(page->entries, harvest_entry, i),
                        holds_passed_on, error))
            return false;
    intake->state->received += page->entries->len;
    intake->tally->repairs += page->repairs;
    intake->state->announced = MAX(intake->state->announced, (gint64)page->announced);
    return true;
}

char *intake_describe(const intake_tally *tally)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%zu new, %zu changed, %zu unchanged, %zu deleted",
                    tally->stored[STORED_NEW], tally->stored[STORED_OVER],
                    tally->stored[STORED_ALREADY], tally->deleted);
    if (tally->own > 0)
        g_string_append_printf(out, ", %zu of the store's own", tally->own);
    if (tally->copies > 0)
        g_string_append_printf(out, ", %zu known from elsewhere", tally->copies);
    if (tally->skipped > 0)
        g_string_append_printf(out, ", %zu skipped", tally->skipped);
    if (tally->repairs > 0)
        g_string_append_printf(out, "; %zu illegal character%s replaced", tally->repairs,
                               tally->repairs == 1 ? " or code" : "s or codes");
    return g_string_free(out, false);
}
