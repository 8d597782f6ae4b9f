#include "ingest/crawl/links.h"

#include "base/text/web_address.h"

#include <string.h>

enum { MOST_BYTES = 16 << 20 };

link_list links_begin(crawl_context *crawl, const char *address)
{
    return (link_list){crawl, address, address, g_string_new(NULL), false};
}

static char *resolve(crawl_context *crawl, const char *base, const char *reference)
{
    char *target = web_address_resolve(base, reference);
    const char *path = target ? scope_path(&crawl->scope, target) : NULL;
    if (path && traps_drop_session(target + (path - target)))
        report_session(&crawl->report, base);
    return target;
}

void links_add(link_list *list, link_kind kind, const char *reference)
{
    const site_scope *scope = &list->crawl->scope;
    if (*reference == '#' && list->base == list->address)
        return;
    g_autofree char *target = resolve(list->crawl, list->base, reference);
    const char *path = target ? scope_path(scope, target) : NULL;
    if (!path || (kind == LINK_PAGE && !scope_contains(scope, path)))
        return;
    if (list->lines->len > MOST_BYTES ||
        strlen(scope->origin) + strlen(path) > STORE_LONGEST_IDENTIFIER) {
        list->is_cut = true;
        return;
    }
    g_string_append_c(list->lines, (char)kind);
    g_string_append_c(g_string_append(list->lines, path), '\n');
}

const char *links_end(link_list *list, arena *arena)
{
    if (list->is_cut)
        report_skip(&list->crawl->report, SKIP_TOO_LARGE, list->address,
                    "some of its links are too long or too many, and are not followed");
    return arena_take(arena, g_string_free(list->lines, false));
}

const char *links_of_document(crawl_context *crawl, arena *arena, const char *address,
                              const document_content *content)
{
    link_list list = links_begin(crawl, address);
    g_autofree char *base = content->base ? web_address_resolve(address, content->base) : NULL;
    list.base = base ? base : address;
    list.is_cut = content->are_links_cut;
    for (const char **each = content->links; each && *each; each++)
        links_add(&list, LINK_PAGE, *each);
    for (const char **each = content->requisites; each && *each; each++)
        links_add(&list, LINK_REQUISITE, *each);
    return links_end(&list, arena);
}

const char *links_of_redirect(crawl_context *crawl, arena *arena, const char *address,
                              const char *location)
{
    g_autofree char *target = location ? resolve(crawl, address, location) : NULL;
    const char *path = target ? scope_path(&crawl->scope, target) : NULL;
    const char *own = path ? arena_printf(arena, "%s%s", crawl->scope.origin, path) : target;
    return own && strlen(own) <= STORE_LONGEST_IDENTIFIER ? arena_strdup(arena, own) : "";
}
