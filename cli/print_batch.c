#include "cli/print_batch.h"

#include "base/for_each.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "cli/print_csv.h"
#include "cli/print_table.h"

#define ANSWER_COLUMNS "status hits hit_title hit_author hit_year holders records missing remarks"

enum { TITLE, AUTHOR, YEAR, HOLDERS, RECORDS, HIT_CELLS };

/* Rows are printed as they come, so the table's widths cannot depend on them. */
static const size_t table_widths[] = {5, 17, 9, 4, 32, 18, 4, 0};

/* The texts are in the answer's arena, and are "" if there is no hit. */
static void describe_hit(const row_answer *answer, const char *cells[HIT_CELLS])
{
    arena *arena = answer->arena;
    const holder *holders = answer->best ? answer->best->holders : NULL;
    cells[TITLE] = cells[AUTHOR] = cells[YEAR] = "";
    cells[HOLDERS] = holders_as_text(arena, holders);
    cells[RECORDS] = record_ids_as_text(arena, holders);
    if (!answer->best)
        return;
    g_auto(hit_view) view = hit_view_new(answer->best, 1);
    const char *texts[] = {view.title_in_script, dc_first(view.dc, DC_CREATOR),
                           year_as_text(&view)};
    for (int i = TITLE; i <= YEAR; i++)
        cells[i] = texts[i] ? arena_strdup(arena, texts[i]) : "";
}

static const char *count_as_text(const row_answer *answer)
{
    return answer->state < ROW_UNKNOWN ? arena_printf(answer->arena, "%zu", answer->count) : "";
}

static const char *joined(arena *arena, const char *one, const char *other)
{
    return *one && *other ? arena_printf(arena, "%s; %s", one, other) : *one ? one : other;
}

const char *batch_remarks(const row_answer *answer)
{
    arena *arena = answer->arena;
    const char *text = answer->note ? answer->note : "";
    FOR_EACH_IN (const missing_source, each, answer->missing, answer->missing_count)
        text = joined(arena, text,
                      arena_printf(arena, "%s is missing: %s", each->source->name, each->reason));
    return text;
}

static void print_table_row(const batch_printer *self, const list_row *row,
                            const row_answer *answer)
{
    const char *hit[HIT_CELLS];
    describe_hit(answer, hit);
    const char *cells[] = {arena_printf(answer->arena, "%zu", row->number),
                           row->cells[self->layout->column],
                           row_state_name(answer->state),
                           count_as_text(answer),
                           hit[TITLE],
                           hit[AUTHOR],
                           hit[YEAR],
                           joined(answer->arena, hit[HOLDERS], batch_remarks(answer))};
    print_table_line(cells, table_widths, G_N_ELEMENTS(cells));
}

/* If the list is the CSV of an earlier batch, gives how many columns stand before its answers.
 * Otherwise it gives 0. */
static size_t columns_before_answers(const list_layout *layout)
{
    g_auto(GStrv) names = g_strsplit(ANSWER_COLUMNS, " ", -1);
    size_t before = layout->width - MIN(layout->width, g_strv_length(names));
    for (size_t i = 0; before > 0 && names[i]; i++)
        if (!g_str_equal(names[i], layout->names[before + i]))
            return 0;
    return layout->column < before && g_str_equal(layout->names[0], "row") ? before : 0;
}

static void print_csv_row(batch_printer *self, const list_row *row, const row_answer *answer)
{
    const char *hit[HIT_CELLS];
    describe_hit(answer, hit);
    const char *missing = "";
    FOR_EACH_IN (const missing_source, each, answer->missing, answer->missing_count)
        missing = joined(answer->arena, missing, each->source->name);

    if (self->numbers_rows)
        csv_add_number(&self->output.csv, row->number);
    for (size_t i = 0; i < self->copied_columns; i++)
        csv_add_copy(&self->output.csv, row->cells[i]);
    csv_add_text(&self->output.csv, row_state_name(answer->state));
    csv_add_text(&self->output.csv, count_as_text(answer));
    for (size_t i = 0; i < HIT_CELLS; i++)
        csv_add_text(&self->output.csv, hit[i]);
    csv_add_text(&self->output.csv, missing);
    csv_add_text(&self->output.csv, batch_remarks(answer));
    csv_end_row(&self->output.csv);
}

