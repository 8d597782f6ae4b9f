#include "gateway/server/dispatch.h"

#include "base/text/text.h"
#include "gateway/frontends/api/api.h"
#include "gateway/frontends/web/refusal_page.h"
#include "gateway/frontends/web/sign_in_page.h"
#include "gateway/server/routes.h"

#include <string.h>

typedef struct {
    exchange exchange;
    dispatcher *dispatcher;
    config_generation *generation;
    const route *route; /* or NULL */
} dispatched_request;

static void set_caller(dispatched_request *self, const user_settings *user)
{
    exchange *exchange = &self->exchange;
    http_message *http = exchange->http;
    exchange->caller = caller_new(http->arena, self->generation->config, &http->client, user);
    if (self->route->reply != AS_SRU)
        exchange->kept_sites =
            kept_sites_list(http->arena, exchange->caller.config, exchange->caller.groups);
    http->user = exchange->caller.user;
    http->is_private = exchange->caller.is_privileged || self->route->audience >= FOR_DESCRIBERS;
}

static void serve_route(void *context)
{
    dispatched_request *self = context;
    routes_serve(self->route, &self->exchange);
}

static void on_authenticated(void *context, const auth_result *result)
{
    static const unsigned statuses[] = {[AUTH_WRONG_PASSWORD] = HTTP_UNAUTHORIZED,
                                        [AUTH_UNKNOWN_TOKEN] = HTTP_FORBIDDEN,
                                        [AUTH_TOO_OFTEN] = HTTP_TOO_MANY_REQUESTS,
                                        [AUTH_TOO_BUSY] = HTTP_UNAVAILABLE};
    dispatched_request *self = context;
    exchange *exchange = &self->exchange;
    http_message_wait(exchange->http, NULL, NULL);
    if (result->status == AUTH_TOO_OFTEN || result->status == AUTH_TOO_BUSY) {
        http_message_retry_later(exchange->http, statuses[result->status], result->retry_after,
                                 result->reason);
        return;
    }
    set_caller(self, result->user);
    exchange->caller.token = arena_strdup(exchange->arena, result->token);
    exchange->refusal = result->reason;
    exchange->refusal_status = statuses[result->status];
    http_message_wait_for_turn(exchange->http, serve_route, self);
}

static credentials read_basic_credentials(arena *arena, const char *encoded)
{
    gsize length;
    g_autofree guchar *decoded = g_base64_decode(encoded, &length);
    char *user = arena_strndup(arena, (const char *)decoded, length);
    char *colon = strchr(user, ':');
    if (colon)
        *colon = '\0';
    return (credentials){.user = user, .password = colon ? colon + 1 : ""};
}

/* If the config has no users, a password is meant for some proxy on the way, and is ignored. */
static credentials read_credentials(dispatched_request *self)
{
    exchange *exchange = &self->exchange;
    credentials given = {0};
    if (!config_has_users(self->generation->config))
        return given;
    const char *basic = text_after(http_message_header(exchange->http, "Authorization"), "Basic ");
    if (basic)
        given = read_basic_credentials(exchange->arena, basic);
    else if (self->route->find_token)
        given.token = self->route->find_token(exchange);
    given.wants_token = self->route->find_token;
    given.login_key = sign_in_find_key(exchange);
    return given;
}

static void authenticate(void *context)
{
    dispatched_request *self = context;
    http_message *http = self->exchange.http;
    credentials given = read_credentials(self);
    exchange_wait_for_auth(&self->exchange,
                           auth_begin(self->dispatcher->auth, self->generation->config,
                                      &http->client, &given, on_authenticated, self));
}

/* Parsing a request takes time, so clients take turns at finding its token and at serving it. */
static void serve(void *context)
{
    dispatched_request *self = context;
    http_message *http = self->exchange.http;
    self->route = routes_find(&self->exchange, http->path);
    if (!self->route)
        return;
    if (self->route->audience == FOR_ANYONE) {
        set_caller(self, NULL);
        serve_route(self);
        return;
    }
    bool may_search =
        self->route->audience == FOR_CALLERS || self->route->audience == FOR_DESCRIBERS;
    const char *overload =
        may_search ? request_quota_begin_search(&http->quota, strlen(http->query) + http->body->len)
                   : NULL;
    if (overload)
        http_message_retry_later(http, HTTP_UNAVAILABLE, 0, overload);
    else
        http_message_wait_for_turn(http, authenticate, self);
}

/* A request can be refused before its route or its caller is known. */
static bool send_error(void *context, unsigned status, const char *reason)
{
    dispatched_request *self = context;
    exchange *exchange = &self->exchange;
    http_message *http = exchange->http;
    if (api_has_path(http->path)) {
        api_refuse(exchange, status, reason);
        return true;
    }
    if (!site_is_asked_by_browser(exchange)) {
        http_message_add_header(http, "Vary", "Accept");
        return false;
    }
    if (!exchange->path)
        exchange->path = http->path;
    if (!exchange->caller.config) {
        exchange->caller = caller_new(http->arena, self->generation->config, &http->client, NULL);
        http->is_private = exchange->caller.is_privileged;
    }
    refusal_page_send(exchange, status);
    return true;
}

static void *begin(void *context, http_message *message)
{
    dispatcher *owner = context;
    dispatched_request *self = arena_array(message->arena, dispatched_request, 1);
    *self = (dispatched_request){.exchange = {.http = message,
                                              .services = &owner->generation->services,
                                              .arena = message->arena},
                                 .dispatcher = owner,
                                 .generation = config_generation_ref(owner->generation)};
    message->send_error = send_error;
    message->error_context = self;
    return self;
}

static void end(void *context, unsigned status, milliseconds time)
{
    dispatched_request *self = context;
    const char *path = !self->route ? "other" : *self->route->path ? self->route->path : "/";
    if (status)
        request_counts_add(&self->dispatcher->counts, path, status, time);
    exchange_clear(&self->exchange);
    config_generation_unref(self->generation);
}

http_handler dispatcher_handler(dispatcher *dispatcher)
{
    return (http_handler){begin, routes_take_upload, serve, end, dispatcher};
}
