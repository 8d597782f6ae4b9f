#include "gateway/frontends/archive/css_rewriter.h"

#include "base/text/text.h"
#include "gateway/frontends/archive/html_tokens.h"

static void append_plain(GString *out, const char *start, const char *end)
{
    for (; start < end; start++) {
        if (*start == '\\' && start + 1 < end && start[1] != '<')
            g_string_append_len(out, start++, 2);
        else if (*start == '<')
            g_string_append(out, "\\3c ");
        else if (*start != '\\')
            g_string_append_c(out, *start);
    }
}

/* Returns the first of `stops` that is not escaped, or the end of the text. */
static const char *skip_until(const char *at, const char *stops)
{
    while (*at && !strchr(stops, *at))
        at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static const char *find_closing_quote(const char *opening)
{
    return skip_until(opening + 1, *opening == '"' ? "\"\n" : "'\n");
}

static char *unescape(const char *at, const char *end)
{
    enum { MOST_HEX_DIGITS = 6 };
    GString *text = g_string_new(NULL);
    while (at < end) {
        bool is_escape = *at == '\\' && at + 1 < end;
        at += is_escape;
        gunichar c = 0;
        int digits = 0;
        for (; is_escape && digits < MOST_HEX_DIGITS && at < end && g_ascii_isxdigit(*at); digits++)
            c = c * 16 + (gunichar)g_ascii_xdigit_value(*at++);
        if (digits == 0) {
            g_string_append_c(text, *at++);
            continue;
        }
        g_string_append_unichar(text, c && g_unichar_validate(c) ? c : 0xFFFD);
        at += at < end && g_ascii_isspace(*at);
    }
    return g_string_free(text, false);
}

/* Writes the address at `at`, which may be in quotes, and returns what follows it. */
static const char *rewrite_address(link_rewriter *links, const char *at, GString *out)
{
    bool is_quoted = is_quote(*at);
    const char *end = is_quoted ? find_closing_quote(at) : skip_until(at, ")");
    g_autofree char *reference = unescape(at + is_quoted, end);
    g_autofree char *link = link_rewrite(links, reference, true);
    g_string_append_printf(out, "\"%s\"", link ? link : "data:,");
    return end + (is_quoted && *end);
}

/* Old pages hide a <style> from older browsers in a comment, and XHTML puts it in a CDATA section.
 */
static const char *skip_comment(const char *at)
{
    if (text_after(at, "/*")) {
        const char *end = strstr(at + strlen("/*"), "*/");
        return end ? end + strlen("*/") : at + strlen(at);
    }
    static const char *const marks[] = {"<!--", "<![CDATA[", "]]>"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (text_after(at, marks[i]))
            return text_after(at, marks[i]);
    return NULL;
}

/* The notice of a copy has the highest z-index there is, and a later element with the same would
 * cover it. This gives what follows such a declaration, or NULL. */
static const char *skip_highest_layer(const char *at)
{
    const char *value = text_after(at, "z-index");
    char *end = NULL;
    return value && g_ascii_strtoll(value + strspn(value, ":" HTML_SPACES), &end, 10) >= G_MAXINT32
               ? end
               : NULL;
}

void css_rewrite(link_rewriter *links, const char *css, GString *out)
{
    bool follows_import = false;
    size_t depth_in_set = 0; /* of brackets in image-set(), where a bare string is an address */
    for (const char *at = css, *next; *at; at = next) {
        if ((next = skip_comment(at))) {
            g_string_append(out, "/**/");
            continue;
        }
        if ((next = text_after(at, "url("))) {
            next = rewrite_address(links, next + strspn(next, HTML_SPACES),
                                   g_string_append(out, "url("));
            depth_in_set += depth_in_set > 0;
        } else if (is_quote(*at) && (follows_import || depth_in_set == 1)) {
            next = rewrite_address(links, at, out);
        } else if ((next = text_after(at, "@import"))) {
            append_plain(out, at, next);
        } else if ((next = skip_highest_layer(at))) {
            g_string_append_printf(out, "z-index: %d", G_MAXINT32 - 1);
        } else if ((next = text_after(at, "image-set("))) {
            append_plain(out, at, next);
            depth_in_set = 1;
        } else {
            next = is_quote(*at) ? find_closing_quote(at) : at + (*at == '\\');
            next += *next != '\0';
            append_plain(out, at, next);
            if (depth_in_set > 0)
                depth_in_set = depth_in_set + (*at == '(') - (*at == ')');
        }
        follows_import = text_after(at, "@import") || (follows_import && g_ascii_isspace(*at));
    }
}
