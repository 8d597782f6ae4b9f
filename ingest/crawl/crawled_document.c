/* What becomes of the records of addresses that have gone, moved or been withdrawn.
 * crawled_placement.c deals with a document that has been fetched. */
#include "ingest/crawl/crawled_document.h"

#include "base/text/web_address.h"
#include "base/timestamp.h"
#include "ingest/crawl/crawled_content.h"
#include "ingest/crawl/crawled_record.h"
#include "records/dc/web_original.h"
#include "store/crawling.h"
#include "store/describing.h"

/* ---- An address that has gone or moved ---- */

/* Gives a record that has gone the address, and the content, of a later record of its document. */
static bool rejoin(store *store, arena *arena, gint64 gone, const stored_address *to,
                   GError **error)
{
    crawled_record earlier, later;
    if (!crawled_record_read(store, arena, gone, &earlier, error) ||
        !crawled_record_read(store, arena, to->record, &later, error))
        return false;
    if (!earlier.stored.dc || !later.stored.dc || !web_original_of(earlier.stored.dc).gone_since ||
        crawled_record_is_curated(&later, to->content.urns))
        return true;
    g_autofree char *text = store_read_text(store, later.number, error);
    return text && crawled_record_merge(store, later.number, earlier.number, error) &&
           crawled_record_follow(store, &earlier, later.stored.dc, text, error);
}

/* A crawl learns of losses last. So a copy that has changed may have left its record to others that
 * turn out to have gone. */
static bool rejoin_parted(store *store, arena *arena, gint64 record, GError **error)
{
    g_autoptr(GArray) rows = store_find_addresses(
        store, arena, (store_address_query){.just_parted_from = record}, error);
    const stored_address *parted = rows && rows->len == 1 ? row_at(rows, 0) : NULL;
    if (!parted || parted->record == record || parted->state != ADDRESS_PRESENT)
        return rows;
    return rejoin(store, arena, record, parted, error);
}

static bool mark_gone(store *store, arena *arena, const GArray *rows, size_t *count, GError **error)
{
    bool is_news = false;
    for (guint i = 0; i < rows->len; i++) {
        stored_address *each = row_at(rows, i);
        if (each->state == ADDRESS_GONE)
            continue;
        is_news = true;
        each->state = ADDRESS_GONE;
        each->since = timestamp_now();
        if (!store_put_address(store, each, error))
            return false;
    }
    if (!is_news)
        return true;
    ++*count;
    gint64 record = row_at(rows, 0)->record;
    return crawled_record_refresh(store, arena, record, error) &&
           rejoin_parted(store, arena, record, error);
}

bool crawled_document_gone(store *store, const char *address, size_t *count, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) rows =
        store_find_addresses(store, scratch, (store_address_query){.address = address}, error);
    return rows && mark_gone(store, scratch, rows, count, error);
}

/* A page that has moved and changed has got a second record, if its new address was fetched first.
 */
static bool rejoin_moved(store *store, arena *arena, const stored_address *from, const char *target,
                         GError **error)
{
    g_autoptr(GArray) rows =
        store_find_addresses(store, arena, (store_address_query){.address = target}, error);
    const stored_address *to = rows ? row_at(rows, 0) : NULL;
    if (!to || to->state != ADDRESS_PRESENT || to->record <= from->record ||
        !crawled_content_shares_title(&from->content, &to->content) ||
        crawled_content_is_other_work(&from->content, &to->content))
        return rows;
    return rejoin(store, arena, from->record, to, error);
}

bool crawled_document_moved(store *store, const char *address, const char *target, size_t *count,
                            GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) rows =
        store_find_addresses(store, scratch, (store_address_query){.address = address}, error);
    g_autoptr(GArray) others =
        rows ? store_find_addresses(store, scratch, (store_address_query){.target = target}, error)
             : NULL;
    if (!others)
        return false;
    bool may_rejoin = rows->len > 0 && row_at(rows, 0)->state != ADDRESS_GONE && others->len == 0;
    return mark_gone(store, scratch, rows, count, error) &&
           store_redirect_address(store, address, target, error) &&
           (!may_rejoin || rejoin_moved(store, scratch, row_at(rows, 0), target, error));
}

