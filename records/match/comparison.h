/* Compares two profiles detail by detail. It decides nothing: match.c and revision.c draw their own
 * conclusions from it. */
#pragma once

#include "records/match/profile.h"

/* UNKNOWN mostly means that one of the records does not give the detail. */
typedef enum { CONFLICT = -1, UNKNOWN, AGREE } agreement;

typedef struct {
    title_similarity title;
    /* The titles cannot be compared, as "Yan zhao" and "盐沼" cannot. */
    bool titles_in_other_scripts;
    /* The titles differ only in a sign, a lone letter or a label, as "C" and "C++" do. */
    bool differ_in_title_detail;
    /* They have at least one person in common, even if too few for `names` to agree. */
    bool shares_a_name;
    bool same_names; /* Each has all of the other's persons. */
    /* At least one names no edition, and may have been taken for the first. */
    bool assumes_edition;
    bool edition_in_doubt; /* Just one has an edition statement that is not understood. */
    int years_apart;       /* It is 0 unless both years are known. */
    agreement kind, carrier, edition, part, scale, language;
    agreement names, bodies, year, extent, publisher, numbering, publisher_number, event_date, link;
    agreement host, volume, issue, first_page, month;
    agreement ids[ID_KINDS];
} profile_comparison;

/* Both profiles must be complete. */
profile_comparison profiles_compare(const match_profile *a, const match_profile *b);

/* Gives the `publisher_number` alone. The profiles may be partial. */
agreement profiles_compare_own_numbers(const match_profile *a, const match_profile *b);
