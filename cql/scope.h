/* The prefix assignments in force at a place in a query, and the names that they resolve. */
#pragma once

#include "cql/tree.h"

typedef struct cql_scope {
    const cql_prefix *assignment;
    const struct cql_scope *outer;
} cql_scope;

/* What a name without a prefix belongs to. */
typedef enum { NAME_OF_INDEX, NAME_IN_CQL_SET, NAME_IN_SORT_SET } cql_name_role;

/* The `resolved` form of a name; see cql_name. `scope` is NULL where nothing is assigned. */
const char *cql_scope_resolve(const cql_scope *scope, arena *arena, const char *written,
                              cql_name_role role);