static json_t *best_as_json(const batch_printer *self, const row_answer *answer)
{
    g_auto(result_page) one = result_page_new(1);
    g_ptr_array_add(one.hits, answer->best);
    return answer->best ? hit_view_row_as_json(&one, 0, self->output.resolver) : NULL;
}

static json_t *line_as_json(const char *text)
{
    g_autofree char *line = text ? text_one_line(text) : NULL;
    return line ? json_string(line) : NULL;
}

static void print_json_row(const batch_printer *self, const list_row *row, const row_answer *answer)
{
    json_t *cells = json_array();
    for (size_t i = 0; i < self->layout->width; i++)
        json_array_append_new(cells, json_string(row->cells[i]));
    json_t *missing = json_array();
    FOR_EACH_IN (const missing_source, each, answer->missing, answer->missing_count)
        json_array_append_new(missing, json_pack("{s:s, s:o}", "name", each->source->name,
                                                 "message", line_as_json(each->reason)));
    json_auto_t *whole = json_pack(
        "{s:I, s:s, s:o, s:s, s:o*, s:o*, s:o, s:o*}", "row", (json_int_t)row->number, "sought",
        row->cells[self->layout->column], "cells", cells, "status", row_state_name(answer->state),
        "hits", answer->state < ROW_UNKNOWN ? json_integer((json_int_t)answer->count) : NULL,
        "record", best_as_json(self, answer), "missing", missing, "note",
        line_as_json(answer->note));
    g_autofree char *text = json_dumps(whole, 0);
    printf("%s%s\n", self->printed > 0 ? "," : " ", text);
}

static bool print_record(const batch_printer *self, const list_row *row, const hit *best)
{
    g_autoptr(GError) error = NULL;
    if (!output_record(&self->output, best, &error))
        log_line("row %zu: its record is skipped: %s", row->number, error->message);
    return !error;
}

/* The user's own columns often have such names as "title", so those of the hit differ. */
static void print_csv_header(batch_printer *self)
{
    size_t before_answers = columns_before_answers(self->layout);
    self->numbers_rows = before_answers == 0;
    self->copied_columns = self->numbers_rows ? self->layout->width : before_answers;
    if (self->numbers_rows)
        csv_add_text(&self->output.csv, "row");
    for (size_t i = 0; i < self->copied_columns; i++)
        csv_add_text(&self->output.csv, self->layout->names[i]);
    csv_add_names(&self->output.csv, ANSWER_COLUMNS);
    csv_end_row(&self->output.csv);
}

void print_batch_begin(batch_printer *printer)
{
    static const char *const headings[] = {"Row",   "Sought", "Status", "Hits",
                                           "Title", "Author", "Year",   "Holders and remarks"};
    if (printer->output.form == OUTPUT_TABLE)
        print_table_line(headings, table_widths, G_N_ELEMENTS(headings));
    else if (printer->output.form == OUTPUT_CSV)
        print_csv_header(printer);
    else if (printer->output.form == OUTPUT_JSON)
        puts("{\"rows\": [");
    else
        record_stream_begin(&printer->output.stream);
}

bool print_batch_row(batch_printer *printer, const list_row *row, const row_answer *answer)
{
    if (printer->output.form == OUTPUT_TABLE)
        print_table_row(printer, row, answer);
    else if (printer->output.form == OUTPUT_CSV)
        print_csv_row(printer, row, answer);
    else if (printer->output.form == OUTPUT_JSON)
        print_json_row(printer, row, answer);
    printer->printed++;
    return printer->output.form != OUTPUT_RECORDS || answer->state != ROW_FOUND ||
           print_record(printer, row, answer->best);
}

void print_batch_end(const batch_printer *printer)
{
    if (printer->output.form == OUTPUT_JSON)
        puts("]}");
    else if (printer->output.form == OUTPUT_RECORDS)
        record_stream_end(&printer->output.stream);
}
