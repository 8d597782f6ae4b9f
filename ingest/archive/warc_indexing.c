#include "ingest/archive/warc_indexing.h"

#include "base/error.h"
#include "base/for_each.h"
#include "ingest/archive/cdxj.h"
#include "ingest/archive/warc_record.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_INDEX_NAME "." WARC_INDEX_NAME ".unfinished"
#define JOURNAL_ENDING "-journal"

typedef struct {
    warc_index *index;
    const warc_file *file;
    gint64 indexed;   /* what the index said before the scan */
    gint64 sound_end; /* where the last sound record ends */
    arena *arena;
    GArray *batch;
    warc_totals *totals;
} file_scan;

static bool save_cdxj(warc_folder *folder, warc_index *index, const char *name, GError **error)
{
    g_autoptr(cdxj) lines = cdxj_new(name, error);
    if (!lines)
        return false;
    for (gint64 offset = 0;;) {
        g_autoptr(arena) arena = arena_new();
        g_autoptr(GArray) batch =
            warc_index_find(index, WARC_FIND_IN_FILE, name, offset, arena, error);
        if (!batch)
            return false;
        if (batch->len == 0)
            return cdxj_save(lines, folder, error);
        FOR_EACH_IN (const warc_capture, each, (const warc_capture *)batch->data, batch->len) {
            if (!cdxj_add(lines, each, error))
                return false;
            offset = each->offset + 1;
        }
    }
}

bool warc_close_file(warc_folder *folder, warc_index *index, warc_file *file, GError **error)
{
    if (file->is_open && renameat(folder->handle, file->open_name, folder->handle, file->name) != 0)
        return warc_folder_fail(folder, "rename", file->open_name, error);
    file->is_open = false;
    bool is_saved = save_cdxj(folder, index, file->name, error);
    warc_folder_sync(folder);
    return is_saved;
}

static bool add_batch(file_scan *scan, gint64 indexed, GError **error)
{
    bool is_added = warc_index_add(scan->index, scan->file->name, scan->batch, indexed, error);
    g_array_set_size(scan->batch, 0);
    arena_free(scan->arena);
    scan->arena = arena_new();
    return is_added;
}

static bool on_record(void *context, const warc_record *record, GError **error)
{
    file_scan *scan = context;
    warc_capture capture = record->capture;
    scan->sound_end = capture.offset + capture.length;
    if (!capture.url)
        return true;
    capture = warc_capture_copy(scan->arena, &capture);
    g_array_append_val(scan->batch, capture);
    scan->totals->captures += capture.kind != WARC_NOARCHIVE;
    return scan->batch->len < WARC_INDEX_BATCH || add_batch(scan, scan->indexed, error);
}

static bool on_damage(void *context, gint64 start G_GNUC_UNUSED, gint64 end,
                      const char *fault G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    file_scan *scan = context;
    scan->totals->damaged += !scan->file->is_open || end < scan->file->size;
    return true;
}

/* What follows the indexed part of an open file was never flushed, so it is cut off at its first
 * fault. If the index does not know how much was flushed, only a damaged end is cut off. */
static bool scan_file(warc_folder *folder, warc_file *file, file_scan *scan, GError **error)
{
    bool ends_at_fault = file->is_open && scan->indexed != WARC_NOT_INDEXED;
    scan->sound_end = MAX(scan->indexed, 0);
    warc_scan steps = {.start = scan->sound_end,
                       .end = file->size,
                       .on_record = on_record,
                       .on_damage = ends_at_fault ? NULL : on_damage,
                       .context = scan};
    if (file->is_open && fsync(file->handle) != 0)
        return warc_folder_fail(folder, "write", file->open_name, error);
    if (!warc_scan_file(file->handle, &steps, error)) {
        g_prefix_error(error, "while indexing %s/%s: ", folder->path, file->name);
        return false;
    }
    if (file->is_open) {
        file->size = scan->sound_end;
        if (ftruncate(file->handle, file->size) != 0 || fsync(file->handle) != 0)
            return warc_folder_fail(folder, "write", file->open_name, error);
    }
    return add_batch(scan, file->size, error);
}

static bool index_file(warc_folder *folder, warc_index *index, warc_file *file, warc_totals *totals,
                       GError **error)
{
    file_scan scan = {.index = index, .file = file, .totals = totals};
    if (!warc_index_length(index, file->name, &scan.indexed, error))
        return false;
    /* A backup that was made during a crawl may have less of the file than its index has. */
    if (file->is_open && scan.indexed > file->size) {
        scan.indexed = WARC_NOT_INDEXED;
        if (!warc_index_forget(index, file->name, error))
            return false;
    }
    if (scan.indexed >= file->size)
        return true;
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(warc_capture));
    scan.batch = batch;
    scan.arena = arena_new();
    bool is_indexed = scan_file(folder, file, &scan, error);
    arena_free(scan.arena);
    return is_indexed;
}

