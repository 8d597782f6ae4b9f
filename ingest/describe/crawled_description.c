#include "ingest/describe/crawled_description.h"

#include "base/text/text.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "ingest/describe/description_values.h"
#include "records/dc/web_original.h"

#include <jansson.h>

/* What crawls have put into a description, which tells that from what a person has. The store keeps
 * it as the record's crawl note. */
typedef struct {
    json_t *addresses; /* An object, whose keys are the addresses. */
    json_t *subjects; /* Each subject of its sites is true, unless the description had it anyway. */
} crawl_note;

GArray *crawled_description_addresses(store *store, arena *arena, gint64 record, GError **error)
{
    return record && store_check_format(store, NULL)
               ? store_find_addresses(store, arena, (store_address_query){.record = record}, error)
               : g_array_new(false, false, sizeof(stored_address));
}

void crawled_description_add_checksums(dc_record *dc, const address_content *content)
{
    arena *arena = dc->arena;
    description_add(dc, "extent", arena_printf(arena, "%" G_GINT64_FORMAT " bytes", content->size),
                    NULL, NULL);
    description_add(dc, "identifier", arena_printf(arena, "md5:%s", content->md5), NULL, NULL);
    description_add(dc, "identifier", arena_printf(arena, "sha256:%s", content->sha256), NULL,
                    NULL);
}

static const stored_address *address_at(const GArray *addresses, guint index)
{
    return &g_array_index(addresses, stored_address, index);
}

/* While a document is at any address, those that it has left are not listed. */
static guint count_listed(const GArray *addresses)
{
    guint count = 0;
    while (count < addresses->len &&
           address_at(addresses, count)->state == address_at(addresses, 0)->state)
        count++;
    return count;
}

static void add_addresses(dc_record *dc, const GArray *addresses, json_t *noted)
{
    guint listed = count_listed(addresses);
    gint64 since = 0;
    for (guint i = 0; i < listed; i++)
        since = MAX(since, address_at(addresses, i)->since);
    for (guint i = 0; i < listed; i++) {
        const stored_address *each = address_at(addresses, i);
        const char *address = text_tidy(dc->arena, each->address, NULL);
        json_object_set_new(noted, address, json_true());
        if (each->state == ADDRESS_GONE)
            dc_add_value(dc, DC_RIGHTS, web_original_gone_statement(dc->arena, address, since));
        else
            dc_add(dc, DC_IDENTIFIER, address, NULL);
    }
}

static void list_subjects(const GArray *addresses, json_t *subjects)
{
    for (guint i = 0, listed = count_listed(addresses); i < listed; i++) {
        g_auto(GStrv) lines = g_strsplit(address_at(addresses, i)->subjects, "\n", -1);
        for (char **line = lines; *line; line++)
            json_object_set_new(subjects, *line, json_true());
    }
}

/* A subject that the note has is not added again, since a person may have removed it. */
static void add_subjects(dc_record *dc, const crawl_note *before, json_t *subjects)
{
    const char *subject;
    json_t *unused;
    json_object_foreach (subjects, subject, unused) {
        json_t *noted = json_object_get(before->subjects, subject);
        if (noted)
            json_object_set(subjects, subject, noted);
        else if (description_has_text(dc, DC_SUBJECT, subject))
            json_object_set_new(subjects, subject, json_false());
        else
            dc_add(dc, DC_SUBJECT, arena_strdup(dc->arena, subject), NULL);
    }
}

static bool is_among(const GArray *addresses, const char *address)
{
    for (guint i = 0; i < addresses->len; i++)
        if (g_str_equal(address_at(addresses, i)->address, address))
            return true;
    return false;
}

static bool is_superseded(dc_element element, const char *text, const GArray *addresses,
                          const crawl_note *before, const crawl_note *after)
{
    if (element == DC_IDENTIFIER)
        return json_object_get(before->addresses, text) || is_among(addresses, text);
    if (element == DC_SUBJECT)
        return json_is_true(json_object_get(before->subjects, text)) &&
               !json_object_get(after->subjects, text);
    return element == DC_RIGHTS && web_original_former_address(text);
}

/* The checksums stay while any listed copy has them, or a file that `describe` has read. */
static void follow_checksums(stored_description *stored, const GArray *addresses)
{
    const stored_address *source = NULL;
    for (guint i = 0, listed = count_listed(addresses); i < listed && !source; i++)
        if (description_has_checksum(stored->dc, address_at(addresses, i)->content.sha256))
            source = address_at(addresses, i);
    document_key *key = &stored->document.key;
    if (addresses->len == 0 ||
        (!source && key->location && description_has_checksum(stored->dc, key->sha256)))
        return;
    source = source ? source : address_at(addresses, 0);
    stored->dc = description_without_checksums(stored->dc);
    crawled_description_add_checksums(stored->dc, &source->content);
    key->sha256 = source->content.sha256;
}

static dc_record *compose(const dc_record *earlier, const GArray *addresses,
                          const crawl_note *before, const crawl_note *after)
{
    dc_record *dc = dc_new(earlier->arena);
    add_addresses(dc, addresses, after->addresses);
    list_subjects(addresses, after->subjects);
    FOR_EACH_VALUE (element, each, earlier)
        if (!is_superseded(element, each->text, addresses, before, after))
            dc_add_value(dc, element, *each);
    add_subjects(dc, before, after->subjects);
    return dc;
}

bool crawled_description_put(store *store, stored_description *stored, const GArray *addresses,
                             bool is_fresh, GError **error)
{
    stored_document *document = &stored->document;
    const char *text =
        document->record ? store_read_crawl_note(store, stored->dc->arena, document->record, error)
                         : "";
    if (!text || (!*text && addresses->len == 0))
        return text && stored_description_put(store, stored->dc, document, error);
    json_auto_t *earlier = json_loads(text, 0, NULL);
    json_auto_t *later = json_pack("{s:{}, s:{}}", "addresses", "subjects");
    crawl_note before = {json_object_get(earlier, "addresses"),
                         is_fresh ? NULL : json_object_get(earlier, "subjects")};
    crawl_note after = {json_object_get(later, "addresses"), json_object_get(later, "subjects")};
    stored->dc = compose(stored->dc, addresses, &before, &after);
    follow_checksums(stored, addresses);
    g_autofree char *note = json_dumps(later, JSON_COMPACT);
    return stored_description_put(store, stored->dc, document, error) &&
           (g_str_equal(note, text) || store_put_crawl_note(store, document->record, note, error));
}

bool crawled_description_save(store *store, stored_description *stored, bool is_fresh,
                              GError **error)
{
    g_autoptr(GArray) addresses =
        crawled_description_addresses(store, stored->dc->arena, stored->document.record, error);
    return addresses && crawled_description_put(store, stored, addresses, is_fresh, error);
}
