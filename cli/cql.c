/* srugate cql: prints a query as XCQL, or as it would be sent to a source. */
#include "backends/registry.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "cli/command.h"
#include "cql/to_cql.h"
#include "cql/to_pqf.h"
#include "cql/to_xcql.h"
#include "gateway/config/config_file.h"
#include "store/searching.h"

#include <stdio.h>

static char *config_path;
static char *source_name;
static char *language;
static gboolean strict;

/* `source` may be NULL. */
typedef char *translation_fn(const cql_query *query, const source_settings *source, diag **problem);

static char *as_xcql(const cql_query *query, const source_settings *source, diag **problem)
{
    (void)source, (void)problem;
    GString *out = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(out);
    xml.indent = true;
    cql_to_xcql(query, XCQL_DOCUMENT, &xml);
    return g_string_free(out, false);
}

static char *as_cql(const cql_query *query, const source_settings *source, diag **problem)
{
    (void)source, (void)problem;
    return cql_to_cql(query);
}

static char *as_pqf(const cql_query *query, const source_settings *source, diag **problem)
{
    return cql_to_pqf(query, source ? source->indexes : NULL, (pqf_profile){0}, problem);
}

static char *as_sql(const cql_query *query, const source_settings *source, diag **problem)
{
    (void)source;
    g_autoptr(arena) scratch = arena_new();
    const condition *test = condition_of(scratch, query, scope_of_books(NULL), problem);
    return test ? store_show_search("", KIND_BIBLIOGRAPHIC, test) : NULL;
}

/* Opens the source to translate the query. A table needs that, since its SQL depends on the types
 * of its columns. */
static char *ask_source(const cql_query *query, const source_settings *settings, diag **problem)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(loop) events = loop_new();
    source *open = backend_open(settings, events, &error);
    if (!open) {
        diag_set(problem, DIAG_SYSTEM, NULL, "%s", error->message);
        return NULL;
    }
    cursor *search = open->backend->translate(open, &(source_query){.query = query}, problem);
    char *native = search ? g_strdup(search->native) : NULL;
    if (search)
        open->backend->release(search);
    open->backend->close(open);
    return native;
}

static char *as_native(const cql_query *query, const source_settings *source, diag **problem)
{
    return source->backend->show_query ? source->backend->show_query(source, query, problem)
                                       : ask_source(query, source, problem);
}

static translation_fn *find_translation(const char *name, const source_settings *source)
{
    static const struct {
        const char *name;
        translation_fn *translate;
    } languages[] = {{"cql", as_cql}, {"pqf", as_pqf}, {"sql", as_sql}};
    if (source && text_is_one_of(name, source->backend->language))
        return as_native;
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (text_is_one_of(name, languages[i].name))
            return languages[i].translate;
    return as_xcql;
}

static int translate(const cql_query *query, const source_settings *source)
{
    const char *name = language ? language : source ? source->backend->language : "xcql";
    g_autoptr(diag) problem = NULL;
    g_autofree char *text = find_translation(name, source)(query, source, &problem);
    if (!text)
        return command_refuse(problem);
    puts(text);
    if (query->sort_keys && !text_is_one_of(name, "xcql cql"))
        log_line("sortBy is no part of the query that a source is sent");
    return STATUS_OK;
}

static int run(char **words)
{
    if (!*words)
        return command_misuse("give a QUERY");
    if (language && !text_is_one_of(language, "xcql pqf sql cql"))
        return command_misuse("--to takes xcql, pqf, sql or cql");
    if (source_name && !config_path)
        return command_misuse("-s names a source of a config file; give that with -c");

    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = config_load(config_path, &error);
    if (!settings)
        return command_fail(error);
    const database_settings *named = source_name ? config_database(settings, source_name) : NULL;
    if (source_name && (!named || named->sources->len != 1)) {
        log_line("%s has no source \"%s\"", config_path, source_name);
        return STATUS_FAILED;
    }

    settings->cql.strict |= strict;
    g_autofree char *text = g_strjoinv(" ", words);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &settings->cql, &problem);
    return query ? translate(query, named ? named->sources->pdata[0] : NULL)
                 : command_refuse(problem);
}

const command command_cql = {
    .name = "cql",
    .arguments = "QUERY",
    .summary = "Show how a CQL query is read, and what a source is sent",
    .details = "Example:\n  srugate cql --to pqf 'dc.creator = \"Doe, Jane\"'",
    .options =
        (const GOptionEntry[]){
            TEXT_OPTION("to", 't', &language,
                        "xcql, pqf, sql or cql (default: the source's own, or xcql)", "NAME"),
            FLAG_OPTION("strict", &strict, "Accept only what CQL's grammar allows"),
            CONFIG_OPTION(&config_path),
            TEXT_OPTION("source", 's', &source_name, "Translate for this source of the config",
                        "NAME"),
            {0},
        },
    .run = run,
};
