/* srugate backup: checks an SQLite store and copies it. */
#include "cli/command.h"
#include "store/store.h"

#include <stdio.h>

static int run(char **arguments)
{
    if (g_strv_length(arguments) != 2)
        return command_misuse("give a STORE, such as sqlite:catalogue.db, and a new FILE");
    g_autofree char *url = command_store_url(arguments[0]);
    if (!url)
        return STATUS_USAGE;
    if (!db_sqlite_path(url))
        return command_misuse("the STORE must be in SQLite; for PostgreSQL, use pg_dump");

    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_canonicalize_filename(arguments[1], NULL);
    store_summary found;
    if (!store_back_up(url, path, &found, &error)) {
        g_prefix_error(&error, "%s: no backup was made: ", store_label(url));
        return command_fail(error);
    }
    printf("%s: %" G_GINT64_FORMAT " record%s\n", arguments[1], found.records,
           found.records == 1 ? "" : "s");
    return STATUS_OK;
}

const command command_backup = {
    .name = "backup",
    .arguments = "STORE FILE",
    .summary = "Check an SQLite store, and copy all of it to a new file",
    .details = "The FILE is a store too, and has page checksums even if the STORE has none.",
    .options = (const GOptionEntry[]){{0}},
    .run = run,
};
