/* Chooses the kept copy that the resolver offers for a citation. */
#pragma once

#include "gateway/resolver/kept_copies.h"
#include "gateway/resolver/record_lookup.h"

typedef struct {
    const kept_copy *copy; /* It is NULL if there is none. */
    bool has_original_gone;
    bool has_failed; /* An archive could not be read. */
} kept_offer;

/* It is the copy with the checksum that the cited URN was given to; or else the newest from the
 * addresses of a record of the item; or else the newest from the cited address. It blocks. */
kept_offer kept_offer_find(const config *config, const kept_site *sites, const citation *cited,
                           const lookup_results *found, arena *arena);
