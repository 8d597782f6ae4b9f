/* Makes, updates and deletes the record of a crawled document, once it is known which that is. */
#pragma once

#include "ingest/describe/crawled_description.h"
#include "store/crawling.h"

/* An address has a row for each site that has found it. They agree in all but their subjects. A row
 * whose harvest is 0 has been left by a site that is no longer in the config. */

static inline stored_address *row_at(const GArray *rows, guint index)
{
    return index < rows->len ? &g_array_index(rows, stored_address, index) : NULL;
}

static inline stored_address *row_of_site(const GArray *rows, gint64 harvest)
{
    for (guint i = 0; i < rows->len; i++)
        if (row_at(rows, i)->harvest == harvest)
            return row_at(rows, i);
    return NULL;
}

/* Gives them as a row has them. The list ends in NULL, or is NULL. */
const char *crawled_record_join_subjects(arena *arena, const char *const *subjects);

typedef struct {
    gint64 number;             /* It is 0 if there is no such record. */
    stored_description stored; /* Its `dc` is NULL if someone has deleted the record. */
} crawled_record;

bool crawled_record_read(store *store, arena *arena, gint64 number, crawled_record *record,
                         GError **error);

/* Whether a person has corrected it, stored it with `describe`, or given it a URN that is not among
 * those that its document states. */
bool crawled_record_is_curated(const crawled_record *record, const char *stated_urns);

/* Makes a record that lists only that address, and sets the address's `record`. */
bool crawled_record_create(store *store, dc_record *dc, const char *text, stored_address *address,
                           GError **error);

/* Makes the record describe a new version of its document, whose addresses have been saved. */
bool crawled_record_follow(store *store, crawled_record *record, const dc_record *fresh,
                           const char *text, GError **error);

/* Brings the record up to date after a change to its addresses. If it is no longer to be indexed at
 * any, it is deleted; but one that is curated only loses its text. */
bool crawled_record_refresh(store *store, arena *arena, gint64 number, GError **error);

/* Deletes one record, and gives its addresses to the other. */
bool crawled_record_merge(store *store, gint64 from, gint64 to, GError **error);

/* Moves the absorbed addresses to a new record that says the same. `address` is one that stays. */
bool crawled_record_divide(store *store, const crawled_record *record, const char *address,
                           GError **error);
