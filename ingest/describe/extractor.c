#include "ingest/describe/extractor.h"

#include "base/error.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/keywords.h"
#include "ingest/describe/reading.h"
#include "records/dc/qualified_writer.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { GLANCE = 8192, FIRST_PAGE = 3000 };

#ifndef HAVE_POPPLER
#define pdf_read NULL
#endif
#ifndef HAVE_GSF
#define ole_read NULL
#define zip_read NULL
#endif

static bool text_read(reading *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->bytes, &length);
    self->media_type = "text/plain";
    size_t mark = utf8_mark_length(bytes, length);
    g_string_append_len(self->text, bytes + mark, (gssize)MIN(length - mark, MOST_TEXT));
    return text_is_utf8(bytes, length) ||
           error_fail(error,
                      "it is not HTML, PDF, Word, PowerPoint, OpenDocument, RDF/XML or UTF-8 text");
}

static bool refuse_kind(reading *self, GError **error)
{
    (void)self;
    return error_fail(error,
                      "RTF and flat OpenDocument are not read; save it as .odt, .docx or PDF");
}

/* By how they start, with any NUL as a ~. */
static const struct {
    const char *start;
    reader_fn *read;
    const char *library;
} kinds[] = {
    {"^\\xD0\\xCF\\x11\\xE0", ole_read, "libgsf"},
    {"^\\{\\\\rtf|<office:document\\s", refuse_kind, NULL},
    {"^PK\\x03\\x04", zip_read, "libgsf"},
    {"^[^<]{0,1024}%PDF-\\d", pdf_read, "Poppler"},
    {"^\\s*(<[?!](?!doctype html)[^>]*>[\\s\\]>]*)*"
     "<(\\w+:\\w|(metadata|dc|record|collection|rss|feed)\\b)",
     rdf_read, NULL},
    {"<(!doctype html|html|head|meta|title|link|body|h1|p)[\\s>]|^\\s*<!--", html_read, NULL},
    {"", text_read, NULL},
};

/* Returns the start of the file as a string to match `kinds` with. It is decoded only if it has a
 * byte-order mark, since it may be binary. */
static const char *sample_start(const reading *self)
{
    size_t length = MIN(g_bytes_get_size(self->bytes), GLANCE);
    const char *bytes = g_bytes_get_data(self->bytes, NULL);
    g_autoptr(GBytes) decoded = byte_order_mark_find(bytes, length).charset
                                    ? text_decode_file(bytes, length, NULL, &(unsigned){0})
                                    : NULL;
    if (decoded)
        bytes = g_bytes_get_data(decoded, &length);
    char *start = arena_alloc(self->arena, length + 1);
    for (size_t i = 0; i < length; i++)
        start[i] = bytes[i] ? bytes[i] : '~';
    return start;
}

