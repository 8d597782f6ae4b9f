/* Where a copy is, in one shape whatever system told of it. */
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

/* Appends a copy of it to `*holdings`, an array that owns its texts and is created if NULL. */
void holdings_add(GArray **holdings, const holding *item);

/* The same for each 852, Koha 952 and Alma AVA. */
void holdings_add_from(GArray **holdings, const marc_record *marc);

/* Whether the field is one of those. */
bool holdings_are_in(const marc_field *field);

/* About how many bytes they take. It takes NULL too. */
size_t holdings_memory(const GArray *holdings);

json_t *holdings_as_json(const GArray *holdings);

/* "available", "unavailable" or "unknown". */
const char *holding_status_name(const holding *item);
