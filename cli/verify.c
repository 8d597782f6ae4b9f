/* srugate verify: fetches each described document again, and reports those that have changed or
 * gone. It also checks archives. */
#include "base/error.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "base/text/text_array.h"
#include "cli/command.h"
#include "cli/verify_archive.h"
#include "ingest/describe/document.h"
#include "ingest/describe/document_store.h"
#include "store/describing.h"

#include <stdio.h>

static char *config_path;
static gboolean remove_gone;

typedef enum { UNCHANGED, CHANGED, GONE, UNREACHABLE, NO_LOCATION, DOCUMENT_STATES } document_state;

static const char *const document_state_names[DOCUMENT_STATES] = {
    "unchanged", "changed", "gone", "unreachable", "without a location"};

static document_state look_at(const document_key *key, const document_limits *limits)
{
    if (!key->location)
        return NO_LOCATION;
    g_auto(document) found = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *sum = document_fetch(&found, key->location, limits, &error)
                               ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, found.bytes)
                               : NULL;
    document_state state = sum ? g_str_equal(sum, key->sha256) ? UNCHANGED : CHANGED
                           : g_error_matches(error, SRUGATE_ERROR, ERROR_GONE) ? GONE
                                                                               : UNREACHABLE;
    g_autofree char *location = text_one_line(key->location);
    if (state != UNCHANGED)
        printf("%s\t%s%s%s\n", document_state_names[state], location,
               state == UNREACHABLE ? "\t" : "", state == UNREACHABLE ? error->message : "");
    return state;
}

static int verify_documents(const config *settings, db_address store, bool has_archives)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) documents = document_store_list(store, settings->arena, &error);
    if (!documents) {
        g_prefix_error(&error, "%s: ", store_label(store.url));
        return command_fail(error);
    }
    const document_limits limits = command_document_limits(settings);
    size_t counts[DOCUMENT_STATES] = {0};
    for (guint i = 0; i < documents->len; i++) {
        const document_key *key = &g_array_index(documents, stored_document, i).key;
        document_state found = look_at(key, &limits);
        counts[found]++;
        if (found == GONE && remove_gone && !document_store_remove(store, key->location, &error))
            return command_fail(error);
    }
    g_autoptr(GString) summary = g_string_new(NULL);
    for (document_state each = 0; each < DOCUMENT_STATES; each++)
        if (each == UNCHANGED || counts[each] > 0)
            g_string_append_printf(summary, "%s%zu %s", each > 0 ? ", " : "", counts[each],
                                   document_state_names[each]);
    if (documents->len > 0 || !has_archives)
        log_line("%s", summary->str);
    return counts[UNCHANGED] + counts[NO_LOCATION] == documents->len ? STATUS_OK : STATUS_FAILED;
}

/* Lists the archives of the sites that are crawled into the store, each once. */
static GPtrArray *archives_of(const config *settings, db_address store)
{
    GPtrArray *folders = g_ptr_array_new();
    for (guint i = 0; i < settings->everything.sources->len; i++) {
        const source_settings *source = settings->everything.sources->pdata[i];
        if (!config_source_has_url(source, store.url))
            continue;
        for (const harvest_settings *each = source_harvests(source); each; each = each->next)
            text_array_add_once(folders, each->site ? each->site->archive : NULL);
    }
    return folders;
}

static int run(char **arguments)
{
    if (g_strv_length(arguments) != 1)
        return command_misuse(
            "give one STORE, such as sqlite:catalogue.db, or an archive's FOLDER");
    g_autoptr(config) settings = NULL;
    db_address store = {0};
    int status = command_load_store_config(config_path, arguments[0], &settings, &store);
    if (status != STATUS_OK)
        return status;
    if (!config_source(settings, arguments[0]) && g_file_test(arguments[0], G_FILE_TEST_IS_DIR))
        return command_check_archive(arguments[0]) && verify_archive(arguments[0]) ? STATUS_OK
                                                                                   : STATUS_FAILED;
    g_autoptr(GPtrArray) archives = archives_of(settings, store);
    status = verify_documents(settings, store, archives->len > 0);
    for (guint i = 0; i < archives->len; i++)
        if (!verify_archive(archives->pdata[i]))
            status = STATUS_FAILED;
    return status;
}

const command command_verify = {
    .name = "verify",
    .arguments = "STORE | FOLDER",
    .summary = "Report documents that have changed or gone, and damage to an archive",
    .details = "FOLDER is an archive, whose WARC files are checked against their digests.\n"
               "With a config file, the archives of the store's sites are checked too.",
    .options =
        (const GOptionEntry[]){
            FLAG_OPTION("remove-gone", &remove_gone,
                        "Delete the descriptions of those that have gone"),
            CONFIG_OPTION(&config_path),
            {0},
        },
    .run = run,
};
