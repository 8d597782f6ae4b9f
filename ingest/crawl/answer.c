#include "ingest/crawl/answer.h"

#include "base/text/decode.h"
#include "base/text/text.h"
#include "ingest/crawl/links.h"
#include "ingest/crawl/revalidation.h"
#include "ingest/crawl/sitemap.h"

#include <string.h>

enum { EXTRACTION_MS = 30 * 1000 };

static bool is_document(const site_response *response)
{
    static const char *const types[] = {"text/html",
                                        "application/xhtml+xml",
                                        "application/pdf",
                                        "application/x-pdf",
                                        "application/msword",
                                        "application/vnd.ms-excel",
                                        "application/vnd.ms-powerpoint",
                                        "application/vnd.oasis.opendocument.",
                                        "application/vnd.openxmlformats-officedocument."};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (text_after(response->type, types[i]))
            return true;
    const char *start = response->body->str;
    return text_after(start, "%PDF-") ||
           (!*response->type &&
            (text_after(start, "<!doctype html") || text_after(start, "<html")));
}

/* Many servers do not know the types of office files. */
static bool is_named_as_document(const char *address, const site_response *response)
{
    return (text_after(response->type, "application/") || !*response->type) &&
           text_matches("^[^?]*\\.(pdf|docx?|pptx?|xlsx?|od[tps])(\\?|$)", address);
}

static bool extract(crawl_context *crawl, visit *self, const site_response *response,
                    bool is_stylesheet)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(response->body->str, response->body->len);
    g_autofree char *charset = charset_in_media_type(response->type);
    extraction_request request = {.bytes = bytes,
                                  .charset = charset,
                                  .time = EXTRACTION_MS,
                                  .cancelled = crawl->fetcher->cancelled,
                                  .wants_content = true,
                                  .is_stylesheet = is_stylesheet};
    g_autoptr(GError) fault = NULL;
    if (extraction_process_run(crawl->extractor, self->arena, &request, &self->found, &fault))
        return true;
    self->address.stamp = READ_FAILED;
    /* A crash or a timeout may be the machine's fault, so the next crawl must get the body again.
     */
    if (fault->domain != DOCUMENT_ERROR || fault->code == DOCUMENT_TOO_COSTLY)
        self->address.etag = self->address.modified = NULL;
    if (!*request.cancelled)
        report_skip(&crawl->report, SKIP_UNREADABLE, self->address.address, "%s", fault->message);
    return false;
}

static void read_content(crawl_context *crawl, visit *self, const site_response *response,
                         gint64 wanted)
{
    store_address *address = &self->address;
    const GString *body = response->body;
    bool is_stylesheet = text_after(response->type, "text/css");
    if (body->len == 0 || !(is_stylesheet || is_document(response) ||
                            is_named_as_document(address->address, response)))
        return;
    address->stamp = is_stylesheet ? READ_ALL : wanted;
    if (address->stamp == READ_NOTHING || !extract(crawl, self, response, is_stylesheet))
        return;
    const document_content *content = &self->found.content;
    address->links = links_of_document(crawl, self->arena, address->address, content);
    address->robots |= content->robots << ROBOTS_META_SHIFT;
    if (is_stylesheet)
        return;
    /* Scans have no text, and two tables of figures may differ only in their digits. */
    address->digest = strstr(response->type, "html") && content->text
                          ? traps_digest(content->text, strlen(content->text))
                          : traps_digest(body->str, body->len);
    if (wanted < READ_ALL || (robots_of_address(address) & ROBOTS_NOINDEX))
        return;
    self->document = g_bytes_new(body->str, body->len);
    self->language = text_repair(
        self->arena, site_fetcher_header(crawl->fetcher, self->arena, "Content-Language"), NULL);
}

static void add_sitemap_entry(void *list, const char *address, bool is_sitemap)
{
    links_add(list, is_sitemap ? LINK_SITEMAP : LINK_PAGE, address);
}

static void read_sitemap(crawl_context *crawl, visit *self, const site_response *response)
{
    link_list list = links_begin(crawl, self->address.address);
    g_autoptr(GError) fault = NULL;
    if (!sitemap_read(response->body->str, response->body->len, add_sitemap_entry, &list, &fault) &&
        !strstr(response->type, "html")) {
        self->address.stamp = READ_FAILED;
        report_skip(&crawl->report, SKIP_UNREADABLE, self->address.address, "%s", fault->message);
    }
    self->address.links = links_end(&list, self->arena);
}

/* If the new body cannot be read, the links of the former one still lead to other pages. */
void answer_read(crawl_context *crawl, visit *self, const site_response *response,
                 const site_request *request, gint64 wanted)
{
    store_address *address = &self->address;
    const char *former_links = address->status == HTTP_OK ? address->links : NULL;
    revalidation_remember(crawl, self->arena, response, address);
    if (status_is_redirect(response->status))
        address->links =
            links_of_redirect(crawl, self->arena, address->address,
                              site_fetcher_header(crawl->fetcher, self->arena, "Location"));
    if (response->status != HTTP_OK)
        return;
    address->stamp = response->is_too_large ? -(gint64)request->most : READ_ALL;
    if (address->stamp == READ_ALL && address->kind == ADDRESS_SITEMAP)
        read_sitemap(crawl, self, response);
    else if (address->stamp == READ_ALL && !response->is_skipped)
        read_content(crawl, self, response, wanted);
    address->links = address->links ? address->links : former_links;
}
