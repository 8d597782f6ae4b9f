/* libarchive reads zip and tar. gzip is left to zlib, because libarchive does not check a gzip
 * file's CRC, and would pass damaged records on. */
#include "records/files/archive.h"

#include "base/error.h"
#include "base/text/text.h"
#include "records/files/file_type.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>

#define DAMAGED "it is %s that is damaged or cut short (%s)"

enum { BLOCK = 64 * 1024, LONGEST_NAME = 300 };

typedef struct archive archive_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_reader, archive_read_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_stream, inflateEnd)

/* Unpacks all the archives that are at one depth into one temporary file. */
typedef struct {
    size_t most;
    size_t whole_size; /* The size of the outermost file. */
    input_file *out;
    GArray *members;
    size_t entries;
    size_t packed_bytes; /* How many have been read. */
    char block[BLOCK];

    /* These are for the archive that is being unpacked. */
    const char *name;
    const file_type *type;
    input_file *in;
    size_t offset;
} unpacker;

static const char *read_block(unpacker *self, size_t *length)
{
    const char *bytes = input_file_view(self->in, self->offset, 1, length);
    *length = MIN(*length, BLOCK);
    self->offset += *length;
    self->packed_bytes += *length;
    return bytes;
}

static bool write_block(unpacker *self, size_t length, GError **error)
{
    size_t size = input_file_size(self->out) + length;
    if (size > self->most)
        return error_fail(error, "it unpacks to more than %zu bytes (limits: unpacked-size)",
                          self->most);
    if (size > ARCHIVE_FREE_BYTES &&
        size / ARCHIVE_MAX_GROWTH > MIN(self->packed_bytes, self->whole_size))
        return error_fail(error,
                          "it unpacks to more than %d times its size, which is past the limit; if "
                          "you trust it, unpack it yourself",
                          ARCHIVE_MAX_GROWTH);
    return input_file_append(self->out, self->block, length, error);
}

/* The member is what has been written since `start`. */
static void add_member(unpacker *self, const char *name, size_t start)
{
    archive_member member = {name, self->out, start, input_file_size(self->out) - start};
    g_array_append_val(self->members, member);
}

/* Several gzip files may be joined end to end, and tapes pad the last with zeros. */
static bool unpack_gzip(unpacker *self, GError **error)
{
    enum { GZIP_ONLY = 16 };
    size_t start = input_file_size(self->out);
    g_auto(z_stream) stream = {0};
    int status = inflateInit2(&stream, GZIP_ONLY + MAX_WBITS);
    while (status == Z_OK || status == Z_STREAM_END) {
        size_t length = stream.avail_in;
        if (length == 0)
            stream.next_in = (const Bytef *)read_block(self, &length);
        stream.avail_in = length;
        if (status == Z_STREAM_END && length == 0)
            break;
        if (status == Z_STREAM_END && *stream.next_in == 0) {
            stream.next_in++, stream.avail_in--;
            continue;
        }
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        stream.next_out = (Bytef *)self->block;
        stream.avail_out = BLOCK;
        status = inflate(&stream, Z_NO_FLUSH);
        if (!write_block(self, BLOCK - stream.avail_out, error))
            return false;
    }
    add_member(self, self->name, start);
    return status == Z_STREAM_END ||
           error_fail(error, DAMAGED, self->type->name, stream.msg ? stream.msg : "it has no end");
}

static la_ssize_t on_read(archive_reader *reader, void *context, const void **bytes)
{
    (void)reader;
    size_t length;
    *bytes = read_block(context, &length);
    return (la_ssize_t)length;
}

static la_int64_t on_seek(archive_reader *reader, void *context, la_int64_t offset, int whence)
{
    (void)reader;
    unpacker *self = context;
    size_t size = input_file_size(self->in);
    size_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->offset : size;
    if (from + offset > size)
        return ARCHIVE_FATAL;
    self->offset = from + offset;
    return (la_int64_t)self->offset;
}

static bool fail_as_damaged(const unpacker *self, archive_reader *reader, GError **error)
{
    const char *reason = archive_error_string(reader);
    g_autofree char *line = g_strchomp(g_strdup(reason ? reason : "it cannot be unpacked"));
    return error_fail(error, DAMAGED, self->type->name, line);
}

/* macOS and Windows add these files to the folders that people pack. */
static bool is_system_file(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return *name == '.' || strstr(path, "__MACOSX/") ||
           text_is_one_of(name, "Thumbs.db desktop.ini");
}

static const char *member_name(const unpacker *self, const char *path)
{
    g_autofree char *whole = self->name ? g_strconcat(self->name, "/", path, NULL) : g_strdup(path);
    size_t length = strlen(whole);
    g_autofree char *valid = g_utf8_make_valid(whole + length - MIN(length, LONGEST_NAME), -1);
    return g_intern_string(valid);
}

