/* Tests records against a condition, as a store would. It is for the rows that a database cannot
 * decide. */
#pragma once

#include "cql/sql/condition.h"
#include "records/record.h"

typedef struct row_filter row_filter;

/* With `numeric_ids`, the id 7 is also 007. */
row_filter *row_filter_new(bool numeric_ids);
void row_filter_free(row_filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(row_filter, row_filter_free)

/* Sets the record that row_filter_finds() tests. It must last until the last such test. */
void row_filter_take(row_filter *filter, record *record);
bool row_filter_finds(row_filter *filter, const condition *condition);

/* Whether every test so far could be made. */
bool row_filter_has_worked(const row_filter *filter, GError **error);
