#include "db/sqlite_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Every field is zero for a file that is not there. The time is optional, since asking for it makes
 * NFS flush its writes. */
static struct statx stat_file(const char *path, bool with_time)
{
    struct statx found;
    unsigned wanted = STATX_INO | STATX_SIZE | (with_time ? STATX_MTIME : 0);
    return statx(AT_FDCWD, path, 0, wanted, &found) == 0 ? found : (struct statx){0};
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool is_same_file(const struct statx *one, const struct statx *other)
{
    return one->stx_ino == other->stx_ino && one->stx_dev_major == other->stx_dev_major &&
           one->stx_dev_minor == other->stx_dev_minor;
}

bool guard_has_moved(file_guard *guard)
{
    struct statx now = stat_file(guard->path, false);
    return guard->is_replaced |= !is_same_file(&now, &guard->seen);
}

static bool has_changed(const file_guard *self)
{
    struct statx now = stat_file(self->path, !self->is_writing);
    return !is_same_file(&now, &self->seen) || now.stx_size != self->seen.stx_size ||
           (!self->is_writing && (now.stx_mtime.tv_sec != self->seen.stx_mtime.tv_sec ||
                                  now.stx_mtime.tv_nsec != self->seen.stx_mtime.tv_nsec));
}

/* Accepts the file as it is now, unless it is another file. */
static void note_state(file_guard *self)
{
    struct statx now = stat_file(self->path, true);
    self->is_replaced |= !is_same_file(&now, &self->seen);
    self->seen = self->is_replaced ? self->seen : now;
    self->is_writing = false;
}

/* While this connection has a lock, nobody may change the file. The exception is a file with a
 * -wal, which others' checkpoints change, so there the header and the -wal's inode are compared
 * instead. */
bool guard_is_replaced(file_guard *guard)
{
    if (!guard->file || guard->is_replaced)
        return guard->is_replaced;
    if (!guard->is_locked)
        return guard_has_moved(guard);
    if (!guard->has_wal)
        return guard->is_replaced = has_changed(guard);
    return guard->is_replaced =
               guard_has_moved(guard) || !file_header_read(guard->file).uses_wal ||
               stat_file(guard->wal_path, false).stx_ino != guard->wal_user.wal_inode;
}

bool guard_is_stale(file_guard *guard)
{
    return guard->is_replaced || guard->damaged_page || has_changed(guard);
}

/* A -wal or -journal that is being examined. It is locked meanwhile. Otherwise two connections
 * could both decide to remove it, and the slower would remove a new log of the same name. */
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
    struct stat opened;
    return log->file < 0 ||
           (fstat(log->file, &opened) == 0 && opened.st_ino == stat_file(log->path, false).stx_ino);
}

static bool remove_file(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT;
}

/* SQLite can always rebuild the -shm from the -wal. If nobody else has this file open, a -shm can
 * only be in use for a file that was here before. It must not be shared with that one, so it is
 * removed. */
static void renew_shm(const file_guard *self)
{
    const sqlite3_io_methods *system = self->file->pMethods;
    if (!self->is_read_only && system->xLock(self->file, SQLITE_LOCK_EXCLUSIVE) == SQLITE_OK)
        remove_file(self->shm_path);
    system->xUnlock(self->file, SQLITE_LOCK_SHARED);
}

/* SQLite gives all of a process's connections to one inode the same -shm. After `cp` over the
 * store, a new -wal cannot be used here until the connections with the old one have gone. */
static GSList *wal_users;
static GMutex wal_users_mutex;

static bool has_other_wal(const wal_user *user)
{
    for (const GSList *link = wal_users; link; link = link->next) {
        const wal_user *other = link->data;
        if (is_same_file(&other->store, &user->store) && other->wal_inode != user->wal_inode)
            return true;
    }
    return false;
}

/* A reader that may not write the store must not create its -wal. It would own that file, and could
 * shut the store's owner out. */
static bool may_create_wal(const file_guard *self)
{
    g_autofree char *folder = g_path_get_dirname(self->wal_path);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wal_users_mutex);
    return !self->is_read_only && faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0 &&
           !has_other_wal(&(wal_user){self->seen, 0});
}

static void discard_logs_of_other_files(file_guard *self, const open_log *wal,
                                        const open_log *journal)
{
    self->hides_journal = journal->file >= 0 &&
                          !journal_belongs_to(journal->file, self->file, &self->header) &&
                          !remove_file(journal->path);
    self->hides_wal = false;
    if (wal->file >= 0 && wal_belongs_to(wal->file, self->file, &self->header, self->application))
        renew_shm(self);
    else if (wal->file >= 0 && !(remove_file(self->shm_path) && remove_file(wal->path)))
        self->hides_wal = true;
    else if (self->header.uses_wal)
        self->hides_wal = !may_create_wal(self) && !exists(wal->path);
}

/* SQLite looks for logs right after taking the shared lock, so this is the moment to examine them.
 * It keeps the lock for as long as it uses a -wal. */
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
    self->header = file_header_read(self->file);
    discard_logs_of_other_files(self, &wal, &journal);
    return SQLITE_OK;
}

int guard_lock(file_guard *guard, int level)
{
    if (!guard->is_locked)
        return lock_shared(guard);
    if (level > SQLITE_LOCK_SHARED && guard_is_replaced(guard))
        return SQLITE_IOERR_LOCK;
    if (level == SQLITE_LOCK_RESERVED && (guard->hides_journal || guard->hides_wal))
        return SQLITE_READONLY;
    int result = guard->file->pMethods->xLock(guard->file, level);
    /* A new -wal may follow, and must not get the -shm of a file that was here before. */
    if (result == SQLITE_OK && level == SQLITE_LOCK_EXCLUSIVE && !guard->has_wal &&
        exists(guard->shm_path))
        remove_file(guard->shm_path);
    return result;
}

