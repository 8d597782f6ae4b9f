/* Decides whether two records describe the same thing. docs/duplicates.md gives the rules in words.
 * A wrong merge is worse than a duplicate, so a doubtful pair does not match.
 *
 * A caller with many records takes these steps, from the cheapest to the dearest. It makes a
 * partial profile of each record, and looks up the earlier ones that share one of its match_keys().
 * If match_is_possible() with one of those, it completes both profiles and calls
 * match_compare(). */
#pragma once

#include "records/match/profile.h"

typedef struct {
    int strength;       /* It is 0 if they do not match, and higher for a surer match. */
    bool forbidden;     /* They must not be joined, even by a third record that matches both. */
    const char *reason; /* For a match, a static text such as "same ISBN". */
} match_result;

/* Both profiles must be complete. */
match_result match_compare(const match_profile *a, const match_profile *b);

/* Returns false if the records are sure not to match. The profiles may be partial, and it may add
 * to them in the arena. */
bool match_is_possible(match_profile *a, match_profile *b, arena *arena);

enum { MAX_MATCH_KEYS = PROFILE_IDS + 2 + 6 * PROFILE_TITLES + 3 };

/* Fills `keys` with hash values, and returns how many there are. Records that match share at least
 * one, so no others need be compared. The keys that fewest records share come first. */
size_t match_keys(const match_profile *profile, guint keys[MAX_MATCH_KEYS]);

/* Returns the key for the title and the year alone. Many records may share it, such as all the
 * "Poems" of 1920. A complete profile has further keys that tell those apart, so complete the
 * profiles of a title key that is too common for all of them to be compared. */
guint match_title_key(const match_profile *profile);
