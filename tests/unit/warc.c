/* An archive's writer, reader and checks. tests/e2e/test_warc.py has another program read it. */
#include "base/error.h"
#include "ingest/archive/surt.h"
#include "ingest/archive/warc_head.h"
#include "ingest/archive/warc_reader.h"
#include "ingest/archive/warc_verify.h"
#include "ingest/archive/warc_writer.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

#define SITE "http://example.org/"
#define OK "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nETag: \"1\"\r\n\r\n"
#define NOT_MODIFIED "HTTP/1.1 304 Not Modified\r\n\r\n"

typedef struct {
    arena *arena;
    const char *folder;
    warc_writer *writer;
} fixture;

static warc_writer *open_writer(const fixture *self, size_t file_size)
{
    g_autoptr(GError) error = NULL;
    warc_writer *writer =
        warc_writer_open(self->folder, &(warc_writer_options){.file_size = file_size}, &error);
    g_assert_no_error(error);
    return writer;
}

static fixture begin(size_t file_size)
{
    fixture self = {.arena = arena_new()};
    self.folder = arena_take(self.arena, g_dir_make_tmp(NULL, NULL));
    self.writer = open_writer(&self, file_size);
    return self;
}

static const char *path_of(const fixture *self, const char *name)
{
    return arena_printf(self->arena, "%s/%s", self->folder, name);
}

static void fixture_clear(fixture *self)
{
    g_clear_pointer(&self->writer, warc_writer_free);
    g_autoptr(GDir) entries = g_dir_open(self->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));)
        g_unlink(path_of(self, name));
    g_rmdir(self->folder);
    arena_free(self->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fixture, fixture_clear)

static void add(warc_writer *writer, const char *url, gint64 date, const char *head,
                const char *body)
{
    g_autoptr(GError) error = NULL;
    warc_exchange exchange = {.url = url,
                              .date = date,
                              .request = "GET / HTTP/1.1\r\n\r\n",
                              .head = head,
                              .body = body,
                              .length = body ? strlen(body) : 0};
    warc_writer_add(writer, &exchange, &error);
    g_assert_no_error(error);
}

static void finish(fixture *self)
{
    g_assert_true(warc_writer_finish(self->writer, NULL));
    g_clear_pointer(&self->writer, warc_writer_free);
}

/* The `url` is NULL if there is no capture of that date. */
static warc_capture capture_at(const fixture *self, const char *url, gint64 date)
{
    g_autoptr(warc_reader) reader = warc_reader_open(self->folder, NULL);
    g_autoptr(GArray) all = reader ? warc_reader_versions(reader, url, self->arena, NULL) : NULL;
    for (guint i = all ? all->len : 0; i-- > 0;)
        if (g_array_index(all, warc_capture, i).date == date)
            return g_array_index(all, warc_capture, i);
    return (warc_capture){0};
}

/* Gives the status, type and body, or "damaged" or "none". */
static const char *replay(const fixture *self, const char *url, gint64 date)
{
    warc_capture capture = capture_at(self, url, date);
    if (!capture.url)
        return "none";
    g_autoptr(GError) error = NULL;
    g_autoptr(warc_reader) reader = warc_reader_open(self->folder, NULL);
    g_autoptr(warc_copy) copy = warc_copy_open(reader, &capture, &error);
    if (!copy) {
        g_assert_error(error, SRUGATE_ERROR, ERROR_DAMAGED);
        return "damaged";
    }
    g_autoptr(GBytes) body = warc_copy_read_all(copy, NULL);
    g_assert_cmpint(capture.size, ==, g_bytes_get_size(body));
    g_assert_true(g_str_has_prefix(warc_copy_header(copy, "content-type"), capture.media_type));
    return arena_printf(self->arena, "%d %s %.*s", copy->status, capture.media_type,
                        (int)copy->size, (const char *)g_bytes_get_data(body, NULL));
}

static void note_fault(void *kinds, const warc_fault *fault)
{
    g_string_append_c(kinds, "MDLOI"[fault->kind]);
}

/* Gives a letter for each fault: Missing, Damaged, Lost, no Original, or Index. */
static const char *faults(const fixture *self)
{
    GString *kinds = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    warc_verify(self->folder, note_fault, kinds, &(warc_totals){0}, &error);
    g_assert_no_error(error);
    return arena_take(self->arena, g_string_free(kinds, false));
}

static bool has_copy(warc_writer *writer, const char *url)
{
    bool has;
    g_assert_true(warc_writer_has_copy(writer, url, (warc_version){0}, &has, NULL));
    return has;
}

