/* A description with named parts, as RIS and spreadsheets have it, and its conversion to MARC 21.
 * No value is dropped: one that has no field of its own becomes a note, under its label. */
#pragma once

#include "records/files/marc_draft.h"

typedef enum {
    REF_UNKNOWN, /* It becomes a local note, which Dublin Core leaves out. */
    REF_ID,
    REF_ACCESSION_NUMBER, /* It is the id if there is no other. */
    REF_TYPE,
    REF_TITLE,
    REF_SUBTITLE,
    REF_OTHER_TITLE,
    REF_AUTHOR,
    REF_BODY,
    REF_EDITOR,
    REF_TRANSLATOR,
    REF_CONTRIBUTOR,
    REF_DATE,
    REF_PUBLISHER,
    REF_PLACE,
    REF_EDITION,
    REF_SERIES,
    REF_HOST, /* The journal or book that it is a part of. */
    REF_VOLUME,
    REF_ISSUE,
    REF_PAGES, /* A range, a first page, or how many pages a book has. */
    REF_LAST_PAGE,
    REF_EXTENT,
    REF_ISBN,
    REF_ISSN,
    REF_DOI,
    REF_IDENTIFIER, /* Its own form shows whether it is one of the three before, or a link. */
    REF_LINK,
    REF_LANGUAGE,
    REF_SUBJECT,
    REF_CLASS_NUMBER,
    REF_ABSTRACT,
    REF_NOTE,
    REF_RIGHTS,
    REF_LOCATION,
    REF_CALL_NUMBER,
    REF_BARCODE,
    REF_PARTS
} reference_part;

typedef struct reference_value reference_value;

/* It starts with an arena, and zeros. */
typedef struct {
    arena *arena;
    reference_value *first[REF_PARTS];
    reference_value *last[REF_PARTS];
} reference;

/* `label` is what the file calls the value. Both texts are valid UTF-8, and the label must live as
 * long as the arena. Nothing is added for an empty text. */
void reference_add(reference *ref, reference_part part, const char *label, const char *text);

/* Adds the leader and the fields to a draft that has been begun. */
void reference_to_marc(reference *ref, marc_draft *draft);
