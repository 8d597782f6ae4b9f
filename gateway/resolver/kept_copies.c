#include "gateway/resolver/kept_copies.h"

#include "base/io/http_status.h"
#include "base/text/text.h"
#include "base/text/web_address.h"
#include "gateway/resolver/kept_archive.h"
#include "ingest/crawl/traps.h"

#include <stdlib.h>

enum { MOST_ADDRESSES = 20 };

static const char *after_scheme(const char *url)
{
    return strstr(url, "://") + strlen("://");
}

static bool has_host_of(const site_settings *site, const char *url)
{
    const char *host = after_scheme(site->url);
    size_t length = strcspn(host, "/");
    return strncmp(host, after_scheme(url), length + 1) == 0;
}

bool kept_site_covers(const kept_site *site, const char *url)
{
    const char *own = after_scheme(site->site->url);
    const char *last_slash = memrchr(own, '/', strcspn(own, "?"));
    return strncmp(own, after_scheme(url), last_slash + 1 - own) == 0;
}

/* A folder may hold other sites too, and sites that have left the config. */
static bool is_open(const kept_site *sites, const kept_copy *copy)
{
    for (const kept_site *each = sites; each; each = each->next)
        if (g_str_equal(each->site->archive, copy->folder) &&
            has_host_of(each->site, copy->capture.url) &&
            warc_capture_is_of_site(&copy->capture, each->site->url))
            return true;
    return false;
}

static void add_copy(arena *arena, kept_list *list, const kept_copy *copy)
{
    list->items = arena_grow(arena, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = *copy;
}

static int compare_dates(const void *a, const void *b, void *unused)
{
    (void)unused;
    gint64 one = ((const kept_copy *)a)->capture.date;
    gint64 other = ((const kept_copy *)b)->capture.date;
    return (one > other) - (one < other);
}

/* The sort is stable, so captures of one second stay in the order in which they were made. */
static void sort_by_date(kept_list *list)
{
    g_qsort_with_data(list->items, (int)list->count, sizeof *list->items, compare_dates, NULL);
}

static bool add_versions(const kept_site *sites, const char *url, arena *arena, kept_list *list,
                         GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    for (const kept_site *each = sites; each; each = each->next) {
        const char *folder = each->site->archive;
        if (!has_host_of(each->site, url) || !g_hash_table_add(folders, (char *)folder))
            continue;
        g_autoptr(warc_reader) reader = kept_archive_open(sites, folder, error);
        g_autoptr(GArray) captures =
            reader ? warc_reader_versions(reader, url, arena, error) : NULL;
        if (!captures)
            return false;
        for (guint i = 0; i < captures->len; i++) {
            kept_copy copy = {folder, g_array_index(captures, warc_capture, i)};
            if (is_open(sites, &copy))
                add_copy(arena, list, &copy);
        }
    }
    sort_by_date(list);
    return true;
}

bool kept_copies_at(const kept_site *sites, const char *url, arena *arena, kept_list *found,
                    GError **error)
{
    char *plain = arena_strdup(arena, url);
    traps_drop_session(plain + (web_address_path(url) - url));
    const char *other = arena_printf(arena, "http%s://%s", text_after(url, "https") ? "" : "s",
                                     after_scheme(plain));
    const char *const spellings[] = {url, g_str_equal(plain, url) ? NULL : plain, other};
    kept_list all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings) && all.count == 0; i++)
        if (spellings[i] && !add_versions(sites, spellings[i], arena, &all, error))
            return false;
    *found = (kept_list){0};
    for (size_t i = 0; i < all.count; i++)
        if (i + 1 == all.count || all.items[i + 1].capture.date != all.items[i].capture.date)
            add_copy(arena, found, &all.items[i]);
    return true;
}

static bool is_document(const kept_copy *copy)
{
    return copy->capture.status == HTTP_OK && !copy->capture.is_truncated;
}

bool kept_documents_at(const kept_site *sites, const char *const *urls, arena *arena,
                       kept_list *found, GError **error)
{
    *found = (kept_list){0};
    for (size_t i = 0; i < MOST_ADDRESSES && urls[i]; i++) {
        g_autofree char *url = web_address_resolve(NULL, urls[i]);
        kept_list copies = {0};
        if (url && !kept_copies_at(sites, url, arena, &copies, error))
            return false;
        for (size_t j = 0; j < copies.count; j++)
            if (is_document(&copies.items[j]))
                add_copy(arena, found, &copies.items[j]);
    }
    sort_by_date(found);
    return true;
}

/* The first capture at an address may be another site's, so the address's others are looked at. */
static bool find_open_version(const kept_site *sites, const warc_capture *first, arena *arena,
                              const kept_copy **found, GError **error)
{
    kept_list versions = {0};
    if (!add_versions(sites, first->url, arena, &versions, error))
        return false;
    for (size_t i = 0; i < versions.count && !*found; i++)
        if (is_document(&versions.items[i]) &&
            g_str_equal(versions.items[i].capture.sha256, first->sha256))
            *found = &versions.items[i];
    return true;
}

static bool find_in_folder(const kept_site *sites, const char *folder, const char *digest,
                           arena *arena, const kept_copy **found, GError **error)
{
    g_autoptr(warc_reader) reader = kept_archive_open(sites, folder, error);
    g_autoptr(GArray) firsts =
        reader ? warc_reader_with_digest(reader, digest, arena, error) : NULL;
    for (guint i = 0; firsts && i < firsts->len && !*found; i++)
        if (!find_open_version(sites, &g_array_index(firsts, warc_capture, i), arena, found, error))
            return false;
    return firsts;
}

/* An archive that cannot be read matters only if no other has the copy. */
bool kept_copy_with_digest(const kept_site *sites, const char *digest, arena *arena,
                           const kept_copy **found, GError **error)
{
    *found = NULL;
    g_autofree char *lower = g_ascii_strdown(digest, -1);
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GError) first_failure = NULL;
    for (const kept_site *each = sites; each && !*found; each = each->next)
        if (g_hash_table_add(folders, (char *)each->site->archive))
            find_in_folder(sites, each->site->archive, lower, arena, found,
                           first_failure ? NULL : &first_failure);
    if (*found || !first_failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&first_failure));
    return false;
}

static bool is_error(const kept_copy *copy)
{
    return copy->capture.status >= HTTP_BAD_REQUEST;
}

const kept_copy *kept_list_nearest(kept_list copies, gint64 date)
{
    const kept_copy *best = NULL;
    for (size_t i = 0; i < copies.count; i++) {
        const kept_copy *each = &copies.items[i];
        if (each->capture.date == date)
            return each;
        if (!best || (is_error(best) != is_error(each)
                          ? is_error(best)
                          : llabs(each->capture.date - date) < llabs(best->capture.date - date)))
            best = each;
    }
    return best;
}

const char *kept_date_link(arena *arena, const char *root, gint64 date)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(date);
    g_autofree char *digits = g_date_time_format(time, "%Y%m%d%H%M%S");
    return arena_printf(arena, "%s/archive/%s", root, digits);
}

const char *kept_copy_link(arena *arena, const char *root, const kept_copy *copy, const char *flag)
{
    g_autofree char *url = web_address_encode(copy->capture.url);
    return arena_printf(arena, "%s%s/%s", kept_date_link(arena, root, copy->capture.date), flag,
                        url);
}
