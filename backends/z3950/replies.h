/* The records and diagnostics in a target's replies. */
#pragma once

#include "backends/source.h"

#include <yaz/proto.h>

/* The Bib-1 number of the diagnostic that stands in place of all records, or 0 if there is none. */
int z_condition(const Z_Records *records);

bool z_has_records(const Z_Records *records);

/* That diagnostic, as SRU's. */
diag *z_problem(const Z_Records *records);

/* Why the target refused to start a session. */
diag *z_init_problem(Z_InitResponse *reply);

/* Why a sort did not wholly work, or NULL if it did. */
diag *z_sort_problem(const Z_SortResponse *reply);

/* Adds a scan's terms to the batch, or gives the reason why there are none. */
diag *z_deliver_terms(const Z_ScanResponse *reply, const source_settings *settings, batch *batch);

/* Adds up to `room` deliveries to the batch, and returns how many. `records` may be NULL. */
size_t z_deliver(const Z_Records *records, const source_settings *settings, size_t room,
                 batch *batch);
