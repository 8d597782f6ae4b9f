/* A result set as the nodes share it: what it is a search for, and then each step by which it grew.
 *
 * A list depends on its sources' answers alone, so a node that takes the same steps has the same
 * list. It offers each new step before it serves from it, and the first offer wins. */
#pragma once

#include "base/io/redis.h"
#include "gateway/search/plan.h"

typedef struct journal journal;

/* Begins one, in that caller's share of Redis. NULL if Redis is away or `redis` is NULL. The limits
 * outlive it. */
journal *journal_begin(redis *redis, const config_limits *limits, const search_plan *plan,
                       const char *caller);

/* One that another node has begun. */
journal *journal_join(redis *redis, const config_limits *limits, const char *name);

void journal_free(journal *journal);

const char *journal_name(const journal *journal);

/* `missed` holds, as GBytes, steps that others have taken. Any that was offered is then void, and
 * there may be more to ask for. */
typedef void journal_fn(void *context, const GPtrArray *missed);

/* Offers a step, or with NULL only asks. Returns false, and calls nothing, if the set must do
 * without the others. One call at a time. */
bool journal_offer(journal *journal, GBytes *step, journal_fn *done, void *context);

/* Makes a key of set_cache.c lead to the set at every node, or with a NULL journal to none.
 * `lifetime` is an id's, or 0. */
void journal_claim(redis *redis, const journal *journal, const char *key, milliseconds lifetime);

/* paging_history_note() for all nodes. Where that would give true, `mixed_key` leads to the set. */
void journal_note_reader(const journal *journal, const char *reader, const char *fingerprint,
                         const char *mixed_key);

/* Where a key leads. */
typedef struct {
    const char *name; /* of the journal */
    milliseconds lifetime;
    milliseconds age;
    const char *scope; /* these three are the plan's */
    const char *query_text;
    sort_order order;
} shared_claim;

/* Looks the keys up, and counts as using them. journal_claim_at() reads what `done` is given. */
redis_call *journal_look_up(redis *redis, const GPtrArray *keys, redis_fn *done, void *context);
bool journal_claim_at(const GPtrArray *values, size_t index, shared_claim *claim);
