#include "store/new_file.h"

#include "base/error.h"
#include "base/io/log.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/survey.h"
#include "store/table_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file and its logs have names with these endings. */
static const char *const endings[] = {"", "-wal", "-journal", "-shm"};

struct new_file {
    arena *arena;
    const char *path; /* Any symbolic link has been followed. */
    const char *folder;
    const char *hidden;
    const char *url;
    const char *model;
    int file; /* It is locked, to show that its writer is alive. */
};

static void remove_hidden(const new_file *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        unlink(arena_printf(self->arena, "%s%s", self->hidden, endings[i]));
}

static bool has_hidden_name(const new_file *self, int file)
{
    struct stat opened, named;
    return fstat(file, &opened) == 0 && lstat(self->hidden, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

static void remove_abandoned(const new_file *self)
{
    int file = open(self->hidden, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    if (flock(file, LOCK_EX | LOCK_NB) == 0 && has_hidden_name(self, file))
        remove_hidden(self);
    close(file);
}

static bool create_hidden(new_file *self, GError **error)
{
    remove_abandoned(self);
    self->file = open(self->hidden, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (self->file < 0 && errno != EEXIST)
        return error_fail(error, "cannot create a file in %s: %s", self->folder, g_strerror(errno));
    if (self->file < 0 || (flock(self->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK))
        return error_fail(error, "another srugate is writing %s; if none is, remove that file",
                          self->hidden);
    return true;
}

new_file *new_file_begin(const char *path, const char *model, GError **error)
{
    g_autoptr(new_file) self = g_new(new_file, 1);
    arena *arena = arena_new();
    g_autofree char *resolved = realpath(path, NULL);
    *self = (new_file){.arena = arena, .model = arena_strdup(arena, model), .file = -1};
    self->path = arena_take(arena, g_canonicalize_filename(resolved ? resolved : path, NULL));
    self->folder = arena_take(arena, g_path_get_dirname(self->path));
    const char *name =
        arena_printf(arena, ".%s.unfinished", arena_take(arena, g_path_get_basename(self->path)));
    self->hidden = arena_take(arena, g_build_filename(self->folder, name, NULL));
    self->url = arena_take(arena, url_of_file(self->hidden));
    return create_hidden(self, error) ? g_steal_pointer(&self) : NULL;
}

const char *new_file_url(const new_file *file)
{
    return file->url;
}

store *new_file_fill(const new_file *file, db *from, GError **error)
{
    g_autoptr(store) store =
        store_open_unindexed((db_address){.url = file->url}, DB_NO_LIMIT, &(bool){false}, error);
    if (!store)
        return NULL;
    store->label = arena_take(store->arena, g_path_get_basename(file->path));
    bool is_filled =
        copy_primary_tables(from, store, error) &&
        (store_engine_of(from) != &store_in_sqlite || copy_urn_register(from, store->db, error));
    return is_filled ? g_steal_pointer(&store) : NULL;
}

/* Only root may give a file away. If even the group cannot be set, the group gets no access. A file
 * that is replaced may have been closed to others on purpose, and so its successor is too. */
static void set_permissions(const new_file *self)
{
    struct stat like, former;
    if (!self->model || stat(self->model, &like) != 0)
        return;
    bool has_group = fchown(self->file, like.st_uid, like.st_gid) == 0 ||
                     fchown(self->file, (uid_t)-1, like.st_gid) == 0;
    mode_t allowed = stat(self->path, &former) == 0 ? former.st_mode : 0666;
    fchmod(self->file, (like.st_mode & allowed & (has_group ? 0666 : 0606)) | 0600);
}

/* A second name, unlike a new one, leaves no moment in which the store is missing. Not every file
 * system has such links. */
static bool keep_former(const new_file *self, GError **error)
{
    const char *kept = arena_printf(self->arena, "%s.old", self->path);
    for (int number = 2; g_file_test(kept, G_FILE_TEST_EXISTS); number++)
        kept = arena_printf(self->arena, "%s.old%d", self->path, number);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct stat status;
        const char *from = arena_printf(self->arena, "%s%s", self->path, endings[i]);
        const char *to = arena_printf(self->arena, "%s%s", kept, endings[i]);
        if (stat(from, &status) != 0 || status.st_size == 0 || g_str_equal(endings[i], "-shm"))
            continue;
        if (link(from, to) != 0 && rename(from, to) != 0)
            return error_fail(error, "cannot keep the former file as %s: %s", to,
                              g_strerror(errno));
    }
    log_line("the former file is kept as %s; remove it when you are sure that all is well", kept);
    return true;
}

/* Some file systems cannot do this, and make a new name durable by themselves. */
static void sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool new_file_finish(new_file *file, bool keeps_former, GError **error)
{
    if (!has_hidden_name(file, file->file))
        return error_fail(error, "%s was removed while it was being written", file->hidden);
    set_permissions(file);
    if (keeps_former && !keep_former(file, error))
        return false;
    if (rename(file->hidden, file->path) != 0)
        return error_fail(error, "cannot create %s: %s", file->path, g_strerror(errno));
    sync_folder(file->folder);
    close(file->file);
    file->file = -1;
    /* Opening it removes the former file's logs, which another program would apply to it. */
    store_read((db_address){.url = arena_take(file->arena, url_of_file(file->path))}, DB_NO_LIMIT,
               DB_NO_LIMIT, NULL, NULL, NULL);
    return true;
}

void new_file_free(new_file *file)
{
    if (file->file >= 0) {
        if (has_hidden_name(file, file->file))
            remove_hidden(file);
        close(file->file);
    }
    arena_free(file->arena);
    g_free(file);
}