int guard_unlock(file_guard *guard, int level)
{
    if (guard->is_writing)
        note_state(guard);
    guard->is_locked &= level != SQLITE_LOCK_NONE;
    return guard->file->pMethods->xUnlock(guard->file, level);
}

/* The number of the last page, if the file lacks any of it; or 0. */
static guint32 find_missing_end(const file_guard *self, const guint8 *first_page)
{
    file_header header = file_header_of(first_page);
    bool is_short = self->seen.stx_size < (guint64)header.page_count * header.page_size;
    return is_short && !header.uses_wal ? header.page_count : 0;
}

/* To make room for a new table's first page, SQLite moves another page away and then reads its
 * former place. If that page was new in this transaction, nothing has been written there yet. */
static bool is_unwritten(const file_guard *self, const guint8 *page, size_t size, guint32 number)
{
    return number > 1 && *page == 0 && memcmp(page, page + 1, size - 1) == 0 &&
           number > file_header_read(self->file).page_count;
}

int guard_read(file_guard *guard, guint8 *bytes, int size, gint64 offset)
{
    int result = guard->file->pMethods->xRead(guard->file, bytes, size, offset);
    if ((size_t)size != guard->header.page_size ||
        (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ))
        return result;
    guint32 number = offset / size + 1;
    /* SQLite would take the missing end of a page for zeros. */
    bool is_intact =
        (result == SQLITE_OK && page_is_intact(guard->file, &guard->header, bytes, number)) ||
        is_unwritten(guard, bytes, size, number);
    guint32 damaged = !is_intact ? number : number == 1 ? find_missing_end(guard, bytes) : 0;
    guard->damaged_page = guard->damaged_page ? guard->damaged_page : damaged;
    if (number == 1 && guard->hides_wal)
        file_header_drop_wal(bytes);
    return damaged ? SQLITE_IOERR_DATA : SQLITE_OK;
}

/* `cp` over the store keeps its inode, so the content is compared before each checkpoint. */
static bool has_own_wal(const file_guard *self)
{
    g_auto(open_log) wal = {.file = open(self->wal_path, O_RDONLY | O_CLOEXEC)};
    return wal.file < 0 || wal_belongs_to(wal.file, self->file, &self->header, self->application);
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

void guard_begin_checkpoint(file_guard *guard)
{
    guard->is_writing = guard->lacks_room = false;
}

int guard_make_room(file_guard *guard, sqlite3_int64 size)
{
    if (!may_write(guard))
        return SQLITE_IOERR_WRITE;
    /* The system's VFS heeds the hint only when it has a chunk size. */
    const sqlite3_io_methods *system = guard->file->pMethods;
    system->xFileControl(guard->file, SQLITE_FCNTL_CHUNK_SIZE, &(int){1});
    int result = system->xFileControl(guard->file, SQLITE_FCNTL_SIZE_HINT, &size);
    guard->lacks_room = result != SQLITE_OK;
    return note_size(guard, result, size);
}

int guard_write(file_guard *guard, guint8 *page, int size, gint64 offset)
{
    if (!may_write(guard))
        return SQLITE_IOERR_WRITE;
    if (guard->lacks_room)
        return SQLITE_FULL;
    if (guard->sets_checksums)
        page_set_checksum(page, size, offset / size + 1);
    return note_size(guard, guard->file->pMethods->xWrite(guard->file, page, size, offset),
                     MAX((gint64)guard->seen.stx_size, offset + size));
}

int guard_truncate(file_guard *guard, gint64 size)
{
    if (!may_write(guard))
        return SQLITE_IOERR_TRUNCATE;
    int result = note_size(guard, guard->file->pMethods->xTruncate(guard->file, size), size);
    guard->header = file_header_read(guard->file);
    return result;
}

void guard_note_file(file_guard *guard, sqlite3_file *file, const char *name, int flags)
{
    guard->file = file;
    guard->wal_path = sqlite3_filename_wal(name);
    guard->journal_path = sqlite3_filename_journal(name);
    guard->shm_path = g_strconcat(name, "-shm", NULL);
    guard->is_read_only = flags & SQLITE_OPEN_READONLY;
    guard->seen = stat_file(guard->path, true);
    int was_moved = false;
    file->pMethods->xFileControl(file, SQLITE_FCNTL_HAS_MOVED, &was_moved);
    guard->is_replaced = was_moved;
}

bool guard_note_wal(file_guard *guard)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wal_users_mutex);
    guard->wal_user = (wal_user){guard->seen, stat_file(guard->wal_path, false).stx_ino};
    guard->is_replaced |= has_other_wal(&guard->wal_user);
    guard->has_wal = !guard->is_replaced;
    if (guard->has_wal)
        wal_users = g_slist_prepend(wal_users, &guard->wal_user);
    return guard->has_wal;
}

void guard_forget_wal(file_guard *guard)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wal_users_mutex);
    wal_users = g_slist_remove(wal_users, &guard->wal_user);
    guard->has_wal = false;
    note_state(guard);
}

bool guard_has_checksums(const file_guard *guard)
{
    return file_has_checksums(guard->file, &guard->header);
}

bool guard_has_writer(const file_guard *guard)
{
    int is_reserved = false;
    guard->file->pMethods->xCheckReservedLock(guard->file, &is_reserved);
    return is_reserved;
}
