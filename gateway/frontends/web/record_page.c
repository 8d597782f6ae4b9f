/* /record: one hit in full, as a page or as a file. */
#include "base/text/text.h"
#include "gateway/frontends/kept_versions.h"
#include "gateway/frontends/page_reply.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/code_names.h"
#include "gateway/frontends/web/describe_link.h"
#include "gateway/frontends/web/hit_file.h"
#include "gateway/frontends/web/hit_values.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/search/holders/hit_lookup.h"
#include "records/citation/credits.h"
#include "records/dc/web_original.h"
#include "records/links.h"

#include <string.h>

typedef struct {
    search_form form;
    size_t at;         /* The position that the link names. */
    bool looks_around; /* The positions on both sides of that are being read. */
    hit_file *file;    /* NULL for a page */
} record_call;

static const char *element_text(const exchange *exchange, dc_element element, const char *text)
{
    if (element == DC_LANGUAGE)
        return name_of_language(exchange, text);
    return element == DC_TYPE ? name_of_type(exchange, text) : text;
}

static json_t *element_values(const exchange *exchange, const dc_record *dc)
{
    json_t *elements = json_array();
    for (dc_element element = 0; element < DC_COUNT; element++) {
        json_auto_t *values = json_array();
        for (const dc_value *each = dc->values[element]; each; each = each->next)
            if (element != DC_RIGHTS || !web_original_former_address(each->text))
                json_array_append_new(
                    values, json_pack("{s:s, s:b}", "text",
                                      element_text(exchange, element, each->text), "is_link",
                                      text_is_web_address(each->text) && !strchr(each->text, ' ')));
        if (json_array_size(values) > 0)
            json_array_append_new(elements,
                                  json_pack("{s:s, s:O}", "label",
                                            translate(exchange->language, hit_view_label(element)),
                                            "values", values));
    }
    return elements;
}

static json_t *former_address_values(const dc_record *dc)
{
    json_t *all = json_array();
    for (const dc_value *each = dc->values[DC_RIGHTS]; each; each = each->next)
        if (web_original_former_address(each->text))
            json_array_append_new(all, json_string(web_original_former_address(each->text)));
    return all;
}

static json_t *marc_values(const marc_record *marc)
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

static json_t *link_values(record *record)
{
    json_t *all = json_array();
    for (const record_link *each = record_links(record); each->url; each++)
        json_array_append_new(all, json_pack("{s:s, s:s?, s:b}", "url", each->url, "note",
                                             each->note, "is_full_text", each->is_full_text));
    return all;
}

static json_t *unsure_values(const hit *hit)
{
    json_t *all = json_array();
    for (const possible_holder *each = hit->possible_holders; each; each = each->next)
        json_array_append_new(all, json_pack("{s:s, s:b, s:b}", "label", source_title(each->source),
                                             "has_similar", each->doubt == DOUBT_SIMILAR,
                                             "has_failed", each->doubt == DOUBT_UNANSWERED));
    return all;
}

/* It leads to the hit's own place, on the page that the reader has come from. */
static const char *link_back(const search_form *form, size_t position)
{
    bool is_on_page = position >= form->start && position - form->start < HITS_IN_PAGE;
    size_t start = is_on_page ? form->start : (position - 1) / HITS_IN_PAGE * HITS_IN_PAGE + 1;
    return arena_printf(form->given.arena, "%s#hit-%zu", search_form_page_link(form, "/", start),
                        position);
}

static void add_versions(const exchange *exchange, record *record, json_t *values)
{
    json_t *versions =
        kept_versions_of_record(exchange->kept_sites, exchange_root(exchange), record);
    json_object_set_new(values, "has_unread_archive", json_boolean(!versions));
    json_object_set_new(values, "versions", kept_versions_add_times(versions));
}

static void render(const record_call *call, const result_page *one)
{
    const search_form *form = &call->form;
    size_t position = one->start;
    g_auto(hit_view) view = hit_view_new(one->hits->pdata[0], position);
    json_t *values = hit_values(form, &view);
    json_object_set_new(values, "editions",
                        hit_values_editions(form, one, result_page_work(one, 0)));
    json_object_update_new(values,
                           json_pack("{s:o, s:O, s:o, s:o, s:s?}", "unsure",
                                     unsure_values(one->hits->pdata[0]), "heading",
                                     json_object_get(values, "title"), "elements",
                                     element_values(form->exchange, credits_in_dc(view.record)),
                                     "marc", marc_values(record_marc(view.record)), "back",
                                     form->cql ? link_back(form, position) : NULL));
    for (const char *const *format = hit_file_formats; *format; format++)
        json_object_set_new(values, *format, json_string(hit_link(form, &view, *format)));
    json_object_set_new(values, "former_addresses", former_address_values(record_dc(view.record)));
    json_object_set_new(values, "links", link_values(view.record));
    json_object_set_new(values, "describe",
                        site_text(describe_link(form->exchange, one->hits->pdata[0])));
    add_versions(form->exchange, view.record, values);
    site_render(form->exchange, "record", values);
    http_message_begin(form->exchange->http, HTTP_OK, HTML_TYPE);
}

static bool write_hit(void *context)
{
    const record_call *call = context;
    const result_page *one = call->form.exchange->page;
    if (!call->file) {
        render(call, one);
        return false;
    }
    hit_file_begin(call->file);
    hit_file_add(call->file, one->hits->pdata[0]);
    hit_file_end(call->file);
    return false;
}

