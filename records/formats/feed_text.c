#include "records/formats/feed_text.h"

#include "base/text/identifier.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "base/xml/html.h"

#include <curl/curl.h>
#include <string.h>

#define BLOCKS "p div br li tr td th h1 h2 h3 h4 h5 h6 dt dd blockquote pre"

/* RSS does not say which texts are HTML, and a title may well hold "a < b". */
#define MARKUP "</[a-z][a-z0-9:]*>|<(br|p|img|hr)\\b[^<>]*>|&(#[0-9]+|#x[[:xdigit:]]+|[a-z]{2,8});"

static void append_text(GString *out, const xmlNode *node)
{
    for (; node; node = node->next) {
        bool is_element = node->type == XML_ELEMENT_NODE;
        const char *gap = is_element && text_is_one_of((const char *)node->name, BLOCKS) ? " " : "";
        g_string_append(out, gap);
        if (node->type == XML_TEXT_NODE)
            g_string_append(out, (const char *)node->content);
        else if (is_element && !text_is_one_of((const char *)node->name, "script style"))
            append_text(out, node->children);
        g_string_append(out, gap);
    }
}

const char *feed_text(arena *arena, const xmlNode *element)
{
    if (!element)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    append_text(text, element->children);
    const char *type = xml_property(arena, element, "type");
    bool is_atom = strstr(xml_namespace(element), "Atom");
    bool is_html =
        is_atom ? g_strcmp0(type, "html") == 0
                : !text_is_one_of((const char *)element->name, "link guid identifier url doi") &&
                      text_matches(MARKUP, text->str);
    if (is_html)
        g_string_assign(text, arena_take(arena, html_to_text(text->str)));
    const char *line = text_squeeze(arena, text_clean(arena, text->str, text->len, &(unsigned){0}));
    const char *term = *line ? line : xml_property(arena, element, "term");
    return term && *term ? term : NULL;
}

const char *feed_link(arena *arena, const xmlNode *element)
{
    const char *address =
        xml_property(arena, element, xml_is_named(element, "link") ? "href" : "url");
    address = address ? address : feed_text(arena, element);
    /* "10.1000/x" and "www.example.org" are not relative paths. */
    if (!address || g_uri_peek_scheme(address) || text_after(address, "www.") ||
        identifier_recognise(arena, address).kind == IDENTIFIER_DOI)
        return address;
    xmlChar *base = xmlNodeGetBase(element->doc, element);
    const char *whole = base ? arena_take(arena, g_uri_resolve_relative((char *)base, address,
                                                                        G_URI_FLAGS_ENCODED, NULL))
                             : NULL;
    xmlFree(base);
    return whole ? whole : address;
}

const char *feed_day(arena *arena, const char *text)
{
    if (!text || g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\dT", text, 0, 0))
        return text ? arena_strndup(arena, text, strlen("YYYY-MM-DD")) : NULL;
    g_autoptr(GRegex) shape = g_regex_new("\\b(\\d\\d?) +([a-z]{3})[a-z]* +(\\d{4}|\\d\\d)\\b",
                                          G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *day = g_regex_match(shape, text, 0, &match)
                               ? g_match_info_expand_references(match, "\\1 \\2 \\3", NULL)
                               : NULL;
    time_t timestamp = day ? curl_getdate(day, NULL) : -1;
    return timestamp == -1 ? text : timestamp_write(arena, timestamp, true);
}

static bool all_match(char **parts, const char *expression)
{
    for (char **part = parts; *part; part++)
        if (!g_regex_match_simple(expression, *part, 0, 0))
            return false;
    return true;
}

/* "Doe, J., Roe, R. J." and "J. Doe, Richard Roe" are two names each. "van Gogh, Vincent Willem" is
 * one name, but looks like two. So names in direct order are split at commas only if the first has
 * an initial, or there are at least three. */
const char **feed_names(arena *arena, const char *text)
{
    g_auto(GStrv) listed = g_regex_split_simple("\\s*[;；、]\\s*", text, 0, 0);
    g_auto(GStrv) inverted = g_regex_split_simple("(?<=\\.),\\s+", text, 0, 0);
    g_auto(GStrv) direct = g_regex_split_simple(",\\s+(?:and\\s+)?", text, 0, 0);
    guint count = g_strv_length(direct);
    bool is_direct = all_match(direct, "\\S\\s+\\pL\\S*\\pL$") &&
                     (count > 2 || g_regex_match_simple("^[^,]*\\b\\pL\\.", text, 0, 0));
    char **names = g_strv_length(listed) > 1                                              ? listed
                   : g_strv_length(inverted) > 1 && all_match(inverted, "^[^,]+, [^,]+$") ? inverted
                   : is_direct                                                            ? direct
                                                                                          : listed;
    const char **found = arena_array(arena, const char *, g_strv_length(names) + 1);
    for (size_t i = 0; names[i]; i++)
        found[i] = arena_strdup(arena, names[i]);
    return found;
}
