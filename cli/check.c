/* srugate check: reads a config as serve would and verifies its stores. With --live, it also
 * searches each source. */
#include "backends/sql/address.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/secret.h"
#include "base/text/text.h"
#include "cli/command.h"
#include "gateway/config/config_file.h"
#include "gateway/config/thesaurus_files.h"
#include "gateway/server/config_generation.h"
#include "ingest/describe/urn.h"
#include "store/maintenance.h"

#include <stdio.h>

/* Any catalogue can take this query, and most have a hit for it. */
#define DEFAULT_QUERY "history"

static char *config_path;
static gboolean live;

typedef struct {
    const source_settings *source;
    loop *loop;
    size_t *waiting;
    pending_search *pending;
    char *summary;
    bool is_ok;
} live_check;

static const char *query_for(const source_settings *source)
{
    return source->known_item ? source->known_item : DEFAULT_QUERY;
}

static void on_page(void *context, const result_page *page)
{
    live_check *self = context;
    const source_report *report = page->reports->pdata[0];
    g_autofree char *shortfall = source_report_shortfall(report);
    bool has_record = page->hits->len > 0 && page->hits->pdata[0];
    self->is_ok = report->state == SOURCE_OK &&
                  (has_record || (report->hits == 0 && !self->source->known_item));
    if (report->state != SOURCE_OK)
        self->summary = g_strdup_printf("%s: %s", source_report_state_name(report), shortfall);
    else
        self->summary =
            g_strdup_printf("%s, %zu hit%s for \"%s\" in %" G_GINT64_FORMAT " ms%s%s",
                            self->is_ok    ? "ok"
                            : report->hits ? "no record can be read"
                                           : "the known item is missing",
                            report->hits, plural_ending(report->hits), query_for(self->source),
                            report->spent, shortfall ? "; " : "", shortfall ? shortfall : "");
    self->pending = NULL;
    if (--*self->waiting == 0)
        loop_stop(self->loop);
}

static void begin(live_check *self, searcher *searcher)
{
    const config *settings = searcher_config(searcher);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(query_for(self->source), &settings->cql, &problem);
    search_request asked = {.database = config_database(settings, self->source->name),
                            .query = query,
                            .start = 1,
                            .count = 1,
                            .caller = ""};
    self->pending = query ? searcher_search(searcher, &asked, on_page, self, &problem) : NULL;
    self->summary = problem ? diag_message(problem) : NULL;
    *self->waiting += !problem;
}

static int try_sources(const command_searcher *running, const GPtrArray *sources)
{
    size_t waiting = 0;
    g_autofree live_check *checks = g_new(live_check, sources->len);
    for (guint i = 0; i < sources->len; i++) {
        checks[i] =
            (live_check){.source = sources->pdata[i], .loop = running->loop, .waiting = &waiting};
        begin(&checks[i], running->searcher);
    }
    if (waiting > 0)
        loop_run(running->loop);

    int status = STATUS_OK;
    for (guint i = 0; i < sources->len; i++) {
        live_check *each = &checks[i];
        if (each->pending)
            each->pending->cancel(each->pending);
        g_autofree char *line = text_one_line(each->summary ? each->summary : "interrupted");
        printf("%s: %s\n", each->source->name, line);
        status = each->is_ok ? status : STATUS_FAILED;
        g_free(each->summary);
    }
    return status;
}

/* A database that cannot be reached is not the store's fault. Opening its source will log that. */
static bool check_store(const source_settings *store, GString *report, bool *is_outdated)
{
    g_autoptr(GError) error = NULL;
    store_summary found;
    if (store_verify(sql_address_of(store), db_limit_in(store->timeout, NULL), &found, &error))
        g_string_append_printf(report,
                               "store %s: %" G_GINT64_FORMAT " record%s, no damage found%s\n",
                               store->name, found.records, plural_ending(found.records),
                               found.lacks_checksums ? " (its pages have no checksums)" : "");
    *is_outdated = found.is_outdated;
    if (found.is_outdated)
        g_string_append_printf(report,
                               "store %s: it has format %" G_GINT64_FORMAT
                               ", and will be upgraded when it is next served, searched or "
                               "written; back it up first\n",
                               store->name, found.format);
    if (!error || error->code == ERROR_UNREACHABLE ||
        (error->code == ERROR_GONE && source_harvests(store)))
        return true;
    secret_hide(&error->message, store->secrets, NULL);
    log_line("%s: %s: %s", store->where, store_label(store->url), error->message);
    return false;
}

/* Adds to `searchable` all sources but the stores that a search would upgrade. */
static bool check_stores(const config *settings, GString *report, GPtrArray *searchable)
{
    bool are_sound = true;
    for (guint i = 0; i < settings->everything.sources->len; i++) {
        source_settings *each = settings->everything.sources->pdata[i];
        bool is_outdated = false;
        if (source_is_store(each) && !db_is_temporary(each->url))
            are_sound &= check_store(each, report, &is_outdated);
        if (!is_outdated)
            g_ptr_array_add(searchable, each);
    }
    return are_sound;
}

static int run(char **arguments)
{
    if (!config_path || *arguments)
        return command_misuse("give the config file with -c, and nothing else");
    g_autoptr(GError) error = NULL;
    config *settings = config_load(config_path, &error);
    g_autoptr(config_generation) read = settings ? config_generation_read(settings, &error) : NULL;
    if (!read || !knowledge_base_check(read->site->knowledge_base, &error))
        return command_fail(error);
    g_autoptr(GString) stores = g_string_new(NULL);
    g_autoptr(GPtrArray) searchable = g_ptr_array_new();
    if (!check_stores(settings, stores, searchable))
        return STATUS_FAILED;
    if (live && searchable->len == settings->everything.sources->len)
        config_prepare_sources(settings);
    g_auto(command_searcher) running = {0};
    if (!urn_check_register(&settings->urn, &error) ||
        !command_searcher_start(&running, settings, &error))
        return command_fail(error);

    guint sources = settings->everything.sources->len;
    guint databases = settings->databases->len - sources;
    printf("%s is valid: %u source%s, %u database%s\n", config_path, sources,
           plural_ending(sources), databases, plural_ending(databases));
    fputs(stores->str, stdout);
    if (settings->linking.holdings)
        printf("holdings: %zu rows\n", knowledge_base_size(read->site->knowledge_base));
    if (config_has_directory(settings))
        printf("subject directory: %zu headings\n", thesaurus_count_listed(settings->thesaurus));
    thesaurus_files_check_sites(settings);
    return live ? try_sources(&running, searchable) : STATUS_OK;
}

const command command_check = {
    .name = "check",
    .arguments = "-c FILE",
    .summary = "Check a config file, and the databases and files that it names",
    .options =
        (const GOptionEntry[]){
            CONFIG_OPTION(&config_path),
            FLAG_OPTION("live", &live, "Also try a search at every source"),
            {0},
        },
    .run = run,
};
