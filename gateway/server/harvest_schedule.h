/* Runs the harvests that have an every:, while the gateway serves. Each store has one thread, on
 * which its harvests take turns. */
#pragma once

#include "gateway/search/searcher.h"

typedef struct harvest_schedule harvest_schedule;

harvest_schedule *harvest_schedule_start(loop *loop, const searcher *searcher);

/* Interrupts any harvest that is under way, and waits for it. The next start resumes it. */
void harvest_schedule_stop(harvest_schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(harvest_schedule, harvest_schedule_stop)
