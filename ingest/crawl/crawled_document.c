#include "ingest/crawl/crawled_document.h"

#include "base/text/text.h"
#include "base/timestamp.h"
#include "ingest/crawl/crawled_content.h"
#include "ingest/crawl/crawled_record.h"

#include "ingest/describe/description_update.h"
#include "records/dc/web_original.h"

/* An address has a row for each site that has found it. They agree in all but their subjects. A row
 * whose harvest is 0 has been left by a site that is no longer in the config. */

static stored_address *row_at(const GArray *rows, guint index)
{
    return index < rows->len ? &g_array_index(rows, stored_address, index) : NULL;
}

static stored_address *row_of_site(const GArray *rows, gint64 harvest)
{
    for (guint i = 0; i < rows->len; i++)
        if (row_at(rows, i)->harvest == harvest)
            return row_at(rows, i);
    return NULL;
}

static const char *join_subjects(arena *arena, const crawled_site *site)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const char *const *each = site->subjects; each && *each; each++) {
        const char *subject = text_tidy(arena, *each, NULL);
        g_string_append_printf(lines, "%s%s", lines->len && *subject ? "\n" : "", subject);
    }
    return arena_strdup(arena, lines->str);
}

static void count_news(size_t *count)
{
    if (count)
        ++*count;
}

/* ---- A document that has been fetched ---- */

typedef struct {
    store *store;
    arena *arena;
    dc_record *fresh;
    const char *text;
    stored_address row; /* What the store is to say of the address. */
    GArray *rows;       /* What it has said so far. */

    crawled_record former; /* The record of what was at the address, or has moved to it. */
    crawled_record copy;   /* The record of a copy of what is there now. */
    bool has_copy_parted;  /* That copy was in the former record, and changed first. */
} placement;

static bool save_rows(placement *self, gint64 record, GError **error)
{
    self->row.record = record;
    for (guint i = 0; i < self->rows->len; i++) {
        const stored_address *each = row_at(self->rows, i);
        stored_address same = self->row;
        same.id = each->id;
        same.harvest = each->harvest;
        same.subjects = each->subjects;
        bool is_left_over = each->state == ADDRESS_WITHDRAWN || !each->harvest;
        if (each->id != self->row.id &&
            !(is_left_over ? store_delete_address(self->store, each, error)
                           : store_put_address(self->store, &same, error)))
            return false;
    }
    return store_put_address(self->store, &self->row, error);
}

static bool find_described(placement *self, document_key key, gint64 *record, GError **error)
{
    g_autoptr(GArray) found = store_find_documents(self->store, self->arena, &key, error);
    *record = found && found->len > 0 ? g_array_index(found, stored_document, 0).record : 0;
    return found;
}

/* Sites also redirect the pages that they have removed, to some other page. */
static bool find_moved(placement *self, gint64 *record, GError **error)
{
    g_autoptr(GArray) moved = store_find_addresses(
        self->store, self->arena, (store_address_query){.target = self->row.address}, error);
    if (moved && moved->len > 0 &&
        row_at(moved, 0)->record == row_at(moved, moved->len - 1)->record &&
        crawled_content_shares_title(&row_at(moved, 0)->content, &self->row.content))
        *record = row_at(moved, 0)->record;
    return moved;
}

static bool find_former(placement *self, GError **error)
{
    gint64 record = self->rows->len > 0 ? row_at(self->rows, 0)->record : 0;
    return (record ||
            find_described(self, (document_key){.location = self->row.address}, &record, error)) &&
           (record || find_moved(self, &record, error)) &&
           crawled_record_read(self->store, self->arena, record, &self->former, error);
}

static bool find_crawled_copy(placement *self, store_address_query query, gint64 *record,
                              GError **error)
{
    g_autoptr(GArray) copies = store_find_addresses(self->store, self->arena, query, error);
    for (guint i = 0; copies && i < copies->len; i++) {
        const stored_address *each = row_at(copies, i);
        if (g_str_equal(each->address, self->row.address) ||
            (*record && each->record != self->former.number))
            continue;
        *record = each->record;
        self->has_copy_parted = each->parted_from && each->parted_from == self->former.number;
    }
    return copies;
}

/* A document that has a record is not kept out because it has become like one that is. */
static bool find_copy(placement *self, GError **error)
{
    const address_content *content = &self->row.content;
    gint64 record = 0;
    if (!find_crawled_copy(self, (store_address_query){.markup_key = content->markup_key}, &record,
                           error) ||
        (!record && content->text_key &&
         !find_crawled_copy(self, (store_address_query){.text_key = content->text_key}, &record,
                            error)) ||
        (!record &&
         !find_described(self, (document_key){.sha256 = content->sha256}, &record, error)) ||
        !crawled_record_read(self->store, self->arena, record, &self->copy, error))
        return false;
    if (self->former.number && !self->copy.stored.dc)
        self->copy = (crawled_record){0};
    return true;
}

