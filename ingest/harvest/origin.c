#include "ingest/harvest/origin.h"

static void clear_harvested(void *harvested)
{
    g_clear_pointer(&((harvested_record *)harvested)->record, record_free);
}

harvest_page *harvest_page_new(void)
{
    arena *memory = arena_new();
    harvest_page *page = arena_array(memory, harvest_page, 1);
    *page = (harvest_page){.arena = memory,
                           .records = g_array_new(false, false, sizeof(harvested_record))};
    g_array_set_clear_func(page->records, clear_harvested);
    return page;
}

void harvest_page_free(harvest_page *page)
{
    g_array_unref(page->records);
    arena_free(page->arena);
}

size_t harvest_page_memory(const harvest_page *page)
{
    size_t bytes = arena_size(page->arena) + page->records->len * sizeof(harvested_record);
    for (guint i = 0; i < page->records->len; i++) {
        const record *each = g_array_index(page->records, harvested_record, i).record;
        bytes += each ? arena_size(each->arena) : 0;
        bytes += each && each->original.bytes ? g_bytes_get_size(each->original.bytes) : 0;
    }
    return bytes;
}
