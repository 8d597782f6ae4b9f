/* One source's part in one search or scan: its cursor, its deadline, and how it has fared. */

#pragma once

#include "gateway/search/bookmark.h"
#include "gateway/search/breaker.h"
#include "gateway/search/incoming.h"
#include "gateway/search/page.h"

typedef struct source_search source_search;
typedef void source_search_fn(void *context, source_search *search);

/* What the branches of one search have in common. It outlives them. */
typedef struct {
    loop *loop;
    tasks *tasks;
    incoming_replies *incoming;
    char *caller; /* whom they work for now; it may change while no fetch is out */
    /* Called from the loop after each fetch, whether it worked or failed; and during a large one,
     * as the memory that it takes grows. */
    source_search_fn *progressed;
    void *context;
} source_search_owner;

struct source_search {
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

    const source_search_owner *owner;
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

source_search *source_search_new(const source_search_owner *owner, breaker *breaker,
                                 const source_query *asked);
void source_search_free(source_search *search);

/* Gives each its timeout again, or `shorter` if that is above 0, to spend on as many fetches as one
 * request needs. A source's clock stands still while others are waited for. */
void source_searches_renew(GPtrArray *searches, milliseconds shorter);

/* Leaves each some time for its next rounds, after a source that hung has used up the request's. */
void source_searches_excuse(GPtrArray *searches);

/* Gives them back the time that the gateway's own work has taken of the request's. */
void source_searches_postpone(GPtrArray *searches, milliseconds time);

/* These also clear an earlier failure. */
void source_search_fetch(source_search *search, size_t start, size_t count);
void source_search_scan(source_search *search, size_t before, size_t after);

/* Adds the next records to those that have arrived. */
void source_search_fetch_more(source_search *search, size_t count);

/* Fetches positions that were read before, and `margin` more on each side in case they have moved.
 * Nothing is counted or checked, and `start` is where the first would stand if nothing had moved.
 */
void source_search_fetch_again(source_search *search, span positions, size_t margin);

/* Does nothing unless a fetch is out. What that has brought so far is dropped. */
void source_search_cancel(source_search *search);

/* Takes over the diagnostic, and drops what has arrived. No fetch may be out. */
void source_search_fail(source_search *search, diag *problem);

/* Replaces what has arrived, and takes the array over. It may be NULL. */
void source_search_set_arrived(source_search *search, GPtrArray *arrived);

/* Whether that record belongs in the list. A source whose results shift gives some again. */
bool source_search_is_new(source_search *search, const arrival *item);

/* Its last position. Positions stay as they were first counted, though its results shift. */
size_t source_search_end(const source_search *search);

/* At most how many records it has still to give, counting those that have arrived. */
size_t source_search_remaining(const source_search *search);

/* Whether it has any, or has yet to say. */
bool source_search_has_more(const source_search *search);

/* The bytes that a task goes through to take what has arrived; and all that the branch holds. */
size_t source_search_work(const source_search *search);
size_t source_search_memory(const source_search *search);
