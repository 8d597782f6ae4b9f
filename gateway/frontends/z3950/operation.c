#include "gateway/frontends/z3950/operation.h"

#include "base/io/http_status.h"

#include <yaz/diagbib1.h>
#include <yaz/proto.h>

enum { MOST_DATABASES = 100 };

z_operation *z_operation_new(const z_settings *settings, quotas *quotas, z_client *client,
                             z_operation_owner owner)
{
    enum { USUAL_ROOM = 4000 };
    arena *memory = arena_sized_new(USUAL_ROOM);
    z_operation *self = arena_reserve(memory, sizeof *self);
    const config *config = settings->config;
    *self = (z_operation){
        .settings = *settings,
        .client = client,
        .owner = owner,
        .arena = memory,
        .quota = {quotas, config, client->name, owner.close_now, .context = owner.context},
        .address = client_address_new(config, client->peer, client->name, false),
        .decoder = odr_createmem(ODR_DECODE),
        .charset = {.negotiated = client->charset, .configured = config->z3950_term_charset},
        .writer = {odr_createmem(ODR_ENCODE), client->version == 2, term_charset_encode,
                   &self->charset},
        .method = "UNKNOWN",
        .path = "/",
        .status = HTTP_OK,
        .began = loop_now(settings->services->loop)};
    settings->hold(settings->context);
    return self;
}

void z_operation_drop_page(z_operation *operation)
{
    result_page *page = g_steal_pointer(&operation->page);
    if (page)
        tasks_discard(searcher_tasks(z_operation_searcher(operation)), result_page_memory(page),
                      (GDestroyNotify)result_page_free, page);
}

static void release_memory(z_operation *self)
{
    z_operation_drop_page(self);
    z_databases_clear(&self->databases);
    g_clear_pointer(&self->problem, diag_free);
    g_clear_pointer(&self->query, cql_query_unref);
    g_clear_pointer(&self->decoder, odr_destroy);
    g_clear_pointer(&self->writer.odr, odr_destroy);
}

void z_operation_await_sending(z_operation *operation)
{
    release_memory(operation);
    request_quota_end_search(&operation->quota);
    request_quota_set_reply_size(&operation->quota, operation->answer.length, true);
}

static void log_operation(const z_operation *self, request_counts *counts, unsigned status)
{
    milliseconds time = loop_now(self->settings.services->loop) - self->began;
    request_counts_add(counts, "z3950", status, time);
    access_log_write(self->settings.access_log,
                     &(logged_request){.client = &self->address,
                                       .user = self->client->user,
                                       .method = self->method,
                                       .path = self->path,
                                       .version = "Z39.50",
                                       .status = status,
                                       .bytes = self->answer.length,
                                       .time = time,
                                       .search = self->search,
                                       .shows_query = self->settings.config->logs_queries});
}

void z_operation_end(z_operation *operation, request_counts *counts, bool is_answered)
{
    g_clear_pointer(&operation->attempt, auth_cancel);
    g_clear_pointer(&operation->task, task_cancel);
    if (operation->pending)
        operation->pending->cancel(operation->pending);
    log_operation(operation, counts,
                  is_answered          ? operation->status
                  : operation->request ? HTTP_CLIENT_LEFT
                                       : HTTP_BAD_REQUEST);
    release_memory(operation);
    request_quota_release(&operation->quota);
    operation->settings.release(operation->settings.context);
    arena_free(operation->arena);
}

/* ---- Answering ---- */

void z_operation_start_task(z_operation *operation, task_spec spec)
{
    spec.caller = operation->caller.name ? operation->caller.name : operation->client->name;
    operation->task = task_start(searcher_tasks(z_operation_searcher(operation)), &spec);
}

Z_APDU *z_operation_begin_reply(z_operation *operation, int which)
{
    return operation->reply = zget_APDU(operation->writer.odr, which);
}

/* A reply that cannot be encoded ends the session, since the client would wait for it. */
static bool encode_reply(void *context)
{
    z_operation *self = context;
    if (self->reply && z_APDU(self->writer.odr, &self->reply, 0, NULL)) {
        self->answer.bytes = odr_getbuf(self->writer.odr, &self->answer.length, NULL);
    } else if (self->reply) {
        self->answer.is_last = true;
        self->status = HTTP_SERVER_ERROR;
    }
    return false;
}

