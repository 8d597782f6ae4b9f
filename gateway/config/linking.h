/* The resolver's settings: holdings:, linking: and resolvers: in a config file. */
#pragma once

#include "base/settings/reader.h"
#include "base/text/date_parser.h"
#include "records/citation/openurl.h"

typedef struct link_templates {
    const char *text;
    struct link_templates *next;
} link_templates;

typedef struct holdings_settings {
    const char *place;
    const char *path;
    const char *title;   /* or NULL */
    const char *charset; /* or NULL */
    date_order dates;
    bool is_proxied;
    link_templates *articles;
    struct holdings_settings *next;
} holdings_settings;

typedef struct named_resolver {
    const char *name;
    const char *title;
    link_resolver resolver;
    struct named_resolver *next;
} named_resolver;

typedef struct {
    holdings_settings *holdings;
    named_resolver *resolvers; /* for readers to choose from */
    const char *proxy;         /* a prefix or a template; or NULL */
    bool is_direct;
    const char *database; /* its name; NULL for all sources */
    const char *database_place;
    bool searches;
    gint64 timeout;
    const char *doi; /* these are templates */
    const char *pubmed;
    const char *ads;
    const char *urn;
    const char *request; /* NULL for the gateway's own slip */
} linking_settings;

linking_settings linking_defaults(void);

/* The field of each is a linking_settings. */
setting_fn linking_read, linking_read_holdings, linking_read_resolvers;

/* Into a const char *; and "0.1" or "1.0" into a bool that is true for the first. */
setting_fn setting_link_template, setting_openurl_version;
