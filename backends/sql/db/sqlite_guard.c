#include "backends/sql/db/sqlite_guard.h"

#include "backends/sql/db/sqlite_logs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_guard {
    sqlite3_vfs vfs;
    sqlite3_vfs *system;
    char *path;         /* as it was given, which may be a symbolic link */
    sqlite3_file *file; /* the system's */
    const char *wal_path;
    const char *journal_path;
    char *shm_path;
    bool is_read_only;

    struct statx seen; /* the file, as this connection last knew it */
    guint64 wal_inode;
    bool has_wal;
    bool is_locked;
    file_header header;
    bool hides_wal; /* these two are for a reader that cannot tidy up */
    bool hides_journal;
    bool is_writing; /* in this transaction or checkpoint */
    bool sets_checksums;

    bool is_replaced;
    guint32 damaged_page;
};

/* A store or its -wal. The system's own file follows it in memory. */
typedef struct {
    sqlite3_file file;
    file_guard *guard;
} guarded_file;

static file_guard *guard_of(sqlite3_file *file)
{
    return ((guarded_file *)file)->guard;
}

static sqlite3_file *inner(sqlite3_file *file)
{
    return (sqlite3_file *)((guarded_file *)file + 1);
}

#define PASS(method, file, ...) inner(file)->pMethods->method(inner(file), ##__VA_ARGS__)

/* All is zero for a file that is not there. Asking for the time makes NFS flush its writes. */
static struct statx look_at(const char *path, bool with_time)
{
    struct statx found;
    unsigned wanted = STATX_INO | STATX_SIZE | (with_time ? STATX_MTIME : 0);
    return statx(AT_FDCWD, path, 0, wanted, &found) == 0 ? found : (struct statx){0};
}

static bool is_same_file(const struct statx *one, const struct statx *other)
{
    return one->stx_ino == other->stx_ino && one->stx_dev_major == other->stx_dev_major &&
           one->stx_dev_minor == other->stx_dev_minor;
}

static bool has_moved(file_guard *self)
{
    struct statx now = look_at(self->path, false);
    return self->is_replaced |= !is_same_file(&now, &self->seen);
}

static bool has_changed(const file_guard *self)
{
    struct statx now = look_at(self->path, !self->is_writing);
    return !is_same_file(&now, &self->seen) || now.stx_size != self->seen.stx_size ||
           (!self->is_writing && (now.stx_mtime.tv_sec != self->seen.stx_mtime.tv_sec ||
                                  now.stx_mtime.tv_nsec != self->seen.stx_mtime.tv_nsec));
}

/* Accepts the file as it is now, unless it is another file. */
static void note_state(file_guard *self)
{
    struct statx now = look_at(self->path, true);
    self->is_replaced |= !is_same_file(&now, &self->seen);
    self->seen = self->is_replaced ? self->seen : now;
    self->is_writing = false;
}

/* Under a lock, others' checkpoints may change a file that has a -wal, but nothing else may. */
bool guard_is_replaced(file_guard *guard)
{
    if (!guard->file || guard->is_replaced)
        return guard->is_replaced;
    if (!guard->is_locked)
        return has_moved(guard);
    if (!guard->has_wal)
        return guard->is_replaced = has_changed(guard);
    return guard->is_replaced = has_moved(guard) || !file_header_read(guard->file).uses_wal ||
                                look_at(guard->wal_path, false).stx_ino != guard->wal_inode;
}

bool guard_is_stale(file_guard *guard)
{
    return guard->is_replaced || guard->damaged_page || has_changed(guard);
}

/* A -wal or -journal that is being looked at. The lock on it keeps two connections from removing
 * it, since the second would remove its successor. */
typedef struct {
    const char *path;
    int file; /* -1 if there is none */
} open_log;

