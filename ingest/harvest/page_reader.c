#include "ingest/harvest/page_reader.h"

static void clear_harvested(void *harvested)
{
    g_clear_pointer(&((harvested_record *)harvested)->record, record_free);
}

void harvest_page_free(harvest_page *page)
{
    g_array_unref(page->records);
    arena_free(page->arena);
}

static void *read_page(void *context)
{
    page_reader *self = context;
    self->origin->read(self->origin, &self->at, self->page, &self->error);
    return NULL;
}

void page_reader_start(page_reader *reader, harvest_position at)
{
    arena *memory = arena_new();
    reader->page = arena_array(memory, harvest_page, 1);
    *reader->page = (harvest_page){.arena = memory,
                                   .records = g_array_new(false, false, sizeof(harvested_record))};
    g_array_set_clear_func(reader->page->records, clear_harvested);
    reader->at = at;
    reader->at.token = arena_strdup(memory, at.token);
    reader->thread = g_thread_new("harvest", read_page, reader);
}

harvest_page *page_reader_take(page_reader *reader, GError **error)
{
    g_thread_join(g_steal_pointer(&reader->thread));
    if (reader->error)
        g_propagate_error(error, g_steal_pointer(&reader->error));
    return g_steal_pointer(&reader->page);
}

void page_reader_clear(page_reader *reader)
{
    if (reader->thread)
        harvest_page_free(page_reader_take(reader, NULL));
}
