/* A description that a person is working on. It travels in the form between requests. Once it has
 * been saved, or if it was opened from the store, it is attached to its record. */
#pragma once

#include "ingest/describe/extraction.h"
#include "ingest/describe/stored_description.h"

typedef struct {
    dc_record *dc;   /* Its arena has the texts below too. */
    const char *key; /* It is random, and lets a request that comes twice be known as one. */

    /* These are 0 and "" unless it is attached. */
    gint64 record;
    const char *version; /* What the record said when the draft was made from it. */
    const char *stored_title;
} description_draft;

/* Makes a draft with a new key, which is not attached. */
description_draft draft_new(dc_record *dc);
void draft_attach(description_draft *draft, const stored_description *stored);

/* Write and read the key, record and version as one word. Any other word changes nothing. */
const char *draft_write_state(const description_draft *draft);
void draft_read_state(description_draft *draft, const char *state);

/* A digest of all that a description says but its URNs. Those are added to whatever is saved, so a
 * URN that a colleague has got need not make a draft stale. */
const char *description_version(const dc_record *dc);

/* A digest of the draft's key, and of its values of each element that has its bit, 1 << element, in
 * the mask. A person who goes back and types another work sends the same key, but gets another
 * digest. */
const char *draft_digest(const description_draft *draft, unsigned elements);

typedef enum {
    UPLOAD_ADDED,     /* What the document says has been added to the draft. */
    UPLOAD_IS_STORED, /* The draft is now the document's stored description. */
    UPLOAD_IS_OTHER,  /* The draft was of another document, and has been begun anew. */
} upload_effect;

/* Brings an uploaded document into the draft. `stored` is its description, if it has one. With
 * `is_new_version`, the person has said that the draft describes it. The values of the document and
 * of the former draft that the draft does not have afterwards are put in `*left_over`. */
upload_effect draft_take_upload(description_draft *draft, const extraction *document,
                                const stored_description *stored, bool is_new_version,
                                dc_record **left_over);
