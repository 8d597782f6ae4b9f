/* A holding tells where one copy of an item is, and whether it is available. It has the same form
 * whichever library system reported it. */
#pragma once

#include "records/marc/marc.h"

#include <jansson.h>

typedef enum { COPY_UNKNOWN, COPY_AVAILABLE, COPY_UNAVAILABLE } holding_status;

/* Texts are NULL where they are not known. */
typedef struct {
    const char *library;
    const char *location;
    const char *call_number;
    holding_status status;
} holding;

/* Appends a copy of `item` to `*holdings`. The array owns its texts, and is created if it is
 * NULL. */
void holdings_add(GArray **holdings, const holding *item);

/* Adds a holding for each 852, Koha 952 and Alma AVA field in the record. */
void holdings_add_from(GArray **holdings, const marc_record *marc);

/* Whether the field is one that holdings_add_from() reads. */
bool holdings_are_in(const marc_field *field);

/* Returns about how many bytes they take. `holdings` may be NULL. */
size_t holdings_memory(const GArray *holdings);

json_t *holdings_as_json(const GArray *holdings);

/* Returns "available", "unavailable" or "unknown". */
const char *holding_status_name(const holding *item);
