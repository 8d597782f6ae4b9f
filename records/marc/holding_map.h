/* A map says which fields of a MARC record are copies, and what their subfields mean. It is a list
 * of rules that ends with one that has no tags. A field is read by the first rule that fits it.
 * Wherever a map is expected, NULL stands for the built-in one. docs/copies.md describes both. */
#pragma once

#include "records/marc/holding.h"
#include "records/marc/marc_tags.h"

/* Holds if the field has that subfield with one of those values. */
typedef struct {
    char code;
    const char *values;
} subfield_test;

/* Subfields are written as in "kh j", which means $k and $h joined, or $j if there is neither.
 * Values are written as in "stacks|lost*". Case is ignored, and a last * stands for any ending.
 * All texts last as long as the program, and any but `tags` may be NULL. */
typedef struct {
    const char *name; /* It is NULL unless the rule is built in. */
    const char *tags; /* With spaces between them. They are those of the record as it came. */

    /* These tell a copy from the other things that libraries keep in such a field. */
    marc_syntax syntax;
    const char *indicators;
    const char *needs; /* "bl ce" asks for both $b and $l, or both $c and $e. */
    subfield_test when;

    subfield_test hidden; /* The library does not show this copy to readers. */
    bool is_summary;      /* Another field with the same call number says more about the copy. */

    const char *library;
    const char *location;
    const char *call_number;
    const char *barcode;

    /* The first of these that applies gives the status. */
    const char *due;            /* A copy that has a due date is unavailable. */
    const char *unavailable_if; /* So is one in which any of these subfields is not 0. */
    const char *status;         /* The subfields whose value is looked up in the next two. */
    const char *unavailable;
    const char *available;
    holding_status otherwise;
} holding_rule;

extern const holding_rule built_in_holding_rules[];

/* Gives a copy, which the caller frees with g_free(). NULL gives NULL. */
holding_rule *holding_map_copy(const holding_rule *map);

/* Whether the field is a copy, shown or hidden, in a record of that syntax. */
bool holding_map_has(const holding_rule *map, marc_syntax syntax, const marc_field *field);

/* Adds the record's copies with holdings_add(). */
void holdings_add_from(GArray **holdings, const holding_rule *map, marc_syntax syntax,
                       const marc_record *marc);

/* Does that for a MARC 21 holdings record. A source's map may describe only the fields in its
 * books, so the built-in one is used where that fits no field. */
void holdings_add_from_holdings_record(GArray **holdings, const holding_rule *map,
                                       const marc_record *marc);

/* Adds the tags of the map, which may be NULL, and those of the built-in one. */
void holding_map_add_tags(marc_tags *tags, const holding_rule *map);
