/* The journal of one result set: a list in Redis that only grows, and that every node can read.
 *
 * It begins with a header that says what was searched for. Each entry after that holds what the
 * sources answered in one round; this file treats entries as opaque bytes. A node offers an entry
 * before it serves anything from it. If two nodes offer the same round, the first offer is kept,
 * and the other node is given that entry instead. So all nodes build their lists from the same
 * answers. */
#pragma once

#include "base/io/redis.h"
#include "gateway/config/config.h"
#include "records/sorting.h"

typedef struct journal journal;

/* What a node needs in order to run the same search. */
typedef struct {
    const char *scope; /* a node may use the journal only if it computes the same scope */
    const char *query_text;
    sort_order order;
} journal_header;

/* Begins a journal, which counts against that caller's share of Redis. Returns NULL if `redis` is
 * NULL or is away. The limits must outlive the journal. */
journal *journal_begin(redis *redis, const config_limits *limits, const journal_header *header,
                       const char *caller);

/* Opens a journal that another node has begun. None of its entries has been read yet. */
journal *journal_join(redis *redis, const config_limits *limits, const char *name);

/* The journal stays in Redis. A pending `done` is not called. */
void journal_free(journal *journal);

const char *journal_name(const journal *journal);

/* Whether this node's list has parted from the journal for good. That happens when it has used an
 * entry that Redis did not get, or when Redis has dropped the journal. */
bool journal_is_detached(const journal *journal);

/* `missed` holds, as GBytes, the next entries that this node has not seen. If there are any, the
 * entry that was offered has been refused, and Redis may have still more. */
typedef void journal_fn(void *context, const GPtrArray *missed);

/* Offers the next entry, or only asks for missed ones if `entry` is NULL. Calls `done` later, and
 * only one call may be pending. Returns false, and calls nothing, if Redis is away or the journal
 * is detached. */
bool journal_offer(journal *journal, GBytes *entry, journal_fn *done, void *context);

/* Reads the first item of a journal's list, as a script has returned it. The header points into
 * `item`, and `*age` is the time since the journal began. Returns false if it is not a header. */
bool journal_read_header(GBytes *item, journal_header *header, milliseconds *age);
