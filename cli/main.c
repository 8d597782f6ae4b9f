/* Finds the command and parses its options. A new command is a file with a `command`, its name in
 * command.h, and its place in the table below. */
#include "base/text/text.h"
#include "base/xml/reader.h"
#include "cli/command.h"

#include <curl/curl.h>
#include <stdio.h>
#include <yaz/log.h>

static const command *const commands[] = {
    &command_serve,   &command_search,   &command_cql,    &command_check,    &command_probe,
    &command_load,    &command_export,   &command_backup, &command_restore,  &command_reindex,
    &command_harvest, &command_describe, &command_verify, &command_password, &command_extract,
};

static void print_usage(FILE *out)
{
    fputs("Usage: srugate COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "Puts many library catalogues and databases behind one SRU/SRW address.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i]->summary)
            fprintf(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n\"srugate COMMAND --help\" describes one, and \"srugate --version\" gives the "
          "version.\n",
          out);
}

static int run(const command *chosen, char **words)
{
    g_autofree char *name = g_strconcat("srugate ", chosen->name, NULL);
    g_set_prgname(name);

    gboolean wants_help = false;
    gboolean wants_version = false;
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
        FLAG_OPTION("version", &wants_version, "Show the version"),
        {0},
    };
    g_autoptr(GOptionContext) options = g_option_context_new(chosen->arguments);
    g_option_context_set_help_enabled(options, false);
    g_option_context_set_summary(options, chosen->summary);
    g_option_context_set_description(options, chosen->details);
    g_option_context_add_main_entries(options, chosen->options, NULL);
    g_option_context_add_main_entries(options, common, NULL);

    g_auto(GStrv) arguments = g_strdupv(words);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(options, &arguments, &error))
        return command_misuse("%s", error->message);
    if (wants_help || wants_version) {
        g_autofree char *help = g_option_context_get_help(options, true, NULL);
        fputs(wants_help ? help : PACKAGE_STRING "\n", stdout);
        return STATUS_OK;
    }
    return chosen->run(arguments + 1 + (g_strcmp0(arguments[1], "--") == 0));
}

static int dispatch(char **words)
{
    if (!words[0] || text_is_one_of(words[0], "--help -h help")) {
        print_usage(words[0] ? stdout : stderr);
        return words[0] ? STATUS_OK : STATUS_USAGE;
    }
    if (g_str_equal(words[0], "--version")) {
        puts(PACKAGE_STRING);
        return STATUS_OK;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(words[0], commands[i]->name))
            return run(commands[i], words);
    g_set_prgname(PACKAGE_NAME);
    return command_misuse("there is no command \"%s\"", words[0]);
}

int main(int count, char **words)
{
    (void)count;
    xml_reader_init();
    curl_global_init(CURL_GLOBAL_DEFAULT);
    yaz_log_init_level(0);
    int status = dispatch(words + 1);
    return command_flush_output() ? status : STATUS_FAILED;
}
