/* The carrier is what a publication is on, such as paper or a disc. Records of one text on
 * different carriers are not duplicates. */
#pragma once

#include "records/marc/marc.h"

typedef enum {
    CARRIER_PRINT = 1,
    CARRIER_ELECTRONIC,
    CARRIER_MICROFORM,
    CARRIER_DISC,
    CARRIER_TAPE,
    CARRIER_LARGE_PRINT,
    CARRIER_BRAILLE
} carrier;

typedef enum { DISC_GROOVED = 1, DISC_CD, DISC_DVD, DISC_BLU_RAY } disc_kind;

/* Returns 0 for a film, a recording or a computer file whose record does not say. Anything else is
 * taken to be print unless its record says otherwise. */
carrier carrier_of(const marc_record *marc);

/* Returns 0 if the record does not say. */
disc_kind disc_kind_of(const marc_record *marc);
