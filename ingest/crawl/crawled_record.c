#include "ingest/crawl/crawled_record.h"

#include "base/text/text.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "records/dc/web_original.h"

const char *crawled_record_join_subjects(arena *arena, const char *const *subjects)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const char *const *each = subjects; each && *each; each++) {
        const char *subject = text_tidy(arena, *each, NULL);
        g_string_append_printf(lines, "%s%s", lines->len && *subject ? "\n" : "", subject);
    }
    return arena_strdup(arena, lines->str);
}

bool crawled_record_read(store *store, arena *arena, gint64 number, crawled_record *record,
                         GError **error)
{
    *record = (crawled_record){.number = number};
    return !number ||
           stored_description_find(store, arena, (store_document_query){.record = number},
                                   &record->stored, error);
}

bool crawled_record_is_curated(const crawled_record *record, const char *stated_urns)
{
    const dc_record *dc = record->stored.dc;
    for (const dc_value *each = dc ? dc->values[DC_IDENTIFIER] : NULL; each; each = each->next)
        if (description_is_urn(each) && !text_is_one_of(each->text, stated_urns))
            return true;
    return record->stored.document.key.draft || record->stored.document.key.location;
}

static bool put_text(store *store, gint64 number, const char *text, GError **error)
{
    return store_put_text(store, &(store_item_key){.record = number}, text, error);
}

/* The id comes from the first address, so a record that is made again gets its name back. It is not
 * the address itself, which the document may leave. */
static const char *find_free_id(store *store, arena *arena, const char *address, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, address, -1);
    const char *id = arena_printf(arena, CRAWLED_ID_PREFIX "%.20s", digest);
    stored_document taken;
    for (int count = 2;
         store_find_document(store, arena, (store_document_query){.id = id}, &taken, error);
         count++) {
        if (!taken.record)
            return id;
        id = arena_printf(arena, CRAWLED_ID_PREFIX "%.20s-%d", digest, count);
    }
    return NULL;
}

bool crawled_record_create(store *store, dc_record *dc, const char *text, stored_address *address,
                           GError **error)
{
    stored_description made = {{.id = find_free_id(store, dc->arena, address->address, error)}, dc};
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(stored_address));
    g_array_append_vals(addresses, address, 1);
    if (!made.document.id || !crawled_description_put(store, &made, addresses, true, error))
        return false;
    address->record = made.document.record;
    return put_text(store, address->record, text, error);
}

bool crawled_record_follow(store *store, crawled_record *record, const dc_record *fresh,
                           const char *text, GError **error)
{
    stored_description *stored = &record->stored;
    bool is_corrected = stored->document.key.draft;
    stored->dc = description_update(stored->dc, is_corrected, fresh);
    stored->document.key.sha256 = description_identifier(fresh, "sha256:");
    return store_outdate_addresses(store, record->number, error) &&
           crawled_description_save(store, stored, !is_corrected, error) &&
           put_text(store, record->number, text, error);
}

bool crawled_record_refresh(store *store, arena *arena, gint64 number, GError **error)
{
    crawled_record record;
    if (!crawled_record_read(store, arena, number, &record, error))
        return false;
    if (!record.stored.dc)
        return true;
    g_autoptr(GArray) addresses =
        store_find_addresses(store, arena, (store_address_query){.record = number}, error);
    if (!addresses)
        return false;
    const stored_address *first = addresses->len ? (stored_address *)addresses->data : NULL;
    if (first && first->state != ADDRESS_WITHDRAWN)
        return crawled_description_put(store, &record.stored, addresses, false, error);
    if (!crawled_record_is_curated(&record, first ? first->content.urns : ""))
        return store_delete_document(store, number, error) &&
               store_delete_addresses(store, number, error);
    return crawled_description_put(store, &record.stored, addresses, false, error) &&
           (!first || put_text(store, number, NULL, error));
}

bool crawled_record_merge(store *store, gint64 from, gint64 to, GError **error)
{
    return store_outdate_addresses(store, from, error) &&
           store_move_addresses(store, from, to, false, error) &&
           store_delete_document(store, from, error);
}

/* The new record starts with the note of the old, which says what values to take away. */
bool crawled_record_divide(store *store, const crawled_record *record, const char *address,
                           GError **error)
{
    arena *arena = record->stored.dc->arena;
    const char *note = store_read_crawl_note(store, arena, record->number, error);
    g_autofree char *text = note ? store_read_text(store, record->number, error) : NULL;
    stored_document made = {
        .id = text ? find_free_id(store, arena, arena_printf(arena, "%s ", address), error) : NULL};
    return made.id &&
           stored_description_put(store, description_without_urns(record->stored.dc), &made,
                                  error) &&
           store_put_crawl_note(store, made.record, note, error) &&
           put_text(store, made.record, text, error) &&
           store_move_addresses(store, record->number, made.record, true, error) &&
           crawled_record_refresh(store, arena, made.record, error);
}
