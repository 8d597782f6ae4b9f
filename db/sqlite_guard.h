/* Watches over a store's files for one SQLite connection. sqlite_vfs.c calls it in place of the
 * system's functions.
 *
 * - A -wal or -journal that another file has left under this name is removed, and never replayed.
 * - Once the file has been replaced, nothing more is written or deleted under its name.
 * - Pages get a checksum as they are written, and are checked as they are read. */
#pragma once

#include "db/sqlite_logs.h"

#include <sys/stat.h>

/* Which -wal a connection uses with which file. */
typedef struct {
    struct statx store;
    guint64 wal_inode;
} wal_user;

typedef struct {
    char *path;                            /* As it was given. It may be a symbolic link. */
    const sqlite_application *application; /* It may be NULL. */
    sqlite3_file *file;                    /* The system's own. It is NULL unless it is open. */
    const char *wal_path;
    const char *journal_path;
    char *shm_path;
    bool is_read_only;

    struct statx seen; /* The file as this connection last knew it. */
    file_header header;
    bool is_locked;
    bool has_wal;
    wal_user wal_user;
    bool hides_wal; /* The -wal is another file's, but cannot be removed, so SQLite is not shown it.
                     */
    bool hides_journal; /* Likewise for the -journal. */
    bool is_writing;    /* It has written in this transaction or checkpoint. */
    bool sets_checksums;
    bool lacks_room; /* The disk is too full for this checkpoint. */

    bool is_replaced;
    guint32 damaged_page; /* The first that was found; or 0. */
} file_guard;

/* Call these as the files are opened and closed. guard_note_wal() fails if the -wal must not be
 * used. */
void guard_note_file(file_guard *guard, sqlite3_file *file, const char *name, int flags);
bool guard_note_wal(file_guard *guard);
void guard_forget_wal(file_guard *guard);

/* These stand for the file's own methods, and return SQLite's codes. */
int guard_lock(file_guard *guard, int level);
int guard_unlock(file_guard *guard, int level);
int guard_read(file_guard *guard, guint8 *bytes, int size, gint64 offset);
int guard_write(file_guard *guard, guint8 *page, int size, gint64 offset);
int guard_truncate(file_guard *guard, gint64 size);

/* A checkpoint calls guard_begin_checkpoint(), and then guard_make_room() if the file must grow.
 * Without the room it writes nothing, so a full disk leaves the file whole, in its earlier state.
 */
void guard_begin_checkpoint(file_guard *guard);
int guard_make_room(file_guard *guard, sqlite3_int64 size);

/* Whether the name now stands for another file, or for none. Once true, it stays true. */
bool guard_has_moved(file_guard *guard);

/* Whether the file has moved, or has been overwritten in place during the transaction, as `cp`
 * does. Once true, it stays true. */
bool guard_is_replaced(file_guard *guard);

/* Between transactions: whether the pages that the connection remembers may be out of date. */
bool guard_is_stale(file_guard *guard);

bool guard_has_checksums(const file_guard *guard);

/* Without a -wal: whether some connection writes to the file, or waits to. */
bool guard_has_writer(const file_guard *guard);
