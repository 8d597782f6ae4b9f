#include "gateway/config/settings.h"

#include "base/distance.h"
#include "base/error.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/tls.h"
#include "records/charset.h"

#include <string.h>

enum { MAX_SLIPS = 2 };

const char *settings_place(settings_reader *reader, const yaml_node_t *node)
{
    return arena_printf(reader->arena, "%s:%zu", reader->path, node->start_mark.line + 1);
}

bool settings_fail(settings_reader *reader, const yaml_node_t *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_fail(reader->error, "%s: %s%s", settings_place(reader, node), reader->subject,
                      cause);
}

bool settings_blame(settings_reader *reader, const setting *key, const yaml_node_t *node)
{
    g_prefix_error(reader->error, "%s: %s%s: ", settings_place(reader, node), reader->subject,
                   key->name);
    return false;
}

static void explain_syntax(settings_reader *reader, const yaml_parser_t *parser, const char *text)
{
    /* An error in the encoding comes with an offset only. */
    bool encoding = parser->error == YAML_READER_ERROR;
    size_t line = encoding ? 0 : parser->problem_mark.line;
    for (size_t i = 0; encoding && i < parser->problem_offset; i++)
        line += text[i] == '\n';

    const char *advice = encoding ? "; save the file as UTF-8" : "";
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    if (line < g_strv_length(lines) && lines[line][strspn(lines[line], " ")] == '\t')
        advice = "; indent with spaces, not tabs";
    else if (g_str_has_prefix(text, "```"))
        advice = "; remove the lines of ```";
    else if (!encoding && (strstr(text, ":\u00A0") || strstr(text, "：")))
        advice = "; after a key, type a plain colon and a plain space";
    else if (parser->context && parser->context_mark.line != line)
        advice = arena_printf(reader->arena, ", %s from line %zu", parser->context,
                              parser->context_mark.line + 1);
    error_set(reader->error, "%s:%zu: not YAML: %s%s", reader->path, line + 1, parser->problem,
              advice);
}

static bool check_no_more(settings_reader *reader, yaml_parser_t *parser, const char *text)
{
    yaml_document_t next;
    if (!yaml_parser_load(parser, &next)) {
        explain_syntax(reader, parser, text);
        return false;
    }
    const yaml_node_t *top = yaml_document_get_root_node(&next);
    bool alone = !top || top->type == YAML_SCALAR_NODE ||
                 settings_fail(reader, top, "a second YAML document starts here; remove the ---");
    yaml_document_delete(&next);
    return alone;
}

yaml_node_t *settings_load(settings_reader *reader)
{
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(reader->path, &text, &length, reader->error))
        return NULL;

    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (guchar *)text, length);
    yaml_node_t *top = NULL;
    if (!yaml_parser_load(&parser, &reader->document)) {
        explain_syntax(reader, &parser, text);
    } else {
        top = yaml_document_get_root_node(&reader->document);
        if (!top)
            error_set(reader->error, "%s:1: the file is empty; it needs sources:", reader->path);
        if (!top || !check_no_more(reader, &parser, text)) {
            yaml_document_delete(&reader->document);
            top = NULL;
        }
    }
    yaml_parser_delete(&parser);
    return top;
}

static yaml_node_t *node_at(settings_reader *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

const char *settings_text(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    bool is_null =
        node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && text_is_one_of(text, "~ null");
    return *text && !is_null ? text : NULL;
}

const char *settings_suggest(settings_reader *reader, const char *typed, GPtrArray *names)
{
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    for (size_t slips = 1; slips <= MAX_SLIPS; slips++)
        for (guint i = 0; i < names->len; i++)
            if (edit_distance(lower, names->pdata[i], slips) <= slips)
                return arena_printf(reader->arena, " (did you mean \"%s\"?)",
                                    (char *)names->pdata[i]);
    return "";
}

/* Keys ignore case, and _ is as good as -. */
static bool is_key(const yaml_node_t *node, const char *name)
{
    g_autofree char *typed = g_strdup(settings_text(node));
    return typed && g_ascii_strcasecmp(g_strdelimit(typed, "_", '-'), name) == 0;
}

static yaml_node_pair_t *find_pair(settings_reader *reader, yaml_node_t *mapping, const char *name)
{
    if (mapping->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++)
        if (is_key(node_at(reader, pair->key), name))
            return pair;
    return NULL;
}

yaml_node_t *settings_find_key(settings_reader *reader, yaml_node_t *mapping, const char *name)
{
    const yaml_node_pair_t *pair = find_pair(reader, mapping, name);
    return pair ? node_at(reader, pair->key) : NULL;
}

static bool check_key(settings_reader *reader, yaml_node_t *mapping, yaml_node_t *name,
                      const setting *keys)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const setting *key = keys; key->name; key++) {
        if (is_key(name, key->name))
            return settings_find_key(reader, mapping, key->name) == name ||
                   settings_fail(reader, name, "\"%s\" is given twice", key->name);
        g_ptr_array_add(names, (char *)key->name);
    }
    /* "{password:secret}" is one key to YAML, and must not be repeated whole. */
    const char *typed = settings_text(name) ? settings_text(name) : "";
    if (strchr(typed, ':'))
        return settings_fail(reader, name, "put a space after \"%.*s:\"", (int)strcspn(typed, ":"),
                             typed);

    const char *advice = settings_suggest(reader, typed, names);
    g_ptr_array_add(names, NULL);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    return settings_fail(reader, name, "unknown key \"%s\"%s", typed,
                         *advice ? advice
                                 : arena_printf(reader->arena, " (the keys here are %s)", all));
}

