#include "ingest/harvest/repository.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "ingest/harvest/format_check.h"
#include "ingest/harvest/format_sample.h"
#include "records/files/record_file.h"
#include "records/formats/formats.h"
#include "store/harvesting.h"

#include <string.h>

typedef struct {
    origin origin;
    xml_fetcher *fetcher;
    const char *format;
    bool has_seconds; /* Its datestamps have a time, and not only a day. */
} repository;

/* Gives the reply's top element, which in OAI-PMH 1 is named after the verb. The caller frees
 * `*document`, even after a failure. */
static xmlNode *ask(repository *self, const char *query, xmlDoc **document, unsigned *repairs,
                    GError **error)
{
    *document = xml_fetcher_get(self->fetcher, query, repairs, error);
    xmlNode *top = *document ? xmlDocGetRootElement(*document) : NULL;
    if (!top || xml_is_named(top, "OAI-PMH") ||
        text_after(xml_namespace(top), "http://www.openarchives.org/OAI/1."))
        return top;
    xml_fetcher_refuse(self->fetcher, *document, "OAI-PMH, RSS or Atom", error);
    return NULL;
}

static bool identify(repository *self, GError **error)
{
    g_autoptr(xmlDoc) document = NULL;
    const xmlNode *top = ask(self, "verb=Identify", &document, &(unsigned){0}, error);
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

static void read_metadata(const repository *self, arena *arena, xmlNode *metadata,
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
                g_string_append_printf(steps, "%s%s", steps->len > 0 ? " " : "",
                                       provenance_origin_step(arena, NULL, identifier));
        }
    }
    return steps->len > 0 ? arena_strdup(arena, steps->str) : NULL;
}

static harvested_record read_record(const repository *self, arena *arena, xmlNode *element)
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

static const char *write_request(const repository *self, arena *arena, const harvest_position *at)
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

static void read_list(const repository *self, xmlNode *list, harvest_page *page)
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
    repository *self = (repository *)origin;
    g_autoptr(xmlDoc) document = NULL;
    xmlNode *top =
        ask(self, write_request(self, page->arena, at), &document, &page->repairs, error);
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

/* ---- Choosing the format ---- */

#define PLAIN_FORMAT "oai_dc"

typedef struct {
    bool is_known;    /* The repository has named a format. */
    const char *marc; /* The prefix of its fullest MARC; or NULL. */
    bool has_dc;
    bool has_stored; /* It has named the format that the store's records are in. */
} offered_formats;

/* Gives 0 unless the format is MARC. Of several with one namespace, a usual prefix such as marc21
 * ranks higher, since the others may be extracts. */
static size_t rank_marc(const char *namespace, const char *prefix)
{
    static const char *const preferred[] = {"loc.gov/MARC21/slim", "marcxchange", "oai_marc"};
    for (size_t i = 0; namespace && prefix && i < G_N_ELEMENTS(preferred); i++)
        if (strcasestr(namespace, preferred[i]))
            return 2 * (G_N_ELEMENTS(preferred) - i) +
                   text_is_one_of(prefix, "marc21 marcxml marc21-xml marc");
    return 0;
}

