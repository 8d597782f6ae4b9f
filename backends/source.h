/* The interface between the gateway and every kind of source.
 *
 * A back end is the code for one kind of source, such as Z39.50 targets. It fills in a `backend`,
 * and registry.c lists it. The gateway then uses it like this:
 *
 *     source = open(settings)             once for each source in the config
 *     cursor = translate(source, query)   once for each search
 *     fetch(cursor, 1, 10, done)          done() later gets a batch with records 1 to 10
 *     fetch(cursor, 11, 10, done)         and so on, one fetch at a time
 *     release(cursor)
 *     close(source)
 *
 * A back end that has `identify` is not called by the gateway itself, but through catalogue/, which
 * makes up for what its sources cannot do.
 *
 * All of these are called on the loop, and only open() and close() may block. Only cli/probe/ asks
 * which back end a source has. Other code tests a capability in the `backend`, or calls a method.
 */
#pragma once

#include "backends/harvest_settings.h"
#include "base/io/tasks.h"
#include "base/io/workers.h"
#include "cql/word_forms.h"
#include "records/facets.h"
#include "records/sorting.h"

#include <stdatomic.h>

typedef struct backend backend;

/* An open source. A back end's own struct for that begins with this one. */
typedef struct {
    const backend *backend;
    const source_settings *settings;
    const source_settings *profiled; /* Those with its system's profile filled in; or NULL. */
    /* Why the last scheduled harvest into it has failed; or NULL. It is kept here because a store
     * that is busy or broken cannot note that itself. The source frees it. */
    char *harvest_failure;
} source;

/* What has been found out about a catalogue. Each text may be NULL. */
typedef struct {
    const char *system; /* The name of its profile. */
    const char *title;
    bool is_identified;  /* It has been asked which system it runs, or need not be. */
    const char *misread; /* The features that have failed a control. */
} source_knowledge;

/* How many sessions or connections a source has, and how many fetches are waiting for one. */
typedef struct {
    size_t open;
    size_t busy;
    size_t waiting;
} source_usage;

typedef struct {
    /* For a scan, it is one clause that has passed cql_read_scan(). For identify(), it is NULL. */
    const cql_query *query;
    const word_forms *forms; /* Those of its words, for a table. It may be NULL. */
    /* What catalogue/ will test the records for; or NULL. It lasts as long as `query`. A back end
     * refuses the query if its records lack what that searches. */
    const cql_node *tested;
    /* If the query narrows by a facet, this is it with cql_with_whole_title(); or NULL. */
    const cql_query *by_title;
    bool is_scan;
    bool has_word_forms; /* If it is refused, the query without those forms will be asked. */
    bool may_wait;       /* A refusal may wait for the first fetch. */
    bool is_aside; /* It is fetched from once, while another search of the source is to go on. */
    sort_order order;
    size_t sort_limit;   /* With no more hits than this, the gateway will sort them itself. */
    bool is_among_books; /* Its hits are listed with those of other sources, which have books. */
    /* If it wants any values, a fetch gives `facets` in place of records. See `counts_facets`. */
    facet_selection facets;
    /* With `facets`: a search for the same query, whose hits may be counted; or NULL. */
    const struct cursor *listed;
} source_query;

/* How a catalogue is asked a query. Another node must ask in the same way to get the same
 * positions. After a scan, `lacking` says what a search for its terms would have to do without. */
typedef struct {
    cql_features lacking;
    enum { PLAN_OPEN, PLAN_FIXED, PLAN_BY_YEARS, PLAN_WITH_SAMPLES } kind;
} cursor_plan;

/* One search or scan at one source. A back end's own struct for that begins with this one. */
typedef struct cursor {
    /* The back end sets these. */
    source *source;
    /* The query in the source's language. A fetch may replace it, but each text lasts as long as
     * the cursor. */
    char *native;
    size_t memory;         /* How many bytes the cursor holds. */
    atomic_bool is_queued; /* Its fetch is waiting for its turn, and the source has not seen it. */
    struct cursor *delegate; /* Another cursor that is doing its fetch; or NULL. */
    bool is_sorted; /* The source has been asked to sort, and must be in any repeated search. */
    cursor_plan plan;
    bool counts_every_facet; /* After a fetch: a count of its hits would lack no facet. */

    /* Whoever asks for a fetch sets these first. */
    milliseconds deadline; /* The fetch will be cancelled at this time. */
    const char *caller; /* Whose share of the sessions it takes. It lasts until the fetch ends. */
    tasks *tasks;       /* Large replies are read in these, so that they do not hold the loop. */
    /* It is told how many bytes the fetch holds while its replies come in. It may be NULL. */
    void (*on_size)(void *context, size_t bytes);
} cursor;

