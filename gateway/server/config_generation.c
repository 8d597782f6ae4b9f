#include "gateway/server/config_generation.h"

#include "backends/sql/address.h"
#include "gateway/config/file_sources.h"
#include "gateway/config/kept_sites.h"
#include "gateway/config/past_rights.h"
#include "gateway/config/rights.h"
#include "gateway/config/store_rights.h"
#include "gateway/config/thesaurus_files.h"
#include "ingest/describe/document_store.h"

#include <unistd.h>

config_generation *config_generation_read(config *config, GError **error)
{
    g_autoptr(config_generation) self = g_rc_box_new(config_generation);
    *self = (config_generation){.config = config, .access_log = -1};
    const access_settings *access = &config->access;
    if (!rights_check_exposure(config, error))
        return NULL;
    store_rights_apply(config);
    kept_sites_warn(config);
    if (!past_rights_apply(config, error) || !thesaurus_files_load(config, error))
        return NULL;
    self->certificate =
        access->certificate ? certificate_load(access->certificate, access->key, error) : NULL;
    if (access->certificate && !self->certificate)
        return NULL;
    const source_settings *store =
        config->describing.into ? config_source(config, config->describing.into) : NULL;
    if (store)
        document_store_prepare(sql_address_of(store));
    self->site = site_open(config, error);
    return self->site && file_sources_load(config, error) ? g_steal_pointer(&self) : NULL;
}

config_generation *config_generation_ref(config_generation *generation)
{
    return g_rc_box_acquire(generation);
}

static void clear_generation(void *data)
{
    config_generation *self = data;
    g_clear_pointer(&self->services.searcher, searcher_close);
    g_clear_pointer(&self->site, site_close);
    g_clear_pointer(&self->certificate, certificate_unref);
    if (self->access_log >= 0)
        close(self->access_log);
    config_unref(self->config);
}

void config_generation_unref(config_generation *generation)
{
    g_rc_box_release_full(generation, clear_generation);
}
