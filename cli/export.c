/* srugate export: writes a store's records to standard output. */
#include "cli/command.h"
#include "records/formats/formats.h"
#include "store/maintenance.h"

static char *format_name;

static int run(char **arguments)
{
    if (g_strv_length(arguments) != 1)
        return command_misuse("give one STORE, such as sqlite:catalogue.db");
    record_stream stream = {stdout, format_name ? format_for_output(format_name) : &format_marcxml,
                            true};
    if (!stream.format)
        return command_misuse("there is no format \"%s\"", format_name);
    g_autofree char *url = command_store_url(arguments[0]);
    if (!url)
        return STATUS_USAGE;

    g_autoptr(GError) error = NULL;
    size_t skipped = 0;
    if (store_export(url, &stream, &skipped, &error))
        return skipped > 0 ? STATUS_FAILED : STATUS_OK;
    g_prefix_error(&error, "%s: ", store_label(url));
    return command_fail(error);
}

const command command_export = {
    .name = "export",
    .arguments = "STORE",
    .summary = "Write all records of a store to standard output",
    .details =
        "With --format marc, records that were loaded from ISO 2709 come back byte for byte.",
    .options =
        (const GOptionEntry[]){
            TEXT_OPTION("format", 'f', &format_name,
                        "marcxml (default), marc, dc, mods or marcxchange", "NAME"),
            {0},
        },
    .run = run,
};
