#include "gateway/http/proxy_headers.h"

#include "base/text/text.h"

typedef struct {
    GString *forwarded_for;
    bool is_relayed;
} relays;

/* A proxy may add a line of its own after the client's. */
static enum MHD_Result note_relay(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    relays *seen = context;
    seen->is_relayed |= caller_header_is_relays(name);
    if (text_is_one_of(name, "X-Forwarded-For"))
        g_string_append_printf(seen->forwarded_for, ",%s", value);
    return MHD_YES;
}

caller addresses_find_caller(const exchange *request, const http_connection *conn,
                             struct MHD_Connection *connection)
{
    g_autoptr(GString) hops = g_string_new(NULL);
    relays seen = {hops, false};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, note_relay, &seen);
    return caller_of(request->arena, conn->peer, hops->str, seen.is_relayed, request->config);
}

const char *addresses_find_base(const exchange *request, const http_connection *conn)
{
    const config *settings = request->config;
    const char *host = request->header(request, MHD_HTTP_HEADER_HOST);
    if (settings->public_url || !*host)
        return settings->public_url ? settings->public_url : conn->state->url;
    bool is_secure = conn->certificate ||
                     (ip_is_among(conn->peer, settings->access.proxies) &&
                      text_is_one_of(request->header(request, "X-Forwarded-Proto"), "https"));
    const char *url = arena_printf(request->arena, "http%s://%s", is_secure ? "s" : "", host);
    bool valid = g_regex_match(conn->state->host_shape, host, 0, NULL) &&
                 g_uri_is_valid(url, G_URI_FLAGS_ENCODED, NULL);
    return valid ? url : NULL;
}
