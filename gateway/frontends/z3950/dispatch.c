#include "gateway/frontends/z3950/dispatch.h"

#include "base/io/http_status.h"
#include "gateway/frontends/z3950/services.h"

#include <yaz/diagbib1.h>

static void serve_close(z_operation *operation)
{
    z_operation_close(operation, Z_Close_finished, NULL);
}

/* Some clients send this although the Init has not offered it. */
static void refuse_extended_service(z_operation *operation)
{
    Z_ExtendedServicesResponse *reply =
        z_operation_begin_reply(operation, Z_APDU_extendedServicesResponse)
            ->u.extendedServicesResponse;
    reply->referenceId = operation->request->u.extendedServicesRequest->referenceId;
    diag_set_bib1(&operation->problem, YAZ_BIB1_ES_EXTENDED_SERVICE_TYPE_UNSUPP, NULL,
                  "srugate takes no updates, orders or other extended services");
    *reply->operationStatus = Z_ExtendedServicesResponse_failure;
    reply->num_diagnostics = 1;
    reply->diagnostics = z_diagnostic_list(&operation->writer, operation->problem);
    z_operation_note_failure(operation, operation->problem);
    z_operation_answer(operation);
}

typedef struct {
    int which;
    bool searches; /* It counts against `limits: searches`. */
    const char *method;
    z_service_fn *serve;
} z_service;

/* A request to cancel has no reply. It is read only when the request before it has been answered.
 */
static const z_service services_by_request[] = {
    {Z_APDU_searchRequest, true, "SEARCH", z_search_serve},
    {Z_APDU_presentRequest, true, "PRESENT", z_present_serve},
    {Z_APDU_initRequest, false, "INIT", z_init_serve},
    {Z_APDU_scanRequest, true, "SCAN", z_scan_serve},
    {Z_APDU_sortRequest, true, "SORT", z_sort_serve},
    {Z_APDU_deleteResultSetRequest, false, "DELETE", z_delete_serve},
    {Z_APDU_close, false, "CLOSE", serve_close},
    {Z_APDU_extendedServicesRequest, false, "EXTENDED", refuse_extended_service},
    {Z_APDU_triggerResourceControlRequest, false, "TRIGGER", z_operation_answer},
};

static const z_service *service_of(const z_operation *operation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(services_by_request); i++)
        if (services_by_request[i].which == operation->request->which)
            return &services_by_request[i];
    return NULL;
}

static void serve(void *context)
{
    z_operation *operation = context;
    operation->task = NULL;
    service_of(operation)->serve(operation);
}

static void serve_in_turn(z_operation *operation, const user_settings *user)
{
    operation->caller =
        caller_new(operation->arena, operation->settings.config, &operation->address, user);
    z_operation_start_task(operation, (task_spec){.done = serve, .context = operation});
}

static void end_session(z_operation *operation, unsigned status, int reason, const char *text)
{
    operation->status = status;
    z_operation_close(operation, reason, text);
}

/* A reload may have removed the session's user, or changed its password or its networks. */
static const user_settings *find_signed_in(const z_operation *operation)
{
    const z_client *client = operation->client;
    const user_settings *user =
        g_hash_table_lookup(operation->settings.config->access.users, client->user);
    return user && g_str_equal(user->hash, client->password_hash) &&
                   user_may_call_from(user, operation->address.address)
               ? user
               : NULL;
}

static void on_authenticated(void *context, const auth_result *result)
{
    z_operation *operation = context;
    operation->attempt = NULL;
    if (result->status == AUTH_WRONG_PASSWORD)
        diag_set_bib1(&operation->problem, YAZ_BIB1_INIT_AC_BAD_USERID_AND_OR_PASSWORD, NULL, "%s",
                      result->reason);
    else if (result->status != AUTH_ACCEPTED)
        diag_set(&operation->problem, DIAG_UNAVAILABLE, NULL, "%s", result->reason);
    if (result->status == AUTH_TOO_OFTEN)
        operation->status = HTTP_TOO_MANY_REQUESTS;

    const user_settings *user = operation->client->user ? find_signed_in(operation) : result->user;
    if (operation->client->user && !user)
        end_session(operation, HTTP_UNAUTHORIZED, Z_Close_securityViolation,
                    "The user or its password has changed; sign in again.");
    else
        serve_in_turn(operation, user);
}

static const char *find_overload(z_operation *operation, const z_service *service)
{
    return service->searches
               ? request_quota_begin_search(&operation->quota, operation->request_size)
               : operation->client->refusal;
}

void z_dispatch(z_operation *operation)
{
    const z_service *service = service_of(operation);
    operation->method = service ? service->method : operation->method;
    bool is_init = operation->request->which == Z_APDU_initRequest;
    if (!service || is_init == (operation->client->version > 0)) {
        end_session(operation, HTTP_BAD_REQUEST, Z_Close_protocolError,
                    service ? "A session has one Init, which comes first."
                            : "That service is not offered.");
        return;
    }
    const char *overload = find_overload(operation, service);
    if (overload) {
        diag_set(&operation->problem, DIAG_UNAVAILABLE, NULL, "%s", overload);
        serve_in_turn(operation, NULL);
        return;
    }
    credentials given = is_init ? z_init_read_credentials(operation) : (credentials){0};
    operation->attempt = auth_begin(operation->settings.services->auth, operation->settings.config,
                                    &operation->address, &given, on_authenticated, operation);
}
