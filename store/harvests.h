/* What a store remembers of each place that it is harvested from. It is saved with each page. */
#pragma once

#include "db/db.h"

/* Times are seconds since 1970, and 0 for never. Texts may be NULL. */
typedef struct {
    gint64 id;
    const char *key;
    const char *base_url;  /* for provenance */
    const char *selection; /* the format and sets that were asked for */
    gint64 since;          /* by the repository's clock, everything before this has been had */
    gint64 last_success;
    gint64 last_full;
    gint64 last_failure;
    const char *failure; /* since the last success */
    gint64 run;
    gint64 filled;         /* a bit for each of its sets that has given a record */
    gint64 was_restricted; /* these two are for restriction.h */
    gint64 has_credentials;
    gint64 lost;       /* records deleted for being absent, less those that have been new since */
    gint64 lost_since; /* when the first of those was deleted */
    gint64 has_copies; /* it has listed records that the store had from another place */
    gint64 reported_absent; /* the records that its latest refusal has kept; or 0 */
    gint64 reported_left;   /* those that it was reported to have left, on leaving the config */
    bool is_configured;     /* for callers to fill in; it is not saved */

    /* The run that is under way, if `is_running`. */
    gint64 is_running;
    gint64 is_full;
    gint64 is_doubtful; /* those bits of `filled` whose lists were empty */
    gint64 is_short;    /* a list has ended early, so that the next must ask for the same again */
    gint64 started;     /* by the repository's clock */
    gint64 part;        /* which of the sets it is in */
    gint64 announced;   /* for that part */
    gint64 received;    /* of that part */
    gint64 kept;        /* those of them that are not deleted */
    const char *token;  /* where to go on */
} harvest_state;

/* Adds the columns that harvests need to `harvests` and `items`, unless they are there. A store
 * that lacks them is read as if they were NULL, and version 0.1.0 ignores them. */
bool harvest_columns_add(db *db, GError **error);

/* All of a store's, as an array of harvest_state; or NULL. */
GArray *harvest_states_read(db *db, arena *arena, GError **error);

/* For a harvest whose records have been taken away: if it is ever run again, it starts afresh. */
bool harvest_state_reset(db *db, const harvest_state *state, GError **error);

bool harvest_has_records(db *db, const harvest_state *state, bool *has_any, GError **error);

/* One that is not known has the id 0, until it is saved. */
bool harvest_state_read(db *db, arena *arena, const char *key, harvest_state *state,
                        GError **error);
bool harvest_state_save(db *db, harvest_state *state, GError **error);
