/* Finds the links in a record, and tells those that lead to its item's full text from the others,
 * such as a table of contents or a list of the libraries that have it on paper. Only http and https
 * addresses count. Everything that is returned belongs to the record. */
#pragma once

#include "records/record.h"

typedef struct {
    const char *url;
    const char *note; /* What the record says of the link in $y, $3 and $z; or NULL. */
    bool is_full_text;
} record_link;

/* Returns every link, in a list that ends with one whose `url` is NULL. */
const record_link *record_links(record *record);

/* Returns the address of the first link to the full text, or NULL. */
const char *record_full_text_url(record *record);

/* Whether there is such a link. This is quicker than asking for its address. */
bool record_has_full_text(record *record);
