#include "gateway/http/parameters.h"

#include "base/text/text.h"

#include <string.h>

enum { MAX_PARAMETERS = 200, MAX_PAIRS = 1000, LONGEST_NAME = 200 };

static const parameter *find(const parameters *all, const char *name)
{
    for (const parameter *each = all->first; each; each = each->next)
        if (g_ascii_strcasecmp(each->name, name) == 0)
            return each;
    return NULL;
}

void parameters_add(parameters *all, const char *name, const char *value)
{
    if (strlen(name) > LONGEST_NAME) {
        diag_set(&all->problem, DIAG_PARAMETER, NULL, "a parameter's name is longer than %d bytes",
                 LONGEST_NAME);
        return;
    }
    const parameter *earlier = find(all, name);
    if (earlier) {
        all->repeated = earlier->name;
        if (!g_str_equal(earlier->value, value))
            diag_set(&all->problem, DIAG_PARAMETER_VALUE, name,
                     "%s is given twice, with different values", name);
        return;
    }
    if (++all->count > MAX_PARAMETERS) {
        diag_set(&all->problem, DIAG_PARAMETER, name, "there are more than %d parameters",
                 MAX_PARAMETERS);
        return;
    }
    parameter **end = &all->first;
    while (*end)
        end = &(*end)->next;
    *end = arena_array(all->arena, parameter, 1);
    **end = (parameter){arena_strdup(all->arena, name), arena_strdup(all->arena, value), NULL};
}

static char *decode(const char *text, size_t length, const char *charset)
{
    g_autofree char *spaced = g_strdelimit(g_strndup(text, length), "+", ' ');
    g_autofree char *bytes =
        memchr(text, '\0', length) ? NULL : g_uri_unescape_string(spaced, NULL);
    if (bytes && charset)
        return g_convert(bytes, -1, "UTF-8", charset, NULL, NULL, NULL);
    return bytes && g_utf8_validate(bytes, -1, NULL) ? g_steal_pointer(&bytes) : NULL;
}

static void add_pair(parameters *all, const char *pair, size_t length, const char *charset)
{
    const char *equals = memchr(pair, '=', length);
    size_t name_length = equals ? (size_t)(equals - pair) : length;
    g_autofree char *name = decode(pair, name_length, charset);
    g_autofree char *value =
        equals ? decode(equals + 1, length - name_length - 1, charset) : g_strdup("");
    if (name && value)
        parameters_add(all, name, value);
    else
        diag_set(&all->problem, DIAG_PARAMETER_VALUE, name, "%s is not percent-encoded %s",
                 name ? name : "a parameter's name", charset ? charset : "UTF-8");
}

void parameters_add_form(parameters *all, const char *form, size_t length, const char *charset)
{
    if (charset && text_is_one_of(charset, "utf-8 utf8"))
        charset = NULL;
    size_t pairs = 0;
    for (const char *end = form + length; form < end; form++) {
        const char *separator = memchr(form, '&', end - form);
        size_t size = (separator ? separator : end) - form;
        if (size > 0 && ++pairs > MAX_PAIRS) {
            diag_set(&all->problem, DIAG_PARAMETER, NULL,
                     "there are more than %d parameters, counting repeats", MAX_PAIRS);
            return;
        }
        if (size > 0)
            add_pair(all, form, size, charset);
        form += size;
    }
}

const char *parameters_get(const parameters *all, const char *name)
{
    const parameter *found = find(all, name);
    return found && *found->value ? found->value : NULL;
}

bool parameters_has(const parameters *all, const char *name)
{
    return find(all, name);
}
