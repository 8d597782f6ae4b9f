/* The settings of a Z39.50 target. docs/catalogues.md describes each. */
#pragma once

#include "backends/source.h"
#include "cql/to_pqf.h"

typedef struct {
    source_settings common;
    const char *group;
    const char *holdings_charset; /* It is NULL if holdings are in the charset of the records. */
    const char *query_charset;    /* It is NULL for UTF-8. */
    size_t message_size;          /* It is 0 for as much as a record may need. */
    bool piggybacks;              /* Records may be asked for together with the search. */
    bool negotiates;              /* UTF-8 is proposed when a session starts. */
    pqf_profile profile;
} z3950_settings;

/* The source must be one of this back end's. */
static inline const z3950_settings *z3950_settings_of(const source_settings *settings)
{
    return (const z3950_settings *)settings;
}

/* Gives the rest of a URL after z3950:// or another spelling of that; or NULL. */
const char *z_after_scheme(const char *url);

extern const backend_config z3950_config;
