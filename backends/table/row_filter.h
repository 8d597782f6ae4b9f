/* Tests records against a condition, as a store would. It is for the rows that a database cannot
 * decide. */
#pragma once

#include "cql/sql/condition.h"
#include "records/record.h"

typedef struct judge judge;

/* With `numeric_ids`, the id 7 is also 007. */
judge *judge_new(bool numeric_ids);
void judge_free(judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(judge, judge_free)

/* The record must last while it is being judged. */
void judge_take(judge *judge, record *record);
bool judge_finds(judge *judge, const condition *condition);

/* Whether every test so far could be made. */
bool judge_has_worked(const judge *judge, GError **error);
