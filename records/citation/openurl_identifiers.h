/* Finds the identifiers in an OpenURL, wherever a program or a person has put them. */
#pragma once

#include "base/text/identifier.h"
#include "records/citation/openurl_item.h"

void item_read_identifiers(openurl_item *self);

/* Sets the part to the first ISBN or ISSN in the text, which may be NULL. */
void item_set_number(openurl_item *self, citation_part part, identifier_kind kind,
                     const char *text);
