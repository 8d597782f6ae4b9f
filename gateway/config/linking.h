/* Reads the link resolver's settings, which are the holdings:, linking: and resolvers: sections. */
#pragma once

#include "base/settings/reader.h"
#include "base/text/date_parser.h"
#include "records/citation/openurl.h"

typedef struct link_templates {
    const char *text;
    struct link_templates *next;
} link_templates;

typedef struct holdings_settings {
    const char *where;
    const char *path;
    const char *title;   /* It may be NULL. */
    const char *charset; /* It may be NULL. */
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
    named_resolver *resolvers; /* The library's readers may choose among these. */
    const char *proxy;         /* A prefix or a link template; or NULL. */
    bool is_direct;
    const char *database; /* The name of the database to search; NULL for all sources. */
    const char *database_where;
    bool searches;
    gint64 timeout;

    /* The rest are link templates. */
    const char *doi;
    const char *pubmed;
    const char *ads;
    const char *urn;
    const char *request; /* It is NULL for the gateway's own request slip. */
} linking_settings;

linking_settings linking_defaults(void);

/* The field of each is a linking_settings. */
setting_fn linking_read, linking_read_holdings, linking_read_resolvers;

/* This reads into a const char *. */
setting_fn setting_link_template;

/* This reads "0.1" or "1.0" into a bool, which is true for 0.1. */
setting_fn setting_openurl_version;
