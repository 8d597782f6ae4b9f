/* Decides whether a record describes the item that a citation means. The "host" of an article or a
 * chapter is the journal or book that it is in, as in MARC's host item entry. */
#pragma once

#include "records/citation/citation.h"
#include "records/match/title_form.h"
#include "records/record.h"

/* A later value is a better match. */
typedef enum {
    MATCHES_NOTHING,
    MATCHES_HOST,           /* the record is of the journal or book that holds the item */
    MATCHES_TITLE_ONLY,     /* a short title agrees, and nothing else agrees or differs */
    MATCHES_TITLE_AND_MORE, /* the title is long, or the author, body or journal agrees too */
    MATCHES_IDENTIFIER,
} citation_match;

typedef struct {
    const char *text; /* or NULL */
    title_form form;
} prepared_title;

/* A citation that is ready to be compared with many records. Its long values are cut short. */
typedef struct {
    citation cited;
    prepared_title title;
    prepared_title host;
} prepared_citation;

prepared_citation citation_prepare(arena *arena, const citation *wanted);

/* Sets `*score` to the number of parts that agree, less those that differ. It chooses among records
 * with an equal result. */
citation_match citation_match_record(const prepared_citation *prepared, record *record, int *score);

/* Whether a name, such as "Doe, J." or "Jane Doe", may be that of the cited author. The citation
 * must have an author. */
bool citation_author_matches(arena *arena, const citation *wanted, const char *name);
