#include "gateway/frontends/api/api.h"

#include "base/text/text.h"
#include "gateway/frontends/api/problem.h"

bool api_has_path(const char *path)
{
    const char *rest = text_after(path, "/api");
    return rest && (!*rest || *rest == '/');
}

void api_serve_nothing(exchange *exchange)
{
    http_message_send_text(exchange->http, HTTP_NOT_FOUND,
                           "There is nothing here. The API is described at %s",
                           exchange_url(exchange, "api", "openapi.json"));
}

const char *api_find_token(exchange *exchange)
{
    const char *token = text_after(http_message_header(exchange->http, "Authorization"), "Bearer ");
    if (!token) {
        parameters given = http_message_parameters(exchange->http);
        token = parameters_get(&given, "x-authenticationToken");
    }
    return token ? g_strstrip(arena_strdup(exchange->arena, token)) : NULL;
}

void api_refuse(exchange *exchange, unsigned status, const char *reason)
{
    problem_send_status(exchange, status, reason);
}