/* The record may have been without a text, if it was withdrawn or made by `describe`. */
static bool join(placement *self, const crawled_record *record, GError **error)
{
    return save_rows(self, record->number, error) &&
           (!record->stored.dc ||
            (crawled_record_refresh(self->store, self->arena, record->number, error) &&
             store_put_text(self->store, &(store_item_key){.record = record->number}, self->text,
                            error)));
}

/* A URN that the document has stated before is not added again, since a person may have removed it.
 */
static bool follow(placement *self, GError **error)
{
    const stored_address *known = row_at(self->rows, 0);
    if (!known || !g_str_equal(known->content.urns, self->row.content.urns))
        description_keep_urns(self->former.stored.dc, self->fresh);
    return save_rows(self, self->former.number, error) &&
           crawled_record_follow(self->store, &self->former, self->fresh, self->text, error);
}

/* Gives the address to the record of its copy, or to a new one. */
static bool leave_former(placement *self, crawled_outcome *outcome, GError **error)
{
    *outcome = !self->copy.number     ? CRAWLED_NEW
               : self->copy.stored.dc ? CRAWLED_COPY
                                      : CRAWLED_KEPT_OUT;
    self->row.parted_from = self->former.number;
    self->row.is_absorbed &= self->copy.number != 0;
    return (self->copy.number
                ? join(self, &self->copy, error)
                : crawled_record_create(self->store, self->fresh, self->text, &self->row, error) &&
                      save_rows(self, self->row.record, error)) &&
           crawled_record_refresh(self->store, self->arena, self->former.number, error);
}

/* Who else has the version that the former record describes. */
typedef enum { NO_OTHER_COPY, ONLY_ABSORBED_COPIES, OTHER_COPIES } former_copies;

static bool find_former_copies(placement *self, former_copies *found, GError **error)
{
    const char *location = self->former.stored.document.key.location;
    *found = location && !g_str_equal(location, self->row.address) ? OTHER_COPIES : NO_OTHER_COPY;
    g_autoptr(GArray) all = store_find_addresses(
        self->store, self->arena, (store_address_query){.record = self->former.number}, error);
    bool is_location_crawled = false;
    former_copies crawled = NO_OTHER_COPY;
    for (guint i = 0; all && i < all->len; i++) {
        const stored_address *each = row_at(all, i);
        is_location_crawled |= g_strcmp0(location, each->address) == 0;
        if (each->state == ADDRESS_PRESENT && !g_str_equal(each->address, self->row.address))
            crawled = MAX(crawled, each->is_absorbed ? ONLY_ABSORBED_COPIES : OTHER_COPIES);
    }
    *found = is_location_crawled ? crawled : MAX(*found, crawled);
    return all;
}

/* The address was the only one of its record, and now has a copy of another record's document. */
static bool place_beside_copy(placement *self, crawled_outcome *outcome, GError **error)
{
    const stored_address *known = row_at(self->rows, 0);
    if (self->has_copy_parted && !crawled_record_is_curated(&self->copy, self->row.content.urns))
        return crawled_record_merge(self->store, self->copy.number, self->former.number, error) &&
               follow(self, error);
    if (crawled_record_is_curated(&self->former, ""))
        return follow(self, error);
    *outcome = CRAWLED_COPY;
    self->row.is_absorbed = known && known->parted_from != self->copy.number;
    return crawled_record_merge(self->store, self->former.number, self->copy.number, error) &&
           join(self, &self->copy, error);
}

/* A record stays with the copies that have not changed. Absorbed addresses are the exception: a
 * site may for a while give one notice for all its pages, and each page must get its own record
 * back afterwards. */
static bool place_changed(placement *self, crawled_outcome *outcome, GError **error)
{
    former_copies others;
    if (!find_former_copies(self, &others, error))
        return false;
    if (others == OTHER_COPIES ||
        (self->row.is_absorbed &&
         (others != NO_OTHER_COPY || !crawled_record_is_curated(&self->former, ""))))
        return leave_former(self, outcome, error);
    self->row.is_absorbed = false;
    if (others == ONLY_ABSORBED_COPIES &&
        !crawled_record_divide(self->store, &self->former, self->row.address, error))
        return false;
    return self->copy.number ? place_beside_copy(self, outcome, error) : follow(self, error);
}

/* An address such as "current.pdf" has one work after another. Each keeps its record and its URN.
 */
