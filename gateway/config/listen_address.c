#include "gateway/config/listen_address.h"

#include "base/error.h"
#include "base/text/text.h"

bool listen_address_read(arena *arena, const char *text, listen_address *address, GError **error)
{
    size_t number;
    const char *host = text_to_count(text, &number) ? "127.0.0.1:"
                       : *text == ':'               ? "127.0.0.1"
                                                    : "";
    g_autofree char *url =
        g_strconcat(text_after(text, "http://") ? "" : "http://", host, text, NULL);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    if (!uri || !*g_uri_get_host(uri) || g_uri_get_port(uri) < 0 ||
        strlen(g_uri_get_path(uri)) > 1 || g_uri_get_userinfo(uri))
        return error_fail(error, "\"%s\" is not HOST:PORT, such as 127.0.0.1:8210 or [::1]:8210",
                          text);
    *address = (listen_address){arena_strdup(arena, g_uri_get_host(uri)), g_uri_get_port(uri)};
    return true;
}

bool listen_address_equal(const listen_address *a, const listen_address *b)
{
    return g_strcmp0(a->host, b->host) == 0 && a->port == b->port;
}

char *listen_address_url(const listen_address *address, bool is_secure)
{
    return g_uri_join(G_URI_FLAGS_NONE, is_secure ? "https" : "http", NULL, address->host,
                      address->port, "", NULL, NULL);
}
