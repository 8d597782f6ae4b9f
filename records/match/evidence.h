/* How each thing that two records may both state compares. */
#pragma once

#include "records/match/profile.h"

typedef enum { CONFLICT = -1, UNKNOWN, AGREE } agreement;

typedef struct {
    title_likeness title;
    bool other_scripts;    /* so that their titles cannot be compared */
    bool other_detail;     /* but for which their titles would be alike */
    bool shares_a_name;    /* even where `names` is not known, because the lists differ */
    bool same_names;       /* each has all of the other's */
    bool assumes_edition;  /* one names none, and is taken for the first */
    bool edition_in_doubt; /* one says something of its edition that is not understood */
    int years_apart;       /* 0 unless both are known */
    agreement kind, carrier, edition, part, scale, language;
    agreement names, bodies, year, extent, publisher, numbering, own_number, occasion, link;
    agreement host, volume, issue, first_page, month;
    agreement ids[ID_KINDS];
} evidence;

evidence evidence_of(const profile *a, const profile *b);
