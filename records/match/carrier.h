/* What a publication is on. Two records of one text on different carriers are not duplicates. */
#pragma once

#include "records/marc.h"

typedef enum {
    CARRIER_PRINT = 1,
    CARRIER_ELECTRONIC,
    CARRIER_MICROFORM,
    CARRIER_DISC,
    CARRIER_TAPE,
    CARRIER_LARGE_PRINT,
    CARRIER_BRAILLE
} carrier;

/* 0 if the record does not say. */
carrier carrier_of(const marc_record *marc);
