#include "ingest/harvest/repository.h"

#include "base/error.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "ingest/harvest/format_choice.h"
#include "records/files/record_file.h"
#include "records/formats/formats.h"
#include "store/harvesting.h"

#include <string.h>

static bool identify(oai_client *self, GError **error)
{
    g_autoptr(xmlDoc) document = NULL;
    const xmlNode *top = oai_client_ask(self, "verb=Identify", &document, &(unsigned){0}, error);
    arena *arena = self->fetcher->options.arena;
    const xmlNode *about = xml_child(top, "Identify");
    bool keeps_deletions =
        g_strcmp0(xml_child_text(arena, about, "deletedRecord"), "persistent") == 0;
    self->origin.deletions = keeps_deletions ? DELETIONS_REPORTED : DELETIONS_NOT_REPORTED;
    self->has_seconds =
        g_strcmp0(xml_child_text(arena, about, "granularity"), "YYYY-MM-DDThh:mm:ssZ") == 0;
    return top;
}

/* ---- Reading a page ---- */

/* Gives the header's sets. A character that OAI-PMH does not allow in their names becomes an
 * underscore. */
static const char *read_sets(arena *arena, xmlNode *header)
{
    g_autoptr(GString) sets = g_string_new(NULL);
    for (xmlNode *each = xmlFirstElementChild(header); each; each = xmlNextElementSibling(each)) {
        char *spec = xml_is_named(each, "setSpec") ? g_strstrip(xml_content(arena, each)) : NULL;
        if (!spec || !*spec || strlen(spec) > STORE_LONGEST_SET)
            continue;
        for (char *c = spec; *c; c++) {
            bool is_legal = *c == ':' ? c > spec && c[-1] != ':' && c[1]
                                      : g_ascii_isalnum(*c) || strchr("-_.!~*'()", *c);
            *c = is_legal ? *c : '_';
        }
        g_string_append_printf(sets, "%s ", spec);
    }
    return arena_strdup(arena, sets->str);
}

static void read_metadata(const oai_client *self, arena *arena, xmlNode *metadata,
                          harvested_record *given)
{
    xmlNode *found = NULL;
    const record_format *format = metadata ? format_find(metadata, &found) : NULL;
    g_autoptr(GError) fault = NULL;
    if (!format) {
        given->fault = xmlFirstElementChild(metadata)
                           ? "it is XML of a kind that srugate does not read"
                           : "it has no metadata";
        return;
    }
    given->namespace = arena_strdup(arena, xml_namespace(found));
    given->record = record_from_element(format, found, &fault);
    given->fault = fault ? arena_strdup(arena, fault->message) : NULL;
    size_t most = self->fetcher->options.max_record;
    if (given->record && g_bytes_get_size(given->record->original.bytes) > most) {
        g_clear_pointer(&given->record, record_free);
        given->fault = arena_printf(arena, RECORD_TOO_LONG, most);
    }
}

static const char *read_instruction(arena *arena, const xmlNode *record)
{
    for (const xmlNode *each = record->children; each; each = each->next)
        if (each->type == XML_PI_NODE && each->content &&
            xmlStrEqual(each->name, BAD_CAST PROVENANCE_INSTRUCTION))
            return text_squeeze(arena, (const char *)each->content);
    return NULL;
}

/* Each originDescription holds the one before it. */
static const char *read_earlier_steps(arena *arena, xmlNode *record)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    for (xmlNode *about = xml_child(record, "about"); about; about = xmlNextElementSibling(about)) {
        const xmlNode *description = xml_child(about, "provenance");
        while ((description = xml_child(description, "originDescription"))) {
            const char *identifier = xml_child_text(arena, description, "identifier");
            if (identifier)
                text_append_item(steps, " ", provenance_origin_step(arena, NULL, identifier));
        }
    }
    return steps->len > 0 ? arena_strdup(arena, steps->str) : NULL;
}

static harvested_record read_record(const oai_client *self, arena *arena, xmlNode *element)
{
    xmlNode *header = xml_child(element, "header");
    const char *datestamp = xml_child_text(arena, header, "datestamp");
    gint64 timestamp = timestamp_read_loosely(datestamp);
    harvested_record given = {
        .identifier = xml_child_text(arena, header, "identifier"),
        .datestamp =
            timestamp > 0 ? timestamp_write(arena, timestamp, !strpbrk(datestamp, "T ")) : NULL,
        .sets = read_sets(arena, header),
        .provenance = read_instruction(arena, element),
        .is_deleted =
            g_strcmp0(xml_property(arena, header ? header : element, "status"), "deleted") == 0};
    given.earlier = given.provenance ? NULL : read_earlier_steps(arena, element);
    if (!given.is_deleted)
        read_metadata(self, arena, xml_child(element, "metadata"), &given);
    return given;
}

