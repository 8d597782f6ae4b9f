#include "cli/print_csv.h"

#include "base/text/identifier.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"

#define HIT_COLUMNS "title author year publisher edition type isbn issn doi holders records openurl"

static const char *holder_as_text(arena *arena, const holder *each)
{
    holder_summary copies = holder_summarise(each);
    const char *state = copies.is_available ? "available" : copies.is_out ? "unavailable" : NULL;
    const char *name = each->source->name;
    if (copies.call_number && state)
        return arena_printf(arena, "%s (%s, %s)", name, copies.call_number, state);
    return copies.call_number || state
               ? arena_printf(arena, "%s (%s)", name, state ? state : copies.call_number)
               : name;
}

const char *holders_as_text(arena *arena, const holder *holders)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (const holder *each = holders; each; each = each->next) {
        const char *text = holder_as_text(arena, each);
        if (g_hash_table_add(listed, (char *)text))
            text_append_item(list, "; ", text);
    }
    return arena_strdup(arena, list->str);
}

const char *record_ids_as_text(arena *arena, const holder *holders)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (const holder *each = holders; each; each = each->next)
        if (each->id)
            text_append_item(list, "; ",
                             arena_printf(arena, "%s:%s", each->source->name, each->id));
    return arena_strdup(arena, list->str);
}

const char *year_as_text(const hit_view *view)
{
    date_span span;
    return marc_date_span(record_marc(view->record), &span)
               ? arena_printf(view->record->arena, "%d", span.first / DATE_YEAR)
               : NULL;
}

/* With 13 digits and a hyphen, an ISBN is text to a spreadsheet and needs no apostrophe. */
static const char *isbn_as_text(arena *arena, const char *isbn)
{
    enum { LONG_ISBN = 13 };
    if (!isbn)
        return NULL;
    identifier id = identifier_read(arena, IDENTIFIER_ISBN, isbn);
    const char *longer = strlen(id.value) == LONG_ISBN ? id.value : id.variant;
    return longer ? arena_printf(arena, "%.3s-%s", longer, longer + 3) : isbn;
}

static void add_hit(csv_writer *csv, const hit *hit, link_resolver resolver)
{
    g_auto(hit_view) view = hit_view_new(hit, 0);
    arena *arena = view.record->arena;
    const char *const *parts = view.citation.parts;
    const char *cells[] = {view.title_in_script,
                           dc_first(view.dc, DC_CREATOR),
                           year_as_text(&view),
                           parts[CITE_PUBLISHER],
                           parts[CITE_EDITION],
                           view.kind,
                           isbn_as_text(arena, parts[CITE_ISBN]),
                           parts[CITE_ISSN],
                           parts[CITE_DOI],
                           holders_as_text(arena, view.holders),
                           record_ids_as_text(arena, view.holders),
                           hit_view_openurl(&view, resolver)};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        csv_add_text(csv, cells[i]);
}

static void print_row(csv_writer *csv, size_t position, const page_work *work, const hit *hit,
                      link_resolver resolver)
{
    g_autoptr(arena) scratch = arena_new();
    csv_add_number(csv, position);
    if (work)
        csv_add_text(csv, work->id ? work_id_text(scratch, work->id) : NULL);
    if (hit)
        add_hit(csv, hit, resolver);
    else
        csv_add_text(csv, "(the source cannot give this record)");
    csv_end_row(csv);
}

void print_csv_hits(csv_writer *csv, const result_page *page, bool is_of_works,
                    link_resolver resolver)
{
    if (!csv->has_begun) {
        csv_add_names(csv, is_of_works ? "position work " HIT_COLUMNS : "position " HIT_COLUMNS);
        csv_end_row(csv);
    }
    for (guint i = 0; i < page->hits->len; i++) {
        const page_work *work = is_of_works ? result_page_work(page, i) : NULL;
        print_row(csv, page->start + i, work, page->hits->pdata[i], resolver);
        for (guint k = 1; work && work->editions && k < work->editions->len; k++)
            print_row(csv, page->start + i, work, work->editions->pdata[k], resolver);
    }
}
