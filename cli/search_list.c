#include "cli/search_list.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "cli/explain_record.h"
#include "cli/print_csv.h"
#include "cli/print_explain.h"
#include "cli/print_json.h"
#include "cli/print_table.h"

typedef struct {
    search_output output;
    bool is_of_works;
    bool explains;
    GHashTable *merges; /* For this and the next, see print_explain.h. */
    GPtrArray *scores;
    size_t printed;
    bool has_skipped;
} list_printer;

/* Output that a program will read must have nothing added to it. */
static FILE *explanation_stream(const list_printer *printer)
{
    return printer->output.form == OUTPUT_TABLE ? stdout : stderr;
}

static void print_suggestion(const list_printer *printer, const char *query)
{
    g_autofree char *line = text_one_line(query);
    fprintf(explanation_stream(printer), "Did you mean: %s\n", line);
}

static void print_records(list_printer *printer, const result_page *page)
{
    if (printer->printed == 0)
        record_stream_begin(&printer->output.stream);
    for (guint i = 0; i < page->hits->len; i++) {
        g_autoptr(GError) error = NULL;
        const hit *each = page->hits->pdata[i];
        if (each && !output_record(&printer->output, each, &error)) {
            log_line("record %zu is skipped: %s", page->start + i, error->message);
            printer->has_skipped = true;
        }
    }
}

static void print_hits(list_printer *printer, const result_page *page)
{
    search_output *output = &printer->output;
    if (output->form == OUTPUT_RECORDS)
        print_records(printer, page);
    else if (output->form == OUTPUT_TABLE)
        print_table_hits(page, printer->printed);
    else if (output->form == OUTPUT_CSV)
        print_csv_hits(&output->csv, page, printer->is_of_works, output->resolver);
    else
        print_json_hits(page, printer->printed, output->resolver);
    printer->printed += page->hits->len;
}

/* The command fails if the list is incomplete and the format has no place to say so. */
static int end_records(const list_printer *printer, const result_page *last)
{
    g_autofree char *missing = result_page_shortfall(last);
    bool is_told = !missing || record_stream_note(&printer->output.stream, missing);
    record_stream_end(&printer->output.stream);
    return is_told && !printer->has_skipped ? STATUS_OK : STATUS_FAILED;
}

static int end_list(const list_printer *printer, const result_page *last)
{
    for (guint i = 0; i < last->reports->len; i++) {
        const source_report *report = last->reports->pdata[i];
        g_autofree char *shortfall = source_report_shortfall(report);
        if (shortfall)
            log_line("source \"%s\" is missing from the list, in whole or part: %s",
                     report->source->name, shortfall);
        g_autofree char *doubt = source_report_warning(report);
        if (doubt)
            log_line("source \"%s\": %s", report->source->name, doubt);
    }
    if (printer->output.form == OUTPUT_RECORDS)
        return end_records(printer, last);
    if (printer->output.form == OUTPUT_CSV)
        return result_page_is_complete(last) ? STATUS_OK : STATUS_FAILED;
    if (printer->output.form == OUTPUT_TABLE)
        print_table_end(last, printer->printed);
    else
        print_json_end(last);
    return STATUS_OK;
}

/* What has been printed is left without its end, so that no program takes it for whole. */
static int fail_list(const list_printer *printer, const result_page *page)
{
    for (guint i = 0; i < page->problems->len; i++)
        command_refuse(page->problems->pdata[i]);
    if (printer->printed > 0)
        log_line("the list is incomplete: it breaks off after %zu records", printer->printed);
    return STATUS_FAILED;
}

static int print_page(void *context, const result_page *page, bool is_last)
{
    list_printer *printer = context;
    if (page->problems->len == 0)
        print_hits(printer, page);
    if (printer->explains) {
        note_merges(page, printer->merges);
        note_scores(page, printer->scores);
    }
    if (!command_flush_output())
        return STATUS_FAILED;
    if (!is_last)
        return STATUS_OK;

    int status = page->problems->len == 0 ? end_list(printer, page) : fail_list(printer, page);
    if (page->correction.query)
        print_suggestion(printer, page->correction.query);
    if (printer->explains)
        print_explain(page, printer->merges, printer->scores, explanation_stream(printer));
    return status;
}

int search_list(command_searcher *running, search_request request, search_output output,
                const char *record_id)
{
    g_autoptr(GHashTable) merges =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) scores = g_ptr_array_new_with_free_func(g_free);
    list_printer printer = {.output = output,
                            .is_of_works = request.group == GROUP_WORKS && !request.work,
                            .explains = request.explains,
                            .merges = merges,
                            .scores = scores};
    request.correcting = CORRECTION_SUGGESTED;
    request.with_editions = output.form != OUTPUT_RECORDS;
    int status = command_searcher_search(running, &request, print_page, &printer);
    if (record_id)
        explain_record(running, &request, record_id, explanation_stream(&printer));
    return status;
}