static bool list_formats(repository *self, const char *stored, offered_formats *offered,
                         GError **error)
{
    g_autoptr(xmlDoc) document = NULL;
    g_autoptr(GError) fault = NULL;
    const xmlNode *top = ask(self, "verb=ListMetadataFormats", &document, &(unsigned){0}, &fault);
    xmlNode *list = xml_child(top, "ListMetadataFormats");
    arena *arena = self->fetcher->options.arena;
    *offered = (offered_formats){0};
    size_t best = 0;
    for (xmlNode *each = xmlFirstElementChild(list); each; each = xmlNextElementSibling(each)) {
        const char *prefix = xml_child_text(arena, each, "metadataPrefix");
        size_t rank = rank_marc(xml_child_text(arena, each, "metadataNamespace"), prefix);
        offered->marc = rank > best ? prefix : offered->marc;
        offered->has_dc |= g_strcmp0(prefix, PLAIN_FORMAT) == 0;
        offered->has_stored |= stored && g_strcmp0(prefix, stored) == 0;
        offered->is_known |= prefix != NULL;
        best = MAX(best, rank);
    }
    /* A passing fault must not choose the format of a whole store. */
    long status = self->fetcher->status;
    if (top || (status > HTTP_OK && status < HTTP_TOO_MANY_REQUESTS))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* Reads the start of the list in that format. After a fault, the sample has what came before. */
static format_sample take_sample(repository *self, const char *format)
{
    format_sample sample = format_sample_new();
    self->format = format;
    for (harvest_position at = {0};
         at.part < self->origin.parts && format_sample_is_small(&sample);) {
        g_autoptr(harvest_page) page = harvest_page_new();
        if (!read_page(&self->origin, &at, page, NULL))
            break;
        format_sample_add(&sample, page);
        at.token = arena_strdup(self->fetcher->options.arena, page->token);
        at.part += !page->token;
    }
    return sample;
}

static const char *ranking(const repository *self, const char *better, const char *worse)
{
    return arena_printf(self->fetcher->options.arena, "%s %s", better, worse);
}

static bool is_remembered(const repository *self, const char *better, const char *worse)
{
    return g_strcmp0(self->fetcher->options.compared, ranking(self, better, worse)) == 0;
}

/* Gives `other` only if it has every record that `usual` has. If it lacks some, `usual` is
 * remembered as better than `rival`. After a fault nothing is, so the next harvest tries again. */
static const char *change_if_safe(repository *self, const char *usual, const char *other,
                                  const char *rival)
{
    self->format = usual;
    g_autoptr(GHashTable) wanted = format_list_readable(&self->origin);
    self->format = other;
    g_autoptr(GHashTable) listed =
        wanted && g_hash_table_size(wanted) > 0 ? format_list_readable(&self->origin) : NULL;
    size_t missing = listed ? format_count_missing(wanted, listed) : 0;
    if (listed && missing == 0)
        return other;
    self->origin.compared = listed ? ranking(self, usual, rival) : NULL;
    if (listed)
        log_line("%s: it is harvested as %s, since %s lacks %zu of its records",
                 self->fetcher->options.settings->label, usual, other, missing);
    return usual;
}

/* `usual` is kept unless `other` is clearly better. If either gives no record, nothing is
 * remembered, so that the next harvest compares them again. A store's records meanwhile stay in the
 * format that they are in. */
static const char *compare_formats(repository *self, const char *usual, const char *other,
                                   const char *stored)
{
    g_auto(format_sample) of_usual = take_sample(self, usual);
    g_auto(format_sample) of_other = take_sample(self, other);
    if (of_usual.readable == 0 || of_other.readable == 0)
        return stored ? stored : of_other.readable > 0 ? other : usual;
    bool changes = format_sample_is_better(&of_other, &of_usual);
    self->origin.compared = changes ? ranking(self, other, usual) : ranking(self, usual, other);
    if (changes && !stored && (of_usual.listed == 0 || of_other.listed == 0))
        return change_if_safe(self, usual, other, other);
    return changes ? other : usual;
}

/* `stored` is the format of the store's records, or NULL. */
static const char *best_offered(repository *self, offered_formats offered, const char *stored)
{
    const char *marc = offered.marc;
    if (marc && (!offered.has_dc || is_remembered(self, marc, PLAIN_FORMAT)))
        return marc;
    if (!marc || is_remembered(self, PLAIN_FORMAT, marc))
        return PLAIN_FORMAT;
    return g_strcmp0(stored, PLAIN_FORMAT) == 0 ? compare_formats(self, PLAIN_FORMAT, marc, stored)
                                                : compare_formats(self, marc, PLAIN_FORMAT, stored);
}

/* A list of formats may be wrong for a while, so the format itself is asked for. */
static bool is_withdrawn(repository *self, const char *format)
{
    g_autoptr(harvest_page) page = harvest_page_new();
    self->format = format;
    return !read_page(&self->origin, &(harvest_position){0}, page, NULL) && page->lacks_format;
}

static const char *choose_for_stored(repository *self, offered_formats offered, const char *stored)
{
    if (!offered.has_stored)
        return is_withdrawn(self, stored) ? best_offered(self, offered, NULL) : stored;
    const char *rival =
        offered.marc && !g_str_equal(offered.marc, stored) ? offered.marc : PLAIN_FORMAT;
    const char *best =
        is_remembered(self, stored, rival) ? stored : best_offered(self, offered, stored);
    return g_str_equal(best, stored) ? stored : change_if_safe(self, stored, best, rival);
}

/* Without a list of formats, it keeps the last run's. */
static bool choose_format(repository *self, GError **error)
{
    const origin_options *options = &self->fetcher->options;
    const char *last =
        options->selection && *options->selection
            ? arena_strndup(options->arena, options->selection, strcspn(options->selection, " "))
            : NULL;
    const char *stored = options->has_records ? last : NULL;
    offered_formats offered;
    if (!list_formats(self, stored, &offered, error))
        return false;
    if (!offered.is_known)
        self->format = last ? last : PLAIN_FORMAT;
    else if (stored)
        self->format = choose_for_stored(self, offered, stored);
    else
        self->format = best_offered(self, offered, NULL);
    if (stored && !g_str_equal(stored, self->format))
        log_line("%s: its records are harvested again as %s, in place of %s",
                 options->settings->label, self->format, stored);
    return true;
}

/* ---- Opening and closing ---- */

static void close_repository(origin *origin)
{
    xml_fetcher_free(((repository *)origin)->fetcher);
}

origin *repository_open(xml_fetcher *fetcher, GError **error)
{
    const harvest_settings *settings = fetcher->options.settings;
    arena *arena = fetcher->options.arena;
    repository *self = arena_array(arena, repository, 1);
    *self = (repository){.origin = {.base_url = xml_fetcher_public_url(fetcher),
                                    .parts = MAX(settings->set_count, 1),
                                    .read = read_page,
                                    .close = close_repository},
                         .fetcher = fetcher,
                         .format = settings->format};
    if (!identify(self, error) || (!self->format && !choose_format(self, error))) {
        xml_fetcher_free(fetcher);
        return NULL;
    }
    self->origin.selection = self->format;
    for (size_t i = 0; i < settings->set_count; i++)
        self->origin.selection =
            arena_printf(arena, "%s %s", self->origin.selection, settings->sets[i]);
    return &self->origin;
}