static bool finish_file(warc_folder *folder, warc_index *index, const char *name,
                        warc_totals *totals, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(warc_file) file = warc_file_claim(folder, name, &refusal);
    if (!file)
        return refusal->code == ERROR_LOCKED || refusal->code == ERROR_GONE ||
               error_fail(error, "%s", refusal->message);
    if (!index_file(folder, index, file, totals, error))
        return false;
    if (file->is_open && file->size == 0)
        return warc_index_forget(index, name, error) &&
               (unlinkat(folder->handle, file->open_name, 0) == 0 ||
                warc_folder_fail(folder, "remove", file->open_name, error));
    totals->files++;
    return warc_close_file(folder, index, file, error);
}

static bool finish_files(warc_folder *folder, warc_index *index, warc_totals *totals,
                         GError **error)
{
    g_autoptr(GPtrArray) names = warc_folder_list(folder, false, error);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autoptr(arena) arena = arena_new();
        gint64 indexed;
        if (!warc_index_length(index, name, &indexed, error))
            return false;
        bool is_finished = warc_folder_has(folder, name) &&
                           warc_folder_has(folder, warc_cdxj_name(arena, name)) &&
                           indexed >= warc_folder_file_size(folder, name);
        if (!is_finished && !finish_file(folder, index, name, totals, error))
            return false;
    }
    return names;
}

bool warc_catch_up(warc_folder *folder, warc_index *index, GError **error)
{
    return finish_files(folder, index, &(warc_totals){0}, error);
}

static bool remove_lost_cdxj(warc_folder *folder, GError **error)
{
    g_autoptr(arena) arena = arena_new();
    g_autoptr(GPtrArray) names = warc_folder_list(folder, true, error);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = warc_cdxj_name(arena, names->pdata[i]);
        if (!warc_folder_has(folder, names->pdata[i]) && unlinkat(folder->handle, name, 0) != 0)
            return warc_folder_fail(folder, "remove", name, error);
    }
    return names;
}

static void remove_new_index(warc_folder *folder)
{
    unlinkat(folder->handle, NEW_INDEX_NAME JOURNAL_ENDING, 0);
    unlinkat(folder->handle, NEW_INDEX_NAME, 0);
}

static bool make_new_index(warc_folder *folder, warc_totals *totals, GError **error)
{
    g_autoptr(warc_index) index = warc_index_open_to_write(folder, NEW_INDEX_NAME, error);
    return index && finish_files(folder, index, totals, error);
}

/* If root runs the command, the user who crawls must still be able to write the index. */
static void keep_owner(warc_folder *folder)
{
    struct stat former;
    bool has_former = fstatat(folder->handle, WARC_INDEX_NAME, &former, 0) == 0;
    if ((has_former || fstat(folder->handle, &former) == 0) &&
        fchownat(folder->handle, NEW_INDEX_NAME, former.st_uid, former.st_gid,
                 AT_SYMLINK_NOFOLLOW) == 0 &&
        has_former)
        fchmodat(folder->handle, NEW_INDEX_NAME, former.st_mode & 0666, 0);
}

static bool replace_index(warc_folder *folder, GError **error)
{
    keep_owner(folder);
    /* Opening the former index applies and removes any journal that a killed writer has left. */
    g_autoptr(warc_index) former G_GNUC_UNUSED = warc_index_open(folder, NULL);
    unlinkat(folder->handle, WARC_INDEX_NAME JOURNAL_ENDING, 0);
    if (renameat(folder->handle, NEW_INDEX_NAME, folder->handle, WARC_INDEX_NAME) != 0)
        return warc_folder_fail(folder, "replace", WARC_INDEX_NAME, error);
    warc_folder_sync(folder);
    return true;
}

bool warc_reindex(const char *path, warc_totals *totals, GError **error)
{
    *totals = (warc_totals){0};
    g_autoptr(warc_folder) folder = warc_folder_open(path, error);
    if (!folder || !warc_folder_lock(folder, true, error))
        return false;
    remove_new_index(folder);
    bool is_done = make_new_index(folder, totals, error) && remove_lost_cdxj(folder, error) &&
                   replace_index(folder, error);
    remove_new_index(folder);
    return is_done;
}

bool warc_is_archive(const char *path)
{
    g_autoptr(warc_folder) folder = warc_folder_open(path, NULL);
    g_autoptr(GPtrArray) names = folder ? warc_folder_list(folder, true, NULL) : NULL;
    return names && (names->len > 0 || warc_folder_has(folder, WARC_INDEX_NAME));
}
