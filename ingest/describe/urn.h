/* Giving out URN:NBNs. Each is committed to the register before anyone sees it, so none is given
 * twice. */
#pragma once

#include "gateway/config/describing.h"
#include "records/dc/dc.h"

typedef enum { URN_SERIAL, URN_FROM_CHECKSUM } urn_form;

/* Adds one to the description's identifiers, unless it has one of that form from this agency. A
 * document that has been given one before gets the same. `client`, unless NULL, is held to the
 * daily number: past that, the error has the code ERROR_TOO_COSTLY. It blocks. */
bool urn_assign(const urn_settings *settings, dc_record *dc, urn_form form, const char *client,
                GError **error);

/* Looks for damage in a register that is an SQLite file. */
bool urn_check_register(const urn_settings *settings, GError **error);
