#include "gateway/http/parameters.h"

#include "base/text/form.h"
#include "base/text/text.h"

#include <string.h>

enum { MAX_PARAMETERS = 200, MAX_FIELDS = 1000, LONGEST_NAME = 200 };

static const parameter *find(const parameters *all, const char *name)
{
    for (const parameter *each = all->first; each; each = each->next)
        if (g_ascii_strcasecmp(each->name, name) == 0)
            return each;
    return NULL;
}

/* Both texts are already in the arena. */
static void add_without_copying(parameters *all, const char *name, const char *value)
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
    **end = (parameter){name, value, NULL};
}

void parameters_add(parameters *all, const char *name, const char *value)
{
    add_without_copying(all, arena_strdup(all->arena, name), arena_strdup(all->arena, value));
}

static void add_field(parameters *all, const form_field *field, const char *charset)
{
    form_text name = form_decode(all->arena, field->name, charset);
    form_text value = form_decode(all->arena, field->value, charset);
    const char *known_name = form_text_is_sound(name) ? name.text : NULL;
    if (known_name && form_text_is_sound(value))
        add_without_copying(all, name.text, value.text);
    else
        diag_set(&all->problem, DIAG_PARAMETER_VALUE, known_name, "%s is not percent-encoded %s",
                 known_name ? known_name : "a parameter's name", charset ? charset : "UTF-8");
}

void parameters_add_form(parameters *all, const char *form, size_t length, const char *charset)
{
    if (charset && (!*charset || text_is_one_of(charset, "utf-8 utf8")))
        charset = NULL;
    form_span rest = {form, length};
    form_field field;
    for (size_t count = 1; form_next_field(&rest, &field); count++) {
        if (count > MAX_FIELDS) {
            diag_set(&all->problem, DIAG_PARAMETER, NULL,
                     "there are more than %d parameters, counting repeats", MAX_FIELDS);
            return;
        }
        add_field(all, &field, charset);
    }
}

const char *parameters_get(const parameters *all, const char *name)
{
    const parameter *found = find(all, name);
    return found && *found->value ? found->value : NULL;
}

const char *parameters_get_squeezed(const parameters *all, const char *name)
{
    const char *value = parameters_get(all, name);
    value = value ? text_squeeze(all->arena, value) : "";
    return *value ? value : NULL;
}

bool parameters_read_count(const parameters *all, const char *name, size_t least, size_t *count)
{
    g_autofree char *text = g_strdup(parameters_get(all, name));
    return !text || (text_to_count(g_strstrip(text), count) && *count >= least);
}

bool parameters_has(const parameters *all, const char *name)
{
    return find(all, name);
}
