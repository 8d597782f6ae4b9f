#include "gateway/frontends/archive/link_rewriter.h"

#include "base/text/text.h"
#include "base/text/web_address.h"
#include "gateway/frontends/archive/request.h"

enum { MOST_WORK = 16 * 1024 * 1024 };

link_rewriter link_rewriter_new(const char *prefix, const char *url)
{
    return (link_rewriter){prefix, g_strdup(url), 0};
}

void link_rewriter_clear(link_rewriter *self)
{
    g_free(self->base);
}

bool link_rewriter_is_overloaded(const link_rewriter *self)
{
    return self->work > MOST_WORK;
}

/* A proxy may decode a path such as ..%2F..%2Fsru, and then send it to another of our pages. */
static bool hides_parent_segment(const char *url)
{
    const char *end = url + strcspn(url, "?");
    for (const char *at = url; (at = strstr(at, "..")) && at < end; at++)
        if ((at[-1] == '/' || (at - url >= 3 && text_after(at - 3, "%2F"))) &&
            (at + 2 == end || at[2] == '/' || text_after(at + 2, "%2F")))
            return true;
    return false;
}

static char *resolve(link_rewriter *self, const char *reference)
{
    if (link_rewriter_is_overloaded(self))
        return NULL;
    self->work += strlen(self->prefix) + strlen(self->base) + strlen(reference);
    g_autofree char *url = web_address_resolve(self->base, reference);
    return url && !hides_parent_segment(url) ? g_steal_pointer(&url) : NULL;
}

void link_rewriter_set_base(link_rewriter *self, const char *reference)
{
    char *base = resolve(self, reference);
    if (!base)
        return;
    g_free(self->base);
    self->base = base;
}

static char *escape(const char *text)
{
    return g_uri_escape_string(text, ":/?#[]@!$&'()*+,;=%", false);
}

char *link_rewrite(link_rewriter *self, const char *reference, bool is_embedded)
{
    g_autofree char *text = g_strstrip(g_strdup(reference));
    if (*text == '#' || (is_embedded && text_after(text, "data:")))
        return escape(text);
    g_autofree char *url = *text || !is_embedded ? resolve(self, text) : NULL;
    g_autofree char *fragment = escape(strchrnul(text, '#'));
    return url ? g_strconcat(self->prefix, is_embedded ? EMBEDDED_FLAG : "", "/", url, fragment,
                             NULL)
               : NULL;
}
