#include "gateway/frontends/z3950/sutrs.h"

#include "base/text/text.h"
#include "gateway/frontends/hit_view.h"
#include "gateway/frontends/opac_record.h"
#include "records/citation/credits.h"

static void write_line(GString *out, const char *label, const char *text)
{
    g_autofree char *line = text_one_line(text);
    g_string_append_printf(out, "%s: %s\n", label, line);
}

void sutrs_write_record(record *record, GString *out)
{
    const dc_record *dc = credits_in_dc(record);
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *each = dc->values[element]; each; each = each->next)
            write_line(out, hit_view_label(element), each->text);
}

static void write_holding(GString *out, const opac_holding *item)
{
    const holding *copy = item->circulation;
    g_autofree char *due = copy && copy->due ? g_strconcat("due ", copy->due, NULL) : NULL;
    const char *parts[] = {
        g_str_equal(item->local_location, item->nuc_code) ? NULL : item->local_location,
        item->shelving_location, item->call_number, copy ? holding_status_name(copy) : NULL, due};
    g_autoptr(GString) text = g_string_new(item->nuc_code);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            g_string_append_printf(text, "; %s", parts[i]);
    write_line(out, "Held by", text->str);
}

void sutrs_write_holders(const hit *hit, GString *out)
{
    g_autoptr(arena) scratch = arena_new();
    for (const opac_holding *each = opac_holdings_of(scratch, hit); each; each = each->next)
        write_holding(out, each);
    for (const possible_holder *each = hit->possible_holders; each; each = each->next)
        write_line(out, "Note", possible_holder_text(scratch, each));
}
