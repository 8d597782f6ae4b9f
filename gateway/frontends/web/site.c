#include "gateway/frontends/web/site.h"

#include "base/text/text.h"

#include <string.h>

#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self'; form-action 'self'; "  \
    "base-uri 'none'; frame-ancestors 'none'"

/* A longer address is not repeated in the links that lead back to it. */
enum { LONGEST_OWN_ADDRESS = 4000 };

site *site_open(const config *config, GError **error)
{
    g_autoptr(site) self = g_new0(site, 1);
    if (!site_files_load(&self->files, config->templates, error))
        return NULL;
    self->knowledge_base = knowledge_base_load(config->linking.holdings, error);
    return self->knowledge_base ? g_steal_pointer(&self) : NULL;
}

void site_close(site *site)
{
    site_files_clear(&site->files);
    g_clear_pointer(&site->knowledge_base, knowledge_base_free);
    g_free(site);
}

json_t *site_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static const char *escape_address(const exchange *exchange, const char *url)
{
    return arena_take(exchange->arena, g_uri_escape_string(url, ":/?#[]@!$&'()*+,;=%", false));
}

const char *site_own_address(const exchange *exchange)
{
    const char *query = exchange->http->query;
    const char *path = escape_address(exchange, exchange->http->sent_path);
    return arena_printf(exchange->arena, "%s%s%s%s", exchange_root(exchange), path,
                        *query ? "?" : "", query);
}

static json_t *list_languages(const exchange *exchange)
{
    const GPtrArray *languages = exchange->services->site->files.languages;
    json_t *all = json_array();
    for (guint i = 0; i < languages->len; i++) {
        const site_language *each = languages->pdata[i];
        json_array_append_new(
            all, json_pack("{s:s, s:s, s:b}", "tag", translation_tag(each->translation), "name",
                           each->own_name, "is_chosen", each->translation == exchange->language));
    }
    return all;
}

static json_t *common_values(const exchange *exchange, const char *here)
{
    const config *settings = exchange->caller.config;
    const char *title = settings->everything.title;
    g_autofree char *back =
        g_uri_escape_string(strlen(here) <= LONGEST_OWN_ADDRESS ? here : "", "/", false);
    return json_pack(
        "{s:b, s:b, s:s?, s:b, s:s, s:s, s:b, s:s, s:o, s:s}", "has_directory",
        caller_has_directory(&exchange->caller), "may_describe",
        caller_may_describe(&exchange->caller), "user", exchange->caller.user, "may_sign_in",
        caller_could_sign_in(&exchange->caller), "root", exchange_root(exchange), "site",
        title ? title : translate(exchange->language, "Library search"), "has_resolvers",
        settings->linking.resolvers != NULL, "page_language", translation_tag(exchange->language),
        "page_languages", list_languages(exchange), "way_back", back);
}

void site_render_part(exchange *exchange, const char *template, json_t *values, GString *out)
{
    json_auto_t *all = values;
    const char *here = json_string_value(json_object_get(all, "here"));
    json_object_update_new(all, common_values(exchange, here ? here : site_own_address(exchange)));
    json_object_set_new(all, "has_archive", json_boolean(exchange->kept_sites));
    const site_language *language =
        site_files_language(&exchange->services->site->files, translation_tag(exchange->language));
    templates_render(language->templates, template, all, out);
}

