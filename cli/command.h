/* What the commands share. */
#pragma once

#include "db/db.h"
#include "gateway/search/searcher.h"
#include "ingest/describe/document.h"

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE };

typedef struct {
    const char *name;
    const char *arguments;
    const char *summary; /* NULL for one that is not for users */
    const char *details; /* after the options in its help */
    const GOptionEntry *options;
    /* Gets the arguments that are not options, and returns the exit status. */
    int (*run)(char **arguments);
} command;

extern const command command_serve, command_search, command_cql, command_check, command_probe,
    command_load, command_export, command_backup, command_harvest, command_password,
    command_describe, command_extract, command_verify;

/* These write a message and return the exit status. */
int command_fail(const GError *error);
int command_misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
int command_refuse(const diag *problem);

/* A value that is taken as it was typed, whatever the locale. */
#define TEXT_OPTION(name, letter, variable, help, placeholder)                                     \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, placeholder                        \
    }
#define FLAG_OPTION(name, variable, help)                                                          \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL                                        \
    }
#define CONFIG_OPTION(variable) TEXT_OPTION("config", 'c', variable, "The config file", "FILE")

/* The address of a STORE, for which a bare path will do. The caller frees it. NULL, after a
 * message, if it is none. */
char *command_store_url(const char *argument);

/* The same for a STORE that may also be the name of one in the config, which then has its texts. */
bool command_find_store(const config *config, const char *argument, db_address *store);

document_limits command_document_limits(const config *config);

/* A config's sources, opened on a loop. */
typedef struct {

    loop *loop;
    searcher *searcher;
} engine;

/* Its files have been loaded: see file_sources_load(). */
bool engine_start(engine *engine, const config *config, GError **error);
void engine_stop(engine *engine);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(engine, engine_stop)

/* Runs the loop, and hands `take` one page after another until the request has its count, or until
 * the exit status that `take` returns is a failure. */
typedef int page_taker(void *context, const result_page *page, bool is_last);
int engine_search(engine *engine, const search_request *request, page_taker *take, void *context);
