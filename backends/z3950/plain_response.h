/* Decodes the usual Search or Present response. YAZ would copy each record, and spend longer on
 * what is around it than srugate does on reading it. */
#pragma once

#include <glib.h>
#include <yaz/proto.h>

/* Gives NULL if the APDU has a diagnostic, or a record that is not plain bytes with a syntax, as
 * MARC and XML are. The result is in the ODR's memory, points into the APDU, and lacks the remarks
 * that may follow the records. */
Z_APDU *plain_response_read(ODR odr, const char *apdu, size_t length);
