/* srugate restore: gives a store the content of a backup. */
#include "base/text/text.h"
#include "cli/command.h"
#include "store/maintenance.h"

#include <stdio.h>

static char *config_path;
static gboolean accepts_loss;

static void print_counts(const char *label, const store_restore_counts *counts)
{
    printf("%s: %" G_GINT64_FORMAT " record%s restored", label, counts->records,
           plural_ending(counts->records));
    if (counts->put_back > 0)
        printf(", %" G_GINT64_FORMAT " of them missing or different before", counts->put_back);
    if (counts->withdrawn > 0)
        printf("; %" G_GINT64_FORMAT " deleted that the backup does not have", counts->withdrawn);
    putchar('\n');
}

static int run(char **arguments)
{
    const char *path = g_strv_length(arguments) == 2 ? command_file_path(arguments[0]) : NULL;
    if (!path)
        return command_misuse("give a FILE's path, and then a STORE, such as sqlite:catalogue.db");
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = NULL;
    db_address address = {0};
    int status = command_load_store_config(config_path, arguments[1], &settings, &address);
    if (status != STATUS_OK)
        return status;

    store_restore_options options = {config_store_indexes(settings, address.url), accepts_loss};
    store_restore_counts counts;
    if (!store_restore(path, address, options, &counts, &error))
        return command_fail(error);
    print_counts(store_label(address.url), &counts);
    return STATUS_OK;
}

const command command_restore = {
    .name = "restore",
    .arguments = "FILE STORE",
    .summary = "Check a backup, and give its content to a store",
    .details = "STORE is sqlite:PATH or postgresql://host/database, and is created if need be.\n"
               "With a config file, it may be a source's name. The store's changes since the\n"
               "backup are undone, and its harvesters are told of that.",
    .options =
        (const GOptionEntry[]){
            FLAG_OPTION("accept-loss", &accepts_loss,
                        "Go on even if FILE seems to be no backup of that store"),
            CONFIG_OPTION(&config_path),
            {0},
        },
    .run = run,
};
