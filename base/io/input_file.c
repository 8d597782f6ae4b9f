#include "base/io/input_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_AHEAD = 256 * 1024, MOST_IN_MEMORY = 4 << 20, MATCHED_BYTES = 128 * 1024 };

struct input_file {
    int descriptor;    /* -1 if the whole file is in memory */
    bool may_change;   /* it has a name, by which another program could write to it */
    struct stat first; /* its status when it was opened, if it may change */
    size_t start;      /* where in the descriptor's file it begins */
    size_t size;
    char *buffer;
    size_t capacity;
    const char *window; /* the file's bytes from `window_start` to `window_end` */
    size_t window_start;
    size_t window_end;
    const char *failure;
    bool is_shared;
};

input_file *input_file_of_bytes(const char *bytes, size_t length)
{
    input_file *self = g_new(input_file, 1);
    *self = (input_file){.descriptor = -1, .size = length, .window = bytes, .window_end = length};
    return self;
}

input_file *input_file_new_temporary(void)
{
    return input_file_of_bytes("", 0);
}

/* /tmp is not the default, because it is often kept in memory. */
static const char *temporary_folder(void)
{
    const char *folder = g_getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static bool write_all(int descriptor, const char *bytes, size_t length)
{
    for (ssize_t count; length > 0; bytes += count, length -= count)
        if ((count = TEMP_FAILURE_RETRY(write(descriptor, bytes, length))) < 0)
            return false;
    return true;
}

static bool move_to_disk(input_file *self)
{
    g_autofree char *path = g_build_filename(temporary_folder(), "srugate-XXXXXX", NULL);
    self->descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    self->window_end = 0;
    return self->descriptor >= 0 && unlink(path) == 0 &&
           write_all(self->descriptor, self->window, self->size);
}

static void append_in_memory(input_file *self, const char *bytes, size_t length)
{
    self->window_end = self->size + length;
    if (self->window_end >= self->capacity) {
        self->capacity = 2 * self->window_end + 1;
        self->window = self->buffer = g_realloc(self->buffer, self->capacity);
    }
    memcpy(self->buffer + self->size, bytes, length);
}

bool input_file_append(input_file *file, const char *bytes, size_t length, GError **error)
{
    if (file->descriptor < 0 && file->size + length <= MOST_IN_MEMORY)
        append_in_memory(file, bytes, length);
    else if ((file->descriptor < 0 && !move_to_disk(file)) ||
             !write_all(file->descriptor, bytes, length))
        return error_fail(error,
                          "cannot write a temporary file in %s: %s (TMPDIR names the folder)",
                          temporary_folder(), g_strerror(errno));
    file->size += length;
    return true;
}

static input_file *copy_stream(int descriptor, const char *path, GError **error)
{
    g_autoptr(input_file) copy = input_file_new_temporary();
    g_autofree char *block = g_malloc(READ_AHEAD);
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(descriptor, block, READ_AHEAD))) != 0;) {
        if (count < 0) {
            error_set(error, "cannot read %s: %s", path, g_strerror(errno));
            return NULL;
        }
        if (!input_file_append(copy, block, count, error)) {
            g_prefix_error(error, "%s: ", path);
            return NULL;
        }
    }
    return g_steal_pointer(&copy);
}

