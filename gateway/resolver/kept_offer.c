#include "gateway/resolver/kept_offer.h"

#include "base/io/http_status.h"
#include "base/io/log.h"
#include "ingest/describe/urn.h"

static bool find_by_urn(const config *config, const kept_site *sites, const char *urn, arena *arena,
                        kept_offer *offer, GError **error)
{
    const char *digest = NULL;
    return !urn || (urn_find_checksum(&config->urn, urn, arena, &digest, error) &&
                    (!digest || kept_copy_with_digest(sites, digest, arena, &offer->copy, error)));
}

static bool find_newest(const kept_site *sites, const char *const *urls, arena *arena,
                        kept_offer *offer, GError **error)
{
    kept_list copies = {0};
    if (!offer->copy && !kept_documents_at(sites, urls, arena, &copies, error))
        return false;
    if (copies.count > 0)
        offer->copy = &copies.items[copies.count - 1];
    return true;
}

static bool find_by_records(const kept_site *sites, const GArray *records, arena *arena,
                            kept_offer *offer, GError **error)
{
    for (guint i = 0; i < records->len; i++) {
        const matching_record *each = &g_array_index(records, matching_record, i);
        if (!each->is_item || !each->addresses[0])
            continue;
        if (!find_newest(sites, each->addresses, arena, offer, error))
            return false;
        offer->has_original_gone = offer->copy && each->has_original_gone;
        if (offer->copy)
            break;
    }
    return true;
}

/* An address that no record has may redirect, or its last answer may say that it has gone. */
static bool find_by_address(const kept_site *sites, const char *url, arena *arena,
                            kept_offer *offer, GError **error)
{
    kept_list copies = {0};
    if (url && !offer->copy && !kept_copies_at(sites, url, arena, &copies, error))
        return false;
    if (copies.count == 0)
        return true;
    const warc_capture *last = &copies.items[copies.count - 1].capture;
    const kept_copy *newest = kept_list_nearest(copies, last->date + 1);
    offer->copy = newest->capture.status < HTTP_BAD_REQUEST ? newest : NULL;
    offer->has_original_gone = last->status == HTTP_NOT_FOUND || last->status == HTTP_GONE;
    return true;
}

kept_offer kept_offer_find(const config *config, const kept_site *sites, const citation *cited,
                           const lookup_results *found, arena *arena)
{
    kept_offer offer = {0};
    g_autoptr(GError) error = NULL;
    offer.has_failed = !find_by_urn(config, sites, cited->parts[CITE_URN], arena, &offer, &error) ||
                       !find_by_records(sites, found->records, arena, &offer, &error) ||
                       !find_by_address(sites, cited->parts[CITE_ADDRESS], arena, &offer, &error);
    if (offer.has_failed)
        log_line("cannot look for a kept copy: %s", error->message);
    return offer;
}
