/* Finds out what is at a web address. A feed is an origin of one page. */
#include "base/error.h"
#include "ingest/harvest/repository.h"
#include "records/formats/feed.h"

typedef struct {
    origin origin;
    xmlDoc *document;
    unsigned repairs;
} feed_origin;

static bool read_feed(origin *origin, const harvest_position *at, harvest_page *page,
                      GError **error)
{
    (void)at, (void)error;
    const feed_origin *self = (feed_origin *)origin;
    g_auto(feed) read = feed_of(self->document);
    const GPtrArray *items = read.items;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    page->repairs = self->repairs;
    for (guint i = 0; i < items->len; i++) {
        harvest_entry entry = {
            .sets = "", .namespace = arena_strdup(page->arena, xml_namespace(items->pdata[i]))};
        const char *id = NULL;
        entry.record = feed_read_item(&read, items->pdata[i], &id);
        entry.identifier = arena_strdup(page->arena, id);
        /* Some feeds give different items one id. */
        if (id && !g_hash_table_add(ids, (char *)entry.identifier))
            entry.identifier = arena_printf(
                page->arena, "%s#%s", id,
                arena_take(page->arena, g_compute_checksum_for_bytes(
                                            G_CHECKSUM_MD5, entry.record->original.bytes)));
        entry.fault = entry.record ? NULL : "it is empty";
        g_array_append_val(page->entries, entry);
    }
    return true;
}

static void close_feed(origin *origin)
{
    xmlFreeDoc(((feed_origin *)origin)->document);
}

/* The first request has no verb, to which a feed answers, and a repository may say anything. */
origin *origin_on_web(const origin_options *options, GError **error)
{
    web *site = web_new(options);
    if (options->settings->format || options->settings->set_count > 0)
        return repository_open(site, error);
    unsigned repairs = 0;
    g_autoptr(GError) fault = NULL;
    g_autoptr(xmlDoc) document = web_get(site, NULL, &repairs, &fault);
    bool is_feed = document && feed_is(document);
    if (!is_feed && site->status != 0 && site->status != HTTP_UNAVAILABLE)
        return repository_open(site, error);
    const char *base_url = web_public_url(site);
    if (is_feed)
        document->URL = xmlStrdup(BAD_CAST web_reached_url(site));
    else if (document)
        web_refuse(site, document, "a feed", &fault);
    web_free(site);
    if (!is_feed) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }

    feed_origin *self = arena_array(options->arena, feed_origin, 1);
    *self = (feed_origin){{.base_url = base_url,
                           .selection = "",
                           .parts = 1,
                           .is_window = true,
                           .read = read_feed,
                           .close = close_feed},
                          g_steal_pointer(&document),
                          repairs};
    return &self->origin;
}
