/* What every kind of source offers. All of it is called on the loop, and none of it blocks. */
#pragma once

#include "backends/settings.h"
#include "base/io/tasks.h"
#include "base/io/workers.h"
#include "records/record.h"
#include "records/sorting.h"

#include <stdatomic.h>

typedef struct backend backend;

/* A back end's own source and cursor each start with one of these. */
typedef struct {
    const backend *backend;
    const source_settings *settings;
    /* Why the last scheduled harvest into it has failed; or NULL. It is kept here because a store
     * that is busy or broken cannot note that itself. The source frees it. */
    char *harvest_failure;
} source;

typedef struct {
    const cql_query *query; /* for a scan, one clause that has passed cql_read_scan() */
    bool is_scan;
    sort_order order;
    size_t sort_limit; /* with no more hits than this, the gateway will sort them itself */
} source_query;

/* One question at one source. */
typedef struct {
    source *source;
    char *native;  /* the query in the source's language */
    size_t memory; /* what it holds, in bytes */
    /* These are set before each fetch, by whoever asks for it. */
    milliseconds deadline; /* the fetch is cancelled then */
    const char *caller;    /* whose share of the sessions it takes; it lasts until the fetch ends */
    tasks *tasks;          /* for reading large replies */
    /* Is told how many bytes the fetch holds while its replies come in. It may be NULL. */
    void (*on_size)(void *context, size_t bytes);
    atomic_bool is_queued; /* its fetch is waiting for its turn, and the source has not seen it */
    bool is_sorted; /* the source is asked to sort, as it must be again if it searches again */
} cursor;

/* Of sessions or connections, and of the fetches that are waiting for one. */
typedef struct {
    size_t open;
    size_t busy;
    size_t waiting;
} source_load;

/* What stands at one position of a source's results. */
typedef struct {
    record_original original; /* without a format, it is XML that has not been looked at */
    GArray *holdings;         /* any that came beside the record; or NULL */
    char *fault;              /* why there is no record; then `original` is empty */
    bool is_outdated; /* it has been changed, and is no longer a hit or no longer sorts there */
} fetched_record;

/* An entry of an index. */
typedef struct {
    char *value;   /* what to search for */
    char *display; /* or NULL */
    bool counted;
    size_t count;
} scan_term;

typedef enum {
    ORDER_OWN,
    ORDER_BY_SOURCE, /* the source has sorted by its own rules */
    ORDER_EXACT,     /* by the very keys of sorting.h */
} batch_order;

typedef struct {
    diag *problem; /* if the fetch failed; then the rest means nothing */
    size_t hits;
    size_t reachable;        /* the source gives nothing after this position, whatever it counts */
    bool partial;            /* the source says that its search was cut short */
    bool has_changed;        /* the back end knows that the results are no longer what they were */
    bool is_from_new_search; /* which need not have found what the fetches before it did */
    bool has_more;           /* it has stopped early, and the rest is to be had by another fetch */
    /* One for each position that was asked for and can be reached, in order. */
    GArray *records;
    size_t size;         /* of their bytes, or of the terms */
    size_t most_at_once; /* that came in one of the source's replies */
    batch_order order;
    GArray *terms;    /* from a scan */
    unsigned repairs; /* that were made before the deliveries took shape */
} batch;

typedef void batch_fn(void *context, const batch *batch);

struct store;

/* Work to be done with a source's store: see store/store.h. */
typedef struct {
    const char *caller; /* Whose share of the workers it takes; NULL for the program's own work. */
    const atomic_bool *cancelled; /* It must not be NULL. */
    /* It is called on a worker, in a transaction that only reads, and perhaps more than once. */
    bool (*read)(void *context, struct store *store, GError **error);
    /* It is always called, on the loop, even after cancelling: later, or from workers_withdraw().
     * `error` is NULL on success. */
    void (*done)(void *context, const GError *error);
    void *context;
} store_task;

/* What the `indexes` in a source's settings map CQL's indexes to. */
typedef enum { MAPS_NO_INDEXES, MAPS_TO_ATTRIBUTES, MAPS_TO_NAMES } index_mapping;

