#include "gateway/config/thesaurus_files.h"

#include "base/io/log.h"
#include "records/thesaurus/finding.h"
#include "records/thesaurus/reading.h"

static bool is_among(const char *path, const path_list *paths)
{
    while (paths && !g_str_equal(paths->path, path))
        paths = paths->next;
    return paths;
}

static void give_to_store(config *config, source_settings *store)
{
    store->thesaurus = config->thesaurus;
    config_extend_fingerprint(config, store, thesaurus_digest(config->thesaurus));
}

/* Without a thesaurus:, the directory has the subjects that the template suggests. */
bool thesaurus_files_load(config *config, GError **error)
{
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(thesaurus_file));
    const file_list *own = &config->thesaurus_files;
    for (const path_list *each = own->paths; each; each = each->next)
        g_array_prepend_vals(files, &(thesaurus_file){each->path, own->where, LIST_NAMES_TOO}, 1);
    for (const path_list *each = config->describing.authorities; each; each = each->next) {
        thesaurus_file file = {
            each->path, arena_printf(config->arena, "%s: describe", config->describing.where),
            own->paths ? LIST_NOTHING : LIST_SUBJECTS};
        if (!is_among(each->path, own->paths))
            g_array_append_val(files, file);
    }
    config->thesaurus = thesaurus_read((thesaurus_file *)files->data, files->len, error);
    for (guint i = 0; i < config->everything.sources->len && config_has_directory(config); i++) {
        source_settings *each = config->everything.sources->pdata[i];
        if (source_is_store(each) && !each->is_authority)
            give_to_store(config, each);
    }
    return config->thesaurus;
}

static void check_site(const thesaurus *thesaurus, const harvest_settings *harvest)
{
    for (size_t i = 0; i < harvest->site->subjects.count; i++) {
        const char *subject = harvest->site->subjects.items[i];
        if (thesaurus_named(thesaurus, subject) != THESAURUS_TOP)
            continue;
        const char *nearest = thesaurus_nearest(thesaurus, subject);
        g_autofree char *advice =
            nearest ? g_strdup_printf(" (did you mean \"%s\"?)", nearest) : g_strdup("");
        log_line("%s: subject: the thesaurus has no heading \"%s\"%s, so that subject puts "
                 "nothing in /subjects",
                 harvest->where, subject, advice);
    }
}

void thesaurus_files_check_sites(const config *config)
{
    for (guint i = 0; i < config->everything.sources->len && config_has_directory(config); i++)
        for (const harvest_settings *each = source_harvests(config->everything.sources->pdata[i]);
             each; each = each->next)
            if (each->site)
                check_site(config->thesaurus, each);
}
