/* Finds out whether a URL is that of a feed or of an OAI-PMH repository. A feed is read here, as an
 * origin with a single page. */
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
    g_auto(parsed_feed) read = feed_of(self->document);
    const GPtrArray *items = read.items;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    page->repairs = self->repairs;
    for (guint i = 0; i < items->len; i++) {
        harvested_record given = {
            .sets = "", .namespace = arena_strdup(page->arena, xml_namespace(items->pdata[i]))};
        const char *id = NULL;
        given.record = feed_read_item(&read, items->pdata[i], &id);
        given.identifier = arena_strdup(page->arena, id);
        /* Some feeds give different items one id. */
        if (id && !g_hash_table_add(ids, (char *)given.identifier))
            given.identifier = arena_printf(
                page->arena, "%s#%s", id,
                arena_take(page->arena, g_compute_checksum_for_bytes(
                                            G_CHECKSUM_MD5, given.record->original.bytes)));
        given.fault = given.record ? NULL : "it is empty";
        g_array_append_val(page->records, given);
    }
    return true;
}

static void close_feed(origin *origin)
{
    xmlFreeDoc(((feed_origin *)origin)->document);
}

/* The first request has no OAI-PMH verb. A feed answers it with its items. A repository may answer
 * anything, so any other reply leads to trying OAI-PMH. */
origin *origin_open_url(const origin_options *options, GError **error)
{
    xml_fetcher *fetcher = xml_fetcher_new(options);
    if (options->settings->format || options->settings->set_count > 0)
        return repository_open(fetcher, error);
    unsigned repairs = 0;
    g_autoptr(GError) fault = NULL;
    g_autoptr(xmlDoc) document = xml_fetcher_get(fetcher, NULL, &repairs, &fault);
    bool is_feed = document && feed_is(document);
    if (!is_feed && fetcher->status != 0 && fetcher->status != HTTP_UNAVAILABLE)
        return repository_open(fetcher, error);
    const char *base_url = xml_fetcher_public_url(fetcher);
    if (is_feed)
        document->URL = xmlStrdup(BAD_CAST xml_fetcher_reached_url(fetcher));
    else if (document)
        xml_fetcher_refuse(fetcher, document, "a feed", &fault);
    xml_fetcher_free(fetcher);
    if (!is_feed) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }

    feed_origin *self = arena_array(options->arena, feed_origin, 1);
    *self = (feed_origin){{.base_url = base_url,
                           .selection = "",
                           .parts = 1,
                           .shows_only_latest = true,
                           .read = read_feed,
                           .close = close_feed},
                          g_steal_pointer(&document),
                          repairs};
    return &self->origin;
}
