/* What a publication is on. Two records of one text on different carriers are not duplicates. */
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

/* Each is 0 if the record does not say. */
carrier carrier_of(const marc_record *marc);
disc_kind disc_kind_of(const marc_record *marc);
