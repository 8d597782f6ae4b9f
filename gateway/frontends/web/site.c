#include "gateway/frontends/web/site.h"

#include "base/error.h"
#include "base/io/input_file.h"
#include "base/text/decode.h"
#include "base/text/text.h"

#include <string.h>

#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self'; form-action 'self'; "  \
    "base-uri 'none'; frame-ancestors 'none'"

static const struct {
    const char *name;
    const char *text;
} built_in_files[] = {
#include "pages.inc"
};

static const char *const asset_types[][2] = {{".css", "text/css; charset=utf-8"},
                                             {".svg", "image/svg+xml"},
                                             {".png", "image/png"},
                                             {".jpg", "image/jpeg"},
                                             {".woff2", "font/woff2"}};

static const char *asset_type(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(asset_types); i++)
        if (g_str_has_suffix(name, asset_types[i][0]))
            return asset_types[i][1];
    return NULL;
}

static bool add_file(site *self, const char *name, const char *bytes, size_t length,
                     const char *where, GError **error)
{
    if (asset_type(name)) {
        g_hash_table_insert(self->assets, g_strdup(name), g_bytes_new(bytes, length));
        return true;
    }
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".html"));
    return (g_utf8_validate_len(bytes, length, NULL) ||
            error_fail(error, "%s: it is not UTF-8", where)) &&
           templates_add(self->templates, stem, bytes + utf8_mark_length(bytes, length), where,
                         error);
}

static bool add_folder(site *self, const char *folder, GError **error)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, error);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        size_t length;
        if (*name != '.' && (asset_type(name) || g_str_has_suffix(name, ".html")) &&
            !(input_file_read_all(path, &bytes, &length, error) &&
              add_file(self, name, bytes, length, path, error)))
            return false;
    }
    return files;
}

site *site_open(const config *config, GError **error)
{
    g_autoptr(site) self = g_new(site, 1);
    *self = (site){
        templates_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref), NULL,
        NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(built_in_files); i++)
        if (!add_file(self, built_in_files[i].name, built_in_files[i].text,
                      strlen(built_in_files[i].text), built_in_files[i].name, error))
            return NULL;
    if ((config->templates && !add_folder(self, config->templates, error)) ||
        !templates_check(self->templates, error))
        return NULL;
    self->knowledge_base = knowledge_base_load(config->linking.holdings, error);
    self->authorities = self->knowledge_base ? authorities_load(&config->describing, error) : NULL;
    return self->authorities ? g_steal_pointer(&self) : NULL;
}

void site_close(site *site)
{
    templates_free(site->templates);
    g_hash_table_unref(site->assets);
    g_clear_pointer(&site->knowledge_base, knowledge_base_free);
    g_clear_pointer(&site->authorities, authorities_free);
    g_free(site);
}

json_t *site_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

const char *site_root(const exchange *exchange)
{
    const char *url = exchange->caller.config->public_url;
    const char *path = url ? strchr(strstr(url, "://") + strlen("://"), '/') : NULL;
    return path ? path : "";
}

void site_render(exchange *exchange, const char *template, json_t *values)
{
    const config *settings = exchange->caller.config;
    if (exchange->http->reply->len == 0) {
        http_message_add_header(exchange->http, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
        http_message_add_header(exchange->http, "Referrer-Policy", "strict-origin");
        http_message_add_header(exchange->http, "Vary", "Accept, Cookie");
    }
    json_auto_t *all = values;
    json_object_update_new(
        all, json_pack("{s:b, s:s?, s:b, s:s, s:s, s:b}", "may_describe",
                       caller_may_describe(&exchange->caller), "user", exchange->caller.user,
                       "may_sign_in", caller_could_sign_in(&exchange->caller), "root",
                       site_root(exchange), "site",
                       settings->everything.title ? settings->everything.title : "Library search",
                       "has_resolvers", settings->linking.resolvers != NULL));
    templates_render(exchange->services->site->templates, template, all, exchange->http->reply);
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

void site_answer(exchange *exchange, const char *template, const char *heading, json_t *values)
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

void site_say(exchange *exchange, unsigned status, const char *heading, const char *message)
{
    site_reply(exchange, status, "message",
               json_pack("{s:s, s:o}", "heading", heading, "message", site_text(message)));
}

void site_redirect(exchange *exchange, unsigned status, const char *url)
{
    http_message_add_header(
        exchange->http, "Location",
        arena_take(exchange->arena, g_uri_escape_string(url, ":/?#[]@!$&'()*+,;=%", false)));
    http_message_add_header(exchange->http, "Cache-Control", "no-store");
    http_message_send_text(exchange->http, status, "%s", url);
}

void site_serve_asset(exchange *exchange)
{
    GBytes *bytes = g_hash_table_lookup(exchange->services->site->assets, exchange->name);
    if (!bytes) {
        http_message_send_text(exchange->http, HTTP_NOT_FOUND, "There is no such file.");
        return;
    }
    g_string_append_len(exchange->http->reply, g_bytes_get_data(bytes, NULL),
                        (gssize)g_bytes_get_size(bytes));
    http_message_add_header(exchange->http, "Cache-Control", "max-age=600");
    http_message_add_header(exchange->http, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    http_message_finish(exchange->http, HTTP_OK, asset_type(exchange->name));
}
