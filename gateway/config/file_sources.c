#include "gateway/config/file_sources.h"

#include "ingest/load.h"

bool file_sources_load(config *config, GError **error)
{
    config->temporary_stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *settings = config->everything.sources->pdata[i];
        if (!settings->backend->once_loaded)
            continue;
        store *loaded = load_into_memory(settings, config->arena, error);
        if (!loaded) {
            g_prefix_error(error, "%s: ", settings->where);
            return false;
        }
        settings->backend = settings->backend->once_loaded;
        g_ptr_array_add(config->temporary_stores, loaded);
    }
    return true;
}
