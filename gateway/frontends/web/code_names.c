#include "gateway/frontends/web/code_names.h"

#include "base/text/language.h"

static const struct {
    const char *term;
    const char *name;
} types[] = {
    /* Translators: This and those that follow it are kinds of item in a library. */
    {"Collection", N_("Collection")},
    {"Dataset", N_("Data set")},
    {"Event", N_("Event")},
    {"Image", N_("Image")},
    {"InteractiveResource", N_("Interactive resource")},
    {"MovingImage", N_("Film or video")},
    {"PhysicalObject", N_("Physical object")},
    {"Service", N_("Service")},
    {"Software", N_("Software or computer file")},
    {"Sound", N_("Sound recording")},
    {"StillImage", N_("Picture or map")},
    {"Text", N_("Text")},
    {"Article", N_("Article")},
    {"Book", N_("Book")},
    {"Chapter", N_("Chapter")},
    {"Journal", N_("Journal")},
    {"Thesis", N_("Thesis")},
    {"Web page", N_("Web page")},
    {"Document", N_("Document")},
    {"Authority record", N_("Authority record")},
};

/* Older records have these codes, which MARC has since replaced. */
static const char *const replaced_codes[][2] = {
    {"cam", "khm"}, {"esp", "epo"}, {"far", "fao"}, {"fri", "fry"}, {"gae", "gla"},
    {"iri", "gle"}, {"mla", "mlg"}, {"scc", "srp"}, {"scr", "hrv"}, {"tag", "tgl"},
};

static const char *present_code(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(replaced_codes); i++)
        if (g_str_equal(code, replaced_codes[i][0]))
            return replaced_codes[i][1];
    return code;
}

const char *name_of_language(const exchange *exchange, const char *code)
{
    bool is_code = g_regex_match_simple("^[a-z]{2,3}([-_]\\w+)*\\z", code, G_REGEX_CASELESS, 0);
    char *name =
        is_code ? language_name(present_code(code), translation_tag(exchange->language)) : NULL;
    return name ? arena_take(exchange->arena, name) : code;
}

const char *name_of_type(const exchange *exchange, const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_ascii_strcasecmp(type, types[i].term) == 0)
            return translate(exchange->language, types[i].name);
    return type;
}
