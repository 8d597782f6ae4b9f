#include "gateway/frontends/oai/reply.h"

#include "backends/store/backend.h"
#include "base/io/log.h"
#include "base/text/form.h"
#include "base/timestamp.h"
#include "store/harvesting.h"

#include <string.h>

#define OAI "http://www.openarchives.org/OAI/2.0/"

/* A page of large records ends early. */
enum { LARGEST_PAGE = 2 * 1024 * 1024 };

static bool write_identify(oai_reply *self, store *store, xml_writer *xml, GError **error)
{
    gint64 earliest;
    if (!store_earliest_datestamp(store, self->now, &earliest, error))
        return false;
    const config *config = self->config;
    xml_element(xml, "repositoryName", source_title(self->source));
    xml_element(xml, "baseURL", self->base_url);
    xml_element(xml, "protocolVersion", "2.0");
    xml_element(xml, "adminEmail",
                config->admin_email
                    ? config->admin_email
                    : arena_printf(self->arena, "postmaster@%s", config->repository_id));
    xml_element(xml, "earliestDatestamp", timestamp_write(self->arena, earliest, false));
    xml_element(xml, "deletedRecord", "persistent");
    xml_element(xml, "granularity", "YYYY-MM-DDThh:mm:ssZ");
    return true;
}

static bool write_sets(oai_reply *self, store *store, xml_writer *xml, GError **error)
{
    g_autoptr(GPtrArray) sets = store_list_sets(store, self->arena, error);
    for (guint i = 0; sets && i < sets->len; i++) {
        xml_open(xml, "set");
        xml_element(xml, "setSpec", sets->pdata[i]);
        xml_element(xml, "setName", sets->pdata[i]);
        xml_close(xml);
    }
    if (sets && sets->len == 0)
        oai_refuse(&self->request, "noSetHierarchy", "the store has no records yet");
    return sets;
}

static void write_header(const oai_reply *self, const char *prefix, const published_item *item,
                         xml_writer *xml)
{
    xml_open(xml, "header");
    xml_attribute(xml, "status", item->is_deleted ? "deleted" : NULL);
    xml_element(xml, "identifier", arena_printf(self->arena, "%s%s", prefix, item->name));
    xml_element(xml, "datestamp", timestamp_write(self->arena, item->datestamp, false));
    g_auto(GStrv) sets = g_strsplit(item->sets, " ", -1);
    for (char **spec = sets; *spec && **spec; spec++)
        xml_element(xml, "setSpec", *spec);
    xml_close(xml);
}

static const char *as_uri(arena *arena, const char *text)
{
    return xml_is_uri(text) ? text : form_encode(arena, text);
}

static void write_provenance(const oai_reply *self, const published_item *item, xml_writer *xml)
{
    const char *harvested = timestamp_write(self->arena, item->origin.harvested, false);
    const char *namespace = item->origin.namespace ? item->origin.namespace : "";
    xml_open(xml, "about");
    xml_open(xml, "provenance");
    xml_attribute(xml, "xmlns", OAI "provenance");
    xml_attribute(xml, "xsi:schemaLocation", OAI "provenance " OAI "provenance.xsd");
    xml_open(xml, "originDescription");
    xml_attribute(xml, "harvestDate", harvested);
    xml_attribute(xml, "altered",
                  g_str_equal(namespace, self->request.format->namespace) ? "false" : "true");
    xml_element(xml, "baseURL", item->origin.base_url);
    xml_element(xml, "identifier", as_uri(self->arena, item->origin.identifier));
    xml_element(xml, "datestamp", item->origin.datestamp ? item->origin.datestamp : harvested);
    xml_element(xml, "metadataNamespace", as_uri(self->arena, namespace));
    xml_close(xml);
    xml_close(xml);
    xml_close(xml);
}

static void write_record(const oai_reply *self, published_cursor *cursor, const char *prefix,
                         const published_item *item, xml_writer *xml)
{
    xml_open(xml, "record");
    write_header(self, prefix, item, xml);
    g_autoptr(GError) fault = NULL;
    g_autoptr(record) found = item->is_deleted ? NULL : published_record(cursor, &fault);
    if (fault)
        log_line("source \"%s\": record %s cannot be read: %s", self->source->name, item->name,
                 fault->message);
    if (found) {
        xml_open(xml, "metadata");
        oai_format_write(self->request.format, found, xml);
        xml_close(xml);
    }
    if (found && item->origin.base_url)
        write_provenance(self, item, xml);
    xml_instruction(xml, PROVENANCE_INSTRUCTION,
                    published_provenance(cursor, self->arena, self->identity));
    xml_close(xml);
}

/* Checks that the identifier exists. If the request names a format, it also writes the record. */
static bool write_identified_record(oai_reply *self, store *store, xml_writer *xml, GError **error)
{
    const char *prefix = config_oai_prefix(self->config, self->source, self->arena);
    const char *identifier = self->request.identifier;
    published_item item;
    published_cursor *cursor = store_list_published(
        store, &(published_selection){
                   .name = g_str_has_prefix(identifier, prefix) ? identifier + strlen(prefix) : "",
                   .with_records = true});
    if (!published_next(cursor, &item)) {
        oai_refuse(&self->request, "idDoesNotExist", "the store has never had such a record");
    } else if (self->request.format) {
        write_record(self, cursor, prefix, &item, xml);
    }
    return published_close(cursor, error);
}

