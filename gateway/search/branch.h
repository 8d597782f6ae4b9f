/* One source's part in one search: its cursor, its deadline, and how it has fared. */
#pragma once

#include "gateway/search/page.h"

typedef struct branch branch;
typedef void branch_fn(void *context, branch *branch);

struct branch {
    source_report report;
    cursor *cursor; /* NULL if the source cannot take the query */
    size_t taken;   /* how many of its positions the result set has dealt with */

    /* What the last fetch brought, until its taker clears it: a record for each position from
     * `start` on, or NULL for one that cannot be read. */
    GPtrArray *arrived;
    size_t start;
    bool fetching;

    size_t count;
    size_t furthest; /* the highest position that has ever arrived */
    loop *loop;
    timer *deadline;
    milliseconds began;
    milliseconds allowance;
    branch_fn *done;
    void *context;
};

/* `done` is called after each fetch, whether it worked or failed. */
branch *branch_new(loop *loop, source *source, const cql_query *query, branch_fn *done,
                   void *context);
void branch_free(branch *branch);

/* Gives it the source's timeout again, to spend on as many fetches as one request needs. */
void branch_renew(branch *branch);

/* This also clears an earlier failure. */
void branch_fetch(branch *branch, size_t start, size_t count);

/* Does nothing unless a fetch is out. */
void branch_cancel(branch *branch);

/* Whether it has positions that have not been taken, or may have. */
bool branch_has_more(const branch *branch);
