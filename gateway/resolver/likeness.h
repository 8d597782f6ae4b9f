/* Whether a record is the item that a citation means. */
#pragma once

#include "records/citation.h"
#include "records/record.h"

typedef enum {
    UNLIKE,
    LIKE_HOST,   /* it is the journal or book that holds the item */
    LIKE_TITLE,  /* and nothing speaks against it */
    LIKE_NUMBER, /* they share an identifier */
} likeness;

/* `details` is how many further things agree, to choose among records that are equally like. */
likeness likeness_of(const citation *wanted, record *record, int *details);
