/* srugate load: adds files of records to a store. */
#include "ingest/load.h"
#include "base/io/log.h"
#include "cli/command.h"
#include "gateway/config/config_file.h"
#include "records/marc/charset.h"
#include "store/store.h"

#include <stdio.h>

static char *config_path;
static char *charset;
static char *syntax;

static void print_counts(const char *path, const load_counts *counts)
{
    const size_t *stored = counts->stored;
    const struct {
        size_t count;
        const char *what;
    } notes[] = {
        {stored[STORED_NEW] + stored[STORED_SAME_ID], "new"},
        {stored[STORED_SAME_ID], "of them with an id that another record has"},
        {stored[STORED_REPLACED], "replaced"},
        {stored[STORED_UNCHANGED], "already there"},
        {stored[STORED_OUTDATED], "already there in a later version"},
    };
    size_t good = load_counts_good(counts);
    printf("%s: %zu record%s loaded", path, good, good == 1 ? "" : "s");
    for (size_t i = 0; i < G_N_ELEMENTS(notes) && good > stored[STORED_NEW]; i++)
        if (notes[i].count > 0)
            printf(", %zu %s", notes[i].count, notes[i].what);
    if (stored[STORED_DELETED] > 0)
        printf("; %zu deleted", stored[STORED_DELETED]);
    if (stored[STORED_NONE_TO_DELETE] > 0)
        printf("; %zu deletion%s matched nothing", stored[STORED_NONE_TO_DELETE],
               stored[STORED_NONE_TO_DELETE] == 1 ? "" : "s");
    if (counts->bad_records > 0)
        printf("; %zu skipped", counts->bad_records);
    if (counts->bad_files > 0)
        printf("; %zu file%s not read", counts->bad_files, counts->bad_files == 1 ? "" : "s");
    putchar('\n');
}

static bool load_files(store *store, char **files, const load_options *options, load_counts *counts,
                       GError **error)
{
    for (; *files; files++)
        if (!load_file(store, *files, options, counts, error))
            return false;
    return true;
}

static bool load_store(const char *url, char **files, const load_options *options,
                       load_counts *counts, GError **error)
{
    g_autoptr(store) store = store_open((db_address){.url = url}, DB_NO_LIMIT, error);
    bool is_read = store && load_files(store, files, options, counts, error);
    if (is_read && store_is_unused(store)) {
        g_clear_pointer(&store, store_close);
        store_remove_if_blank(url);
        return true;
    }
    if (is_read && store_commit(store, error))
        return store_finish(store, error);
    /* A commit that reports a failure may have taken effect. */
    g_prefix_error(error, is_read ? "the load is not complete; run it again when this is mended: "
                                  : "nothing was loaded: ");
    return false;
}

static int run(char **arguments)
{
    if (g_strv_length(arguments) < 2)
        return command_misuse("give a STORE, such as sqlite:catalogue.db, and at least one FILE");
    g_autoptr(GError) error = NULL;
    if (charset && !charset_check(charset, &error))
        return command_misuse("%s", error->message);
    const source_syntax *stated = syntax ? source_syntax_named(syntax) : &(source_syntax){0};
    if (!stated || (syntax && !stated->marc))
        return command_misuse("--syntax is marc21, unimarc, cnmarc or ccf");
    g_autofree char *url = command_store_url(arguments[0]);
    if (!url)
        return STATUS_USAGE;
    g_autoptr(config) settings = config_load(config_path, &error);
    if (!settings)
        return command_fail(error);

    load_counts counts = {0};
    load_options options = {g_intern_string(charset), stated->marc, settings->limits.record_size};
    const char *path = store_label(url);
    if (!load_store(url, arguments + 1, &options, &counts, &error)) {
        log_line("%s: %s", path, error->message);
        return STATUS_FAILED;
    }
    print_counts(path, &counts);
    return counts.bad_records + counts.bad_files + counts.stored[STORED_SEVERAL_TO_DELETE] > 0
               ? STATUS_FAILED
               : STATUS_OK;
}

const command command_load = {
    .name = "load",
    .arguments = "STORE FILE...",
    .summary = "Add the records of ISO 2709 or XML files to a store",
    .details =
        "STORE is sqlite:PATH or postgresql://host/database, and is created if need be.\n"
        "A FILE of - is standard input.\n"
        "A bad record is named and skipped, the others are loaded, and the exit status is 1.",
    .options =
        (const GOptionEntry[]){
            TEXT_OPTION("charset", 0, &charset,
                        "Of ISO 2709 records that are neither UTF-8 nor MARC-8", "NAME"),
            TEXT_OPTION("syntax", 0, &syntax, "Of ISO 2709 records: marc21, unimarc, cnmarc or ccf",
                        "NAME"),
            TEXT_OPTION("config", 'c', &config_path, "A config file, for its limits", "FILE"),
            {0},
        },
    .run = run,
};
