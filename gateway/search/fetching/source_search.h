/* One source's part in one search or scan. It fetches records through the back end's cursor, holds
 * the source to its timeout, keeps its report, and notices when its results shift between fetches.
 *
 * A fetch is what the owner asks for, and may take several calls to the back end. The records stay
 * in `received` until the owner takes them. Positions count from 1 and stay as they were first
 * counted: if two records are added at the top of the source's results, what was position 21 is
 * still fetched as 21, though the source is asked for 23. */
#pragma once

#include "gateway/search/breaker.h"
#include "gateway/search/fetching/bookmark.h"
#include "gateway/search/incoming_replies.h"
#include "gateway/search/result_page.h"

typedef struct source_search source_search;
typedef void source_search_fn(void *context, source_search *from);

/* What all sources of one search have in common. It must outlive them. */
typedef struct {
    loop *loop;
    tasks *tasks;
    incoming_replies *incoming;
    char *caller; /* whose share they use; it may be changed while none of them is fetching */
    /* Is called later, from the loop, when a fetch has ended well or badly. It is also called
     * during a fetch, when the memory that the fetch takes has grown. */
    source_search_fn *progressed;
    void *context;
    marc_tags wanted; /* the fields that it looks at in every record */
} source_search_owner;

/* Each call to the back end goes from STARTING through AT_SOURCE to PARSING. Then the fetch either
 * ends or starts its next call. A failure, a timeout or a cancellation leads to IDLE at once. */
typedef enum {
    STAGE_IDLE,
    STAGE_SKIPPING, /* the breaker has switched the source off, and the owner is about to be told */
    STAGE_STARTING, /* a task is waiting for its turn to call the back end */
    STAGE_AT_SOURCE, /* the back end has been called */
    STAGE_PARSING,   /* a task is parsing the batch that the back end gave */
} fetch_stage;

/* Why the back end is called. */
typedef enum {
    /* For the next records. */
    PURPOSE_NEXT,
    /* For the next records and the one before, which shows whether the results have shifted. */
    PURPOSE_NEXT_WITH_OVERLAP,
    /* They have shifted. The records around the bookmark show how far. */
    PURPOSE_FIND_BOOKMARK,
    /* A record has come again. Its earlier position shows whether it moved or is there twice. */
    PURPOSE_CHECK_REPEAT,
    /* For records that were fetched before and have been dropped to save memory. */
    PURPOSE_REFETCH,
} fetch_purpose;

/* How far the source's results have been read. Other nodes get a copy of these bytes with each
 * round, so no pointer belongs here, and a change needs a new JOURNAL_ENTRY_FORMAT. */
typedef struct {
    size_t start;          /* the position of the first record in `received` */
    position_range wanted; /* by the last fetch */
    fetch_purpose purpose; /* of the last call to the back end */
    batch_order order;     /* whether the source has sorted its results */
    date_bound bound;
    bool may_omit; /* see `batch` */
    bool has_overlaps;
    cursor_plan plan;
    bookmark mark;
    size_t first_hits; /* the source's count when its first records were fetched */
    size_t furthest;   /* the highest position that has ever been received */
    size_t refusals;   /* 1 if the source has refused the query that source_search_prefer() gave */
} fetch_state;

/* The time that a source may take for one request: see source_searches_renew(). */
typedef struct {
    milliseconds timeout;
    milliseconds left;             /* of the timeout */
    milliseconds counted_until;    /* when the present call began, or the last one was answered */
    milliseconds request_deadline; /* no call goes on after this, whatever is left */
    milliseconds grace;            /* see source_searches_grant_grace() */
} time_budget;

struct source_search {
    /* The owner reads these. */
    source_report report;
    cursor *cursor; /* NULL if the source cannot take the query */
    fetch_stage stage;
    fetch_state fetch;
    GPtrArray *received; /* of received_record, one for each position from `fetch.start`; or NULL */
    GPtrArray *early;    /* of received_record: those that the narrower search has found; or NULL */
    GBytes *statistics;  /* see `batch`; or NULL */
    GArray *terms;       /* of scan_term, after a scan; or NULL */
    size_t size;         /* the bytes in `received`, `early` and `gathered` */
    bool was_answering;  /* it timed out, but earlier calls had used most of its time */

    /* The owner writes these as it takes the records. */
    size_t number;        /* among the database's sources, from 0 */
    size_t taken;         /* how many of its positions have been taken */
    rank_key lower_bound; /* no record that it has still to give ranks before this */
    key_table *keys;      /* of the records that have been taken */
    /* The record_key of each early record that has been taken, and has not yet come in its own
     * turn. */
    GArray *ahead;
    size_t listed_early; /* how many were ever ahead */

