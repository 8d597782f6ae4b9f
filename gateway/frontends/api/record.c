/* /api/record: one record by its source and id, with every holder. */
#include "base/text/text.h"
#include "gateway/frontends/api/api.h"
#include "gateway/frontends/api/problem.h"
#include "gateway/frontends/api/request.h"
#include "gateway/frontends/hit_view.h"
#include "gateway/frontends/kept_versions.h"
#include "gateway/frontends/page_reply.h"
#include "gateway/search/holders/hit_lookup.h"

typedef struct {
    exchange *exchange;
    const source_settings *source;
    const char *id;
    link_resolver resolver;
} record_call;

static json_t *unsure_as_json(const possible_holder *possible)
{
    json_t *all = json_array();
    for (const possible_holder *each = possible; each; each = each->next)
        json_array_append_new(all, json_pack("{s:s, s:s}", "name", each->source->name, "reason",
                                             holder_doubt_name(each->doubt)));
    return all;
}

/* The member is null if an archive could not be read. */
static void add_versions(const exchange *exchange, const hit *hit, json_t *document)
{
    g_autoptr(record) found = hit_record(hit);
    json_t *versions =
        kept_versions_of_record(exchange->kept_sites, exchange->http->base_url, found);
    json_object_set_new(document, "versions", versions ? versions : json_null());
}

static bool write_record(void *context)
{
    const record_call *call = context;
    const result_page *one = call->exchange->page;
    const possible_holder *possible = ((const hit *)one->hits->pdata[0])->possible_holders;
    json_t *document = hit_view_row_as_json(one, 0, call->resolver);
    json_object_del(document, "position");
    json_object_del(document, "snippet");
    json_object_update_new(document, json_pack("{s:b, s:o}", "complete", !possible, "unsure",
                                               unsure_as_json(possible)));
    if (call->exchange->kept_sites)
        add_versions(call->exchange, one->hits->pdata[0], document);
    api_add_token(call->exchange, document);
    api_write_document(call->exchange, document);
    return false;
}

static void on_record(void *context, const result_page *one)
{
    record_call *call = context;
    exchange *exchange = call->exchange;
    if (one->problems->len > 0) {
        problem_send_page(exchange, one);
    } else if (one->hits->len == 0) {
        problem_send_status(exchange, HTTP_NOT_FOUND,
                            arena_printf(exchange->arena, "source \"%s\" has no record \"%s\"",
                                         call->source->name, call->id));
    } else {
        exchange_add_state_headers(exchange, one);
        http_message_begin(exchange->http, HTTP_OK, JSON_TYPE);
        page_reply_write(exchange, one,
                         (page_writer){write_record, NULL, call, exchange->kept_sites != NULL});
    }
}

static bool is_parameter(const char *name)
{
    return text_is_one_of(name, "source id");
}

static bool read_request(record_call *call, parameters *given)
{
    const char *name = parameters_get(given, "source");
    call->id = parameters_get(given, "id");
    if (given->problem || !api_check_names(given, is_parameter, &given->problem))
        return false;
    if (!name || !call->id)
        return diag_fail(&given->problem, DIAG_PARAMETER_MISSING, name ? "id" : "source",
                         "give the source and id of one of the record's holders");
    call->source = config_source(call->exchange->caller.config, name);
    return call->source ||
           diag_fail(&given->problem, DIAG_DATABASE, name, "there is no source \"%s\"", name);
}

void api_record_serve(exchange *exchange)
{
    const database_settings *all = &exchange->caller.config->everything;
    record_call *call = arena_array(exchange->arena, record_call, 1);
    *call = (record_call){.exchange = exchange, .resolver = exchange_resolver(exchange, all)};
    parameters given = {.arena = exchange->arena};
    http_message_read_form(exchange->http, &given);
    holder_search_spec spec = exchange_holder_spec(exchange, all);
    pending_search *search =
        read_request(call, &given)
            ? hit_lookup_begin(&spec, call->source, call->id, on_record, call, &given.problem)
            : NULL;
    g_autoptr(diag) problem = given.problem;
    if (search)
        exchange_wait_for(exchange, search);
    else
        problem_send(exchange, problem);
}