static void hand_over_answer(void *context)
{
    z_operation *self = context;
    self->task = NULL;
    self->owner.answered(self->owner.context, &self->answer);
}

void z_operation_answer(z_operation *operation)
{
    z_operation_start_task(operation, (task_spec){.size = odr_total(operation->writer.odr),
                                                  .step = encode_reply,
                                                  .done = hand_over_answer,
                                                  .context = operation});
}

Z_APDU *z_close_new(ODR odr, int reason, const char *text)
{
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_close);
    *apdu->u.close->closeReason = reason;
    apdu->u.close->diagnosticInformation = odr_strdup_null(odr, text);
    return apdu;
}

void z_operation_close(z_operation *operation, int reason, const char *text)
{
    if (operation->client->version != 2)
        operation->reply = z_close_new(operation->writer.odr, reason, text);
    if (operation->reply && operation->request->which == Z_APDU_close)
        operation->reply->u.close->referenceId = operation->request->u.close->referenceId;
    operation->answer.is_last = true;
    z_operation_answer(operation);
}

static unsigned status_of(const diag *problem)
{
    switch (z_bib1_number(problem)) {
    case YAZ_BIB1_INIT_AC_BAD_USERID_AND_OR_PASSWORD:
        return HTTP_UNAUTHORIZED;
    case YAZ_BIB1_ACCESS_TO_SPECIFIED_DATABASE_DENIED:
        return HTTP_FORBIDDEN;
    case YAZ_BIB1_DATABASE_DOES_NOT_EXIST:
    case YAZ_BIB1_SPECIFIED_RESULT_SET_DOES_NOT_EXIST:
        return HTTP_NOT_FOUND;
    case YAZ_BIB1_RESULT_SET_NO_LONGER_EXISTS_UNILATERALLY_DELETED_BY_:
        return HTTP_GONE;
    case YAZ_BIB1_PERMANENT_SYSTEM_ERROR:
    case YAZ_BIB1_TEMPORARY_SYSTEM_ERROR:
        return HTTP_UNAVAILABLE;
    default:
        return HTTP_BAD_REQUEST;
    }
}

void z_operation_note_failure(z_operation *operation, const diag *problem)
{
    if (operation->status == HTTP_OK)
        operation->status = status_of(problem);
}

/* ---- What most requests name ---- */

bool z_operation_find_databases(z_operation *operation, const char *const *names)
{
    g_autofree char *joined = g_strjoinv("+", (char **)names);
    operation->path = arena_printf(operation->arena, "/%s", joined);
    return z_databases_find(&operation->databases, operation->arena, operation->caller.config,
                            names, &operation->problem);
}

bool z_operation_read_databases(z_operation *operation, char *const *names, int count)
{
    if (count < 1 || count > MOST_DATABASES)
        return diag_fail_bib1(&operation->problem, YAZ_BIB1_TOO_MANY_DATABASES_SPECIFIED,
                              arena_printf(operation->arena, "%d", MOST_DATABASES),
                              "name from 1 to %d databases", MOST_DATABASES);
    const char **decoded = arena_array(operation->arena, const char *, count + 1);
    for (int i = 0; i < count; i++)
        decoded[i] = term_charset_decode_name(&operation->charset, operation->arena, names[i]);
    return z_operation_find_databases(operation, decoded);
}

named_set *z_operation_find_set(z_operation *operation, const char *name, diag **problem)
{
    named_set *set = named_sets_find(&operation->client->sets, name);
    if (!set)
        diag_set_bib1(problem, YAZ_BIB1_SPECIFIED_RESULT_SET_DOES_NOT_EXIST, name,
                      "this session has no such result set");
    return set;
}

static const char *decode_term(void *context, arena *arena, const char *bytes, size_t length,
                               diag **problem)
{
    return term_charset_decode(&((z_operation *)context)->charset, arena, bytes, length, problem);
}

rpn_reader z_operation_reader(z_operation *operation)
{
    return (rpn_reader){&operation->caller.config->cql, decode_term, .context = operation};
}

search_request z_operation_search_request(const z_operation *operation)
{
    return (search_request){.database = operation->databases.searched,
                            .query = operation->query,
                            .start = 1,
                            .caller = operation->caller.name};
}
