#include "cli/print_json.h"

#include "gateway/frontends/hit_view.h"
#include "gateway/frontends/list_json.h"

static void print_and_empty(GString *text)
{
    fputs(text->str, stdout);
    g_string_truncate(text, 0);
}

void print_json_hits(const result_page *page, size_t printed, link_resolver resolver)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (printed == 0)
        list_json_begin(text);
    print_and_empty(text);
    for (guint i = 0; i < page->hits->len; i++) {
        list_json_add(text, hit_view_row_as_json(page, i, resolver), printed + i == 0);
        print_and_empty(text);
    }
}

void print_json_end(const result_page *last)
{
    g_autoptr(GString) text = g_string_new(NULL);
    list_json_end(text, list_json_summary(last));
    print_and_empty(text);
}
