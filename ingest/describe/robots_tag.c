#include "ingest/describe/robots_tag.h"

#include "base/text/text.h"

#include <string.h>

static unsigned bits_of(const char *word)
{
    return (text_is_one_of(word, "noindex none") ? ROBOTS_NOINDEX : 0) |
           (text_is_one_of(word, "nofollow none") ? ROBOTS_NOFOLLOW : 0) |
           (text_is_one_of(word, "noarchive") ? ROBOTS_NOARCHIVE : 0) |
           (text_is_one_of(word, "nosnippet") ? ROBOTS_NOSNIPPET : 0);
}

/* In "noarchive, otherbot: noindex, nofollow", the last two are for another crawler. */
unsigned robots_read_header(const char *value)
{
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    unsigned bits = 0;
    bool applies = true;
    for (char **item = items; *item; item++) {
        char *rest = *item;
        if (strchr(rest, ':')) {
            char *name = strsep(&rest, ":");
            g_strstrip(name);
            if (applies && text_is_one_of(name, "max-snippet") &&
                g_str_equal(g_strstrip(rest), "0"))
                bits |= ROBOTS_NOSNIPPET;
            if (!text_after(name, "max-") && !text_after(name, "unavailable_after") &&
                !strchr(name, ' '))
                applies = text_is_one_of(name, PACKAGE_NAME);
            else
                rest = NULL;
        }
        while (applies && rest)
            bits |= bits_of(strsep(&rest, " \t"));
    }
    return bits;
}

unsigned robots_read_meta(const char *content)
{
    g_auto(GStrv) rules = g_strsplit(content, ",", -1);
    unsigned bits = 0;
    for (char **rule = rules; *rule; rule++) {
        bits |= text_matches("max-snippet\\s*:\\s*0\\s*$", *rule) ? ROBOTS_NOSNIPPET : 0;
        /* The "none" of "max-image-preview: none" is not a rule of its own. */
        bool has_value = strchr(*rule, ':');
        for (char *rest = *rule; rest;) {
            const char *word = strsep(&rest, " \t\r\n\f;");
            bits |= has_value && text_is_one_of(word, "none") ? 0 : bits_of(word);
        }
    }
    return bits;
}
