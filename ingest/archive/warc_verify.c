#include "ingest/archive/warc_verify.h"

#include "base/error.h"
#include "base/timestamp.h"
#include "db/db.h"
#include "ingest/archive/cdxj.h"
#include "ingest/archive/warc_record.h"

typedef struct {
    warc_folder *folder;
    warc_index *live; /* Both are NULL if the index cannot be used. */
    warc_index *snapshot;
    db *digests; /* of the sound responses and revisits */
    warc_fault_fn *report;
    void *context;
    warc_totals *totals;
} archive_check;

/* The records of a file and its rows in the index are gone through side by side. */
typedef struct {
    archive_check *archive;
    const char *name;
    bool is_indexed;
    bool is_damaged;
    cdxj *lines;
    arena *arena;
    GArray *rows;
    guint next_row;
    gint64 next_offset; /* where the next batch of rows begins */
} file_check;

static void file_check_clear(file_check *self)
{
    g_clear_pointer(&self->lines, cdxj_free);
    g_clear_pointer(&self->arena, arena_free);
    g_clear_pointer(&self->rows, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(file_check, file_check_clear)

static void report(const archive_check *self, warc_fault_kind kind, const char *file, gint64 offset,
                   const char *text)
{
    self->report(self->context, &(warc_fault){kind, file, offset, text});
}

static void report_capture(const archive_check *self, warc_fault_kind kind,
                           const warc_capture *capture, const char *preface)
{
    g_autoptr(arena) arena = arena_new();
    report(self, kind, capture->file, capture->offset,
           arena_printf(arena, "%s %s of %s", preface, capture->url,
                        timestamp_write(arena, capture->date, false)));
}

/* Sets `row` to the next if it begins before `end`, and otherwise to NULL. */
static bool take_row(file_check *self, gint64 end, const warc_capture **row, GError **error)
{
    *row = NULL;
    if (!self->is_indexed)
        return true;
    if (!self->rows || (self->rows->len > 0 && self->next_row == self->rows->len)) {
        g_clear_pointer(&self->rows, g_array_unref);
        g_clear_pointer(&self->arena, arena_free);
        self->arena = arena_new();
        self->next_row = 0;
        self->rows = warc_index_find(self->archive->snapshot, WARC_FIND_IN_FILE, self->name,
                                     self->next_offset, self->arena, error);
        if (!self->rows)
            return false;
    }
    if (self->rows->len > 0 &&
        g_array_index(self->rows, warc_capture, self->next_row).offset < end) {
        *row = &g_array_index(self->rows, warc_capture, self->next_row++);
        self->next_offset = (*row)->offset + 1;
    }
    return true;
}

/* Reports the rows before `end`, for which no sound record has been found. */
static bool report_rows(file_check *self, gint64 end, warc_fault_kind kind, GError **error)
{
    for (const warc_capture *row; take_row(self, end, &row, error);) {
        if (!row)
            return true;
        report_capture(self->archive, kind, row,
                       kind == WARC_FAULT_LOST ? "the copy of"
                                               : "no record begins where " WARC_INDEX_NAME " has");
    }
    return false;
}

static bool is_same(const warc_capture *a, const warc_capture *b)
{
    return a->length == b->length && a->date == b->date && a->kind == b->kind &&
           a->status == b->status && a->size == b->size && a->is_truncated == b->is_truncated &&
           g_str_equal(a->url, b->url) && g_str_equal(a->record_id, b->record_id) &&
           g_str_equal(a->media_type, b->media_type) && g_str_equal(a->sha256, b->sha256) &&
           g_str_equal(a->md5, b->md5);
}

static bool note_digest(db *digests, const warc_capture *capture, GError **error)
{
    if (capture->kind == WARC_NOARCHIVE)
        return true;
    if (capture->kind == WARC_RESPONSE)
        return db_insert(digests, "responses(sha256)", DB_VALUES(DB_TEXT(capture->sha256)), error);
    return db_insert(digests, "revisits(sha256, file, start, url, date)",
                     DB_VALUES(DB_TEXT(capture->sha256), DB_TEXT(capture->file),
                               DB_NUMBER(capture->offset), DB_TEXT(capture->url),
                               DB_NUMBER(capture->date)),
                     error);
}

static bool on_record(void *context, const warc_record *record, GError **error)
{
    file_check *self = context;
    warc_capture capture = record->capture;
    if (!capture.url)
        return report_rows(self, capture.offset + capture.length, WARC_FAULT_INDEX, error);
    capture.file = self->name;
    self->archive->totals->captures += capture.kind != WARC_NOARCHIVE;
    const warc_capture *row;
    if (!take_row(self, capture.offset + 1, &row, error))
        return false;
    if (self->is_indexed && !(row && is_same(row, &capture)))
        report_capture(self->archive, WARC_FAULT_INDEX, &capture,
                       row ? WARC_INDEX_NAME " is wrong about" : WARC_INDEX_NAME " lacks");
    return report_rows(self, capture.offset + capture.length, WARC_FAULT_INDEX, error) &&
           cdxj_add(self->lines, &capture, error) &&
           note_digest(self->archive->digests, &capture, error);
}

static bool on_damage(void *context, gint64 start, gint64 end, const char *fault, GError **error)
{
    file_check *self = context;
    self->is_damaged = true;
    self->archive->totals->damaged++;
    report(self->archive, WARC_FAULT_DAMAGED, self->name, start, fault);
    return report_rows(self, end, WARC_FAULT_LOST, error);
}

static bool check_cdxj(file_check *self, GError **error)
{
    warc_folder *folder = self->archive->folder;
    g_autoptr(arena) arena = arena_new();
    const char *name = warc_cdxj_name(arena, self->name);
    if (!warc_folder_has(folder, name)) {
        /* A writer keeps its lock until it has written this index. */
        g_autoptr(warc_file) file = warc_file_claim(folder, self->name, NULL);
        if (file && !warc_folder_has(folder, name))
            report(self->archive, WARC_FAULT_INDEX, name, 0, "the file is missing");
        return true;
    }
    gint64 offset;
    if (!cdxj_compare(self->lines, folder, &offset, error))
        return false;
    if (offset >= 0)
        report(self->archive, WARC_FAULT_INDEX, name, offset, "it does not match its WARC file");
    return true;
}

/* Of a file that is being written, only the part that had been flushed is checked. */
static bool check_records(archive_check *archive, const warc_file *file, gint64 indexed,
                          bool is_growing, GError **error)
{
    g_auto(file_check) self = {.archive = archive,
                               .name = file->name,
                               .is_indexed = indexed != WARC_NOT_INDEXED,
                               .lines = cdxj_new(file->name, error)};
    warc_scan scan = {.end = is_growing ? MIN(indexed, file->size) : file->size,
                      .on_record = on_record,
                      .on_damage = on_damage,
                      .context = &self};
    if (!self.lines || !warc_scan_file(file->handle, &scan, error))
        return false;
    if (file->size < indexed) {
        g_autofree char *text =
            g_strdup_printf("the file is cut short; it had %" G_GINT64_FORMAT " bytes", indexed);
        if (!on_damage(&self, file->size, G_MAXINT64, text, error))
            return false;
    }
    return report_rows(&self, G_MAXINT64, WARC_FAULT_INDEX, error) &&
           (is_growing || file->is_open || self.is_damaged || check_cdxj(&self, error));
}

static bool check_file(archive_check *self, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(warc_file) file = warc_file_open(self->folder, name, &cause);
    gint64 indexed = WARC_NOT_INDEXED, indexed_now = WARC_NOT_INDEXED;
    if (self->snapshot && (!warc_index_length(self->snapshot, name, &indexed, error) ||
                           !warc_index_length(self->live, name, &indexed_now, error)))
        return false;
    if (!file) {
        if (indexed != 0 || cause->code != ERROR_GONE)
            report(self, WARC_FAULT_MISSING, name, 0,
                   cause->code == ERROR_GONE ? "the file is missing" : cause->message);
        return true;
    }
    self->totals->files++;
    bool is_growing = self->snapshot && (file->is_open || indexed != indexed_now);
    if (self->snapshot && !is_growing && indexed == WARC_NOT_INDEXED)
        report(self, WARC_FAULT_INDEX, name, 0, WARC_INDEX_NAME " lacks this file");
    if (check_records(self, file, indexed, is_growing, error))
        return true;
    g_prefix_error(error, "while checking %s/%s: ", self->folder->path, name);
    return false;
}

static bool check_files(archive_check *self, GError **error)
{
    g_autoptr(arena) arena = arena_new();
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GPtrArray) present = warc_folder_list(self->folder, true, error);
    if (!present || (self->snapshot && !warc_index_files(self->snapshot, arena, known, error)))
        return false;
    for (guint p = 0, k = 0; p < present->len || k < known->len;) {
        int order = p == present->len ? 1
                    : k == known->len ? -1
                                      : strcmp(present->pdata[p], known->pdata[k]);
        if (!check_file(self, order <= 0 ? present->pdata[p] : known->pdata[k], error))
            return false;
        p += order <= 0;
        k += order >= 0;
    }
    return true;
}

static bool check_revisits(archive_check *self, GError **error)
{
    db *db = self->digests;
    db_start(db,
             "SELECT file, start, url, date FROM revisits"
             " WHERE sha256 NOT IN (SELECT sha256 FROM responses) ORDER BY rowid",
             NULL, 0);
    while (db_next(db)) {
        warc_capture revisit = {.file = db_text(db, 0),
                                .offset = db_number(db, 1),
                                .url = db_text(db, 2),
                                .date = db_number(db, 3)};
        report_capture(self, WARC_FAULT_NO_ORIGINAL, &revisit, "no sound record has the body of");
    }
    return db_finish(db, error);
}

bool warc_verify(const char *path, warc_fault_fn *report_fault, void *context, warc_totals *totals,
                 GError **error)
{
    *totals = (warc_totals){0};
    g_autoptr(warc_folder) folder = warc_folder_open(path, error);
    g_autoptr(db) digests =
        folder ? db_open(&(db_address){.url = "sqlite:", .access = DB_SCRATCH}, DB_NO_LIMIT, error)
               : NULL;
    if (!digests || !db_run(digests,
                            "BEGIN; CREATE TABLE responses(sha256 text);"
                            " CREATE TABLE revisits(sha256 text, file, start, url, date)",
                            error))
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(warc_index) live = warc_index_open(folder, &cause);
    g_autoptr(warc_index) snapshot = live ? warc_index_checked_copy(live, &cause) : NULL;
    archive_check self = {folder, live, snapshot, digests, report_fault, context, totals};
    if (cause && cause->code != ERROR_GONE && cause->code != ERROR_DAMAGED)
        return error_fail(error, "%s", cause->message);
    if (!check_files(&self, error) || !check_revisits(&self, error))
        return false;
    if (cause && (cause->code == ERROR_DAMAGED || totals->files > 0))
        report(&self, WARC_FAULT_INDEX, WARC_INDEX_NAME, 0,
               cause->code == ERROR_GONE ? "the file is missing or empty" : "the file is damaged");
    return true;
}
