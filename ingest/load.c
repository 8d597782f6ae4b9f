#include "ingest/load.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/io/progress.h"
#include "ingest/file_charset.h"
#include "ingest/read_ahead.h"

enum { COLLISIONS_NAMED = 5 };

typedef struct {
    store *store;
    store_loader *loader;
    const char *path;
    load_counts *counts;
    size_t size;
    progress bar;
    size_t repairs;
    size_t repaired_records;
    file_position first_repaired;
    size_t collisions; /* Records that were kept beside another with the same id. */
    file_charset charset;
    GArray *notes;
    GError *error; /* A failure that ends the whole load. */
} file_loader;

static void report(file_loader *self, const file_position *position, const char *what,
                   const char *why)
{
    progress_hide(&self->bar);
    g_autofree char *place = file_position_describe(position, self->path);
    if (position->number == 0)
        log_line("%s: %s", place, why);
    else
        log_line("%s%s %s: %s", place, position->line ? "" : ",", what, why);
}

static void report_notes(const file_loader *self)
{
    for (guint i = 0; i < self->notes->len; i++) {
        const file_note *note = &g_array_index(self->notes, file_note, i);
        g_autofree char *place = file_position_describe(&note->position, self->path);
        log_line("%s: %s", place, note->text);
    }
}

static bool load_record(file_loader *self, const prepared_record *next)
{
    const file_position *position = &next->position;
    record *record = next->record;

    if (!record) {
        report(self, position, "is skipped", next->fault);
        self->counts->bad_records++;
        return true;
    }

    if (!file_charset_admits(&self->charset, record, position)) {
        self->counts->bad_records++;
        self->counts->lacks_charset = true;
        return true;
    }

    store_outcome outcome;
    if (!store_load(self->loader, next->indexed, &outcome, &self->error))
        return false;
    self->counts->stored[outcome]++;
    self->repairs += record->repairs;
    if (record->repairs > 0 && self->repaired_records++ == 0)
        self->first_repaired = *position;
    if (outcome == STORED_SEVERAL_TO_DELETE)
        report(self, position, "deletes nothing, since several records have its id",
               record_id(record));
    if (outcome == STORED_SAME_ID && self->collisions++ < COLLISIONS_NAMED)
        report(self, position, "is kept beside another with the same id", record_id(record));
    return true;
}

/* The record's row may have been given to another record since the load began. */
static bool load_unread(file_loader *self, const prepared_record *next)
{
    bool is_unchanged;
    if (!store_load_unread(self->loader, &next->unread, next->digest, &is_unchanged, &self->error))
        return false;
    self->counts->stored[STORED_UNCHANGED] += is_unchanged;
    if (is_unchanged)
        return true;
    g_autoptr(GError) fault = NULL;
    g_autoptr(record) found = record_read(&next->unread, &fault);
    return load_record(
        self,
        &(prepared_record){
            .position = next->position,
            .record = found,
            .indexed = found ? store_index_record(store_own_indexer(self->store), found) : NULL,
            .fault = found ? NULL : fault->message});
}

static bool take_record(void *context, const prepared_record *next)
{
    file_loader *self = context;
    progress_show(&self->bar, MIN(next->position.progress, self->size), self->size,
                  next->position.number);
    return next->unread.bytes ? load_unread(self, next) : load_record(self, next);
}

static bool take_vocabulary(void *context, store_indexer *indexer)
{
    file_loader *self = context;
    return store_save_vocabulary(self->store, indexer, &self->error);
}

static bool read_content(file_loader *self, const load_options *options, GError **error)
{
    g_autoptr(input_file) file =
        input_file_open(g_str_equal(self->path, "-") ? "/dev/stdin" : self->path, error);
    if (!file)
        return false;
    self->size = input_file_size(file);
    record_sink how = {.charset = options->charset,
                       .syntax = options->syntax,
                       .id_field = options->id_field ? options->id_field
                                                     : store_loader_id_option(self->loader),
                       .id_field_is_optional = !options->id_field,
                       .has_id_column = &self->counts->has_id_column,
                       .max_record = options->max_record,
                       .max_unpacked = options->max_unpacked,
                       .must_be_whole = options->must_be_whole,
                       .notes = self->notes};
    self->charset = (file_charset){.file = file, .how = how};
    if (read_ahead(self->store, self->loader, file, how,
                   &(prepared_sink){take_record, take_vocabulary, self}, error) &&
        input_file_check(file, error))
        return true;
    g_prefix_error(error, "%s: ", self->path);
    return false;
}

bool load_file(store *store, store_loader *loader, const char *path, const load_options *options,
               load_counts *counts, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    file_loader self = {
        .store = store, .loader = loader, .path = path, .counts = counts, .bar.label = name};
    G_GNUC_UNUSED g_autoptr(GArray) notes = self.notes = file_notes_new();
    g_autoptr(GError) fault = NULL;

    store_begin_file(loader);
    counts->bad_files += !read_content(&self, options, &fault);
    counts->empty_files += g_error_matches(fault, SRUGATE_ERROR, ERROR_EMPTY);

    progress_hide(&self.bar);
    /* If the file has changed during the load, what was read must not be committed as all of it. */
    if (!self.error && g_error_matches(fault, SRUGATE_ERROR, ERROR_CHANGED))
        self.error = g_steal_pointer(&fault);
    report_notes(&self);
    if (fault)
        log_line("%s", fault->message);
    file_charset_report(&self.charset, path);
    const char *member = self.first_repaired.member;
    if (self.repairs > 0)
        log_line("%s: illegal characters or codes: %zu, in %zu records, the first of them record "
                 "%zu%s%s; they will be shown replaced",
                 path, self.repairs, self.repaired_records, self.first_repaired.number,
                 member ? " of " : "", member ? member : "");
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}

size_t load_counts_good(const load_counts *counts)
{
    size_t count = 0;
    for (store_outcome outcome = 0; outcome < STORED_DELETED; outcome++)
        count += counts->stored[outcome];
    return count;
}

store *load_into_memory(source_settings *settings, arena *arena, GError **error)
{
    const char *url = arena_take(arena, db_temporary_url());
    g_autoptr(store) store =
        store_open((db_address){.url = url}, settings->local_indexes, DB_NO_LIMIT, error);
    g_autoptr(store_loader) loader =
        store ? store_loader_new(store, (store_load_options){0}, error) : NULL;
    load_counts counts = {0};
    load_options options = {settings->charset, settings->syntax.marc, settings->max_record,
                            .max_unpacked = settings->max_unpacked};
    if (!loader || !load_file(store, loader, settings->url, &options, &counts, error) ||
        !store_commit(store, error)) {
        if (!g_error_matches(*error, SRUGATE_ERROR, ERROR_CHANGED))
            g_prefix_error(error, "a file too large for memory needs \"srugate load\": ");
        return NULL;
    }
    if (counts.lacks_charset) {
        error_set(error, "the charset of %s is not known; " CHARSET_SETTING_ADVICE, settings->url);
        return NULL;
    }
    if (load_counts_good(&counts) == 0) {
        error_set(error, "no record could be read from %s", settings->url);
        return NULL;
    }
    if (!store_finish(store, error))
        return NULL;
    settings->url = url;
    return g_steal_pointer(&store);
}