static bool unpack_entry(unpacker *self, archive_reader *reader, struct archive_entry *entry,
                         GError **error)
{
    if (++self->entries > ARCHIVE_MAX_MEMBERS)
        return error_fail(error, "it is past the limit of %d files in an archive",
                          ARCHIVE_MAX_MEMBERS);
    const char *path = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "?";
    if (archive_entry_filetype(entry) != AE_IFREG || is_system_file(path))
        return true;
    if (archive_entry_is_encrypted(entry))
        return error_fail(error, "it is %s with a password; unpack it", self->type->name);
    size_t start = input_file_size(self->out);
    for (la_ssize_t length; (length = archive_read_data(reader, self->block, BLOCK)) != 0;)
        if (length < 0 ? !fail_as_damaged(self, reader, error) : !write_block(self, length, error))
            return false;
    add_member(self, member_name(self, path), start);
    return true;
}

/* libarchive takes the end of the file between two members for the end of a tar archive. A whole
 * one has a block of zeros there. */
static bool has_tar_end(unpacker *self, archive_reader *reader)
{
    enum { TAR_BLOCK = 512 };
    return archive_read_header_position(reader) + TAR_BLOCK <=
           (la_int64_t)input_file_size(self->in);
}

/* A zip file is read by the directory at its end, so one that is cut short is noticed. */
static bool unpack_entries(unpacker *self, GError **error)
{
    bool is_tar = self->type->packing == PACKED_TAR;
    g_autoptr(archive_reader) reader = archive_read_new();
    (is_tar ? archive_read_support_format_tar : archive_read_support_format_zip_seekable)(reader);
    archive_read_set_seek_callback(reader, on_seek);
    if (archive_read_open(reader, self, NULL, on_read, NULL) != ARCHIVE_OK)
        return error_fail(error, DAMAGED, self->type->name, "it has no list of files");
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
        /* A warning is about a name that cannot be converted. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_as_damaged(self, reader, error);
        if (!unpack_entry(self, reader, entry, error))
            return false;
    }
    return !is_tar || has_tar_end(self, reader) ||
           error_fail(error, DAMAGED, self->type->name, "it has no end");
}

/* libarchive gives names in the charset of the thread's locale. */
static bool unpack_entries_in_utf8(unpacker *self, GError **error)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    bool is_unpacked = unpack_entries(self, error);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return is_unpacked;
}

static bool unpack_member(unpacker *self, const archive_member *member, int depth, GError **error)
{
    g_autoptr(input_file) file = archive_member_open(member);
    self->type = file_type_of_bytes(file);
    if (!self->type || !self->type->packing) {
        g_array_append_vals(self->members, member, 1);
        return true;
    }
    if (depth == ARCHIVE_MAX_DEPTH)
        return error_fail(error, "it is past the limit of %d archives inside one another", depth);
    self->name = member->name;
    self->in = file;
    self->offset = 0;
    return (self->type->packing == PACKED_GZIP ? unpack_gzip : unpack_entries_in_utf8)(self, error);
}

/* A .tar.gz would otherwise keep its tar file on the disk while its members are read. */
static void free_unused_files(unpacked_archive *unpacked)
{
    for (guint i = unpacked->temporary_files->len; i-- > 0;) {
        bool is_used = false;
        for (guint n = 0; n < unpacked->members->len && !is_used; n++)
            is_used = g_array_index(unpacked->members, archive_member, n).within ==
                      unpacked->temporary_files->pdata[i];
        if (!is_used)
            g_ptr_array_remove_index(unpacked->temporary_files, i);
    }
}

/* Replaces each member that is an archive by its own members. */
static bool unpack_level(unpacker *self, unpacked_archive *unpacked, int depth, GError **error)
{
    g_autoptr(GArray) before = unpacked->members;
    self->members = unpacked->members = g_array_new(false, false, sizeof(archive_member));
    self->out = input_file_new_temporary();
    self->in = NULL;
    self->packed_bytes = 0;
    g_ptr_array_add(unpacked->temporary_files, self->out);
    for (guint i = 0; i < before->len; i++) {
        const archive_member *member = &g_array_index(before, archive_member, i);
        if (!unpack_member(self, member, depth, error)) {
            if (member->name)
                g_prefix_error(error, "%s: ", member->name);
            return false;
        }
    }
    free_unused_files(unpacked);
    return true;
}

bool archive_unpack(input_file *file, size_t most, unpacked_archive *unpacked, GError **error)
{
    g_autofree unpacker *self = g_new0(unpacker, 1);
    self->most = most;
    self->whole_size = input_file_size(file);
    *unpacked = (unpacked_archive){g_array_new(false, false, sizeof(archive_member)),
                                   g_ptr_array_new_with_free_func((GDestroyNotify)input_file_free)};
    archive_member whole = {NULL, file, 0, self->whole_size};
    g_array_append_val(unpacked->members, whole);
    for (int depth = 0; depth == 0 || self->in; depth++)
        if (!unpack_level(self, unpacked, depth, error))
            return false;
    return true;
}

void unpacked_archive_clear(unpacked_archive *unpacked)
{
    g_clear_pointer(&unpacked->members, g_array_unref);
    g_clear_pointer(&unpacked->temporary_files, g_ptr_array_unref);
}

input_file *archive_member_open(const archive_member *member)
{
    return input_file_part(member->within, member->start, member->length);
}
