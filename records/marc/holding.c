#include "records/marc/holding.h"

#include "base/text/text.h"

#include <string.h>

static holding_status koha_status(const marc_field *field)
{
    /* $q is a due date. $0, $1, $4 and $7 are not 0 if the copy is withdrawn, lost, damaged or not
     * for loan. */
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        if (strchr("q0147", part->code) && part->text[strspn(part->text, "0- ")])
            return COPY_UNAVAILABLE;
    return COPY_AVAILABLE;
}

static holding_status alma_status(const marc_field *field)
{
    const char *text = marc_subfield_text(field, 'e');
    if (text && text_is_one_of(text, "available unavailable"))
        return text_is_one_of(text, "available") ? COPY_AVAILABLE : COPY_UNAVAILABLE;
    return COPY_UNKNOWN;
}

/* The texts are subfield codes. "ba" means $b, or $a if there is no $b. "+bc" means $b and $c
 * joined. */
static const struct {
    const char *tag;
    const char *library;
    const char *location;
    const char *call_number;
    holding_status (*status)(const marc_field *field);
} holding_fields[] = {
    {"852", "a", "+bc", "+khijlm", NULL},
    {"952", "ba", "c", "o", koha_status},
    {"AVA", "qba", "cj", "d", alma_status},
};

static const char *read_part(arena *arena, const marc_field *field, const char *codes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const marc_subfield *part = field->subfields; part && *codes == '+'; part = part->next)
        if (strchr(codes, part->code))
            g_string_append_printf(text, " %s", part->text);
    for (const char *code = codes; *code && *codes != '+' && text->len == 0; code++)
        g_string_append(text,
                        marc_subfield_text(field, *code) ? marc_subfield_text(field, *code) : "");
    return text_squeeze(arena, text->str);
}

void holdings_add_from(GArray **holdings, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        for (size_t i = 0; i < G_N_ELEMENTS(holding_fields); i++) {
            if (memcmp(field->tag, holding_fields[i].tag, MARC_TAG_LENGTH) != 0)
                continue;
            holding item = {read_part(marc->arena, field, holding_fields[i].library),
                            read_part(marc->arena, field, holding_fields[i].location),
                            read_part(marc->arena, field, holding_fields[i].call_number),
                            holding_fields[i].status ? holding_fields[i].status(field)
                                                     : COPY_UNKNOWN};
            if (*item.library || *item.location || *item.call_number)
                holdings_add(holdings, &item);
        }
    }
}

static void clear_holding(void *data)
{
    const holding *item = data;
    g_free((char *)item->library);
    g_free((char *)item->location);
    g_free((char *)item->call_number);
}

static char *copy(const char *text)
{
    return text && *text ? g_strdup(text) : NULL;
}

void holdings_add(GArray **holdings, const holding *item)
{
    if (!*holdings) {
        *holdings = g_array_new(false, false, sizeof(holding));
        g_array_set_clear_func(*holdings, clear_holding);
    }
    holding own = {copy(item->library), copy(item->location), copy(item->call_number),
                   item->status};
    g_array_append_val(*holdings, own);
}

const char *holding_status_name(const holding *item)
{
    static const char *const names[] = {[COPY_UNKNOWN] = "unknown",
                                        [COPY_AVAILABLE] = "available",
                                        [COPY_UNAVAILABLE] = "unavailable"};
    return names[item->status];
}

bool holdings_are_in(const marc_field *field)
{
    for (size_t i = 0; i < G_N_ELEMENTS(holding_fields); i++)
        if (marc_is(field, holding_fields[i].tag))
            return true;
    return false;
}

size_t holdings_memory(const GArray *holdings)
{
    enum { TEXTS_OVERHEAD = 64 };
    size_t memory = 0;
    for (guint i = 0; holdings && i < holdings->len; i++) {
        const holding *each = &g_array_index(holdings, holding, i);
        const char *texts[] = {each->library, each->location, each->call_number};
        memory += sizeof *each + TEXTS_OVERHEAD;
        for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
            memory += texts[t] ? strlen(texts[t]) : 0;
    }
    return memory;
}

json_t *holdings_as_json(const GArray *holdings)
{
    json_t *copies = json_array();
    for (guint i = 0; i < holdings->len; i++) {
        const holding *copy = &g_array_index(holdings, holding, i);
        json_array_append_new(copies,
                              json_pack("{s:s*, s:s*, s:s*, s:s}", "library", copy->library,
                                        "location", copy->location, "callNumber", copy->call_number,
                                        "status", holding_status_name(copy)));
    }
    return copies;
}
