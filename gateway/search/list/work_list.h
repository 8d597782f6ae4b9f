/* A hit list seen as a list of works, in which each work has one row.
 *
 * The hits are read in order. Each joins the row of its work, or begins a new row, which it then
 * leads. So a row is led by its best edition, and never moves. Only the first few thousand hits are
 * grouped, and each later one is a row by itself, so that a deep page need not wait for all the
 * records before it. Rows and positions count from 1.
 *
 * Except where it says otherwise, a function may be called only while neither list is working. */
#pragma once

#include "gateway/search/list/hit_list.h"
#include "gateway/search/positions.h"

typedef struct work_list work_list;

/* `changed` is called later, from the loop, whenever it has grouped more hits. The hit list and the
 * limits must outlive it. */
work_list *work_list_new(const hit_list *hits, const config_limits *limits, tasks *tasks,
                         loop_fn *changed, void *context);

/* These three may be called at any time. */
void work_list_free(work_list *list);
bool work_list_is_working(const work_list *list);
size_t work_list_memory(const work_list *list);

/* Begins to group the hits that have come since the last time, and returns whether there are any.
 * Call this before the hit list grows. A hit that has been grouped keeps its record, so the rows
 * then do not depend on how far the list was read at once. */
bool work_list_catch_up(work_list *list, const char *caller);

/* What a request asks of the list. */
typedef struct {
    size_t first;
    size_t last;
    size_t deepest;     /* a row that begins after this position is left out */
    work_id work;       /* if it is not 0, the range is of that work's editions, and not of rows */
    bool with_editions; /* each row is to come with its editions */
    bool groups_all;    /* every hit is to be grouped first, so that no edition is missing */
} work_range;

/* Returns false if the range can be served. Otherwise it gives the positions that the hit list must
 * have next, of which there are none if it has no count yet. */
bool work_list_lacks(const work_list *list, const work_range *range, position_range *needed);

/* Whether the start of the range can be served, even if the rest cannot. */
bool work_list_has_start(const work_list *list, const work_range *range);

/* The position in the hit list at which that row begins, or 0 if that is not known yet. */
size_t work_list_position(const work_list *list, size_t row);

/* Sets the page's total, and adds as much of the range as can be served. */
void work_list_fill(const work_list *list, const work_range *range, result_page *page);