static void put(const char *path, const char *bytes, size_t length)
{
    g_assert_true(g_file_set_contents_full(path, bytes, length, 0, 0600, NULL));
}

TEST(warc, keys_are_those_of_pywb)
{
    static const char *const cases[][2] = {
        {"http://example.org/", "org,example)/"},
        {"https://WWW2.Example.org:443/A/B/", "org,example)/a/b"},
        {"http://wwwx.example.org:443/a//b/../c#d", "org,example,wwwx:443)/a/c"},
        {"http://127.0.0.1:8080/?", "1,0,0,127:8080)/"},
        {"http://example.org/?b=1&a1=1&a=2&a", "org,example)/?a&a=2&a1=1&b=1"},
        {"http://example.org/%C4%8D%20%7E%2541%23%", "org,example)/%c4%8d%20~a%23%25"},
        {"http://example.org/a?x=1&PHPSESSID=0123456789abcdef0123456789abcdef&b",
         "org,example)/a?b&x=1"},
        {"http://example.org/(S(0123456789abcdef01234567))/a.aspx", "org,example)/a.aspx"},
    };
    g_autoptr(arena) arena = arena_new();
    FOR_EACH (each, cases)
        g_assert_cmpstr(surt_key(arena, (*each)[0]), ==, (*each)[1]);
}

TEST(warc, a_kept_head_matches_its_body_and_has_no_secret)
{
    g_autoptr(arena) arena = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    warc_head head = warc_head_parse(
        arena, "HTTP/2 103\r\nlink: a\r\n\r\nHTTP/2 200\r\ncontent-encoding: br\r\nx: a\r\n b\r\n"
               "set-cookie: s=1;\r\n\tmore\r\nno field\r\ncontent-length: 3\r\n\r\ntrailer: 1\r\n");
    warc_head_write_response(&head, 9, out);
    g_assert_cmpstr(out->str, ==,
                    "HTTP/1.1 200 \r\nX-Crawler-content-encoding: br\r\nx: a   b\r\n"
                    "X-Crawler-content-length: 3\r\nContent-Length: 9\r\n\r\n");
    head = warc_head_parse(arena, "GET /a HTTP/1.1\r\nauthorization: a\r\nHost: h\r\nCookie: c\r\n"
                                  "Proxy-Authorization: p\r\n\r\n");
    warc_head_write_request(&head, g_string_truncate(out, 0));
    g_assert_cmpstr(out->str, ==, "GET /a HTTP/1.1\r\nHost: h\r\n\r\n");
}

TEST(warc, revisits_are_replayed_with_their_own_head)
{
    static const size_t file_sizes[] = {0, 1};
    FOR_EACH (file_size, file_sizes) {
        g_auto(fixture) it = begin(*file_size);
        add(it.writer, SITE "a", 100, OK, "one");
        add(it.writer, SITE "č", 100, "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n", "one");
        add(it.writer, SITE "%c4%8d", 200, NOT_MODIFIED, NULL);
        add(it.writer, SITE "a", 200, OK, "two");
        add(it.writer, SITE "a", 300, "HTTP/1.1 404 No\r\nContent-Type: a/b\r\n\r\n", "two");
        add(it.writer, SITE "a", 400, NOT_MODIFIED, NULL);
        finish(&it);
        for (int round = 0; round < 2; round++) {

            g_assert_cmpstr(replay(&it, SITE "a", 100), ==, "200 text/html one");
            g_assert_cmpstr(replay(&it, SITE "a", 200), ==, "200 text/html two");
            g_assert_cmpstr(replay(&it, SITE "a", 300), ==, "404 a/b two");
            g_assert_cmpstr(replay(&it, SITE "a", 400), ==, "200 text/html two");
            g_assert_cmpstr(replay(&it, SITE "č", 100), ==, "200 text/plain one");
            g_assert_cmpstr(replay(&it, SITE "č", 200), ==, "200 text/plain one");
            g_assert_cmpstr(replay(&it, SITE "A", 100), ==, "none");
            g_assert_cmpint(capture_at(&it, SITE "č", 100).kind, ==, WARC_SAME_PAYLOAD);
            g_assert_cmpstr(faults(&it), ==, "");
            warc_totals totals;
            g_assert_true(warc_reindex(it.folder, &totals, NULL));
            g_assert_cmpuint(totals.files, ==, *file_size ? 6 : 1);
        }
        g_autoptr(warc_reader) reader = warc_reader_open(it.folder, NULL);
        g_autoptr(GArray) versions = warc_reader_versions(reader, SITE "a", it.arena, NULL);
        g_assert_cmpuint(versions->len, ==, 4);
        static const GChecksumType types[] = {G_CHECKSUM_MD5, G_CHECKSUM_SHA256};
        FOR_EACH (type, types) {
            g_autofree char *sum = g_compute_checksum_for_string(*type, "one", -1);
            g_autoptr(GArray) found = warc_reader_with_digest(reader, sum, it.arena, NULL);
            g_assert_cmpuint(found->len, ==, 2);
            g_assert_cmpstr(g_array_index(found, warc_capture, 1).url, ==, SITE "%C4%8D");
        }
    }
}

