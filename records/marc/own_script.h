/* A record as it reads in the script of the item, where 880 fields have that. */
#pragma once

#include "records/marc/marc.h"

/* Gives the same text, such as "245-01", for a field and its 880; or "" for one with no link. */
const char *marc_script_link(const marc_record *marc, const marc_field *field);

/* Returns a copy in which each romanised field has the text of the 880 that is linked to it. The
 * 880 fields that stand for no other field come last. The rest keep their order. */
const marc_record *marc_in_own_script(const marc_record *marc);
