#include "gateway/config/kept_sites.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "ingest/archive/warc_reader.h"

static const char *key_of(arena *arena, const harvest_settings *harvest)
{
    return arena_printf(arena, "%s %s", harvest->key, harvest->site->archive);
}

/* Two sources may crawl one site into one folder, and their captures cannot be told apart. So the
 * caller must be allowed to see both. */
static GHashTable *find_closed(arena *arena, const config *view, name_list groups)
{
    GHashTable *closed = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *sources = view->whole->everything.sources;
    for (guint i = 0; i < sources->len; i++) {
        const source_settings *source = sources->pdata[i];
        for (const harvest_settings *each = source_harvests(source); each; each = each->next)
            if (each->site && each->site->archive &&
                (!groups_are_allowed(each->site->archive_allow, groups) ||
                 !config_source(view, source->name)))
                g_hash_table_add(closed, (char *)key_of(arena, each));
    }
    return closed;
}

const kept_site *kept_sites_list(arena *arena, const config *view, name_list groups)
{
    g_autoptr(GHashTable) closed = find_closed(arena, view, groups);
    const kept_site *first = NULL;
    const kept_site **end = &first;
    for (guint i = 0; i < view->everything.sources->len; i++) {
        const source_settings *source = view->everything.sources->pdata[i];
        for (const harvest_settings *each = source_harvests(source); each; each = each->next) {
            if (!each->site || !each->site->archive ||
                g_hash_table_contains(closed, key_of(arena, each)))
                continue;
            kept_site *added = arena_memdup(
                arena, &(kept_site){source, each->site, each->key, NULL}, sizeof *added);
            *end = added;
            end = &added->next;
        }
    }
    return first;
}

static void warn_of_others(void *folder, void *sites, void *unused)
{
    (void)unused;
    size_t count = warc_count_files_of_others(folder, (const char **)((GArray *)sites)->data);
    if (count > 0)
        log_line("%s has %zu WARC file%s of a site that no harvest: names with this archive, so "
                 "nobody can see those copies. To serve them, put the site's former entry back, "
                 "with crawl: false",
                 (char *)folder, count, plural_ending(count));
}

static void add_to_folder(GHashTable *by_folder, const site_settings *site)
{
    GArray *sites = g_hash_table_lookup(by_folder, site->archive);
    if (!sites)
        g_hash_table_insert(by_folder, (char *)site->archive,
                            sites = g_array_new(true, false, sizeof(char *)));
    g_array_append_vals(sites, &site->url, 1);
    if (!site->is_crawled && !g_file_test(site->archive, G_FILE_TEST_IS_DIR))
        log_line("%s is missing, so the kept copies of %s cannot be served", site->archive,
                 site->url);
}

void kept_sites_warn(const config *config)
{
    g_autoptr(GHashTable) by_folder =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    const GPtrArray *sources = config->everything.sources;
    for (guint i = 0; i < sources->len; i++)
        for (const harvest_settings *each = source_harvests(sources->pdata[i]); each;
             each = each->next)
            if (each->site && each->site->archive)
                add_to_folder(by_folder, each->site);
    g_hash_table_foreach(by_folder, warn_of_others, NULL);
}

bool kept_sites_are_opened_by(const config *view, name_list groups)
{
    const GPtrArray *sources = view->everything.sources;
    for (guint i = 0; groups && i < sources->len; i++)
        for (const harvest_settings *each = source_harvests(sources->pdata[i]); each;
             each = each->next)
            if (each->site && groups_are_allowed(each->site->archive_allow, groups) &&
                !groups_are_allowed(each->site->archive_allow, NULL))
                return true;
    return false;
}