    /* The rest is private to this folder. */
    const source_search_owner *owner;
    breaker *breaker;
    bool is_scan;
    /* It is another's narrower search, so its failure is no fault of the source. */
    bool is_narrower;
    enum {
        NARROWER_UNASKED,
        NARROWER_AHEAD,   /* it has been asked, but is not known to be needed, so nothing waits */
        NARROWER_AWAITED, /* it has been asked ahead, is needed, and has not answered yet */
        NARROWER_ASKED,
    } narrowing;
    source_search *narrower; /* or NULL */
    /* One that was asked ahead in vain; or NULL. It may still be waiting for its answer. */
    source_search *unused_narrower;
    source_search_owner narrower_owner; /* it has its own copy of the caller's name */
    bool is_asked_alone; /* it has failed beside the narrower search, and now waits for that */
    cursor *spare; /* whichever of the plain and the preferred query is not in `cursor`; or NULL */
    bool may_repeat; /* the back end has had to search again, so a record may come twice */
    /* What the back end is asked for, in the source's present positions. For a scan, these are the
     * numbers of terms before and after the starting point. */
    position_range asked;
    GPtrArray *gathered;     /* what has come of `asked`, unless it is for the next records */
    date_bound bound_before; /* what `fetch.bound` was before source_search_fetch_more() */
    task *starting;          /* in STAGE_STARTING */
    incoming_reply incoming; /* in STAGE_AT_SOURCE; for a scan, until the terms are merged */
    batch_reader *parsing;   /* in STAGE_PARSING */
    time_budget time;
    timer *deadline;
};

/* Translates the query for the breaker's source. If the source cannot take it, the result has no
 * cursor, and its report says why. */
source_search *source_search_new(const source_search_owner *owner, breaker *breaker,
                                 const source_query *asked);
void source_search_free(source_search *self);

/* Has the source sent this query instead. If it refuses that, it is sent the first one. */
void source_search_prefer(source_search *self, const source_query *asked);
bool source_search_asks_preferred(const source_search *self);

/* Takes over another node's state. */
void source_search_set_state(source_search *self, const fetch_state *fetch);

/* Replaces the early records, and takes over the array, which may be NULL. */
void source_search_set_early(source_search *self, GPtrArray *early);

/* A narrower search counts only once it is known to be needed. */
static inline bool source_search_is_fetching(const source_search *self)
{
    return self->stage != STAGE_IDLE || (self->narrower && self->narrower->stage != STAGE_IDLE &&
                                         self->narrowing != NARROWER_AHEAD);
}

/* Fetches `count` records from position `start`. Like every fetch, it clears an earlier failure. */
void source_search_fetch(source_search *self, size_t start, size_t count);

/* Fetches the next `count` records, and adds them to those that have been received. */
void source_search_fetch_more(source_search *self, size_t count);

/* Fetches positions that were read before, and `margin` more on each side in case they have moved.
 * These records are not counted in the report or checked for shifts. `fetch.start` is set to where
 * the first of them would stand if nothing had moved. */
void source_search_refetch(source_search *self, position_range positions, size_t margin);

/* Fetches that many terms from before the query's term, and from that term on. */
void source_search_scan(source_search *self, size_t before, size_t after);

/* Makes a call to the back end that has had to wait for the narrower search, if that has ended. */
void source_search_start_if_due(source_search *self);

/* Gives up the fetch, if there is one, and drops the records that it has brought so far. */
void source_search_cancel(source_search *self);

/* Takes over the diagnostic, and drops what has been received. Only its narrower search may be
 * fetching. */
void source_search_fail(source_search *self, diag *problem);

/* Leaves out a record that has been received, as if it were unreadable. */
void source_search_skip(source_search *self, size_t position, const char *why);

/* Replaces what has been received, and takes over the array, which may be NULL. */
void source_search_set_received(source_search *self, GPtrArray *received);

/* Whether the record belongs in the list. It does not if it is unreadable, outdated or excluded,
 * or if the source may repeat records and this one has been taken already. */
bool source_search_is_new(source_search *self, const received_record *item);

/* Removes the record from those `ahead`, and returns its index there; or -1 if it is not one. */
int source_search_take_ahead(source_search *self, const received_record *item);

/* The last position that the source can give. */
size_t source_search_end(const source_search *self);

/* At most how many records are still to be taken, including those that have been received. */
size_t source_search_remaining(const source_search *self);

/* Whether any records are still to be taken, or the source has not yet given its count. */
bool source_search_has_more(const source_search *self);

/* The size of a task that takes what has been received. Small records count only in part, since
 * each is a short step, and has been parsed already. */
size_t source_search_work(const source_search *self);

size_t source_search_memory(const source_search *self);
