/* What the config says about one of the origins that a source is filled from. docs/harvesting.md
 * describes each setting. */
#pragma once

#include "backends/settings.h"

/* The key of a table's harvest is this prefix, and then its source's name in quotes. */
#define TABLE_KEY_PREFIX "source "

/* The key of a site's harvest is this prefix, and then its address without the scheme. */
#define SITE_KEY_PREFIX "site "

typedef struct {
    const char **items;
    size_t count;
} text_list;

/* What is crawled of a web site. docs/crawling.md describes each setting. */
typedef struct {
    const char *url;   /* It is in the form that web_address_resolve() gives. */
    text_list include; /* These are patterns for a path and query, as in robots.txt. */
    text_list exclude;
    size_t depth;
    size_t documents;
    size_t bytes;
    size_t document_size;
    milliseconds delay;
    const char *archive;        /* The full path of the folder for WARC files; or NULL. */
    const char **archive_allow; /* The groups that may see the copies, ending in NULL; or NULL. */
    text_list subjects;
    bool is_crawled; /* If it is not, the entry only keeps the site's records and copies in use. */
    bool keeps_text;
} site_settings;

/* It has either a `url` or a `table`. */
typedef struct harvest_settings {
    const char *where; /* Where it stands in the config, to begin a message with. */
    const char *key;   /* What the store knows it by. */
    const char *label; /* What messages call it. It holds no password. */
    const char *url;
    const site_settings *site; /* It is NULL unless the url is that of a site to crawl. */
    const char *table_name;
    const source_settings *table; /* The source that `table_name` names. */
    const char *user;
    const char *password;
    bool has_credentials; /* Any password or key is used, even in the url or by the table. */
    const char *ca_file;
    const struct http_proxy *proxy; /* It is NULL for a direct connection. */
    const char *charset;            /* That of replies whose XML names none, or NULL. */
    const char *format;             /* A metadataPrefix, or NULL to choose the best. */
    const char **sets;
    size_t set_count;
    size_t retries;
    milliseconds timeout;
    milliseconds every;      /* It is 0 if the harvest is run only by command. */
    milliseconds full_every; /* It is below 0 if it is not given. */
    struct harvest_settings *next;
} harvest_settings;
