/* One source's part in one search or scan: its cursor, its deadline, and how it has fared. */

#pragma once

#include "gateway/search/bookmark.h"
#include "gateway/search/breaker.h"
#include "gateway/search/incoming.h"
#include "gateway/search/page.h"

typedef struct branch branch;
typedef void branch_fn(void *context, branch *branch);

/* What the branches of one search have in common. It outlives them. */
typedef struct {
    loop *loop;
    tasks *tasks;
    incoming_replies *incoming;
    char *caller; /* whom they work for now; it may change while no fetch is out */
    /* Called from the loop after each fetch, whether it worked or failed; and during a large one,
     * as the memory that it takes grows. */
    branch_fn *progressed;
    void *context;
} branch_owner;

struct branch {
    source_report report;
    cursor *cursor; /* NULL if the source cannot take the query */
    bool fetching;
    bool was_answering; /* when its time ran out, most of which earlier fetches had taken */

    /* What the last fetch brought, until it is taken: an arrival for each position from `start`. */
    GPtrArray *arrived;
    size_t start;
    batch_order order;
    GArray *terms; /* what a scan brought, or NULL */

    /* These are the list's. */
    size_t rank;     /* among the database's sources, from 0 */
    size_t taken;    /* how many of its positions have been dealt with */
    place frontier;  /* nothing that it has still to give comes before this */
    key_table *keys; /* of the records that have been dealt with */

    /* The rest is the branch's own. */
    bool is_scan;
    span wanted; /* by the last fetch */
    span asked;  /* of the source, in its own positions; for a scan, the terms before and after */
    enum {
        ASKED_PLAINLY,
        ASKED_WITH_LAST_READ,
        ASKED_FOR_THE_PLACE,
        ASKED_FOR_A_TWIN,
        ASKED_AGAIN
    } purpose;
    GPtrArray *gathered; /* what has come of `asked`, for the last three purposes */
    bool may_repeat;     /* it has had records from more than one search */
    bookmark mark;
    size_t first_hits;
    size_t furthest; /* the highest position that has ever arrived */
    size_t size;     /* of all its arrivals */

    const branch_owner *owner;
    breaker *breaker;
    task *starting;          /* before the source is asked; or NULL */
    bool is_at_source;       /* then */
    batch_reader *reader;    /* and after it has answered; or NULL */
    incoming_reply incoming; /* while it is at the source; for a scan, until it is merged */
    timer *deadline;
    milliseconds began;
    milliseconds timeout;
    milliseconds allowance;
    milliseconds cutoff;
    milliseconds grace;
};

branch *branch_new(const branch_owner *owner, breaker *breaker, const question *question);
void branch_free(branch *branch);

/* Gives each its timeout again, or `shorter` if that is above 0, to spend on as many fetches as one
 * request needs. A source's clock stands still while others are waited for. */
void branches_renew(GPtrArray *branches, milliseconds shorter);

/* Leaves each some time for its next rounds, after a source that hung has used up the request's. */
void branches_excuse(GPtrArray *branches);

/* Gives them back the time that the gateway's own work has taken of the request's. */
void branches_postpone(GPtrArray *branches, milliseconds time);

/* These also clear an earlier failure. */
void branch_fetch(branch *branch, size_t start, size_t count);
void branch_scan(branch *branch, size_t before, size_t after);

/* Adds the next records to those that have arrived. */
void branch_fetch_more(branch *branch, size_t count);

/* Fetches positions that were read before, and `margin` more on each side in case they have moved.
 * Nothing is counted or checked, and `start` is where the first would stand if nothing had moved.
 */
void branch_fetch_again(branch *branch, span positions, size_t margin);

/* Does nothing unless a fetch is out. What that has brought so far is dropped. */
void branch_cancel(branch *branch);

/* Takes over the diagnostic, and drops what has arrived. No fetch may be out. */
void branch_fail(branch *branch, diag *problem);

/* Replaces what has arrived, and takes the array over. It may be NULL. */
void branch_set_arrived(branch *branch, GPtrArray *arrived);

/* Whether that record belongs in the list. A source whose results shift gives some again. */
bool branch_is_new(branch *branch, const arrival *item);

/* Its last position. Positions stay as they were first counted, though its results shift. */
size_t branch_end(const branch *branch);

/* At most how many records it has still to give, counting those that have arrived. */
size_t branch_remaining(const branch *branch);

/* Whether it has any, or has yet to say. */
bool branch_has_more(const branch *branch);

/* The bytes that a task goes through to take what has arrived; and all that the branch holds. */
size_t branch_work(const branch *branch);
size_t branch_memory(const branch *branch);
