/* One hit in full, and hits as files. */
#include "base/text.h"
#include "cql/to_cql.h"
#include "gateway/protocol/pages/hit_view.h"
#include "gateway/protocol/pages/pages.h"
#include "records/formats.h"
#include "records/references.h"

#include <string.h>

typedef enum { AS_RIS, AS_BIBTEX, AS_MARCXML, FILE_KINDS } file_kind;

static const struct {
    const char *name;
    const char *type;
    const char *disposition;
} files[FILE_KINDS] = {
    [AS_RIS] = {"ris", "application/x-research-info-systems; charset=utf-8",
                "attachment; filename=\"records.ris\""},
    [AS_BIBTEX] = {"bibtex", "application/x-bibtex; charset=utf-8",
                   "attachment; filename=\"records.bib\""},
    [AS_MARCXML] = {"marcxml", "application/marcxml+xml; charset=utf-8",
                    "attachment; filename=\"records.xml\""},
};

typedef struct {
    search_form form;
    search_form lookup; /* by its id, where the search no longer leads to it */
    errand *errand;
    size_t at;
} record_call;

static void send_file(const search_form *form, hit *const *hits, size_t count)
{
    exchange *exchange = form->exchange;
    file_kind kind = 0;
    while (kind < FILE_KINDS &&
           g_strcmp0(files[kind].name, parameters_get(&form->given, "format")) != 0)
        kind++;
    if (kind == FILE_KINDS) {
        site_say(exchange, HTTP_BAD_REQUEST, "No such format",
                 "The formats are ris, bibtex and marcxml.");
        return;
    }
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(xml_writer) xml = xml_writer_on(exchange->reply);
    xml.indent = true;
    if (kind == AS_MARCXML) {
        g_string_append(exchange->reply, XML_DECLARATION);
        xml_open(&xml, format_marcxml.collection);
        xml_attribute(&xml, "xmlns", format_marcxml.namespace);
    }
    for (size_t i = 0; i < count; i++) {
        g_autoptr(record) found = hits[i] ? hit_record(hits[i]) : NULL;
        if (found && kind == AS_RIS)
            ris_write(found, exchange->reply);
        else if (found && kind == AS_BIBTEX)
            bibtex_write(found, keys, exchange->reply);
        else if (found)
            format_marcxml.write(found, NULL, &xml);
    }
    if (kind == AS_MARCXML)
        xml_close(&xml);
    exchange_add_header(exchange, "Content-Disposition", files[kind].disposition);
    exchange_finish(exchange, HTTP_OK, files[kind].type);
}

static json_t *describe_elements(const dc_record *dc)
{
    static const char *const labels[DC_COUNT] = {
        "Title",       "Author",   "Subject", "Description",   "Publisher",
        "Contributor", "Date",     "Type",    "Format",        "Identifier",
        "In",          "Language", "Related", "Place or time", "Rights"};
    json_t *elements = json_array();
    for (dc_element element = 0; element < DC_COUNT; element++) {
        json_t *values = dc->values[element] ? json_array() : NULL;
        for (const dc_value *each = dc->values[element]; each; each = each->next)
            json_array_append_new(
                values, json_pack("{s:s, s:b}", "text", each->text, "is_link",
                                  text_is_web_address(each->text) && !strchr(each->text, ' ')));
        if (values)
            json_array_append_new(
                elements, json_pack("{s:s, s:o}", "label", labels[element], "values", values));
    }
    return elements;
}

static json_t *describe_marc(const marc_record *marc)
{
    json_t *fields = json_pack("[{s:s, s:s}]", "tag", "LDR", "text", marc->leader);
    for (const marc_field *field = marc->controls; field; field = field->next)
        json_array_append_new(fields,
                              json_pack("{s:s, s:s}", "tag", field->tag, "text", field->text));
    for (const marc_field *field = marc->fields; field; field = field->next) {
        json_t *parts = json_array();
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            json_array_append_new(
                parts, json_pack("{s:s#, s:s}", "code", &part->code, 1, "value", part->text));
        json_array_append_new(fields, json_pack("{s:s, s:s#, s:o}", "tag", field->tag, "indicators",
                                                field->indicators, 2, "subfields", parts));
    }
    return fields;
}

