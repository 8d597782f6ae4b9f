#include "ingest/archive/warc_writer.h"

#include "base/error.h"
#include "base/for_each.h"
#include "base/text/text.h"
#include "base/text/web_address.h"
#include "base/timestamp.h"
#include "ingest/archive/warc_format.h"
#include "ingest/archive/warc_indexing.h"
#include "ingest/archive/warc_output.h"
#include "ingest/archive/warc_record.h"

#include <errno.h>
#include <unistd.h>

enum { DEFAULT_FILE_SIZE = 1000 * 1000 * 1000, MAX_URL = 32 << 10 };

struct warc_writer {
    warc_folder *folder;
    warc_index *index;
    warc_output *output;
    GString *info; /* the block of each file's warcinfo record */
    char *site;
    gint64 file_size;
    warc_file *file; /* It is NULL until there is something to write. */
    char *info_id;
    bool has_failed_sync; /* The system may then have dropped what was written. */
    GArray *unflushed;    /* warc_captures, whose strings are in the arena */
    arena *arena;
};

/* An exchange on its way into the file. */
typedef struct {
    arena *arena;
    const warc_exchange *given;
    warc_head request;
    warc_head response;
    warc_capture capture;
    warc_capture original; /* for a revisit */
} new_capture;

static void add_field(GString *fields, const char *name, const char *value)
{
    g_autofree char *line = value ? text_one_line(value) : NULL;
    if (line)
        g_string_append_printf(fields, "%s: %s\r\n", name, line);
}

static GString *describe_crawl(const warc_writer_options *options)
{
    GString *info = g_string_new(NULL);
    g_autofree char *site = options->site ? web_address_resolve(NULL, options->site) : NULL;
    add_field(info, "software", PACKAGE_NAME "/" PACKAGE_VERSION);
    add_field(info, "format", "WARC File Format 1.1");
    add_field(info, "isPartOf", site);
    add_field(info, "operator", options->admin);
    add_field(info, "http-header-user-agent", options->user_agent);
    add_field(info, "robots", "obey");
    return info;
}