/* What stands at one position of a source's results. */
typedef struct {
    record_original original; /* If it has no format, it is XML that has not been parsed yet. */
    GArray *holdings;         /* Any holdings that came beside the record; or NULL. */
    char *fault;              /* Why there is no record, in which case `original` is empty. */
    bool is_outdated; /* It has been changed, and is no longer a hit or no longer sorts there. */
    /* It fails a part of the query that the source was not sent. With a `fault`, the source has
     * said that the position has no hit, so nothing is missing. */
    bool is_excluded;
} fetched_record;

/* One term of an index, as a scan lists it. */
typedef struct {
    char *value;   /* What to search for. */
    char *display; /* What to show in its place; or NULL. */
    bool counted;  /* The source has said how many records have the term. */
    size_t count;
} scan_term;

typedef enum {
    ORDER_OWN,       /* The source has not sorted. */
    ORDER_BY_SOURCE, /* It has sorted by its own rules. */
    ORDER_EXACT,     /* It has sorted by exactly the keys of records/sorting.h. */
    ORDER_BY_YEARS,  /* It gives the years in turn, and the records of each in its own order. */
} batch_order;

/* With ORDER_BY_YEARS, no later record sorts before this year. */
typedef struct {
    int year;           /* It is 0 where the records without a date stand. */
    bool is_large_year; /* That year alone has more records than are fetched for sorting. */
} date_bound;

/* The result of one fetch or scan. */
typedef struct {
    diag *problem; /* Why the fetch has failed; or NULL. After a failure, the rest means nothing. */
    size_t hits;
    size_t reachable;        /* The source gives nothing after this position, whatever it counts. */
    bool partial;            /* The source says that its search was cut short. */
    bool has_changed;        /* The back end knows that the results are no longer what they were. */
    bool is_from_new_search; /* The search was repeated, and may have found other records. */
    bool has_more;           /* The fetch has stopped early, and another will get the rest. */
    bool may_omit;         /* Some positions may have excluded records, or ones that came before. */
    bool has_overlaps;     /* The latter is so, since the list is made of several searches. */
    bool is_cut_by_filter; /* `reachable` is the most records that are tested for one search. */
    /* What the source says of itself, in UTF-8: the answer to identify(), or the whole text of a
     * diagnostic. It may be NULL. */
    char *clue;
    /* It has a fetched_record for each position that was asked for and can be reached, in order. */
    GArray *records;
    GArray *terms;        /* It has a scan's scan_terms, and is NULL if there are none. */
    facet_counts *facets; /* Or NULL. */
    GBytes *statistics;  /* A store's first batch of ranked hits has them: see statistics_pack(). */
    size_t size;         /* How many bytes the records or terms have. */
    size_t most_at_once; /* The most records that came in one of the source's replies. */
    batch_order order;
    date_bound bound;
    unsigned
        repairs; /* How many repairs were made to replies before they were split into records. */
} batch;

/* The batch lasts only until this returns. */
typedef void batch_fn(void *context, const batch *batch);

struct store;
struct source_location;

/* Work to be done with a source's store: see store/store.h. */
typedef struct {
    const char *caller; /* Whose share of the workers it takes; NULL for the program's own work. */
    const atomic_bool *cancelled; /* It must not be NULL. */
    /* It is called on a worker, in a transaction that only reads, and perhaps more than once. */
    bool (*read)(void *context, struct store *store, GError **error);
    /* It is always called, on the loop, later, even after cancelling.
     * `error` is NULL on success. */
    void (*done)(void *context, const GError *error);
    void *context;
} store_task;

/* How a back end's sources are configured. None of this needs an open source. The methods after
 * `locate` may be NULL. */
