#include "cli/page_json.h"

#include "base/text/text.h"
#include "records/citation/openurl.h"
#include "records/marc/holding.h"

#include <jansson.h>

static json_t *describe_report(const source_report *report)
{
    g_autofree char *text = source_report_message(report);
    g_autofree char *message = text ? text_one_line(text) : NULL;
    return json_pack("{s:s, s:s, s:o*, s:I, s:s*}", "name", report->source->name, "state",
                     source_report_state_name(report), "hits",
                     report->counted ? json_integer((json_int_t)report->hits) : NULL, "ms",
                     (json_int_t)report->spent, "message", message);
}

static json_t *describe_dc(const dc_record *dc)
{
    json_t *elements = json_object();
    for (dc_element element = 0; element < DC_COUNT; element++) {
        json_t *values = dc->values[element] ? json_array() : NULL;
        for (const dc_value *value = dc->values[element]; value; value = value->next)
            json_array_append_new(values, json_string(value->text));
        if (values)
            json_object_set_new(elements, dc_name(element), values);
    }
    return elements;
}

static json_t *describe_holder(const holder *each)
{
    json_t *copies = each->holdings ? holdings_as_json(each->holdings) : NULL;
    return json_pack("{s:s, s:s*, s:s*, s:s*, s:o*}", "name", each->source->name, "id", each->id,
                     "origin", each->origin, "merged", each->reason, "holdings", copies);
}

static json_t *describe_hit(const hit *entry, size_t position, link_resolver resolver)
{
    if (!entry)
        return json_pack("{s:I}", "position", (json_int_t)position);
    g_autoptr(record) found = hit_record(entry);
    json_t *holders = json_array();
    for (const holder *each = entry->holders; each; each = each->next)
        json_array_append_new(holders, describe_holder(each));
    return json_pack("{s:I, s:o, s:s, s:o}", "position", (json_int_t)position, "sources", holders,
                     "openurl", openurl_of(found, resolver), "dc", describe_dc(record_dc(found)));
}

static void print_indented(json_t *value, const char *indent)
{
    json_auto_t *owned = value;
    g_autofree char *text = json_dumps(owned, JSON_INDENT(2) | JSON_ENCODE_ANY);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("%s%s%s", line == lines ? "" : "\n", line == lines ? "" : indent, *line);
}

/* The records come first, since the count is best known after the last of them. */
void page_print_json_hits(const result_page *page, size_t printed, link_resolver resolver)
{
    if (printed == 0)
        printf("{\n  \"records\": [");
    for (guint i = 0; i < page->hits->len; i++) {
        printf("%s\n    ", printed + i > 0 ? "," : "");
        print_indented(describe_hit(page->hits->pdata[i], page->start + i, resolver), "    ");
    }
}

void page_print_json_end(const result_page *last)
{
    json_t *sources = json_array();
    for (guint i = 0; i < last->reports->len; i++)
        json_array_append_new(sources, describe_report(last->reports->pdata[i]));
    printf(
        "\n  ],\n  \"total\": %zu,\n  \"precision\": \"%s\",\n  \"complete\": %s,\n  \"sources\": ",
        last->total, result_page_precision(last), result_page_is_complete(last) ? "true" : "false");
    print_indented(sources, "  ");
    puts("\n}");
}
