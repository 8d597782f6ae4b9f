#include "ingest/harvest/format_check.h"

/* After this many pages in a row without a new identifier, a list is taken to repeat itself. */
enum { MOST_IDLE_PAGES = 100 };

static void note_page(const harvest_page *page, GHashTable *seen, GHashTable *readable)
{
    for (guint i = 0; i < page->records->len; i++) {
        const harvested_record *each = &g_array_index(page->records, harvested_record, i);
        if (each->identifier)
            g_hash_table_add(seen, g_strdup(each->identifier));
        if (each->identifier && each->record)
            g_hash_table_add(readable, g_strdup(each->identifier));
    }
}

static bool read_part(origin *origin, size_t part, GHashTable *readable)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *token = NULL;
    for (size_t idle = 0; idle < MOST_IDLE_PAGES;) {
        g_autoptr(harvest_page) page = harvest_page_new();
        if (!origin->read(origin, &(harvest_position){part, 0, token}, page, NULL) || page->is_cut)
            return false;
        guint before = g_hash_table_size(seen);
        note_page(page, seen, readable);
        if (!page->token)
            return true;
        idle = g_hash_table_size(seen) > before ? 0 : idle + 1;
        g_free(token);
        token = g_strdup(page->token);
    }
    return false;
}

GHashTable *format_list_readable(origin *origin)
{
    g_autoptr(GHashTable) readable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t part = 0; part < origin->parts; part++)
        if (!read_part(origin, part, readable))
            return NULL;
    return g_steal_pointer(&readable);
}

size_t format_count_missing(GHashTable *wanted, GHashTable *listed)
{
    size_t missing = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, wanted);
    for (void *identifier; g_hash_table_iter_next(&each, &identifier, NULL);)
        missing += !g_hash_table_contains(listed, identifier);
    return missing;
}
