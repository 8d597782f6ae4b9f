/* The file has a section for each source, by name, and is only written once a source is
 * restricted. A source that has left the config stays in it. */
#include "gateway/config/past_rights.h"

#include "base/io/log.h"
#include "gateway/config/rights.h"

/* Where the allow: that is nearest to a source stands. The file keeps these numbers. */
typedef enum { ALLOW_NOWHERE, ALLOW_AT_TOP, ALLOW_INHERITED, ALLOW_OWN } allow_level;

typedef struct {
    const char *address; /* It is a digest, since a URL may hold a password. */
    const char *groups;  /* See rights_describe(). */
    int level;
} source_rights;

static const char *digest_of(arena *arena, const char *text)
{
    enum { LENGTH = 16 };
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return arena_strndup(arena, digest, LENGTH);
}

static source_rights present_rights(const config *config, const source_settings *source)
{
    return (source_rights){digest_of(config->arena, source->url), rights_describe(config, source),
                           config_own_database(config, source)->allow ? ALLOW_OWN
                           : source->has_groups                       ? ALLOW_INHERITED
                           : config->access.allow                     ? ALLOW_AT_TOP
                                                                      : ALLOW_NOWHERE};
}

static source_rights past_rights(GKeyFile *file, arena *arena, const char *name)
{
    const char *address = arena_take(arena, g_key_file_get_string(file, name, "address", NULL));
    const char *groups = arena_take(arena, g_key_file_get_string(file, name, "groups", NULL));
    return (source_rights){address ? address : "", groups ? groups : "",
                           g_key_file_get_integer(file, name, "level", NULL)};
}

/* An allow: may move further from its source, such as to a database, if its groups stay the same.
 */
static bool is_omission(source_rights before, source_rights now)
{
    return *before.groups && now.level < before.level && !g_str_equal(now.groups, before.groups);
}

/* A source that is new at its address may be a former one under another name. */
static bool has_lost_allow(GKeyFile *file, const config *config, const source_settings *source)
{
    g_autoptr(arena) scratch = arena_new();
    source_rights now = present_rights(config, source);
    source_rights before = past_rights(file, scratch, source->name);
    bool is_lost = is_omission(before, now);
    g_auto(GStrv) names =
        g_str_equal(before.address, now.address) ? NULL : g_key_file_get_groups(file, NULL);
    for (char **name = names; name && *name && !is_lost; name++) {
        const source_settings *other = config_source(config, *name);
        source_rights former = past_rights(file, scratch, *name);
        is_lost = g_str_equal(former.address, now.address) && is_omission(former, now) &&
                  !(other && g_str_equal(other->url, source->url));
    }
    return is_lost;
}

static char *path_for(const config *config)
{
    g_autofree char *full = g_canonicalize_filename(config->path, NULL);
    const char *digest = digest_of(config->arena, full);
    const char *folder = g_getenv("STATE_DIRECTORY");
    return folder ? g_strdup_printf("%s/rights-%s", folder, digest)
                  : g_strdup_printf("%s/srugate/rights-%s", g_get_user_state_dir(), digest);
}

static GKeyFile *read_file(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_file_test(path, G_FILE_TEST_EXISTS) ||
        g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        return g_steal_pointer(&file);
    g_prefix_error(error, "%s, which says which sources were restricted, cannot be read: ", path);
    return NULL;
}

bool past_rights_apply(config *config, GError **error)
{
    if (!config->path)
        return true;
    g_autofree char *path = path_for(config);
    g_autoptr(GKeyFile) file = read_file(path, error);
    for (guint i = 0; file && i < config->everything.sources->len; i++) {
        const source_settings *each = config->everything.sources->pdata[i];
        if (has_lost_allow(file, config, each) && rights_close(config, each))
            log_line("%s is closed, since the allow: that restricted it is gone; say who may use "
                     "it, with allow: [GROUP] or allow: [everyone]",
                     each->where);
    }
    return file;
}

static void note_sources(GKeyFile *file, const config *config)
{
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    for (guint i = 0; i < config->everything.sources->len; i++)
        if (!has_lost_allow(file, config, config->everything.sources->pdata[i]))
            g_ptr_array_add(sound, config->everything.sources->pdata[i]);
    for (guint i = 0; i < sound->len; i++) {
        const source_settings *each = sound->pdata[i];
        source_rights now = present_rights(config, each);
        g_key_file_set_string(file, each->name, "address", now.address);
        g_key_file_set_string(file, each->name, "groups", now.groups);
        g_key_file_set_integer(file, each->name, "level", now.level);
    }
}

void past_rights_save(const config *config)
{
    g_autofree char *path = config->path ? path_for(config) : NULL;
    if (!path || !(config->is_restricted || g_file_test(path, G_FILE_TEST_EXISTS)))
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GKeyFile) file = read_file(path, &error);
    if (file) {
        note_sources(file, config);
        g_mkdir_with_parents(folder, 0700);
        g_key_file_save_to_file(file, path, &error);
    }
    if (error)
        log_line("srugate cannot note which sources are restricted, so removing an allow: would "
                 "open one: %s",
                 error->message);
}
