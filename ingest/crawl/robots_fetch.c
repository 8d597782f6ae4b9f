#include "ingest/crawl/robots_fetch.h"

#include "base/error.h"
#include "ingest/crawl/answer.h"
#include "ingest/crawl/links.h"
#include "ingest/crawl/revalidation.h"

enum { MOST_ROBOTS_REDIRECTS = 5 };

/* RFC 9309 would follow a redirect to another server too, but a crawl never leaves its own. */
static bool ask_for_robots(crawl_context *crawl, arena *arena, store_address *address,
                           GError **error)
{
    site_request request = {
        .address = address->address, .most = ROBOTS_LONGEST_FILE, .wants_start = true};
    site_response response;
    for (int redirects = 0;; redirects++) {
        bool is_unchanged;
        if (!revalidate(crawl, address, !status_is_redirect(address->status), request, &response,
                        &is_unchanged, error) ||
            !revalidation_archive(crawl, request.address, &response, error))
            return false;
        if (is_unchanged)
            return true;
        if (site_response_is_fault(&response))
            return error_fail(error, "%s", site_response_describe(arena, &response));
        if (!status_is_redirect(response.status) || redirects == MOST_ROBOTS_REDIRECTS)
            break;
        request.address = links_of_redirect(crawl, arena, request.address,
                                            site_fetcher_header(crawl->fetcher, arena, "Location"));
        if (!scope_path(&crawl->scope, request.address))
            return error_fail(error,
                              "it redirects to %s; if the site has moved, change it in the config",
                              *request.address ? request.address : "an address that is not valid");
    }
    revalidation_remember(crawl, arena, &response, address);
    address->stamp = response.is_too_large ? -ROBOTS_LONGEST_FILE : READ_ALL;
    if (response.status < HTTP_MOVED)
        address->links = arena_take(
            arena, robots_text(response.body->str, response.body->len, response.is_too_large));
    return true;
}

bool robots_fetch(crawl_context *crawl, arena *arena, store_address *address, GError **error)
{
    if (!ask_for_robots(crawl, arena, address, error)) {
        g_prefix_error(error, "robots.txt: ");
        return false;
    }
    g_clear_pointer(&crawl->robots, robots_free);
    crawl->robots = robots_parse(address->links ? address->links : "");
    crawl->fetcher->crawl_delay = crawl->robots->delay;
    return true;
}
