/* An SQLite store that is written under a hidden name, and gets its own only when it is complete.
 *
 * For books.db the hidden name is .books.db.unfinished. What a killed process has left under that
 * name is removed by the next one. */
#pragma once

#include "store/store.h"

typedef struct new_file new_file;

/* The file is empty, and will get the owner, group and permissions of the file `model`, as far as
 * that is allowed. If there is no such file, or `model` is NULL, only its owner may read it. */
new_file *new_file_begin(const char *path, const char *model, GError **error);

/* The address under which to write it. */
const char *new_file_url(const new_file *file);

/* Opens it as a store, and copies the primary tables and any register of URNs into it. The caller
 * has the index built, commits and closes. */
store *new_file_fill(const new_file *file, db *from, GError **error);

/* Puts it in place, once it has been closed. With `keeps_former`, the file that was there gets a
 * name such as books.db.old, and the log says so. */
bool new_file_finish(new_file *file, bool keeps_former, GError **error);

/* Removes it, unless it has been put in place. */
void new_file_free(new_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(new_file, new_file_free)
