/* UNIMARC, and CNMARC and RUSMARC, which follow it. */
#pragma once

#include "records/marc/marc.h"

/* Whether its fields are those of UNIMARC and not of MARC 21. */
bool unimarc_recognise(const marc_record *marc);

/* The charset that its 100 declares, for a record that is not UTF-8. */
const char *unimarc_charset(const marc_record *marc);

marc_record *unimarc_to_marc21(const marc_record *unimarc);
