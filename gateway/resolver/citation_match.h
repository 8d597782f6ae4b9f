/* Whether a record is the item that a citation means. */
#pragma once

#include "records/citation/citation.h"
#include "records/match/title_form.h"
#include "records/record.h"

typedef enum {
    UNLIKE,
    LIKE_HOST,     /* it is the journal or book that holds the item */
    LIKE_NAMESAKE, /* it has the title, which is short; nothing else speaks for it or against it */
    LIKE_TITLE,    /* and something more */
    LIKE_NUMBER,   /* they share an identifier */
} likeness;

typedef struct {
    const char *text; /* or NULL */
    title_form form;
} sought_title;

/* A citation that is ready to be compared with many records. Its long values are cut short. */
typedef struct {
    citation cited;
    sought_title title;
    sought_title host;
} sought_item;

sought_item likeness_prepare(arena *arena, const citation *wanted);

/* Whether a name, in either order, may be that of the cited author, of whom there is one. */
bool likeness_of_name(arena *arena, const citation *wanted, const char *name);

/* `details` is how many further things agree, to choose among records that are equally like. */
likeness likeness_of(const sought_item *sought, record *record, int *details);