warc_writer *warc_writer_open(const char *folder, const warc_writer_options *options,
                              GError **error)
{
    g_autoptr(warc_writer) self = g_new(warc_writer, 1);
    *self = (warc_writer){
        .output = warc_output_new(),
        .info = describe_crawl(options),
        .site = options->site ? web_address_resolve(NULL, options->site) : NULL,
        .file_size = options->file_size > 0 ? (gint64)options->file_size : DEFAULT_FILE_SIZE,
        .unflushed = g_array_new(false, false, sizeof(warc_capture)),
        .arena = arena_new(),
    };
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        error_set(error, "cannot create the archive %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    self->folder = warc_folder_open(folder, error);
    if (!self->folder || !warc_folder_lock(self->folder, false, error))
        return NULL;
    self->index = warc_index_open_to_write(self->folder, WARC_INDEX_NAME, error);
    return self->index && warc_catch_up(self->folder, self->index, error) ? g_steal_pointer(&self)
                                                                          : NULL;
}

void warc_writer_free(warc_writer *writer)
{
    g_clear_pointer(&writer->file, warc_file_free);
    g_clear_pointer(&writer->index, warc_index_free);
    g_clear_pointer(&writer->folder, warc_folder_free);
    warc_output_free(writer->output);
    g_string_free(writer->info, true);
    g_array_unref(writer->unflushed);
    arena_free(writer->arena);
    g_free(writer->info_id);
    g_free(writer->site);
    g_free(writer);
}

bool warc_writer_flush(warc_writer *writer, GError **error)
{
    warc_file *file = writer->file;
    if (writer->unflushed->len == 0)
        return true;
    errno = EIO;
    if (writer->has_failed_sync || fdatasync(file->handle) != 0) {
        writer->has_failed_sync = true;
        return warc_folder_fail(writer->folder, "write", file->open_name, error);
    }
    if (!warc_index_add(writer->index, file->name, writer->unflushed, file->size, error))
        return false;
    g_array_set_size(writer->unflushed, 0);
    arena_free(writer->arena);
    writer->arena = arena_new();
    return true;
}

bool warc_writer_finish(warc_writer *writer, GError **error)
{
    if (!writer->file)
        return true;
    if (!warc_writer_flush(writer, error))
        return false;
    /* A write that failed may have left part of a record, which this cuts off. */
    gint64 size = writer->file->size;
    bool is_sound = size > 0 && warc_folder_file_size(writer->folder, writer->file->name) == size;
    g_autoptr(warc_file) file = g_steal_pointer(&writer->file);
    if (is_sound)
        return warc_close_file(writer->folder, writer->index, file, error);
    g_clear_pointer(&file, warc_file_free);
    return warc_catch_up(writer->folder, writer->index, error);
}

/* Finds the newest response with the digest whose file is still there. `found->url` may be NULL. */
static bool find_original(warc_writer *self, const char *sha256, arena *arena, warc_capture *found,
                          GError **error)
{
    *found = (warc_capture){0};
    for (guint i = self->unflushed->len; i-- > 0;) {
        const warc_capture *each = &g_array_index(self->unflushed, warc_capture, i);
        if (each->kind == WARC_RESPONSE && g_str_equal(each->sha256, sha256)) {
            *found = *each;
            return true;
        }
    }
    g_autoptr(GArray) all =
        warc_index_find(self->index, WARC_FIND_ORIGINALS, sha256, 0, arena, error);
    for (guint i = 0; all && i < all->len && !found->url; i++) {
        const warc_capture *each = &g_array_index(all, warc_capture, i);
        if (warc_folder_file_size(self->folder, each->file) >= each->offset + each->length)
            *found = *each;
    }
    return all;
}

static bool find_last_sent(warc_writer *self, const char *url, arena *arena, warc_capture *found,
                           GError **error)
{
    for (guint i = self->unflushed->len; i-- > 0;) {
        *found = g_array_index(self->unflushed, warc_capture, i);
        if (found->kind != WARC_NOT_MODIFIED && found->status == HTTP_OK &&
            g_str_equal(found->url, url))
            return true;
    }
    g_autoptr(GArray) last =
        warc_index_find(self->index, WARC_FIND_LAST_SENT, url, G_MAXINT64, arena, error);
    *found = last && last->len > 0 ? g_array_index(last, warc_capture, 0) : (warc_capture){0};
    return last;
}

/* Whether the copy is the version that a conditional request names. It is not if the site was
 * crawled for a while without this archive. */
static bool is_version_asked_for(warc_writer *self, const warc_capture *copy, warc_version asked)
{
    g_autoptr(warc_file) file = warc_file_open(self->folder, copy->file, NULL);
    g_autoptr(warc_record) record =
        file ? warc_record_open(file->handle, copy->offset, NULL) : NULL;
    if (!record)
        return false;
    if (asked.etag)
        return g_strcmp0(asked.etag, warc_head_find(&record->http, "ETag")) == 0;
    return !asked.modified ||
           g_strcmp0(asked.modified, warc_head_find(&record->http, "Last-Modified")) == 0;
}

/* Finds the response whose body a 304 would stand for. `original->url` may be NULL. */
static bool find_copy(warc_writer *self, const char *url, warc_version asked, arena *arena,
                      warc_capture *original, GError **error)
{
    warc_capture last;
    *original = (warc_capture){0};
    return find_last_sent(self, url, arena, &last, error) &&
           (!last.url || !is_version_asked_for(self, &last, asked) ||
            find_original(self, last.sha256, arena, original, error));
}

bool warc_writer_has_copy(warc_writer *writer, const char *url, warc_version version, bool *has,
                          GError **error)
{
    g_autoptr(arena) arena = arena_new();
    const char *address = arena_take(arena, web_address_resolve(NULL, url));
    warc_capture original = {0};
    bool is_known = !address || find_copy(writer, address, version, arena, &original, error);
    *has = original.url;
    return is_known;
}

/* Tools differ in which head they replay for a revisit, so only one with the original's status is
 * written, and none for a redirect. */
static bool choose_kind(warc_writer *self, new_capture *added, GError **error)
{
    warc_capture *capture = &added->capture, *original = &added->original;
    const warc_exchange *given = added->given;
    if (capture->status == HTTP_NOT_MODIFIED) {
        warc_version asked = {warc_head_find(&added->request, "If-None-Match"),
                              warc_head_find(&added->request, "If-Modified-Since")};
        if (!find_copy(self, capture->url, asked, added->arena, original, error))
            return false;
        capture->kind = WARC_NOT_MODIFIED;
        capture->status = HTTP_OK;
        capture->sha256 = original->sha256;
        return original->url ||
               error_fail_as(error, ERROR_GONE, "the archive has no copy of what a 304 stands for");
    }
    capture->media_type = warc_head_media_type(added->arena, &added->response);
    capture->sha256 = warc_sha256(added->arena, given->body, given->length);

    if (given->length > 0 && capture->status / 100 != 3 &&
        !find_original(self, capture->sha256, added->arena, original, error))
        return false;
    if (original->url && original->status == capture->status &&
        original->is_truncated == given->is_truncated) {
        capture->kind = WARC_SAME_PAYLOAD;
        return true;
    }
    capture->size = (gint64)given->length;
    capture->is_truncated = given->is_truncated;
    capture->md5 = arena_take(
        added->arena, g_compute_checksum_for_data(G_CHECKSUM_MD5, given->body, given->length));
    return true;
}

static GString *begin_fields(const char *type, const char *id, const char *date)
{
    GString *fields = g_string_new(NULL);
    add_field(fields, "WARC-Type", type);
    add_field(fields, "WARC-Record-ID", id);
    add_field(fields, "WARC-Date", date);
    return fields;
}

static GString *begin_capture_fields(const warc_writer *self, const new_capture *added,
                                     const char *type, const char *id)
{
    GString *fields =
        begin_fields(type, id, timestamp_write(added->arena, added->capture.date, false));
    add_field(fields, "WARC-Target-URI", added->capture.url);
    add_field(fields, "WARC-Warcinfo-ID", self->info_id);
    return fields;
}

static bool write_record(warc_writer *self, const warc_new_record *record, GError **error)
{
    return warc_output_write(self->output, self->file->handle, &self->file->size, record) ||
           warc_folder_fail(self->folder, "write", self->file->open_name, error);
}

/* Also notes the record's place in the capture. */
static bool write_capture(warc_writer *self, warc_capture *capture, const warc_new_record *record,
                          GError **error)
{
    capture->offset = self->file->size;
    bool is_written = write_record(self, record, error);
    capture->length = self->file->size - capture->offset;
    return is_written;
}

static bool write_info(warc_writer *self, arena *arena, GError **error)
{
    g_free(self->info_id);
    self->info_id = g_strdup(warc_new_record_id(arena));
    g_autoptr(GString) fields =
        begin_fields("warcinfo", self->info_id, timestamp_write(arena, timestamp_now(), false));
    add_field(fields, "WARC-Filename", self->file->name);
    add_field(fields, "Content-Type", "application/warc-fields");
    return write_record(self, &(warc_new_record){.fields = fields->str, .head = self->info}, error);
}

/* The revisit for a 304 has no block. pywb would replay a head in it, and show an empty page. */
static bool write_response(warc_writer *self, new_capture *added, GError **error)
{
    static const char *const profiles[] = {[WARC_SAME_PAYLOAD] = WARC_PROFILE_SAME_PAYLOAD,
                                           [WARC_NOT_MODIFIED] = WARC_PROFILE_NOT_MODIFIED};
    warc_capture *capture = &added->capture;
    bool is_revisit = capture->kind != WARC_RESPONSE;
    g_autoptr(GString) fields =
        begin_capture_fields(self, added, is_revisit ? "revisit" : "response", capture->record_id);
    add_field(fields, "WARC-IP-Address", added->given->ip_address);
    add_field(fields, "WARC-Payload-Digest",
              arena_printf(added->arena, WARC_DIGEST_PREFIX "%s", capture->sha256));
    if (is_revisit) {
        add_field(fields, "WARC-Profile", profiles[capture->kind]);
        add_field(fields, "WARC-Refers-To", added->original.record_id);
        add_field(fields, "WARC-Refers-To-Target-URI", added->original.url);
        add_field(fields, "WARC-Refers-To-Date",
                  timestamp_write(added->arena, added->original.date, false));
    } else {
        add_field(fields, "WARC-Truncated", capture->is_truncated ? "length" : NULL);
    }
    g_autoptr(GString) head = g_string_new(NULL);
    if (capture->kind != WARC_NOT_MODIFIED) {
        add_field(fields, "Content-Type", "application/http; msgtype=response");
        warc_head_write_response(&added->response, added->given->length, head);
    }
    warc_new_record record = {fields->str, head, added->given->body, (size_t)capture->size};
    return write_capture(self, capture, &record, error);
}

static bool write_companion(warc_writer *self, const new_capture *added, const char *type,
                            const char *content_type, const GString *block, GError **error)
{
    g_autoptr(GString) fields =
        begin_capture_fields(self, added, type, warc_new_record_id(added->arena));
    add_field(fields, "WARC-Concurrent-To", added->capture.record_id);
    add_field(fields, "Content-Type", content_type);
    return write_record(self, &(warc_new_record){.fields = fields->str, .head = block}, error);
}

static bool write_noarchive(warc_writer *self, new_capture *added, GError **error)
{
    warc_capture *capture = &added->capture;
    g_autoptr(GString) fields = begin_capture_fields(self, added, "metadata", capture->record_id);
    add_field(fields, WARC_ROBOTS_FIELD, "noarchive");
    add_field(fields, "Content-Type", "application/warc-fields");
    g_autoptr(GString) block = g_string_new("robots: noarchive\r\n");
    return write_capture(self, capture, &(warc_new_record){.fields = fields->str, .head = block},
                         error);
}

static bool write_records(warc_writer *self, new_capture *added, GError **error)
{
    if (self->file->size == 0 && !write_info(self, added->arena, error))
        return false;
    if (added->capture.kind == WARC_NOARCHIVE)
        return write_noarchive(self, added, error);
    if (!write_response(self, added, error))
        return false;
    g_autoptr(GString) block = g_string_new(NULL);
    warc_head_write_request(&added->request, block);
    if (*added->request.first_line &&
        !write_companion(self, added, "request", "application/http; msgtype=request", block, error))
        return false;
    if (added->capture.kind != WARC_NOT_MODIFIED)
        return true;
    g_string_assign(block, "status: 304\r\n");
    warc_head_write_fields(&added->response, block);
    return write_companion(self, added, "metadata", "application/warc-fields", block, error);
}

/* The index learns of a file at once, so that after a crash it can say how much was flushed. */
static bool make_room(warc_writer *self, GError **error)
{
    if (self->file && self->file->size >= self->file_size && !warc_writer_finish(self, error))
        return false;
    if (self->file)
        return self->unflushed->len < WARC_INDEX_BATCH || warc_writer_flush(self, error);
    self->file = warc_file_create(self->folder, self->site, error);
    return self->file && warc_index_add(self->index, self->file->name, self->unflushed, 0, error);
}

static bool read_exchange(new_capture *added, GError **error)
{
    const warc_exchange *given = added->given;
    added->request = warc_head_parse(added->arena, given->request ? given->request : "");
    added->response = warc_head_parse(added->arena, given->head);
    added->capture = (warc_capture){
        .url = arena_take(added->arena, web_address_resolve(NULL, given->url)),
        .date = given->date > 0 ? given->date : timestamp_now(),
        .status = warc_head_status(&added->response),
        .record_id = warc_new_record_id(added->arena),
        .media_type = "",
        .md5 = "",
    };
    if (!added->capture.url || strlen(added->capture.url) > MAX_URL)
        return error_fail(error, "the archive cannot keep a response from such an address");
    return added->capture.status > 0 || error_fail(error, "the response has no status line");
}

/* Writes all the records of one capture, or none. */
static bool append(warc_writer *self, new_capture *added, GError **error)
{
    warc_file *file = self->file;
    gint64 start = file->size;
    if (!write_records(self, added, error)) {
        file->size = start;
        self->has_failed_sync |= ftruncate(file->handle, start) != 0;
        return false;
    }
    added->capture.file = file->name;
    warc_capture kept = warc_capture_copy(self->arena, &added->capture);
    g_array_append_val(self->unflushed, kept);
    return true;
}

bool warc_writer_add(warc_writer *writer, const warc_exchange *exchange, GError **error)
{
    g_autoptr(arena) arena = arena_new();
    new_capture added = {.arena = arena, .given = exchange};
    return read_exchange(&added, error) && make_room(writer, error) &&
           choose_kind(writer, &added, error) && append(writer, &added, error);
}

static bool close_address(warc_writer *self, const char *url, gint64 date, arena *arena,
                          GError **error)
{
    g_autoptr(GArray) all = warc_index_find(self->index, WARC_FIND_VERSIONS, url, 0, arena, error);
    if (!all || all->len == 0 || warc_captures_are_closed(all))
        return all;
    /* The note must come last even if the clock has been put back. */
    date = MAX(date, g_array_index(all, warc_capture, all->len - 1).date);
    new_capture added = {.arena = arena,
                         .capture = {.url = url,
                                     .date = date,
                                     .kind = WARC_NOARCHIVE,
                                     .record_id = warc_new_record_id(arena),
                                     .media_type = "",
                                     .sha256 = "",
                                     .md5 = ""}};
    return make_room(self, error) && append(self, &added, error);
}

bool warc_writer_add_noarchive(warc_writer *writer, const char *url, gint64 date, GError **error)
{
    g_autoptr(arena) arena = arena_new();
    const char *address = arena_take(arena, web_address_resolve(NULL, url));
    const char *rest = address ? strchr(address, ':') : NULL;
    return !rest ||
           (close_address(writer, arena_printf(arena, "http%s", rest), date, arena, error) &&
            close_address(writer, arena_printf(arena, "https%s", rest), date, arena, error));
}
