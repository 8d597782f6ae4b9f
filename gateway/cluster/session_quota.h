/* Keeps the sessions that are open at one target within its `connections` limit, when several
 * parties open them: the nodes that share a Redis, and within one node the source from before a
 * reload and the one from after it.
 *
 * Each of the target's sessions is always granted to some node. It passes to another node only
 * after the first has closed it. So while Redis is away, every node keeps what it was granted, and
 * the limit still holds. */
#pragma once

#include "backends/source.h"
#include "base/io/redis.h"

typedef struct session_quota session_quota;

/* `redis` may be NULL. `node` is a name that no other node has, and that survives a restart. */
session_quota *session_quota_new(loop *loop, redis *redis, const char *node);
void session_quota_free(session_quota *quota);

/* Frees the node's name for a process that is about to replace this one. This process goes on under
 * a temporary name, so that the sessions that it still has open are counted. */
void session_quota_release_name(session_quota *quota);

/* Puts a source under the quota, if its back end has sessions. Sources with the same name share one
 * limit: that of the source that joined last. A source may join again to become the last. */
void session_quota_join(session_quota *quota, source *source);

/* A source must leave before it is closed. */
void session_quota_leave(session_quota *quota, source *source);