static bool write_formats(oai_reply *self, store *store, xml_writer *xml, GError **error)
{
    for (const oai_format *each = oai_formats; each->prefix; each++) {
        xml_open(xml, "metadataFormat");
        xml_element(xml, "metadataPrefix", each->prefix);
        xml_element(xml, "schema", each->schema);
        xml_element(xml, "metadataNamespace", each->namespace);
        xml_close(xml);
    }
    return !self->request.identifier || write_identified_record(self, store, xml, error);
}

/* It asks for one item more than a page has, to learn whether the list goes on. */
static published_selection select_page(const oai_reply *self)
{
    published_selection wanted = self->request.selection;
    wanted.now = self->now;
    wanted.limit = self->config->limits.oai_page + 1;
    wanted.with_records = self->request.verb == OAI_RECORDS;
    /* In any other format than MARC, authority and holdings records would pass for books. */
    wanted.only_books = !strstr(self->request.format->prefix, "marc");
    return wanted;
}

/* The page has had `count` items, up to `last_change`. The last page has an empty token. */
static void write_token(const oai_reply *self, size_t count, bool has_more, gint64 last_change,
                        xml_writer *xml)
{
    const oai_request *asked = &self->request;
    size_t next = asked->cursor + count;
    xml_open(xml, "resumptionToken");
    xml_number_attribute(xml, "completeListSize", MAX(asked->size, next + has_more));
    xml_number_attribute(xml, "cursor", asked->cursor);
    xml_text(xml, has_more ? oai_token(self->arena, asked, self->identity, last_change, next) : "");
    xml_close(xml);
}

static bool write_list(oai_reply *self, store *store, xml_writer *xml, GError **error)
{
    oai_request *asked = &self->request;
    if (asked->is_resumed && asked->store_identity != self->identity)
        return !oai_refuse(asked, "badResumptionToken", "it is from another store");
    published_selection wanted = select_page(self);
    const char *prefix = config_oai_prefix(self->config, self->source, self->arena);
    published_item item;
    published_cursor *cursor = store_list_published(store, &wanted);
    size_t count = 0;
    bool has_more;
    for (; (has_more = published_next(cursor, &item)) && count + 1 < wanted.limit &&
           xml->out->len < LARGEST_PAGE;
         count++) {
        if (wanted.with_records)
            write_record(self, cursor, prefix, &item, xml);
        else
            write_header(self, prefix, &item, xml);
        wanted.after = item.change;
    }
    if (count == 0)
        oai_refuse(asked, "noRecordsMatch", "no record is in that set or has changed in that time");
    if (!published_close(cursor, error))
        return false;
    published_selection all = {
        .set = wanted.set, .from = wanted.from, .until = wanted.until, .now = wanted.now};
    if (has_more && !asked->is_resumed && !store_count_published(store, &all, &asked->size, error))
        return false;
    if (has_more || asked->is_resumed)
        write_token(self, count, has_more, wanted.after, xml);
    return true;
}

static void write_start(const oai_reply *self, xml_writer *xml)
{
    xml_open(xml, "OAI-PMH");
    xml_attribute(xml, "xmlns", OAI);
    xml_attribute(xml, "xmlns:xsi", XSI_NAMESPACE);
    xml_attribute(xml, "xsi:schemaLocation", OAI " " OAI "OAI-PMH.xsd");
    xml_element(xml, "responseDate", timestamp_write(self->arena, self->now, false));
    xml_open(xml, "request");
    for (const parameter *each = self->request.given; each; each = each->next)
        xml_attribute(xml, each->name, each->value);
    xml_text(xml, self->base_url);
    xml_close(xml);
}

static bool check_store(oai_reply *self, store *store, GError **error)
{
    return restriction_check(store, self->source, error) &&
           store_identity(store, &self->identity, error);
}

bool oai_reply_write(oai_reply *reply, store *store, GError **error)
{
    static bool (*const writers[])(oai_reply *, struct store *, xml_writer *, GError **) = {
        [OAI_IDENTIFY] = write_identify, [OAI_FORMATS] = write_formats,
        [OAI_SETS] = write_sets,         [OAI_RECORD] = write_identified_record,
        [OAI_IDENTIFIERS] = write_list,  [OAI_RECORDS] = write_list};
    g_auto(xml_writer) xml = xml_writer_on(g_string_assign(reply->out, XML_DECLARATION));
    write_start(reply, &xml);
    size_t start = reply->out->len;
    if (!reply->request.error) {
        xml_open(&xml, oai_verb_name(reply->request.verb));
        if (!check_store(reply, store, error) ||
            !writers[reply->request.verb](reply, store, &xml, error)) {
            reply->request.error = NULL; /* The reply may be written again, in a new transaction. */
            return false;
        }
        xml_close(&xml);
    }
    if (reply->request.error) {
        g_string_truncate(reply->out, start);
        xml_open(&xml, "error");
        xml_attribute(&xml, "code", reply->request.error);
        xml_text(&xml, reply->request.message);
        xml_close(&xml);
    }
    xml_close(&xml);
    g_string_append_c(reply->out, '\n');
    return true;
}
