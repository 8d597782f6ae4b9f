#include "ingest/archive/warc_record.h"

#include "base/error.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "ingest/archive/warc_format.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/crypto.h>
#include <unistd.h>

#define damaged(error, ...) error_fail_as(error, ERROR_DAMAGED, __VA_ARGS__)

typedef struct record_input {
    int file;
    gint64 next_offset;
    z_stream zip;
    bool is_unpacked;
    bool is_checked;
    size_t left; /* of the block */
    gnutls_hash_hd_t block_hash;
    gnutls_hash_hd_t body_hash;
    GChecksum *md5;
    const guint8 *ready; /* Unpacked bytes that have not been taken run from here to next_out. */
    guint8 packed[WARC_BUFFER_SIZE];
    guint8 unpacked[WARC_BUFFER_SIZE];
} record_input;

static bool read_packed(record_input *in, GError **error)
{
    ssize_t length = pread(in->file, in->packed, sizeof in->packed, in->next_offset);
    if (length < 0)
        return error_fail(error, "cannot read it: %s", g_strerror(errno));
    if (length == 0)
        return damaged(error, "the file ends before the record does");
    if (in->zip.total_in == 0 &&
        memcmp(in->packed, WARC_GZIP_HEADER, MIN((size_t)length, WARC_GZIP_HEADER_SIZE)) != 0)
        return damaged(error, "the start of the record is damaged");
    in->next_offset += length;
    in->zip.next_in = in->packed;
    in->zip.avail_in = (uInt)length;
    return true;
}

/* Afterwards some bytes are ready, unless the gzip member has ended. */
static bool unpack(record_input *in, GError **error)
{
    while (in->ready == in->zip.next_out && !in->is_unpacked) {
        if (in->zip.avail_in == 0 && !read_packed(in, error))
            return false;
        in->ready = in->zip.next_out = in->unpacked;
        in->zip.avail_out = sizeof in->unpacked;
        int result = inflate(&in->zip, Z_NO_FLUSH);
        in->is_unpacked = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return error_fail(error, "there is not enough memory to unpack it");
        if (result != Z_OK && !in->is_unpacked)
            return damaged(error, "the compressed bytes are damaged");
    }
    return true;
}

static bool unpack_more(record_input *in, GError **error)
{
    return unpack(in, error) &&
           (in->ready < in->zip.next_out || damaged(error, "the record is shorter than it says"));
}

static bool take(record_input *in, guint8 *buffer, size_t size, GError **error)
{
    for (size_t done = 0, part; done < size; done += part) {
        if (!unpack_more(in, error))
            return false;
        part = MIN(size - done, (size_t)(in->zip.next_out - in->ready));
        memcpy(buffer + done, in->ready, part);
        in->ready += part;
    }
    return true;
}

/* Takes lines up to the first empty one. */
static bool take_head(record_input *in, size_t most, GString *text, GError **error)
{
    while (text->len < 4 || memcmp(text->str + text->len - 4, "\r\n\r\n", 4) != 0) {
        if (!unpack_more(in, error))
            return false;
        const guint8 *end = memchr(in->ready, '\n', in->zip.next_out - in->ready);
        end = end ? end + 1 : in->zip.next_out;
        g_string_append_len(text, (const char *)in->ready, end - in->ready);
        in->ready = end;
        if (text->len > most)
            return damaged(error, "a head in the record has no end");
    }
    return true;
}

static const char *field(const warc_record *self, const char *name)
{
    const char *value = warc_head_find(&self->fields, name);
    return value ? value : "";
}

static const char *digest_in(const warc_record *self, const char *name)
{
    const char *digest = text_after(field(self, name), WARC_DIGEST_PREFIX);
    return digest ? digest : "";
}

static bool read_fields(warc_record *self, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!take_head(self->input, WARC_MAX_HEAD, text, error))
        return false;
    self->fields = warc_head_parse(self->arena, text->str);
    return (g_str_equal(self->fields.first_line, WARC_VERSION) &&
            text_to_count(field(self, "Content-Length"), &self->input->left)) ||
           damaged(error, "it is not a record of " WARC_VERSION);
}

