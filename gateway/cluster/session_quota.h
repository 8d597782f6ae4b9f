/* Keeps a catalogue's sessions within its cap when several have them open: the nodes that share a
 * Redis, and in one node the source before and after a reload.
 *
 * Each seat always belongs to some node. It passes to another that wants it only when the first has
 * closed its session. So when Redis is away, every node simply keeps those that it has. */
#pragma once

#include "backends/source.h"
#include "base/io/redis.h"

typedef struct session_quota session_quota;

/* `redis` may be NULL. `node` is a name that no other has, and that a restart does not change. */
session_quota *session_quota_new(loop *loop, redis *redis, const char *node);
void session_quota_free(session_quota *quota);

/* Leaves the node's name to a process that is to take this one's place, and goes on under another.
 */
void session_quota_make_way(session_quota *quota);

/* Sources of one name have one cap, which is that of the last to join, perhaps again. One leaves
 * before it is closed. */
void session_quota_join(session_quota *quota, source *source);
void session_quota_leave(session_quota *quota, source *source);
