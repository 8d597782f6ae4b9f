#include "backends/registry.h"

#include "backends/sru/backend.h"
#include "backends/store/backend.h"
#include "backends/table/backend.h"
#include "backends/z3950/backend.h"
#include "base/error.h"

/* The first that accepts a source gets it. */
static const backend *const backends[] = {
    &backend_store,
    &backend_table,
    &backend_sru,
    &backend_z3950,
};

const backend *backend_for(const source_settings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++)
        if (backends[i]->accepts(settings))
            return backends[i];
    return NULL;
}

source *backend_open(const source_settings *settings, loop *loop, GError **error)
{
    source *opened = backend_for(settings)->open(settings, loop, error);
    if (!opened && !g_error_matches(*error, SRUGATE_ERROR, ERROR_HAS_LOCATION))
        g_prefix_error(error, "%s: ", settings->place);
    return opened;
}