/* ---- An address that is no longer to be indexed ---- */

/* The row stays only if the record has no other address, so that a curated record is found again.
 * A document that has gone stays marked so. */
static bool withdraw(store *store, arena *arena, stored_address *row, GError **error)
{
    crawled_record record;
    g_autoptr(GArray) all =
        store_find_addresses(store, arena, (store_address_query){.record = row->record}, error);
    if (!all || !crawled_record_read(store, arena, row->record, &record, error))
        return false;
    bool has_others = false;
    for (guint i = 0; i < all->len; i++)
        has_others |= row_at(all, i)->id != row->id && row_at(all, i)->state <= row->state;
    if (row->state != ADDRESS_GONE || !crawled_record_is_curated(&record, row->content.urns))
        row->state = ADDRESS_WITHDRAWN;
    return (has_others && record.stored.dc ? store_delete_address(store, row, error)
                                           : store_put_address(store, row, error)) &&
           crawled_record_refresh(store, arena, row->record, error);
}

bool crawled_document_withdraw(store *store, const crawled_site *site, const char *address,
                               size_t *count, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) rows =
        store_find_addresses(store, scratch, (store_address_query){.address = address}, error);
    stored_address *own = rows ? row_of_site(rows, site->harvest) : NULL;
    if (!own || own->state == ADDRESS_WITHDRAWN)
        return rows;
    if (own->state == ADDRESS_PRESENT)
        ++*count;
    return withdraw(store, scratch, own, error);
}

/* ---- All the addresses of a site ---- */

typedef bool row_fn(store *store, arena *arena, const crawled_site *site, stored_address *row,
                    GError **error);

static bool for_each_row(store *store, const crawled_site *site, row_fn *take, GError **error)
{
    store_address_query query = {.site.harvest = site->harvest};
    for (bool has_more = true; has_more;) {
        g_autoptr(arena) scratch = arena_new();
        g_autoptr(GArray) rows = store_find_addresses(store, scratch, query, error);
        if (!rows)
            return false;
        for (guint i = 0; i < rows->len; i++) {
            query.site.after = row_at(rows, i)->id;
            if (!take(store, scratch, site, row_at(rows, i), error))
                return false;
        }
        has_more = rows->len > 0;
    }
    return true;
}

static bool renew_row(store *store, arena *arena, const crawled_site *site, stored_address *row,
                      GError **error)
{
    const char *subjects = crawled_record_join_subjects(arena, site->subjects);
    bool are_same = g_str_equal(subjects, row->subjects);
    if (are_same && !row->has_just_parted)
        return true;
    row->subjects = subjects;
    row->has_just_parted = false;
    return store_put_address(store, row, error) &&
           (are_same || crawled_record_refresh(store, arena, row->record, error));
}

bool crawled_site_begin(store *store, const crawled_site *site, GError **error)
{
    return for_each_row(store, site, renew_row, error);
}

static bool exclude_row(store *store, arena *arena, const crawled_site *site, stored_address *row,
                        GError **error)
{
    return row->state != ADDRESS_GONE ||
           !scope_excludes(site->scope, web_address_path(row->address)) ||
           withdraw(store, arena, row, error);
}

bool crawled_site_exclude_gone(store *store, const crawled_site *site, GError **error)
{
    return site->scope->site->exclude.count == 0 || for_each_row(store, site, exclude_row, error);
}

static bool remove_row(store *store, arena *arena, const crawled_site *site, stored_address *row,
                       GError **error)
{
    (void)site;
    row->harvest = 0;
    return withdraw(store, arena, row, error);
}

bool crawled_site_remove(store *store, gint64 harvest, GError **error)
{
    return for_each_row(store, &(crawled_site){.harvest = harvest}, remove_row, error);
}
