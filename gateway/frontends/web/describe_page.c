/* /describe: the form in which a person describes a document. The whole description is in the form,
 * and nothing is kept between requests, so any node can take the next step. */
#include "base/secret.h"
#include "base/text/text.h"
#include "base/text/text_array.h"
#include "cql/to_cql.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/describe_link.h"
#include "gateway/frontends/web/describe_values.h"
#include "gateway/frontends/web/language_choice.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/site.h"
#include "records/thesaurus/finding.h"

#include <string.h>

#define COOKIE "srugate-form"

enum { MOST_SUGGESTIONS = 10, MOST_UPLOADS_OF_A_CLIENT = 6 };

/* It has an arena of its own, since the client may leave while a worker has it. */
typedef struct {
    arena *arena;
    exchange *exchange;
    describe_step step;
    describe_action_fn *action;
    atomic_bool cancelled;

    GPtrArray *suggestions; /* The headings that are suggested, or NULL. */
    json_t *causes;         /* Why some are missing; or NULL. */
    pending_search *pending;
} describe_call;

static void free_call(describe_call *call)
{
    g_clear_pointer(&call->suggestions, g_ptr_array_unref);
    g_clear_pointer(&call->step.upload, g_bytes_unref);
    json_decref(call->causes);
    config_unref(call->step.config);
    arena_free(call->arena);
}

/* Without a script, tags beside the fields would not follow what is typed. So they have a page of
 * their own, on which nothing can be typed. */
static void reply(describe_call *call)
{
    json_t *values = describe_values(call->exchange, &call->step, call->suggestions);
    if (call->causes)
        json_array_extend(json_object_get(values, "faults"), call->causes);
    bool shows_tags = g_str_equal(call->step.form.action, "show");
    json_object_set_new(values, "description_form",
                        json_pack("{s:s}", "form_action", shows_tags ? "show" : "check"));
    site_reply(call->exchange, describe_outcome_status(call->step.outcome),
               shows_tags ? "describe-tags" : "describe", values);
    free_call(call);
}

static void refuse(describe_call *call, describe_outcome why)
{
    call->step.outcome = why;
    reply(call);
}

static void do_action(void *context)
{
    describe_call *call = context;
    if (!call->cancelled)
        call->action(&call->step);
}

static void on_action_done(void *context)
{
    describe_call *call = context;
    if (call->cancelled) {
        free_call(call);
        return;
    }
    if (call->step.is_saved)
        searcher_outdate_sets(call->exchange->services->searcher);
    reply(call);
}

static void cancel_call(void *context)
{
    describe_call *call = context;
    call->cancelled = true;
    if (call->pending) {
        call->pending->cancel(call->pending);
        free_call(call);
    }
}

/* Uploads have workers of their own, since each may take all of `document-time`. */
static void start_action(describe_call *call, describe_action_fn *action)
{
    exchange *exchange = call->exchange;
    call->action = action;
    workers_start_job(
        call->step.upload ? exchange->services->upload_readers
                          : searcher_workers(exchange->services->searcher),
        &(worker_job_spec){exchange->caller.client, do_action, on_action_done, .context = call});
}

static void take_upload(describe_call *call)
{
    exchange *exchange = call->exchange;
    http_message *http = exchange->http;
    if (http->body->len == 0) {
        refuse(call, http->is_file_too_large ? DESCRIBE_FILE_TOO_LARGE : DESCRIBE_FILE_MISSING);
    } else if (workers_pending_for(exchange->services->upload_readers, exchange->caller.client) >=
               MOST_UPLOADS_OF_A_CLIENT) {
        http_message_add_header(http, "Retry-After", "10");
        refuse(call, DESCRIBE_TOO_MANY_UPLOADS);
    } else {
        call->step.upload = g_string_free_to_bytes(g_steal_pointer(&http->body));
        http->body = g_string_new(NULL);
        start_action(call, describe_read_upload);
    }
}

/* Shows the description that the address names, or else a blank form. */
static void open_form(describe_call *call)
{
    const config *settings = call->step.config;
    parameters given = {.arena = call->arena};
    http_message_read_form(call->exchange->http, &given);
    diag_free(given.problem);
    call->step.id = parameters_get(&given, "id");
    call->step.store = describe_link_store(settings, parameters_get(&given, "source"));
    if (!call->step.id)
        reply(call);
    else if (call->step.store)
        start_action(call, describe_open);
    else
        refuse(call, DESCRIBE_NOT_STORED);
}

static void on_terms(void *context, const result_page *page)
{
    describe_call *call = context;
    for (guint i = 0; i < page->terms->len && call->suggestions->len < MOST_SUGGESTIONS; i++) {
        const scan_term *term = page->terms->pdata[i];
        char *heading = arena_strdup(call->arena, term->display ? term->display : term->value);
        text_array_add_once(call->suggestions, heading);
    }
    if (page->problems->len > 0)
        call->causes = json_pack("[s]", cause_of_problem(call->exchange, page->problems->pdata[0]));
    else if (page->terms->len == 0)
        call->causes = causes_of_shortfalls(call->exchange, page);
    reply(call);
}

