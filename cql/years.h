/* Reads the range of years that a clause asks for, and makes clauses for years. */
#pragma once

#include "cql/tree.h"

enum { FIRST_YEAR = 0, LAST_YEAR = 9999 };

typedef struct {
    int first;
    int last;
} year_range;

/* Whether the node is a clause that asks for one range of whole years. */
bool cql_read_years(const cql_node *node, year_range *years);

/* Gives a clause such as dc.date >= 1990. */
const cql_node *cql_year_clause(arena *arena, const char *relation, int year);

/* The last year that a catalogue is expected to have. */
int cql_latest_year(void);

enum { MOST_LISTED_YEARS = 60 };

/* Gives date = 1990 or date = 1991 ..., or NULL if there are no years, or too many. A range without
 * an end is listed up to cql_latest_year(). */
const cql_node *cql_list_years(arena *arena, year_range years);