static const char *write_request(const oai_client *self, arena *arena, const harvest_position *at)
{
    const harvest_settings *settings = self->fetcher->options.settings;
    GString *query = g_string_new("verb=ListRecords&");
    g_string_append(query, at->token ? "resumptionToken=" : "metadataPrefix=");
    g_string_append_uri_escaped(query, at->token ? at->token : self->format, NULL, false);
    if (!at->token && settings->set_count > 0)
        g_string_append_uri_escaped(g_string_append(query, "&set="), settings->sets[at->part], NULL,
                                    false);
    /* It goes back by one second or one day, so that no change at the boundary is missed. */
    if (!at->token && at->since)
        g_string_append_uri_escaped(
            g_string_append(query, "&from="),
            timestamp_write(arena, at->since - (self->has_seconds ? 1 : SECONDS_IN_DAY),
                            !self->has_seconds),
            NULL, false);
    return arena_take(arena, g_string_free(query, false));
}

static void read_list(const oai_client *self, xmlNode *list, harvest_page *page)
{
    for (xmlNode *each = xmlFirstElementChild(list); each; each = xmlNextElementSibling(each)) {
        if (xml_is_named(each, "record")) {
            harvested_record given = read_record(self, page->arena, each);
            g_array_append_val(page->records, given);
        }
    }
    const xmlNode *token = xml_child(list, "resumptionToken");
    const char *size = token ? xml_property(page->arena, token, "completeListSize") : NULL;
    if (size)
        text_to_count(size, &page->announced);
    page->token = xml_child_text(page->arena, list, "resumptionToken");
}

static bool read_page(origin *origin, const harvest_position *at, harvest_page *page,
                      GError **error)
{
    oai_client *self = (oai_client *)origin;
    g_autoptr(xmlDoc) document = NULL;
    xmlNode *top = oai_client_ask(self, write_request(self, page->arena, at), &document,
                                  &page->repairs, error);
    if (!top)
        return false;
    page->was_retried = self->fetcher->has_retried;
    page->date = timestamp_read_loosely(xml_child_text(page->arena, top, "responseDate"));
    xmlNode *list = xml_child(top, "record")
                        ? top
                        : xml_child(top, xml_child(top, "GetRecord") ? "GetRecord" : "ListRecords");
    const xmlNode *problem = xml_child(top, "error");
    const char *code = problem ? xml_property(page->arena, problem, "code") : NULL;
    if (!problem) {
        read_list(self, list, page);
        return list || error_fail(error, "its reply has no list of records");
    }
    page->is_expired = g_strcmp0(code, "badResumptionToken") == 0;
    page->lacks_format = g_strcmp0(code, "cannotDisseminateFormat") == 0;
    page->is_cut = at->token;
    /* Some repositories state a granularity of seconds, but take only days. */
    if (g_strcmp0(code, "badArgument") == 0 && at->since && !at->token && self->has_seconds) {
        self->has_seconds = false;
        return read_page(origin, at, page, error);
    }
    return g_strcmp0(code, "noRecordsMatch") == 0 ||
           error_fail(error, "it answers %s: %s", code ? code : "with an error",
                      text_squeeze(page->arena, xml_content(page->arena, problem)));
}

/* ---- Opening and closing ---- */

static void close_repository(origin *origin)
{
    xml_fetcher_free(((oai_client *)origin)->fetcher);
}

origin *repository_open(xml_fetcher *fetcher, GError **error)
{
    const harvest_settings *settings = fetcher->options.settings;
    arena *arena = fetcher->options.arena;
    oai_client *self = arena_array(arena, oai_client, 1);
    *self = (oai_client){.origin = {.base_url = xml_fetcher_public_url(fetcher),
                                    .parts = MAX(settings->set_count, 1),
                                    .read = read_page,
                                    .close = close_repository},
                         .fetcher = fetcher,
                         .format = settings->format};
    if (!identify(self, error) || (!self->format && !format_choose(self, error))) {
        xml_fetcher_free(fetcher);
        return NULL;
    }
    self->origin.selection = self->format;
    for (size_t i = 0; i < settings->set_count; i++)
        self->origin.selection =
            arena_printf(arena, "%s %s", self->origin.selection, settings->sets[i]);
    return &self->origin;
}
