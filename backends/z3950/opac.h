/* Reads the holdings in a record of Z39.50's OPAC syntax. */
#pragma once

#include "backends/source.h"

#include <yaz/proto.h>

/* Adds each of the record's holdings with holdings_add(). */
void opac_add_holdings(const Z_OPACRecord *opac, const source_settings *settings,
                       GArray **holdings);
