/* What the Z39.50 server is given for each config. */
#pragma once

#include "gateway/frontends/services.h"
#include "gateway/http/certificate.h"

/* All of it must last until it is replaced, and after that for as long as it is held. */
typedef struct {
    const config *config;
    const services *services;
    certificate *certificate; /* or NULL, without TLS */
    int access_log;           /* or -1 */

    /* A request holds the settings that it began with. */
    loop_fn *hold;
    loop_fn *release;
    void *context;
} z_settings;
