/* srugate harvest: runs the harvests of the config's stores once. */
#include "ingest/harvest/harvest.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/secret.h"
#include "cli/command.h"
#include "gateway/config/config_file.h"
#include "ingest/harvest/leftovers.h"

#include <signal.h>
#include <stdio.h>

static char *config_path;
static gboolean full;
static gboolean accept_loss;

static int review_leftovers(const harvest_request *request)
{
    g_autoptr(GError) error = NULL;
    if (leftovers_review(request, &error))
        return STATUS_OK;
    secret_hide(&error->message, request->source->secrets, NULL);
    log_line("%s: the store: %s", request->source->name, error->message);
    return STATUS_FAILED;
}

static int harvest_store(const config *settings, const source_settings *store)
{
    static const atomic_bool never = false;
    harvest_request request = config_harvest_request(settings, store, settings->arena);
    request.is_full = full || accept_loss;
    request.accepts_loss = accept_loss;
    request.shows_bar = true;
    request.cancelled = &never;
    int status = STATUS_OK;
    bool has_read_all = true;
    for (request.settings = source_harvests(store); request.settings;
         request.settings = request.settings->next) {
        g_autoptr(GError) error = NULL;
        g_autofree char *summary = harvest_run(&request, &error);
        if (summary)
            printf("%s: %s: %s\n", store->name, request.settings->label, summary);
        else
            log_line("%s: %s", store->name, error->message);
        fflush(stdout);
        status = summary ? status : STATUS_FAILED;
        has_read_all &= summary || error->code == ERROR_UNUSUAL_LOSS;
    }
    /* A harvest that has failed may be a former one under its new address, so after a failure the
     * records of former harvests are kept. */
    request.accepts_loss &= status == STATUS_OK;
    return has_read_all ? status | review_leftovers(&request) : status;
}

static int run(char **names)
{
    if (!config_path)
        return command_misuse("give the config file with -c");
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = config_load(config_path, &error);
    if (!settings)
        return command_fail(error);
    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        const source_settings *named = config_source(settings, *name);
        if (!named || !source_harvests(named))
            return command_misuse("%s has no source \"%s\" with a harvest:", config_path, *name);
        g_ptr_array_add(stores, (void *)named);
    }
    for (guint i = 0; !*names && i < settings->everything.sources->len; i++)
        if (source_harvests(settings->everything.sources->pdata[i]))
            g_ptr_array_add(stores, settings->everything.sources->pdata[i]);
    if (stores->len == 0)
        return command_misuse("no source in %s has a harvest:", config_path);

    signal(SIGPIPE, SIG_IGN);
    int status = STATUS_OK;
    for (guint i = 0; i < stores->len; i++)
        status |= harvest_store(settings, stores->pdata[i]);
    return status;
}

const command command_harvest = {
    .name = "harvest",
    .arguments = "-c FILE [NAME...]",
    .summary = "Bring stores up to date from OAI-PMH repositories, feeds, tables and web sites",
    .details = "Without a NAME, it takes every source that has a harvest: in the config.\n"
               "It may be stopped at any time, and goes on from there when it is run again.",
    .options =
        (const GOptionEntry[]){
            CONFIG_OPTION(&config_path),
            FLAG_OPTION("full", &full, "Ask for everything, and delete what is no longer there"),
            FLAG_OPTION("accept-loss", &accept_loss,
                        "The same, and delete what the last harvest reported and kept"),
            {0},
        },
    .run = run,
};