bool settings_read(settings_reader *reader, yaml_node_t *mapping, const setting *keys, void *target)
{
    if (mapping->type != YAML_MAPPING_NODE)
        return settings_fail(reader, mapping,
                             "expected lines of \"key: value\", such as \"%s: ...\"", keys->name);
    for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++)
        if (!check_key(reader, mapping, node_at(reader, pair->key), keys))
            return false;

    for (const setting *key = keys; key->name; key++) {
        const yaml_node_pair_t *pair = find_pair(reader, mapping, key->name);
        if (pair &&
            !key->read(reader, key, node_at(reader, pair->value), (char *)target + key->offset))
            return false;
    }
    return true;
}

bool settings_each(settings_reader *reader, const setting *key, yaml_node_t *mapping,
                   entry_fn *take, void *target)
{
    if (mapping->type == YAML_SCALAR_NODE && !settings_text(mapping))
        return true;
    if (mapping->type != YAML_MAPPING_NODE)
        return settings_fail(reader, mapping,
                             "%s: expected indented lines of \"name: ...\", without dashes",
                             key->name);

    const char *subject = reader->subject;
    for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        yaml_node_t *name = node_at(reader, pair->key);
        if (!settings_text(name))
            return settings_fail(reader, name, "%s: an entry has no name", key->name);
        if (!take(reader, name, node_at(reader, pair->value), target))
            return false;
        reader->subject = subject;
    }
    return true;
}

bool settings_each_item(settings_reader *reader, yaml_node_t *list, entry_fn *take, void *target)
{
    if (list->type != YAML_SEQUENCE_NODE)
        return take(reader, list, list, target);
    for (yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++)
        if (!take(reader, node_at(reader, *item), node_at(reader, *item), target))
            return false;
    return true;
}

void settings_digest(settings_reader *reader, const yaml_node_t *node, const char *except,
                     GChecksum *digest)
{
    if (node->type == YAML_SCALAR_NODE) {
        g_checksum_update(digest, node->data.scalar.value, (gssize)node->data.scalar.length + 1);
    } else if (node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            settings_digest(reader, node_at(reader, *item), except, digest);
    } else {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++)
            for (int i = 0; i < 2 && !is_key(node_at(reader, pair->key), except); i++)
                settings_digest(reader, node_at(reader, i ? pair->value : pair->key), except,
                                digest);
    }
}

/* NULL after an error. */
static char *read_from_elsewhere(settings_reader *reader, const setting *key, yaml_node_t *value)
{
    static const setting keys[] = {
        {"env", setting_verbatim, 0, 0}, {"file", setting_path, sizeof(char *), 0}, {0}};
    const char *names[2] = {NULL, NULL};
    if (!settings_read(reader, value, keys, names))
        return NULL;
    char *text = names[0] ? g_strdup(g_getenv(names[0])) : NULL;
    if (!names[0] && !g_file_get_contents(names[1], &text, NULL, reader->error)) {
        settings_blame(reader, key, value);
        return NULL;
    }
    text = arena_take(reader->arena, text);
    for (size_t end = text ? strlen(text) : 0; end > 0 && strchr("\r\n", text[end - 1]);)
        text[--end] = '\0';
    if (text && g_str_has_prefix(text, "\uFEFF"))
        text += strlen("\uFEFF");
    if (text && *text && g_utf8_validate(text, -1, NULL))
        return text;
    settings_fail(reader, value, "%s: %s %s", key->name, names[names[0] ? 0 : 1],
                  !text   ? "is not set in the environment"
                  : *text ? "is not UTF-8"
                          : "is empty");
    return NULL;
}

