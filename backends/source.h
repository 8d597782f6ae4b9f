/* What every kind of source offers. All of it is called on the loop, and none of it blocks. */
#pragma once

#include "base/workers.h"
#include "cql/index_map.h"
#include "records/record.h"

typedef struct {
    const char *name;
    const char *title;
    const char *place; /* where it was configured, to begin a message with */
    const char *url;
    const char *user;
    const char *password;
    const char *group;
    const char *charset; /* interned */
    const cql_index_map *indexes;
    size_t connections;
    size_t max_record;
    milliseconds timeout;
} source_settings;

typedef struct backend backend;

/* A back end's own source and cursor each start with one of these. */
typedef struct {
    const backend *backend;
    const source_settings *settings;
} source;

/* One query at one source. */
typedef struct {
    source *source;
    char *native;  /* the query in the source's language */
    size_t memory; /* what it holds, in bytes */
} cursor;

/* What stands at one position of a source's results. */
typedef struct {
    record_original original;
    char *fault; /* why there is no record; then `original` is empty */
} delivery;

typedef struct {
    diag *problem; /* if the fetch failed; then the rest means nothing */
    size_t hits;
    bool partial; /* the source says that its search was cut short */
    /* In order from the first position asked for. If they are fewer than both were asked for and
     * counted, the source goes no further. */
    GArray *deliveries;
} batch;

typedef void batch_fn(void *context, const batch *batch);

struct backend {
    const char *name;
    bool (*claims)(const char *url);
    const char *keys; /* the settings that it reads, beyond those of every source */

    /* Connects to nothing. The settings outlive the source, which outlives its cursors. */
    source *(*open)(const source_settings *settings, loop *loop, workers *workers, GError **error);
    void (*close)(source *source);

    /* Does no I/O. Gives a cursor, or NULL and the reason why the source cannot take the query. */
    cursor *(*translate)(source *source, const cql_query *query, diag **problem);

    /* Searches if it has to, and gets `count` records from position `start`, which counts from 1.
     * Calls `done` later, from the loop, unless it is cancelled. One fetch at a time. */
    void (*fetch)(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context);
    void (*cancel)(cursor *cursor);

    /* No fetch may be out. */
    void (*release)(cursor *cursor);
};

/* For back ends: a batch starts empty, and owns what is added to it. */
batch batch_empty(void);
void batch_clear(batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, batch_clear)
void batch_add(batch *batch, const record_format *format, const char *charset, const void *bytes,
               size_t length);
void batch_add_fault(batch *batch, const char *fault, ...) G_GNUC_PRINTF(2, 3);
