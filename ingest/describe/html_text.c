#include "ingest/describe/html_text.h"

#include "base/error.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/marc/charset.h"

#include <string.h>
#include <unicode/ucnv.h>

/* libxml2 knows the entities of HTML 4, which lack Czech and Polish letters. */
static gboolean spell_letter(const GMatchInfo *match, GString *out, void *unused)
{
    static const char *const marks[][2] = {
        {"caron", "\u030C"}, {"acute", "\u0301"}, {"ring", "\u030A"},
        {"ogon", "\u0328"},  {"cedil", "\u0327"}, {"dot", "\u0307"},
        {"macr", "\u0304"},  {"breve", "\u0306"}, {"dblac", "\u030B"}};
    (void)unused;
    g_autofree char *entity = g_match_info_fetch(match, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_str_has_prefix(entity + 2, marks[i][0])) {
            g_string_append(g_string_append_c(out, entity[1]), marks[i][1]);
            break;
        }
    }
    return false;
}

static const char *spell_letters(arena *arena, const char *text)
{
    g_autoptr(GRegex) entity =
        g_regex_new("&(?![stc]dot)[A-Za-z](caron|acute|ring|ogon|cedil|dot|macr|breve|dblac);",
                    G_REGEX_RAW, 0, NULL);
    return arena_take(arena,
                      g_regex_replace_eval(entity, text, -1, 0, 0, spell_letter, NULL, NULL));
}

/* Pages are mislabelled as often as records, so here too what reads as UTF-8 is that. But a few
 * Chinese words in GBK can read as Greek and Cyrillic. */
static const char *decode(const reading *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->bytes, &length);
    const char *start = arena_take(self->arena, g_utf8_make_valid(bytes, (gssize)length));
    const char *name =
        ucnv_detectUnicodeSignature(bytes, (int)length, NULL, &(UErrorCode){U_ZERO_ERROR});
    name = name ? name : self->charset;
    name = name ? name
                : text_find(self->arena,
                            "<(?:meta[^<>]+charset|\\?xml[^<>]+encoding) *= *[\"']?([\\w.:-]+)",
                            start);
    bool is_chance =
        name && (text_after(name, "gb") || text_after(name, "big5")) && !fold_has_unspaced(start);
    if ((g_utf8_validate_len(bytes, length, NULL) && !is_chance) ||
        ((!name || text_is_one_of(name, "utf-8 utf8")) && charset_is_mostly_utf8(bytes, length)))
        return start;
    if (!name || text_is_one_of(name, "utf-8 utf8")) {
        error_set(error, "it is not UTF-8, and does not say what it is; add a <meta charset> (or, "
                         "on the command line, use --charset)");
        return NULL;
    }
    /* Browsers take these names for the wider sets, and so do authors. */
    name = text_is_one_of(name, "gb2312 gbk")          ? "GB18030"
           : text_is_one_of(name, "iso-8859-1 latin1") ? "windows-1252"
                                                       : name;
    char *text = arena_alloc(self->arena, 3 * length + 1);
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convert("UTF-8", name, text, (int)(3 * length), bytes, (int)length, &status);
    if (U_FAILURE(status))
        error_set(error, "its charset, %s, is not one that srugate knows", name);
    return U_FAILURE(status) ? NULL : text;
}

const char *html_text(const reading *reading, GError **error)
{
    const char *text = decode(reading, error);
    if (!text)
        return NULL;
    text = spell_letters(reading->arena, text);
    return text + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0);
}
