/* A VFS for one connection to a store. It is the system's, with a file_guard in between. */
#pragma once

#include "db/sqlite_guard.h"

typedef struct {
    sqlite3_vfs vfs; /* It is registered under a name of its own. */
    sqlite3_vfs *system;
    file_guard guard;
} guarded_vfs;

/* It must outlive the connection. */
guarded_vfs *guarded_vfs_new(const char *path, const sqlite_application *application);
void guarded_vfs_free(guarded_vfs *self);
