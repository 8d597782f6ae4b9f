#include "backends/settings.h"

#include "base/text/decode.h"
#include "records/marc/charset.h"

#define SOURCE_SYNTAXES "marc21 unimarc cnmarc ccf opac xml"

const char *const source_sort_names[] = {"title", "creator", "date"};

const source_syntax *source_syntax_named(const char *name)
{
    static const source_syntax syntaxes[] = {
        {"marc21", SYNTAX_MARC21, ASK_FOR_MARC},  {"unimarc", SYNTAX_UNIMARC, ASK_FOR_MARC},
        {"cnmarc", SYNTAX_UNIMARC, ASK_FOR_MARC}, {"ccf", SYNTAX_CCF, ASK_FOR_MARC},
        {"opac", SYNTAX_UNSTATED, ASK_FOR_OPAC},  {"xml", SYNTAX_UNSTATED, ASK_FOR_XML},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++)
        if (g_ascii_strcasecmp(name, syntaxes[i].name) == 0)
            return &syntaxes[i];
    return NULL;
}

bool setting_syntax(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (settings_choose(reader, key, value, SOURCE_SYNTAXES) < 0)
        return false;
    *(source_syntax *)field = *source_syntax_named(settings_text(value));
    return true;
}

bool setting_sorts(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return settings_choose_many(reader, key, value, "title creator date", field);
}

bool setting_lacks(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    unsigned named = 0;
    bool is_read = settings_choose_many(reader, key, value, CQL_FEATURES " none", &named);
    *(cql_features *)field |= named & FEATURES_BETWEEN(AND, ANCHORS);
    return is_read;
}

/* Masks can stand for every other kind. */
bool setting_truncation(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    unsigned named = 0;
    bool is_read = settings_choose_many(reader, key, value, CQL_TRUNCATIONS " none", &named);
    cql_features offered = (cql_features)named << FEATURE_RIGHT;
    if (!(offered & FEATURE_BIT(MASKS)))
        *(cql_features *)field |= FEATURES_BETWEEN(RIGHT, MASKS) & ~offered;
    return is_read;
}

bool setting_other_indexes(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    int choice = settings_choose(reader, key, value, "standard none");
    *(bool *)field = choice > 0;
    return choice >= 0;
}

bool setting_charset(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char **name = field;
    if (!setting_text(reader, key, value, name))
        return false;
    *name = g_intern_string(*name);
    return charset_check(*name, reader->error) || settings_blame(reader, key, value);
}

typedef struct {
    index_map_add_fn *add;
    const cql_index_map **map;
} index_map_parser;

static bool add_index(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    const index_map_parser *self = target;
    const setting key = {.name = settings_text(name)};
    const char *meaning;
    return setting_text(reader, &key, value, &meaning) &&
           (self->add(self->map, reader->arena, key.name, meaning, reader->error) ||
            settings_blame(reader, &key, value));
}

bool settings_read_index_map(settings_reader *reader, const setting *key, yaml_node_t *mapping,
                             index_map_add_fn *add, const cql_index_map **map)
{
    return settings_for_each_pair(reader, key, mapping, add_index, &(index_map_parser){add, map});
}

bool setting_reply_charset(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    const char **name = field;
    if (!setting_text(reader, key, value, name))
        return false;
    *name = g_intern_string(*name);
    return charset_find(*name) ||
           settings_fail(
               reader, value,
               "%s: unknown charset \"%s\" (use a name such as utf-8, windows-1250 or gb18030)",
               key->name, *name);
}