static bool vacate(placement *self, GError **error)
{
    for (guint i = 0; i < self->rows->len; i++) {
        stored_address *each = row_at(self->rows, i);
        each->since = each->state == ADDRESS_GONE ? each->since : timestamp_now();
        each->state = ADDRESS_GONE;
        if (!store_put_address(self->store, each, error))
            return false;
    }
    g_array_set_size(self->rows, 0);
    self->row.id = 0;
    return store_vacate_address(self->store, self->row.address, error) &&
           (g_strcmp0(self->former.stored.document.key.location, self->row.address) != 0 ||
            store_forget_location(self->store, self->former.number, error));
}

static bool place(placement *self, crawled_outcome *outcome, GError **error)
{
    const stored_address *known = row_at(self->rows, 0);
    if (!find_former(self, error))
        return false;
    *outcome = self->former.number && !self->former.stored.dc ? CRAWLED_KEPT_OUT : CRAWLED_CHANGED;
    if (*outcome == CRAWLED_KEPT_OUT)
        return save_rows(self, self->former.number, error);
    /* Checksums that differ only because of a session id are not worth a new datestamp. */
    if (known && g_strcmp0(known->content.markup_key, self->row.content.markup_key) == 0) {
        self->row.content = known->content;
        const stored_address *own = row_of_site(self->rows, self->row.harvest);
        if (!own || own->state != ADDRESS_PRESENT ||
            !g_str_equal(own->subjects, self->row.subjects))
            return join(self, &self->former, error);
        *outcome = CRAWLED_UNCHANGED;
        return true;
    }
    if (!find_copy(self, error))
        return false;
    if (self->former.number && self->former.number == self->copy.number)
        return join(self, &self->former, error);
    if (known && crawled_content_is_other_work(&known->content, &self->row.content))
        return vacate(self, error) && leave_former(self, outcome, error);
    return self->former.number ? place_changed(self, outcome, error)
                               : leave_former(self, outcome, error);
}

bool crawled_document_put(store *store, const crawled_site *site, const crawled_document *document,
                          crawled_outcome *outcome, GError **error)
{
    arena *arena = document->found->dc->arena;
    g_autoptr(GArray) rows = store_find_addresses(
        store, arena, (store_address_query){.address = document->address}, error);
    if (!rows)
        return false;
    const stored_address *own = row_of_site(rows, site->harvest);
    own = own ? own : row_of_site(rows, 0);
    const stored_address *known = row_at(rows, 0);
    placement self = {.store = store,
                      .arena = arena,
                      .text = document->found->content.text,
                      .rows = rows,
                      .row = {.id = own ? own->id : 0,
                              .harvest = site->harvest,
                              .address = document->address,
                              .subjects = join_subjects(arena, site),
                              .parted_from = known ? known->parted_from : 0,
                              .is_absorbed = known && known->is_absorbed}};
    self.fresh = crawled_content_describe(document->found, document->bytes, document->address,
                                          document->language, &self.row.content);
    return place(&self, outcome, error);
}

/* ---- An address that has gone or moved ---- */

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
    if (is_news)
        count_news(count);
    return !is_news || crawled_record_refresh(store, arena, row_at(rows, 0)->record, error);
}

bool crawled_document_gone(store *store, const crawled_site *site, const char *address,
                           size_t *count, GError **error)
{
    (void)site;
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
    crawled_record earlier, later;
    if (!crawled_record_read(store, arena, from->record, &earlier, error) ||
        !crawled_record_read(store, arena, to->record, &later, error))
        return false;
    if (!earlier.stored.dc || !later.stored.dc || !web_original_of(earlier.stored.dc).gone_since ||
        crawled_record_is_curated(&later, to->content.urns))
        return true;
    g_autofree char *text = store_read_text(store, later.number, error);
    return text && crawled_record_merge(store, later.number, earlier.number, error) &&
           crawled_record_follow(store, &earlier, later.stored.dc, text, error);
}

bool crawled_document_moved(store *store, const crawled_site *site, const char *address,
                            const char *target, size_t *count, GError **error)
{
    (void)site;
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
        count_news(count);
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

static bool renew_subjects(store *store, arena *arena, const crawled_site *site,
                           stored_address *row, GError **error)
{
    const char *subjects = join_subjects(arena, site);
    if (g_str_equal(subjects, row->subjects))
        return true;
    row->subjects = subjects;
    return store_put_address(store, row, error) &&
           crawled_record_refresh(store, arena, row->record, error);
}

bool crawled_site_begin(store *store, const crawled_site *site, GError **error)
{
    return for_each_row(store, site, renew_subjects, error);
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
