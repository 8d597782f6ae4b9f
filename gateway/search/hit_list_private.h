/* What hit_list_growth.c makes, and hit_list.c reads. */
#pragma once

#include "gateway/search/hit_list.h"
#include "gateway/search/hit_ordering.h"
#include "gateway/search/tail.h"

/* The first round is shared among the sources that have hits, within limits. A share then doubles,
 * to the largest. */
enum { FIRST_ROUND = 100, LEAST_FIRST_SHARE = 10, MOST_FIRST_SHARE = 20 };
enum { LARGEST_ROUND = 500, BEFORE_TAIL = 300 };

typedef void list_fn(hit_list *list);

struct hit_list {
    const config_limits *limits;
    const GPtrArray *breakers;
    source_query asked; /* its query is let go of once the branches have been made */
    source_search_owner owner;
    size_t translated; /* by the present task, in bytes */
    GPtrArray *searches;
    GPtrArray *live; /* those that have not been given up */
    hit_ordering *ordering;
    const GPtrArray *placed;
    tail *tail;
    journal *journal;
    GBytes *own_step; /* while it is written and offered */
    GQueue missed;    /* other nodes' steps, which are still to be taken */

    enum { LIST_READY, LIST_IN_TASK, LIST_AT_JOURNAL } state;
    task *task;
    list_fn *after_task;
    milliseconds task_began;
    size_t memory_before_task; /* these two stand for what only the task may look at */
    bool had_faults_before_task;
    bool is_to_be_renewed;
    milliseconds shorter_timeout;
    bool has_begun; /* its first round is over */
    bool stalled;
    bool is_leaping; /* over positions that no one has asked for */
    bool matches;
    guint finders; /* the sources that had hits in that round */
    size_t first_total;
    loop_fn *changed;
    void *context;
};

static inline source_search *source_search_at(const GPtrArray *searches, guint i)
{
    return searches->pdata[i];
}

static inline size_t first_share(size_t sources)
{
    return CLAMP(FIRST_ROUND / MAX(sources, 1), LEAST_FIRST_SHARE, MOST_FIRST_SHARE);
}

/* The first of the list's positions that its tail lacks, as the tail counts it; or 0. */
size_t hit_list_missing_in_tail(const hit_list *list, size_t first, size_t last);