static void close_log(open_log *log)
{
    /* A child process may have a copy of the descriptor for a moment. */
    if (log->file >= 0) {
        flock(log->file, LOCK_UN);
        close(log->file);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(open_log, close_log)

static bool lock_log(open_log *log)
{
    log->file = open(log->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return log->file < 0 || flock(log->file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool is_in_place(const open_log *log)
{
    struct stat held;
    return log->file < 0 ||
           (fstat(log->file, &held) == 0 && held.st_ino == look_at(log->path, false).stx_ino);
}

static bool remove_file(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT;
}

/* The -shm is made again from the -wal. While nobody else has this file open, it can only be in use
 * for a file that was here before, and must not be shared with that one. */
static void renew_shm(const file_guard *self)
{
    const sqlite3_io_methods *system = self->file->pMethods;
    if (!self->is_read_only && system->xLock(self->file, SQLITE_LOCK_EXCLUSIVE) == SQLITE_OK)
        remove_file(self->shm_path);
    system->xUnlock(self->file, SQLITE_LOCK_SHARED);
}

/* A reader that made the -wal would own it, and so could shut the store's owner out. */
static bool may_create_wal(const file_guard *self)
{
    g_autofree char *folder = g_path_get_dirname(self->wal_path);
    return !self->is_read_only && faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0;
}

static void sort_out_logs(file_guard *self, const open_log *wal, const open_log *journal)
{
    self->hides_journal = journal->file >= 0 &&
                          !journal_belongs_to(journal->file, self->file, &self->header) &&
                          !remove_file(journal->path);
    if (wal->file < 0)
        self->hides_wal =
            self->header.uses_wal && !look_at(wal->path, false).stx_ino && !may_create_wal(self);
    else if (!wal_belongs_to(wal->file, self->file, &self->header))
        self->hides_wal = !remove_file(self->shm_path) || !remove_file(wal->path) ||
                          (self->header.uses_wal && !may_create_wal(self));
    else
        renew_shm(self);
}

/* SQLite looks for logs each time that it has taken this lock, and keeps it while it has a -wal. */
static int lock_shared(file_guard *self)
{
    const sqlite3_io_methods *system = self->file->pMethods;
    g_auto(open_log) wal = {self->wal_path, -1};
    g_auto(open_log) journal = {self->journal_path, -1};
    int result = lock_log(&wal) && lock_log(&journal)
                     ? system->xLock(self->file, SQLITE_LOCK_SHARED)
                     : SQLITE_BUSY;
    if (result != SQLITE_OK)
        return result;
    note_state(self);
    if (self->is_replaced || !is_in_place(&wal) || !is_in_place(&journal)) {
        system->xUnlock(self->file, SQLITE_LOCK_NONE);
        return self->is_replaced ? SQLITE_IOERR_LOCK : SQLITE_BUSY;
    }
    self->is_locked = true;
    self->hides_wal = false;
    self->header = file_header_read(self->file);
    sort_out_logs(self, &wal, &journal);
    return SQLITE_OK;
}

static int lock(sqlite3_file *file, int level)
{
    file_guard *self = guard_of(file);
    if (!self->is_locked)
        return lock_shared(self);
    if (level > SQLITE_LOCK_SHARED && guard_is_replaced(self))
        return SQLITE_IOERR_LOCK;
    if (level > SQLITE_LOCK_SHARED &&
        (self->hides_journal || (self->hides_wal && level == SQLITE_LOCK_RESERVED)))
        return SQLITE_READONLY;
    int result = PASS(xLock, file, level);
    /* This comes before any new -wal, which must not get the -shm of a file that was here before.
     */
    if (result == SQLITE_OK && level == SQLITE_LOCK_EXCLUSIVE && !self->has_wal &&
        look_at(self->shm_path, false).stx_ino)
        remove_file(self->shm_path);
    return result;
}

static int unlock(sqlite3_file *file, int level)
{
    file_guard *self = guard_of(file);
    if (self->is_writing)
        note_state(self);
    self->is_locked &= level != SQLITE_LOCK_NONE;
    return PASS(xUnlock, file, level);
}

static int read_store(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    file_guard *self = guard_of(file);
    int result = PASS(xRead, file, bytes, size, offset);
    if ((size_t)size != self->header.page_size ||
        (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ))
        return result;
    guint32 number = offset / size + 1;
    /* SQLite would take the missing end of a page for zeros. */
    if (result != SQLITE_OK || !page_is_intact(self->file, &self->header, bytes, number)) {
        self->damaged_page = self->damaged_page ? self->damaged_page : number;
        return SQLITE_IOERR_DATA;
    }
    if (number == 1 && self->hides_wal)
        file_header_drop_wal(bytes);
    return SQLITE_OK;
}

/* `cp` over the store keeps its inode, so the content is compared before each checkpoint. */
static bool has_own_wal(const file_guard *self)
{
    g_auto(open_log) wal = {.file = open(self->wal_path, O_RDONLY | O_CLOEXEC)};
    return wal.file < 0 || wal_belongs_to(wal.file, self->file, &self->header);
}

static bool may_write(file_guard *self)
{
    if (self->is_writing)
        return !(self->is_replaced |= has_changed(self));
    if (self->has_wal)
        note_state(self);
    self->header = file_header_read(self->file);
    self->is_replaced = guard_is_replaced(self) || (self->has_wal && !has_own_wal(self));
    self->sets_checksums =
        self->seen.stx_size == 0 || file_has_checksums(self->file, &self->header);
    self->is_writing = true;
    return !self->is_replaced;
}

static int note_size(file_guard *self, int result, sqlite3_int64 size)
{
    if (result != SQLITE_OK)
        self->file->pMethods->xFileSize(self->file, &size);
    self->seen.stx_size = size;
    return result;
}

static int write_store(sqlite3_file *file, const void *page, int size, sqlite3_int64 offset)
{
    file_guard *self = guard_of(file);
    if (!may_write(self))
        return SQLITE_IOERR_WRITE;
    /* SQLite writes whole pages, and leaves their reserved bytes to the VFS. */
    if (self->sets_checksums)
        page_set_checksum((guint8 *)page, size, offset / size + 1);
    return note_size(self, PASS(xWrite, file, page, size, offset),
                     MAX((gint64)self->seen.stx_size, offset + size));
}

static int truncate_store(sqlite3_file *file, sqlite3_int64 size)
{
    file_guard *self = guard_of(file);
    if (!may_write(self))
        return SQLITE_IOERR_TRUNCATE;
    int result = note_size(self, PASS(xTruncate, file, size), size);
    self->header = file_header_read(self->file);
    return result;
}

static int control(sqlite3_file *file, int operation, void *argument)
{
    if (operation == SQLITE_FCNTL_CKPT_START)
        guard_of(file)->is_writing = false;
    return PASS(xFileControl, file, operation, argument);
}

static int unmap_shm(sqlite3_file *file, int deletes)
{
    return PASS(xShmUnmap, file, deletes && !guard_is_replaced(guard_of(file)));
}

static int map_shm(sqlite3_file *file, int region, int size, int extends, volatile void **memory)
{
    return has_moved(guard_of(file)) ? SQLITE_IOERR_SHMMAP
                                     : PASS(xShmMap, file, region, size, extends, memory);
}

static int close_store(sqlite3_file *file)
{
    guard_of(file)->file = NULL;
    return PASS(xClose, file);
}

static int write_wal(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    return has_moved(guard_of(file)) ? SQLITE_IOERR_WRITE : PASS(xWrite, file, bytes, size, offset);
}

static int truncate_wal(sqlite3_file *file, sqlite3_int64 size)
{
    return has_moved(guard_of(file)) ? SQLITE_IOERR_TRUNCATE : PASS(xTruncate, file, size);
}

static int close_wal(sqlite3_file *file)
{
    guard_of(file)->has_wal = false;
    note_state(guard_of(file));
    return PASS(xClose, file);
}

static int pass_read(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    return PASS(xRead, file, bytes, size, offset);
}

static int pass_sync(sqlite3_file *file, int flags)
{
    return PASS(xSync, file, flags);
}

static int pass_size(sqlite3_file *file, sqlite3_int64 *size)
{
    return PASS(xFileSize, file, size);
}

static int pass_reserved(sqlite3_file *file, int *is_reserved)
{
    return PASS(xCheckReservedLock, file, is_reserved);
}

static int pass_sector_size(sqlite3_file *file)
{
    return PASS(xSectorSize, file);
}

static int pass_characteristics(sqlite3_file *file)
{
#ifdef SQLITE_IOCAP_SUBPAGE_READ
    /* Part of a page cannot be checked. */
    return PASS(xDeviceCharacteristics, file) & ~SQLITE_IOCAP_SUBPAGE_READ;
#else
    return PASS(xDeviceCharacteristics, file);
#endif
}

static int pass_shm_lock(sqlite3_file *file, int offset, int count, int flags)
{
    return PASS(xShmLock, file, offset, count, flags);
}

static void pass_shm_barrier(sqlite3_file *file)
{
    PASS(xShmBarrier, file);
}

/* Version 2 has no mapped pages, which would go unchecked. */
static const sqlite3_io_methods store_methods = {
    .iVersion = 2,
    .xClose = close_store,
    .xRead = read_store,
    .xWrite = write_store,
    .xTruncate = truncate_store,
    .xSync = pass_sync,
    .xFileSize = pass_size,
    .xLock = lock,
    .xUnlock = unlock,
    .xCheckReservedLock = pass_reserved,
    .xFileControl = control,
    .xSectorSize = pass_sector_size,
    .xDeviceCharacteristics = pass_characteristics,
    .xShmMap = map_shm,
    .xShmLock = pass_shm_lock,
    .xShmBarrier = pass_shm_barrier,
    .xShmUnmap = unmap_shm,
};

static const sqlite3_io_methods wal_methods = {
    .iVersion = 1,
    .xClose = close_wal,
    .xRead = pass_read,
    .xWrite = write_wal,
    .xTruncate = truncate_wal,
    .xSync = pass_sync,
    .xFileSize = pass_size,
    .xFileControl = control,
    .xSectorSize = pass_sector_size,
    .xDeviceCharacteristics = pass_characteristics,
};

static void note_store(file_guard *self, sqlite3_file *file, const char *name, int flags)
{
    self->file = file;
    self->wal_path = sqlite3_filename_wal(name);
    self->journal_path = sqlite3_filename_journal(name);
    self->shm_path = g_strconcat(name, "-shm", NULL);
    self->is_read_only = flags & SQLITE_OPEN_READONLY;
    self->seen = look_at(self->path, true);
    int was_moved = false;
    file->pMethods->xFileControl(file, SQLITE_FCNTL_HAS_MOVED, &was_moved);
    self->is_replaced = was_moved;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *opened_as)
{
    file_guard *self = (file_guard *)vfs;
    file->pMethods = NULL;
    if (flags & (SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL) && has_moved(self))
        return SQLITE_IOERR;
    if (!(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return self->system->xOpen(self->system, name, file, flags, opened_as);
    int result = self->system->xOpen(self->system, name, inner(file), flags, opened_as);
    if (result != SQLITE_OK)
        return result;
    *(guarded_file *)file =
        (guarded_file){{flags & SQLITE_OPEN_WAL ? &wal_methods : &store_methods}, self};
    if (flags & SQLITE_OPEN_WAL) {
        self->has_wal = true;
        self->wal_inode = look_at(name, false).stx_ino;
    } else {
        note_store(self, inner(file), name, *opened_as);
    }
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int syncs_folder)
{
    file_guard *self = (file_guard *)vfs;
    return has_moved(self) ? SQLITE_IOERR_DELETE
                           : self->system->xDelete(self->system, name, syncs_folder);
}

static int access_file(sqlite3_vfs *vfs, const char *name, int flags, int *answer)
{
    file_guard *self = (file_guard *)vfs;
    *answer = false;
    if ((self->hides_wal && g_str_equal(name, self->wal_path)) ||
        (self->hides_journal && g_str_equal(name, self->journal_path)))
        return SQLITE_OK;
    return self->system->xAccess(self->system, name, flags, answer);
}

file_guard *guard_new(const char *path)
{
    file_guard *self = g_new(file_guard, 1);
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    /* SQLite's list of them is changed under this mutex, and `pNext` is part of it. */
    sqlite3_mutex *mutex = sqlite3_mutex_alloc(SQLITE_MUTEX_STATIC_MAIN);
    sqlite3_mutex_enter(mutex);
    *self = (file_guard){.vfs = *system, .system = system, .path = g_strdup(path)};
    sqlite3_mutex_leave(mutex);
    self->vfs.szOsFile += sizeof(guarded_file);
    self->vfs.zName = g_strdup_printf("srugate-%p", (void *)self);
    self->vfs.xOpen = open_file;
    self->vfs.xDelete = delete_file;
    self->vfs.xAccess = access_file;
    sqlite3_vfs_register(&self->vfs, false);
    return self;
}

const char *guard_vfs_name(const file_guard *guard)
{
    return guard->vfs.zName;
}

void guard_free(file_guard *guard)
{
    sqlite3_vfs_unregister(&guard->vfs);
    g_free((char *)guard->vfs.zName);
    g_free(guard->path);
    g_free(guard->shm_path);
    g_free(guard);
}

guint32 guard_damaged_page(const file_guard *guard)
{
    return guard->damaged_page;
}

bool guard_has_wal(const file_guard *guard)
{
    return guard->has_wal;
}

bool guard_is_store(const file_guard *guard)
{
    return guard->header.is_store;
}

bool guard_has_checksums(const file_guard *guard)
{
    return file_has_checksums(guard->file, &guard->header);
}

gint64 guard_file_size(const file_guard *guard)
{
    return (gint64)guard->seen.stx_size;
}

bool guard_has_writer(const file_guard *guard)
{
    int is_reserved = false;
    guard->file->pMethods->xCheckReservedLock(guard->file, &is_reserved);
    return is_reserved;
}
