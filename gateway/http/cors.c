#include "gateway/http/cors.h"

void cors_add_headers(http_message *message, name_list origins)
{
    if (!origins)
        return;
    const char *origin = http_message_header(message, "Origin");
    bool is_listed = g_strv_contains(origins, origin) && *origin != '*';
    http_message_add_header(message, "Vary", "Origin");
    /* "*" never opens a private reply. Otherwise any site could search licensed sources through the
     * browser of a reader who is on the campus. */
    if (!is_listed && (message->is_private || !g_strv_contains(origins, "*")))
        return;
    http_message_add_header(message, "Access-Control-Allow-Origin", is_listed ? origin : "*");
    http_message_add_header(message, "Access-Control-Expose-Headers",
                            "Srugate-Incomplete, Srugate-Rerun, Retry-After");
    if (is_listed)
        http_message_add_header(message, "Access-Control-Allow-Credentials", "true");
    if (!g_str_equal(message->method, "OPTIONS"))
        return;
    http_message_add_header(message, "Access-Control-Allow-Methods", "GET, POST");
    http_message_add_header(message, "Access-Control-Allow-Headers",
                            "Authorization, Content-Type, SOAPAction");
    http_message_add_header(message, "Access-Control-Max-Age", "600");
}
