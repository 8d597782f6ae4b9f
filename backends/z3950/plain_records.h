/* Takes the records out of a Search or Present response before YAZ decodes the rest. YAZ would copy
 * each record, and spend longer on what is around it than srugate does on reading it. */
#pragma once

#include <glib.h>
#include <yaz/proto.h>

/* Gives NULL unless the APDU has a list of records, each of which is plain bytes with a syntax, as
 * MARC and XML are. The result is in the ODR's memory, and points into the APDU. Then `rest` gets
 * the APDU's members before the list, as an APDU of their own. */
Z_Records *plain_records_take(ODR odr, const char *apdu, size_t length, GByteArray *rest);
