#include "ingest/describe/stored_description.h"

#include "base/error.h"
#include "base/xml/reader.h"
#include "cql/to_cql.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "records/dc/qualified_terms.h"
#include "records/dc/qualified_writer.h"
#include "records/formats/formats.h"
#include "store/searching.h"

#include <string.h>

bool stored_descriptions_look(db_address address, store_read_fn *read, void *context,
                              GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, read, context, &fault) ||
        fault->code == ERROR_GONE)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&fault), "%s: ", store_label(address.url));
    return false;
}

/* The text was tidied before it was stored, so its line breaks are meant. */
static void add_value(dc_record *dc, const xmlNode *node)
{
    dc_value value = {.text = xml_content(dc->arena, node),
                      .language = xml_property(dc->arena, node, "lang")};
    dc_element element = dc_term_find((const char *)node->name, &value.term);
    value.scheme = dc_scheme_find(element, xml_property(dc->arena, node, "type"));
    if (element != DC_COUNT)
        dc_add_value(dc, element, value);
}

bool stored_description_read(store *store, arena *arena, const stored_document *document,
                             stored_description *found, GError **error)
{
    *found = (stored_description){*document, dc_new(arena)};
    g_autoptr(GBytes) bytes = store_read_bytes(store, document->record, error);
    g_autoptr(xmlDoc) tree = bytes ? xml_parse(XML_KIND_OWN, g_bytes_get_data(bytes, NULL),
                                               g_bytes_get_size(bytes), NULL, NULL)
                                   : NULL;
    for (xmlNode *each = xmlFirstElementChild(xmlDocGetRootElement(tree)); each;
         each = xmlNextElementSibling(each))
        add_value(found->dc, each);
    return bytes;
}

bool stored_description_find(store *store, arena *arena, store_document_query query,
                             stored_description *found, GError **error)
{
    *found = (stored_description){0};
    stored_document document;
    return store_find_document(store, arena, query, &document, error) &&
           (!document.record || stored_description_read(store, arena, &document, found, error));
}

static record *record_of(const dc_record *dc, GError **error)
{
    g_autoptr(GString) xml = g_string_new(NULL);
    descriptions_write((dc_record *[]){description_check(dc_without_guesses(dc, false), NULL)}, 1,
                       "dc", false, xml);
    g_autoptr(GBytes) bytes =
        g_bytes_new(xml->str + strlen(XML_DECLARATION), xml->len - strlen(XML_DECLARATION) - 1);
    return record_read(&(record_original){.format = &format_dc, .bytes = bytes}, error);
}

bool stored_description_find_equal(store *store, const dc_record *dc, stored_description *found,
                                   GError **error)
{
    g_autoptr(record) made = record_of(dc, error);
    return made && stored_description_find(store, dc->arena,
                                           (store_document_query){.digest = store_digest(made)},
                                           found, error);
}

/* A URN that no query can hold has no hits. */
static GArray *search_for_urn(store *store, arena *arena, const char *urn, GError **error)
{
    static const cql_options options = {.max_clauses = 1, .max_nesting = 1};
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        cql_parse_again(cql_clause(arena, "dc.identifier", urn), &options, &problem);
    const condition *test = query ? condition_of(arena, query, WHOLE_RECORDS, &problem) : NULL;
    return test ? store_search(store, KIND_BIBLIOGRAPHIC, test, NULL, error)
                : g_array_new(false, false, sizeof(gint64));
}

static bool add_holders_of_urn(store *store, const dc_record *dc, const char *urn, GArray *sharing,
                               GError **error)
{
    g_autoptr(GArray) hits = search_for_urn(store, dc->arena, urn, error);
    for (guint i = 0; hits && i < hits->len; i++) {
        stored_description each;
        store_document_query query = {.record = g_array_index(hits, gint64, i)};
        if (!stored_description_find(store, dc->arena, query, &each, error))
            return false;
        if (each.dc && descriptions_share_urn(each.dc, dc))
            g_array_append_val(sharing, each);
    }
    return hits;
}

GArray *stored_descriptions_with_urns(store *store, const dc_record *dc, GError **error)
{
    g_autoptr(GArray) sharing = g_array_new(false, false, sizeof(stored_description));
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each; each = each->next)
        if (description_is_urn(each) && !add_holders_of_urn(store, dc, each->text, sharing, error))
            return NULL;
    return g_steal_pointer(&sharing);
}

bool stored_description_put(store *store, const dc_record *dc, stored_document *document,
                            GError **error)
{
    g_autoptr(record) made = record_of(dc, error);
    if (made && document->id)
        made->original.source_id = g_ref_string_new(document->id);
    return made && store_put_document(store, &document->record, made, &document->key, error);
}