TEST(warc, noarchive_closes_an_address_until_it_has_a_new_document)
{
    g_auto(fixture) it = begin(0);
    add(it.writer, SITE "a", 100, OK, "one");
    add(it.writer, SITE "b", 100, OK, "one");
    g_assert_true(warc_writer_flush(it.writer, NULL));
    g_assert_true(warc_writer_add_noarchive(it.writer, "https://example.org/a", 50, NULL));
    add(it.writer, SITE "a", 300, "HTTP/1.1 404 No\r\n\r\n", "gone");
    finish(&it);
    for (int round = 0; round < 2; round++) {
        g_assert_cmpstr(replay(&it, SITE "a", 100), ==, "none");
        g_assert_cmpstr(replay(&it, SITE "b", 100), ==, "200 text/html one");
        g_assert_cmpstr(faults(&it), ==, "");
        warc_totals totals;
        g_assert_true(warc_reindex(it.folder, &totals, NULL));
        g_assert_cmpuint(totals.captures, ==, 3);
    }
    it.writer = open_writer(&it, 0);
    add(it.writer, SITE "a", 400, OK, "two");
    finish(&it);
    g_assert_cmpstr(replay(&it, SITE "a", 100), ==, "200 text/html one");
}

TEST(warc, a_304_needs_the_version_that_was_asked_about)
{
    g_auto(fixture) it = begin(0);
    g_assert_false(has_copy(it.writer, SITE));
    add(it.writer, SITE, 100, OK, "one");
    g_assert_true(has_copy(it.writer, SITE));
    g_autoptr(GError) error = NULL;
    warc_exchange exchange = {
        .url = SITE, .request = "GET / HTTP/1.1\r\nIf-None-Match: \"2\"\r\n", .head = NOT_MODIFIED};
    g_assert_false(warc_writer_add(it.writer, &exchange, &error));
    g_assert_error(error, SRUGATE_ERROR, ERROR_GONE);
    exchange.request = "GET / HTTP/1.1\r\nIf-None-Match: \"1\"\r\n";
    g_assert_true(warc_writer_add(it.writer, &exchange, NULL));
    finish(&it);
    g_unlink(path_of(&it, capture_at(&it, SITE, 100).file));
    it.writer = open_writer(&it, 0);
    g_assert_false(has_copy(it.writer, SITE));
    g_assert_cmpstr(replay(&it, SITE, 100), ==, "damaged");
    g_assert_cmpstr(faults(&it), ==, "M");
}

TEST(warc, a_cut_body_is_not_found_by_its_digest)
{
    g_auto(fixture) it = begin(0);
    warc_exchange exchange = {
        .url = SITE, .date = 1, .head = OK, .body = "ab", .length = 2, .is_truncated = true};
    for (; exchange.date <= 2; exchange.date++)
        g_assert_true(warc_writer_add(it.writer, &exchange, NULL));
    finish(&it);
    warc_capture second = capture_at(&it, SITE, 2);
    g_assert_true(second.kind == WARC_SAME_PAYLOAD && second.is_truncated);
    g_autoptr(warc_reader) reader = warc_reader_open(it.folder, NULL);
    g_autoptr(GArray) found = warc_reader_with_digest(reader, second.sha256, it.arena, NULL);
    g_assert_cmpuint(found->len, ==, 0);
    g_assert_cmpstr(faults(&it), ==, "");
}

