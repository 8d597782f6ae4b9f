/* Runs the harvests that have an every:, while the gateway serves. Each store has one thread, on
 * which its harvests take turns. */
#pragma once

#include "gateway/search/searcher.h"

typedef struct schedule schedule;

schedule *schedule_start(loop *loop, const searcher *searcher);

/* Interrupts any harvest that is under way, and waits for it. The next start resumes it. */
void schedule_stop(schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(schedule, schedule_stop)
