#include "backends/z3950/address.h"

#include "base/error.h"
#include "base/text/text.h"

#include <string.h>

enum { STANDARD_PORT = 210 };

static bool read_authority(arena *arena, const char *text, size_t length, z_address *address)
{
    /* A password may hold an @, and no part of it must be looked up as a host. */
    const char *at = memrchr(text, '@', length);
    g_autoptr(GString) user = g_string_new_len(text, at ? at - text : 0);
    g_string_replace(user, "@", "%40", 0);
    const char *host = at ? at : text;
    g_autofree char *url =
        g_strdup_printf("z3950://%s%.*s", user->str, (int)(text + length - host), host);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!uri || !*g_uri_get_host(uri) || strchr(g_uri_get_host(uri), ' ') ||
        g_uri_get_port(uri) == 0 || g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return false;
    address->host = arena_strdup(arena, g_uri_get_host(uri));
    address->port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : STANDARD_PORT;
    address->user = arena_strdup(arena, g_uri_get_user(uri));
    address->password = arena_strdup(arena, g_uri_get_password(uri));
    return true;
}

/* Messages do not repeat the address, which may hold a password. */
bool z_address_read(arena *arena, const source_settings *settings, z_address *address,
                    GError **error)
{
    const char *authority =
        z_after_scheme(settings->url) ? z_after_scheme(settings->url) : settings->url;
    size_t length = strcspn(authority, "/");
    if (strchr(authority + length, '@') && memchr(authority, ':', length) &&
        !strchr(authority + length, '?') && !memchr(authority, '@', length))
        return error_fail(error, "write a / in a password as %%2F, or give it as password:");
    if (!read_authority(arena, authority, length, address))
        return error_fail(error, "the host or port is wrong; write z3950://host:210/database");
    address->user = settings->user ? settings->user : address->user;
    address->password = settings->password ? settings->password : address->password;
    address->settings = z3950_settings_of(settings);
    address->group = address->settings->group;

    const char *path = authority + length + (authority[length] == '/');
    g_auto(GStrv) names = g_strsplit(*path ? path : "Default", "+", -1);
    address->databases = arena_array(arena, char *, g_strv_length(names));
    address->database_count = 0;
    for (char **name = names; *name; name++) {
        char *plain = arena_take(arena, g_uri_unescape_string(*name, NULL));
        if (**name)
            address->databases[address->database_count++] =
                plain ? plain : arena_strdup(arena, *name);
    }
    if (address->database_count == 0)
        return error_fail(error, "the address names no database");

    if (!text_after(settings->url, "z3950s:") && !text_after(settings->url, "ssl:"))
        return !settings->ca_file || error_fail(error, "ca-file is for TLS; write z3950s://");
    address->trust = tls_trust_new(settings->ca_file, error);
    return address->trust;
}
