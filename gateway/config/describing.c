#include "gateway/config/describing.h"

#include "base/settings/values.h"
#include "db/db.h"
#include "gateway/config/config.h"

enum { DEFAULT_DAILY = 30 };

typedef struct {
    const setting *key;
    path_list **first;
} path_collector;

static bool add_path(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const path_collector *self = target;
    path_list **first = self->first;
    *first = arena_memdup(reader->arena, &(path_list){.next = *first}, sizeof(path_list));
    return setting_path(reader, self->key, value, &(*first)->path);
}

static bool read_paths(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return settings_for_each_item(reader, value, add_path, &(path_collector){key, field});
}

bool describing_read_thesaurus(settings_reader *reader, const setting *key, yaml_node_t *value,
                               void *field)
{
    file_list *self = field;
    self->where = arena_printf(reader->arena, "%s: %s", settings_where(reader, value), key->name);
    return read_paths(reader, key, value, &self->paths);
}

static bool read_store(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!setting_text(reader, key, value, field))
        return false;
    const source_settings *source = config_source(reader->context, *(const char **)field);
    return (source && source_is_store(source)) ||
           settings_fail(reader, value, "%s: there is no source \"%s\" that is a store", key->name,
                         *(const char **)field);
}

static bool read_database(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    return setting_text(reader, key, value, field) &&
           (config_database(reader->context, *(const char **)field) ||
            settings_fail(reader, value, "%s: there is no database or source \"%s\"", key->name,
                          *(const char **)field));
}

bool describing_read(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    static const setting keys[] = {
        {"allow", setting_groups, offsetof(describing_settings, allow), 0},
        {"into", read_store, offsetof(describing_settings, into), 0},
        {"save", setting_groups, offsetof(describing_settings, save), 0},
        {"authorities", read_paths, offsetof(describing_settings, authorities), 0},
        {"scan", read_database, offsetof(describing_settings, scan), 0},
        {0},
    };
    (void)key;
    describing_settings *self = field;
    self->where = settings_where(reader, value);
    reader->subject = "describe: ";
    bool read =
        settings_read(reader, value, keys, field) &&
        (!self->into == !self->save ||
         settings_fail(reader, value, "give both into: STORE and save: [GROUP], or neither"));
    reader->subject = "";
    return read;
}

static bool read_lower_case(settings_reader *reader, const setting *key, yaml_node_t *value,
                            char **text)
{
    if (!setting_text(reader, key, value, text))
        return false;
    *text = arena_take(reader->arena, g_ascii_strdown(*text, -1));
    return true;
}

static bool read_country(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    return read_lower_case(reader, key, value, field) &&
           (g_regex_match_simple("^[a-z]{2}(:[a-z0-9]+)*\\z", *(char **)field, 0, 0) ||
            settings_fail(reader, value, "country: expected two letters, such as cz"));
}

/* A digit at the end of a prefix could not be told from the year that follows it. */
static bool read_prefix(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return read_lower_case(reader, key, value, field) &&
           (g_regex_match_simple("^[a-z0-9]*[a-z]\\z", *(char **)field, 0, 0) ||
            settings_fail(reader, value, "prefix: expected letters, such as nk"));
}

static bool read_register(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    const char *url;
    if (!setting_text(reader, key, value, &url))
        return false;
    if (db_kind_of(url) != DB_POSTGRES && !(db_sqlite_path(url) && *db_sqlite_path(url)))
        return settings_fail(reader, value, "%s: expected sqlite:PATH or postgresql://…",
                             key->name);
    if (db_sqlite_path(url) && ((config *)reader->context)->redis.host)
        return settings_fail(reader, value,
                             "%s: nodes could each count in a file of their own; use PostgreSQL",
                             key->name);
    *(const char **)field =
        config_read_url(reader->context, url, settings_folder(reader), reader->error);
    return *(const char **)field;
}

bool describing_read_urn(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    static const setting keys[] = {
        {"country", read_country, offsetof(urn_settings, country), 0},
        {"prefix", read_prefix, offsetof(urn_settings, prefix), 0},
        {"register", read_register, offsetof(urn_settings, register_url), 0},
        {"daily", setting_count, offsetof(urn_settings, daily), 0},
        {"unlimited", setting_groups, offsetof(urn_settings, unlimited), 0},
        {0},
    };
    (void)key;
    urn_settings *self = field;
    self->daily = DEFAULT_DAILY;
    reader->subject = "urn: ";
    bool read =
        settings_read(reader, value, keys, field) &&
        ((self->country && self->prefix && self->register_url) ||
         settings_fail(reader, value,
                       "it needs a country, a prefix, and a register such as sqlite:urns.db"));
    reader->subject = "";
    return read;
}
