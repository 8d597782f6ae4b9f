/* Stands between one SQLite connection and a store's files, as a VFS on top of the system's.
 *
 * - A -wal or -journal that another file has left under this name is removed, and never replayed.
 * - Once the file has been replaced, nothing more is written or deleted under its name.
 * - Pages get a checksum as they are written, and are checked as they are read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct file_guard file_guard;

/* It must outlive the connection, which is opened with the VFS of that name. */
file_guard *guard_new(const char *path);
const char *guard_vfs_name(const file_guard *guard);
void guard_free(file_guard *guard);

/* Whether the file has been moved, removed or overwritten, as far as that bears on the present
 * transaction. Once true, it stays true. */
bool guard_is_replaced(file_guard *guard);

/* Between transactions: whether the pages that the connection remembers may be out of date. */
bool guard_is_stale(file_guard *guard);

/* The first page that was found to be damaged, or 0. */
guint32 guard_damaged_page(const file_guard *guard);

bool guard_has_wal(const file_guard *guard);
bool guard_is_store(const file_guard *guard);
bool guard_has_checksums(const file_guard *guard);
gint64 guard_file_size(const file_guard *guard);

/* Without a -wal: whether some connection writes to the file, or waits to. */
bool guard_has_writer(const file_guard *guard);
