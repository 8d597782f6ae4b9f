/* Keeps a catalogue's sessions within its cap when several have them open: the nodes that share a
 * Redis, and in one node the source before and after a reload.
 *
 * Each seat always belongs to some node. It passes to another that wants it only when the first has
 * closed its session. So when Redis is away, every node simply keeps those that it has. */
#pragma once

#include "backends/source.h"
#include "base/io/redis.h"

typedef struct seats seats;

/* `redis` may be NULL. `node` is a name that no other has, and that a restart does not change. */
seats *seats_new(loop *loop, redis *redis, const char *node);
void seats_free(seats *seats);

/* Leaves the node's name to a process that is to take this one's place, and goes on under another.
 */
void seats_make_way(seats *seats);

/* Sources of one name have one cap, which is that of the last to join, perhaps again. One leaves
 * before it is closed. */
void seats_join(seats *seats, source *source);
void seats_leave(seats *seats, source *source);
