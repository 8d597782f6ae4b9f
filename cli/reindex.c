/* srugate reindex: upgrades a store, and makes its index anew. */
#include "cli/command.h"
#include "store/store.h"

#include <stdio.h>

static char *config_path;

static int run(char **arguments)
{
    if (g_strv_length(arguments) != 1)
        return command_misuse("give one STORE, such as sqlite:catalogue.db");
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = NULL;
    db_address address = {0};
    int status = command_load_store_config(config_path, arguments[0], &settings, &address);
    if (status != STATUS_OK)
        return status;
    if (!store_repair_index(address, config_store_indexes(settings, address.url), &error)) {
        g_prefix_error(&error, "%s: ", store_label(address.url));
        return command_fail(error);
    }
    printf("%s: the index has been rebuilt\n", store_label(address.url));
    return STATUS_OK;
}

const command command_reindex = {
    .name = "reindex",
    .arguments = "STORE",
    .summary = "Upgrade a store, and make its index anew from its records",
    .details = "This mends a store whose index alone is damaged.\n"
               "With a config file, STORE may be a source's name, and gets the indexes that the\n"
               "config defines for it.",
    .options = (const GOptionEntry[]){CONFIG_OPTION(&config_path), {0}},
    .run = run,
};
