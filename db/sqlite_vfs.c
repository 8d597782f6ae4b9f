#include "db/sqlite_vfs.h"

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

static int lock(sqlite3_file *file, int level)
{
    return guard_lock(guard_of(file), level);
}

static int unlock(sqlite3_file *file, int level)
{
    return guard_unlock(guard_of(file), level);
}

static int read_store(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    return guard_read(guard_of(file), bytes, size, offset);
}

/* SQLite writes whole pages, and leaves their reserved bytes to the VFS. */
static int write_store(sqlite3_file *file, const void *page, int size, sqlite3_int64 offset)
{
    return guard_write(guard_of(file), (guint8 *)page, size, offset);
}

static int truncate_store(sqlite3_file *file, sqlite3_int64 size)
{
    return guard_truncate(guard_of(file), size);
}

static int control(sqlite3_file *file, int operation, void *argument)
{
    if (operation == SQLITE_FCNTL_CKPT_START)
        guard_begin_checkpoint(guard_of(file));
    if (operation == SQLITE_FCNTL_SIZE_HINT)
        return guard_of(file)->has_wal ? guard_make_room(guard_of(file), *(sqlite3_int64 *)argument)
                                       : SQLITE_OK;
    return PASS(xFileControl, file, operation, argument);
}

static int unmap_shm(sqlite3_file *file, int deletes)
{
    return PASS(xShmUnmap, file, deletes && !guard_is_replaced(guard_of(file)));
}

static int map_shm(sqlite3_file *file, int region, int size, int extends, volatile void **memory)
{
    return guard_has_moved(guard_of(file)) ? SQLITE_IOERR_SHMMAP
                                           : PASS(xShmMap, file, region, size, extends, memory);
}

static int close_store(sqlite3_file *file)
{
    guard_of(file)->file = NULL;
    return PASS(xClose, file);
}

static int write_wal(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    return guard_has_moved(guard_of(file)) ? SQLITE_IOERR_WRITE
                                           : PASS(xWrite, file, bytes, size, offset);
}

static int truncate_wal(sqlite3_file *file, sqlite3_int64 size)
{
    return guard_has_moved(guard_of(file)) ? SQLITE_IOERR_TRUNCATE : PASS(xTruncate, file, size);
}

static int close_wal(sqlite3_file *file)
{
    guard_forget_wal(guard_of(file));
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

/* Version 3 would let SQLite map pages into memory, where they would go unchecked. */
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

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *opened_as)
{
    guarded_vfs *self = (guarded_vfs *)vfs;
    file->pMethods = NULL;
    if (flags & (SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL) && guard_has_moved(&self->guard))
        return SQLITE_IOERR;
    if (!(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return self->system->xOpen(self->system, name, file, flags, opened_as);
    int result = self->system->xOpen(self->system, name, inner(file), flags, opened_as);
    if (result != SQLITE_OK)
        return result;
    bool is_wal = flags & SQLITE_OPEN_WAL;
    *(guarded_file *)file = (guarded_file){{is_wal ? &wal_methods : &store_methods}, &self->guard};
    if (!is_wal)
        guard_note_file(&self->guard, inner(file), name, *opened_as);
    return !is_wal || guard_note_wal(&self->guard) ? SQLITE_OK : SQLITE_IOERR;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int syncs_folder)
{
    guarded_vfs *self = (guarded_vfs *)vfs;
    return guard_has_moved(&self->guard) ? SQLITE_IOERR_DELETE
                                         : self->system->xDelete(self->system, name, syncs_folder);
}

static int access_file(sqlite3_vfs *vfs, const char *name, int flags, int *answer)
{
    guarded_vfs *self = (guarded_vfs *)vfs;
    const file_guard *guard = &self->guard;
    *answer = false;
    if ((guard->hides_wal && g_str_equal(name, guard->wal_path)) ||
        (guard->hides_journal && g_str_equal(name, guard->journal_path)))
        return SQLITE_OK;
    return self->system->xAccess(self->system, name, flags, answer);
}

guarded_vfs *guarded_vfs_new(const char *path, const sqlite_application *application)
{
    guarded_vfs *self = g_new(guarded_vfs, 1);
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    /* The copy reads `pNext`, which links SQLite's list of VFSs and is changed under this mutex. */
    sqlite3_mutex *mutex = sqlite3_mutex_alloc(SQLITE_MUTEX_STATIC_MAIN);
    sqlite3_mutex_enter(mutex);
    *self = (guarded_vfs){*system, system, {.path = g_strdup(path), .application = application}};
    sqlite3_mutex_leave(mutex);
    self->vfs.szOsFile += sizeof(guarded_file);
    self->vfs.zName = g_strdup_printf("srugate-%p", (void *)self);
    self->vfs.xOpen = open_file;
    self->vfs.xDelete = delete_file;
    self->vfs.xAccess = access_file;
    sqlite3_vfs_register(&self->vfs, false);
    return self;
}

void guarded_vfs_free(guarded_vfs *self)
{
    sqlite3_vfs_unregister(&self->vfs);
    g_free((char *)self->vfs.zName);
    g_free(self->guard.path);
    g_free(self->guard.shm_path);
    g_free(self);
}
