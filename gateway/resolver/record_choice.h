/* Chooses, among the records that match a citation, those that are of the cited item. A record that
 * would do by itself may be shown to be of another work by one that matches better. */
#pragma once

#include "backends/source.h"
#include "gateway/resolver/citation_match.h"
#include "records/links.h"

/* One source's record that matches the citation. */
typedef struct {
    citation_match match;
    size_t hit_number; /* records that were merged as duplicates have the same */
    const source_settings *source;
    const char *id;       /* or NULL */
    const char *database; /* the name of the one in which it was found; or NULL for all sources */
    const char *query;    /* the CQL that found it */
    size_t position;      /* among that query's hits */
    GArray *holdings;     /* or NULL */
    const record_link *links;
    const char **addresses; /* Where the document is, or was. The list ends with NULL. */
    bool has_original_gone;
    citation cited; /* made from the record */
    bool is_item;   /* it can be trusted to be of the cited item */
} matching_record;

/* Puts the best of the matching_records first, removes those of other works, and sets `is_item`. */
void records_choose(GArray *records, const citation *asked);
