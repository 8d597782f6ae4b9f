/* What the pages share: their templates and other files, and the library's holdings. */
#pragma once

#include "gateway/frontends/exchange.h"
#include "gateway/frontends/web/site_files.h"
#include "gateway/resolver/knowledge_base.h"

#define HTML_TYPE "text/html; charset=utf-8"

typedef struct site {
    site_files files;
    knowledge_base *knowledge_base;
} site;

site *site_open(const config *config, GError **error);
void site_close(site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(site, site_close)

/* Adds a template's output to the reply, in the reader's language and with the values that every
 * page has. It takes `values` over. The links for signing in and changing the language lead back to
 * the value "here", or else to the request's own address. */
void site_render(exchange *exchange, const char *template, json_t *values);

/* Renders it in the same way, but into `out`, and adds no header. */
void site_render_part(exchange *exchange, const char *template, json_t *values, GString *out);

/* Renders the template and finishes the reply. */
void site_reply(exchange *exchange, unsigned status, const char *template, json_t *values);

/* Replies with the page under that heading, or with the bare values if the client asks for JSON. */
void site_reply_page_or_json(exchange *exchange, const char *template, const char *heading,
                             json_t *values);
bool site_is_asked_for_json(const exchange *exchange);

/* Whether the client is a browser that will show the reply to a person. */
bool site_is_asked_by_browser(const exchange *exchange);

/* Whether the browser says that another site's page has made it send the request. */
bool site_is_sent_by_other_site(const exchange *exchange);

/* Replies with a page that has only a message. */
void site_reply_message(exchange *exchange, unsigned status, const char *heading,
                        const char *message);
void site_redirect(exchange *exchange, unsigned status, const char *url);

/* Gives the address if it is the path and query of one of the gateway's own pages. For any other
 * address, or NULL, it gives the home page's. */
const char *site_page_or_home(const exchange *exchange, const char *address);

/* Redirects to what site_page_or_home() gives. */
void site_go_back(exchange *exchange, const char *address);

/* Has the browser keep a reader's choice for a year, or forget it if `value` is NULL. */
void site_remember(exchange *exchange, const char *cookie, const char *value);

/* Any text as a JSON string; JSON's null for NULL. */
json_t *site_text(const char *text);

/* The path and query by which the browser has asked for this page. */
const char *site_own_address(const exchange *exchange);

/* /assets: the stylesheet, images and fonts. */
exchange_fn site_serve_asset;
