#include "ingest/archive/warc_reader.h"

#include "base/error.h"
#include "base/for_each.h"
#include "base/text/web_address.h"
#include "ingest/archive/warc_index.h"
#include "ingest/archive/warc_record.h"

enum { MD5_DIGITS = 32 };

struct warc_reader {
    warc_folder *folder; /* Both are NULL for an archive that is still empty. */
    warc_index *index;
};

static bool open_archive(warc_reader *self, const char *path, GError **error)
{
    self->folder = warc_folder_open(path, error);
    if (!self->folder)
        return false;
    g_autoptr(GError) cause = NULL;
    self->index = warc_index_open(self->folder, &cause);
    if (self->index)
        return true;
    g_autoptr(GPtrArray) names =
        cause->code == ERROR_GONE ? warc_folder_list(self->folder, false, NULL) : NULL;
    if (!names || names->len == 0) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    /* The first crawl may have begun just now. It makes the index before its first file. */
    self->index = warc_index_open(self->folder, NULL);
    return self->index ||
           error_fail_as(error, ERROR_DAMAGED,
                         "%s/" WARC_INDEX_NAME " is missing; `srugate reindex %s` makes it anew",
                         path, path);
}

warc_reader *warc_reader_open(const char *folder, GError **error)
{
    g_autoptr(warc_reader) self = g_new0(warc_reader, 1);
    g_autoptr(GError) cause = NULL;
    if (open_archive(self, folder, &cause) || cause->code == ERROR_GONE)
        return g_steal_pointer(&self);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

bool warc_reader_has_archive(const warc_reader *reader)
{
    return reader->index;
}

void warc_reader_free(warc_reader *reader)
{
    g_clear_pointer(&reader->index, warc_index_free);
    g_clear_pointer(&reader->folder, warc_folder_free);
    g_free(reader);
}

static GArray *find(warc_reader *self, warc_search search, const char *text, gint64 number,
                    arena *arena, GError **error)
{
    return self->index && text ? warc_index_find(self->index, search, text, number, arena, error)
                               : g_array_new(false, false, sizeof(warc_capture));
}

GArray *warc_reader_versions(warc_reader *reader, const char *url, arena *arena, GError **error)
{
    g_autofree char *address = web_address_resolve(NULL, url);
    GArray *all = find(reader, WARC_FIND_VERSIONS, address, 0, arena, error);
    if (all && warc_captures_are_closed(all))
        g_array_set_size(all, 0);
    for (guint i = all ? all->len : 0; i-- > 0;)
        if (g_array_index(all, warc_capture, i).kind == WARC_NOARCHIVE)
            g_array_remove_index(all, i);
    return all;
}

bool warc_capture_is_of_site(const warc_capture *capture, const char *site)
{
    g_autofree char *ending = warc_site_ending(site);
    return g_str_has_suffix(capture->file, ending);
}

size_t warc_count_files_of_others(const char *folder, const char *const *sites)
{
    g_autoptr(warc_folder) opened = warc_folder_open(folder, NULL);
    g_autoptr(GPtrArray) names = opened ? warc_folder_list(opened, false, NULL) : NULL;
    for (; names && *sites; sites++) {
        g_autofree char *ending = warc_site_ending(*sites);
        for (guint i = names->len; i-- > 0;)
            if (g_str_has_suffix(names->pdata[i], ending))
                g_ptr_array_remove_index_fast(names, i);
    }
    return names ? names->len : 0;
}

GArray *warc_reader_with_digest(warc_reader *reader, const char *digest, arena *arena,
                                GError **error)
{
    g_autofree char *lower = g_ascii_strdown(digest, -1);
    return find(reader, strlen(lower) == MD5_DIGITS ? WARC_FIND_BY_MD5 : WARC_FIND_BY_SHA256, lower,
                0, arena, error);
}

static warc_record *check_and_reopen(const warc_file *file, const warc_capture *capture,
                                     GError **error)
{
    g_autoptr(warc_record) record = warc_record_open(file->handle, capture->offset, error);
    if (!record || !warc_record_check(record, error))
        return NULL;
    if (g_strcmp0(record->capture.record_id, capture->record_id) == 0 &&
        g_strcmp0(record->capture.sha256, capture->sha256) == 0)
        return warc_record_open(file->handle, capture->offset, error);
    g_set_error(error, SRUGATE_ERROR, ERROR_DAMAGED, "it is not the record that the index names");
    return NULL;
}

/* Returns the capture's own record at the start of its body, once all of it has been checked. */
static warc_record *open_checked(warc_reader *self, const warc_capture *capture, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(warc_file) file = warc_file_open(self->folder, capture->file, &cause);
    warc_record *record = file ? check_and_reopen(file, capture, &cause) : NULL;
    if (file && !record)
        g_prefix_error(&cause, "%s/%s, offset %" G_GINT64_FORMAT ": ", self->folder->path,
                       capture->file, capture->offset);
    if (!record)
        g_set_error(error, SRUGATE_ERROR, cause->code == ERROR_PLAIN ? ERROR_PLAIN : ERROR_DAMAGED,
                    "%s; run `srugate verify %s`", cause->message, self->folder->path);
    return record;
}

/* Any sound response with the digest will do, so a body that was fetched again mends the revisits
 * of one that was lost. */
static warc_record *open_original(warc_reader *self, const warc_capture *revisit, GError **error)
{
    g_autoptr(arena) arena = arena_new();
    g_autoptr(GArray) all = find(self, WARC_FIND_ORIGINALS, revisit->sha256, 0, arena, error);
    if (all && all->len == 0)
        g_set_error(error, SRUGATE_ERROR, ERROR_DAMAGED,
                    "%s/%s, offset %" G_GINT64_FORMAT
                    ": the original of this revisit is missing; run `srugate verify %s`",
                    self->folder->path, revisit->file, revisit->offset, self->folder->path);
    warc_record *record = NULL;
    for (guint i = 0; all && i < all->len && !record; i++)
        record = open_checked(self, &g_array_index(all, warc_capture, i),
                              i + 1 == all->len ? error : NULL);
    return record;
}

/* Finds the record whose head a revisit is replayed with. For a 304 that is the last one in which
 * the site sent this body at this address. `found->url` is NULL if the original's must do. */
static bool find_head(warc_reader *self, const warc_capture *revisit, arena *arena,
                      warc_capture *found, GError **error)
{
    *found = *revisit;
    if (revisit->kind == WARC_SAME_PAYLOAD)
        return true;
    g_autoptr(GArray) last =
        find(self, WARC_FIND_LAST_SENT, revisit->url, revisit->date, arena, error);
    if (last && last->len > 0)
        *found = g_array_index(last, warc_capture, 0);
    if (found->kind == WARC_NOT_MODIFIED || !g_str_equal(found->sha256, revisit->sha256))
        found->url = NULL;
    return last;
}

static void take_head(warc_copy *copy, const warc_record *from)
{
    arena *arena = copy->body->arena;
    warc_header *headers = arena_array(arena, warc_header, from->http.count);
    for (size_t i = 0; i < from->http.count; i++)
        headers[i] = (warc_header){arena_strdup(arena, from->http.fields[i].name),
                                   arena_strdup(arena, from->http.fields[i].value)};
    copy->status = from->capture.status;
    copy->headers = headers;
    copy->header_count = from->http.count;
}

static bool take_revisit_head(warc_reader *self, const warc_capture *revisit, warc_copy *copy,
                              GError **error)
{
    warc_capture head;
    if (!find_head(self, revisit, copy->body->arena, &head, error))
        return false;
    if (!head.url || g_str_equal(head.record_id, copy->body->capture.record_id))
        return true;
    bool is_needed = revisit->kind == WARC_SAME_PAYLOAD;
    g_autoptr(warc_record) record = open_checked(self, &head, is_needed ? error : NULL);
    if (record)
        take_head(copy, record);
    return record || !is_needed;
}

warc_copy *warc_copy_open(warc_reader *reader, const warc_capture *capture, GError **error)
{
    bool is_revisit = capture->kind != WARC_RESPONSE;
    warc_record *body =
        is_revisit ? open_original(reader, capture, error) : open_checked(reader, capture, error);
    if (!body)
        return NULL;
    g_autoptr(warc_copy) self = g_new(warc_copy, 1);
    *self = (warc_copy){.status = capture->status,
                        .headers = body->http.fields,
                        .header_count = body->http.count,
                        .size = body->capture.size,
                        .body = body};
    return !is_revisit || take_revisit_head(reader, capture, self, error) ? g_steal_pointer(&self)
                                                                          : NULL;
}

void warc_copy_free(warc_copy *copy)
{
    warc_record_free(copy->body);
    g_free(copy);
}

const char *warc_copy_header(const warc_copy *copy, const char *name)
{
    warc_head head = {.fields = (warc_header *)copy->headers, .count = copy->header_count};
    return warc_head_find(&head, name);
}

gssize warc_copy_read(warc_copy *copy, void *buffer, size_t size, GError **error)
{
    return warc_record_read(copy->body, buffer, size, error);
}

GBytes *warc_copy_read_all(warc_copy *copy, GError **error)
{
    g_autofree char *bytes = g_malloc(copy->size + 1);
    gssize length = warc_copy_read(copy, bytes, copy->size, error);
    if (length < 0)
        return NULL;
    bytes[length] = '\0';
    return g_bytes_new_take(g_steal_pointer(&bytes), length);
}
