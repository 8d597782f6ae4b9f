#include "gateway/ingest/harvest/intake.h"

#include "base/log.h"
#include "base/text.h"
#include "records/revision.h"

#include <string.h>

enum { MOST_NAMED = 20 };

static void skip(const intake *self, const char *identifier, const char *why)
{
    progress_hide(self->bar);
    if (self->tally->skipped++ < MOST_NAMED)
        log_line("%s: record %.200s is skipped: %s", self->label, *identifier ? identifier : "\"\"",
                 why);
}

/* Its identifier is its id, unless it is MARC and has a 001. */
static void mark_origin(record *record, const char *identifier)
{
    record->original.origin = g_ref_string_new(identifier);
    if (record->is_dc || !record_id(record))
        record_set_id(record, identifier);
}

static bool take_entry(const intake *self, arena *arena, const harvest_entry *entry, GError **error)
{
    const char *given = entry->identifier ? entry->identifier : "";
    const char *identifier = text_mend(arena, given, NULL);
    item_header header = {{0, self->state->id, identifier},
                          self->state->run,
                          entry->stamp,
                          entry->namespace,
                          entry->sets};
    if (!*identifier || strlen(identifier) > LONGEST_ORIGIN) {
        skip(self, identifier, *identifier ? "its identifier is too long" : "it has no identifier");
        return true;
    }
    if (entry->is_deleted || (entry->record && record_is_deletion(entry->record)))
        return items_delete(self->writer, &header.key, &self->tally->deleted, error);
    if (!entry->record) {
        skip(self, identifier, entry->fault);
        return items_keep(self->writer, &header, error);
    }
    mark_origin(entry->record, identifier);
    store_outcome outcome = STORED_NEW;
    bool is_stored = items_put_harvested(self->writer, entry->record, &header, &outcome, error);
    self->tally->stored[outcome]++;
    self->tally->repairs += entry->record->repairs;
    self->state->kept++;
    return is_stored;
}

bool intake_page(const intake *intake, const harvest_page *page, GError **error)
{
    for (guint i = 0; i < page->entries->len; i++)
        if (!take_entry(intake, page->arena, &g_array_index(page->entries, harvest_entry, i),
                        error))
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
    if (tally->skipped > 0)
        g_string_append_printf(out, ", %zu skipped", tally->skipped);
    if (tally->repairs > 0)
        g_string_append_printf(out, "; %zu illegal character%s replaced", tally->repairs,
                               tally->repairs == 1 ? " or code" : "s or codes");
    return g_string_free(out, false);
}
