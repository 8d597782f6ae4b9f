#include "records/citation/link_template.h"

#include "base/error.h"
#include "base/text/text.h"
#include "records/citation/openurl.h"

#include <string.h>

bool link_template_check(const char *template, GError **error)
{
    if (!g_regex_match_simple(
            "^(https?://[^{}/?#\\s]+([/?]|$)|mailto:[^{}?\\s]+(\\?|$)|\\{title_url\\}([/?&#]|$))",
            template, 0, 0))
        return error_fail(error, "expected an address such as "
                                 "https://example.org/find?issn={issn}, with no gap in its host");
    for (const char *open = template; (open = strchr(open, '{')); open++) {
        g_autofree char *name = g_strndup(open + 1, strcspn(open + 1, "?}"));
        const char *end = open + 1 + strlen(name);
        if (end[*end == '?'] != '}' ||
            !(g_strv_contains(openurl_keys, name) ||
              g_regex_match_simple("^(year|openurl|id|url|title_id|title_url)$", name, 0, 0)))
            return error_fail(error,
                              "{%s} is not a gap that srugate can fill; use an OpenURL key, such "
                              "as {volume} or {volume?}",
                              name);
    }
    return true;
}

static const char *value_for(arena *arena, const char *name, const citation *cited,
                             link_values more)
{
    const char *const others[][2] = {{"id", more.id},
                                     {"url", more.url},
                                     {"title_id", more.title_id},
                                     {"title_url", more.title_url}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_str_equal(name, others[i][0]))
            return others[i][1];
    if (!cited)
        return NULL;
    if (g_str_equal(name, "openurl"))
        return openurl_context(arena, cited);
    const char *date = cited->parts[CITE_DATE];
    return !g_str_equal(name, "year") ? openurl_value(cited, name)
           : date                     ? arena_strndup(arena, date, strlen("YYYY"))
                                      : NULL;
}

static const char *fill(arena *arena, const char *template, const citation *cited, link_values more,
                        bool is_strict)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *open; (open = strchr(template, '{')); template = strchr(open, '}') + 1) {
        const char *name = arena_strndup(arena, open + 1, strcspn(open + 1, "?}"));
        const char *value = value_for(arena, name, cited, more);
        value = value && value[strspn(value, ".")] ? value : NULL;
        g_string_append_len(out, template, open - template);
        if (!value && is_strict && open[1 + strlen(name)] != '?')
            return NULL;
        /* A path such as 10.1/../../x would lead elsewhere on the host. */
        bool keeps_slashes = value && text_is_one_of(name, "doi urn oai title_id") &&
                             *value != '.' && !strstr(value, "/.");
        if (value &&
            (g_str_equal(name, "openurl") || (g_str_equal(name, "title_url") && out->len == 0)))
            g_string_append(out, value);
        else if (value)
            g_string_append_uri_escaped(out, value, keeps_slashes ? "/:" : NULL, false);
    }
    return arena_strdup(arena, g_string_append(out, template)->str);
}

const char *link_template_fill(arena *arena, const char *template, const citation *cited,
                               link_values more)
{
    return fill(arena, template, cited, more, true);
}

const char *link_template_fill_all(arena *arena, const char *template, const citation *cited)
{
    return fill(arena, template, cited, (link_values){0}, false);
}
