/* A work profile holds what a record says about the work that it is an edition of. It has a fixed
 * size, and outlives the record. */
#pragma once

#include "records/match/carrier.h"
#include "records/record.h"
#include "records/works/work_author.h"
#include "records/works/work_title.h"

/* How much its name and title say about which work it is. */
typedef enum {
    /* It is never grouped, like an article, a picture or an authority record. Its profile has
     * nothing but its own title. */
    WORK_NONE,
    /* Its name and title recur on other works, as with an annual report or an exhibition. */
    WORK_RECURRING,
    /* They may recur, as with a body's report, a map, a film or a jazz album. */
    WORK_UNCERTAIN,
    WORK_SERIAL,
    /* They name one work, as with an author's novel, or anything with a uniform title. */
    WORK_NAMED,
} work_certainty;

typedef struct {
    work_certainty certainty;
    work_author author;
    work_title title; /* without its `part` */
    /* Its medium, its part, and whose adaptation it is. All editions of a work have the same. */
    text_digest version;

    /* These tell publications apart where names and titles do not. */
    int year;
    int pages;
    carrier carrier;
    text_digest edition;
    text_digest series;
    text_digest number_in_series;
    text_digest document_number; /* a government's */
    text_digest report_number;   /* or the publisher's number of a recording or a score */
    text_digest occasion; /* the date of a sale or a recording, or the scale and area of a map */
    bool is_text;
} work_profile;

work_profile work_profile_of(record *record);
