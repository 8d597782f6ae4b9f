#include "backends/sql/address.h"

#include "base/text/text.h"
#include "store/store.h"

/* It stands for any login in the location of a store. No real user has this name. */
#define STORE_LOGIN "\tstore"

db_kind sql_kind_of(const char *url)
{
    const char *path = db_sqlite_path(url);
    return path && !*path ? DB_NONE : db_kind_of(url);
}

const char *sql_resolve_path(arena *arena, const char *url, const char *folder)
{
    const char *path = db_sqlite_path(url);
    return path ? arena_printf(arena, "sqlite:%s",
                               arena_take(arena, g_canonicalize_filename(path, folder)))
                : NULL;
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

static const char *plain_table_name(arena *arena, const char *table)
{
    g_auto(GStrv) pieces = g_strsplit_set(table, "\"`[]", -1);
    g_autofree char *unquoted = g_strjoinv("", pieces);
    return arena_take(arena, g_utf8_casefold(unquoted, -1));
}

/* In PostgreSQL, a store's tables are in the schema "srugate". A name without a schema may be found
 * there too, since the search path begins with the schema that is named after the user. */
bool sql_may_be_table_of_store(const char *url, const char *table)
{
    if (db_kind_of(url) != DB_POSTGRES)
        return db_kind_of(url) == DB_SQLITE;
    g_autoptr(arena) scratch = arena_new();
    const char *name = plain_table_name(scratch, table);
    return text_after(name, "srugate.") || strstr(name, ".srugate.") || store_has_table_named(name);
}

/* A store has the same records for every login. Other tables may depend on the login. */
static void locate_in_postgres(const source_settings *settings, source_location *location)
{
    address_parts parts = address_split(location->arena, settings->url, NULL);
    apply_postgres_parameters(location->arena, &parts);
    parts.user = settings->user ? settings->user : parts.user;
    parts.path = *parts.path ? parts.path : parts.user;
    if (location->table)
        location_add_database(location, parts);
    parts.user = STORE_LOGIN;
    if (!location->table || sql_may_be_table_of_store(settings->url, location->table))
        location_add_database(location, parts);
}

/* The value of the first of those keys in an ODBC connection string, without braces; or "". */
static const char *odbc_value(arena *arena, const char *text, const char *keys)
{
    const char *value =
        text_find(arena, arena_printf(arena, "(?:^|;)\\s*(?:%s)\\s*=\\s*\\{?([^;}]*)", keys), text);
    return value ? g_strstrip(arena_strdup(arena, value)) : "";
}

/* Only the keys that choose the database count. They make the same location as a postgresql://
 * address of that database would. A data source in odbc.ini is known by its name alone. */
static void locate_in_odbc(const source_settings *settings, source_location *location)
{
    arena *arena = location->arena;
    const char *text = arena_take(arena, g_utf8_make_valid(strchr(settings->url, ':') + 1, -1));
    const char *data_source = strchr(text, '=') ? odbc_value(arena, text, "DSN") : text;
    const char *port = odbc_value(arena, text, "Port");
    address_parts parts = {
        settings->user ? settings->user : odbc_value(arena, text, "UID|User|Username"),
        odbc_value(arena, text, "Server|Servername|Host"), g_str_equal(port, "3306") ? "" : port,
        odbc_value(arena, text, "Database|DB"), ""};
    if (*data_source)
        location_add_database(location, (address_parts){parts.user, "", "", "", data_source});
    if (!*data_source || *parts.path)
        location_add_database(location, parts);
    parts.user = STORE_LOGIN;
    if (location->table && text_after(location->table, "srugate."))
        location_add_database(location, parts);
}

void sql_locate(const source_settings *settings, const char *table, source_location *location)
{
    location->table = table ? plain_table_name(location->arena, table) : NULL;
    if (db_sqlite_path(settings->url))
        location_add_file(location, db_sqlite_path(settings->url));
    else if (db_kind_of(settings->url) == DB_POSTGRES)
        locate_in_postgres(settings, location);
    else
        locate_in_odbc(settings, location);
}