static bool read_http_head(warc_record *self, GError **error)
{
    record_input *in = self->input;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!take_head(in, MIN(in->left, WARC_MAX_HEAD), text, error))
        return false;
    in->left -= text->len;
    gnutls_hash(in->block_hash, text->str, text->len);
    self->http = warc_head_parse(self->arena, text->str);
    self->capture.status = warc_head_status(&self->http);
    self->capture.media_type = warc_head_media_type(self->arena, &self->http);
    self->capture.size = (gint64)in->left;
    return true;
}

static bool is_one_word(const char *text)
{
    const char *end = text;
    while (g_ascii_isgraph(*end))
        end++;
    return end > text && !*end;
}

/* Gives false for a record that stands for no capture, such as a request. */
static bool find_kind(const warc_record *self, warc_kind *kind)
{
    const char *type = field(self, "WARC-Type");
    if (g_str_equal(type, "response"))
        *kind = WARC_RESPONSE;
    else if (g_str_equal(type, "revisit"))
        *kind = g_str_equal(field(self, "WARC-Profile"), WARC_PROFILE_NOT_MODIFIED)
                    ? WARC_NOT_MODIFIED
                    : WARC_SAME_PAYLOAD;
    else if (g_str_equal(type, "metadata") && *field(self, WARC_ROBOTS_FIELD))
        *kind = WARC_NOARCHIVE;
    else
        return false;
    return true;
}

static bool read_capture(warc_record *self, GError **error)
{
    warc_capture *capture = &self->capture;
    if (!find_kind(self, &capture->kind))
        return true;
    bool is_note = capture->kind == WARC_NOARCHIVE;
    capture->url = field(self, "WARC-Target-URI");
    capture->record_id = field(self, "WARC-Record-ID");
    capture->date = timestamp_read_loosely(field(self, "WARC-Date"));
    capture->sha256 = digest_in(self, "WARC-Payload-Digest");
    capture->is_truncated = capture->kind == WARC_RESPONSE && *field(self, "WARC-Truncated");
    capture->status = is_note ? 0 : HTTP_OK;
    capture->media_type = capture->md5 = "";
    if (!is_one_word(capture->url) || !(is_note || is_one_word(capture->sha256)) ||
        capture->date <= 0)
        return damaged(error, "the record lacks its address, date or digest");
    return is_note || capture->kind == WARC_NOT_MODIFIED || read_http_head(self, error);
}

warc_record *warc_record_open(int file, gint64 offset, GError **error)
{
    g_autoptr(warc_record) self = g_new0(warc_record, 1);
    record_input *in = self->input = g_new0(record_input, 1);
    self->arena = arena_new();
    self->capture.offset = in->next_offset = offset;
    in->md5 = g_checksum_new(G_CHECKSUM_MD5);
    in->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (in->file < 0 || inflateInit2(&in->zip, WARC_GZIP_WINDOW) != Z_OK ||
        gnutls_hash_init(&in->block_hash, GNUTLS_DIG_SHA256) != 0 ||
        gnutls_hash_init(&in->body_hash, GNUTLS_DIG_SHA256) != 0) {
        error_set(error, "cannot read it: %s", g_strerror(errno));
        return NULL;
    }
    return read_fields(self, error) && read_capture(self, error) ? g_steal_pointer(&self) : NULL;
}

void warc_record_free(warc_record *record)
{
    record_input *in = record->input;
    if (in->file >= 0)
        close(in->file);
    if (in->block_hash)
        gnutls_hash_deinit(in->block_hash, NULL);
    if (in->body_hash)
        gnutls_hash_deinit(in->body_hash, NULL);
    inflateEnd(&in->zip);
    g_checksum_free(in->md5);
    g_free(in);
    arena_free(record->arena);
    g_free(record);
}

static bool has_digest(warc_record *self, gnutls_hash_hd_t hash, const char *name)
{
    guint8 digest[WARC_SHA256_SIZE];
    gnutls_hash_output(hash, digest);
    return g_str_equal(warc_sha256_text(self->arena, digest), digest_in(self, name));
}

