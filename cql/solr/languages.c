#include "cql/solr/languages.h"

#include "base/for_each.h"
#include "base/text/language.h"
#include "base/text/text_array.h"

enum { LONGEST_CODE = 3 };

/* The portals index a language by its name in MARC's list, and others by one of its codes. The
 * caller frees the array. */
static GPtrArray *language_forms(arena *arena, const char *code)
{
    GPtrArray *forms = g_ptr_array_new();
    if (!code)
        return forms;
    text_array_add_once(forms, code);
    text_array_add_once(forms, language_terminology_code(code));
    text_array_add_once(forms, language_tag(code));
    text_array_add_once(forms, arena_take(arena, language_name(code, "en")));
    text_array_add_once(forms, language_marc_name(code));
    return forms;
}

const char *solr_language_value(arena *arena, const char *stored)
{
    const char *code = language_marc_code_of(stored);
    g_autoptr(GPtrArray) forms = language_forms(arena, code);
    const char *base = arena_strndup(arena, stored, strcspn(stored, "-_"));
    for (guint i = 0; i < forms->len; i++)
        if (g_ascii_strcasecmp(forms->pdata[i], stored) == 0 ||
            (strlen(base) <= LONGEST_CODE && g_ascii_strcasecmp(forms->pdata[i], base) == 0))
            return code;
    return stored;
}

/* Gives a regular expression for the forms in any case, and for tags such as en-GB and en_US. */
static const char *language_pattern(solr_writer *w, const GPtrArray *forms)
{
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    for (guint i = 0; i < forms->len; i++)
        text_array_add_once(
            any, arena_printf(w->arena, "%s%s", solr_pattern(w, forms->pdata[i], true, ""),
                              strlen(forms->pdata[i]) <= LONGEST_CODE ? "([\\-_].*)?" : ""));
    return arena_printf(w->arena, "/%s/", solr_join(w, any, "|"));
}

void solr_add_languages(solr_writer *w, GPtrArray *any, const cql_match *match, solr_fields fields,
                        const char *text)
{
    g_autoptr(GPtrArray) forms = language_forms(w->arena, language_marc_code_of(text));
    const char *pattern = forms->len > 0 ? language_pattern(w, forms) : NULL;
    text_array_add_once(forms, text);
    solr_refuse_masks(w, match, text);
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count) {
        for (guint i = 0; i < forms->len; i++)
            solr_add_term(w, any, field, solr_quote(w, forms->pdata[i]));
        if (pattern && field->type.kind < SOLR_NUMBER)
            solr_add_term(w, any, field, pattern);
    }
    if (fields.count > 0)
        solr_check_is_known(w, match, solr_join(w, any, " OR "));
}
