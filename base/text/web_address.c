#include "base/text/web_address.h"

#include "base/text/text.h"

#include <string.h>

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

static bool is_unreserved(guchar c)
{
    return g_ascii_isalnum(c) || (c && strchr("-._~", c));
}

char *web_address_encode(const char *text)
{
    GString *out = g_string_sized_new(strlen(text));
    for (const char *at = text; *at; at++) {
        guchar c = *at;
        bool is_encoded = c == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
        if (is_encoded) {
            c = g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]);
            at += 2;
        }
        if (is_unreserved(c) || (!is_encoded && strchr(":/?[]@!$&'()*+,;=", c)))
            g_string_append_c(out, (char)c);
        else
            g_string_append_printf(out, "%%%02X", c);
    }
    return g_string_free(out, false);
}

/* As a browser does, this ignores line breaks, and reads a backslash in the path as a slash. */
static char *tidy_reference(const char *reference)
{
    g_autoptr(GString) tidy = g_string_new(NULL);
    bool is_in_query = false;
    for (const char *at = reference; *at && *at != '#'; at++) {
        is_in_query |= *at == '?';
        if (!strchr("\t\r\n", *at))
            g_string_append_c(tidy, *at == '\\' && !is_in_query ? '/' : *at);
    }
    return web_address_encode(g_strstrip(tidy->str));
}

char *web_address_resolve(const char *base, const char *reference)
{
    g_autofree char *tidy = tidy_reference(reference);
    g_autoptr(GUri) from = base ? g_uri_parse(base, G_URI_FLAGS_ENCODED, NULL) : NULL;
    g_autoptr(GUri) uri = g_uri_parse_relative(from, tidy, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !text_is_one_of(g_uri_get_scheme(uri), "http https") || g_uri_get_userinfo(uri) ||
        !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return NULL;
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    if (host[strspn(host, "abcdefghijklmnopqrstuvwxyz" DIGITS "-._")] &&
        !g_hostname_is_ip_address(host))
        return NULL;
    int usual_port = g_str_equal(g_uri_get_scheme(uri), "http") ? HTTP_PORT : HTTPS_PORT;
    const char *path = g_uri_get_path(uri);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, host,
                      g_uri_get_port(uri) == usual_port ? -1 : g_uri_get_port(uri),
                      *path ? path : "/", g_uri_get_query(uri), NULL);
}

const char *web_address_path(const char *address)
{
    return strchr(strstr(address, "://") + strlen("://"), '/');
}
