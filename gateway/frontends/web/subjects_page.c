/* /subjects: the thesaurus as a directory of the described and crawled resources. The stores count
 * on their own workers, and the page's values are then chosen on another. */
#include "base/for_each.h"
#include "base/text/text.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/site.h"
#include "gateway/frontends/web/subject_values.h"
#include "gateway/search/browsing/subject_counts.h"

/* It outlives a request whose client leaves while the worker is busy, and so owns what that uses.
 */
typedef struct {
    exchange *exchange;
    subject_view view;
    arena *arena;
    const config *config;
    pending_search *counting; /* It is NULL once the stores have answered. */
    task *task;
    json_t *values;
} subjects_call;

static void free_call(void *context)
{
    subjects_call *call = context;
    json_decref(call->values);
    if (call->view.stores)
        g_array_unref((GArray *)call->view.stores);
    config_unref(call->config);
    arena_free(call->arena);
}

static void cancel_call(void *context)
{
    subjects_call *call = context;
    if (!call->counting) {
        task_abandon(call->task, free_call);
        return;
    }
    call->counting->cancel(call->counting);
    free_call(call);
}

static json_t *list_failures(const subjects_call *call)
{
    const GArray *stores = call->view.stores;
    json_t *all = json_array();
    FOR_EACH_IN (const store_subjects, each, (store_subjects *)stores->data, stores->len)
        if (!each->index)
            json_array_append_new(all,
                                  site_text(cause_of_shortfall(call->exchange, &each->report)));
    return all;
}

static void reply(void *context)
{
    subjects_call *call = context;
    exchange *exchange = call->exchange;
    json_t *values =
        json_pack("{s:s, s:s?, s:o}", "heading", translate(exchange->language, "Subject directory"),
                  "typed", call->view.typed, "failures", list_failures(call));
    json_object_update(values, call->values);
    free_call(call);
    http_message_wait(exchange->http, NULL, NULL);
    site_reply(exchange, HTTP_OK, "subjects", values);
}

static bool choose_values(void *context)
{
    subjects_call *call = context;
    call->values = subject_values(&call->view);
    return false;
}

static void on_counts(void *context, GArray *stores)
{
    subjects_call *call = context;
    const exchange *exchange = call->exchange;
    call->counting = NULL;
    call->view.stores = g_array_ref(stores);
    call->task =
        task_start(searcher_tasks(exchange->services->searcher),
                   &(task_spec){exchange->caller.name, TASK_ON_WORKER, choose_values, reply, call});
}

static void begin(exchange *exchange, heading_number heading, const char *typed, size_t start)
{
    const config *settings = exchange->caller.config;
    arena *memory = arena_new();
    subjects_call *call = arena_array(memory, subjects_call, 1);
    *call = (subjects_call){
        .exchange = exchange,
        .view = {.thesaurus = settings->thesaurus,
                 .sources = settings->everything.sources,
                 .root = arena_strdup(memory, exchange_root(exchange)),
                 .language = arena_strdup(memory, translation_tag(exchange->language)),
                 .heading = heading,
                 .typed = typed && *typed ? arena_strdup(memory, typed) : NULL,
                 .start = start},
        .arena = memory,
        .config = config_ref(settings)};
    call->counting = subject_counts_begin(exchange->services->searcher, call->view.sources,
                                          exchange->caller.name, on_counts, call);
    http_message_wait(exchange->http, cancel_call, call);
}

static void refuse(exchange *exchange, unsigned status, const char *fault)
{
    site_reply(exchange, status, "subjects",
               json_pack("{s:s, s:s}", "heading",
                         translate(exchange->language, "Subject directory"), "fault",
                         translate(exchange->language, fault)));
}

void subjects_page_serve(exchange *exchange)
{
    enum { LONGEST_TYPED = 500 };
    if (!caller_has_directory(&exchange->caller)) {
        http_message_send_text(exchange->http, HTTP_NOT_FOUND, "There is no subject directory.");
        return;
    }
    parameters given = {.arena = exchange->arena};
    http_message_read_form(exchange->http, &given);
    g_autoptr(diag) problem = given.problem;
    const char *name = parameters_get(&given, "heading");
    const char *typed = text_tidy(exchange->arena, parameters_get(&given, "find"), NULL);
    heading_number heading =
        name ? thesaurus_named(exchange->caller.config->thesaurus, name) : THESAURUS_TOP;
    size_t start = 1;
    if (problem || !parameters_read_count(&given, "start", 1, &start))
        refuse(exchange, HTTP_BAD_REQUEST, N_("The address of this page is faulty. Begin again."));
    else if (typed && strlen(typed) > LONGEST_TYPED)
        refuse(exchange, HTTP_BAD_REQUEST, N_("That is too long. Type only the first words."));
    else if (name && heading == THESAURUS_TOP)
        refuse(exchange, HTTP_NOT_FOUND,
               N_("The directory has no such heading. Look for it by its name."));
    else
        begin(exchange, heading, typed, start);
}
