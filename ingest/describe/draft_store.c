#include "ingest/describe/draft_store.h"

#include "ingest/describe/crawled_description.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "records/dc/qualified_terms.h"

static bool find_by_key(store *store, arena *arena, document_key key, stored_description *found,
                        GError **error)
{
    g_autoptr(GArray) all = store_find_documents(store, arena, &key, error);
    return all && (all->len == 0 ||
                   stored_description_read(store, arena, &g_array_index(all, stored_document, 0),
                                           found, error));
}

static bool find_by_urn(store *store, const dc_record *dc, stored_description *found,
                        GError **error)
{
    g_autoptr(GArray) all = stored_descriptions_with_urns(store, dc, error);
    if (all && all->len > 0)
        *found = g_array_index(all, stored_description, 0);
    return all;
}

static const char *checksum_of(const dc_record *dc)
{
    const char *sum = description_identifier(dc, "sha256:");
    return sum ? arena_take(dc->arena, g_ascii_strdown(sum, -1)) : NULL;
}

typedef struct {
    arena *arena;
    const char *id;
    const extraction *document;
    stored_description *found;
} draft_lookup;

static bool look_for_id(void *context, store *store, GError **error)
{
    const draft_lookup *self = context;
    return stored_description_find(store, self->arena, (store_document_query){.id = self->id},
                                   self->found, error);
}

bool draft_store_find(db_address address, arena *arena, const char *id, stored_description *found,
                      GError **error)
{
    *found = (stored_description){0};
    return stored_descriptions_look(address, look_for_id, &(draft_lookup){arena, id, NULL, found},
                                    error);
}

static bool look_for_upload(void *context, store *store, GError **error)
{
    const draft_lookup *self = context;
    const dc_record *dc = self->document->dc;
    stored_description *found = self->found;
    if (!stored_description_find_equal(store, dc, found, error) ||
        (!found->dc &&
         !find_by_key(store, self->arena, (document_key){.sha256 = checksum_of(dc)}, found, error)))
        return false;
    if (found->dc)
        return true;
    stored_description earlier = {0};
    document_key stated = {.sha256 = self->document->stated_checksum};
    if (!store_check_format(store, error) || !find_by_urn(store, dc, &earlier, error) ||
        (!earlier.dc && !find_by_key(store, self->arena, stated, &earlier, error)))
        return false;
    if (earlier.dc && descriptions_share_title(earlier.dc, dc))
        *found = earlier;
    return true;
}

bool draft_store_find_upload(db_address address, const extraction *document,
                             stored_description *found, GError **error)
{
    *found = (stored_description){0};
    return stored_descriptions_look(address, look_for_upload,
                                    &(draft_lookup){document->dc->arena, NULL, document, found},
                                    error);
}

static document_key key_of(const description_draft *draft)
{
    return (document_key){.sha256 = checksum_of(draft->dc),
                          .draft = draft_digest(draft, 1U << DC_TITLE)};
}

static void detach(description_draft *draft, const dc_record *other)
{
    const dc_record *own = other ? description_lacking(other, draft->dc) : draft->dc;
    draft->dc->values[DC_IDENTIFIER] = own->values[DC_IDENTIFIER];
    draft->dc->last[DC_IDENTIFIER] = own->last[DC_IDENTIFIER];
    *draft = (description_draft){draft->dc, draft->key, 0, "", ""};
}

/* Finds the draft's record, or for one that has none, a record of the same work. */
static bool find_record(store *store, description_draft *draft, bool as_new,
                        stored_description *found, GError **error)
{
    arena *arena = draft->dc->arena;
    if (draft->record &&
        !stored_description_find(store, arena, (store_document_query){.record = draft->record},
                                 found, error))
        return false;
    if (draft->record && !as_new)
        return true;
    detach(draft, found->dc);
    return stored_description_find_equal(store, draft->dc, found, error) &&
           (found->dc || find_by_urn(store, draft->dc, found, error)) &&
           (found->dc || find_by_key(store, arena, key_of(draft), found, error));
}

static draft_outcome compare(const description_draft *draft, const dc_record *stored)
{
    if (!stored)
        return draft->record ? DRAFT_LOST_RECORD : DRAFT_SAVED;
    const char *version = description_version(stored);
    if (g_str_equal(version, draft->version) ||
        g_str_equal(version, description_version(draft->dc)))
        return DRAFT_SAVED;
    return draft->record ? DRAFT_IS_STALE : DRAFT_IS_DUPLICATE;
}

/* Only the URNs that the record would gain count. Copies of one document share theirs. */
static bool check_new_urns(store *store, const dc_record *dc, draft_result *result, GError **error)
{
    const stored_description own = result->stored;
    g_autoptr(GArray) others =
        stored_descriptions_with_urns(store, description_lacking(own.dc, dc), error);
    for (guint i = 0; others && i < others->len; i++) {
        const stored_description *each = &g_array_index(others, stored_description, i);
        if (each->document.record != own.document.record &&
            !description_has_checksum(each->dc, checksum_of(dc)))
            *result = (draft_result){DRAFT_HAS_OTHERS_URN, *each, NULL};
    }
    return others;
}

/* A record keeps its id, so that links to it outlast changes of its identifiers. */
static const char *id_for(const dc_record *checked, const stored_document *earlier)
{
    if (earlier->id)
        return earlier->id;
    return checked->values[DC_IDENTIFIER] ? dc_first(checked, DC_IDENTIFIER)
                                          : arena_take(checked->arena, g_uuid_string_random());
}

static bool put(store *store, description_draft *draft, draft_result *result, GError **error)
{
    stored_description *stored = &result->stored;
    const char *first_draft = stored->document.key.draft;
    result->kept_urn = stored->dc ? description_keep_urns(draft->dc, stored->dc) : NULL;
    stored->dc = description_check(dc_without_guesses(draft->dc, false), NULL);
    stored->document.id = id_for(stored->dc, &stored->document);
    const char *location = stored->document.key.location;
    stored->document.key = key_of(draft);
    stored->document.key.location = location;
    if (first_draft)
        stored->document.key.draft = first_draft;
    if (!crawled_description_save(store, stored, false, error) || !store_commit(store, error))
        return false;
    draft_attach(draft, stored);
    return store_finish(store, error);
}

/* The store has one writer at a time, so nothing changes between the comparison and the commit. */
bool draft_store_save(db_address address, description_draft *draft, bool as_new,
                      draft_result *result, GError **error)
{
    *result = (draft_result){0};
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, error);
    if (!store || !find_record(store, draft, as_new, &result->stored, error))
        return false;
    result->outcome = compare(draft, result->stored.dc);
    if (result->outcome == DRAFT_SAVED && result->stored.dc &&
        !check_new_urns(store, draft->dc, result, error))
        return false;
    return result->outcome != DRAFT_SAVED || put(store, draft, result, error);
}
