#include "backends/store/site_settings.h"

#include "backends/credentials.h"
#include "base/settings/name_list.h"
#include "base/settings/values.h"
#include "base/text/text.h"
#include "base/text/web_address.h"

#include <string.h>

#define MIB ((size_t)1 << 20)

static const site_settings defaults = {.depth = 1000,
                                       .documents = 10000,
                                       .bytes = 2048 * MIB,
                                       .document_size = 64 * MIB,
                                       .delay = 1000};

/* As with a repository, the key has no scheme. */
static bool read_site(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char *text;
    if (!setting_text(reader, key, value, &text))
        return false;
    *(const char **)field = arena_take(reader->arena, web_address_resolve(NULL, text));
    return *(const char **)field ||
           settings_fail(reader, value,
                         "site: expected an address such as https://example.org/reports/%s",
                         strchr(text, '@') ? "; give a login with user: and password:" : "");
}

typedef struct {
    const setting *key;
    text_list *list;
} list_reader;

static bool add_text(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const list_reader *self = target;
    text_list *list = self->list;
    list->items = arena_grow(reader->arena, list->items, list->count, sizeof *list->items);
    return setting_text(reader, self->key, value, &list->items[list->count++]);
}

static bool read_texts(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return settings_for_each_item(reader, value, add_text, &(list_reader){key, field});
}

/* A pattern may be a whole address. One that does not begin with a slash may match anywhere. */
static bool read_patterns(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    text_list *list = field;
    if (!read_texts(reader, key, value, list))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->items[i];
        if (*text == '^' || strchr(text, '\\'))
            return settings_fail(reader, value,
                                 "%s: expected a pattern such as /print/ or *.zip$, which is not a "
                                 "regular expression",
                                 key->name);
        g_autofree char *address = web_address_resolve(NULL, text);
        g_autofree char *pattern = web_address_encode(address ? web_address_path(address) : text);
        list->items[i] = arena_printf(reader->arena, "%s%s", *pattern == '/' ? "" : "*", pattern);
    }
    return true;
}

#define AT(member) offsetof(site_settings, member)

static const setting site_keys[] = {
    {"site", read_site, AT(url), 0},
    {"include", read_patterns, AT(include), 0},
    {"exclude", read_patterns, AT(exclude), 0},
    {"depth", setting_count_or_zero, AT(depth), 1000},
    {"documents", setting_count, AT(documents), 100000000},
    {"bytes", setting_size, AT(bytes), 0},
    {"document-size", setting_size, AT(document_size), 1024 * MIB},
    {"delay", setting_duration, AT(delay), 0},
    {"archive", setting_path, AT(archive), 0},
    {"archive-allow", setting_groups, AT(archive_allow), 0},
    {"crawl", setting_flag, AT(is_crawled), 0},
    {"full-text", setting_flag, AT(keeps_text), 0},
    {"subject", read_texts, AT(subjects), 0},
    {0},
};

bool site_settings_read(settings_reader *reader, yaml_node_t *mapping, const setting *shared_keys,
                        harvest_settings *harvest)
{
    g_autoptr(GArray) keys = g_array_new(true, false, sizeof(setting));
    g_array_append_vals(keys, site_keys, G_N_ELEMENTS(site_keys) - 1);
    for (const setting *each = shared_keys; each->name; each++)
        g_array_append_vals(keys, each, 1);
    site_settings *site = arena_memdup(reader->arena, &defaults, sizeof defaults);
    site->is_crawled = true;
    if (!settings_check_keys(reader, mapping, (const setting *)keys->data) ||
        !settings_read_values(reader, mapping, site_keys, site) ||
        !settings_read_values(reader, mapping, shared_keys, harvest))
        return false;
    if (site->archive_allow && !site->archive)
        return settings_fail(reader, mapping, "archive-allow: it needs an archive:");
    harvest->site = site;
    harvest->url = harvest->label = site->url;
    harvest->every = site->is_crawled ? harvest->every : 0;
    if (!settings_find_key(reader, mapping, "full-text"))
        site->keeps_text = !harvest_has_credentials(harvest);
    const char *rest = strstr(site->url, "://") + strlen("://");
    harvest->key = arena_printf(reader->arena, SITE_KEY_PREFIX "%.*s",
                                (int)strlen(rest) - g_str_has_suffix(rest, "/"), rest);
    return true;
}
