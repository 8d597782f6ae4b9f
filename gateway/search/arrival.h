/* What a source has given for one position, from when it has been read until it becomes a hit. */

#pragma once

#include "backends/source.h"
#include "gateway/search/record_key.h"

typedef struct {
    char *fault; /* why there is no record; then the rest means nothing */
    record_key key;
    record_original original; /* it has no bytes if another node has told only its key */
    GArray *holdings;         /* any that came beside it; or NULL */
    unsigned repairs;
    bool is_outdated; /* see delivery; it then only marks its place, unless it has been listed */
    bool is_doubted;  /* it may be in another charset than was assumed */

    record *parsed; /* or NULL */
    size_t kept;    /* the memory of that, if it is kept between uses */
} arrival;

/* Its record, which lasts until arrival_close(). NULL if it has none. */
record *arrival_open(arrival *item);
void arrival_close(arrival *item);

/* An array that owns the arrivals that are put in it, which come from g_new0(). */
GPtrArray *arrivals_new(void);

static inline arrival *arrival_at(const GPtrArray *arrivals, size_t i)
{
    return arrivals->pdata[i];
}

/* The bytes of their records, and a little for each. It takes NULL too. */
size_t arrivals_size(const GPtrArray *arrivals);

/* The task of reading the records of a batch. */
typedef struct batch_reader batch_reader;

/* `arrivals` has one for each of the batch's deliveries, and is the callee's to keep. */
typedef void arrivals_fn(void *context, const batch *batch, GPtrArray *arrivals);

/* A record that is longer than `max_record` is a fault. Calls `done` later, unless cancelled. */
batch_reader *batch_reader_start(const cursor *from, const batch *batch, size_t max_record,
                                 arrivals_fn *done, void *context);
void batch_reader_cancel(batch_reader *reader);
size_t batch_reader_size(const batch_reader *reader);
