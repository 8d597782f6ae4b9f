#include "base/settings/values.h"

#include "base/io/input_file.h"
#include "base/io/tls.h"
#include "base/text/decode.h"
#include "base/text/quantity.h"
#include "base/text/text.h"

#include <string.h>

/* Reads {env: NAME} or {file: PATH}. It gives NULL after an error. */
static char *read_from_elsewhere(settings_reader *reader, const setting *key, yaml_node_t *value)
{
    static const setting keys[] = {
        {"env", setting_verbatim, 0, 0}, {"file", setting_path, sizeof(char *), 0}, {0}};
    const char *names[2] = {NULL, NULL};
    if (!settings_read(reader, value, keys, names))
        return NULL;
    char *text = names[0] ? g_strdup(g_getenv(names[0])) : NULL;
    if (!names[0] && !input_file_read_all(names[1], &text, NULL, reader->error)) {
        settings_blame(reader, key, value);
        return NULL;
    }
    text = arena_take(reader->arena, text);
    for (size_t end = text ? strlen(text) : 0; end > 0 && strchr("\r\n", text[end - 1]);)
        text[--end] = '\0';
    if (text)
        text += utf8_mark_length(text, strlen(text));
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
    bool is_elsewhere =
        (settings_find_key(reader, value, "env") || settings_find_key(reader, value, "file")) &&
        value->data.mapping.pairs.top - value->data.mapping.pairs.start == 1 &&
        settings_text(
            yaml_document_get_node(&reader->document, value->data.mapping.pairs.start->value));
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
} choice_list;

static bool add_choice(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const choice_list *self = target;
    int choice = settings_choose(reader, self->key, value, self->words);
    *self->bits |= choice >= 0 ? 1U << choice : 0;
    return choice >= 0;
}

bool settings_choose_many(settings_reader *reader, const setting *key, yaml_node_t *list,
                          const char *words, unsigned *bits)
{
    return settings_for_each_item(reader, list, add_choice, &(choice_list){key, words, bits});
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

bool setting_pattern(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!setting_verbatim(reader, key, value, field))
        return false;
    g_autoptr(GRegex) compiled = g_regex_new(*(const char **)field, 0, 0, reader->error);
    return compiled || settings_blame(reader, key, value);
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

bool setting_count_or_zero(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    *(size_t *)field = 0;
    return g_strcmp0(settings_text(value), "0") == 0 || setting_count(reader, key, value, field);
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
