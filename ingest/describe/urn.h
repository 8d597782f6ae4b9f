/* Gives out URN:NBNs. Each is committed to the register, which is a database of its own, before
 * anyone sees it. So none is given twice. */
#pragma once

#include "ingest/settings.h"
#include "records/dc/dc.h"

typedef enum { URN_SERIAL, URN_FROM_CHECKSUM } urn_form;

/* Adds a URN to the description's identifiers, unless it has one of that form from this agency. A
 * document that has had one before gets the same again. If `client` is not NULL and has had its
 * daily number, the error has the code ERROR_TOO_COSTLY. It blocks. */
bool urn_assign(const urn_settings *settings, dc_record *dc, urn_form form, const char *client,
                GError **error);

/* Looks for damage in a register that is an SQLite file. */
bool urn_check_register(const urn_settings *settings, GError **error);
