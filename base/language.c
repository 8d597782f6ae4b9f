#include "base/language.h"

#include <glib.h>
#include <string.h>
#include <unicode/uloc.h>

/* ICU gives the terminology codes. These are the languages whose bibliographic code differs. */
static const struct {
    const char *terminology;
    const char *bibliographic;
} exceptions[] = {
    {"bod", "tib"}, {"ces", "cze"}, {"cym", "wel"}, {"deu", "ger"}, {"ell", "gre"},
    {"eus", "baq"}, {"fas", "per"}, {"fra", "fre"}, {"hye", "arm"}, {"isl", "ice"},
    {"kat", "geo"}, {"mkd", "mac"}, {"mri", "mao"}, {"msa", "may"}, {"mya", "bur"},
    {"nld", "dut"}, {"ron", "rum"}, {"slk", "slo"}, {"sqi", "alb"}, {"zho", "chi"},
};

const char *language_marc_code(const char *text)
{
    size_t length = strcspn(text, "-_");
    if (length < 2 || length > 3)
        return NULL;

    g_autofree char *language = g_ascii_strdown(text, (gssize)length);
    const char *code = uloc_getISO3Language(language);
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++)
        if (g_str_equal(code, exceptions[i].terminology) ||
            g_str_equal(language, exceptions[i].bibliographic))
            return exceptions[i].bibliographic;
    return *code ? code : NULL;
}
