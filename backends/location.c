#include "backends/location.h"

#include "base/io/ip_address.h"
#include "base/text/text.h"
#include "base/text/text_array.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

/* Any of the parts may be empty. GUri would refuse a Z39.50 address, and a list of hosts. */
#define ADDRESS_SHAPE                                                                              \
    "^(?:[a-z0-9.+]+://|tcp:|ssl:)?(?:(?<user>[^/?:@]*)(?::[^/?@]*)?@)?"                           \
    "(?|\\[(?<host>[^]]*)\\](?=[:/?]|$)|(?<host>[^/?]*?))(?::0*(?<port>\\d*))?"                    \
    "(?:/+(?<path>[^?]*?)/*)?(?:\\?(?<query>.*))?$"

static const char *fetch_part(arena *arena, const GMatchInfo *match, const char *name)
{
    const char *written = arena_take(arena, g_match_info_fetch_named(match, name));
    const char *plain = arena_take(arena, g_uri_unescape_string(written, NULL));
    return plain ? plain : written ? written : "";
}

address_parts address_split(arena *arena, const char *url, const char *user)
{
    g_autoptr(GRegex) shape = g_regex_new(ADDRESS_SHAPE, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(shape, url, 0, &match))
        return (address_parts){user ? user : "", "", "", url, ""};
    return (address_parts){user ? user : fetch_part(arena, match, "user"),
                           fetch_part(arena, match, "host"), fetch_part(arena, match, "port"),
                           fetch_part(arena, match, "path"), fetch_part(arena, match, "query")};
}

address_parts address_split_http(arena *arena, const char *url, const char *user)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return address_split(arena, uri ? arena_take(arena, g_uri_to_string(uri)) : url, user);
}

/* Gives "" for every name of this machine, and for the folder of a PostgreSQL socket. */
static const char *plain_host(arena *arena, const char *host)
{
    ip_address address;
    if (ip_read(host, &address))
        return ip_is_loopback(address) ? "" : ip_write(arena, address);
    const char *name = arena_take(
        arena, g_ascii_strdown(host, (gssize)strlen(host) - g_str_has_suffix(host, ".")));
    bool is_local =
        *name == '/' || g_str_equal(name, "localhost") || g_str_has_suffix(name, ".localhost");
    return is_local ? "" : name;
}

static void add_text(source_location *self, const char *text)
{
    g_ptr_array_add(self->databases, g_ascii_strdown(text, -1));
}

void location_add_database(source_location *location, address_parts parts)
{
    arena *arena = location->arena;
    add_text(location,
             arena_printf(arena, "%s\n%s\n%s\n%s\n%s", parts.user, plain_host(arena, parts.host),
                          text_is_one_of(parts.port, "210 80 443 5432") ? "" : parts.port,
                          g_ascii_strcasecmp(parts.path, "default") == 0 ? "" : parts.path,
                          parts.query));
}

void location_add_databases(source_location *location, address_parts parts)
{
    g_auto(GStrv) names = g_strsplit(parts.path, "+", -1);
    parts.path = "";
    for (char **name = names; *name; name++) {
        if (**name) {
            parts.path = *name;
            location_add_database(location, parts);
        }
    }
    if (!*parts.path)
        location_add_database(location, parts);
}

void location_add_file(source_location *location, const char *path)
{
    arena *arena = location->arena;
    struct stat file;
    add_text(location,
             stat(path, &file) == 0
                 ? arena_printf(arena, "%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino)
                 : arena_take(arena, g_canonicalize_filename(path, NULL)));
}

source_location *source_location_new(const source_settings *source)
{
    arena *memory = arena_new();
    source_location *self = arena_array(memory, source_location, 1);
    *self = (source_location){memory, g_ptr_array_new_with_free_func(g_free), NULL};
    source->backend->config->locate(source, self);
    return self;
}

void source_location_free(source_location *location)
{
    g_ptr_array_unref(location->databases);
    arena_free(location->arena);
}

/* A name without its schema may be in any schema, so "public.loans" ends with "loans". */
static bool ends_with_name(const char *longer, const char *shorter)
{
    size_t start = strlen(longer) - strlen(shorter);
    return g_str_has_suffix(longer, shorter) && (start == 0 || longer[start - 1] == '.');
}

bool source_locations_overlap(const source_location *one, const source_location *other)
{
    if (one->table && other->table && !ends_with_name(one->table, other->table) &&
        !ends_with_name(other->table, one->table))
        return false;
    for (guint i = 0; i < one->databases->len; i++)
        if (text_array_has(other->databases, one->databases->pdata[i]))
            return true;
    return false;
}
