/* Harvests at their intervals, while the gateway serves. Each store has a thread for them. */
#pragma once

#include "gateway/search/searcher.h"

typedef struct schedule schedule;

schedule *schedule_start(loop *loop, const searcher *searcher);

/* Interrupts what is under way, which the next start takes up again. */
void schedule_stop(schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(schedule, schedule_stop)
