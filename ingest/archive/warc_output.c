#include "ingest/archive/warc_output.h"

#include "ingest/archive/warc_format.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <unistd.h>

enum { MEMORY_LEVEL = 8, MOST_AT_ONCE = 1 << 30 };

struct warc_output {
    z_stream zip;
    gnutls_hash_hd_t hash;
    int file;
    gint64 offset;
    guint8 packed[4 * WARC_BUFFER_SIZE];
};

warc_output *warc_output_new(void)
{
    warc_output *self = g_new0(warc_output, 1);
    if (deflateInit2(&self->zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WARC_GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK ||
        gnutls_hash_init(&self->hash, GNUTLS_DIG_SHA256) != 0)
        g_error("out of memory");
    return self;
}

void warc_output_free(warc_output *output)
{
    deflateEnd(&output->zip);
    gnutls_hash_deinit(output->hash, NULL);
    g_free(output);
}

static void empty_buffer(warc_output *self)
{
    self->zip.next_out = self->packed;
    self->zip.avail_out = sizeof self->packed;
}

static bool write_buffer(warc_output *self)
{
    for (const guint8 *next = self->packed; next < self->zip.next_out;) {
        ssize_t written = pwrite(self->file, next, self->zip.next_out - next, self->offset);
        if (written < 0 && errno != EINTR)
            return false;
        next += MAX(written, 0);
        self->offset += MAX(written, 0);
    }
    empty_buffer(self);
    return true;
}

static bool pack(warc_output *self, const void *bytes, size_t length)
{
    self->zip.next_in = (Bytef *)bytes;
    while (length > 0) {
        uInt part = self->zip.avail_in = MIN(length, MOST_AT_ONCE);
        deflate(&self->zip, Z_NO_FLUSH);
        length -= part - self->zip.avail_in;
        if (self->zip.avail_out == 0 && !write_buffer(self))
            return false;
    }
    return true;
}

static bool end_member(warc_output *self)
{
    for (int result = Z_OK; result != Z_STREAM_END;) {
        result = deflate(&self->zip, Z_FINISH);
        if (!write_buffer(self))
            return false;
    }
    return true;
}

bool warc_output_write(warc_output *output, int file, gint64 *offset, const warc_new_record *record)
{
    guint8 digest[WARC_SHA256_SIZE];
    gnutls_hash(output->hash, record->head->str, record->head->len);
    gnutls_hash(output->hash, record->body, record->body_length);
    gnutls_hash_output(output->hash, digest);
    g_autoptr(arena) arena = arena_new();
    const char *fields = arena_printf(
        arena,
        WARC_VERSION "\r\n%sWARC-Block-Digest: " WARC_DIGEST_PREFIX "%s\r\n"
                     "Content-Length: %zu\r\n\r\n",
        record->fields, warc_sha256_text(arena, digest), record->head->len + record->body_length);
    output->file = file;
    output->offset = *offset;
    deflateReset(&output->zip);
    output->zip.avail_in = 0;
    empty_buffer(output);
    /* This gives the gzip header, whose last bytes depend on the system that zlib was built for. */
    deflate(&output->zip, Z_NO_FLUSH);
    memcpy(output->packed, WARC_GZIP_HEADER, WARC_GZIP_HEADER_SIZE);
    if (!pack(output, fields, strlen(fields)) ||
        !pack(output, record->head->str, record->head->len) ||
        !pack(output, record->body, record->body_length) ||
        !pack(output, WARC_RECORD_END, strlen(WARC_RECORD_END)) || !end_member(output))
        return false;
    *offset = output->offset;
    return true;
}

const char *warc_new_record_id(arena *arena)
{
    return arena_printf(arena, "<urn:uuid:%s>", arena_take(arena, g_uuid_string_random()));
}

const char *warc_sha256(arena *arena, const void *bytes, size_t length)
{
    guint8 digest[WARC_SHA256_SIZE];
    gnutls_hash_fast(GNUTLS_DIG_SHA256, length > 0 ? bytes : "", length, digest);
    return warc_sha256_text(arena, digest);
}
