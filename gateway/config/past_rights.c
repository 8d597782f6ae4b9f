#include "gateway/config/past_rights.h"

#include "base/io/log.h"
#include "gateway/config/rights.h"

#define SECTION "restricted sources"

/* Where the allow: that is nearest to a source stands. The file keeps these numbers. */
typedef enum { ALLOW_NOWHERE, ALLOW_AT_TOP, ALLOW_INHERITED, ALLOW_OWN } allow_level;

static allow_level level_of(const config *config, const source_settings *source)
{
    return config_own_database(config, source)->allow ? ALLOW_OWN
           : source->has_groups                       ? ALLOW_INHERITED
           : config->access.allow                     ? ALLOW_AT_TOP
                                                      : ALLOW_NOWHERE;
}

static bool has_lost_allow(GKeyFile *past, const config *config, const source_settings *source)
{
    return !source->is_restricted && (int)level_of(config, source) <
                                         g_key_file_get_integer(past, SECTION, source->name, NULL);
}

static char *path_for(const config *config)
{
    g_autofree char *full = g_canonicalize_filename(config->path, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, full, -1);
    const char *folder = g_getenv("STATE_DIRECTORY");
    return folder ? g_strdup_printf("%s/rights-%.16s", folder, digest)
                  : g_strdup_printf("%s/srugate/rights-%.16s", g_get_user_state_dir(), digest);
}

static GKeyFile *read_past(const char *path, GError **error)
{
    g_autoptr(GKeyFile) past = g_key_file_new();
    if (!g_file_test(path, G_FILE_TEST_EXISTS) ||
        g_key_file_load_from_file(past, path, G_KEY_FILE_NONE, error))
        return g_steal_pointer(&past);
    g_prefix_error(error, "%s, which says which sources were restricted, cannot be read: ", path);
    return NULL;
}

bool past_rights_recall(config *config, GError **error)
{
    if (!config->path)
        return true;
    g_autofree char *path = path_for(config);
    g_autoptr(GKeyFile) past = read_past(path, error);
    for (guint i = 0; past && i < config->everything.sources->len; i++) {
        const source_settings *each = config->everything.sources->pdata[i];
        if (has_lost_allow(past, config, each) && rights_close(config, each))
            log_line("%s is closed, since the allow: that restricted it is gone; say who may use "
                     "it, with allow: [GROUP] or allow: [everyone]",
                     each->where);
    }
    return past;
}

/* Returns whether that changes the file. A source that has left the config stays in the file. */
static bool note_source(GKeyFile *past, const config *config, const source_settings *source)
{
    allow_level level = level_of(config, source);
    if (has_lost_allow(past, config, source))
        return false;
    bool is_restricted =
        level == ALLOW_AT_TOP ? !names_meet(config->access.allow, NULL) : source->is_restricted;
    if (!is_restricted)
        return g_key_file_remove_key(past, SECTION, source->name, NULL);
    bool is_new = g_key_file_get_integer(past, SECTION, source->name, NULL) != (int)level;
    g_key_file_set_integer(past, SECTION, source->name, level);
    return is_new;
}

void past_rights_save(const config *config)
{
    if (!config->path)
        return;
    g_autofree char *path = path_for(config);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GKeyFile) past = read_past(path, &error);
    bool has_changed = false;
    for (guint i = 0; past && i < config->everything.sources->len; i++)
        has_changed |= note_source(past, config, config->everything.sources->pdata[i]);
    if (has_changed) {
        g_mkdir_with_parents(folder, 0700);
        g_key_file_save_to_file(past, path, &error);
    }
    if (error)
        log_line("srugate cannot note which sources are restricted, so removing an allow: would "
                 "open one: %s",
                 error->message);
}
