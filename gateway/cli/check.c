#include "gateway/cli/command.h"
#include "gateway/config/config_file.h"

#include <stdio.h>

/* Any catalogue can take it, and many have a record to show for it. */
#define TRIAL_QUERY "history"

static char *config_path;
static gboolean live;

static int print_reports(void *context, const page *answer)
{
    (void)context;
    int status = STATUS_OK;
    for (guint i = 0; i < answer->reports->len; i++) {
        const source_report *report = answer->reports->pdata[i];
        g_autofree char *shortfall = report_shortfall(report);
        if (report->state == SOURCE_OK) {
            printf("%s: ok, %zu hits for \"" TRIAL_QUERY "\" in %" G_GINT64_FORMAT " ms%s%s\n",
                   report->source->name, report->hits, report->spent, shortfall ? "; " : "",
                   shortfall ? shortfall : "");
        } else {
            printf("%s: %s: %s\n", report->source->name, report_state_name(report), shortfall);
            status = STATUS_FAILED;
        }
    }
    return status;
}

static int run(char **arguments)
{
    if (!config_path || *arguments)
        return command_misuse("give the config file with -c, and nothing else");
    g_autoptr(GError) error = NULL;
    g_autoptr(config) settings = config_load(config_path, &error);
    g_auto(engine) running = {0};
    if (!settings || !engine_start(&running, settings, &error))
        return command_fail(error);

    guint sources = settings->everything.sources->len;
    guint databases = settings->databases->len - sources;
    printf("%s is valid: %u source%s, %u database%s\n", config_path, sources,
           sources == 1 ? "" : "s", databases, databases == 1 ? "" : "s");
    if (!live)
        return STATUS_OK;

    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(TRIAL_QUERY, &settings->cql, &problem);
    if (!query)
        return command_refuse(problem);
    request trial = {.database = &settings->everything, .query = query, .start = 1, .caller = ""};
    return engine_search(&running, &trial, print_reports, NULL);
}

const command command_check = {
    .name = "check",
    .arguments = "-c FILE",
    .summary = "Check a config file, and the stores and files that it names",
    .options =
        (const GOptionEntry[]){
            CONFIG_OPTION(&config_path),
            FLAG_OPTION("live", &live, "Also try a search at every source"),
            {0},
        },
    .run = run,
};