input_file *input_file_open(const char *path, GError **error)
{
    g_autoptr(input_file) self = input_file_of_bytes("", 0);
    self->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (self->descriptor < 0 || fstat(self->descriptor, &self->first) != 0) {
        error_set(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(self->first.st_mode))
        return copy_stream(self->descriptor, path, error);
    self->may_change = true;
    self->size = self->first.st_size;
    return g_steal_pointer(&self);
}

input_file *input_file_part(const input_file *file, size_t start, size_t length)
{
    if (file->descriptor < 0)
        return input_file_of_bytes(file->window + start, length);
    input_file *self = g_new(input_file, 1);
    *self = (input_file){file->descriptor, file->may_change, file->first,      file->start + start,
                         length,           .window = "",     .is_shared = true};
    return self;
}

input_file *input_file_share(const input_file *file)
{
    return input_file_part(file, 0, file->size);
}

void input_file_free(input_file *file)
{
    if (file->descriptor >= 0 && !file->is_shared)
        close(file->descriptor);
    g_free(file->buffer);
    g_free(file);
}

size_t input_file_size(const input_file *file)
{
    return file->size;
}

static const char changed[] = "it was changed while it was being read; try again when it is "
                              "complete, or write it under another name and rename it";

static void look_for_change(input_file *self)
{
    struct stat now;
    if (self->failure || !self->may_change)
        return;
    if (fstat(self->descriptor, &now) != 0)
        self->failure = g_strerror(errno);
    else if (now.st_size != self->first.st_size ||
             now.st_mtim.tv_sec != self->first.st_mtim.tv_sec ||
             now.st_mtim.tv_nsec != self->first.st_mtim.tv_nsec)
        self->failure = changed;
}

/* A write sets the file's time before it changes any byte, so the time is checked after reading. */
static void read_exactly(input_file *self, size_t offset, char *buffer, size_t length)
{
    for (size_t done = 0; done < length && !self->failure;) {
        ssize_t count = pread(self->descriptor, buffer + done, length - done,
                              (off_t)(self->start + offset + done));
        if (count > 0)
            done += count;
        else if (count == 0 || errno != EINTR)
            self->failure = count == 0 ? changed : g_strerror(errno);
    }
    look_for_change(self);
}

static void move_window(input_file *self, size_t offset, size_t length)
{
    if (length > self->capacity) {
        g_free(self->buffer);
        self->window = self->buffer = g_malloc(self->capacity = length);
    }
    self->window_start = offset;
    self->window_end = offset + length;
    read_exactly(self, offset, self->buffer, length);
}

const char *input_file_view(input_file *file, size_t offset, size_t wanted, size_t *length)
{
    *length = 0;
    if (offset >= file->size)
        return "";
    size_t left = file->size - offset;
    wanted = CLAMP(wanted, 1, left);
    if (offset < file->window_start || offset + wanted > file->window_end)
        move_window(file, offset, MIN(wanted + READ_AHEAD, left));
    if (file->failure)
        return "";
    *length = file->window_end - offset;
    return file->window + (offset - file->window_start);
}

size_t input_file_copy(input_file *file, size_t offset, char *buffer, size_t room)
{
    size_t length;
    const char *bytes = input_file_view(file, offset, room, &length);
    memcpy(buffer, bytes, MIN(length, room));
    return MIN(length, room);
}

bool input_file_has(input_file *file, size_t offset, const char *text)
{
    size_t length;
    const char *bytes = input_file_view(file, offset, strlen(text), &length);
    return length >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

size_t input_file_skip_space(input_file *file, size_t offset)
{
    size_t length;
    while (g_ascii_isspace(*input_file_view(file, offset, 1, &length)))
        offset++;
    return offset;
}

bool input_file_start_matches(input_file *file, const char *expression)
{
    size_t length;
    const char *bytes = input_file_view(file, 0, MATCHED_BYTES, &length);
    g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return g_regex_match_full(regex, bytes, (gssize)MIN(length, MATCHED_BYTES), 0, 0, NULL, NULL);
}

bool input_file_check(input_file *file, GError **error)
{
    look_for_change(file);
    if (file->failure)
        g_set_error_literal(error, SRUGATE_ERROR, ERROR_CHANGED, file->failure);
    return !file->failure;
}

bool input_file_read_all(const char *path, char **bytes, size_t *length, GError **error)
{
    g_autoptr(input_file) file = input_file_open(path, error);
    if (!file)
        return false;
    g_autofree char *text = g_malloc0(file->size + 1);
    if (file->descriptor < 0)
        memcpy(text, file->window, file->size);
    else
        read_exactly(file, 0, text, file->size);
    if (!input_file_check(file, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    *bytes = g_steal_pointer(&text);
    if (length)
        *length = file->size;
    return true;
}
