#include "gateway/search/search_request.h"

#include "base/text/text.h"

bool search_request_read_group(search_request *request, const char *text)
{
    if (text)
        request->group = text_is_one_of(text, "works") ? GROUP_WORKS : GROUP_NONE;
    return !text || text_is_one_of(text, "works none");
}

bool search_request_read_work(search_request *request, const char *text)
{
    return !text || g_ascii_string_to_unsigned(text, 16, 1, G_MAXUINT64, &request->work, NULL);
}

size_t search_request_scan_memory(const search_request *scan, const config_limits *limits)
{
    enum { TERM_MEMORY = 200, COPIES_OF_CLAUSE = 4 };
    size_t terms = MIN(scan->count, limits->page_size);
    return scan->database->sources->len *
           (terms * TERM_MEMORY + COPIES_OF_CLAUSE * arena_size(scan->query->arena));
}

const char *work_id_text(arena *arena, work_id id)
{
    return arena_printf(arena, "%016" G_GINT64_MODIFIER "x", id);
}