typedef struct {
    /* Whether a source is for this back end. `keys` names the keys that the config gives for it,
     * with spaces between them. */
    bool (*accepts)(const char *url, const char *keys);
    size_t size;            /* That of its struct of settings, which begins with source_settings. */
    const void *defaults;   /* Such a struct, with the defaults of its own fields; or NULL. */
    const setting *keys;    /* The keys that it takes, beyond those that every source takes. */
    const char *key_advice; /* It is added to the message about any other key; or NULL. */
    /* With `identify`, these name its section in a profile, and the clue that identify() gives. */
    const char *section;
    const char *identity;

    /* Says where the source's records are: see location.h. */
    void (*locate)(const source_settings *settings, struct source_location *location);

    /* Completes and checks the settings when `all_sources` have been read. */
    bool (*finish)(source_settings *settings, const GPtrArray *all_sources, arena *arena,
                   GError **error);
    /* If the URL names a file on this machine, gives it with the file's full path, and otherwise
     * NULL. A relative path starts at `folder`, or at the current folder if that is NULL. */
    const char *(*resolve_path)(arena *arena, const char *url, const char *folder);
    /* Whether the URL has no path that a source could be named after. */
    bool (*is_opaque_url)(const char *url);
    /* Gives any part of the login beyond the user and password, such as a group; or NULL. */
    const char *(*other_credential)(const source_settings *settings);
    /* Gives the first of the origins that the source is filled from; or NULL. */
    const harvest_settings *(*harvests)(const source_settings *settings);
    /* Whether a store's harvest: may name the source. */
    bool (*can_be_mirrored)(const source_settings *settings);
} backend_config;

struct backend {
    const char *name;     /* What a message calls one of its sources, after "a". */
    const char *language; /* That of its native queries, in lower case. */
    const backend_config *config;
    bool doubts_charset; /* Its ISO 2709 may be in any charset. A store's was checked on loading. */
    bool counts_facets;  /* It can count the facets of all its hits. */
    /* It finds words only as they are sent, and gives its hits in an order of its own. */
    bool is_catalogue;
    bool
        identifies_apart; /* `identify` is a request of its own, which a sound source may refuse. */
    bool fetches_cheaply; /* A few hundred more records cost little time. */
    /* If it is not NULL, the source cannot be opened as it is. Its records must be loaded into
     * memory, and the source then has that back end. */
    const backend *once_loaded;

    /* A source that is down still opens. An error begins with the place in the config if it has
     * one of its own, and then has the code ERROR_HAS_LOCATION. The settings outlive the source,
     * which outlives its cursors. */
    source *(*open)(const source_settings *settings, loop *loop, GError **error);
    void (*close)(source *source);

    /* Gives a cursor, or NULL and the reason why the source cannot take the query. It does no I/O.
     */
    cursor *(*translate)(source *source, const source_query *asked, diag **problem);

    /* Searches if it has to, and gets `count` records from position `start`, which counts from 1.
     * It calls `done` later, from the loop, unless it is cancelled. */
    void (*fetch)(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context);

    /* Works like `fetch`, and gets up to `before` terms that come before the clause's term, and
     * `after` terms from that one on, in the source's order. It may be NULL if `translate` refuses
     * every scan. */
    void (*scan)(cursor *cursor, size_t before, size_t after, batch_fn *done, void *context);

    /* Ends the fetch or scan that is under way. Its `done` is not called. */
    void (*cancel)(cursor *cursor);

    /* Frees the cursor. No fetch may be under way. */
    void (*release)(cursor *cursor);

    source_usage (*usage)(source *source);

    /* The remaining methods may be NULL. */

    /* Works like `fetch`, and asks the source which system it runs. The answer is the batch's
     * `clue`. The cursor is one that `translate` has made without a query. The source's `settings`
     * may then be replaced by those of its profile. */
    void (*identify)(cursor *cursor, batch_fn *done, void *context);

    /* Only catalogue/ has this. */
    source_knowledge (*knowledge)(source *source, arena *arena);

    /* Gives the native query without opening the source, for the caller to free; or NULL and the
     * reason. A back end lacks it if its queries depend on what it finds on being opened. */
    char *(*show_query)(const source_settings *settings, const cql_query *query, diag **problem);

