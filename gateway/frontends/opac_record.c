#include "gateway/frontends/opac_record.h"

#include "base/text/text.h"
#include "records/marc/marcxml.h"

static opac_holding holding_of_copy(arena *arena, const source_settings *source,
                                    const holding *copy)
{
    opac_holding made = {.nuc_code = source->name,
                         .local_location = copy->library ? copy->library : source_title(source),
                         .shelving_location = copy->location,
                         .call_number = copy->call_number};
    if (copy->status != COPY_UNKNOWN)
        made.circulation = copy;
    else if (copy->barcode)
        made.public_note = arena_printf(arena, "Barcode %s", copy->barcode);
    return made;
}

const opac_holding *opac_holdings_of(arena *arena, const hit *hit)
{
    static const holding nothing_known = {.status = COPY_UNKNOWN};
    opac_holding *first = NULL;
    opac_holding **end = &first;
    for (const holder *each = hit->holders; each; each = each->next) {
        guint count = each->holdings ? each->holdings->len : 0;
        for (guint i = 0; i < MAX(count, 1); i++, end = &(*end)->next) {
            *end = arena_array(arena, opac_holding, 1);
            **end = holding_of_copy(arena, each->source,
                                    count > 0 ? &g_array_index(each->holdings, holding, i)
                                              : &nothing_known);
        }
    }
    return first;
}

void opac_note_possible_holders(marc_record *marc, const hit *hit)
{
    for (const possible_holder *each = hit->possible_holders; each; each = each->next) {
        marc_add_field(marc, "599", ' ', ' ');
        marc_add_subfield(marc, 'a',
                          text_repair(marc->arena, possible_holder_text(marc->arena, each), NULL));
        marc_add_subfield(marc, 'b', text_repair(marc->arena, each->source->name, NULL));
        marc_add_subfield(marc, 'c', holder_doubt_name(each->doubt));
        marc_add_subfield(marc, '2', "srugate");
    }
}

static void write_flag(xml_writer *xml, const char *name, bool value)
{
    xml_open(xml, name);
    xml_attribute(xml, "value", value ? "1" : "0");
    xml_close(xml);
}

static void write_circulation(xml_writer *xml, const holding *copy)
{
    xml_open(xml, "circulations");
    xml_open(xml, "circulation");
    write_flag(xml, "availableNow", copy->status == COPY_AVAILABLE);
    xml_element(xml, "availabilityDate", copy->due);
    xml_element(xml, "itemId", copy->barcode);
    write_flag(xml, "renewable", false);
    write_flag(xml, "onHold", false);
    xml_close(xml);
    xml_close(xml);
}

/* YAZ reads the elements only in this order. */
static void write_holding(xml_writer *xml, const opac_holding *item)
{
    xml_open(xml, "holding");
    xml_element(xml, "nucCode", item->nuc_code);
    xml_element(xml, "localLocation", item->local_location);
    xml_element(xml, "shelvingLocation", item->shelving_location);
    xml_element(xml, "callNumber", item->call_number);
    xml_element(xml, "publicNote", item->public_note);
    if (item->circulation)
        write_circulation(xml, item->circulation);
    xml_close(xml);
}

void opac_write_xml(const hit *hit, record *record, const char *link, xml_writer *xml)
{
    marc_record *marc = record_marc_to_change(record);
    opac_note_possible_holders(marc, hit);
    xml_open(xml, "opacRecord");
    xml_open(xml, "bibliographicRecord");
    marcxml_write(marc, link, xml);
    xml_close(xml);
    xml_open(xml, "holdings");
    for (const opac_holding *each = opac_holdings_of(record->arena, hit); each; each = each->next)
        write_holding(xml, each);
    xml_close(xml);
    xml_close(xml);
}
