#include "ingest/archive/warc_folder.h"

#include "base/error.h"
#include "base/text/text_array.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PREFIX "srugate-"

warc_folder *warc_folder_open(const char *path, GError **error)
{
    int handle = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (handle < 0) {
        int cause = errno;
        g_set_error(error, SRUGATE_ERROR, cause == ENOENT ? ERROR_GONE : ERROR_PLAIN,
                    "cannot open the archive %s: %s", path, g_strerror(cause));
        return NULL;
    }
    warc_folder *self = g_new(warc_folder, 1);
    *self = (warc_folder){.path = g_strdup(path), .handle = handle};
    return self;
}

void warc_folder_free(warc_folder *folder)
{
    close(folder->handle);
    g_free(folder->path);
    g_free(folder);
}

bool warc_folder_lock(warc_folder *folder, bool alone, GError **error)
{
    if (flock(folder->handle, (alone ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    return error_fail_as(error, ERROR_LOCKED, "%s: %s; try again when it has ended", folder->path,
                         alone ? "another srugate is writing to the archive"
                               : "`srugate reindex` is at work on the archive");
}

void warc_folder_sync(warc_folder *folder)
{
    fsync(folder->handle);
}

bool warc_folder_fail(const warc_folder *folder, const char *verb, const char *name, GError **error)
{
    int cause = errno;
    return error_fail_as(error, cause == ENOENT ? ERROR_GONE : ERROR_PLAIN, "cannot %s %s/%s: %s",
                         verb, folder->path, name, g_strerror(cause));
}

/* Returns the name of the WARC file that the entry is, or belongs to; or NULL. */
static char *final_name(const char *entry, bool with_lost)
{
    const char *ending = strchr(entry, '.');
    if (!g_str_has_prefix(entry, NAME_PREFIX) || !ending || !g_str_is_ascii(entry))
        return NULL;
    bool counts = g_str_equal(ending, WARC_ENDING) ||
                  g_str_equal(ending, WARC_ENDING WARC_OPEN_ENDING) ||
                  (with_lost && g_str_equal(ending, WARC_CDXJ_ENDING));
    return counts ? g_strdup_printf("%.*s" WARC_ENDING, (int)(ending - entry), entry) : NULL;
}

GPtrArray *warc_folder_list(warc_folder *folder, bool with_lost, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder->path, 0, NULL);
    if (!entries) {
        warc_folder_fail(folder, "read", "", error);
        return NULL;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; (entry = g_dir_read_name(entries));) {
        g_autofree char *name = final_name(entry, with_lost);
        if (name && !g_hash_table_contains(seen, name)) {
            g_hash_table_add(seen, name);
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    g_ptr_array_sort(names, text_array_compare);
    return names;
}

gint64 warc_folder_file_size(warc_folder *folder, const char *name)
{
    g_autoptr(warc_file) file = warc_file_open(folder, name, NULL);
    return file ? file->size : -1;
}

bool warc_folder_has(warc_folder *folder, const char *name)
{
    return faccessat(folder->handle, name, F_OK, 0) == 0;
}

const char *warc_cdxj_name(arena *arena, const char *name)
{
    return arena_printf(arena, "%.*s" WARC_CDXJ_ENDING, (int)strcspn(name, "."), name);
}

static warc_file *new_file(const char *name)
{
    warc_file *self = g_new(warc_file, 1);
    *self = (warc_file){.name = g_strdup(name),
                        .open_name = g_strconcat(name, WARC_OPEN_ENDING, NULL),
                        .handle = -1};
    return self;
}

/* The final name is tried twice, since the file may get it at any moment. */
static warc_file *open_file(warc_folder *folder, const char *name, int mode, GError **error)
{
    g_autoptr(warc_file) self = new_file(name);
    for (int try = 0; try < 3 && self->handle < 0 && (try == 0 || errno == ENOENT); try++) {
        self->is_open = try == 1;
        self->handle = openat(folder->handle, self->is_open ? self->open_name : name,
                              (self->is_open ? mode : O_RDONLY) | O_CLOEXEC);
    }
    struct stat status;
    if (self->handle < 0 || fstat(self->handle, &status) != 0) {
        warc_folder_fail(folder, "open", self->is_open ? self->open_name : name, error);
        return NULL;
    }
    self->size = status.st_size;
    return g_steal_pointer(&self);
}

warc_file *warc_file_open(warc_folder *folder, const char *name, GError **error)
{
    return open_file(folder, name, O_RDONLY, error);
}

warc_file *warc_file_claim(warc_folder *folder, const char *name, GError **error)
{
    g_autoptr(warc_file) self = open_file(folder, name, O_RDWR, error);
    if (!self)
        return NULL;
    /* Its writer may have added to it, or finished it, just before the lock was taken. A closed
     * file needs no lock on a file system that refuses one to a reader. */
    struct stat status;
    bool is_locked = flock(self->handle, LOCK_EX | LOCK_NB) == 0;
    if ((!is_locked && (self->is_open || errno == EWOULDBLOCK)) ||
        fstatat(folder->handle, self->is_open ? self->open_name : name, &status, 0) != 0) {
        g_set_error(error, SRUGATE_ERROR, ERROR_LOCKED, "another srugate is writing %s", name);
        return NULL;
    }
    self->size = status.st_size;
    return g_steal_pointer(&self);
}

char *warc_site_ending(const char *site)
{
    const char *rest = site && strstr(site, "://") ? strstr(site, "://") + strlen("://") : "";
    g_autofree char *digest = g_compute_checksum_for_string(
        G_CHECKSUM_SHA256, rest, (gssize)strlen(rest) - g_str_has_suffix(rest, "/"));
    return g_strdup_printf("-%.16s" WARC_ENDING, digest);
}

warc_file *warc_file_create(warc_folder *folder, const char *site, GError **error)
{
    g_autofree char *ending = warc_site_ending(site);
    for (;;) {
        g_autoptr(GDateTime) now = g_date_time_new_now_utc();
        g_autofree char *time = g_date_time_format(now, "%Y%m%d%H%M%S%f");
        g_autofree char *name =
            g_strdup_printf(NAME_PREFIX "%s-%08x%s", time, g_random_int(), ending);
        g_autoptr(warc_file) self = new_file(name);
        self->is_open = true;
        self->handle =
            openat(folder->handle, self->open_name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (self->handle < 0 || flock(self->handle, LOCK_EX) != 0) {
            error_set(error, "cannot create a file in %s: %s", folder->path, g_strerror(errno));
            return NULL;
        }
        /* Before it was locked, another writer may have removed it as abandoned. */
        if (warc_folder_has(folder, self->open_name)) {
            warc_folder_sync(folder);
            return g_steal_pointer(&self);
        }
    }
}

void warc_file_free(warc_file *file)
{
    if (file->handle >= 0)
        close(file->handle);
    g_free(file->name);
    g_free(file->open_name);
    g_free(file);
}