static void show(const search_form *form, hit *entry, size_t position)
{
    if (parameters_get(&form->given, "format")) {
        send_file(form, &entry, 1);
        return;
    }
    g_autoptr(record) found = hit_record(entry);
    json_t *values = hit_view(form, entry, found, position);
    size_t start = (position - 1) / HITS_IN_PAGE * HITS_IN_PAGE + 1;
    json_object_update_new(
        values,
        json_pack("{s:O, s:o, s:o, s:s?}", "heading", json_object_get(values, "title"), "elements",
                  describe_elements(record_dc(found)), "marc", describe_marc(record_marc(found)),
                  "back",
                  form->cql ? search_form_link(form, "/", "start",
                                               arena_printf(found->arena, "%zu", start), NULL)
                            : NULL));
    for (file_kind kind = 0; kind < FILE_KINDS; kind++)
        json_object_set_new(values, files[kind].name,
                            json_string(hit_view_link(form, entry, position, files[kind].name)));
    site_reply(form->exchange, HTTP_OK, "record", values);
}

static bool is_wanted(const record_call *call, const hit *entry, size_t position)
{
    const char *source = parameters_get(&call->form.given, "source");
    const char *id = parameters_get(&call->form.given, "id");
    for (const holder *each = entry->holders; each; each = each->next)
        if ((!source || g_ascii_strcasecmp(each->source->name, source) == 0) &&
            (id ? g_strcmp0(each->id, id) == 0 : position == call->at))
            return true;
    return false;
}

static void on_hits(void *context, const page *answer);

static bool look_up(record_call *call)
{
    exchange *exchange = call->form.exchange;
    const char *source = parameters_get(&call->form.given, "source");
    const char *id = parameters_get(&call->form.given, "id");
    const database_settings *database = source ? config_database(exchange->config, source) : NULL;
    if (call->lookup.cql || !database || !id)
        return false;
    call->lookup = (search_form){.exchange = exchange,
                                 .given.arena = exchange->arena,
                                 .database = database,
                                 .cql = cql_clause(exchange->arena, "rec.id", id)};
    call->errand =
        search_form_ask(&call->lookup, (request){.start = 1, .count = HITS_IN_PAGE}, on_hits, call);
    return call->errand;
}

static void on_hits(void *context, const page *answer)
{
    record_call *call = context;
    for (guint i = 0; i < answer->hits->len; i++) {
        if (answer->hits->pdata[i] && is_wanted(call, answer->hits->pdata[i], answer->start + i)) {
            show(&call->form, answer->hits->pdata[i],
                 call->lookup.cql ? call->at : answer->start + i);
            return;
        }
    }
    g_autofree char *fault = page_fault(answer);
    if (!look_up(call))
        site_say(call->form.exchange, fault ? HTTP_UNAVAILABLE : HTTP_NOT_FOUND,
                 "The record was not found", fault ? fault : "Its source no longer gives it.");
}

static void abandon(void *context)
{
    const record_call *call = context;
    call->errand->cancel(call->errand);
}

static record_call *new_call(exchange *exchange)
{
    record_call *call = arena_memdup(
        exchange->arena, &(record_call){.form = search_form_read(exchange), .at = 1}, sizeof *call);
    exchange->abandon = abandon;
    exchange->abandon_context = call;
    return call;
}

/* It looks on both sides of the position, since a list that is made again may differ a little. */
void record_page_serve(exchange *exchange)
{
    record_call *call = new_call(exchange);
    const char *at = parameters_get(&call->form.given, "at");
    if (!at || !text_to_count(at, &call->at) || call->at == 0)
        call->at = 1;
    size_t start = call->at - MIN(call->at - 1, HITS_IN_PAGE);
    call->errand = search_form_ask(
        &call->form, (request){.start = start, .count = call->at - start + HITS_IN_PAGE}, on_hits,
        call);
    if (!call->errand && !look_up(call))
        site_say(exchange, HTTP_BAD_REQUEST, "The record was not found", call->form.fault);
}

static void on_export(void *context, const page *answer)
{
    const record_call *call = context;
    g_autofree char *fault = page_fault(answer);
    exchange_add_state_headers(call->form.exchange, answer);
    if (fault)
        site_say(call->form.exchange, HTTP_UNAVAILABLE, "Nothing was exported", fault);
    else
        send_file(&call->form, (hit *const *)answer->hits->pdata, answer->hits->len);
}

void export_serve(exchange *exchange)
{
    record_call *call = new_call(exchange);
    const char *text = parameters_get(&call->form.given, "count");
    size_t count = HITS_IN_PAGE;
    if (text && !text_to_count(text, &count))
        call->form.fault = "The address has a count that is not a number.";
    call->errand = search_form_ask(
        &call->form, (request){.start = call->form.start, .count = count}, on_export, call);
    if (!call->errand)
        site_say(exchange, HTTP_BAD_REQUEST, "Nothing was exported", call->form.fault);
}
