#include "cli/print_explain.h"

#include "base/text/text.h"

static void print_item(FILE *out, const char *label, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_one_line(*line);
        fprintf(out, "  %-9s%s\n", line == lines ? label : "", safe);
    }
}

void note_merges(const result_page *page, GHashTable *merges)
{
    for (guint i = 0; i < page->hits->len; i++) {
        const hit *listed = page->hits->pdata[i];
        for (const holder *each = listed ? listed->holders : NULL; each; each = each->next) {
            if (!each->reason)
                continue;
            if (!g_hash_table_contains(merges, each->source))
                g_hash_table_insert(merges, (void *)each->source,
                                    g_ptr_array_new_with_free_func(g_free));
            g_ptr_array_add(g_hash_table_lookup(merges, each->source),
                            g_strdup_printf("%s is in hit %zu: %s",
                                            each->id ? each->id : "a record", page->start + i,
                                            each->reason));
        }
    }
}

void note_scores(const result_page *page, GPtrArray *scores)
{
    for (guint i = 0; i < page->hits->len; i++) {
        const hit *listed = page->hits->pdata[i];
        if (!listed || !listed->explanation)
            continue;
        g_ptr_array_add(scores, g_strdup_printf("hit %zu", page->start + i));
        g_ptr_array_add(scores, g_strdup(listed->explanation));
    }
}

static void print_narrower(const source_report *narrower, FILE *out)
{
    g_autofree char *outcome =
        narrower->problem ? g_strdup(narrower->problem->reason)
                          : g_strdup_printf("%zu hit%s, %zu fetched", narrower->hits,
                                            plural_ending(narrower->hits), narrower->fetched);
    print_item(out, "narrower", narrower->native);
    print_item(out, "", outcome);
}

void print_explain(const result_page *last, GHashTable *merges, const GPtrArray *scores, FILE *out)
{
    for (guint i = 0; i < last->reports->len; i++) {
        const source_report *report = last->reports->pdata[i];
        g_autofree char *shortfall = source_report_shortfall(report);
        g_autofree char *counts =
            g_strdup_printf("%zu hit%s, %zu fetched, %zu merged, %zu repair%s", report->hits,
                            plural_ending(report->hits), report->fetched, report->merged,
                            report->repairs, plural_ending(report->repairs));
        fprintf(out, "\n%s: %s, %" G_GINT64_FORMAT " ms\n", report->source->name,
                source_report_state_name(report), report->spent);
        print_item(out, "query", report->native);
        print_item(out, "records", report->counted ? counts : NULL);
        if (report->narrower)
            print_narrower(report->narrower, out);
        print_item(out, "missing", shortfall);
        const GPtrArray *lines = g_hash_table_lookup(merges, report->source);
        for (guint n = 0; lines && n < lines->len; n++)
            print_item(out, "merge", lines->pdata[n]);
    }
    fputs(scores->len > 0 ? "\nscores:\n" : "", out);
    for (guint i = 0; i < scores->len; i += 2)
        print_item(out, scores->pdata[i], scores->pdata[i + 1]);
}
