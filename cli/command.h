/* What a command is, and the helpers that several commands use. */
#pragma once

#include "db/db.h"
#include "gateway/search/searcher.h"
#include "ingest/describe/document.h"

/* The last is for a batch that has run to its end, and has rows without a full answer. */
enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_ROWS_UNANSWERED };

typedef struct {
    const char *name;
    const char *arguments;
    const char *summary; /* It is NULL for a command that is hidden from users. */
    const char *details; /* Its help shows this after the options. */
    const GOptionEntry *options;
    /* Gets the arguments that are not options, and returns the exit status. */
    int (*run)(char **arguments);
} command;

extern const command command_serve, command_search, command_cql, command_check, command_probe,
    command_load, command_export, command_backup, command_restore, command_reindex, command_harvest,
    command_password, command_describe, command_extract, command_verify;

/* These write a message and return the exit status. */
int command_fail(const GError *error);
int command_misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
int command_refuse(const diag *problem);

/* Returns false, and writes a message, if anything could not be written to standard output. */
bool command_flush_output(void);

/* This option's value is taken as it was typed, whatever the locale. */
#define TEXT_OPTION(name, letter, variable, help, placeholder)                                     \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, placeholder                        \
    }
#define FLAG_OPTION(name, variable, help)                                                          \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL                                        \
    }
#define CONFIG_OPTION(variable) TEXT_OPTION("config", 'c', variable, "The config file", "FILE")

/* Gives the URL of a STORE argument, which may be a bare path, for the caller to free. If the
 * argument is no STORE, it logs that and gives NULL. */
char *command_store_url(const char *argument);

/* Works like command_store_url(), but the STORE may also be a source's name. The address lasts as
 * long as the config. */
bool command_find_store(const config *config, const char *argument, db_address *store);

/* Loads the config, whose path may be NULL, and calls command_find_store(). It returns an exit
 * status, and has written a message unless that is STATUS_OK. The caller unrefs any config. */
int command_load_store_config(const char *path, const char *argument, config **settings,
                              db_address *store);

/* Whether the folder holds an archive. If not, it logs that. */
bool command_check_archive(const char *folder);

/* Gives the path in the FILE of `backup` or `restore`, which may begin with "sqlite:"; or NULL if
 * it is some other address, or stands for a standard stream. */
const char *command_file_path(const char *argument);

document_limits command_document_limits(const config *config);

/* A searcher with a loop of its own, for a command that searches and then exits. */
typedef struct {
    loop *loop;
    searcher *searcher;
} command_searcher;

/* Opens the config's sources. file_sources_load() must have been called. */
bool command_searcher_start(command_searcher *running, const config *config, GError **error);
void command_searcher_stop(command_searcher *running);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(command_searcher, command_searcher_stop)

/* Runs the loop, and hands `take` one page after another until the request has its count, or until
 * the exit status that `take` returns is a failure. */
typedef int take_page_fn(void *context, const result_page *page, bool is_last);
int command_searcher_search(command_searcher *running, const search_request *request,
                            take_page_fn *take, void *context);
