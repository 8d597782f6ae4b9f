/* Finds which volume, selection or arrangement of a work a publication is. */
#pragma once

#include "records/marc/marc.h"
#include "records/works/text_digest.h"

/* Returns folded words that belong to the record, or "" for the whole work. `main` is the digest of
 * the record's title without its subtitle. */
const char *work_part_of(const marc_record *marc, text_digest main);

/* Returns the 130 or the 240, or NULL. */
const marc_field *uniform_title_field(const marc_record *marc);
