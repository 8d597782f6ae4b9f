/* Gives out URN:NBNs. Each is committed to the register, which is a database of its own, before
 * anyone sees it. So none is given twice. */
#pragma once

#include "ingest/settings.h"
#include "records/dc/dc.h"

typedef enum { URN_SERIAL, URN_FROM_CHECKSUM } urn_form;

typedef struct {
    urn_form form;
    const char *client; /* Whom it is counted against; NULL if there is no limit. */
    const char *work;   /* A SHA-256 that stands for a work that has no checksum; or NULL. */
} urn_order;

/* Adds a URN to the description's identifiers, unless it has one of that form from this agency. A
 * document or work that has had one before gets the same again. If the client has had its daily
 * number, the error has the code ERROR_TOO_COSTLY. It blocks. */
bool urn_assign(const urn_settings *settings, dc_record *dc, urn_order order, GError **error);

/* Sets `*sum` to the MD5 or SHA-256 of the document that this agency gave the URN to, or to NULL.
 * The URN may be in any letter case. It blocks. */
bool urn_find_checksum(const urn_settings *settings, const char *urn, arena *arena,
                       const char **sum, GError **error);

/* Looks for damage in a register that is an SQLite file. */
bool urn_check_register(const urn_settings *settings, GError **error);
