#include "cli/search_batch.h"

#include "base/io/log.h"
#include "base/io/progress.h"
#include "cli/batch/runner.h"
#include "cli/print_batch.h"

#include <unistd.h>

typedef struct {
    list_file *list;
    batch_printer *printer;
    progress bar;
    bool shares_terminal; /* The rows are printed where the bar is. */
    size_t counts[ROW_STATES];
    size_t incomplete; /* How many rows have hits, and lack a source or their record. */
    size_t last_row;
} batch_report;

/* The column and its kind may have been chosen by their content, so the user is told of them. */
static void log_layout(const list_layout *layout)
{
    g_autofree char *below =
        layout->header_row > 0 ? g_strdup_printf(" below row %zu", layout->header_row) : NULL;
    g_autofree char *author =
        layout->has_author
            ? g_strdup_printf(", with the author in \"%s\"", layout->names[layout->author_column])
            : NULL;
    log_line("looking up the %s in each row of \"%s\"%s%s", sought_kind_title(layout->kind.kind),
             layout->names[layout->column], below ? below : "", author ? author : "");
}

/* Records have no place for a row's state, and a bad row is easily overlooked in a long file. */
static bool needs_logging(const batch_printer *printer, const row_answer *answer)
{
    if (printer->output.form == OUTPUT_RECORDS)
        return answer->state != ROW_FOUND || answer->missing_count > 0;
    return answer->state == ROW_BAD && printer->output.form != OUTPUT_TABLE;
}

static void log_row(batch_report *self, const list_row *row, const row_answer *answer)
{
    if (!needs_logging(self->printer, answer))
        return;
    const char *remarks = batch_remarks(answer);
    progress_hide(&self->bar);
    log_line("row %zu, \"%.100s\": %s%s%s", row->number, row->cells[self->printer->layout->column],
             row_state_name(answer->state), *remarks ? ": " : "", remarks);
}

static bool take_row(void *context, const list_row *row, const row_answer *answer)
{
    batch_report *self = context;
    if (self->shares_terminal)
        progress_hide(&self->bar);
    log_row(self, row, answer);
    bool is_written = print_batch_row(self->printer, row, answer);
    if (fflush(stdout) != 0)
        progress_hide(&self->bar);
    if (!command_flush_output())
        return false;
    self->counts[answer->state]++;
    self->incomplete +=
        answer->state < ROW_UNKNOWN && (!is_written || !row_answer_is_complete(answer));
    self->last_row = row->number;
    progress_show(&self->bar, row->end, list_file_size(self->list), self->printer->printed);
    return true;
}

static void log_totals(const batch_report *self)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (row_state state = 0; state < ROW_STATES; state++)
        if (self->counts[state] > 0 || state == ROW_FOUND)
            g_string_append_printf(text, "%s%zu %s", text->len > 0 ? ", " : "", self->counts[state],
                                   row_state_name(state));
    if (self->incomplete > 0)
        g_string_append_printf(text, "; the answer is incomplete for %zu of those with hits",
                               self->incomplete);
    log_line("%s", text->str);
}

/* What breaks off is left without its end, so that no program takes it for whole. */
static int end_batch(batch_report *self, bool is_whole)
{
    g_autoptr(GError) error = NULL;
    progress_hide(&self->bar);
    log_totals(self);
    if (!list_file_check(self->list, &error))
        log_line("%s", error->message);
    if (!is_whole || error) {
        log_line("the batch is incomplete: it breaks off after row %zu", self->last_row);
        return STATUS_FAILED;
    }
    print_batch_end(self->printer);
    return self->incomplete + self->counts[ROW_UNKNOWN] + self->counts[ROW_BAD] > 0
               ? STATUS_ROWS_UNANSWERED
               : STATUS_OK;
}

int search_batch(command_searcher *running, list_file *list, search_output output)
{
    batch_printer printer = {output, .layout = list_file_layout(list)};
    batch_report report = {list, &printer, .bar.label = "looked up",
                           .shares_terminal = isatty(STDOUT_FILENO)};
    g_autoptr(outages) watched = outages_new(running->searcher, output.database);
    log_layout(printer.layout);
    print_batch_begin(&printer);
    bool is_whole = batch_run(
        &(batch_spec){running->searcher, output.database, watched, list, take_row, &report});
    command_searcher_stop(running);
    return end_batch(&report, is_whole);
}
