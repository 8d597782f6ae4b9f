/* What a source has given for one position, from the time that it is parsed until it becomes a hit;
 * and the task that parses a back end's batch into such records. */
#pragma once

#include "backends/source.h"
#include "gateway/search/fetching/record_key.h"

typedef struct {
    char *fault; /* why there is no record; if it is set, the other members mean nothing */
    record_key key;
    record_original original; /* it has no bytes if another node has sent only the key */
    GArray *holdings;         /* its copies; or NULL */
    unsigned repairs;
    bool is_outdated; /* see fetched_record; it fills its position, but makes no new hit */
    bool is_excluded; /* the same holds of this */
    bool is_doubted;  /* it may be in another charset than was assumed */

    record *parsed;    /* or NULL */
    size_t kept_bytes; /* the memory of `parsed`, if that is kept between uses; or 0 */
} received_record;

/* Returns the parsed record, which is valid until received_record_close(); or NULL if there is no
 * record. It may be partial: see batch_reader_start(). */
record *received_record_open(received_record *item);
void received_record_close(received_record *item);

/* Makes an array that owns the records that are put in it. They must come from g_new0(). */
GPtrArray *received_records_new(void);

static inline received_record *received_record_at(const GPtrArray *records, size_t i)
{
    return records->pdata[i];
}

/* The memory of the records, not counting their parsed forms. `records` may be NULL. */
size_t received_records_size(const GPtrArray *records);
size_t received_records_largest(const GPtrArray *records);

typedef struct batch_reader batch_reader;

/* `records` has one received_record for each record of the batch. The callee takes it over. */
typedef void batch_reader_fn(void *context, const batch *batch, GPtrArray *records);

/* Parses the batch in a task, and calls `done` later unless it is cancelled. A record of more than
 * `max_record` bytes becomes a fault. Besides its copies, only the `wanted` fields of a record are
 * sure to be read. */
batch_reader *batch_reader_start(const cursor *from, const batch *batch, size_t max_record,
                                 const marc_tags *wanted, batch_reader_fn *done, void *context);
void batch_reader_cancel(batch_reader *reader);

/* The bytes of the batch that is being parsed. */
size_t batch_reader_size(const batch_reader *reader);