static void write_reply(void *context, const result_page *one)
{
    record_call *call = context;
    bool reads_archives = !call->file && call->form.exchange->kept_sites;
    page_reply_write(call->form.exchange, one,
                     (page_writer){write_hit, NULL, call, reads_archives});
}

/* A list that is narrowed to one library, or to a few, still names the holders among all. The
 * spec's database is NULL if no holders are to be looked for. */
static holder_search_spec holders_wanted(const record_call *call)
{
    const exchange *exchange = call->form.exchange;
    const database_settings *all = &exchange->caller.config->everything;
    const database_settings *listed = call->form.database;
    holder_search_spec spec = exchange_holder_spec(exchange, all->matches ? all : listed);
    if (call->file || !listed || !listed->matches)
        spec.database = NULL;
    return spec;
}

static void reply_with(record_call *call, const result_page *page, size_t index)
{
    search_form_keep_correction(&call->form, page);
    g_auto(result_page) one = result_page_new(page->start + index);
    one.hit_total = page->hit_total;
    one.grouped = page->grouped;
    g_ptr_array_add(one.hits, page->hits->pdata[index]);
    if (result_page_work(page, index))
        g_array_append_vals(one.works, result_page_work(page, index), 1);
    holder_search_spec spec = holders_wanted(call);
    if (!spec.database) {
        write_reply(call, &one);
        return;
    }
    g_ptr_array_extend(one.reports, page->reports, NULL, NULL);
    exchange_wait_for(call->form.exchange, holder_search_begin(&spec, &one, write_reply, call));
}

static bool is_wanted(const record_call *call, const hit *hit, size_t position)
{
    const char *source = parameters_get(&call->form.given, "source");
    const char *id = parameters_get(&call->form.given, "id");
    for (const holder *each = hit->holders; each; each = each->next)
        if ((!source || g_ascii_strcasecmp(each->source->name, source) == 0) &&
            (id ? g_strcmp0(each->id, id) == 0 : position == call->at))
            return true;
    return false;
}

static void on_hits(void *context, const result_page *page);

static bool search(record_call *call, search_form *form, size_t start, size_t count)
{
    pending_search *begun =
        search_form_ask(form, (search_request){.start = start, .count = count}, on_hits, call);
    if (begun)
        exchange_wait_for(form->exchange, begun);
    return begun;
}

/* A list that has been made again may differ a little, so this looks on both sides. */
static bool search_around(record_call *call)
{
    size_t start = call->at - MIN(call->at - 1, HITS_IN_PAGE);
    call->looks_around = true;
    return search(call, &call->form, start, call->at - start + HITS_IN_PAGE);
}

static void send_not_found(exchange *exchange, unsigned status, const char *cause)
{
    site_reply_message(exchange, status, translate(exchange->language, "The record was not found"),
                       cause);
}

static void report_absence(exchange *exchange, const result_page *page)
{
    if (page->problems->len > 0)
        send_not_found(exchange, HTTP_UNAVAILABLE, cause_of_failure(exchange, page));
    else if (page->total == 0 && !result_page_is_complete(page))
        send_not_found(exchange, HTTP_UNAVAILABLE, causes_in_one_text(exchange, page));
    else
        send_not_found(exchange, HTTP_NOT_FOUND,
                       translate(exchange->language,
                                 "Its source no longer gives it. Search for it by its title."));
}

static void on_found_by_id(void *context, const result_page *page)
{
    record_call *call = context;
    result_page placed = *page;
    placed.start = call->at;
    if (page->hits->len > 0)
        write_reply(call, &placed);
    else
        report_absence(call->form.exchange, page);
}

/* For a link whose search no longer finds the record, or that has no search. */
static bool search_by_id(record_call *call)
{
    exchange *exchange = call->form.exchange;
    const char *name = parameters_get(&call->form.given, "source");
    const char *id = parameters_get(&call->form.given, "id");
    const source_settings *source = name ? config_source(exchange->caller.config, name) : NULL;
    holder_search_spec spec = holders_wanted(call);
    g_autoptr(diag) problem = NULL;
    pending_search *begun =
        source && id ? hit_lookup_begin(&spec, source, id, on_found_by_id, call, &problem) : NULL;
    if (begun)
        exchange_wait_for(exchange, begun);
    return begun;
}

static void on_hits(void *context, const result_page *page)
{
    record_call *call = context;
    for (guint i = 0; i < page->hits->len; i++) {
        if (page->hits->pdata[i] && is_wanted(call, page->hits->pdata[i], page->start + i)) {
            reply_with(call, page, i);
            return;
        }
    }
    bool goes_on = (!call->looks_around && search_around(call)) || search_by_id(call);
    if (!goes_on)
        report_absence(call->form.exchange, page);
}

void record_page_serve(exchange *exchange)
{
    record_call *call = arena_array(exchange->arena, record_call, 1);
    call->form = search_form_read(exchange);
    if (parameters_get(&call->form.given, "format")) {
        if (!(call->file = hit_file_new(&call->form)))
            return;
        exchange_on_end(exchange, (loop_fn *)hit_file_free, call->file);
    }
    if (!parameters_read_count(&call->form.given, "at", 1, &call->at) || call->at == 0)
        call->at = 1;
    bool has_begun = call->form.list ? search(call, &call->form, call->at, 1) : search_around(call);
    if (!has_begun && !search_by_id(call))
        send_not_found(exchange, HTTP_BAD_REQUEST, form_fault(&call->form));
}
