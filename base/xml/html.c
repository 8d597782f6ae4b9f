#include "base/xml/html.h"

#include "base/error.h"
#include "base/text/text.h"
#include "base/xml/parser.h"

#include <gumbo.h>
#include <string.h>

#define SPACES " \t\r\n\f"
#define BLOCKS "p div br li tr td th h1 h2 h3 h4 h5 h6 dt dd blockquote pre"

/* HTML5 reads all that follows one of these as text, up to its end tag. */
#define TEXT_ELEMENTS "script style title textarea iframe noframes noembed xmp"

/* What a < begins. For a script or a style, it reaches up to the end tag. */
typedef struct {
    bool is_text;    /* it is neither a tag nor a comment, as in "a < b" */
    const char *end; /* where to go on, so that nothing is scanned twice */
    char name[16];   /* a tag's; cut short if it is longer than any that matters */
    size_t attribute_count;
} html_markup;

/* Returns where `wanted` starts, or the end of the text. */
static const char *skip_to(const char *text, const char *wanted)
{
    while (*text && !text_after(text, wanted))
        text++;
    return text;
}

/* Skips such as `="a > b"` after an attribute's name. */
static const char *skip_value(const char *at)
{
    at += strspn(at, SPACES);
    if (*at != '=')
        return at;
    at += 1 + strspn(at + 1, SPACES);
    const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    return closing ? closing + 1 : at + strcspn(at, SPACES "<>");
}

/* Adds to the set of names, unless that is NULL. */
static void note_name(GHashTable *names, const char *name, size_t length)
{
    /* Nearly every name is short, in lower case and known, and then needs no copy. */
    char known[16] = "";
    memcpy(known, name, length < sizeof known ? length : 0);
    if (names && g_hash_table_size(names) <= XML_MAX_NAMES &&
        (!*known || !g_hash_table_contains(names, known)))
        g_hash_table_add(names, g_ascii_strdown(name, (gssize)length));
}

/* Reads the markup that starts at a <. */
static html_markup read_markup(const char *start, GHashTable *names)
{
    if (text_after(start, "<!--")) {
        const char *closing = skip_to(start + strlen("<!"), "-->");
        return (html_markup){.end = *closing ? closing + strlen("-->") : closing};
    }
    bool is_end_tag = start[1] == '/';
    const char *name = start + 1 + is_end_tag;
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z DIGITS ":");
    if (!g_ascii_isalpha(*name) || !strchr(SPACES "/>", name[length]))
        return (html_markup){.is_text = true, .end = start + 1};
    html_markup markup = {0};
    memcpy(markup.name, name, MIN(length, sizeof markup.name - 1));
    note_name(names, name, length);

    const char *at = name + length;
    for (; at += strspn(at, SPACES "/"), !strchr("<>", *at); markup.attribute_count++) {
        length = strcspn(at, SPACES "/<>=");
        note_name(names, at, length);
        at = skip_value(at + length);
    }
    markup.is_text = *at != '>';
    markup.end = markup.is_text ? at : at + 1;
    bool opens = !markup.is_text && !is_end_tag && at[-1] != '/';
    if (opens && g_ascii_tolower(*name) == 's' && text_is_one_of(markup.name, "script style"))
        markup.end = skip_to(at, text_after(name, "script") ? "</script" : "</style");
    return markup;
}

/* With no tags in the text, Gumbo makes one text node of it, and none of its costs arise. */
static char *resolve_references(const GString *text)
{
    GumboOptions options = kGumboDefaultOptions;
    options.max_errors = 0;
    GumboOutput *parsed = gumbo_parse_with_options(&options, text->str, text->len);
    const GumboVector *parts = &parsed->root->v.element.children;
    const GumboNode *body = parts->data[parts->length - 1];
    const GumboVector *texts = &body->v.element.children;
    char *resolved = g_strdup(texts->length ? ((GumboNode *)texts->data[0])->v.text.text : "");
    gumbo_destroy_output(&options, parsed);
    return resolved;
}

static void append_escaped(GString *text, const char *start, const char *end)
{
    for (; start < end; start++)
        if (*start == '<')
            g_string_append(text, "&lt;");
        else
            g_string_append_c(text, *start);
}

/* Feeds also have tags of other vocabularies, such as <jats:title> and Word's <o:p>. */
static bool is_block(const char *name)
{
    const char *colon = strchr(name, ':');
    return text_is_one_of(name, BLOCKS) ||
           (colon && text_is_one_of(colon + 1, BLOCKS " title sec list-item"));
}

char *html_to_text(const char *html)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at; (at = strchr(html, '<'));) {
        html_markup markup = read_markup(at, NULL);
        append_escaped(text, html, markup.is_text ? markup.end : at);
        if (!markup.is_text && is_block(markup.name))
            g_string_append_c(text, ' ');
        html = markup.end;
    }
    return resolve_references(g_string_append(text, html));
}

char *html_add_end_tags(const char *html)
{
    GString *out = g_string_new(NULL);
    for (const char *at; (at = strchr(html, '<'));) {
        html_markup markup = read_markup(at, NULL);
        g_string_append_len(out, html, markup.end - html);
        html = markup.end;
        if (!markup.is_text && at[1] != '/' && text_after(html - 2, "/>") &&
            text_is_one_of(markup.name, TEXT_ELEMENTS))
            g_string_append_printf(out, "</%s>", markup.name);
    }
    return g_string_free(g_string_append(out, html), false);
}

static bool fail_at(const char *html, const char *position, int limit, const char *what,
                    GError **error)
{
    size_t line = 1;
    for (; html < position; html++)
        line += *html == '\n';
    g_set_error(error, SRUGATE_ERROR, ERROR_XML_LIMIT, "line %zu: " XML_PAST_LIMIT, line, limit,
                what);
    return false;
}

bool html_check_limits(const char *html, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *at = html; (at = strchr(at, '<'));) {
        html_markup markup = read_markup(at, names);
        if (markup.attribute_count > XML_MAX_ATTRIBUTES)
            return fail_at(html, at, XML_MAX_ATTRIBUTES, "attributes on one element", error);
        if (g_hash_table_size(names) > XML_MAX_NAMES)
            return fail_at(html, at, XML_MAX_NAMES, "different names", error);
        at = markup.end;
    }
    return true;
}
