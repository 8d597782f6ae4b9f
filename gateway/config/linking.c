#include "gateway/config/linking.h"

#include "backends/settings.h"
#include "base/settings/values.h"
#include "records/citation/link_template.h"

enum { DEFAULT_TIMEOUT = 3000 };

linking_settings linking_defaults(void)
{
    return (linking_settings){.searches = true,
                              .timeout = DEFAULT_TIMEOUT,
                              .doi = "https://doi.org/{doi}",
                              .pubmed = "https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
                              .ads = "https://ui.adsabs.harvard.edu/abs/{bibcode}",
                              .urn = "https://nbn-resolving.org/{urn}"};
}

bool setting_link_template(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    return setting_text(reader, key, value, field) &&
           (link_template_check(*(const char **)field, reader->error) ||
            settings_blame(reader, key, value));
}

bool setting_openurl_version(settings_reader *reader, const setting *key, yaml_node_t *value,
                             void *field)
{
    int choice = settings_choose(reader, key, value, "0.1 1.0");
    *(bool *)field = choice == 0;
    return choice >= 0;
}

static bool read_database(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    linking_settings *self = field;
    self->database_where = settings_where(reader, value);
    return setting_text(reader, key, value, &self->database);
}

#define AT(member) offsetof(linking_settings, member)

bool linking_read(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    static const setting keys[] = {
        {"proxy", setting_link_template, AT(proxy), 0},
        {"direct", setting_flag, AT(is_direct), 0},
        {"database", read_database, 0, 0},
        {"search", setting_flag, AT(searches), 0},
        {"timeout", setting_timeout, AT(timeout), 0},
        {"doi", setting_link_template, AT(doi), 0},
        {"pubmed", setting_link_template, AT(pubmed), 0},
        {"ads", setting_link_template, AT(ads), 0},
        {"urn", setting_link_template, AT(urn), 0},
        {"request", setting_link_template, AT(request), 0},
        {0},
    };
    (void)key;
    reader->subject = "linking: ";
    bool read = settings_read(reader, value, keys, field);
    reader->subject = "";
    return read;
}

static bool add_template(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                         void *target)
{
    (void)name;
    link_templates **end = target;
    while (*end)
        end = &(*end)->next;
    *end = arena_array(reader->arena, link_templates, 1);
    return setting_link_template(reader, &(setting){.name = "article"}, value, &(*end)->text);
}

static bool read_templates(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    (void)key;
    return settings_for_each_item(reader, value, add_template, field);
}

static bool read_date_order(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    int choice = settings_choose(reader, key, value, "day-first month-first");
    *(date_order *)field = DATES_DAY_FIRST + choice;
    return choice >= 0;
}

static bool add_holdings(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                         void *target)
{
    static const setting keys[] = {
        {"kbart", setting_path, offsetof(holdings_settings, path), 0},
        {"title", setting_text, offsetof(holdings_settings, title), 0},
        {"charset", setting_charset, offsetof(holdings_settings, charset), 0},
        {"dates", read_date_order, offsetof(holdings_settings, dates), 0},
        {"proxy", setting_flag, offsetof(holdings_settings, is_proxied), 0},
        {"article", read_templates, offsetof(holdings_settings, articles), 0},
        {0},
    };
    (void)name;
    holdings_settings ***end = target;
    holdings_settings *added = **end = arena_array(reader->arena, holdings_settings, 1);
    *added = (holdings_settings){.where = settings_where(reader, value), .is_proxied = true};
    *end = &added->next;
    if (value->type == YAML_SCALAR_NODE)
        return setting_path(reader, &keys[0], value, &added->path);
    return settings_read(reader, value, keys, added) &&
           (added->path || settings_fail(reader, value, "it needs a kbart file"));
}

bool linking_read_holdings(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    (void)key;
    holdings_settings **end = &((linking_settings *)field)->holdings;
    reader->subject = "holdings: ";
    bool read = settings_for_each_item(reader, value, add_holdings, &end);
    reader->subject = "";
    return read;
}

static bool add_resolver(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                         void *target)
{
    static const setting keys[] = {
        {"url", setting_web_address, offsetof(named_resolver, resolver.url), 0},
        {"title", setting_text, offsetof(named_resolver, title), 0},
        {"openurl", setting_openurl_version, offsetof(named_resolver, resolver.is_0_1), 0},
        {0},
    };
    named_resolver ***end = target;
    named_resolver *added = **end = arena_array(reader->arena, named_resolver, 1);
    added->name = added->title = arena_strdup(reader->arena, settings_text(name));
    *end = &added->next;
    reader->subject = arena_printf(reader->arena, "resolver \"%s\": ", added->name);
    if (value->type == YAML_SCALAR_NODE)
        return setting_web_address(reader, &keys[0], value, &added->resolver.url);
    return settings_read(reader, value, keys, added) &&
           (added->resolver.url || settings_fail(reader, name, "it needs a url"));
}

bool linking_read_resolvers(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    named_resolver **end = &((linking_settings *)field)->resolvers;
    bool read = settings_for_each_pair(reader, key, value, add_resolver, &end);
    reader->subject = "";
    return read;
}
