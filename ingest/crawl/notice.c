#include "ingest/crawl/notice.h"

enum { MOST_ALIKE_PAGES = 3 };

/* A site that is being repaired, or has been given up, may show one notice at every address. A page
 * that was a copy of the start page before, such as index.html, changes along with it. */
static bool has_become_start_page(crawl_context *crawl, const store_address *before,
                                  const store_address *now)
{
    if (address_is_start(now)) {
        crawl->former_start_digest = before->digest;
        crawl->start_digest = now->status == HTTP_OK ? now->digest : 0;
        return false;
    }
    return now->is_recorded && !crawl->state->is_full && crawl->start_digest &&
           now->digest == crawl->start_digest && before->digest != now->digest &&
           before->digest != crawl->former_start_digest;
}

/* Unlike a digest, it tells apart pages that differ in their digits. It is 0 if there is no text. A
 * page that has answered 304 is known only by its ETag. */
static guint64 exact_hash(const visit *self)
{
    const store_address *address = &self->address;
    const char *text = self->found.content.text;
    if (address->etag && address->digest)
        return traps_hash(address->etag) + (guint64)address->digest;
    return text && *text ? traps_hash(text) : 0;
}

/* A site whose database has failed may show one notice in the place of most pages, but not of its
 * start page. Copies that change alike have had the same text before too. */
static bool has_become_notice(crawl_context *crawl, const store_address *before, const visit *self)
{
    guint64 hash = exact_hash(self);
    if (!self->address.is_recorded || !hash || crawl->state->is_full)
        return false;
    alike_pages *alike = &crawl->alike;
    if (hash != alike->hash)
        *alike = (alike_pages){.hash = hash};
    bool has_changed = before->digest != self->address.digest;
    alike->count += !has_changed || before->digest != alike->former_digest;
    alike->former_digest = before->digest;
    return has_changed && alike->count > MOST_ALIKE_PAGES;
}

const char *notice_find(crawl_context *crawl, const store_address *before, const visit *self)
{
    if (has_become_start_page(crawl, before, &self->address))
        return "it now shows the same as the start page";
    return has_become_notice(crawl, before, self) ? "it now shows the same as several other pages"
                                                  : NULL;
}