bool setting_verbatim(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    bool is_elsewhere = (find_pair(reader, value, "env") || find_pair(reader, value, "file")) &&
                        value->data.mapping.pairs.top - value->data.mapping.pairs.start == 1 &&
                        settings_text(node_at(reader, value->data.mapping.pairs.start->value));
    if (!is_elsewhere && !settings_text(value))
        return settings_fail(reader, value, "%s: expected one value", key->name);
    *(char **)field = is_elsewhere ? read_from_elsewhere(reader, key, value)
                                   : arena_strdup(reader->arena, settings_text(value));
    return *(char **)field;
}

bool setting_text(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return setting_verbatim(reader, key, value, field) && g_strstrip(*(char **)field);
}

static bool refuse(settings_reader *reader, const setting *key, yaml_node_t *value,
                   const char *wanted)
{
    return settings_fail(reader, value, "%s: \"%s\" is not %s", key->name,
                         settings_text(value) ? settings_text(value) : "", wanted);
}

int settings_choose(settings_reader *reader, const setting *key, yaml_node_t *value,
                    const char *words)
{
    g_auto(GStrv) choices = g_strsplit(words, " ", -1);
    for (int i = 0; choices[i] && settings_text(value); i++)
        if (text_is_one_of(settings_text(value), choices[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", choices);
    refuse(reader, key, value, arena_printf(reader->arena, "one of %s", list));
    return -1;
}

typedef struct {
    const setting *key;
    const char *words;
    unsigned *bits;
} choices;

static bool add_choice(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const choices *self = target;
    int choice = settings_choose(reader, self->key, value, self->words);
    *self->bits |= choice >= 0 ? 1U << choice : 0;
    return choice >= 0;
}

bool settings_choose_many(settings_reader *reader, const setting *key, yaml_node_t *list,
                          const char *words, unsigned *bits)
{
    return settings_each_item(reader, list, add_choice, &(choices){key, words, bits});
}

const char *settings_folder(settings_reader *reader)
{
    g_autofree char *file = g_canonicalize_filename(reader->path, NULL);
    return arena_take(reader->arena, g_path_get_dirname(file));
}

bool setting_path(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char **path = field;
    if (!setting_text(reader, key, value, path))
        return false;
    *path = arena_take(reader->arena, g_canonicalize_filename(*path, settings_folder(reader)));
    return true;
}

bool setting_flag(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return (settings_text(value) && text_to_flag(settings_text(value), field)) ||
           refuse(reader, key, value, "true or false");
}

bool setting_duration(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return (settings_text(value) && quantity_of_time(settings_text(value), field)) ||
           refuse(reader, key, value, "a time such as 500ms, 8s or 10min");
}

bool setting_timeout(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return setting_duration(reader, key, value, field) &&
           (*(gint64 *)field > 0 ||
            settings_fail(reader, value, "%s: it must be above zero", key->name));
}

static bool check_range(settings_reader *reader, const setting *key, yaml_node_t *value,
                        size_t number)
{
    if (number == 0)
        return refuse(reader, key, value, "above zero");
    return !key->most || number <= key->most ||
           settings_fail(reader, value, "%s: the most that it can be is %zu", key->name, key->most);
}

bool setting_count(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!settings_text(value) || !text_to_count(settings_text(value), field))
        return refuse(reader, key, value, "a whole number, in digits alone");
    return check_range(reader, key, value, *(size_t *)field);
}

bool setting_size(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!settings_text(value) || !quantity_of_bytes(settings_text(value), field))
        return refuse(reader, key, value, "a size such as 64KiB or 256MiB");
    return check_range(reader, key, value, *(size_t *)field);
}

bool setting_ca_file(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!setting_path(reader, key, value, field))
        return false;
    tls_trust *trust = tls_trust_new(*(const char **)field, reader->error);
    if (!trust)
        return settings_blame(reader, key, value);
    tls_trust_free(trust);
    return true;
}

bool setting_charset(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char **name = field;
    if (!setting_text(reader, key, value, name))
        return false;
    *name = g_intern_string(*name);
    return charset_check(*name, reader->error) || settings_blame(reader, key, value);
}

bool setting_web_address(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    if (!setting_text(reader, key, value, field))
        return false;
    const char *url = *(const char **)field;
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return (uri && text_is_one_of(g_uri_get_scheme(uri), "http https") && g_uri_get_host(uri) &&
            *g_uri_get_host(uri) && !strpbrk(url, " #")) ||
           settings_fail(reader, value, "%s: expected an address such as https://example.org/path",
                         key->name);
}
