/* srugate backup: checks a store, and copies it to a file. */
#include "base/text/text.h"
#include "cli/command.h"
#include "store/maintenance.h"

#include <stdio.h>

static char *config_path;

static int run(char **arguments)
{
    const char *path = g_strv_length(arguments) == 2 ? command_file_path(arguments[1]) : NULL;
    if (!path)
        return command_misuse("give a STORE, such as sqlite:catalogue.db, and then a FILE's path");
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = NULL;
    db_address address = {0};
    int status = command_load_store_config(config_path, arguments[0], &settings, &address);
    if (status != STATUS_OK)
        return status;

    store_summary found;
    if (!store_back_up(address, path, &found, &error)) {
        g_prefix_error(&error, "%s: no backup was made: ", store_label(address.url));
        return command_fail(error);
    }
    printf("%s: %" G_GINT64_FORMAT " record%s\n", path, found.records,
           plural_ending(found.records));
    return STATUS_OK;
}

const command command_backup = {
    .name = "backup",
    .arguments = "STORE FILE",
    .summary = "Check a store, and copy all of it to a file",
    .details =
        "STORE is sqlite:PATH or postgresql://host/database. With a config file, it may be\n"
        "a source's name. FILE becomes an SQLite store. An earlier backup of the same store\n"
        "is replaced once the new one is complete, and any other file is left alone.",
    .options = (const GOptionEntry[]){CONFIG_OPTION(&config_path), {0}},
    .run = run,
};