static bool read_document(reading *self, GError **error)
{
    if (g_bytes_get_size(self->bytes) == 0)
        return error_fail(error, "it is empty");
    const char *start = sample_start(self);
    size_t i = 0;
    while (!g_regex_match_simple(kinds[i].start, start, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        i++;
    return kinds[i].read ? kinds[i].read(self, error)
                         : error_fail(error, "this srugate was built without %s", kinds[i].library);
}

static bool is_checksum(const dc_value *value)
{
    return text_after(value->text, "md5:") || text_after(value->text, "sha256:");
}

static bool is_stale(dc_element element, const dc_value *value)
{
    /* Programs put the name of the file, or of a template, where an author has put no title. */
    static const char *const shapes[DC_COUNT] = {
        [DC_TITLE] = ("^(untitled|microsoft (word|powerpoint) - .*|powerpoint presentation|"
                      "\\S+\\.(docx?|dvi|pdf|tex|indd))$"),
        [DC_FORMAT] = "^(\\d+ bytes|[\\w.+-]+/[\\w.+-]+)$"};
    return dc_is_suggested(value) || is_checksum(value) ||
           (shapes[element] &&
            g_regex_match_simple(shapes[element], value->text, G_REGEX_CASELESS, 0));
}

static void add_checksum(dc_record *dc, const char *label, GChecksumType type, GBytes *bytes)
{
    g_autofree char *sum = g_compute_checksum_for_bytes(type, bytes);
    reading_add(dc, "identifier", arena_printf(dc->arena, "%s:%s", label, sum), NULL, NULL);
}

/* What is known of the bytes takes the place of what they say of themselves. */
static dc_record *with_facts(const reading *self, const char *text)
{
    arena *arena = self->arena;
    dc_record *dc = dc_new(arena);
    reading_add(dc, "format", self->media_type, NULL, NULL);
    bool has_doi = false;
    for (dc_element element = 0; element < DC_COUNT; element++) {
        for (const dc_value *each = self->dc->values[element]; each; each = each->next) {
            if (!is_stale(element, each))
                dc_add_value(dc, element, *each);
            has_doi |= element == DC_IDENTIFIER && strstr(each->text, "10.");
        }
    }
    reading_add(dc, "extent", arena_printf(arena, "%zu bytes", g_bytes_get_size(self->bytes)), NULL,
                NULL);
    add_checksum(dc, "md5", G_CHECKSUM_MD5, self->bytes);
    add_checksum(dc, "sha256", G_CHECKSUM_SHA256, self->bytes);

    const char *start = arena_strndup(arena, text, MIN(strlen(text), FIRST_PAGE));
    if (!has_doi)
        reading_add_doi(dc, start, DC_SUGGESTED);
    if (!dc->values[DC_TITLE])
        reading_add(dc, "title", text_find(arena, "^\\s*(\\S.{0,200})", text), NULL, DC_SUGGESTED);
    keywords_suggest(dc, text);
    return dc;
}

static json_t *report(const reading *self)
{
    const char *text = text_clean(self->arena, g_strdelimit(self->text->str, "\r\a\v\f", '\n'),
                                  self->text->len, &(unsigned){0});
    /* No document can hold its own checksum, so one with nothing but metadata describes another. */
    size_t sums = 0;
    for (const dc_value *each = self->dc->values[DC_IDENTIFIER]; each; each = each->next)
        sums += text_after(each->text, "sha256:") && !self->has_body &&
                !*text_squeeze(self->arena, text);
    if (sums > 1)
        return json_pack("{s:s}", "fault", "it holds the descriptions of several documents");
    bool is_description =
        !self->media_type || (sums > 0 && g_str_equal(self->media_type, "text/html"));
    json_t *links = json_array();
    for (guint i = 0; i < self->links->len; i++)
        json_array_append_new(links, json_string(self->links->pdata[i]));
    return json_pack("{s:b, s:o, s:i, s:o}", "is_description", is_description, "description",
                     description_to_json(is_description ? self->dc : with_facts(self, text)),
                     "guessed", self->guessed, "links", links);
}

static void confine(void)
{
    g_autofree char *pages = NULL;
    g_file_get_contents("/proc/self/statm", &pages, NULL, NULL);
    rlim_t memory = g_ascii_strtoull(pages ? pages : "0", NULL, 10) * getpagesize() +
                    ((rlim_t)EXTRACTION_MIB << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

void extractor_run(const char *charset, const char *about)
{
    confine();
    GError *error = NULL;
    GMappedFile *file = g_mapped_file_new_from_fd(STDIN_FILENO, false, &error);
    arena *memory = arena_new();
    reading self = {.bytes = file ? g_mapped_file_get_bytes(file) : NULL,
                    .charset = *charset ? charset : NULL,
                    .about = about,
                    .arena = memory,
                    .dc = dc_new(memory),
                    .text = g_string_new(NULL),
                    .links = g_ptr_array_new()};
    json_dumpf(file && read_document(&self, &error)
                   ? report(&self)
                   : json_pack("{s:s}", "fault", text_one_line(error->message)),
               stdout, JSON_COMPACT);
    _exit(fflush(stdout) != 0);
}
