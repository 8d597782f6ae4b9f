#include "gateway/http/proxy_headers.h"

#include "base/text/regex.h"
#include "base/text/text.h"

#include <string.h>

typedef struct {
    GString *forwarded_for; /* All its X-Forwarded-For lines, each after a comma. */
    bool has_any;           /* It has a header that only proxies add. */
} forwarding_headers;

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    forwarding_headers *seen = context;
    seen->has_any |= text_after(name, "X-Forwarded-") ||
                     text_is_one_of(name, "Forwarded Via X-Real-IP X-Client-IP True-Client-IP "
                                          "CF-Connecting-IP X-Original-Forwarded-For");
    if (text_is_one_of(name, "X-Forwarded-For"))
        g_string_append_printf(seen->forwarded_for, ",%s", value);
    return MHD_YES;
}

/* Some proxies add the port to the address. */
static ip_address read_hop(char *text)
{
    ip_address address;
    text = g_strstrip(text);
    if (!ip_read(text, &address)) {
        text[strcspn(text, *text == '[' ? "]" : ":")] = '\0';
        ip_read(text + (*text == '['), &address);
    }
    return address;
}

/* Each proxy adds its own client at the end of the list. So the list is read backwards, as far as
 * the first address that is not a listed proxy. That client could have made up whatever comes
 * before. */
static ip_address skip_proxies(ip_address peer, char *hops, const config *config)
{
    ip_address address = peer;
    while (*hops && ip_is_among(address, config->access.proxies)) {
        char *comma = strrchr(hops, ',');
        address = read_hop(comma + 1);
        *comma = '\0';
    }
    return address;
}

client_address proxy_headers_find_client(arena *arena, const http_connection *connection,
                                         const config *config)
{
    g_autoptr(GString) hops = g_string_new(NULL);
    forwarding_headers seen = {hops, false};
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, note_header, &seen);
    ip_address address = skip_proxies(connection->peer, hops->str, config);
    return client_address_new(config, address, client_name(arena, address), seen.has_any);
}

static bool is_host_and_port(const char *text)
{
    static GRegex *shape;
    return g_regex_match(regex_once(&shape,
                                    "^([\\w.-]{1,253}|\\[[[:xdigit:]:.]{2,45}\\])(:\\d{1,5})?\\z",
                                    G_REGEX_RAW),
                         text, 0, NULL);
}

const char *proxy_headers_find_base_url(const http_message *message,
                                        const http_connection *connection, const config *config)
{
    const char *host = http_message_header(message, MHD_HTTP_HEADER_HOST);
    if (config->public_url || !*host)
        return config->public_url ? config->public_url : connection->server->url;
    bool is_secure = connection->certificate ||
                     (ip_is_among(connection->peer, config->access.proxies) &&
                      text_is_one_of(http_message_header(message, "X-Forwarded-Proto"), "https"));
    const char *url = arena_printf(message->arena, "http%s://%s", is_secure ? "s" : "", host);
    return is_host_and_port(host) && g_uri_is_valid(url, G_URI_FLAGS_ENCODED, NULL) ? url : NULL;
}
