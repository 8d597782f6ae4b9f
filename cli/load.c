/* srugate load: adds files of records to a store, makes it equal to them, or deletes by ids. */
#include "ingest/load.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "cli/command.h"
#include "ingest/id_list.h"
#include "ingest/replacement.h"
#include "records/marc/charset.h"
#include "store/loading.h"

#include <stdio.h>

static char *config_path;
static char *charset;
static char *syntax;
static char *id_field;
static char *kind_name;
static gboolean replaces;
static gboolean deletes;
static gboolean accepts_loss;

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
    printf("%s: %zu record%s loaded", path, good, plural_ending(good));
    for (size_t i = 0; i < G_N_ELEMENTS(notes) && good > stored[STORED_NEW]; i++)
        if (notes[i].count > 0)
            printf(", %zu %s", notes[i].count, notes[i].what);
    if (stored[STORED_DELETED] > 0)
        printf("; %zu deleted", stored[STORED_DELETED]);
    if (stored[STORED_NONE_TO_DELETE] > 0)
        printf("; %zu deletion%s matched nothing", stored[STORED_NONE_TO_DELETE],
               plural_ending(stored[STORED_NONE_TO_DELETE]));
    if (counts->bad_records > 0)
        printf("; %zu skipped", counts->bad_records);
    if (counts->bad_files > 0)
        printf("; %zu file%s not read", counts->bad_files, plural_ending(counts->bad_files));
    putchar('\n');
}

/* A field is a tag and perhaps subfield codes, such as 999c or AVAd. */
static bool names_column(const char *id)
{
    return id && !g_regex_match_simple("^(?:\\d[\\dXx]{2}|[A-Z][A-Z\\d]{2}(?![A-Z]))", id, 0, 0);
}

/* Returns the fields in which the store is to look for ids. A table's id column and Aleph's system
 * number are read into the 001, and a name such as SYS or DOI may mean either them or a tag. */
static char *fields_with_id(const char *id)
{
    if (names_column(id))
        return g_strdup("001");
    bool is_bare_word = id && g_ascii_isupper(*id) && strlen(id) == MARC_TAG_LENGTH;
    return is_bare_word ? g_strconcat(id, " 001", NULL) : g_strdup(id);
}

/* A field that no record has is more likely a typo than a choice. */
static bool check_id_field(const store_loader *loader, const load_counts *counts, GError **error)
{
    size_t without = store_loader_balance(loader).without_id_field;
    if ((without > 0 && without == load_counts_good(counts)) ||
        (names_column(id_field) && !counts->has_id_column))
        return error_fail(error,
                          "no record has an id in \"%s\"; --id takes a field such as 001 or 999c, "
                          "or a column's name",
                          id_field);
    if (without > 0)
        log_line(
            "records without an id in \"%s\": %zu; they are loaded as they would be without --id",
            id_field, without);
    return true;
}

static bool report_stray_holdings(store *store, GError **error)
{
    gint64 count;
    if (!store_count_stray_holdings(store, &count, error))
        return false;
    if (count > 0)
        log_line("holdings records whose book is not in the store: %" G_GINT64_FORMAT
                 "; each will be shown when a record with its 004 as the 001 is loaded",
                 count);
    return true;
}

static bool load_files(store *store, store_loader *loader, char **files,
                       const load_options *options, load_counts *counts, GError **error)
{
    for (; *files; files++)
        if (!load_file(store, loader, *files, options, counts, error))
            return false;
    return check_id_field(loader, counts, error) &&
           (!replaces || replacement_finish(loader, accepts_loss, counts, error)) &&
           (store_loader_balance(loader).after[KIND_HOLDINGS] == 0 ||
            report_stray_holdings(store, error));
}

static record_kind kind_named(const char *name)
{
    static const char *const names[RECORD_KINDS] = {"bibliographic", "authority", "holdings"};
    record_kind kind = 0;
    while (name && kind < RECORD_KINDS && !text_is_one_of(name, names[kind]))
        kind++;
    return kind;
}

/* Books and authority records are numbered separately, so a list is of one kind. */
static bool delete_listed(store *store, store_loader *loader, char **files, load_counts *counts,
                          GError **error)
{
    bool has_books;
    if (store_is_unused(store))
        return error_fail(error, "there is no such store, or it has never had a record");
    if (!store_has_kind(store, KIND_BIBLIOGRAPHIC, &has_books, error))
        return false;
    record_kind kind = kind_name || has_books ? kind_named(kind_name) : KIND_AUTHORITY;
    for (; *files; files++)
        if (!id_list_delete(loader, *files, kind, charset, counts, error))
            return false;
    return true;
}

