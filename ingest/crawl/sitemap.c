#include "ingest/crawl/sitemap.h"

#include "base/error.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "base/xml/reader.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

typedef struct {
    sitemap_entry_fn *take;
    void *context;
    size_t count;
    size_t elements; /* Those since the last entry began, which are all in memory. */
} sitemap_reader;

static GString *decompress(const char *bytes, size_t length, GError **error)
{
    enum { GZIP_ONLY = 16 + MAX_WBITS, PIECE = 16 * 1024 };
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = length};
    g_autoptr(GString) plain = g_string_new(NULL);
    int status = inflateInit2(&stream, GZIP_ONLY);
    while (status == Z_OK && plain->len <= SITEMAP_MOST_BYTES) {
        char piece[PIECE];
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_append_len(plain, piece, (gssize)(sizeof piece - stream.avail_out));
    }
    inflateEnd(&stream);
    if (status == Z_STREAM_END)
        return g_steal_pointer(&plain);
    error_set(error, status == Z_OK ? "it unpacks to more than 50 MiB" : "its gzip is damaged");
    return NULL;
}

static bool add_entry(sitemap_reader *self, const char *address, bool is_sitemap)
{
    if (++self->count <= SITEMAP_MOST_ADDRESSES)
        self->take(self->context, address, is_sitemap);
    return self->count <= SITEMAP_MOST_ADDRESSES;
}

static void end_element(xml_parser *parser, xmlNode *element)
{
    bool is_sitemap = xml_is_named(element, "sitemap");
    if (!is_sitemap && !xml_is_named(element, "url"))
        return;
    g_autoptr(arena) scratch = arena_new();
    const char *address = xml_child_text(scratch, element, "loc");
    xml_parser_discard(element);
    if (address && !add_entry(parser->context, address, is_sitemap))
        xml_parser_stop(parser);
}

static void start_element(xml_parser *parser, xmlNode *element)
{
    enum { MOST_ELEMENTS_IN_ENTRY = 100000 };
    sitemap_reader *self = parser->context;
    bool is_entry = xml_is_named(element, "url") || xml_is_named(element, "sitemap");
    self->elements = is_entry ? 0 : self->elements + 1;
    if (self->elements > MOST_ELEMENTS_IN_ENTRY)
        xml_parser_fail(parser, ERROR_XML_LIMIT, "it is not a sitemap");
}

static bool read_xml(sitemap_reader *self, const char *bytes, size_t length, GError **error)
{
    g_autoptr(input_file) input = input_file_of_bytes(bytes, length);
    xml_parser parser = {.kind = XML_KIND_RECORDS,
                         .input = input,
                         .on_start = start_element,
                         .on_end = end_element,
                         .context = self};
    GError *fault = NULL;
    xmlFreeDoc(xml_parser_read(&parser, &fault));
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

static void read_lines(sitemap_reader *self, const char *bytes, const char *end)
{
    while (bytes < end) {
        const char *line_end = memchr(bytes, '\n', end - bytes);
        line_end = line_end ? line_end : end;
        g_autofree char *line = g_strndup(bytes, line_end - bytes);
        if (text_is_web_address(line) && !add_entry(self, line, false))
            return;
        bytes = line_end + (line_end < end);
    }
}

bool sitemap_read(const char *bytes, size_t length, sitemap_entry_fn *take, void *context,
                  GError **error)
{
    g_autoptr(GString) plain = NULL;
    if (length > 2 && memcmp(bytes, "\x1F\x8B", 2) == 0) {
        plain = decompress(bytes, length, error);
        if (!plain)
            return false;
        bytes = plain->str;
        length = plain->len;
    }
    const char *end = bytes + length;
    bytes += utf8_mark_length(bytes, length);
    while (bytes < end && g_ascii_isspace(*bytes))
        bytes++;
    sitemap_reader self = {.take = take, .context = context};
    if (bytes == end || *bytes != '<')
        read_lines(&self, bytes, end);
    else if (!read_xml(&self, bytes, end - bytes, error))
        return false;
    return self.count <= SITEMAP_MOST_ADDRESSES ||
           error_fail(error, "it has more than %d addresses", SITEMAP_MOST_ADDRESSES);
}
