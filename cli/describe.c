/* srugate describe: makes Dublin Core descriptions of documents. The hidden command that extracts
 * their text in a child process is here too. */
#include "base/io/log.h"
#include "base/text/text.h"
#include "cli/command.h"
#include "gateway/config/config_file.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/document.h"
#include "ingest/describe/document_store.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/extractor_main.h"
#include "ingest/describe/urn.h"
#include "records/dc/qualified_terms.h"
#include "records/dc/qualified_writer.h"
#include "store/describing.h"

#include <stdio.h>

static char *config_path;
static char *form;
static gboolean simple;
static char *charset;
static char *urn;
static char *into;
static gboolean with_text;

static const char *read_text(arena *arena, const document *found, const document_limits *limits,
                             GPtrArray *notes, GError **error)
{
    extraction_request request = {found->bytes, charset ? charset : found->charset,
                                  .time = limits->time, .wants_content = true};
    extraction read;
    if (!extraction_run(arena, &request, &read, error))
        return NULL;
    if (read.content.is_text_cut)
        g_ptr_array_add(notes, arena_printf(arena, "only the first %d MiB of its text are kept",
                                            EXTRACTION_LONGEST_TEXT >> 20));
    else if (!*read.content.text)
        g_ptr_array_add(notes, "it has no text to keep");
    return read.content.text;
}

static dc_record *describe(arena *arena, const config *settings, document *found, db_address store,
                           GError **error)
{
    const document_limits limits = command_document_limits(settings);
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    dc_record *fresh = document_describe(arena, found, charset, &limits, notes, error);
    const char *text = fresh && with_text ? read_text(arena, found, &limits, notes, error) : NULL;
    if (with_text && !text)
        return NULL;
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, found->bytes);
    document_key key = {found->location, sum, NULL};
    dc_record *dc = fresh && store.url ? document_store_recall(store, fresh, &key, error) : fresh;
    urn_order order = {.form =
                           urn && text_is_one_of(urn, "serial") ? URN_SERIAL : URN_FROM_CHECKSUM};
    if (!dc || (urn && !urn_assign(&settings->urn, dc, order, error)))
        return NULL;
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    dc = description_check(dc, faults);
    for (guint i = 0; i < faults->len; i++)
        g_ptr_array_add(notes, (char *)value_fault_message(arena, faults->pdata[i]));
    if (!dc->values[DC_TITLE] || dc_is_suggested(dc->values[DC_TITLE]))
        g_ptr_array_add(notes, "it states no title");
    for (guint i = 0; i < notes->len; i++)
        log_line("%s: %s", found->location, (char *)notes->pdata[i]);
    if (!store.url || document_store_save(store, fresh, dc, &key, text, error))
        return dc;
    g_prefix_error(error, "it has not been stored: ");
    return NULL;
}

static const char *find_misuse(char **names)
{
    if (!*names)
        return "give at least one FILE or URL";
    if (with_text && !into)
        return "--text needs --into";
    if (form && !text_is_one_of(form, DESCRIPTION_FORMS))
        return "--format is one of " DESCRIPTION_FORMS;
    return urn && !text_is_one_of(urn, "serial checksum") ? "--urn is serial or checksum" : NULL;
}

static int run(char **names)
{
    if (find_misuse(names))
        return command_misuse("%s", find_misuse(names));
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = config_load(config_path, &error);
    if (!settings)
        return command_fail(error);
    if (urn && !settings->urn.country)
        return command_misuse("--urn needs a config file with urn:");
    db_address store = {0};
    if (into && !command_find_store(settings, into, &store))
        return STATUS_USAGE;

    const document_limits limits = command_document_limits(settings);
    g_autoptr(GPtrArray) described = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        g_autoptr(GError) fault = NULL;
        g_auto(document) found = {0};
        dc_record *dc = document_fetch(&found, *name, &limits, &fault)
                            ? describe(settings->arena, settings, &found, store, &fault)
                            : NULL;
        if (dc)
            g_ptr_array_add(described, dc);
        else
            log_line("%s: %s", found.location ? found.location : *name, fault->message);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    if (described->len > 0)
        descriptions_write((dc_record **)described->pdata, described->len, form ? form : "dc",
                           simple, out);
    fputs(out->str, stdout);
    return described->len == g_strv_length(names) ? STATUS_OK : STATUS_FAILED;
}

const command command_describe = {
    .name = "describe",
    .arguments = "FILE|URL...",
    .summary = "Describe web pages, PDFs and office documents in Dublin Core",
    .options =
        (const GOptionEntry[]){
            TEXT_OPTION("format", 'f', &form, "dc (default), html, xhtml, rdf, marcxml or json",
                        "NAME"),
            FLAG_OPTION("simple", &simple, "Simple DC, without qualifiers or suggestions"),
            TEXT_OPTION("charset", 0, &charset, "Of a web page that is not UTF-8", "NAME"),
            TEXT_OPTION("urn", 0, &urn, "Give each a URN:NBN: serial or checksum", "FORM"),
            TEXT_OPTION("into", 0, &into, "Also put the descriptions into a store", "STORE"),
            FLAG_OPTION("text", &with_text, "Also keep their full text there, for searches"),
            CONFIG_OPTION(&config_path),
            {0},
        },
    .run = run,
};

static int run_child(char **arguments)
{
    if (*arguments)
        return command_misuse("this is for srugate's own use");
    extractor_run();
}

const command command_extract = {
    .name = EXTRACTION_COMMAND, .options = (const GOptionEntry[]){{0}}, .run = run_child};
