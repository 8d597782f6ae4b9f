#include "gateway/config/twins.h"

#include "backends/sql/db/db.h"
#include "base/network.h"
#include "base/text.h"

#include <stdint.h>
#include <sys/stat.h>

/* Any of the parts may be empty. GUri would refuse a Z39.50 address, and a list of hosts. */
#define ADDRESS_SHAPE                                                                              \
    "^(?:[a-z0-9.+]+://|tcp:|ssl:)?(?:(?<user>[^/?:@]*)(?::[^/?@]*)?@)?"                           \
    "(?|\\[(?<host>[^]]*)\\](?=[:/?]|$)|(?<host>[^/?]*?))(?::0*(?<port>\\d*))?"                    \
    "(?:/+(?<path>[^?]*?)/*)?(?:\\?(?<query>.*))?$"

typedef struct {
    const char *user;
    const char *host;
    const char *port;
    const char *path;
    const char *query;
} address_parts;

static const char *fetch_part(arena *arena, const GMatchInfo *match, const char *name)
{
    const char *written = arena_take(arena, g_match_info_fetch_named(match, name));
    const char *plain = arena_take(arena, g_uri_unescape_string(written, NULL));
    return plain ? plain : written ? written : "";
}

static address_parts split_address(arena *arena, const char *url)
{
    g_autoptr(GRegex) shape = g_regex_new(ADDRESS_SHAPE, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(shape, url, 0, &match))
        return (address_parts){"", "", "", url, ""};
    return (address_parts){fetch_part(arena, match, "user"), fetch_part(arena, match, "host"),
                           fetch_part(arena, match, "port"), fetch_part(arena, match, "path"),
                           fetch_part(arena, match, "query")};
}

/* These parameters override the address's parts. The others do not choose the database. */
static void apply_postgres_parameters(arena *arena, address_parts *parts)
{
    g_auto(GStrv) pairs = g_strsplit(parts->query, "&", -1);
    const struct {
        const char *name;
        const char **part;
    } known[] = {{"user=", &parts->user},
                 {"hostaddr=", &parts->host},
                 {"host=", &parts->host},
                 {"port=", &parts->port},
                 {"dbname=", &parts->path}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        for (char **pair = pairs; *pair; pair++)
            if (text_after(*pair, known[i].name))
                *known[i].part = arena_strdup(arena, text_after(*pair, known[i].name));
    parts->query = "";
}

/* This machine is "", as is the folder of a PostgreSQL socket. */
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

static const char *key_of_server(arena *arena, const source_settings *source)
{
    address_parts parts = split_address(arena, source->url);
    bool is_postgres = db_kind_of(source->url) == DB_POSTGRES;
    if (is_postgres)
        apply_postgres_parameters(arena, &parts);
    const char *user = source->user ? source->user : parts.user;
    const char *path = is_postgres && !*parts.path ? user : parts.path;
    /* A store has the same records for every login. */
    bool is_store = is_postgres && !source->table.name;
    return arena_printf(arena, "%s\n%s\n%s\n%s\n%s", is_store ? "" : user,
                        plain_host(arena, parts.host),
                        text_is_one_of(parts.port, "210 80 443 5432") ? "" : parts.port,
                        g_ascii_strcasecmp(path, "default") == 0 ? "" : path, parts.query);
}

static const char *key_of_address(arena *arena, const source_settings *source)
{
    const char *path = db_sqlite_path(source->url) ? db_sqlite_path(source->url) : source->url;
    struct stat file;
    if (*path == '/' && stat(path, &file) == 0)
        return arena_printf(arena, "%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return *path == '/' ? arena_take(arena, g_canonicalize_filename(path, NULL))
                        : key_of_server(arena, source);
}

char *twin_key(const source_settings *source)
{
    g_autoptr(arena) scratch = arena_new();
    const char *table = source->table.name ? source->table.name : "";
    return g_ascii_strdown(arena_printf(scratch, "%s\n%s", key_of_address(scratch, source), table),
                           -1);
}
