#include "cli/print_table.h"

#include "base/text/text.h"
#include "gateway/frontends/hit_view.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { POSITION, TITLE, CREATOR, DATE, SOURCES, COLUMNS };
enum { GAP = 2, NARROWEST = 12, WIDEST_PADDED = 60 };

typedef struct {
    const char *cells[COLUMNS];
} table_row;

static size_t character_width(const char *text)
{
    gunichar c = g_utf8_get_char(text);
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

static size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

static table_row make_row(arena *arena, const hit *hit, const char *number)
{
    table_row made = {{number, "(the source cannot give this record)", "", "", ""}};
    if (!hit)
        return made;
    g_auto(hit_view) view = hit_view_new(hit, 0);
    const char *texts[] = {[TITLE] = view.title_in_script,
                           [CREATOR] = dc_first(view.dc, DC_CREATOR),
                           [DATE] = dc_first(view.dc, DC_DATE)};
    for (int column = TITLE; column <= DATE; column++)
        made.cells[column] = arena_take(arena, text_one_line(texts[column] ? texts[column] : ""));
    for (const holder *each = view.holders; each; each = each->next)
        made.cells[SOURCES] = arena_printf(arena, "%s%s%s", made.cells[SOURCES],
                                           each == view.holders ? "" : ", ", each->source->name);
    return made;
}

/* Narrows the widest column until the table fits. A title is allowed twice the room of the rest. */
static void fit(size_t widths[COLUMNS], size_t room)
{
    for (;;) {
        size_t total = (size_t)GAP * (COLUMNS - 1);
        int widest = TITLE;
        for (int column = 0; column < COLUMNS; column++) {
            total += widths[column];
            if (2 * widths[column] > (widest == TITLE ? 1 : 2) * widths[widest] &&
                column != TITLE && widths[column] > NARROWEST)
                widest = column;
        }
        if (total <= room || widths[widest] <= NARROWEST)
            return;
        widths[widest]--;
    }
}

static void append_cell(GString *line, const char *text, size_t width, bool cut)
{
    size_t used = text_width(text);
    if (cut && used > width) {
        for (used = 1; used + character_width(text) <= width; text = g_utf8_next_char(text)) {
            used += character_width(text);
            g_string_append_unichar(line, g_utf8_get_char(text));
        }
        text = "…";
    }
    g_string_append_printf(line, "%s%*s", text, (int)(MAX(width, used) - used + GAP), "");
}

static void print_rows(const table_row *rows, size_t count)
{
    struct winsize terminal = {0};
    bool cut = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < count; i++)
        for (int column = 0; column < COLUMNS; column++)
            widths[column] = MAX(widths[column], MIN(text_width(rows[i].cells[column]),
                                                     cut ? terminal.ws_col : WIDEST_PADDED));
    if (cut)
        fit(widths, terminal.ws_col);

    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int column = 0; column < COLUMNS; column++)
            append_cell(line, rows[i].cells[column], widths[column], cut);
        puts(g_strchomp(line->str));
    }
}

void print_table_line(const char *const *cells, const size_t *widths, size_t count)
{
    bool cut = isatty(STDOUT_FILENO);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = text_one_line(cells[i]);
        append_cell(line, text, widths[i], cut && widths[i] > NARROWEST);
    }
    puts(g_strchomp(line->str));
}

/* A work's further editions follow it, with a + in the place of a number. */
static void add_rows(GArray *rows, arena *arena, const result_page *page, size_t index)
{
    table_row row =
        make_row(arena, page->hits->pdata[index], arena_printf(arena, "%zu", page->start + index));
    g_array_append_val(rows, row);
    const page_work *work = result_page_work(page, index);
    for (guint i = 1; work && i < work->editions->len; i++) {
        row = make_row(arena, work->editions->pdata[i], " +");
        g_array_append_val(rows, row);
    }
}

void print_table_hits(const result_page *page, size_t printed)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(table_row));
    if (printed == 0 && page->hits->len > 0)
        g_array_append_vals(rows, &(table_row){{"#", "Title", "Creator", "Date", "Source"}}, 1);
    for (size_t i = 0; i < page->hits->len; i++)
        add_rows(rows, scratch, page, i);
    print_rows((table_row *)rows->data, rows->len);
}

void print_table_end(const result_page *last, size_t printed)
{
    g_autoptr(arena) scratch = arena_new();
    size_t next = last->start + last->hits->len;
    if (printed > 0)
        printf("\n%zu-%zu of ", next - printed, next - 1);

    if (last->grouped > 0)
        printf("%s%zu %s%s in ", last->is_exact ? "" : "at most ", last->total,
               last->is_of_one_work ? "edition" : "work", plural_ending(last->total));
    printf("%s%zu hit%s (", last->has_all_holders ? "" : "at most ", last->hit_total,
           plural_ending(last->hit_total));
    for (guint i = 0; i < last->reports->len; i++) {
        const source_report *report = last->reports->pdata[i];
        printf("%s%s: %s", i > 0 ? ", " : "", report->source->name,
               report->state == SOURCE_OK ? arena_printf(scratch, "%zu", source_report_hits(report))
                                          : source_report_state_name(report));
    }
    puts(")");
    if (last->grouped > 0 && !result_page_is_all_grouped(last))
        printf("Only the first %zu hits are grouped, so a work may have more editions.\n",
               last->grouped);
}