TEST(warc, writers_share_a_folder_with_readers)
{
    g_auto(fixture) it = begin(0);
    add(it.writer, SITE "a", 100, OK, "one");
    g_assert_cmpstr(replay(&it, SITE "a", 100), ==, "none");
    g_assert_true(warc_writer_flush(it.writer, NULL));
    add(it.writer, SITE "c", 100, OK, "three");
    g_autoptr(warc_writer) other = open_writer(&it, 0);
    add(other, SITE "b", 100, OK, "one");
    g_assert_true(warc_writer_finish(other, NULL));
    g_assert_cmpint(capture_at(&it, SITE "b", 100).kind, ==, WARC_SAME_PAYLOAD);
    g_assert_cmpstr(replay(&it, SITE "b", 100), ==, "200 text/html one");
    g_assert_cmpstr(faults(&it), ==, "");
    g_autoptr(GError) error = NULL;
    g_assert_false(warc_reindex(it.folder, &(warc_totals){0}, &error));
    g_assert_error(error, SRUGATE_ERROR, ERROR_LOCKED);
    finish(&it);
    g_assert_cmpstr(replay(&it, SITE "c", 100), ==, "200 text/html three");
    g_assert_cmpstr(faults(&it), ==, "");
}

TEST(warc, the_next_writer_cuts_off_an_unfinished_record)
{
    for (int loses_index = 0; loses_index < 2; loses_index++) {
        g_auto(fixture) it = begin(0);
        add(it.writer, SITE "a", 100, OK, "one");
        g_assert_true(warc_writer_flush(it.writer, NULL));
        add(it.writer, SITE "b", 100, OK, "two");
        g_clear_pointer(&it.writer, warc_writer_free);
        const char *path = path_of(&it, capture_at(&it, SITE "a", 100).file);
        const char *open_path = arena_printf(it.arena, "%s.open", path);
        g_autofree char *bytes = NULL;
        size_t length;
        g_assert_true(g_file_get_contents(open_path, &bytes, &length, NULL));
        put(open_path, bytes, length - 5);
        g_assert_cmpstr(faults(&it), ==, "");
        if (loses_index)
            g_unlink(path_of(&it, "lookup.db"));
        it.writer = open_writer(&it, 0);
        g_assert_true(g_file_test(path, G_FILE_TEST_EXISTS));
        g_assert_cmpstr(replay(&it, SITE "b", 100), ==, "200 text/html two");
        g_assert_cmpstr(faults(&it), ==, "");
    }
}

TEST(warc, a_changed_byte_is_found_and_never_served)
{
    g_auto(fixture) it = begin(0);
    add(it.writer, SITE "a", 100, OK, "one");
    add(it.writer, SITE "b", 100, OK, "two");
    add(it.writer, SITE "a", 200, NOT_MODIFIED, NULL);
    finish(&it);
    warc_capture first = capture_at(&it, SITE "a", 100);
    const char *path = path_of(&it, first.file);
    g_autofree char *bytes = NULL;
    size_t length;
    g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    const gint64 places[] = {0, 4, 9, 10, 40, first.length / 2, first.length - 6, first.length - 1};
    FOR_EACH (place, places) {
        bytes[first.offset + *place] ^= 0x55;
        put(path, bytes, length);
        g_assert_cmpstr(replay(&it, SITE "a", 100), ==, "damaged");
        g_assert_cmpstr(replay(&it, SITE "a", 200), ==, "damaged");
        g_assert_cmpstr(replay(&it, SITE "b", 100), ==, "200 text/html two");
        g_assert_cmpstr(faults(&it), ==, "DLO");
        bytes[first.offset + *place] ^= 0x55;
    }
    g_assert_true(warc_reindex(it.folder, &(warc_totals){0}, NULL));
    it.writer = open_writer(&it, 0);
    g_assert_false(has_copy(it.writer, SITE "a"));
    add(it.writer, SITE "a", 300, OK, "one");
    finish(&it);
    g_assert_cmpstr(replay(&it, SITE "a", 200), ==, "200 text/html one");
    g_assert_cmpstr(faults(&it), ==, "D");
}

TEST(warc, many_captures_are_indexed_in_batches)
{
    g_auto(fixture) it = begin(0);
    for (int i = 0; i <= WARC_INDEX_BATCH; i++) {
        const char *url = arena_printf(it.arena, SITE "%d", i);
        g_assert_true(warc_writer_add(it.writer, &(warc_exchange){.url = url, .head = OK}, NULL));
    }
    finish(&it);
    warc_totals totals;
    g_assert_true(warc_reindex(it.folder, &totals, NULL));
    g_assert_cmpuint(totals.captures, ==, WARC_INDEX_BATCH + 1);
    g_assert_cmpstr(faults(&it), ==, "");
}