static bool load_store(db_address address, const local_indexes *indexes, char **files,
                       const load_options *options, load_counts *counts, GError **error)
{
    g_autoptr(store) store = store_open(address, indexes, DB_NO_LIMIT, error);
    bool is_new = store && store_is_unused(store);
    g_autofree char *id_fields = fields_with_id(id_field);
    g_autoptr(store_loader) loader =
        store ? store_loader_new(store, (store_load_options){id_fields, id_field, replaces}, error)
              : NULL;
    bool is_read = loader && (deletes ? delete_listed(store, loader, files, counts, error)
                                      : load_files(store, loader, files, options, counts, error));
    if (is_new && (!is_read || store_is_unused(store))) {
        g_clear_pointer(&store, store_close);
        store_remove_if_blank(address.url);
    }
    if (is_read && (!store || store_commit(store, error)))
        return !store || store_finish(store, error);
    /* A commit that reports a failure may have taken effect. */
    g_prefix_error(error, is_read ? "the load is not complete; run it again when this is mended: "
                                  : "nothing was loaded: ");
    return false;
}

static const char *find_misuse(char **arguments)
{
    if (g_strv_length(arguments) < 2)
        return "give a STORE, such as sqlite:catalogue.db, and at least one FILE";
    if (replaces && deletes)
        return "give --replace or --delete, and not both";
    if (accepts_loss && !replaces)
        return "--accept-loss goes with --replace";
    if (kind_name && (!deletes || kind_named(kind_name) == RECORD_KINDS))
        return "--kind goes with --delete, and is bibliographic, authority or holdings";
    return NULL;
}

static int run(char **arguments)
{
    if (find_misuse(arguments))
        return command_misuse("%s", find_misuse(arguments));
    g_autoptr(GError) error = NULL;
    if (charset && !charset_check(charset, &error))
        return command_misuse("%s", error->message);
    const source_syntax *stated = syntax ? source_syntax_named(syntax) : &(source_syntax){0};
    if (!stated || (syntax && !stated->marc))
        return command_misuse("--syntax is marc21, unimarc, cnmarc or ccf");

    g_autoptr(config) settings = NULL;
    db_address address = {0};
    int status = command_load_store_config(config_path, arguments[0], &settings, &address);
    if (status != STATUS_OK)
        return status;

    load_counts counts = {0};
    load_options options = {g_intern_string(charset),       stated->marc,
                            settings->limits.record_size,   id_field,
                            settings->limits.unpacked_size, replaces && !accepts_loss};
    const char *path = store_label(address.url);
    if (!load_store(address, config_store_indexes(settings, address.url), arguments + 1, &options,
                    &counts, &error)) {
        log_line("%s: %s", path, error->message);
        return STATUS_FAILED;
    }
    print_counts(path, &counts);
    size_t faults = accepts_loss ? 0 : counts.bad_records + counts.bad_files;
    return faults + counts.stored[STORED_SEVERAL_TO_DELETE] > 0 ? STATUS_FAILED : STATUS_OK;
}

const command command_load = {
    .name = "load",
    .arguments = "STORE FILE...",
    .summary = "Add the records of files to a store",
    .details =
        "STORE is sqlite:PATH or postgresql://host/database, and is created if need be.\n"
        "With a config file, it may be a source's name. A FILE of - is standard input.\n"
        "A FILE is ISO 2709, XML, .mrk, Aleph sequential, MARC-in-JSON, RIS or CSV, or a gzip,\n"
        "zip or tar archive of those.\n"
        "A bad record is named and skipped, the others are loaded, and the exit status is 1.",
    .options =
        (const GOptionEntry[]){
            FLAG_OPTION("replace", &replaces, "Also delete the loaded records that the files lack"),
            FLAG_OPTION("accept-loss", &accepts_loss,
                        "Replace even if a file is empty, damaged or far shorter"),
            TEXT_OPTION("id", 0, &id_field,
                        "The field whose id says which record one replaces, such as 001 or 999c",
                        "FIELD"),
            FLAG_OPTION("delete", &deletes,
                        "Each FILE lists the ids of records to delete, one to a line"),
            TEXT_OPTION("kind", 0, &kind_name,
                        "Of the records to delete: bibliographic, authority or holdings", "NAME"),
            TEXT_OPTION("charset", 0, &charset,
                        "Of records that are neither UTF-8 nor MARC-8, except XML", "NAME"),
            TEXT_OPTION("syntax", 0, &syntax,
                        "Of MARC records, except XML: marc21, unimarc, cnmarc or ccf", "NAME"),
            TEXT_OPTION("config", 'c', &config_path, "A config file, for its limits and indexes",
                        "FILE"),
            {0},
        },
    .run = run,
};