    /* Changes how many sessions the source may have, which may be none, so that nodes can share one
     * cap. It closes any that are too many as soon as they are free. */
    void (*set_session_cap)(source *source, size_t sessions);

    /* Does what must be done before the source is opened, and may take long, such as upgrading a
     * store. A failure is logged. It gives the store's local indexes, in the arena; or NULL. */
    const local_indexes *(*prepare)(const source_settings *settings, arena *arena);

    /* If the source reads a store that should be closed, gives the key of the harvest that is the
     * reason, in the arena: see store/backend.h. It gives NULL too if the store cannot be read. It
     * blocks, and needs no open source. */
    const char *(*find_restriction)(const source_settings *settings, arena *arena);

    /* Runs the task on the source's workers, within its timeout. Only stores have it. A store of
     * the wrong format is an error. The result is for workers_withdraw(). */
    worker_job *(*read_store)(source *source, const store_task *task);
};

/* ---- What can be told from a source's settings ---- */

/* Makes settings with the back end's defaults, in the arena. */
source_settings *source_settings_new(arena *arena, const backend *backend);

/* Whether the source is a store, which can be published, verified and written to. */
static inline bool source_is_store(const source_settings *settings)
{
    return settings->backend->read_store;
}

/* Gives a hit's id as the library system knows it, or NULL: see store_plain_id(). */
const char *source_plain_id(arena *arena, const source_settings *settings, const char *id);

/* Whether its URL names a file on this machine. */
bool source_is_local(const source_settings *settings);

/* Gives the first of the origins that it is filled from; or NULL. */
const harvest_settings *source_harvests(const source_settings *settings);
bool source_has_harvest(const source_settings *settings, const char *key);
bool source_is_mirror_of(const source_settings *store, const source_settings *table);

/* Whether the config says that the source's own sort can be relied on for all the keys. */
bool source_may_sort(const source_settings *settings, const sort_order *order);

/* ---- For those who receive a batch ---- */

static inline const source_settings *source_settings_in_force(const source *source)
{
    return source->profiled ? source->profiled : source->settings;
}

/* Whether the fetch is waiting for its turn, and the source has not seen it. */
static inline bool cursor_is_queued(const cursor *cursor)
{
    return (cursor->delegate ? cursor->delegate : cursor)->is_queued;
}

/* Gives the record with its holdings; or NULL, and why it cannot be read. Any thread may call it.
 */
record *fetched_record_read(const fetched_record *item, GError **error);

/* The same, by record_read_part(). */
record *fetched_record_read_part(const fetched_record *item, const marc_tags *wanted,
                                 GError **error);

/* ---- For back ends ---- */

/* Calls the cursor's `on_size`, with the context of the fetch that is under way. */
void cursor_report_size(const cursor *cursor, void *context, size_t bytes);

/* A batch starts empty, and owns what is added to it. */
batch batch_empty(void);
void batch_clear(batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, batch_clear)

/* Clears the batch, but leaves large records to be freed away from the loop. */
void batch_discard(batch *batch, tasks *tasks);

/* Adds a copy of a record's bytes. */
void batch_add(batch *batch, const record_format *format, const char *charset, const void *bytes,
               size_t length);

/* Takes over what `item` holds, and leaves that empty. */
void batch_move_in(batch *batch, fetched_record *item);

/* Adds XML without parsing it. fetched_record_read() will do that, away from the loop. */
void batch_add_unread_xml(batch *batch, const char *bytes, size_t length);

/* Each of these adds the first record in the XML, or else a fault. */
void batch_add_xml(batch *batch, xmlNode *element);
void batch_add_xml_text(batch *batch, const char *bytes, size_t length);

/* Adds a position that has no record, with the reason. */
void batch_add_fault(batch *batch, const char *fault, ...) G_GNUC_PRINTF(2, 3);

/* Copies the texts. `count` is negative if it is not known. */
void batch_add_term(batch *batch, const char *value, const char *display, gint64 count);

/* Whether the batch has enough to be handed over with `has_more`. The next fetch begins with its
 * last record again, so a batch of one would bring no progress. */
bool batch_can_end(const batch *batch);

/* Whether it is time to hand the batch over with `has_more`, so that its memory is counted. */
bool batch_is_full(const batch *batch);
