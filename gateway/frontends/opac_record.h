/* A hit as an OPAC record: its MARC 21 record, and the copies of all its holders. Z39.50's OPAC
 * syntax and SRU's opacxml are both written from this. */
#pragma once

#include "gateway/search/hit.h"
#include "records/marc/holding.h"

#define OPAC_SCHEMA_NAME "opacxml"
#define OPAC_SCHEMA "urn:srugate:1:opacxml"

/* One copy, or a holder that tells of none. The members have the standard's names, and all but the
 * first two may be NULL. */
typedef struct opac_holding {
    const char *nuc_code;
    const char *local_location;
    const char *shelving_location;
    const char *call_number;
    const char *public_note;
    /* Circulation data must say whether the copy is in, so only a copy with a status has any. */
    const holding *circulation;
    struct opac_holding *next;
} opac_holding;

/* The list lasts as long as both the arena and the hit. */
const opac_holding *opac_holdings_of(arena *arena, const hit *hit);

/* Adds a 599 for each possible holder. As a holding, a client would take it for a copy. */
void opac_note_possible_holders(marc_record *marc, const hit *hit);

/* Writes the XML that YAZ reads and writes. It adds those notes to `record`, which is the hit's.
 * `link` may be NULL. */
void opac_write_xml(const hit *hit, record *record, const char *link, xml_writer *xml);
