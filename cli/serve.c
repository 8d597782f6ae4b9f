/* srugate serve: runs the gateway until it is stopped. */
#include "base/io/log.h"
#include "cli/command.h"
#include "gateway/config/config_file.h"
#include "gateway/config/rights.h"

#include "gateway/server/server.h"

#include <signal.h>

static char *config_path;
static char *listen_at;

static void log_database_urls(const config *settings, const char *url)
{
    for (guint i = 0; i < settings->databases->len; i++)
        log_line("  %s/sru/%s", url, ((database_settings *)settings->databases->pdata[i])->name);
}

static config *read_config(void *urls, GError **error)
{
    g_autoptr(config) settings = config_load(config_path, error);
    if (!settings ||
        (listen_at && !listen_address_read(settings->arena, listen_at, &settings->listen, error)))
        return NULL;
    for (char **url = urls; *url; url++)
        if (!config_add_url(settings, *url, error))
            return NULL;
    rights_derive(settings);
    return g_steal_pointer(&settings);
}

static int run(char **urls)
{
    if (!config_path && !*urls)
        return command_misuse("give a config file or at least one SOURCE");
    g_autoptr(GError) error = NULL;
    /* A mistake in --listen is one of usage, so it is looked for before the config is read. */
    g_autoptr(config) defaults = config_new();
    if (listen_at && !listen_address_read(defaults->arena, listen_at, &defaults->listen, &error))
        return command_misuse("--listen: %s", error->message);

    signal(SIGPIPE, SIG_IGN);
    config *settings = read_config(urls, &error);
    g_autoptr(gateway_server) running =
        settings ? gateway_server_start(settings, read_config, urls, &error) : NULL;
    if (!running)
        return command_fail(error);
    log_line("srugate is listening on %s/sru", gateway_server_url(running));
    log_line("  %s/ is the search page", gateway_server_url(running));
    log_database_urls(settings, gateway_server_url(running));
    gateway_server_log_z3950(running);
    gateway_server_run(running);
    return STATUS_OK;
}

const command command_serve = {
    .name = "serve",
    .arguments = "[SOURCE...]",
    .summary = "Answer SRU, SRW, Z39.50, OAI-PMH and feed requests, and harvest on schedule",
    .details = "A SOURCE is z3950://host:210/database, host:210/database, https://host/path, "
               "sqlite:PATH,\n"
               "solr+https://host/solr/NAME, postgresql://host/database, or a file of MARC, "
               "MARCXML or DC records.",
    .options =
        (const GOptionEntry[]){
            CONFIG_OPTION(&config_path),
            TEXT_OPTION("listen", 'l', &listen_at, "Where to listen (default: 127.0.0.1:8210)",
                        "HOST:PORT"),
            {0},
        },
    .run = run,
};
