#include "ingest/harvest/page_writer.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "ingest/harvest/copies.h"
#include "records/match/revision.h"

#include <string.h>

enum { MOST_SKIPS_LOGGED = 20, LONGEST_PROVENANCE = 16 * 1024 };

static void skip(const harvest_context *self, const char *identifier, const char *why)
{
    progress_hide(self->bar);
    if (self->counts->skipped++ < MOST_SKIPS_LOGGED)
        log_line("%s: record %.200s is skipped: %s", self->request->settings->label,
                 *identifier ? identifier : "\"\"", why);
}

/* The origin's identifier also becomes the record's id, unless the record is MARC and has a 001 or
 * the number of a library system. */
static void set_identifier(record *record, const char *identifier)
{
    record->original.harvested_id = g_ref_string_new(identifier);
    if (record->is_dc || !(record_id(record) || marc_system_number(record_marc(record))))
        record_set_id(record, identifier);
}

/* Only a store is trusted to say where a record was made. Any other repository counts as the root
 * itself, and the earlier places that it names follow that. */
static const char *provenance_of(const harvest_context *self, arena *arena,
                                 const harvested_record *given, const char *identifier)
{
    if (given->provenance && *given->provenance)
        return given->provenance;
    const char *root = provenance_origin_step(arena, self->state->key, identifier);
    return given->earlier ? arena_printf(arena, "%s %s", root, given->earlier) : root;
}

static bool put_record(const harvest_context *self, record *record, const store_item_header *header,
                       GError **error)
{
    store_outcome outcome = STORED_NEW;
    bool is_stored = store_put_item(self->store, record, header, &outcome, error);
    self->counts->stored[outcome]++;
    self->counts->repairs += record->repairs;
    self->state->lost -= outcome == STORED_NEW && self->state->lost > 0;
    return is_stored;
}

/* A record that is the store's own, or a redundant copy, may have been stored by an earlier run. It
 * is then deleted. */
static bool put_or_delete(const incoming_record *incoming, const store_item_header *header,
                          bool may_have_copies, GError **error)
{
    const harvest_context *self = incoming->harvest;
    bool is_own = false;
    bool is_redundant = false;
    if (incoming->record && self->origin->base_url && !copies_is_own(incoming, &is_own, error))
        return false;
    if (!is_own && may_have_copies && !copies_resolve(incoming, &is_redundant, error))
        return false;
    self->state->kept += incoming->record != NULL;
    self->state->has_copies |= is_redundant;
    self->counts->own += is_own;
    self->counts->copies += is_redundant;
    return incoming->record && !is_own && !is_redundant
               ? put_record(self, incoming->record, header, error)
               : store_delete_item(self->store, &header->key, &self->counts->deleted, error);
}

static bool write_record(const harvest_context *self, arena *arena, const harvested_record *given,
                         bool has_provenance, GError **error)
{
    const char *identifier = text_repair(arena, given->identifier ? given->identifier : "", NULL);
    if (!*identifier || strlen(identifier) > STORE_LONGEST_IDENTIFIER) {
        skip(self, identifier, *identifier ? "its identifier is too long" : "it has no identifier");
        return true;
    }
    const char *provenance = provenance_of(self, arena, given, identifier);
    store_item_header header = {{0, self->state->id, identifier},
                                self->state->run,
                                given->datestamp,
                                given->namespace,
                                given->sets,
                                given->provenance || given->earlier ? provenance : NULL};
    bool is_deleted = given->is_deleted || (given->record && record_is_deletion(given->record));
    if (!is_deleted && (!given->record || strlen(provenance) > LONGEST_PROVENANCE)) {
        skip(self, identifier, given->record ? "its provenance is too long" : given->fault);
        return store_keep_item(self->store, &header, error);
    }
    if (!is_deleted)
        set_identifier(given->record, identifier);
    incoming_record incoming = {self, arena, header.key, provenance,
                                is_deleted ? NULL : given->record};
    return put_or_delete(&incoming, &header, has_provenance || given->provenance, error);
}

bool page_write(const harvest_context *harvest, const harvest_page *page, GError **error)
{
    /* Most stores have no record that has passed through another, and need not look for copies. */
    bool has_provenance;
    if (!store_has_provenance(harvest->store, &has_provenance, error))
        return false;
    for (guint i = 0; i < page->records->len; i++)
        if (!write_record(harvest, page->arena, &g_array_index(page->records, harvested_record, i),
                          has_provenance, error))
            return false;
    harvest->state->received += page->records->len;
    harvest->counts->repairs += page->repairs;
    harvest->state->announced = MAX(harvest->state->announced, (gint64)page->announced);
    return true;
}
