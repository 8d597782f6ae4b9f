/* Mending a store whose index is damaged. */
#include "base/error.h"
#include "store/handle.h"
#include "store/maintenance.h"
#include "store/new_file.h"
#include "store/rebuild.h"
#include "store/verify.h"

static bool write_anew(const new_file *file, db *from, const local_indexes *indexes, GError **error)
{
    g_autoptr(store) copy = new_file_fill(file, from, error);
    return copy && verify_primary_tables(copy->db, &(store_summary){0}, error) &&
           index_prepare(copy, indexes, true, error) && store_commit(copy, error) &&
           store_finish(copy, error);
}

/* SQLite cannot drop a table that has a damaged page, so all else is copied to a new file. The old
 * one is open for writing meanwhile, which keeps other writers from changing it. */
static bool replace_file(db_address address, const local_indexes *indexes, GError **error)
{
    const char *path = db_sqlite_path(address.url);
    g_autoptr(new_file) file = new_file_begin(path, path, error);
    g_autoptr(store) damaged =
        file ? store_open_unindexed(address, DB_NO_LIMIT, &(bool){false}, error) : NULL;
    return damaged && write_anew(file, damaged->db, indexes, error) &&
           new_file_finish(file, true, error);
}

/* Some failures of the check, such as a missing table of the index, or no room in TMPDIR, need not
 * stop a rebuild. But opening it to write would create a store whose name has been mistyped. */
bool store_repair_index(db_address address, const local_indexes *indexes, GError **error)
{
    store_summary found;
    g_autoptr(GError) fault = NULL;
    if (!store_verify(address, DB_NO_LIMIT, &found, &fault) && !found.has_only_index_damage &&
        fault->code != ERROR_PLAIN) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    return found.has_only_index_damage && db_sqlite_path(address.url)
               ? replace_file(address, indexes, error)
               : store_reindex(address, indexes, true, error);
}
