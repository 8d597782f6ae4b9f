#include "records/record.h"

#include "base/text/text.h"
#include "records/dc/crosswalk.h"

static char *share(char *text)
{
    return text ? g_ref_string_acquire(text) : NULL;
}

record_original record_original_copy(const record_original *original)
{
    return (record_original){original->format,
                             original->charset,
                             g_bytes_ref(original->bytes),
                             share(original->id),
                             share(original->harvested_id),
                             share(original->source_id),
                             original->text_match ? g_bytes_ref(original->text_match) : NULL};
}

void record_original_clear(record_original *original)
{
    g_clear_pointer(&original->bytes, g_bytes_unref);
    g_clear_pointer(&original->id, g_ref_string_release);
    g_clear_pointer(&original->harvested_id, g_ref_string_release);
    g_clear_pointer(&original->text_match, g_bytes_unref);
    g_clear_pointer(&original->source_id, g_ref_string_release);
}

static record *create(record_original original, bool is_partial)
{
    /* This is enough for most records, with their fields and a few texts that are made from
     * them. */
    arena *memory =
        arena_sized_new(1024 + (is_partial ? 1 : 4) * MIN(g_bytes_get_size(original.bytes), 8192));
    record *self = arena_array(memory, record, 1);
    self->arena = memory;
    self->original = original;
    return self;
}

static record *finish(record *self, bool was_read)
{
    if (!was_read) {
        record_free(self);
        return NULL;
    }
    self->is_dc = !self->marc;
    self->repairs = self->is_dc ? self->dc->repairs : self->marc->repairs;
    if (self->original.id)
        record_set_id(self, self->original.id);
    return self;
}

record *record_from_dc(dc_record *dc)
{
    record *self = arena_array(dc->arena, record, 1);
    *self = (record){.arena = dc->arena, .dc = dc};
    return finish(self, true);
}

void record_set_id(record *record, const char *id)
{
    id = arena_strdup(record->arena, id);
    if (record->is_dc)
        record->dc->id = id;
    else
        marc_set_id(record->marc, id);
}

record *record_read(const record_original *original, GError **error)
{
    return record_read_part(original, NULL, error);
}

record *record_read_part(const record_original *original, const marc_tags *wanted, GError **error)
{
    record *self = create(record_original_copy(original), wanted);
    self->wanted = wanted;
    bool was_read = original->format->read_bytes(self, error);
    self->wanted = NULL;
    return finish(self, was_read);
}

void record_read_rest(record *record)
{
    if (!record->is_partial)
        return;
    record->is_partial = false;
    record->dc = NULL;
    record->original.format->read_bytes(record, NULL);
    if (record->original.id)
        record_set_id(record, record->original.id);
}

record *record_from_element(const record_format *format, xmlNode *element, GError **error)
{
    record *self =
        create((record_original){.format = format, .bytes = xml_serialise(element)}, false);
    return finish(self, format->read_element(self, element, error));
}

void record_free(record *record)
{
    record_original_clear(&record->original);
    g_clear_pointer(&record->holdings, g_array_unref);
    arena_free(record->arena);
}

const marc_record *record_marc(record *record)
{
    if (!record->marc)
        record->marc = crosswalk_to_marc(record->dc);
    return record->marc;
}

marc_record *record_marc_to_change(record *record)
{
    record_marc(record);
    return record->marc;
}

const dc_record *record_dc(record *record)
{
    if (!record->dc)
        record->dc = crosswalk_to_dc(record->marc);
    return record->dc;
}

const marc_record *record_own_marc(const record *record)
{
    return record->is_dc ? NULL : record->other_marc ? record->other_marc : record->marc;
}

void record_add_holdings(const record *record, const holding_rule *map, GArray **holdings)
{
    if (!record->is_dc)
        holdings_add_from(holdings, map, record->syntax, record_own_marc(record));
}

record_kind record_kind_of(record *record)
{
    return record->is_dc ? KIND_BIBLIOGRAPHIC : marc_kind(record->marc);
}

const char *record_id(record *record)
{
    return record->original.source_id ? record->original.source_id : record_own_id(record);
}

const char *record_own_id(record *record)
{
    const char *id = !record->is_dc   ? marc_control(record->marc, "001")
                     : record->dc->id ? record->dc->id
                                      : dc_first(record->dc, DC_IDENTIFIER);
    id = id ? text_squeeze(record->arena, id) : "";
    return *id ? id : NULL;
}
