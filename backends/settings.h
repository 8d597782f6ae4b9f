/* What the config says about any source. docs/configuration.md describes each setting.
 *
 * A back end that has settings of its own declares a struct that begins with source_settings, and a
 * table of the keys that it takes. backends/sru/settings.c is a short example. */
#pragma once

#include "backends/holdings_setting.h"
#include "base/io/loop.h"
#include "base/settings/values.h"
#include "cql/features.h"
#include "cql/index_map.h"
#include "cql/local_indexes.h"
#include "records/marc/holding_map.h"

enum { DEFAULT_SOURCE_PAGE = 100 };

/* Which record syntax a source is asked for, and how its ISO 2709 records are read. */
typedef struct {
    const char *name;
    marc_syntax marc;
    enum { ASK_FOR_MARC, ASK_FOR_OPAC, ASK_FOR_XML } request;
} source_syntax;

/* The config's name for each filing_field, as in `sorts`. */
extern const char *const source_sort_names[];

/* Gives NULL if there is no syntax of that name. */
const source_syntax *source_syntax_named(const char *name);

/* A text that the config does not give is NULL. */
typedef struct source_settings {
    const struct backend *backend;
    const char *name;
    const char *where; /* Where it stands in the config, to begin a message with. */

    /* Every source takes these keys. */
    const char *url;
    const char *title;
    milliseconds timeout;
    const char *record_url; /* A template for the address of a record's own page. */
    const char *known_item; /* A CQL query that must find something. */
    bool is_optional;       /* Its failure does not make an error of "nothing found". */

    /* A source takes these if its back end lists them, with the SOURCE_KEY macros below. */
    const char *user;
    const char *password;
    const char *ca_file;
    size_t connections;
    const char *charset; /* That of its ISO 2709 records. It is interned. */
    source_syntax syntax;
    const char *schema;    /* The schema or element set that records are asked for in. */
    size_t page_size;      /* The most records to ask for at once. */
    unsigned sorts;        /* A bit for each filing_field by which its own sort can be relied on. */
    bool sends_word_forms; /* A bare word is sent together with its likely forms. */
    bool asks_for_title;   /* A search with many hits is followed by one for the whole title. */
    const cql_index_map *indexes;
    const holding_rule *holdings; /* Where its records have their copies; NULL for the default. */
    const char *system;           /* The name of its profile. If it is NULL, that is found out. */
    cql_features lacking;         /* What it cannot be asked, or misreads. */
    bool lacks_other_indexes;     /* It has only those in `indexes`. */
    const char *reserved;         /* A pattern for text in a term that it takes for syntax. */
    bool keeps_hyphens;   /* It may find an ISBN only with the hyphens that its record has. */
    bool has_open_ranges; /* Without this, date < 1930 would find records that have no year. */
    bool checks_answers;
    const local_indexes *local_indexes; /* Those of a store; or NULL if the config names none. */
    bool is_authority; /* It serves a store's authority records, and not its books. */

    /* The rest is worked out from the whole config. */
    const char *given_keys; /* Those that the config gives for it, with spaces between them. */
    const struct system_list *systems;
    size_t max_filtered;
    size_t max_counted; /* In how many hits facets are counted. */
    size_t max_record;
    size_t max_unpacked;
    const struct thesaurus *thesaurus; /* Only the stores of the subject directory have it. */
    const char *fingerprint; /* A digest of its settings, and of the files that they name. */
    const char **secrets; /* Its passwords and keys, and its harvests'. The list ends with NULL. */
    bool has_groups;      /* The config names groups for it, other than in the top-level allow:. */
    bool is_restricted;   /* Those groups leave somebody out. */
    /* If it reads a store that must be checked for restricted records, this is the source whose
     * harvests and groups count in that check; and otherwise NULL. See store/backend.h. */
    const struct source_settings *store_owner;
} source_settings;

/* Rows for a back end's table of keys. */
#define SOURCE_KEY(name, read, member, most)                                                       \
    {                                                                                              \
        name, read, offsetof(source_settings, member), most                                        \
    }
#define SOURCE_KEY_USER SOURCE_KEY("user", setting_verbatim, user, 0)
#define SOURCE_KEY_PASSWORD SOURCE_KEY("password", setting_verbatim, password, 0)
#define SOURCE_KEY_CA_FILE SOURCE_KEY("ca-file", setting_ca_file, ca_file, 0)
#define SOURCE_KEY_CONNECTIONS SOURCE_KEY("connections", setting_count, connections, 10000)
#define SOURCE_KEY_CHARSET SOURCE_KEY("charset", setting_charset, charset, 0)
#define SOURCE_KEY_SYNTAX SOURCE_KEY("syntax", setting_syntax, syntax, 0)
#define SOURCE_KEY_HOLDINGS SOURCE_KEY("holdings", setting_holdings, holdings, 0)
#define SOURCE_KEY_SCHEMA SOURCE_KEY("schema", setting_text, schema, 0)
#define SOURCE_KEY_PAGE_SIZE SOURCE_KEY("page-size", setting_count, page_size, 10000)
#define SOURCE_KEY_SORTS SOURCE_KEY("sorts", setting_sorts, sorts, 0)
#define SOURCE_KEY_WORD_FORMS SOURCE_KEY("word-forms", setting_flag, sends_word_forms, 0)
#define SOURCE_KEY_TITLE_SEARCH SOURCE_KEY("title-search", setting_flag, asks_for_title, 0)

/* These are for every back end that has `identify`. systems.h declares setting_system(). */
#define SOURCE_KEYS_OF_SYSTEMS                                                                     \
    {"system", setting_system, 0, 0}, SOURCE_KEY("lacks", setting_lacks, lacking, 0),              \
        SOURCE_KEY("other-indexes", setting_other_indexes, lacks_other_indexes, 0),                \
        SOURCE_KEY("reserved", setting_pattern, reserved, 0),                                      \
        SOURCE_KEY("isbn-hyphens", setting_flag, keeps_hyphens, 0),                                \
        SOURCE_KEY("open-ranges", setting_flag, has_open_ranges, 0),                               \
        SOURCE_KEY("check-answers", setting_flag, checks_answers, 0)

setting_fn setting_lacks;         /* It adds to cql_features those that are named. */
setting_fn setting_truncation;    /* It adds the kinds of truncation that are not named. */
setting_fn setting_other_indexes; /* It reads whether they are lacking. */

/* It reads an interned name, which may be one of MARC's own charsets. */
setting_fn setting_charset;

/* It reads the interned name of a charset that text_decode() knows. */
setting_fn setting_reply_charset;

setting_fn setting_syntax; /* It reads a source_syntax. */
setting_fn setting_sorts;  /* It reads the bits of `sorts`. */

/* Reads lines of "index: meaning" into the map. `add` is one of the functions of cql/index_map.h.
 */
typedef bool index_map_add_fn(const cql_index_map **map, arena *arena, const char *index,
                              const char *meaning, GError **error);
bool settings_read_index_map(settings_reader *reader, const setting *key, yaml_node_t *mapping,
                             index_map_add_fn *add, const cql_index_map **map);

/* How long a caller waits for a connection before it takes one from a caller that has more. */
static inline milliseconds source_interrupt_after(const source_settings *source)
{
    return CLAMP(source->timeout / 4, 1, 1000);
}

/* The name that the library's readers are shown. */
static inline const char *source_title(const source_settings *source)
{
    return source->title ? source->title : source->name;
}
