/* The links of an address, in the form in which the store keeps them: a line for each, with a
 * letter for its kind and then its path. They do not depend on settings that may change, so those
 * of an unchanged page can be used again. A redirect has instead its target's whole address. */
#pragma once

#include "ingest/crawl/crawl_context.h"

typedef enum { LINK_PAGE = 'p', LINK_REQUISITE = 'r', LINK_SITEMAP = 's' } link_kind;

typedef struct {
    crawl_context *crawl;
    const char *address; /* That of the document. */
    const char *base;
    GString *lines;
    bool is_cut;
} link_list;

link_list links_begin(crawl_context *crawl, const char *address);

/* A link to another server is left out, and so is a link to a page outside the site's folder. */
void links_add(link_list *list, link_kind kind, const char *reference);

/* Frees the list, and gives its lines. */
const char *links_end(link_list *list, arena *arena);

/* Gives the lines for a page or a stylesheet. */
const char *links_of_document(crawl_context *crawl, arena *arena, const char *address,
                              const document_content *content);

/* Gives the address that a Location header names, without a session id; or "" if it is not a web
 * address. `location` may be NULL. */
const char *links_of_redirect(crawl_context *crawl, arena *arena, const char *address,
                              const char *location);
