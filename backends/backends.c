#include "backends/backends.h"

static const backend *const backends[] = {&backend_store, &backend_z3950};

const backend *backend_for(const char *url)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++)
        if (backends[i]->claims(url))
            return backends[i];
    return NULL;
}
