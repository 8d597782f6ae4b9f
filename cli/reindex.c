/* srugate reindex: upgrades a store, and makes its index or an archive's anew. */
#include "base/io/log.h"
#include "base/text/text.h"
#include "cli/command.h"
#include "ingest/archive/warc_indexing.h"
#include "store/maintenance.h"

#include <stdio.h>

static char *config_path;

static int reindex_archive(const char *folder)
{
    g_autoptr(GError) error = NULL;
    warc_totals totals;
    if (!command_check_archive(folder))
        return STATUS_FAILED;
    if (!warc_reindex(folder, &totals, &error))
        return command_fail(error);
    printf("%s: the indexes have been rebuilt, with %zu capture%s in %zu file%s\n", folder,
           totals.captures, plural_ending(totals.captures), totals.files,
           plural_ending(totals.files));
    if (totals.damaged > 0)
        log_line("damaged records were left out; `srugate verify %s` says where they are", folder);
    return STATUS_OK;
}

static int run(char **arguments)
{
    if (g_strv_length(arguments) != 1)
        return command_misuse(
            "give one STORE, such as sqlite:catalogue.db, or an archive's FOLDER");
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = NULL;
    db_address address = {0};
    int status = command_load_store_config(config_path, arguments[0], &settings, &address);
    if (status != STATUS_OK)
        return status;
    if (!config_source(settings, arguments[0]) && g_file_test(arguments[0], G_FILE_TEST_IS_DIR))
        return reindex_archive(arguments[0]);
    if (!store_repair_index(address, config_store_indexes(settings, address.url), &error)) {
        g_prefix_error(&error, "%s: ", store_label(address.url));
        return command_fail(error);
    }
    printf("%s: the index has been rebuilt\n", store_label(address.url));
    return STATUS_OK;
}

const command command_reindex = {
    .name = "reindex",
    .arguments = "STORE | FOLDER",
    .summary = "Upgrade a store, and make its index or an archive's anew",
    .details = "This mends a store whose index alone is damaged.\n"
               "With a config file, STORE may be a source's name, and gets the indexes that the\n"
               "config defines for it.\n"
               "FOLDER is an archive, whose indexes are made from its WARC files.",
    .options = (const GOptionEntry[]){CONFIG_OPTION(&config_path), {0}},
    .run = run,
};
