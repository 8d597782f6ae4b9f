/* Listing the items of a store, for OAI-PMH and feeds.
 *
 * Each change gives an item the store's next change number, and items are listed in that order, so
 * a client that goes on from the last number that it saw misses nothing.
 *
 * A change is dated some time after its commit, and until then it is shown as dated `now`. Say that
 * a load runs from 10:00 to 10:20, and a client asks at 10:10. The records get a date from 10:20
 * on, so the client's next request, from 10:10, finds them. For that to hold, take `now` before the
 * transaction that reads begins. */
#pragma once

#include "store/store.h"

typedef struct {
    const char *name; /* Selects this one item; or NULL. */
    const char *set;  /* Or NULL. */
    gint64 after;     /* A change number. */
    gint64 from;
    gint64 until;
    gint64 now;
    size_t limit;
    bool with_records;
    bool only_books; /* Authority and holdings records are left out, except by name. */
} published_selection;

/* Its texts last until the cursor moves on. */
typedef struct {
    gint64 change;
    const char *name;
    gint64 datestamp;
    const char *sets; /* Each name is followed by a space. */
    bool is_deleted;
    /* Where it was harvested. `base_url` is NULL if it was loaded, or if that is not to be told. */
    struct {
        const char *base_url;
        const char *identifier;
        const char *datestamp;
        const char *namespace;
        gint64 harvested;
    } origin;
} published_item;

/* The store can be used for nothing else until the cursor is closed, which reports any failure. */
typedef struct published_cursor published_cursor;
published_cursor *store_list_published(store *store, const published_selection *selection);
bool published_next(published_cursor *cursor, published_item *item);
bool published_close(published_cursor *cursor, GError **error);

/* Reads the current item's record. It needs `with_records`, and an item that is not deleted. */
record *published_record(published_cursor *cursor, GError **error);

/* The current item's provenance, whose last step is this store, with that identity. */
const char *published_provenance(published_cursor *cursor, arena *arena, gint64 identity);

/* Counts the selected items, whatever the selection's limit is. */
bool store_count_published(store *store, const published_selection *selection, size_t *count,
                           GError **error);

/* Gives the names of the sets, in order. */
GPtrArray *store_list_sets(store *store, arena *arena, GError **error);

bool store_earliest_datestamp(store *store, gint64 now, gint64 *earliest, GError **error);
