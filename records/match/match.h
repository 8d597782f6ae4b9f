/* Whether two records describe the same thing. docs/duplicates.md gives the rules in words.
 * A wrong merge is worse than a duplicate, so doubt counts against. */
#pragma once

#include "records/match/profile.h"

typedef struct {
    int strength;       /* above 0 for a match, and higher for a surer one */
    bool forbidden;     /* they must not be joined even through a third record */
    const char *reason; /* for a match; a static text */
} verdict;

verdict match_compare(const profile *a, const profile *b);

/* False if they are sure not to match. It takes sketches too. */
bool match_is_possible(const profile *a, const profile *b);

/* Records that match share at least one of these numbers, so no others need be compared. A sketch
 * lacks only those that tell apart the records of one match_title_key(). */
enum { MAX_MATCH_KEYS = PROFILE_IDS + 2 + 6 * PROFILE_TITLES + 3 };
size_t match_keys(const profile *profile, guint keys[MAX_MATCH_KEYS]);
guint match_title_key(const profile *profile);
