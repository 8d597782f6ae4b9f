/* The indexes that only a store has: call number, class number, barcode and OCLC number, those that
 * a librarian defines, and those of authority records. They are not in index.h, since other sources
 * may have indexes of their own by these names. */
#pragma once

#include "cql/tree.h"

/* Each array has an element for each field from FIELD_CALL_NUMBER on, which is NULL if the field is
 * not in use. */
typedef struct {
    const char *names[LOCAL_FIELD_COUNT];
    const char *subfields[LOCAL_FIELD_COUNT]; /* Such as "852hi 952o": see marc_selector.h. */
} local_indexes;

/* Subfields that begin with this are indexed beside the default ones, and not in their place. */
#define LOCAL_ADDITION "+"

extern const local_indexes default_local_indexes;

/* Adds an index, or gives a default one other subfields. The texts are not copied. */
bool local_indexes_define(local_indexes *indexes, const char *name, const char *subfields,
                          GError **error);

bool local_indexes_equal(const local_indexes *one, const local_indexes *other);

/* Gives the index that a clause names, with the fields that it has in a store; or NULL. */
const cql_index *local_index_of_books(arena *arena, const local_indexes *indexes,
                                      const cql_node *clause);
const cql_index *local_index_of_authorities(arena *arena, const cql_node *clause);

/* Gives the fields in which authority records have what books have in those; or 0. */
cql_fields fields_of_authorities(cql_fields of_books);

/* Gives the index of the full text if the clause names that; or NULL. */
const cql_index *local_index_of_text(const cql_node *clause);
extern const cql_index full_text_index;

/* The indexes that only authority records have. The table ends with an element without a name. */
extern const cql_index authority_indexes[];

/* Gives the spelling in which those fields hold a number, such as "PR 4034" for "PR4034", or
 * "112267" for "ocm00112267". It gives NULL if they are not the field of such a number. */
const char *local_index_spelling(arena *arena, cql_fields fields, const char *text);

/* A call number or class number is found by its beginning. */
#define SHELF_FIELDS (FIELD_BIT(CALL_NUMBER) | FIELD_BIT(CLASS_NUMBER))

/* Whether the text can be an OCLC number, such as 112267 or (OCoLC)ocm00112267. */
bool is_oclc_number(const char *text);
