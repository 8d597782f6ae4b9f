#include "ingest/load.h"

#include "backends/registry.h"
#include "base/error.h"
#include "base/io/log.h"
#include "db/db.h"
#include "ingest/file_charset.h"
#include "ingest/progress.h"
#include "ingest/read_ahead.h"

enum { COLLISIONS_NAMED = 5 };

typedef struct {
    store_loading *store;
    const char *path;
    load_tally *tally;
    size_t size;
    progress bar;
    size_t repairs;
    size_t repaired_records;
    size_t first_repaired;
    size_t collisions;
    file_charset charset;
    GError *error;
} loader;

static void report(loader *self, const file_place *place, const char *what, const char *why)
{
    progress_hide(&self->bar);
    if (place->number == 0)
        log_line("%s:%zu: the XML between records is damaged: %s", self->path, place->line, why);
    else if (place->line)
        log_line("%s:%zu: record %zu %s: %s", self->path, place->line, place->number, what, why);
    else
        log_line("%s: record %zu, at byte %zu, %s: %s", self->path, place->number, place->offset,
                 what, why);
}

static bool take(void *context, const prepared_record *next)
{
    loader *self = context;
    const file_place *place = &next->place;
    record *record = next->entry.record;
    progress_show(&self->bar, MIN(place->offset, self->size), self->size, place->number);
    if (!record) {
        report(self, place, "is skipped", next->fault);
        self->tally->bad_records++;
        return true;
    }

    if (!file_charset_admits(&self->charset, record, place)) {
        self->tally->bad_records++;
        self->tally->lacks_charset = true;
        return true;
    }

    store_outcome outcome;
    if (!store_load(self->store, &next->entry, &outcome, &self->error))
        return false;
    self->tally->stored[outcome]++;
    self->repairs += record->repairs;
    if (record->repairs > 0 && self->repaired_records++ == 0)
        self->first_repaired = place->number;
    if (outcome == STORED_SEVERAL_TO_DELETE)
        report(self, place, "deletes nothing, since several records have its id",
               record_id(record));
    if (outcome == STORED_BESIDE && self->collisions++ < COLLISIONS_NAMED)
        report(self, place, "is kept beside another with the same id", record_id(record));
    return true;
}

static bool take_vocabulary(void *context, vocabulary *filled)
{
    loader *self = context;
    return vocabulary_flush(filled, self->store->db, &self->error);
}

static bool read_content(loader *self, const load_options *options, GError **error)
{
    g_autoptr(input_file) file =
        input_file_open(g_str_equal(self->path, "-") ? "/dev/stdin" : self->path, error);
    if (!file)
        return false;
    self->size = input_file_size(file);
    record_sink how = {
        .charset = options->charset, .syntax = options->syntax, .max_record = options->max_record};
    self->charset = (file_charset){.file = file, .how = how};
    if (read_ahead(file, how, &(prepared_sink){take, take_vocabulary, self}, error) &&
        input_file_check(file, error))
        return true;
    g_prefix_error(error, "%s: ", self->path);
    return false;
}

bool load_file(store_writer *store, const char *path, const load_options *options,
               load_tally *tally, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    g_auto(store_loading) loading = store_loading_new(store);
    loader self = {.store = &loading, .path = path, .tally = tally, .bar.label = name};
    g_autoptr(GError) fault = NULL;

    tally->bad_files += !read_content(&self, options, &fault);

    progress_hide(&self.bar);
    /* Part of a file must not pass for the whole. */
    if (!self.error && g_error_matches(fault, SRUGATE_ERROR, ERROR_CHANGED))
        self.error = g_steal_pointer(&fault);
    if (fault)
        log_line("%s", fault->message);
    file_charset_report(&self.charset, path);
    if (self.repairs > 0)
        log_line("%s: illegal characters or codes: %zu, in %zu records, the first of them record "
                 "%zu; they will be shown replaced",
                 path, self.repairs, self.repaired_records, self.first_repaired);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}

size_t load_tally_good(const load_tally *tally)
{
    size_t count = 0;
    for (store_outcome outcome = 0; outcome < STORED_DELETED; outcome++)
        count += tally->stored[outcome];
    return count;
}

static store_writer *load_temporary(config *config, source_settings *settings, GError **error)
{
    const char *url = arena_take(config->arena, db_temporary_url());
    g_autoptr(store_writer) store =
        store_writer_open((db_address){.url = url}, (db_limit){0}, error);
    load_tally tally = {0};
    load_options options = {settings->charset, settings->syntax.marc, settings->max_record};
    if (!store || !load_file(store, settings->url, &options, &tally, error) ||
        !store_writer_commit(store, error)) {
        if (!g_error_matches(*error, SRUGATE_ERROR, ERROR_CHANGED))
            g_prefix_error(error, "a file too large for memory needs \"srugate load\": ");
        return NULL;
    }
    if (tally.lacks_charset) {
        error_set(error, "the charset of %s is not known; " CHARSET_SETTING_ADVICE, settings->url);
        return NULL;
    }
    if (load_tally_good(&tally) == 0) {
        error_set(error, "no record could be read from %s", settings->url);
        return NULL;
    }
    if (!store_writer_settle(store, error))
        return NULL;
    settings->url = url;
    return g_steal_pointer(&store);
}

bool load_file_sources(config *config, GError **error)
{
    config->temporary_stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_writer_free);
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *settings = config->everything.sources->pdata[i];
        if (backend_for(settings))
            continue;
        store_writer *store = load_temporary(config, settings, error);
        if (!store) {
            g_prefix_error(error, "%s: ", settings->place);
            return false;
        }
        g_ptr_array_add(config->temporary_stores, store);
    }
    return true;
}
