#include "gateway/config/twins.h"

#include "base/io/ip_address.h"
#include "base/text/text.h"
#include "db/db.h"

#include <stdint.h>
#include <sys/stat.h>

/* Any of the parts may be empty. GUri would refuse a Z39.50 address, and a list of hosts. */
#define ADDRESS_SHAPE                                                                              \
    "^(?:[a-z0-9.+]+://|tcp:|ssl:)?(?:(?<user>[^/?:@]*)(?::[^/?@]*)?@)?"                           \
    "(?|\\[(?<host>[^]]*)\\](?=[:/?]|$)|(?<host>[^/?]*?))(?::0*(?<port>\\d*))?"                    \
    "(?:/+(?<path>[^?]*?)/*)?(?:\\?(?<query>.*))?$"

struct source_places {
    GPtrArray *places; /* a text for each file or database, whatever its address's spelling */
    const char *table; /* or NULL */
};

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

static const char *name_database(arena *arena, const address_parts *parts, const char *user,
                                 const char *database)
{
    return arena_printf(arena, "%s\n%s\n%s\n%s\n%s", user, plain_host(arena, parts->host),
                        text_is_one_of(parts->port, "210 80 443 5432") ? "" : parts->port,
                        g_ascii_strcasecmp(database, "default") == 0 ? "" : database, parts->query);
}

static void add_place(source_places *self, const char *place)
{
    g_ptr_array_add(self->places, g_ascii_strdown(place, -1));
}

/* A store has the same records for every login, and its tables are in a schema of their own. */
static void add_postgres_database(source_places *self, arena *arena, const source_settings *source)
{
    address_parts parts = split_address(arena, source->url);
    apply_postgres_parameters(arena, &parts);
    const char *user = source->user ? source->user : parts.user;
    bool is_store = !self->table || text_after(self->table, "srugate.");
    add_place(self, name_database(arena, &parts, is_store ? "\tstore" : user,
                                  *parts.path ? parts.path : user));
}

/* A Z39.50 address may list several databases, as in host/books+serials. */
static void add_server_databases(source_places *self, arena *arena, const source_settings *source)
{
    address_parts parts = split_address(arena, source->url);
    const char *user = source->user ? source->user : parts.user;
    g_auto(GStrv) names = g_strsplit(parts.path, "+", -1);
    for (char **name = names; *name; name++)
        if (**name)
            add_place(self, name_database(arena, &parts, user, *name));
    if (self->places->len == 0)
        add_place(self, name_database(arena, &parts, user, ""));
}

static void add_file(source_places *self, arena *arena, const char *path)
{
    struct stat file;
    add_place(self,
              stat(path, &file) == 0
                  ? arena_printf(arena, "%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino)
                  : arena_take(arena, g_canonicalize_filename(path, NULL)));
}

source_places *source_places_new(const source_settings *source)
{
    g_autoptr(arena) scratch = arena_new();
    source_places *self = g_new(source_places, 1);
    *self = (source_places){g_ptr_array_new_with_free_func(g_free), source->table.name};
    const char *path = db_sqlite_path(source->url) ? db_sqlite_path(source->url) : source->url;
    if (*path == '/')
        add_file(self, scratch, path);
    else if (db_kind_of(source->url) == DB_POSTGRES)
        add_postgres_database(self, scratch, source);
    else
        add_server_databases(self, scratch, source);
    return self;
}

void source_places_free(source_places *places)
{
    g_ptr_array_unref(places->places);
    g_free(places);
}

/* A store has the records of every table in its place. */
bool source_places_overlap(const source_places *one, const source_places *other)
{
    if (one->table && other->table && g_ascii_strcasecmp(one->table, other->table) != 0)
        return false;
    for (guint i = 0; i < one->places->len; i++)
        if (g_ptr_array_find_with_equal_func(other->places, one->places->pdata[i], g_str_equal,
                                             NULL))
            return true;
    return false;
}
