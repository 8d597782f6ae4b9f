/* The settings of one gateway. docs/configuration.md describes them. */
#pragma once

#include "backends/systems.h"
#include "base/io/redis.h"
#include "cql/parser.h"
#include "gateway/config/access.h"
#include "gateway/config/linking.h"
#include "gateway/config/listen_address.h"
#include "ingest/harvest/request.h"
#include "ingest/settings.h"
#include "records/formats/stylesheet.h"
#include "records/thesaurus/thesaurus.h"

#define DEFAULT_REPOSITORY_ID "srugate.localhost"

typedef struct {
    size_t request_body;
    size_t page_size;
    size_t oai_page;
    size_t record_size;
    size_t unpacked_size;
    size_t document_size;
    milliseconds document_time;
    size_t paging_depth;
    size_t sort_records;
    size_t filter_records;
    size_t facet_records;
    size_t source_failures;
    size_t result_memory;
    milliseconds result_reuse;
    milliseconds result_idle;

    size_t connections;
    size_t client_connections;
    size_t kept_connections;
    size_t searches;
    size_t client_searches;
    size_t client_requests;  /* It is a number for each minute. */
    size_t sign_in_failures; /* It is a number for each minute. */
    size_t buffer_memory;
    milliseconds header_time;
    milliseconds body_time;
    milliseconds token_idle;
    milliseconds sign_in_time;
    milliseconds z3950_idle;
    size_t z3950_sets;
} config_limits;

typedef struct access_rule access_rule;

typedef enum { MERGE_RELEVANCE, MERGE_INTERLEAVE, MERGE_PRIORITY } merge_order;

typedef struct {
    const char *name; /* It is "" for the database of all sources. */
    const char *title;
    GPtrArray *sources; /* Its items are source_settings. */
    merge_order merge;
    bool matches;             /* Duplicates become one hit. */
    const char *locale;       /* The language to sort by; or NULL. */
    link_resolver resolver;   /* Its url is NULL for the gateway's own resolver. */
    bool link_in_record;      /* The OpenURL also stands in each record. */
    bool sends_marc8;         /* To a Z39.50 client that has negotiated no charset. */
    bool warn_of_partial;     /* A failed source also gives diagnostic 59. */
    name_list allow;          /* The groups of its own allow:; or NULL. */
    const access_rule *rules; /* See rights.h. It is NULL if no rule applies. */
} database_settings;

/* A record schema that the user's own XSLT makes. */
typedef struct {
    const char *name;
    const char *identifier;
    const char *title;
    const record_format *from;
    stylesheet *stylesheet;
} user_schema;

/* It is counted by reference, since requests and sources outlast a reload. */
typedef struct config {
    arena *arena;
    struct config *whole; /* It points to itself, unless this is a view: see rights_view(). */
    GHashTable *views;
    size_t references;
    GPtrArray *temporary_stores; /* See file_sources.h. */

    const char *path; /* That of its file; or NULL. */
    listen_address listen;
    listen_address z3950_listen;    /* Its host is NULL if there is no Z39.50 server. */
    const char *z3950_term_charset; /* That of its clients' terms that are not UTF-8; or NULL. */
    access_settings access;
    bool is_restricted;
    redis_address redis;
    const char *access_log; /* A path, or "-" for standard output; or NULL. */
    bool logs_queries;
    const char *public_url; /* It has no slash at its end, and may be NULL. */
    const char *templates;  /* The folder of the library's own templates; or NULL. */
    linking_settings linking;
    describing_settings describing;
    file_list thesaurus_files;
    thesaurus *thesaurus; /* It is NULL until thesaurus_files_load(). */
    urn_settings urn;
    const char *repository_id; /* It stands in OAI identifiers. */
    const char *admin_email;   /* It may be NULL. */
    milliseconds timeout;
    system_list *systems;
    cql_options cql;
    config_limits limits;
    database_settings everything; /* Its options are the other databases' defaults. */
    GPtrArray *databases; /* Its items are database_settings. Each source has one of its own. */
    GPtrArray *schemas;   /* Its items are user_schemas. */
} config;

/* Makes a config with the defaults and no sources. */
config *config_new(void);
const config *config_ref(const config *config);
void config_unref(const config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(config, config_unref)

void database_clear(void *database);

/* Adds a source with the config's defaults, and a database that has it alone. */
source_settings *config_add_source(config *config, const backend *backend, const char *name,
                                   const char *url, const char *where);
database_settings *config_add_database(config *config, const char *name);

/* Sets the fingerprint and secrets of a source that has been read. `digest` has been given the
 * source's section of the file, and cannot be used afterwards. */
void config_complete_source(config *config, source_settings *source, GChecksum *digest);

/* A source whose fingerprint is unchanged outlasts a reload, and goes on with its old settings.
 * This makes the fingerprint depend on `text` too. */
void config_extend_fingerprint(config *config, source_settings *source, const char *text);

/* Adds a SOURCE from the command line, and names it after its database or file. */
source_settings *config_add_url(config *config, const char *url, GError **error);

/* Checks a SOURCE, and makes a path in it start at `folder`. A file's address is its full path. */
const char *config_read_url(config *config, const char *url, const char *folder, GError **error);

/* Finds a database by its name in any case, or gives NULL. The name "" stands for all sources, and
 * a view that has no sources lacks it. */
const database_settings *config_database(const config *config, const char *name);

const source_settings *config_source(const config *config, const char *name);

/* Gives the database that has this source alone. */
database_settings *config_own_database(const config *config, const source_settings *source);

/* Whether a source's hits are listed with books from others. See `is_among_books` in source.h. */
bool database_has_books_beside(const database_settings *database);

/* Whether the source reads the store at that URL, whose path may be relative. */
bool config_source_has_url(const source_settings *source, const char *url);

/* Gives the indexes that a source defines for the store at that URL; or NULL. */
const local_indexes *config_store_indexes(const config *config, const char *url);

/* Calls each source's `prepare` method, which blocks. Without a config file, a store has the
 * indexes that it was built with. */
void config_prepare_sources(config *config);

/* Gives its title, or else its name, or else "All sources". */
const char *database_title(const database_settings *database);

/* Finds a schema by its name or identifier, or gives NULL. */
const user_schema *config_schema(const config *config, const char *name);

/* What a store's OAI identifiers begin with. */
const char *config_oai_prefix(const config *config, const source_settings *store, arena *arena);

/* Gives the config's part of a request to harvest into that store. The caller adds `settings`,
 * `cancelled` and any options. */
harvest_request config_harvest_request(const config *config, const source_settings *store,
                                       arena *arena);

/* Whether the thesaurus has been loaded, and has headings for the subject directory. */
bool config_has_directory(const config *config);

bool config_has_users(const config *config);

/* Whether requests may come through a proxy, so that one from loopback could be anyone's. */
bool config_has_proxy(const config *config);

/* Where a database's links lead. `own_url` is the gateway's address if the config gives none. */
link_resolver config_resolver(const config *config, const database_settings *database, arena *arena,
                              const char *own_url);

/* Gives the database that the resolver searches; or NULL if linking: names one that does not exist.
 */
const database_settings *config_linking_database(const config *config);
