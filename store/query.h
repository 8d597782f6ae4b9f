/* Translating a query's condition into SQL over a store's tables. */
#pragma once

#include "cql/sql/condition.h"
#include "db/statement.h"
#include "records/marc/marc_kind.h"

/* No character's bytes come after those of U+10FFFF. */
#define LAST_CHARACTER "\xF4\x8F\xBF\xBF"

/* Where records share an id, each is known by the id, this sign and its number, as in "ocm123;57".
 * A record without an id cannot change, and is known by its digest, as in "digest;8146". Items'
 * names are percent-encoded, so no id can give a name with this sign. */
#define NUMBER_SEPARATOR ";"
#define WITHOUT_ID "digest"

/* Gives a test of a row of `records`, for an id in either form. */
const char *sql_test_id(sql_writer *sql, const char *id);

/* SQL for the record_kind of a row of `records` that goes by that name. */
#define KIND_OF(row) "(SELECT kind FROM kinds WHERE kinds.id = " row ".id)"

/* Gives a SELECT of the matching records' numbers, in a column `id` and in no order. It
 * looks for words without an index. */
const char *sql_for_store(sql_writer *sql, record_kind kind, const condition *condition);

/* Does the same for one TEST_WORDS or TEST_VALUES, among some rows of `words`.
 * Those are given as a set, and `is_decided` if they all match. */
const char *sql_for_candidates(sql_writer *sql, const condition *test, const GArray *candidates,
                               bool is_decided);

/* Gives a SELECT for select_among(), of a row's number and its words in those fields. */
const char *sql_for_texts(sql_writer *sql, cql_fields fields);
