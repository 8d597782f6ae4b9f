#include "gateway/frontends/archive/copy_text.h"

#include "base/text/decode.h"
#include "base/text/text.h"
#include "gateway/frontends/archive/css_rewriter.h"

enum { LARGEST_TEXT = 8 * 1024 * 1024, DECLARING_BYTES = 64 * 1024 };

copy_kind copy_kind_of(const char *media_type, gint64 size)
{
    static const char *const types[] = {[COPY_HTML] = "text/html",
                                        [COPY_XHTML] = "application/xhtml+xml",
                                        [COPY_PLAIN_TEXT] = "text/plain",
                                        [COPY_STYLESHEET] = "text/css"};
    for (copy_kind kind = COPY_HTML; kind < G_N_ELEMENTS(types) && size <= LARGEST_TEXT; kind++)
        if (g_ascii_strcasecmp(media_type, types[kind]) == 0)
            return kind;
    return COPY_FILE;
}

static char *find_own_label(copy_kind kind, const char *bytes, size_t length)
{
    if (kind == COPY_STYLESHEET) {
        g_autofree char *start = g_strndup(bytes, length);
        const char *label = text_after(start, "@charset \"");
        return label ? g_strndup(label, strcspn(label, "\"")) : NULL;
    }
    if (kind == COPY_PLAIN_TEXT)
        return NULL;
    char *label = charset_in_html_meta(bytes, length);
    return label ? label : charset_in_xml_declaration(bytes, length);
}

static const char *find_charset(const copy_text *text, const char *bytes, size_t length)
{
    g_autofree char *sent = charset_in_media_type(text->content_type);
    g_autofree char *own = find_own_label(text->kind, bytes, MIN(length, DECLARING_BYTES));
    const char *declared = charset_find(sent) ? charset_find(sent) : charset_find(own);
    if (declared || g_utf8_validate_len(bytes, length, NULL))
        return declared;
    return charset_guess(bytes, MIN(length, DECLARING_BYTES));
}

/* The result has no NUL. */
static char *decode(const copy_text *text)
{
    size_t length;
    const char *bytes = g_bytes_get_data(text->bytes, &length);
    if (length == 0)
        return g_strdup("");
    unsigned repairs = 0;
    g_autoptr(GBytes) decoded =
        text_decode_file(bytes, length, find_charset(text, bytes, length), &repairs);
    bytes = g_bytes_get_data(decoded ? decoded : text->bytes, &length);
    return g_utf8_make_valid(bytes ? bytes : "", (gssize)length);
}

bool copy_text_rewrite(const copy_text *text, link_rewriter *links, GString *out)
{
    g_autofree char *decoded = decode(text);
    if (text->kind == COPY_STYLESHEET) {
        css_rewrite(links, decoded, out);
    } else if (text->kind == COPY_PLAIN_TEXT) {
        g_autofree char *escaped = g_markup_escape_text(decoded, -1);
        g_string_append_printf(out,
                               "<!DOCTYPE html><meta name=\"viewport\" "
                               "content=\"width=device-width\">%s<pre style=\"white-space: "
                               "pre-wrap\">\n%s</pre>",
                               text->marks.notice, escaped);
    } else {
        html_rewrite(links, decoded, text->kind == COPY_XHTML, text->marks, out);
    }
    return !link_rewriter_is_overloaded(links);
}
