#include "gateway/resolver/kept_archive.h"

#include "backends/sql/address.h"
#include "base/error.h"
#include "ingest/crawl/crawl.h"

static bool fail_as_lost(const char *folder, GError **error)
{
    return error_fail_as(error, ERROR_DAMAGED,
                         "the archive %s is missing or empty, though a crawl has kept copies; put "
                         "the folder back, or correct archive: in the config",
                         folder);
}

static bool check_crawl_state(void *context, store *store, GError **error)
{
    const kept_site *site = context;
    g_autoptr(arena) scratch = arena_new();
    harvest_state state;
    return store_check_format(store, error) &&
           store_find_harvest(store, scratch, site->harvest_key, &state, error) &&
           (!crawl_had_archive(&state) || fail_as_lost(site->site->archive, error));
}

/* A store that does not exist yet has had no crawl. */
static bool check_needs_no_archive(const kept_site *site, GError **error)
{
    db_limit limit = db_limit_in(site->source->timeout, NULL);
    g_autoptr(GError) cause = NULL;
    if (store_read(sql_address_of(site->source), limit, limit, check_crawl_state, (void *)site,
                   &cause) ||
        cause->code == ERROR_GONE)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

warc_reader *kept_archive_open(const kept_site *sites, const char *folder, GError **error)
{
    g_autoptr(warc_reader) reader = warc_reader_open(folder, error);
    if (!reader || warc_reader_has_archive(reader))
        return g_steal_pointer(&reader);
    for (const kept_site *each = sites; each; each = each->next)
        if (g_str_equal(each->site->archive, folder) && !check_needs_no_archive(each, error))
            return NULL;
    return g_steal_pointer(&reader);
}

warc_copy *kept_archive_open_copy(const char *folder, const warc_capture *capture, GError **error)
{
    g_autoptr(warc_reader) reader = warc_reader_open(folder, error);
    return reader && (warc_reader_has_archive(reader) || fail_as_lost(folder, error))
               ? warc_copy_open(reader, capture, error)
               : NULL;
}
