#include "ingest/describe/document_store.h"

#include "base/error.h"
#include "ingest/describe/crawled_description.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "ingest/describe/stored_description.h"
#include "store/crawling.h"

/* A document with the same bytes in another location is a copy, and gets a description of its own.
 * But if the other location is a file that is no longer there, the document has only moved. */
static bool is_copy(const char *stored_location, const char *location)
{
    return stored_location && location && !g_str_equal(stored_location, location) &&
           (*stored_location != '/' || g_file_test(stored_location, G_FILE_TEST_EXISTS));
}

static bool find_by_key(store *store, arena *arena, const document_key *key,
                        stored_description *found, GError **error)
{
    *found = (stored_description){0};
    g_autoptr(GArray) candidates = store_find_documents(store, arena, key, error);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const stored_document *each = &g_array_index(candidates, stored_document, i);
        if (!is_copy(each->key.location, key->location))
            return stored_description_read(store, arena, each, found, error);
    }
    return candidates;
}

/* A page that has been given its own meta tags has new bytes, but names its URN. */
static bool find_described(store *store, const dc_record *dc, const document_key *key,
                           stored_description *found, GError **error)
{
    if (!find_by_key(store, dc->arena, key, found, error))
        return false;
    if (found->dc || !store_check_format(store, NULL))
        return true;
    g_autoptr(GArray) sharing = stored_descriptions_with_urns(store, dc, error);
    for (guint i = 0; sharing && !found->dc && i < sharing->len; i++) {
        const stored_description *each = &g_array_index(sharing, stored_description, i);
        if (descriptions_share_title(each->dc, dc) &&
            !is_copy(each->document.key.location, key->location))
            *found = *each;
    }
    return sharing;
}

/* What the store has for a document that is being described. */
typedef struct {
    stored_description stored;
    bool is_crawled;    /* A crawl finds the document too, and keeps the description up to date. */
    gint64 left_behind; /* A record that stays with the crawled copies of its former version. */
    gint64 kept_out;    /* The deleted record of a crawled document at that address. */
} earlier_description;

static bool find_at_crawled_address(store *store, arena *arena, const char *location,
                                    earlier_description *found, GError **error)
{
    if (!location || !store_check_format(store, NULL))
        return true;
    g_autoptr(GArray) rows =
        store_find_addresses(store, arena, (store_address_query){.address = location}, error);
    if (!rows || rows->len == 0)
        return rows;
    store_document_query query = {.record = g_array_index(rows, stored_address, 0).record};
    if (!stored_description_find(store, arena, query, &found->stored, error))
        return false;
    found->is_crawled = found->stored.dc;
    found->kept_out = found->stored.dc ? 0 : query.record;
    return true;
}

static bool find(store *store, const dc_record *dc, const document_key *key,
                 earlier_description *found, GError **error)
{
    *found = (earlier_description){0};
    if (!find_at_crawled_address(store, dc->arena, key->location, found, error))
        return false;
    if (found->is_crawled)
        return true;
    const stored_document *document = &found->stored.document;
    g_autoptr(GArray) addresses =
        find_described(store, dc, key, &found->stored, error)
            ? crawled_description_addresses(store, dc->arena, document->record, error)
            : NULL;
    if (!addresses || addresses->len == 0)
        return addresses;
    found->is_crawled = g_strcmp0(document->key.sha256, key->sha256) == 0;
    if (!found->is_crawled &&
        g_array_index(addresses, stored_address, 0).state == ADDRESS_PRESENT) {
        found->left_behind = document->record;
        found->stored = (stored_description){0};
    }
    return true;
}

typedef struct {
    const dc_record *dc;
    const document_key *key;
    earlier_description found;
} description_lookup;

static bool run_lookup(void *context, store *store, GError **error)
{
    description_lookup *self = context;
    return find(store, self->dc, self->key, &self->found, error);
}

