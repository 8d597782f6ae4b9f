#include "ingest/harvest/pace.h"

enum { TRANSACTION_TIME = 2 * G_TIME_SPAN_SECOND, LONGEST_GATHERING = 5 * G_TIME_SPAN_SECOND };

/* SQLite has no queue of writers. One that waits tries again every millisecond, and gets in only if
 * the store is free just then. */
enum { PAUSES_IN_TRANSACTION = 100 };

/* With a slow origin, no more than a tenth of the time goes on commits. */
enum { COMMITS_IN_GATHERING = 10 };

harvest_pace harvest_pace_after(GTimeSpan writing, GTimeSpan committing)
{
    GTimeSpan whole = MAX(writing + committing, 1);
    /* Unchanged records leave nothing to commit, but the next may be new. So half of the time is
     * always kept for the commit. */
    return (harvest_pace){.pause = MIN(whole, TRANSACTION_TIME) / PAUSES_IN_TRANSACTION,
                          .gathering = MIN(committing * COMMITS_IN_GATHERING, LONGEST_GATHERING),
                          .writing = MIN(TRANSACTION_TIME * writing / whole, TRANSACTION_TIME / 2)};
}
