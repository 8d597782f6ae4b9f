/* Recognises UNIMARC records and converts them to MARC 21. That includes CNMARC and RUSMARC, which
 * are based on it. */
#pragma once

#include "records/marc/marc.h"

/* Whether its fields are those of UNIMARC and not of MARC 21. */
bool unimarc_recognise(const marc_record *marc);

/* Returns the charset that field 100 declares. Use it only for a record that is not UTF-8. */
const char *unimarc_charset(const marc_record *marc);

/* Makes the leader and field 100 right for a record that is to be written in UTF-8. */
void unimarc_declare_unicode(marc_record *marc);

marc_record *unimarc_to_marc21(const marc_record *unimarc);
