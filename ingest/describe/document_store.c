#include "ingest/describe/document_store.h"

#include "base/error.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "ingest/describe/description_values.h"
#include "records/dc/qualified_writer.h"
#include "records/formats/formats.h"

#include <string.h>

typedef struct {
    gint64 record; /* It is 0 if there is no such description. */
    dc_record *dc;
    bool is_corrected;
    bool has_same_bytes; /* It describes a document with the checksum that was asked for. */
} stored_description;

static bool read_description(store *store, gint64 number, dc_record *dc, GError **error)
{
    g_autoptr(GBytes) bytes = store_read_bytes(store, number, error);
    g_autoptr(xmlDoc) tree = bytes ? xml_parse(XML_KIND_OWN, g_bytes_get_data(bytes, NULL),
                                               g_bytes_get_size(bytes), NULL, NULL)
                                   : NULL;
    if (tree)
        rdf_add(dc, xmlDocGetRootElement(tree), "", NULL);
    return bytes;
}

/* A document with the same bytes in another location is a copy, and gets a description of its own.
 * But if the other location is a file that is no longer there, the document has only moved. */
static bool is_copy(const char *stored_location, const char *location)
{
    return stored_location && location && !g_str_equal(stored_location, location) &&
           (*stored_location != '/' || g_file_test(stored_location, G_FILE_TEST_EXISTS));
}

static bool find(store *store, arena *arena, const document_key *key, stored_description *found,
                 GError **error)
{
    *found = (stored_description){0};
    g_autoptr(GArray) candidates = store_find_documents(store, arena, key, error);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const stored_document *each = &g_array_index(candidates, stored_document, i);
        if (is_copy(each->key.location, key->location))
            continue;
        *found = (stored_description){each->record, dc_new(arena), each->key.draft != NULL,
                                      g_strcmp0(each->key.sha256, key->sha256) == 0};
        return read_description(store, each->record, found->dc, error);
    }
    return candidates;
}

typedef struct {
    arena *arena;
    const document_key *key;
    stored_description *found;
} description_lookup;

static bool run_lookup(void *context, store *store, GError **error)
{
    const description_lookup *self = context;
    return find(store, self->arena, self->key, self->found, error);
}

/* A store that is not there yet holds nothing. One that cannot be read is an error, since it may
 * hold URNs and corrections that must not be overwritten. */
static bool look_up(db_address address, arena *arena, const document_key *key,
                    stored_description *found, GError **error)
{
    *found = (stored_description){0};
    g_autoptr(GError) fault = NULL;
    if (store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, run_lookup,
                   &(description_lookup){arena, key, found}, &fault) ||
        fault->code == ERROR_GONE)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&fault), "%s: ", store_label(address.url));
    return false;
}

static bool is_same_work(const stored_description *earlier, const dc_record *dc)
{
    return earlier->record &&
           (earlier->has_same_bytes || descriptions_share_title(earlier->dc, dc));
}

dc_record *document_store_find(db_address address, arena *arena, const document_key *key,
                               GError **error)
{
    stored_description found;
    return look_up(address, arena, key, &found, error) ? found.dc : NULL;
}

dc_record *document_store_recall(db_address address, dc_record *fresh, const document_key *key,
                                 GError **error)
{
    stored_description earlier;
    if (!look_up(address, fresh->arena, key, &earlier, error))
        return NULL;
    return is_same_work(&earlier, fresh)
               ? description_update(earlier.dc, earlier.is_corrected, fresh)
               : fresh;
}

static record *record_of(const dc_record *dc, GError **error)
{
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    g_autoptr(GString) xml = g_string_new(NULL);
    descriptions_write((dc_record *[]){description_check(dc_without_guesses(dc, false), faults)}, 1,
                       "dc", false, xml);
    g_autoptr(GBytes) bytes =
        g_bytes_new(xml->str + strlen(XML_DECLARATION), xml->len - strlen(XML_DECLARATION) - 1);
    return record_read(&(record_original){.format = &format_dc, .bytes = bytes}, error);
}

/* What a person saves from the form always replaces the description that it was made from. */
static bool must_keep(const stored_description *earlier, const dc_record *dc,
                      const document_key *key)
{
    return earlier->record && !key->draft && !is_same_work(earlier, dc) &&
           (earlier->is_corrected || description_identifier(earlier->dc, "urn:nbn:"));
}

bool document_store_save(db_address address, const dc_record *dc, const document_key *key,
                         GError **error)
{
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, error);
    stored_description earlier;
    if (!store || !find(store, dc->arena, key, &earlier, error))
        return false;
    bool keeps_earlier = must_keep(&earlier, dc, key);
    if (keeps_earlier && !store_forget_location(store, earlier.record, error))
        return false;
    g_autoptr(record) made = record_of(dc, error);
    return made &&
           store_put_document(store, keeps_earlier ? 0 : earlier.record, made, key, error) &&
           store_commit(store, error) && store_finish(store, error);
}

bool document_store_remove(db_address address, const char *location, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, error);
    stored_description found;
    return store && find(store, scratch, &(document_key){.location = location}, &found, error) &&
           (!found.record || store_delete_document(store, found.record, error)) &&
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
