/* The persons and bodies that a reference names, and in which role. */
#pragma once

#include "records/marc/name_roles.h"
#include "records/record.h"

typedef struct {
    const char *name;      /* It is in its own script, if the record has that. */
    const char *romanised; /* It is the same as `name` if the record has only one form. */
    bool is_whole;         /* It has no surname and forename, as with a body or a pope. */
    unsigned roles;        /* A set of name_roles. */
} credit;

typedef struct {
    credit *items; /* They belong to the record's arena. */
    size_t count;
} credit_list;

/* Lists each name once, with the main entry first. Those who had a lesser part, such as an
 * illustrator or a sponsor, are the authors only of a work that has no other author and no editor.
 * A distributor, printer, owner or thesis advisor is never listed. */
credit_list credits_of(const marc_record *marc);

/* The field of the person whom a citation names first, or NULL. An author goes before an editor,
 * and those with other parts count only in a record without a main entry. */
const marc_field *credits_first_person(const marc_record *marc);

/* The record's Dublin Core as readers are shown it, in which no name from MARC is there twice. */
const dc_record *credits_in_dc(record *record);
