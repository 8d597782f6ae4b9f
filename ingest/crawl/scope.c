#include "ingest/crawl/scope.h"

#include "base/text/text.h"
#include "base/text/web_address.h"
#include "ingest/crawl/robots.h"

#include <string.h>

static const char *folder_of(arena *arena, const char *path)
{
    char *folder = arena_strndup(arena, path, strcspn(path, "?"));
    char *name = strrchr(folder, '/') + 1;
    if (*name && !text_matches("\\.[a-z][a-z0-9]{1,4}$", name))
        return arena_printf(arena, "%s/", folder);
    *name = '\0';
    return folder;
}

site_scope scope_of(arena *arena, const site_settings *site)
{
    const char *path = web_address_path(site->url);
    const char *origin = arena_strndup(arena, site->url, path - site->url);
    const char *host = text_after(origin, "https://");
    return (site_scope){site, origin, host ? arena_printf(arena, "http://%s", host) : NULL,
                        folder_of(arena, path)};
}

/* Some servers decode a path, even twice, before they look for "..", and some ignore what follows a
 * semicolon. So /a/..%2Fb and /a/..;/b may both stand for /b. */
static bool hides_dot_segment(const char *path)
{
    g_autofree char *bare = g_strndup(path, strcspn(path, "?"));
    if (!strpbrk(bare, "%;"))
        return false;
    g_autofree char *once = g_uri_unescape_string(bare, NULL);
    if (!once)
        return true;
    g_autofree char *encoded = web_address_encode(once);
    g_autofree char *twice = g_uri_unescape_string(encoded, NULL);
    for (const char *at = twice; at && (at = strstr(at + 1, ".."));)
        if (strchr("/\\", at[-1]) && strchr("/\\;?# ", at[2]))
            return true;
    return !twice;
}

static const char *path_after(const char *address, const char *origin)
{
    const char *path = origin ? text_after(address, origin) : NULL;
    return path && *path == '/' ? path : NULL;
}

const char *scope_path(const site_scope *scope, const char *address)
{
    const char *path = path_after(address, scope->origin);
    path = path ? path : path_after(address, scope->plain_origin);
    return path && !hides_dot_segment(path) ? path : NULL;
}

bool scope_contains(const site_scope *scope, const char *path)
{
    size_t length = strlen(scope->folder) - 1;
    return strncmp(path, scope->folder, length) == 0 && strchr("/?", path[length]);
}

static bool any_matches(const text_list *patterns, const char *path)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (robots_pattern_matches(patterns->items[i], path))
            return true;
    return false;
}

bool scope_includes(const site_scope *scope, const char *path)
{
    return scope->site->include.count == 0 || any_matches(&scope->site->include, path);
}

bool scope_excludes(const site_scope *scope, const char *path)
{
    return any_matches(&scope->site->exclude, path);
}
