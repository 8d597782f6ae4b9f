#include "cli/command.h"

#include "base/io/log.h"
#include "gateway/config/config_file.h"
#include "gateway/search/page_series.h"
#include "ingest/archive/warc_indexing.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int command_fail(const GError *error)
{
    log_line("%s", error->message);
    return STATUS_FAILED;
}

int command_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_line("%s: %s (see \"%s --help\")", g_get_prgname(), message, g_get_prgname());
    return STATUS_USAGE;
}

int command_refuse(const diag *problem)
{
    g_autofree char *message = diag_message(problem);
    log_line("%s (info:srw/diagnostic/1/%d)", message, problem->code);
    return STATUS_FAILED;
}

bool command_flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    log_line("cannot write the output: %s", g_strerror(errno));
    clearerr(stdout);
    return false;
}

char *command_store_url(const char *argument)
{
    const char *path = db_sqlite_path(argument) ? db_sqlite_path(argument) : argument;
    if (db_kind_of(argument) == DB_POSTGRES)
        return g_strdup(argument);
    if (*path && !g_uri_peek_scheme(path))
        return g_strconcat("sqlite:", path, NULL);
    command_misuse("a STORE is sqlite:PATH or postgresql://host/database");
    return NULL;
}

bool command_find_store(const config *config, const char *argument, db_address *store)
{
    const source_settings *named = config_source(config, argument);
    if (named && !source_is_store(named)) {
        command_misuse("the source \"%s\" is not a store", argument);
        return false;
    }
    *store = named
                 ? (db_address){.url = named->url, .user = named->user, .password = named->password}
                 : (db_address){.url = arena_take(config->arena, command_store_url(argument))};
    return store->url;
}

int command_load_store_config(const char *path, const char *argument, config **settings,
                              db_address *store)
{
    g_autoptr(GError) error = NULL;
    *settings = config_load(path, &error);
    if (!*settings)
        return command_fail(error);
    return command_find_store(*settings, argument, store) ? STATUS_OK : STATUS_USAGE;
}

bool command_check_archive(const char *folder)
{
    if (warc_is_archive(folder))
        return true;
    log_line("%s is a folder, and srugate cannot find the files of an archive in it", folder);
    return false;
}

const char *command_file_path(const char *argument)
{
    const char *path = db_sqlite_path(argument) ? db_sqlite_path(argument) : argument;
    return *path && !g_str_equal(path, "-") && !strstr(path, "://") ? path : NULL;
}

document_limits command_document_limits(const config *config)
{
    return (document_limits){config->limits.document_size, config->limits.document_time};
}

bool command_searcher_start(command_searcher *running, const config *config, GError **error)
{
    running->loop = loop_new();
    running->searcher = searcher_open(config, running->loop, error);
    return running->searcher;
}

void command_searcher_stop(command_searcher *running)
{
    g_clear_pointer(&running->searcher, searcher_close);
    g_clear_pointer(&running->loop, loop_free);
}

typedef struct {
    loop *loop;
    page_series *pages;
    take_page_fn *take;
    void *context;
    int status;
} paged_search;

static void on_page(void *context, const result_page *page)
{
    paged_search *self = context;
    bool is_last = !page_series_has_more(self->pages);
    int status = self->take(self->context, page, is_last);
    if (is_last || status != STATUS_OK) {
        self->status = status;
        loop_stop(self->loop);
    } else {
        page_series_continue(self->pages);
    }
}

int command_searcher_search(command_searcher *running, const search_request *request,
                            take_page_fn *take, void *context)
{
    g_autoptr(diag) problem = NULL;
    paged_search self = {running->loop, NULL, take, context, STATUS_FAILED};
    self.pages = page_series_begin(running->searcher, request, on_page, &self, &problem);
    if (problem)
        return command_refuse(problem);
    loop_run(running->loop);
    page_series_free(self.pages);
    return self.status;
}
