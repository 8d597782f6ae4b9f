/* srugate search: reads the options and opens the sources, for search_list.c or search_batch.c. */
#include "base/text/decode.h"
#include "base/text/text.h"
#include "cli/batch/runner.h"
#include "cli/command.h"
#include "cli/search_batch.h"
#include "cli/search_list.h"
#include "gateway/config/config_file.h"
#include "gateway/config/file_sources.h"
#include "gateway/config/thesaurus_files.h"

static char *config_path;
static char **source_names;
static char *format_name;
static char *group_name;
static char *work_name;
static gboolean explain;
static char *record_to_explain;
static char *batch_path;
static char *column_name;
static char *kind_name;
static char *charset;
static char *separator;

enum { DEFAULT_COUNT = 10 };
static gint64 start = 1;
static gint64 count = DEFAULT_COUNT;

static void add_once(GPtrArray *sources, void *source)
{
    if (!g_ptr_array_find(sources, source, NULL))
        g_ptr_array_add(sources, source);
}

/* Leaves the config with only the sources that were asked for, so that no other is opened. */
static const database_settings *select_sources(config *settings, GError **error)
{
    if (!source_names)
        return &settings->everything;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    const database_settings *named = NULL;
    for (char **name = source_names; *name; name++) {
        named = config_path ? config_database(settings, *name) : NULL;
        source_settings *added = named ? NULL : config_add_url(settings, *name, error);
        if (!named && !added) {
            if (config_path)
                g_prefix_error(error, "%s has no source or database of that name, and ",
                               config_path);
            return NULL;
        }
        for (guint i = 0; i < (named ? named->sources->len : 1); i++)
            add_once(chosen, named ? named->sources->pdata[i] : added);
    }
    g_ptr_array_unref(settings->everything.sources);
    settings->everything.sources = g_steal_pointer(&chosen);
    return named && !source_names[1] ? named : &settings->everything;
}

static search_output choose_output(config *settings, const database_settings *database,
                                   char usual_separator)
{
    return output_new(settings, database, format_name, *(separator ? separator : &usual_separator));
}

static bool open_sources(command_searcher *running, config *settings, GError **error)
{
    config_prepare_sources(settings);
    return file_sources_load(settings, error) && command_searcher_start(running, settings, error);
}

static int run_query(config *settings, search_request *asked, char **words)
{
    g_autofree char *text = g_strjoinv(" ", words);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &settings->cql, &problem);
    if (!query)
        return command_refuse(problem);

    g_autoptr(GError) error = NULL;
    g_auto(command_searcher) running = {0};
    if ((cql_asks_heading(query->root) && !thesaurus_files_load(settings, &error)) ||
        !open_sources(&running, settings, &error))
        return command_fail(error);
    asked->query = query;
    return search_list(&running, *asked, choose_output(settings, asked->database, ','),
                       record_to_explain);
}

static int run_batch(config *settings, const database_settings *database)
{
    g_autoptr(GError) error = NULL;
    list_options options = {batch_path, charset, column_name,
                            kind_name ? sought_kind_named(kind_name) : SOUGHT_ANY};
    g_autoptr(list_file) list = list_file_open(&options, &error);
    g_auto(command_searcher) running = {0};
    batch_adjust_config(settings);
    if (!list || !open_sources(&running, settings, &error))
        return command_fail(error);
    char usual_separator = list_file_layout(list)->separator == ';' ? ';' : ',';
    return search_batch(&running, list, choose_output(settings, database, usual_separator));
}

static int check_batch_options(char **words)
{
    if (!batch_path)
        return column_name || kind_name || charset
                   ? command_misuse("--column, --kind and --charset are for --batch")
                   : STATUS_OK;
    if (*words || group_name || work_name || explain || record_to_explain || start != 1 ||
        count != DEFAULT_COUNT)
        return command_misuse("--batch takes no QUERY, --start, --count, --group, --work, "
                              "--explain or --record");
    if (kind_name && !sought_kind_named(kind_name))
        return command_misuse("--kind is " SOUGHT_KIND_NAMES);
    if (charset && !charset_find(charset))
        return command_misuse("there is no charset \"%s\"", charset);
    return STATUS_OK;
}

static int check_options(char **words, search_request *asked)
{
    if (!*words && !batch_path)
        return command_misuse("give a QUERY, or --batch FILE");
    if (!config_path && !source_names)
        return command_misuse("give a config file or at least one -s SOURCE");
    if (output_form_named(format_name) == OUTPUT_UNKNOWN)
        return command_misuse("there is no format \"%s\"", format_name);
    if (separator &&
        (output_form_named(format_name) != OUTPUT_CSV || !text_is_one_of(separator, ", ;")))
        return command_misuse("--separator is a comma or a semicolon, for --format csv");
    if (start < 1 || count < 0)
        return command_misuse("--start counts from 1, and --count from 0");
    if (!search_request_read_group(asked, group_name))
        return command_misuse("--group is works or none");
    if (!search_request_read_work(asked, work_name))
        return command_misuse("--work takes the id that --group works gives in JSON");
    return check_batch_options(words);
}

static int run(char **words)
{
    search_request asked = {.start = start, .count = count, .caller = "", .explains = explain};
    int status = check_options(words, &asked);
    if (status != STATUS_OK)
        return status;
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = config_load(config_path, &error);
    asked.database = settings ? select_sources(settings, &error) : NULL;
    if (!asked.database)
        return command_fail(error);
    return batch_path ? run_batch(settings, asked.database) : run_query(settings, &asked, words);
}

const command command_search = {
    .name = "search",
    .arguments = "QUERY",
    .summary = "Search sources with a CQL query, and print the merged list",
    .details = "Examples:\n  srugate search -s books.mrc 'title = \"bila nemoc\" and date < 1950'\n"
               "  srugate search -c srugate.yaml --batch isbns.csv --format csv > held.csv",
    .options =
        (const GOptionEntry[]){
            CONFIG_OPTION(&config_path),
            {"source", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &source_names,
             "A source, or a name in the config; may be repeated", "SOURCE"},
            TEXT_OPTION("format", 'f', &format_name,
                        "table (default), dc, marcxml, marc, mods, marcxchange, csv or json",
                        "NAME"),
            TEXT_OPTION("group", 0, &group_name, "works for one row a work, or none (default)",
                        "HOW"),
            TEXT_OPTION("work", 0, &work_name, "List the editions of that work", "ID"),
            FLAG_OPTION("explain", &explain,
                        "Also show what each source was sent, and each hit's score"),
            TEXT_OPTION("record", 0, &record_to_explain,
                        "Also say why the record with that id is not a hit", "ID"),
            {"start", 0, 0, G_OPTION_ARG_INT64, &start, "The first position (default: 1)", "N"},
            {"count", 'n', 0, G_OPTION_ARG_INT64, &count, "How many records (default: 10)", "N"},
            TEXT_OPTION("batch", 0, &batch_path, "Look up each row of a list; - is standard input",
                        "FILE"),
            TEXT_OPTION("column", 0, &column_name, "The list's column, by name or number", "NAME"),
            TEXT_OPTION("kind", 0, &kind_name, "What that has: " SOUGHT_KIND_NAMES, "KIND"),
            TEXT_OPTION("charset", 0, &charset, "The list's charset, if it is not UTF-8", "NAME"),
            TEXT_OPTION("separator", 0, &separator,
                        "A comma or a semicolon, for the CSV that is written", "SIGN"),
            {0},
        },
    .run = run,
};
