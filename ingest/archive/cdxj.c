#include "ingest/archive/cdxj.h"

#include "db/db.h"
#include "ingest/archive/surt.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

struct cdxj {
    arena *arena;
    const char *warc_name;
    const char *name;
    db *lines;
};

cdxj *cdxj_new(const char *warc_name, GError **error)
{
    g_autoptr(cdxj) self = g_new(cdxj, 1);
    self->arena = arena_new();
    self->warc_name = arena_strdup(self->arena, warc_name);
    self->name = warc_cdxj_name(self->arena, warc_name);
    self->lines =
        db_open(&(db_address){.url = "sqlite:", .access = DB_SCRATCH}, DB_NO_LIMIT, error);
    return self->lines && db_run(self->lines, "BEGIN; CREATE TABLE lines(line text)", error)
               ? g_steal_pointer(&self)
               : NULL;
}

void cdxj_free(cdxj *index)
{
    if (index->lines)
        db_close(index->lines);
    arena_free(index->arena);
    g_free(index);
}

/* The fields are those that pywb's own indexer writes. A revisit without a block has no status. */
static const char *write_line(arena *arena, const char *warc_name, const warc_capture *capture)
{
    const char *type = capture->kind == WARC_RESPONSE ? capture->media_type : "warc/revisit";
    const char *status = arena_printf(arena, "%d", capture->status);
    json_auto_t *fields = json_pack(
        "{ss ss* ss* ss ss ss ss}", "url", capture->url, "mime", *type ? type : NULL, "status",
        capture->kind == WARC_NOT_MODIFIED ? NULL : status, "digest", capture->sha256, "length",
        arena_printf(arena, "%" G_GINT64_FORMAT, capture->length), "offset",
        arena_printf(arena, "%" G_GINT64_FORMAT, capture->offset), "filename", warc_name);
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(capture->date);
    return arena_printf(arena, "%s %s %s\n", surt_key(arena, capture->url),
                        arena_take(arena, g_date_time_format(date, "%Y%m%d%H%M%S")),
                        arena_take(arena, json_dumps(fields, 0)));
}

bool cdxj_add(cdxj *index, const warc_capture *capture, GError **error)
{
    if (capture->kind == WARC_NOARCHIVE)
        return true;
    g_autoptr(arena) arena = arena_new();
    const char *line = write_line(arena, index->warc_name, capture);
    return db_insert(index->lines, "lines(line)", DB_VALUES(DB_TEXT(line)), error);
}

static void start_lines(cdxj *self)
{
    db_start(self->lines, "SELECT line FROM lines ORDER BY line", NULL, 0);
}

static FILE *open_in(const warc_folder *folder, const char *name, const char *mode)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return fopen(path, mode);
}

static bool write_lines(cdxj *self, warc_folder *folder, const char *name, GError **error)
{
    g_autoptr(FILE) out = open_in(folder, name, "we");
    if (!out)
        return warc_folder_fail(folder, "create", self->name, error);
    start_lines(self);
    bool is_written = true;
    while (is_written && db_next(self->lines))
        is_written = fputs(db_text(self->lines, 0), out) >= 0;
    is_written = (is_written && fflush(out) == 0 && fsync(fileno(out)) == 0) ||
                 warc_folder_fail(folder, "write", self->name, error);
    return db_finish(self->lines, is_written ? error : NULL) && is_written;
}

bool cdxj_save(cdxj *index, warc_folder *folder, GError **error)
{
    const char *hidden = arena_printf(index->arena, ".%s.unfinished", index->name);
    if (write_lines(index, folder, hidden, error) &&
        (renameat(folder->handle, hidden, folder->handle, index->name) == 0 ||
         warc_folder_fail(folder, "create", index->name, error)))
        return true;
    unlinkat(folder->handle, hidden, 0);
    return false;
}

static bool continues_with(FILE *in, const char *line)
{
    size_t length = strlen(line);
    g_autofree char *found = g_malloc(length);
    return fread(found, 1, length, in) == length && memcmp(found, line, length) == 0;
}

bool cdxj_compare(cdxj *index, warc_folder *folder, gint64 *offset, GError **error)
{
    g_autoptr(FILE) in = open_in(folder, index->name, "re");
    if (!in)
        return warc_folder_fail(folder, "open", index->name, error);
    start_lines(index);
    bool is_same = true;
    *offset = 0;
    while (is_same && db_next(index->lines)) {
        const char *line = db_text(index->lines, 0);
        is_same = continues_with(in, line);
        *offset += is_same ? (gint64)strlen(line) : 0;
    }
    if (is_same && getc(in) == EOF)
        *offset = -1;
    return db_finish(index->lines, error) &&
           (!ferror(in) || warc_folder_fail(folder, "read", index->name, error));
}
