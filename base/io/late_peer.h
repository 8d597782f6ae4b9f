/* A peer's time limit can run out only because the loop was busy. So before blaming the peer, ask
 * whether it has done its part, and if so, look again after RECHECK_PEER milliseconds. */
#pragma once

#include "base/io/loop.h"

enum { RECHECK_PEER = 100 };

/* Whether the peer has sent bytes that are still to be read (WATCH_READ), or has made room for more
 * to be written (WATCH_WRITE). */
bool socket_waits_for_loop(int fd, watch_kind kind);
