/* Decodes and parses a web page. html_metadata.c and html_content.c then read the tree. */
#include "base/xml/html.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "ingest/describe/extractor_private.h"
#include "ingest/describe/html_content.h"
#include "ingest/describe/html_metadata.h"

#include <gumbo.h>
#include <string.h>

/* Returns the label of the page's charset, in a browser's order, or NULL if none is declared. */
static const char *declared_charset(const extracted_document *document, const char *bytes,
                                    size_t length)
{
    const char *labels[] = {byte_order_mark_find(bytes, length).charset, document->charset,
                            arena_take(document->arena, charset_in_html_meta(bytes, length)),
                            arena_take(document->arena, charset_in_xml_declaration(bytes, length))};
    const char *unknown = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (charset_find(labels[i]))
            return labels[i];
        unknown = unknown ? unknown : labels[i];
    }
    return unknown;
}

/* Returns the page as UTF-8. A page that declares no known charset must be valid UTF-8, unless its
 * content is wanted. In any other, bytes that are not valid are replaced, and `*damaged_in` is set
 * to the charset. */
static const char *decode(const extracted_document *document, const char **damaged_in,
                          GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(document->bytes, &length);
    const char *label = declared_charset(document, bytes, length);
    const char *charset = charset_find(label);
    unsigned repairs = 0;
    g_autoptr(GBytes) text = text_decode_file(bytes, length, charset, &repairs);
    if (document->content && repairs && !charset) {
        g_bytes_unref(text);
        charset = charset_guess(bytes, MIN(length, MOST_TEXT));
        text = text_decode_file(bytes, length, charset, &repairs);
    }
    if (document->content)
        document->content->links.charset = document->content->requisites.charset = charset;
    if (text && (charset || !repairs)) {
        *damaged_in = repairs ? label : NULL;
        /* This replaces any NUL, at which the string would end. */
        bytes = g_bytes_get_data(text, &length);
        return arena_take(document->arena, g_utf8_make_valid(bytes, (gssize)length));
    }
    if (label)
        g_set_error(error, DOCUMENT_ERROR, DOCUMENT_IN_UNKNOWN_CHARSET,
                    "its charset, %s, is not one that srugate knows", label);
    else
        g_set_error(error, DOCUMENT_ERROR, DOCUMENT_IN_UNKNOWN_CHARSET,
                    "it is not UTF-8, and does not say what it is; add a <meta charset> (or, "
                    "on the command line, use --charset)");
    return NULL;
}

static bool has_replacement(const dc_record *dc)
{
    FOR_EACH_VALUE (element, each, dc)
        if (strstr(each->text, TEXT_REPLACEMENT))
            return true;
    return false;
}

static void *allocate(void *arena, size_t size)
{
    return arena_reserve(arena, size);
}

static void leave_in_arena(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

/* The tree is in the arena. To free it, Gumbo would recurse to any depth. */
static const GumboNode *parse(arena *arena, const char *text)
{
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = leave_in_arena;
    options.userdata = arena;
    options.max_errors = 0;
    return gumbo_parse_with_options(&options, text, strlen(text))->root;
}

bool html_extract(extracted_document *document, GError **error)
{
    const char *damaged_in = NULL;
    const char *text = decode(document, &damaged_in, error);
    if (!text)
        return false;
    if (!html_check_limits(text, error)) {
        g_prefix_error(error, "its HTML is too complex at ");
        return false;
    }
    document->media_type = "text/html";
    const GumboNode *root =
        parse(document->arena, arena_take(document->arena, html_add_end_tags(text)));
    html_read_metadata(document, root);
    if (document->content) {
        html_read_content(root, document->content, document->text, document->most_text);
        return true;
    }
    /* A stray byte elsewhere on the page does the description no harm. */
    if (damaged_in && has_replacement(document->dc))
        return document_fail(
            error, DOCUMENT_IN_UNKNOWN_CHARSET,
            "its metadata is not valid in its charset, %s; correct its <meta charset> "
            "(or, on the command line, use --charset)",
            damaged_in);
    return true;
}
