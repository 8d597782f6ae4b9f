#include "ingest/describe/document.h"

#include "base/error.h"
#include "base/io/http_transfer.h"
#include "base/io/input_file.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "ingest/describe/description_values.h"
#include "ingest/describe/extraction.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_LINKS = 5, DOWNLOAD_SECONDS = 120 };

#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_SCHEME_NORMALIZE)

void document_clear(document *document)
{
    g_clear_pointer(&document->bytes, g_bytes_unref);
    g_free(document->location);
    g_free(document->final_location);
    g_free(document->charset);
}

static bool refuse_length(size_t most, GError **error)
{
    return error_fail_as(error, ERROR_TOO_COSTLY,
                         "it is longer than %zu bytes (limits: document-size)", most);
}

static bool read_file(document *self, const char *path, size_t most, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        int cause = errno;
        return error_fail_as(error, cause == ENOENT || cause == ENOTDIR ? ERROR_GONE : ERROR_PLAIN,
                             "%s", g_strerror(cause));
    }
    if (!S_ISREG(file.st_mode))
        return error_fail(error, "it is not a file");
    if ((size_t)file.st_size > most)
        return refuse_length(most, error);
    char *bytes;
    size_t length;
    if (!input_file_read_all(path, &bytes, &length, error))
        return false;
    self->bytes = g_bytes_new_take(bytes, length);
    self->location = g_canonicalize_filename(path, NULL);
    self->final_location = g_strdup(self->location);
    return true;
}

static bool is_same_origin(const char *one, const char *other)
{
    g_autoptr(GUri) a = g_uri_parse(one, URI_FLAGS, NULL);
    g_autoptr(GUri) b = g_uri_parse(other, URI_FLAGS, NULL);
    return a && b && g_uri_get_host(b) && !strchr(other, '\\') &&
           g_str_equal(g_uri_get_scheme(a), g_uri_get_scheme(b)) &&
           g_ascii_strcasecmp(g_uri_get_host(a), g_uri_get_host(b)) == 0 &&
           g_uri_get_port(a) == g_uri_get_port(b);
}

static bool take_reply(document *self, const http_reply *reply, GError **error)
{
    if (reply->failure)
        return error_fail(error, "%s", reply->failure);
    bool is_gone = reply->status == HTTP_NOT_FOUND || reply->status == HTTP_GONE;
    if (reply->status != HTTP_OK)
        return error_fail_as(error, is_gone ? ERROR_GONE : ERROR_PLAIN,
                             reply->location ? "it redirects too far, with HTTP %ld"
                                             : "its server answers HTTP %ld",
                             reply->status);
    self->bytes = g_bytes_new(reply->body->str, reply->body->len);
    self->charset = charset_in_media_type(reply->type);
    return true;
}

static bool is_anywhere(const char *from, const char *to)
{
    (void)from, (void)to;
    return true;
}

static bool download(document *self, const char *url, http_redirect_fn *may_follow, size_t most,
                     GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, URI_FLAGS, NULL);
    if (!uri)
        return error_fail(error, "the address is not valid");
    self->location = g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_FRAGMENT);
    self->final_location = g_uri_to_string(uri);
    http_transfer transfer;
    http_transfer_init(&transfer, &(http_options){.max_reply = most});
    curl_easy_setopt(transfer.handle, CURLOPT_TIMEOUT, (long)DOWNLOAD_SECONDS);
    http_reply reply = http_transfer_get(&transfer, &self->final_location, may_follow);
    bool has_come = reply.result == CURLE_WRITE_ERROR ? refuse_length(most, error)
                                                      : take_reply(self, &reply, error);
    http_transfer_clear(&transfer);
    return has_come;
}

bool document_fetch(document *document, const char *name, const document_limits *limits,
                    GError **error)
{
    return text_is_web_address(name) ? download(document, name, is_anywhere, limits->size, error)
                                     : read_file(document, name, limits->size, error);
}

static bool fetch_linked(document *linked, const document *page, const char *link, size_t most,
                         GError **error)
{
    bool is_file = *page->final_location == '/';
    g_autofree char *base = is_file ? g_filename_to_uri(page->final_location, NULL, NULL)
                                    : g_strdup(page->final_location);
    g_autofree char *url = g_uri_resolve_relative(base, link, URI_FLAGS, NULL);
    if (!is_file)
        return url && is_same_origin(base, url)
                   ? download(linked, url, is_same_origin, most, error)
                   : error_fail(error, "it is outside the document's origin");
    if (url)
        url[strcspn(url, "?#")] = '\0';
    g_autofree char *path = url ? g_filename_from_uri(url, NULL, NULL) : NULL;
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    g_autofree char *folder = g_path_get_dirname(page->final_location);
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *inside = g_build_filename(real_folder ? real_folder : folder, "/", NULL);
    return real && g_str_has_prefix(real, inside)
               ? read_file(linked, real, most, error)
               : error_fail(error, "it is not in the document's folder");
}

static const char *list_addresses(arena *arena, const document *page, const dc_record *dc)
{
    const char *all = page->location;
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each && strlen(all) < 8192;
         each = each->next)
        all = arena_printf(arena, "%s %.1000s", all, each->text);
    return all;
}

/* Metadata that a page links to counts for more than its mere title or language. */
static void merge_linked(extraction *own, const dc_record *linked)
{
    arena *arena = own->dc->arena;
    dc_record *merged = dc_new(arena);
    dc_record *guesses = dc_new(arena);
    dc_record *offered = dc_new(arena);
    for (dc_element element = 0; element < DC_COUNT; element++) {
        for (const dc_value *each = own->dc->values[element]; each; each = each->next) {
            bool is_guess = dc_is_suggested(each)
                                ? element == DC_TITLE
                                : own->guessed & 1U << element && dc_value_is_main(each);
            dc_add_value(is_guess ? guesses : merged, element, *each);
        }
        for (const dc_value *each = linked->values[element]; each; each = each->next)
            if (!text_after(each->text, "md5:") && !text_after(each->text, "sha256:"))
                dc_add_value(offered, element, *each);
    }
    description_fill(merged, offered);
    own->guessed = description_fill(merged, guesses);
    own->dc = merged;
}

static bool add_linked(extraction *own, const document *page, const char *link,
                       const document_limits *limits, GError **error)
{
    arena *arena = own->dc->arena;
    g_auto(document) linked = {0};
    extraction more;
    if (!fetch_linked(&linked, page, link, limits->size, error) ||
        !extraction_run(arena,
                        &(extraction_request){linked.bytes, linked.charset,
                                              list_addresses(arena, page, own->dc),
                                              .time = limits->time},
                        &more, error))
        return false;
    if (!more.is_description)
        return error_fail(error, "it is not RDF/XML or Dublin Core");
    merge_linked(own, more.dc);
    return true;
}

dc_record *document_describe(arena *arena, const document *document, const char *charset,
                             const document_limits *limits, GPtrArray *notes, GError **error)
{
    extraction found;
    if (!extraction_run(arena,
                        &(extraction_request){document->bytes,
                                              charset ? charset : document->charset, NULL,
                                              .time = limits->time},
                        &found, error))
        return NULL;
    if (*document->location != '/' && !found.is_description)
        description_add(found.dc, "identifier", document->location, NULL, NULL);
    for (size_t i = 0; i < MOST_LINKS && found.links[i]; i++) {
        g_autoptr(GError) fault = NULL;
        if (!add_linked(&found, document, found.links[i], limits, &fault))
            g_ptr_array_add(notes, arena_printf(arena, "its link to %s is not used: %s",
                                                found.links[i], fault->message));
    }
    return found.dc;
}
