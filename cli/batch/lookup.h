/* The query that finds what a row seeks, and the test of a record that an identifier has found. */
#pragma once

#include "cli/batch/sought.h"
#include "gateway/config/config.h"
#include "gateway/search/hit.h"

/* Gives CQL, in the arena. */
const char *sought_query(arena *arena, const sought *wanted, const config *settings);

/* How a record that was found by an identifier relates to it. A later value is a better fit. */
typedef enum {
    NUMBER_ABSENT, /* The number was sought as a word, and means something else in this record. */
    NUMBER_MENTIONED, /* It may be a cancelled number, or that of another edition or of the host. */
    NUMBER_OWN,
} sought_fit;

sought_fit sought_fit_of(const sought *wanted, record *found, const holder *holder);

/* Gives the record's own identifier of that kind, or NULL. */
const char *sought_number_in(record *found, sought_kind kind);