static bool is_same_work(const earlier_description *earlier, const dc_record *dc,
                         const document_key *key)
{
    const stored_description *stored = &earlier->stored;
    return stored->dc &&
           (earlier->is_crawled || g_strcmp0(stored->document.key.sha256, key->sha256) == 0 ||
            descriptions_share_title(stored->dc, dc));
}

static bool is_corrected(const stored_description *earlier)
{
    return earlier->document.key.draft;
}

static bool keeps_values(const earlier_description *earlier)
{
    return earlier->is_crawled || is_corrected(&earlier->stored);
}

static dc_record *updated(const earlier_description *earlier, dc_record *fresh,
                          const document_key *key)
{
    return is_same_work(earlier, fresh, key)
               ? description_update(earlier->stored.dc, keeps_values(earlier), fresh)
               : fresh;
}

dc_record *document_store_recall(db_address address, dc_record *fresh, const document_key *key,
                                 GError **error)
{
    description_lookup lookup = {.dc = fresh, .key = key};
    return stored_descriptions_look(address, run_lookup, &lookup, error)
               ? updated(&lookup.found, fresh, key)
               : NULL;
}

static bool must_keep(const stored_description *earlier)
{
    return earlier->dc &&
           (is_corrected(earlier) || description_identifier(earlier->dc, "urn:nbn:"));
}

/* The stored description is looked at again, since someone may have corrected it meanwhile. */
bool document_store_save(db_address address, dc_record *fresh, const dc_record *with_urns,
                         const document_key *key, const char *text, GError **error)
{
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, error);
    earlier_description earlier;
    if (!store || !find(store, fresh, key, &earlier, error))
        return false;
    const stored_document *document = &earlier.stored.document;
    stored_description saved = {{.key = *key}, updated(&earlier, fresh, key)};
    description_keep_urns(saved.dc, with_urns);
    if (!is_same_work(&earlier, fresh, key) && must_keep(&earlier.stored)) {
        earlier.left_behind = document->record;
    } else {
        saved.document.record = document->record;
        saved.document.id = keeps_values(&earlier) ? document->id : NULL;
    }
    bool keeps_text =
        !text && (earlier.is_crawled || g_strcmp0(document->key.sha256, key->sha256) == 0);
    return (!earlier.left_behind || store_forget_location(store, earlier.left_behind, error)) &&
           (!earlier.kept_out || store_delete_addresses(store, earlier.kept_out, error)) &&
           (earlier.is_crawled || store_outdate_addresses(store, saved.document.record, error)) &&
           crawled_description_save(store, &saved, !keeps_values(&earlier), error) &&
           (keeps_text || store_put_text(store, &(store_item_key){.record = saved.document.record},
                                         text, error)) &&
           store_commit(store, error) && store_finish(store, error);
}

static bool remove_location(store *store, arena *arena, gint64 record, GError **error)
{
    g_autoptr(GArray) addresses = crawled_description_addresses(store, arena, record, error);
    return addresses && (addresses->len > 0 ? store_forget_location(store, record, error)
                                            : store_delete_document(store, record, error));
}

bool document_store_remove(db_address address, const char *location, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, error);
    stored_description found;
    return store &&
           find_by_key(store, scratch, &(document_key){.location = location}, &found, error) &&
           (!found.dc || remove_location(store, scratch, found.document.record, error)) &&
           store_commit(store, error) && store_finish(store, error);
}

void document_store_prepare(db_address address)
{
    g_autoptr(GError) absence = NULL;
    if (store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, NULL, NULL, &absence) ||
        absence->code != ERROR_GONE)
        return;
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, NULL);
    if (store && store_commit(store, NULL))
        store_finish(store, NULL);
}

typedef struct {
    arena *arena;
    GArray *documents;
} document_list;

static bool list_documents(void *context, store *store, GError **error)
{
    document_list *self = context;
    self->documents = store_list_documents(store, self->arena, error);
    return self->documents;
}

GArray *document_store_list(db_address address, arena *arena, GError **error)
{
    document_list list = {arena, NULL};
    store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, list_documents, &list, error);
    return list.documents;
}
