#include "gateway/frontends/list_json.h"

#include "base/text/text.h"

#include <string.h>

typedef struct {
    GString *out;
    const char *indent;
} indented_output;

/* A line break within a JSON string is escaped, so each one here begins a line. */
static int append_piece(const char *piece, size_t length, void *context)
{
    const indented_output *output = context;
    for (const char *end; (end = memchr(piece, '\n', length)); piece = end + 1) {
        g_string_append(g_string_append_len(output->out, piece, end + 1 - piece), output->indent);
        length -= (size_t)(end + 1 - piece);
    }
    g_string_append_len(output->out, piece, (gssize)length);
    return 0;
}

static void append_value(GString *out, const json_t *value, const char *indent)
{
    json_dump_callback(value, append_piece, &(indented_output){out, indent},
                       JSON_INDENT(2) | JSON_ENCODE_ANY);
}

void list_json_begin(GString *out)
{
    g_string_append(out, "{\n  \"records\": [");
}

void list_json_add(GString *out, json_t *row, bool is_first)
{
    append_value(g_string_append(out, is_first ? "\n    " : ",\n    "), row, "    ");
    json_decref(row);
}

static json_t *report_as_json(const source_report *report)
{
    g_autofree char *text = source_report_message(report);
    g_autofree char *message = text ? text_one_line(text) : NULL;
    return json_pack("{s:s, s:s, s:o*, s:I, s:s*}", "name", report->source->name, "state",
                     source_report_state_name(report), "hits",
                     report->counted ? json_integer((json_int_t)source_report_hits(report)) : NULL,
                     "ms", (json_int_t)report->spent, "message", message);
}

json_t *list_json_sources(const GPtrArray *reports)
{
    json_t *sources = json_array();
    for (guint i = 0; i < reports->len; i++)
        json_array_append_new(sources, report_as_json(reports->pdata[i]));
    return sources;
}

json_t *list_json_summary(const result_page *last)
{
    json_t *correction = last->correction.query
                             ? json_pack("{s:s, s:b}", "query", last->correction.query, "applied",
                                         last->correction.is_applied)
                             : NULL;
    return json_pack("{s:I, s:s, s:b, s:o, s:o*}", "total", (json_int_t)last->total, "precision",
                     result_page_precision(last), "complete", result_page_is_complete(last),
                     "sources", list_json_sources(last->reports), "correction", correction);
}

void list_json_end(GString *out, json_t *summary)
{
    const char *name;
    json_t *value;
    g_string_append(out, "\n  ]");
    json_object_foreach (summary, name, value) {
        g_string_append_printf(out, ",\n  \"%s\": ", name);
        append_value(out, value, "  ");
    }
    g_string_append(out, "\n}\n");
    json_decref(summary);
}
