/* When a harvest begins and ends its transactions.
 *
 * A commit rewrites a block of the index for nearly every different word, so in a large store a
 * hundred pages cost little more than ten. But other writers wait for a transaction, and give up
 * if it takes over five seconds; and nobody finds a page before it is committed. So each
 * transaction is planned by how long the one before it took. */
#pragma once

#include <glib.h>

typedef struct {
    GTimeSpan pause;     /* How long the store is left to other writers first. */
    GTimeSpan gathering; /* How long a page may then wait for further ones. */
    GTimeSpan writing;   /* For how long further pages are added to the transaction. */
} harvest_pace;

/* Plans the transaction that follows one which took so long to write its pages and to commit. The
 * pace of the first is all zeros, so it has one page. */
harvest_pace harvest_pace_after(GTimeSpan writing, GTimeSpan committing);
