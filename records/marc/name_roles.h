/* Reads which part a person or a body had in an item, from the codes and words beside the name. */
#pragma once

#include "records/marc/marc.h"

/* A name may have several. */
typedef enum {
    ROLE_AUTHOR = 1 << 0,
    ROLE_EDITOR = 1 << 1,
    ROLE_TRANSLATOR = 1 << 2,
    ROLE_LESSER = 1 << 3,      /* such as an illustrator, an actor or a sponsor */
    ROLE_NOT_CREATOR = 1 << 4, /* such as a distributor, a printer, an owner or a thesis advisor */
} name_role;

/* Gives the roles that a field such as a 700 states, or 0 if it states none. */
unsigned name_roles_of(const marc_field *field);

/* Gives the roles in a text such as "joint ed. and tr." or "dst", or in the address of a code. */
unsigned name_roles_in(const char *text);

/* Whether ROLE_NOT_CREATOR is its only role. This is quicker than name_roles_of(). */
bool name_is_not_creator(const marc_field *field);
