#include "base/io/input_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_AHEAD = 256 * 1024 };

struct input_file {
    int descriptor; /* -1 if the whole file is in memory */
    struct timespec modified;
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

static input_file *read_stream(const char *path, GError **error)
{
    char *bytes;
    size_t length;
    if (!g_file_get_contents(path, &bytes, &length, error))
        return NULL;
    input_file *self = input_file_of_bytes(bytes, length);
    self->buffer = bytes;
    return self;
}

input_file *input_file_open(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return read_stream(path, error);
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        error_set(error, "cannot open %s: %s", path, g_strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    input_file *self = g_new(input_file, 1);
    *self = (input_file){descriptor, status.st_mtim, status.st_size, .window = ""};
    return self;
}

input_file *input_file_share(const input_file *file)
{
    if (file->descriptor < 0)
        return input_file_of_bytes(file->window, file->size);
    input_file *self = g_new(input_file, 1);
    *self =
        (input_file){file->descriptor, file->modified, file->size, .window = "", .is_shared = true};
    return self;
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
    if (self->failure || self->descriptor < 0)
        return;
    if (fstat(self->descriptor, &now) != 0)
        self->failure = g_strerror(errno);
    else if ((size_t)now.st_size != self->size || now.st_mtim.tv_sec != self->modified.tv_sec ||
             now.st_mtim.tv_nsec != self->modified.tv_nsec)
        self->failure = changed;
}

/* A write sets the file's time before it changes any byte, so the time is checked after reading. */
static void read_exactly(input_file *self, size_t offset, char *buffer, size_t length)
{
    for (size_t done = 0; done < length && !self->failure;) {
        ssize_t count =
            pread(self->descriptor, buffer + done, length - done, (off_t)(offset + done));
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
    /* A pipe has been read already, by GLib, which also puts a NUL after the bytes. */
    g_autofree char *text = g_steal_pointer(&file->buffer);
    if (!text) {
        text = g_malloc0(file->size + 1);
        read_exactly(file, 0, text, file->size);
    }
    if (!input_file_check(file, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    *bytes = g_steal_pointer(&text);
    if (length)
        *length = file->size;
    return true;
}