static void suggest(describe_call *call)
{
    exchange *exchange = call->exchange;
    const config *settings = call->step.config;
    const char *typed = call->step.form.typed;
    bool is_name = call->step.form.row.element != DC_SUBJECT;
    call->suggestions = g_ptr_array_new();
    thesaurus_suggest(settings->thesaurus, typed, is_name, MOST_SUGGESTIONS, call->suggestions);
    const database_settings *database =
        settings->describing.scan ? config_database(settings, settings->describing.scan) : NULL;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        database && *typed
            ? cql_parse(cql_clause_with_relation(call->arena, is_name ? "dc.creator" : "dc.subject",
                                                 "==", typed),
                        &settings->cql, &problem)
            : NULL;
    search_request asked = {.database = database,
                            .query = query,
                            .start = 1,
                            .count = MOST_SUGGESTIONS,
                            .caller = exchange->caller.name};
    call->pending =
        query ? searcher_scan(exchange->services->searcher, &asked, on_terms, call, &problem)
              : NULL;
    if (!call->pending)
        reply(call);
}

/* Guards against cross-site request forgery. Another site can make a browser send this form, with
 * the person's password and from the person's network. So the form must repeat a cookie that other
 * sites cannot read, and the browser must not say that the request comes from another site. */
static bool is_own_form(const describe_call *call, const char *cookie)
{
    return !site_is_sent_by_other_site(call->exchange) &&
           g_str_equal(call->step.form.token, cookie);
}

static describe_outcome find_refusal(const describe_step *step, bool saves)
{
    if (saves ? !step->may_save : !step->config->urn.country)
        return saves ? DESCRIBE_MAY_NOT_SAVE : DESCRIBE_GIVES_NO_URNS;
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    const dc_record *checked =
        description_check(dc_without_guesses(step->form.draft.dc, false), faults);
    if (faults->len > 0)
        return DESCRIBE_HAS_FAULTS;
    if (!checked->values[DC_TITLE])
        return DESCRIBE_HAS_NO_TITLE;
    return !saves && g_str_equal(step->form.details, "checksum") &&
                   !description_identifier(checked, "md5:")
               ? DESCRIBE_HAS_NO_CHECKSUM
               : DESCRIBE_NOTHING;
}

static void save_or_give_urn(describe_call *call, bool is_own)
{
    bool saves = g_str_equal(call->step.form.action, "save");
    describe_outcome refusal = is_own ? find_refusal(&call->step, saves) : DESCRIBE_FORM_FOREIGN;
    if (refusal != DESCRIBE_NOTHING)
        refuse(call, refusal);
    else
        start_action(call, saves ? describe_save : describe_give_urn);
}

static const char *find_or_set_cookie(const describe_call *call)
{
    exchange *exchange = call->exchange;
    const char *token = arena_strdup(call->arena, http_message_cookie(exchange->http, COOKIE));
    if (token && g_regex_match_simple("^f[0-9a-f]{32}\\z", token, G_REGEX_RAW, 0))
        return token;
    char *fresh = arena_alloc(call->arena, SECRET_SIZE);
    secret_make(fresh, 'f');
    http_message_add_header(
        exchange->http, "Set-Cookie",
        arena_printf(exchange->arena, COOKIE "=%s; Path=/; HttpOnly; SameSite=Lax", fresh));
    return fresh;
}

static describe_call *new_call(exchange *exchange)
{
    const caller *caller = &exchange->caller;
    const describing_settings *settings = &caller->config->describing;
    arena *memory = arena_new();
    describe_call *call = arena_array(memory, describe_call, 1);
    *call = (describe_call){
        .arena = memory, .exchange = exchange, .step.config = config_ref(caller->config)};
    call->step.may_save = groups_are_allowed(settings->save, caller->groups) &&
                          config_source(caller->config, settings->into);
    if (!groups_are_allowed(caller->config->urn.unlimited, caller->groups))
        call->step.client = arena_strdup(memory, caller->client);
    return call;
}

/* A new description always goes to the store of `into`. The number of a record means nothing in
 * another store than its own, so a draft that leaves that is no longer attached. */
static bool choose_store(describe_step *step)
{
    describe_form *form = &step->form;
    const source_settings *own = describe_link_store(step->config, NULL);
    step->store = form->draft.record ? describe_link_store(step->config, form->source) : own;
    if (step->store == own || (step->store && !describe_form_saves_as_new(form)))
        return true;
    form->draft = draft_new(form->draft.dc);
    bool was_found = step->store;
    step->store = own;
    return was_found;
}

void describe_page_serve(exchange *exchange)
{
    http_message *http = exchange->http;
    describe_call *call = new_call(exchange);
    describe_form *form = &call->step.form;
    http_message_wait(http, cancel_call, call);
    bool is_read = describe_form_read(form, call->arena,
                                      http->upload_fields ? http->upload_fields : http->body);
    const char *cookie = find_or_set_cookie(call);
    bool is_own = is_own_form(call, cookie);
    form->token = cookie;
    /* The switch of languages sends the form, as "check:cs" or "show:cs", to keep the typing. */
    if (text_is_one_of(form->action, "check show") && *form->details)
        language_choice_change(exchange, form->details);
    if (!is_read)
        refuse(call, DESCRIBE_FORM_DAMAGED);
    else if (!choose_store(&call->step))
        refuse(call, DESCRIBE_NOT_STORED);
    else if (!http_message_is_post(http))
        open_form(call);
    else if (http->upload_fields)
        take_upload(call);
    else if (g_str_equal(form->action, "suggest"))
        suggest(call);
    else if (text_is_one_of(form->action, "save urn"))
        save_or_give_urn(call, is_own);
    else
        reply(call);
}
