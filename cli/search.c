/* srugate search: prints a merged list a page at a time, as a table, CSV, JSON or records. With
 * --batch, it hands over to search_batch.c. */
#include "base/io/log.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "cli/batch/runner.h"
#include "cli/command.h"
#include "cli/explain_record.h"
#include "cli/print_csv.h"
#include "cli/print_explain.h"
#include "cli/print_json.h"
#include "cli/print_table.h"
#include "cli/search_batch.h"
#include "gateway/config/config_file.h"
#include "gateway/config/file_sources.h"
#include "gateway/config/thesaurus_files.h"
#include "records/citation/openurl.h"
#include "records/formats/formats.h"
#include "records/formats/record_stream.h"

#include <errno.h>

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

typedef struct {
    const database_settings *database;
    link_resolver resolver;
    record_stream stream; /* It has no format if the output is a table, CSV or JSON. */
    csv_writer csv;
    bool is_of_works;
    GHashTable *merges; /* For this and the next, see print_explain.h. */
    GPtrArray *scores;
    size_t printed;
    bool has_skipped;
} list_printer;

static void print_records(list_printer *printer, const result_page *answer)
{
    if (printer->printed == 0)
        record_stream_begin(&printer->stream);
    for (guint i = 0; i < answer->hits->len; i++) {
        g_autoptr(GError) error = NULL;
        const hit *each = answer->hits->pdata[i];
        g_autoptr(record) found = each ? hit_record(each) : NULL;
        const char *link =
            found && printer->database->link_in_record
                ? openurl_of(found, NULL, each->holders->source->name, printer->resolver)
                : NULL;
        if (found && !record_stream_write(&printer->stream, found, link, &error)) {
            log_line("record %zu is skipped: %s", answer->start + i, error->message);
            printer->has_skipped = true;
        }
    }
}

/* The command fails if the list is incomplete and the format has no place to say so. */
static int end_records(const list_printer *printer, const result_page *last)
{
    g_autofree char *missing = result_page_shortfall(last);
    bool is_told = !missing || record_stream_note(&printer->stream, missing);
    record_stream_end(&printer->stream);
    return is_told && !printer->has_skipped ? STATUS_OK : STATUS_FAILED;
}

static bool is_table(void)
{
    return !format_name || text_is_one_of(format_name, "table");
}

static bool is_csv(void)
{
    return format_name && text_is_one_of(format_name, "csv");
}

/* Output that a program will read must have nothing added to it. */
static FILE *explanation_stream(void)
{
    return is_table() ? stdout : stderr;
}

static void print_hits(list_printer *printer, const result_page *answer)
{
    if (printer->stream.format)
        print_records(printer, answer);
    else if (is_table())
        print_table_hits(answer, printer->printed);
    else if (is_csv())
        print_csv_hits(&printer->csv, answer, printer->is_of_works, printer->resolver);
    else
        print_json_hits(answer, printer->printed, printer->resolver);
    printer->printed += answer->hits->len;
}

static int end_list(const list_printer *printer, const result_page *last)
{
    for (guint i = 0; i < last->reports->len; i++) {
        const source_report *report = last->reports->pdata[i];
        g_autofree char *shortfall = source_report_shortfall(report);
        if (shortfall)
            log_line("source \"%s\" is missing from the list, in whole or part: %s",
                     report->source->name, shortfall);
        g_autofree char *doubt = source_report_warning(report);
        if (doubt)
            log_line("source \"%s\": %s", report->source->name, doubt);
    }
    if (printer->stream.format)
        return end_records(printer, last);
    if (is_csv())
        return result_page_is_complete(last) ? STATUS_OK : STATUS_FAILED;
    if (is_table())
        print_table_end(last, printer->printed);
    else
        print_json_end(last);
    return STATUS_OK;
}

/* What has been printed is left without its end, so that no program takes it for whole. */
static int fail_list(const list_printer *printer, const result_page *answer)
{
    for (guint i = 0; i < answer->problems->len; i++)
        command_refuse(answer->problems->pdata[i]);
    if (printer->printed > 0)
        log_line("the list is incomplete: it breaks off after %zu records", printer->printed);
    return STATUS_FAILED;
}

static void print_suggestion(const char *query)
{
    g_autofree char *line = text_one_line(query);
    fprintf(explanation_stream(), "Did you mean: %s\n", line);
}

static int print_page(void *context, const result_page *answer, bool is_last)
{
    list_printer *printer = context;
    if (answer->problems->len == 0)
        print_hits(printer, answer);
    if (explain) {
        note_merges(answer, printer->merges);
        note_scores(answer, printer->scores);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_line("cannot write the output: %s", g_strerror(errno));
        clearerr(stdout);
        return STATUS_FAILED;
    }
    if (!is_last)
        return STATUS_OK;

    int status =
        answer->problems->len == 0 ? end_list(printer, answer) : fail_list(printer, answer);
    if (answer->correction.query)
        print_suggestion(answer->correction.query);
    if (explain)
        print_explain(answer, printer->merges, printer->scores, explanation_stream());
    return status;
}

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

static link_resolver resolver_of(config *settings, const database_settings *database)
{
    const char *own_url = arena_take(
        settings->arena, listen_address_url(&settings->listen, settings->access.certificate));
    return config_resolver(settings, database, settings->arena, own_url);
}

static record_stream output_stream(void)
{
    return (record_stream){stdout, format_name ? format_for_output(format_name) : NULL, false};
}

static csv_writer output_csv(char usual_separator)
{
    return (csv_writer){.file = stdout, .separator = *(separator ? separator : &usual_separator)};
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
    g_autoptr(GHashTable) merges =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) scores = g_ptr_array_new_with_free_func(g_free);
    list_printer printer = {.database = asked->database,
                            .resolver = resolver_of(settings, asked->database),
                            .stream = output_stream(),
                            .csv = output_csv(','),
                            .is_of_works = asked->group == GROUP_WORKS && !asked->work,
                            .merges = merges,
                            .scores = scores};
    asked->query = query;
    asked->correcting = CORRECTION_SUGGESTED;
    asked->with_editions = !printer.stream.format;
    int status = command_searcher_search(&running, asked, print_page, &printer);
    if (record_to_explain)
        explain_record(&running, asked, record_to_explain, explanation_stream());
    return status;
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
    const list_layout *layout = list_file_layout(list);
    batch_printer printer = {.form = output_stream().format ? BATCH_RECORDS
                                     : is_table()           ? BATCH_TABLE
                                     : is_csv()             ? BATCH_CSV
                                                            : BATCH_JSON,
                             .layout = layout,
                             .database = database,
                             .resolver = resolver_of(settings, database),
                             .csv = output_csv(layout->separator == ';' ? ';' : ','),
                             .stream = output_stream()};
    return search_batch(&running, list, &printer);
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
    if (format_name && !text_is_one_of(format_name, "table csv json") &&
        !format_for_output(format_name))
        return command_misuse("there is no format \"%s\"", format_name);
    if (separator && (!is_csv() || !text_is_one_of(separator, ", ;")))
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
