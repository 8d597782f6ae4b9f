#include "gateway/http/cors.h"

void cors_add_headers(exchange *exchange)
{
    name_list origins = exchange->config->access.origins;
    if (!origins)
        return;
    const char *origin = exchange->header(exchange, "Origin");
    bool is_listed = g_strv_contains(origins, origin) && *origin != '*';
    exchange_add_header(exchange, "Vary", "Origin");
    /* Any site could otherwise search licensed sources through a reader who is on the campus. */
    if (!is_listed && (exchange->is_private || !g_strv_contains(origins, "*")))
        return;
    exchange_add_header(exchange, "Access-Control-Allow-Origin", is_listed ? origin : "*");
    exchange_add_header(exchange, "Access-Control-Expose-Headers",
                        "Srugate-Incomplete, Srugate-Rerun, Retry-After");
    if (is_listed)
        exchange_add_header(exchange, "Access-Control-Allow-Credentials", "true");
    if (!g_str_equal(exchange->method, "OPTIONS"))
        return;
    exchange_add_header(exchange, "Access-Control-Allow-Methods", "GET, POST");
    exchange_add_header(exchange, "Access-Control-Allow-Headers",
                        "Authorization, Content-Type, SOAPAction");
    exchange_add_header(exchange, "Access-Control-Max-Age", "600");
}