void site_render(exchange *exchange, const char *template, json_t *values)
{
    if (exchange->http->reply->len == 0) {
        http_message_add_header(exchange->http, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
        http_message_add_header(exchange->http, "Referrer-Policy", "strict-origin");
        http_message_add_header(exchange->http, "Vary", "Accept, Accept-Language, Cookie");
    }
    site_render_part(exchange, template, values, exchange->http->reply);
}

void site_reply(exchange *exchange, unsigned status, const char *template, json_t *values)
{
    site_render(exchange, template, values);
    http_message_finish(exchange->http, status, HTML_TYPE);
}

bool site_is_asked_for_json(const exchange *exchange)
{
    return strstr(http_message_header(exchange->http, "Accept"), "application/json") &&
           !strstr(http_message_header(exchange->http, "Accept"), "text/html");
}

/* Java's HTTP client names HTML too, unless its program says otherwise. */
bool site_is_asked_by_browser(const exchange *exchange)
{
    const char *accept = http_message_header(exchange->http, "Accept");
    return strstr(accept, "text/html") &&
           !g_str_has_prefix(accept, "text/html, image/gif, image/jpeg");
}

/* Browsers send Sec-Fetch-Site only over https and to loopback. Elsewhere Origin decides, which our
 * Referrer-Policy lets them send; under "no-referrer" it would be "null". Its scheme is not
 * compared, since a proxy may end TLS without saying so. A request with neither header is a
 * program's. */
bool site_is_sent_by_other_site(const exchange *exchange)
{
    const char *relation = http_message_header(exchange->http, "Sec-Fetch-Site");
    const char *origin = http_message_header(exchange->http, "Origin");
    if (*relation || !*origin)
        return *relation && !text_is_one_of(relation, "same-origin none");
    const char *own = text_find(exchange->arena, "://([^/]+)", exchange->http->base_url);
    const char *host = strstr(origin, "://");
    return !host || !own || g_ascii_strcasecmp(host + strlen("://"), own) != 0;
}

void site_reply_page_or_json(exchange *exchange, const char *template, const char *heading,
                             json_t *values)
{
    if (!site_is_asked_for_json(exchange)) {
        json_object_set_new(values, "heading", json_string(heading));
        site_reply(exchange, HTTP_OK, template, values);
        return;
    }
    g_autofree char *text = json_dumps(values, JSON_COMPACT);
    json_decref(values);
    g_string_printf(exchange->http->reply, "%s\n", text);
    http_message_add_header(exchange->http, "Vary", "Accept");
    http_message_finish(exchange->http, HTTP_OK, "application/json");
}

void site_reply_message(exchange *exchange, unsigned status, const char *heading,
                        const char *message)
{
    site_reply(exchange, status, "message",
               json_pack("{s:s, s:o}", "heading", heading, "message", site_text(message)));
}

void site_redirect(exchange *exchange, unsigned status, const char *url)
{
    http_message_add_header(exchange->http, "Location", escape_address(exchange, url));
    http_message_add_header(exchange->http, "Cache-Control", "no-store");
    http_message_send_text(exchange->http, status, "%s", url);
}

/* A browser reads "//host" and "/\host" as other sites. The backslash is escaped. */
const char *site_page_or_home(const exchange *exchange, const char *address)
{
    const char *home = arena_printf(exchange->arena, "%s/", exchange_root(exchange));
    bool is_own = address && g_str_has_prefix(address, home) && address[1] != '/' &&
                  strlen(address) <= LONGEST_OWN_ADDRESS;
    return escape_address(exchange, is_own ? address : home);
}

void site_go_back(exchange *exchange, const char *address)
{
    site_redirect(exchange, HTTP_SEE_OTHER, site_page_or_home(exchange, address));
}

void site_remember(exchange *exchange, const char *cookie, const char *value)
{
    enum { YEAR = 365 * 24 * 60 * 60 };
    g_autofree char *escaped = g_uri_escape_string(value ? value : "", NULL, false);
    http_message_add_header(exchange->http, "Set-Cookie",
                            arena_printf(exchange->arena,
                                         "%s=%.300s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax",
                                         cookie, escaped, value ? YEAR : 0));
}

void site_serve_asset(exchange *exchange)
{
    GBytes *bytes = g_hash_table_lookup(exchange->services->site->files.assets, exchange->name);
    if (!bytes) {
        http_message_send_text(exchange->http, HTTP_NOT_FOUND, "There is no such file.");
        return;
    }
    g_string_append_len(exchange->http->reply, g_bytes_get_data(bytes, NULL),
                        (gssize)g_bytes_get_size(bytes));
    http_message_add_header(exchange->http, "Cache-Control", "max-age=600");
    http_message_add_header(exchange->http, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    http_message_finish(exchange->http, HTTP_OK, site_files_asset_type(exchange->name));
}