static bool read_end(warc_record *self, GError **error)
{
    record_input *in = self->input;
    guint8 end[sizeof WARC_RECORD_END - 1];
    if (!take(in, end, sizeof end, error) || !unpack(in, error))
        return false;
    if (memcmp(end, WARC_RECORD_END, sizeof end) != 0 || in->ready < in->zip.next_out)
        return damaged(error, "the record is longer than it says");
    if (!has_digest(self, in->block_hash, "WARC-Block-Digest"))
        return damaged(error, "the record does not match its WARC-Block-Digest");
    if (self->capture.url && self->capture.kind == WARC_RESPONSE) {
        if (!has_digest(self, in->body_hash, "WARC-Payload-Digest"))
            return damaged(error, "the body does not match its WARC-Payload-Digest");
        self->capture.md5 = arena_strdup(self->arena, g_checksum_get_string(in->md5));
    }
    self->capture.length = (gint64)in->zip.total_in;
    in->is_checked = true;
    return true;
}

gssize warc_record_read(warc_record *record, void *buffer, size_t size, GError **error)
{
    record_input *in = record->input;
    if (in->is_checked)
        return 0;
    size = MIN(size, in->left);
    if (!take(in, buffer, size, error))
        return -1;
    in->left -= size;
    gnutls_hash(in->block_hash, buffer, size);
    gnutls_hash(in->body_hash, buffer, size);
    g_checksum_update(in->md5, buffer, (gssize)size);
    return in->left > 0 || read_end(record, error) ? (gssize)size : -1;
}

bool warc_record_check(warc_record *record, GError **error)
{
    guint8 buffer[WARC_BUFFER_SIZE];
    while (!record->input->is_checked)
        if (warc_record_read(record, buffer, sizeof buffer, error) < 0)
            return false;
    return true;
}

static warc_record *read_whole(int file, gint64 offset, GError **error)
{
    g_autoptr(warc_record) record = warc_record_open(file, offset, error);
    return record && warc_record_check(record, error) ? g_steal_pointer(&record) : NULL;
}

/* Moves `offset` to the next gzip header, or to `end`. */
static bool find_gzip_header(int file, gint64 *offset, gint64 end, GError **error)
{
    char buffer[WARC_BUFFER_SIZE];
    while (*offset < end) {
        ssize_t length = pread(file, buffer, sizeof buffer, *offset);
        if (length < 0)
            return error_fail(error, "cannot read it: %s", g_strerror(errno));
        const char *found = memmem(buffer, length, WARC_GZIP_HEADER, WARC_GZIP_HEADER_SIZE);
        if (found) {
            *offset = MIN(*offset + (found - buffer), end);
            return true;
        }
        *offset = length > WARC_GZIP_HEADER_SIZE ? *offset + length - WARC_GZIP_HEADER_SIZE : end;
    }
    *offset = end;
    return true;
}

/* Moves `offset` to the next sound record, or to `end`. A body may itself be a WARC file, whose
 * records could be taken for this file's. Ours name the file's warcinfo record, if that is known.
 */
static bool find_record(int file, const char *info_id, gint64 *offset, gint64 end, GError **error)
{
    for (;;) {
        ++*offset;
        if (!find_gzip_header(file, offset, end, error))
            return false;
        if (*offset == end)
            return true;
        g_autoptr(GError) fault = NULL;
        g_autoptr(warc_record) record = warc_record_open(file, *offset, &fault);
        if (record && (!info_id || g_str_equal(field(record, "WARC-Warcinfo-ID"), info_id)) &&
            warc_record_check(record, &fault))
            return true;
        if (fault && fault->code != ERROR_DAMAGED)
            return error_fail(error, "%s", fault->message);
    }
}

bool warc_scan_file(int file, const warc_scan *scan, GError **error)
{
    g_autoptr(warc_record) info = read_whole(file, 0, NULL);
    const char *info_id = info ? field(info, "WARC-Record-ID") : NULL;
    for (gint64 offset = scan->start; offset < scan->end;) {
        g_autoptr(GError) fault = NULL;
        g_autoptr(warc_record) record = read_whole(file, offset, &fault);
        if (record) {
            if (!scan->on_record(scan->context, record, error))
                return false;
            offset += record->capture.length;
            continue;
        }
        if (fault->code != ERROR_DAMAGED)
            return error_fail(error, "%s", fault->message);
        if (!scan->on_damage)
            break;
        gint64 start = offset;
        if (!find_record(file, info_id, &offset, scan->end, error) ||
            !scan->on_damage(scan->context, start, offset, fault->message, error))
            return false;
    }
    return true;
}
