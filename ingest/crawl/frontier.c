#include "ingest/crawl/frontier.h"

#include "base/text/web_address.h"
#include "ingest/crawl/links.h"

#include <string.h>

enum { REMEMBERED = 1 << 16, MOST_NESTING = 5 };
enum { PRIORITY_START = 1, PRIORITY_NO_PAGE, PRIORITY_FIRST_PAGE };

/* Most links of a page are also on other pages. Remembering the latest saves asking the store. */
struct frontier {
    crawl_context *crawl;
    struct {
        guint64 hash;
        gint64 depth;
    } queued[REMEMBERED];
};

frontier *frontier_new(crawl_context *crawl)
{
    frontier *self = g_new0(frontier, 1);
    self->crawl = crawl;
    return self;
}

void frontier_free(frontier *frontier)
{
    g_free(frontier);
}

/* A page that is too deep comes last, since a shorter way to it may yet be found. The next page of
 * a series that repeats itself comes just before, once it is known what the series leads to. */
static gint64 priority_of(const crawl_context *crawl, const store_address *address,
                          const char *path)
{
    if (!address_is_page(address))
        return PRIORITY_NO_PAGE;
    if (address->depth == 0)
        return PRIORITY_START;
    if ((size_t)address->depth > crawl->site->depth)
        return G_MAXINT64;
    bool is_late = address->series && address->series == traps_series(path);
    return (is_late ? G_MAXINT64 / 2 : PRIORITY_FIRST_PAGE) +
           traps_count_shape(crawl->traps, path) * address->depth * address->depth;
}

static bool add(frontier *self, const char *path, store_address address, GError **error)
{
    crawl_context *crawl = self->crawl;
    guint64 hash = traps_hash(path) + address.kind;
    size_t place = hash % REMEMBERED;
    if (self->queued[place].hash == hash && self->queued[place].depth <= address.depth)
        return true;
    self->queued[place].hash = hash;
    self->queued[place].depth = address.depth;
    g_autofree char *whole = g_strconcat(crawl->scope.origin, path, NULL);
    address.address = whole;
    return store_queue_address(crawl->store, crawl->state, &address,
                               priority_of(crawl, &address, path), error);
}

static bool add_link(frontier *self, const store_address *from, gint64 series, link_kind kind,
                     const char *path, GError **error)
{
    unsigned forbidden = robots_of_address(from);
    gint64 depth = from->depth + 1;
    if (kind == LINK_SITEMAP)
        return depth > MOST_NESTING ||
               add(self, path, (store_address){.kind = ADDRESS_SITEMAP, .depth = depth}, error);
    if (kind == LINK_REQUISITE)
        return !self->crawl->archive || (forbidden & ROBOTS_NOARCHIVE) ||
               depth > REQUISITE_DEPTH + MOST_NESTING ||
               add(self, path, (store_address){.depth = MAX(depth, REQUISITE_DEPTH)}, error);
    if (from->kind == ADDRESS_SITEMAP)
        return add(self, path, (store_address){.depth = 1}, error);
    return !address_is_page(from) || (forbidden & ROBOTS_NOFOLLOW) ||
           add(self, path, (store_address){.depth = depth, .series = series}, error);
}

static bool add_lines(frontier *self, const store_address *from, bool is_repeat, GError **error)
{
    gint64 series = is_repeat ? traps_series(web_address_path(from->address)) : 0;
    g_autofree char *lines = g_strdup(from->links);
    for (char *rest = lines; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line && line[1] == '/' &&
            !add_link(self, from, series, (link_kind)*line, line + 1, error))
            return false;
    }
    return true;
}

/* The loop is seen at the last of its addresses to be asked for. */
static bool find_loop(const crawl_context *crawl, const store_address *from, bool *is_loop,
                      GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    store_address next = *from;
    *is_loop = false;
    for (int i = 0; i < MOST_REDIRECTS && !*is_loop && next.checked == crawl->state->run &&
                    status_is_redirect(next.status);
         i++) {
        *is_loop = g_str_equal(next.links, from->address);
        next = (store_address){.kind = from->kind, .address = next.links};
        if (!store_find_address(crawl->store, scratch, crawl->state, &next, error))
            return false;
    }
    return true;
}

static bool add_target(frontier *self, const store_address *from, GError **error)
{
    crawl_context *crawl = self->crawl;
    const char *path = scope_path(&crawl->scope, from->links);
    bool is_inside = path && (!address_is_page(from) || scope_contains(&crawl->scope, path));
    bool is_loop = false;
    if (is_inside && !find_loop(crawl, from, &is_loop, error))
        return false;
    if (is_inside && !is_loop && from->redirects < MOST_REDIRECTS)
        return add(self, path,
                   (store_address){.kind = from->kind,
                                   .depth = from->depth,
                                   .redirects = from->redirects + 1,
                                   .series = from->series},
                   error);
    g_autofree char *fault =
        is_inside ? g_strdup(is_loop ? "it redirects in a loop" : "it redirects without end")
        : *from->links
            ? g_strdup_printf("it redirects to %s, which is outside the site", from->links)
            : g_strdup("it redirects to an address that cannot be used");
    report_skip(&crawl->report, SKIP_REDIRECT, from->address, "%s", fault);
    if (address_is_start(from))
        crawl->start_fault = arena_strdup(crawl->arena, fault);
    return true;
}

bool frontier_add_links(frontier *frontier, const store_address *from, bool is_repeat,
                        GError **error)
{
    return status_is_redirect(from->status) ? add_target(frontier, from, error)
                                            : add_lines(frontier, from, is_repeat, error);
}

bool frontier_add_start(frontier *frontier, GError **error)
{
    crawl_context *crawl = frontier->crawl;
    g_autoptr(arena) scratch = arena_new();
    link_list named = links_begin(crawl, crawl->site->url);
    for (guint i = 0; i < crawl->robots->sitemaps->len; i++)
        links_add(&named, LINK_SITEMAP, crawl->robots->sitemaps->pdata[i]);
    store_address robots = {.kind = ADDRESS_ROBOTS, .links = links_end(&named, scratch)};
    return add(frontier, web_address_path(crawl->site->url), (store_address){0}, error) &&
           add(frontier, "/sitemap.xml", (store_address){.kind = ADDRESS_SITEMAP}, error) &&
           add_lines(frontier, &robots, false, error);
}
