/* srugate password: hashes a user's password for the config. */
#include "base/io/log.h"
#include "cli/command.h"

#include <crypt.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Gives NULL if there is no password, or if the two that were typed differ. */
static char *read_password(void)
{
    if (isatty(STDIN_FILENO)) {
        g_autofree char *first = g_strdup(getpass("Password: "));
        return g_strcmp0(first, getpass("Again: ")) == 0 ? g_steal_pointer(&first) : NULL;
    }
    char line[2 * CRYPT_MAX_PASSPHRASE_SIZE];
    return fgets(line, sizeof line, stdin) ? g_strndup(line, strcspn(line, "\r\n")) : NULL;
}

static int run(char **arguments)
{
    if (*arguments)
        return command_misuse(
            "type the password when it is asked for, or give it on standard input");
    g_autofree char *password = read_password();
    if (!password || !*password) {
        log_line("the password is empty, or was not typed the same twice");
        return STATUS_FAILED;
    }
    g_autofree struct crypt_data *room = g_new0(struct crypt_data, 1);
    const char *hash = crypt_rn(password, crypt_gensalt(NULL, 0, NULL, 0), room, sizeof *room);
    if (!hash) {
        log_line("the password cannot be hashed: %s", g_strerror(errno));
        return STATUS_FAILED;
    }
    puts(hash);
    return STATUS_OK;
}

const command command_password = {
    .name = "password",
    .arguments = "",
    .summary = "Make the hash of a user's password, for a config file",
    .options = (const GOptionEntry[]){{0}},
    .run = run,
};
