#include "gateway/config/access.h"

#include "base/settings/values.h"
#include "base/text/text.h"

#include <crypt.h>
#include <string.h>

bool user_may_call_from(const user_settings *user, ip_address address)
{
    return !user->networks || ip_is_among(address, user->networks);
}

bool groups_are_allowed(name_list allowed, name_list groups)
{
    for (; allowed && *allowed; allowed++)
        if (g_str_equal(*allowed, EVERYONE) || (groups && g_strv_contains(groups, *allowed)))
            return true;
    return false;
}

static bool add_network(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                        void *target)
{
    (void)name;
    ip_range **ranges = target;
    *ranges = arena_memdup(reader->arena, &(ip_range){.next = *ranges}, sizeof(ip_range));
    const char *text = settings_text(value) ? settings_text(value) : "";
    return ip_range_read(text, *ranges) ||
           settings_fail(reader, value,
                         "\"%s\" is not an address or a range, such as 192.0.2.0/24 or "
                         "192.0.2.7-192.0.2.9",
                         text);
}

bool setting_networks(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return settings_for_each_item(reader, value, add_network, field) &&
           (*(ip_range **)field ||
            settings_fail(reader, value, "%s: the list is empty", key->name));
}

static bool read_hash(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!setting_text(reader, key, value, field))
        return false;
    const char *hash = *(const char **)field;
    int check = crypt_checksalt(hash);
    return (g_regex_match_simple("^\\$\\w+\\$.*\\$[./\\w]{22,}\\z", hash, 0, 0) &&
            check != CRYPT_SALT_INVALID && check != CRYPT_SALT_METHOD_DISABLED) ||
           settings_fail(reader, value,
                         "%s: expected a crypt(3) hash, which \"srugate password\" makes",
                         key->name);
}

static bool add_user(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    static const setting keys[] = {
        {"password", read_hash, offsetof(user_settings, hash), 0},
        {"groups", setting_groups, offsetof(user_settings, groups), 0},
        {"networks", setting_networks, offsetof(user_settings, networks), 0},
        {0},
    };
    user_settings *user = arena_array(reader->arena, user_settings, 1);
    user->name = arena_strdup(reader->arena, settings_text(name));
    reader->subject = arena_printf(reader->arena, "user \"%s\": ", user->name);
    if (!g_regex_match_simple("^[^:\\s\\pC]+\\z", user->name, 0, 0))
        return settings_fail(reader, name, "a name may hold no colon or space");
    if (!g_hash_table_insert(((access_settings *)target)->users, (char *)user->name, user))
        return settings_fail(reader, name, "it is given twice");
    return settings_read(reader, value, keys, user) &&
           (user->hash || settings_fail(reader, name, "it needs a password"));
}

bool access_read_users(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return settings_for_each_pair(reader, key, value, add_user, field);
}

static bool add_group(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    static const setting keys[] = {{"networks", setting_networks, 0, 0}, {0}};
    access_settings *self = target;
    network_group *group = arena_array(reader->arena, network_group, 1);
    *group = (network_group){arena_take(reader->arena, g_utf8_strdown(settings_text(name), -1)),
                             NULL, self->groups};
    self->groups = group;
    reader->subject = arena_printf(reader->arena, "group \"%s\": ", group->name);
    if (g_str_equal(group->name, EVERYONE))
        return settings_fail(reader, name, "every caller is in this group; choose another name");
    return value->type == YAML_MAPPING_NODE
               ? settings_read(reader, value, keys, &group->networks)
               : setting_networks(reader, keys, value, &group->networks);
}

bool access_read_groups(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return settings_for_each_pair(reader, key, value, add_group, field);
}

bool access_read_tls(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    static const setting keys[] = {
        {"certificate", setting_path, offsetof(access_settings, certificate), 0},
        {"key", setting_path, offsetof(access_settings, key), 0},
        {0},
    };
    access_settings *self = field;
    if (!settings_read(reader, value, keys, self))
        return false;
    self->key = self->key ? self->key : self->certificate;
    return self->certificate ||
           settings_fail(reader, value, "%s: it needs a certificate", key->name);
}
