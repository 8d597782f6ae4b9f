#include "gateway/cli/page_explain.h"

#include "base/text.h"

static void print_item(FILE *out, const char *label, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_one_line(*line);
        fprintf(out, "  %-9s%s\n", line == lines ? label : "", safe);
    }
}

static void print_merges(FILE *out, const page *answer, const source_settings *source)
{
    for (guint i = 0; i < answer->hits->len; i++) {
        const hit *entry = answer->hits->pdata[i];
        for (const holder *each = entry ? entry->holders : NULL; each; each = each->next) {
            if (each->source != source || !each->reason)
                continue;
            g_autofree char *text =
                g_strdup_printf("%s is in hit %zu: %s", each->id ? each->id : "a record",
                                answer->start + i, each->reason);
            print_item(out, "merge", text);
        }
    }
}

void page_explain(const page *page, FILE *out)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        g_autofree char *shortfall = report_shortfall(report);
        g_autofree char *counts =
            g_strdup_printf("%zu hits, %zu fetched, %zu merged, %zu repairs", report->hits,
                            report->fetched, report->merged, report->repairs);
        fprintf(out, "\n%s: %s, %" G_GINT64_FORMAT " ms\n", report->source->name,
                report_state_name(report), report->spent);
        print_item(out, "query", report->native);
        print_item(out, "records", report->counted ? counts : NULL);
        print_item(out, "missing", shortfall);
        print_merges(out, page, report->source);
    }
}