/* A back end states here what it can do. Other code tests these fields, and never which back end it
 * has. */
struct backend {
    const char *name;
    const char *language; /* That of its native queries. */
    bool (*accepts)(const source_settings *settings);
    const char *keys;       /* The settings that it reads, beyond those of every source. */
    const char *key_advice; /* It is added to the message about any other setting; or NULL. */
    index_mapping index_mapping;
    bool doubts_charset; /* Its ISO 2709 may be in any charset. A store's was checked on loading. */
    bool fetches_cheaply;      /* A few hundred more records cost little time. */
    bool translates_by_schema; /* Its native query depends on what it finds on being opened. */

    /* A source that is down still opens. An error begins with the place in the config if it has
     * one of its own, and then has the code ERROR_HAS_LOCATION. The settings outlive the source,
     * which outlives its cursors. */
    source *(*open)(const source_settings *settings, loop *loop, GError **error);
    void (*close)(source *source);

    /* Does no I/O. Gives a cursor, or NULL and the reason why the source cannot take the query. */
    cursor *(*translate)(source *source, const source_query *asked, diag **problem);

    /* Searches if it has to, and gets `count` records from position `start`, which counts from 1.
     * Calls `done` later, from the loop, unless it is cancelled. One fetch at a time. */
    void (*fetch)(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context);
    /* The same for a scan: up to `before` terms that come before the clause's, and `after` from it
     * on. */
    void (*scan)(cursor *cursor, size_t before, size_t after, batch_fn *done, void *context);
    void (*cancel)(cursor *cursor);

    /* No fetch may be out. */
    void (*release)(cursor *cursor);

    source_load (*load)(source *source);
    /* For a cap that nodes share, or else NULL: changes how many sessions it may have, which may be
     * none. It closes any that are too many as soon as they are free. */
    void (*allow)(source *source, size_t sessions);

    /* For a source that is a store, or else NULL: runs the task on the source's workers, within its
     * timeout. A store of the wrong format is an error. The result is for workers_withdraw(). */
    worker_job *(*read_store)(source *source, const store_task *task);
};

/* Whether its sources are stores, which can be published, verified and written to. `backend` may be
 * NULL. */
static inline bool backend_has_store(const backend *backend)
{
    return backend && backend->read_store;
}

/* Whether the config says that the source's own sort can be relied on for all the keys. */
bool source_may_sort(const source_settings *settings, const sort_order *order);

/* For back ends: calls the cursor's `on_size`, with the context of the fetch that is out. */
void cursor_report_size(const cursor *cursor, void *context, size_t bytes);

/* For back ends: a batch starts empty, and owns what is added to it. */
batch batch_empty(void);
void batch_clear(batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, batch_clear)
void batch_add(batch *batch, const record_format *format, const char *charset, const void *bytes,
               size_t length);
/* Takes over what the delivery holds. */
void batch_move_in(batch *batch, fetched_record *item);

/* Adds XML that fetched_record_read() will look at, where it holds up nobody. */
void batch_add_unread_xml(batch *batch, const char *bytes, size_t length);

/* These add the first record in the XML, or else a fault. */
void batch_add_xml(batch *batch, xmlNode *element);
void batch_add_xml_text(batch *batch, const char *bytes, size_t length);
/* Copies the texts. A negative `count` is not known. */
void batch_add_term(batch *batch, const char *value, const char *display, gint64 count);
/* Whether it is time to hand it over with `has_more`, so that its memory is counted. */
bool batch_is_full(const batch *batch);

/* Whether it has enough to be handed over with `has_more`. The next fetch begins with its last
 * record again, so a batch of one would bring no progress. */
bool batch_can_end(const batch *batch);
void batch_add_fault(batch *batch, const char *fault, ...) G_GNUC_PRINTF(2, 3);

/* The delivery's record with its holdings; or NULL, and why it cannot be read. On any thread. */
record *fetched_record_read(const fetched_record *item, GError **error);
