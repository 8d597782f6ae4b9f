/* One source's part in one search or scan: its cursor, its deadline, and how it has fared. */
#pragma once

#include "gateway/search/bookmark.h"
#include "gateway/search/breaker.h"
#include "gateway/search/page.h"

typedef struct branch branch;
typedef void branch_fn(void *context, branch *branch);

struct branch {
    source_report report;
    cursor *cursor; /* NULL if the source cannot take the query */
    bool fetching;
    bool was_answering; /* when its time ran out, most of which earlier fetches had taken */

    /* What the last fetch brought, until it is taken: a record for each position from `start` on,
     * or NULL for one that cannot be read. */
    GPtrArray *arrived;
    size_t start;
    batch_order order;
    GArray *terms; /* what a scan brought, or NULL */

    /* These are the list's. */
    size_t rank;    /* among the database's sources, from 0 */
    size_t taken;   /* how many of its positions have been dealt with */
    place frontier; /* nothing that it has still to give comes before this */

    /* The rest is the branch's own. */
    span wanted; /* by the fetch that is out */
    span asked;  /* of the source, in its own positions */
    enum { ASKED_PLAINLY, ASKED_WITH_LAST_READ, ASKED_FOR_THE_PLACE } purpose;
    bookmark mark;
    size_t first_hits;
    GArray *seen;    /* a hash of each record taken */
    size_t furthest; /* the highest position that has ever arrived */
    breaker *breaker;
    loop *loop;
    timer *deadline;
    milliseconds began;
    milliseconds timeout;
    milliseconds allowance;
    milliseconds cutoff;
    milliseconds grace;
    branch_fn *done;
    void *context;
};

/* `done` is called from the loop after each fetch, whether it worked or failed. */
branch *branch_new(loop *loop, breaker *breaker, const question *question, branch_fn *done,
                   void *context);
void branch_free(branch *branch);

/* Gives each its timeout again, or `shorter` if that is above 0, to spend on as many fetches as one
 * request needs. A source's clock stands still while others are waited for. */
void branches_renew(GPtrArray *branches, milliseconds shorter);

/* Leaves each some time for its next rounds, after a source that hung has used up the request's. */
void branches_excuse(GPtrArray *branches);

/* These also clear an earlier failure. */
void branch_fetch(branch *branch, size_t start, size_t count);
void branch_scan(branch *branch, size_t before, size_t after);

/* Adds the next records to those that have arrived. */
void branch_fetch_more(branch *branch, size_t count);

/* Does nothing unless a fetch is out. */
void branch_cancel(branch *branch);

/* Takes over the diagnostic, and drops what has arrived. */
void branch_fail(branch *branch, diag *problem);

/* An empty array for `arrived`. */
GPtrArray *branch_new_arrivals(void);

/* Counts what has arrived as taken, and hands it over. Records that it has given before, which a
 * source does when its results shift, are made NULL. */
GPtrArray *branch_take(branch *branch);

/* Its last position. Positions stay as they were first counted, though its results shift. */
size_t branch_end(const branch *branch);

/* At most how many records it has still to give, counting those that have arrived. */
size_t branch_remaining(const branch *branch);

/* Whether it has any, or has yet to say. */
bool branch_has_more(const branch *branch);
