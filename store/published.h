/* Reading a store's items, in the order of their changes. Times are seconds since 1970.
 *
 * A change is dated by a moment after it was committed, and until that is known, by `now`. So one
 * that a reader could not yet see is never dated before that reader's `now`, however long its
 * transaction took. `now` must be taken before the reader's own transaction begins. */
#pragma once

#include "store/store.h"

typedef struct {
    const char *name; /* one item; or NULL */
    const char *set;  /* or NULL */
    gint64 after;     /* a change number */
    gint64 from;
    gint64 until;
    gint64 now;
    size_t most;
    bool with_records;
} item_selection;

/* Its texts last until the next row. */
typedef struct {
    gint64 change;
    const char *name;
    gint64 stamp;
    const char *sets; /* with a space after each */
    bool is_deleted;
    /* Where it was harvested; `base_url` is NULL if that is not to be told. */
    const char *base_url;
    const char *origin;
    const char *origin_stamp;
    const char *namespace;
    gint64 harvested;
    const char *harvest_key;
    const char *provenance; /* as it is stored */
} published_item;

/* Begins a statement, for db_next() and db_finish(), until which the writer must last. With
 * records, store_original() reads them. */
void published_start(db *db, sql_writer *sql, const item_selection *selection);
published_item published_row(db *db, gint64 now);

/* All of it, up to the store with that identity: see provenance.h. */
const char *published_provenance(arena *arena, const published_item *item, gint64 identity);

/* How many there are in all, whatever `most` is. */
bool published_count(db *db, const item_selection *selection, size_t *count, GError **error);

/* Begins a statement that lists the sets. */
void published_start_sets(db *db);

bool published_earliest(db *db, gint64 now, gint64 *earliest, GError **error);
