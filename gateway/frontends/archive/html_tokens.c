#include "gateway/frontends/archive/html_tokens.h"

#include "base/text/text.h"

/* A name that is too long, or has a sign that no name of HTML or SVG has, is read as "". */
static void copy_name(char *name, size_t room, const char *start, size_t length)
{
    bool is_usable =
        length < room && strspn(start, G_CSET_a_2_z G_CSET_A_2_Z DIGITS "-_:") >= length;
    for (size_t i = 0; is_usable && i < length; i++)
        *name++ = g_ascii_tolower(start[i]);
    *name = '\0';
}

static html_span read_value(const char **cursor)
{
    const char *at = *cursor + strspn(*cursor, HTML_SPACES);
    if (*at != '=')
        return (html_span){"", 0};
    at += 1 + strspn(at + 1, HTML_SPACES);
    bool is_quoted = *at == '"' || *at == '\'';
    const char *end = is_quoted ? strchrnul(at + 1, *at) : at + strcspn(at, HTML_SPACES ">");
    *cursor = end + (is_quoted && *end);
    return (html_span){at + is_quoted, end - at - is_quoted};
}

bool html_next_attribute(const char **cursor, html_attribute *attribute)
{
    const char *at = *cursor + strspn(*cursor, HTML_SPACES "/");
    if (!*at || *at == '>')
        return false;
    size_t length = 1 + strcspn(at + 1, HTML_SPACES "/>=");
    copy_name(attribute->name, sizeof attribute->name, at, length);
    *cursor = at + length;
    attribute->value = read_value(cursor);
    return true;
}

static const char *read_tag(const char *name, html_token *tag)
{
    size_t length = strcspn(name, HTML_SPACES "/>");
    copy_name(tag->name, sizeof tag->name, name, length);
    const char *at = tag->attributes = name + length;
    for (html_attribute each; html_next_attribute(&at, &each);)
        continue;
    const char *end = at + strspn(at, HTML_SPACES "/");
    tag->closes_itself = end > at && end[-1] == '/';
    return end + (*end != '\0');
}

static const char *skip_past(const char *at, const char *closing)
{
    size_t length = strlen(closing);
    while (*(at = strchrnul(at, *closing)) && strncmp(at, closing, length) != 0)
        at++;
    return *at ? at + length : at;
}

bool html_next_token(const char **cursor, html_token *token)
{
    const char *at = *cursor;
    if (!*at)
        return false;
    *token = (html_token){.kind = HTML_COMMENT};
    bool is_end_tag = *at == '<' && at[1] == '/';
    if (*at == '<' && g_ascii_isalpha(at[1 + is_end_tag])) {
        token->kind = is_end_tag ? HTML_END_TAG : HTML_START_TAG;
        *cursor = read_tag(at + 1 + is_end_tag, token);
    } else if (text_after(at, "<!--")) {
        *cursor = skip_past(at + strlen("<!"), "-->");
    } else if (*at == '<' && at[1] && strchr("!?/", at[1])) {
        token->kind = text_after(at, "<!doctype") ? HTML_DOCTYPE : HTML_COMMENT;
        *cursor = skip_past(at, ">");
    } else {
        token->kind = HTML_TEXT;
        *cursor = strchrnul(at + 1, '<');
    }
    token->whole = (html_span){at, *cursor - at};
    return true;
}

char *html_attribute_text(const html_attribute *attribute)
{
    g_autofree char *raw = g_strndup(attribute->value.start, attribute->value.length);
    if (!strchr(raw, '&'))
        return g_steal_pointer(&raw);
    /* These stand around the addresses in a style attribute. */
    g_auto(GStrv) pieces = g_strsplit(raw, "&quot;", -1);
    g_autofree char *quoted = g_strjoinv("\"", pieces);
    return text_resolve_references(quoted);
}

char *html_find_attribute(const html_token *tag, const char *name)
{
    const char *at = tag->attributes;
    for (html_attribute each; html_next_attribute(&at, &each);)
        if (g_str_equal(each.name, name))
            return html_attribute_text(&each);
    return NULL;
}

static bool is_end_tag_of(const char *at, const html_token *tag)
{
    const char *after = at[1] == '/' ? text_after(at + strlen("</"), tag->name) : NULL;
    return after && strchr(HTML_SPACES "/>", *after);
}

html_span html_read_raw_text(const char **cursor, const html_token *tag)
{
    const char *start = *cursor;
    if (tag->closes_itself)
        return (html_span){start, 0};
    const char *end = start;
    while (*(end = strchrnul(end, '<')) && !is_end_tag_of(end, tag))
        end++;
    *cursor = skip_past(end, ">");
    return (html_span){start, end - start};
}
