/* Finds the record that a fetched document belongs to: its own, that of a copy, or a new one. */
#include "base/timestamp.h"
#include "ingest/crawl/crawled_content.h"
#include "ingest/crawl/crawled_document.h"
#include "ingest/crawl/crawled_record.h"
#include "ingest/describe/description_update.h"
#include "store/crawling.h"
#include "store/describing.h"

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
    self->row.has_just_parted = self->former.number && !self->copy.number && self->rows->len > 0;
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
        /* A header or the config may have closed or opened the text. */
        *outcome = CRAWLED_UNCHANGED;
        return store_put_text(self->store, &(store_item_key){.record = self->former.number},
                              self->text, error);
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
                      .text = document->is_text_closed ? NULL : document->found->content.text,
                      .rows = rows,
                      .row = {.id = own ? own->id : 0,
                              .harvest = site->harvest,
                              .address = document->address,
                              .subjects = crawled_record_join_subjects(arena, site->subjects),
                              .parted_from = known ? known->parted_from : 0,
                              .is_absorbed = known && known->is_absorbed}};
    self.fresh = crawled_content_describe(document->found, document->bytes, document->address,
                                          document->language, &self.row.content);
    return place(&self, outcome, error);
}
