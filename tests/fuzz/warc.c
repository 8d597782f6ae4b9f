/* The reader of WARC records, and what is made of a site's head, address and robots.txt. */
#include "base/text/web_address.h"
#include "ingest/archive/surt.h"
#include "ingest/archive/warc_format.h"
#include "ingest/archive/warc_record.h"
#include "ingest/crawl/robots.h"
#include "ingest/describe/robots_tag.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static bool on_record(void *covered, const warc_record *record, GError **error G_GNUC_UNUSED)
{
    g_assert_cmpint(record->capture.offset, ==, *(gint64 *)covered);
    *(gint64 *)covered += record->capture.length;
    return true;
}

static bool on_damage(void *covered, gint64 start, gint64 end, const char *fault G_GNUC_UNUSED,
                      GError **error G_GNUC_UNUSED)
{
    g_assert_true(start == *(gint64 *)covered && end > start);
    *(gint64 *)covered = end;
    return true;
}

/* Every byte of a file belongs to one record or to one stretch of damage. */
static void scan(const void *bytes, size_t length)
{
    int file = memfd_create("warc", 0);
    g_assert_cmpint(write(file, bytes, length), ==, length);
    gint64 covered = 0;
    warc_scan steps = {0, (gint64)length, on_record, on_damage, &covered};
    g_assert_true(warc_scan_file(file, &steps, NULL));
    g_assert_cmpint(covered, ==, length);
    close(file);
}

static void scan_packed(const char *input, size_t length)
{
    z_stream zip = {.next_in = (Bytef *)input, .avail_in = length};
    deflateInit2(&zip, 2, Z_DEFLATED, WARC_GZIP_WINDOW, 1, Z_DEFAULT_STRATEGY);
    zip.avail_out = deflateBound(&zip, length);
    g_autofree Bytef *packed = zip.next_out = g_malloc(zip.avail_out);
    deflate(&zip, Z_FINISH);
    scan(packed, zip.total_out);
    deflateEnd(&zip);
}

/* The first line serves as a path. No rule can outweigh one that is longer than the whole file. */
static void read_robots(const char *input, size_t length)
{
    g_autofree char *text = robots_text(input, length, length % 2);
    g_assert_true(g_str_is_ascii(text));
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    g_autofree char *path = web_address_encode(line);
    robots_file *robots = robots_parse(text);
    robots_allow(robots, path);
    g_assert_true(robots->delay >= 0 && robots_pattern_matches("*", path));
    robots_free(robots);

    g_autofree char *stars = g_strnfill(3 * strlen(text) + 1, '*');
    g_autofree char *closed = g_strconcat(text, "\nUser-agent: srugate\nDisallow: ", stars, NULL);
    robots = robots_parse(closed);
    g_assert_false(robots_allow(robots, path));
    robots_free(robots);
    g_assert_cmpuint(robots_read_header(input) | robots_read_meta(text), <=, ROBOTS_ALL_BITS);
}

void fuzz_warc(const char *input, size_t length)
{
    read_robots(input, length);
    scan(input, length);
    scan_packed(input, length);
    g_autoptr(arena) arena = arena_new();
    g_assert_null(strpbrk(surt_key(arena, input), " \r\n"));
    warc_head given = warc_head_parse(arena, input);
    if (warc_head_status(&given) == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    warc_head_write_response(&given, 7, text);
    g_assert_true(strstr(text->str, "\r\n\r\n") == text->str + text->len - 4);
    warc_head kept = warc_head_parse(arena, text->str);
    g_assert_cmpint(warc_head_status(&kept), ==, warc_head_status(&given));
    g_assert_cmpstr(warc_head_find(&kept, "Content-Length"), ==, "7");
    g_assert_null(warc_head_find(&kept, "Set-Cookie"));
}
