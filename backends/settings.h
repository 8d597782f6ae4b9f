/* What the config says about a source. docs/configuration.md describes each setting. */
#pragma once

#include "base/io/loop.h"
#include "cql/to_pqf.h"
#include "cql/to_remote.h"
#include "records/dc/dc.h"
#include "records/marc/marc.h"

/* What a source is asked for, and how its ISO 2709 records are read. */
typedef struct {
    const char *name;
    marc_syntax marc;
    enum { ASK_FOR_MARC, ASK_FOR_OPAC, ASK_FOR_XML } request;
} source_syntax;

#define SOURCE_SYNTAXES "marc21 unimarc cnmarc ccf opac xml"
const source_syntax *source_syntax_named(const char *name);

typedef enum { REMOTE_1_1, REMOTE_1_2, REMOTE_2_0 } remote_version;
typedef enum { REMOTE_GET, REMOTE_POST, REMOTE_SOAP } remote_method;

/* The CQL that a server of that version is first sent. */
#define remote_cql_dialect(version) ((version) == REMOTE_1_1 ? CQL_WITHOUT_ADJ : CQL_1_2)

/* A table or column, with the place to begin a message about it with. */
typedef struct {
    const char *name; /* NULL if it is not given */
    const char *place;
} sql_name;

typedef struct mapped_column {
    dc_element element;
    sql_name column;
    const char *separator; /* between repeated values; or NULL */
    struct mapped_column *next;
} mapped_column;

/* The key of a table's harvest is its source's name in quotes, after this. */
#define TABLE_KEY_PREFIX "source "

/* One of the places that a store is filled from. */
typedef struct harvest_settings {
    const char *place;
    const char *key;   /* what the store knows it by */
    const char *label; /* for messages; it holds no password */
    const char *url;   /* or else: */
    const char *table_name;
    const struct source_settings *table;
    const char *user;
    const char *password;
    bool has_credentials; /* Any password or key is used, even in the url or by the table. */
    const char *ca_file;
    const char *format; /* a metadataPrefix; NULL for the best */
    const char **sets;
    size_t set_count;
    size_t retries;
    milliseconds timeout;
    milliseconds every;      /* 0 if only by command */
    milliseconds full_every; /* below 0 if it is not given */
    struct harvest_settings *next;
} harvest_settings;

typedef struct source_settings {
    const char *name;
    const char *title;
    const char *place; /* where it was configured, to begin a message with */
    const char
        *fingerprint; /* a digest of all that is said of it, and of the files that it names */
    const char *url;
    const char *user;
    const char *password;
    const char *group;
    const char **secrets; /* all its passwords and keys, and its harvests', and then NULL */
    const char *ca_file;
    size_t connections;
    size_t max_record;
    milliseconds timeout;
    const char *record_url; /* a template for a record's own page; or NULL */
    const char *known_item; /* CQL that must find something; or NULL */

    const char *charset; /* interned */
    source_syntax syntax;
    const char *schema; /* or element set, that records are asked for in; NULL for the usual */
    size_t page_size;   /* the most records to ask for at once */
    unsigned sorts;     /* a bit for each filing_field by which its own sort can be relied on */
    const cql_index_map *indexes;

    /* Z39.50 */
    const char *holdings_charset;
    const char *query_charset;
    size_t message_size; /* 0 for as much as a record may need */
    bool piggybacks;     /* records may be asked for with the search */
    bool negotiates;     /* UTF-8 is proposed when a session starts */
    pqf_profile profile;

    /* SRU */
    remote_version version;
    remote_method method;

    /* A store */
    harvest_settings *harvests;
    milliseconds every; /* the default of those */
    /* Whether the config names groups for it, and whether they leave anybody out. The top-level
     * allow: is only a default, and counts for neither. */
    bool has_groups;
    bool is_restricted;
    bool checks_restriction; /* it is served without an allow: of its own: see store/backend.h */

    /* A table */
    sql_name table;
    sql_name id;
    sql_name marc;
    mapped_column *fields;
} source_settings;

/* How long a caller waits for a session or connection before it takes one from a caller with more.
 */
static inline milliseconds source_interrupt_after(const source_settings *source)
{
    return CLAMP(source->timeout / 4, 1, 1000);
}

/* What readers are shown. */
static inline const char *source_title(const source_settings *source)
{
    return source->title ? source->title : source->name;
}

static inline bool source_harvests(const source_settings *store, const char *key)
{
    const harvest_settings *each = store->harvests;
    while (each && !g_str_equal(each->key, key))
        each = each->next;
    return each;
}
