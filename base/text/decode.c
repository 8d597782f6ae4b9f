#include "base/text/decode.h"

#include "base/text/text.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(UConverter, ucnv_close)

/* The WHATWG Encoding standard reads these labels as wider charsets, because authors use them so.
 * It also widens us-ascii, which is left out here: UTF-8 under that label would be garbled without
 * a sign. */
static const struct {
    const char *labels;
    const char *charset;
} aliases[] = {
    {"iso-8859-1 iso8859-1 iso_8859-1 latin1 l1", "windows-1252"},
    {"iso-8859-9 iso8859-9 iso_8859-9 latin5 l5", "windows-1254"},
    {"gb2312 gb_2312 gb_2312-80 gbk x-gbk", "GB18030"},
    {"euc-kr", "windows-949"},
    {"utf-16", "UTF-16LE"},
};

/* UTF-32LE comes before UTF-16LE, whose mark is the start of its own. */
static const struct {
    const char *bytes;
    byte_order_mark mark;
} marks[] = {
    {"\xEF\xBB\xBF", {"UTF-8", 3}},    {"\xFF\xFE\0\0", {"UTF-32LE", 4}},
    {"\0\0\xFE\xFF", {"UTF-32BE", 4}}, {"\xFF\xFE", {"UTF-16LE", 2}},
    {"\xFE\xFF", {"UTF-16BE", 2}},
};

/* Only names from ICU's own list reach ucnv_open(), which would take any other for a file's. */
const char *charset_find(const char *label)
{
    for (size_t i = 0; label && i < G_N_ELEMENTS(aliases); i++)
        if (text_is_one_of(label, aliases[i].labels))
            return aliases[i].charset;
    return label ? ucnv_getAlias(label, 0, &(UErrorCode){U_ZERO_ERROR}) : NULL;
}

static GBytes *convert(UConverter *converter, const char *bytes, size_t length, unsigned *repairs)
{
    GString *text = g_string_sized_new(length);
    ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL,
                        &(UErrorCode){U_ZERO_ERROR});
    for (const char *end = bytes + length;;) {
        UErrorCode status = U_ZERO_ERROR;
        UChar32 c =
            ucnv_getNextUChar(converter, &bytes, bytes + MIN(end - bytes, G_MAXINT32), &status);
        if (status == U_INDEX_OUTOFBOUNDS_ERROR)
            return g_string_free_to_bytes(text);
        bool is_valid = U_SUCCESS(status) && g_unichar_validate(c);
        g_string_append_unichar(text, is_valid ? c : 0xFFFD);
        *repairs += !is_valid;
    }
}

GBytes *text_decode(const char *bytes, size_t length, const char *charset, unsigned *repairs)
{
    const char *name = charset ? charset_find(charset) : "UTF-8";
    if (!name)
        return NULL;
    if (length == 0 || (g_str_equal(name, "UTF-8") && text_is_utf8(bytes, length)))
        return g_bytes_new_static(length ? bytes : "", length);
    g_autoptr(UConverter) converter = ucnv_open(name, &(UErrorCode){U_ZERO_ERROR});
    return converter ? convert(converter, bytes, length, repairs) : NULL;
}

GBytes *text_decode_file(const char *bytes, size_t length, const char *charset, unsigned *repairs)
{
    byte_order_mark mark = byte_order_mark_find(bytes, length);
    return mark.charset
               ? text_decode(bytes + mark.length, length - mark.length, mark.charset, repairs)
               : text_decode(bytes, length, charset, repairs);
}

byte_order_mark byte_order_mark_find(const char *bytes, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (length >= marks[i].mark.length &&
            memcmp(bytes, marks[i].bytes, marks[i].mark.length) == 0)
            return marks[i].mark;
    return (byte_order_mark){0};
}

size_t utf8_mark_length(const char *bytes, size_t length)
{
    byte_order_mark mark = byte_order_mark_find(bytes, length);
    return g_strcmp0(mark.charset, "UTF-8") == 0 ? mark.length : 0;
}

/* Returns the label in such as `charset = "utf-8"`, where `key` is "charset". */
static char *label_after(const char *text, const char *key)
{
    const char *found = strcasestr(text, key);
    const char *equals = found ? found + strlen(key) + strspn(found + strlen(key), " \t\r\n") : "";
    if (*equals != '=')
        return NULL;
    const char *label = equals + 1 + strspn(equals + 1, " \t\r\n\"'");
    size_t length = strspn(label, G_CSET_a_2_z G_CSET_A_2_Z DIGITS "_.:-");
    return length > 0 ? g_strndup(label, length) : NULL;
}

/* A label that could be read as ASCII is not itself in UTF-16, whatever it says. The HTML standard
 * takes it to mean UTF-8. */
static char *label_in_tag(const char *start, const char *end, const char *key)
{
    g_autofree char *tag = g_strndup(start, end - start);
    g_autofree char *label = label_after(tag, key);
    return g_strdup(label && text_after(label, "utf-16") ? "UTF-8" : label);
}

char *charset_in_media_type(const char *media_type)
{
    return media_type ? label_after(media_type, "charset") : NULL;
}

char *charset_in_xml_media_type(const char *media_type)
{
    g_autofree char *label = charset_in_media_type(media_type);
    return label && text_is_one_of(label, "iso-8859-1") ? NULL : g_steal_pointer(&label);
}

char *charset_in_xml_declaration(const char *bytes, size_t length)
{
    enum { LONGEST_DECLARATION = 200 };
    const char *end = length ? memchr(bytes, '>', MIN(length, LONGEST_DECLARATION)) : NULL;
    while (end && g_ascii_isspace(*bytes))
        bytes++;
    return end && text_after(bytes, "<?xml") ? label_in_tag(bytes, end, "encoding") : NULL;
}

/* Comments, scripts and styles are matched only to be skipped. A `content` attribute declares a
 * charset only beside `http-equiv`. */
char *charset_in_html_meta(const char *bytes, size_t length)
{
    static const char pattern[] =
        "(?:<!--.*?(?:-->|\\z)|<(script|style)\\b[^<>]*+(?<!/)>.*?(?:</\\1|\\z))(*SKIP)(*FAIL)"
        "|<meta(?=[^<>]*http-equiv)[^<>]+\\Kcharset\\s*=[^<>]+"
        "|<meta(?:[^<>\"']|\"[^\"<>]*+\"|'[^'<>]*+')*?[\\s\"'/]\\Kcharset\\s*=[^<>]+";
    g_autoptr(GRegex) meta =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    return g_regex_match_full(meta, bytes, (gssize)length, 0, 0, &match, NULL) &&
                   g_match_info_fetch_pos(match, 0, &start, &end)
               ? label_in_tag(bytes + start, bytes + end, "charset")
               : NULL;
}

const char *charset_guess(const char *bytes, size_t length)
{
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_enableInputFilter(detector, true);
    ucsdet_setText(detector, bytes, (int32_t)MIN(length, G_MAXINT32), &status);
    const UCharsetMatch *match = ucsdet_detect(detector, &status);
    const char *charset = match ? charset_find(ucsdet_getName(match, &status)) : NULL;
    ucsdet_close(detector);
    return charset ? charset : charset_find("windows-1252");
}
