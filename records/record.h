/* A record: the bytes that a source gave, and the views that are derived from them. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/dc/dc.h"
#include "records/marc/marc.h"

typedef struct record record;

typedef struct {
    const char *name; /* stores hold it */
    const char *title;
    bool (*read_bytes)(record *record, GError **error);
    marc_syntax syntax; /* where it is not left to each record to show */

    /* The rest is for formats that are XML. Those are the schemas that a client can ask for. */
    const char *schema;
    const char *aliases;
    const char *namespace;
    const char *element; /* of one record */
    const char *collection;
    bool (*is_part)(const xmlNode *element);
    bool (*read_element)(record *record, const xmlNode *element, GError **error);
    void (*write)(record *record, const char *link, xml_writer *xml);
} record_format;

/* All that is kept of a record between uses. */
typedef struct {
    const record_format *format;
    const char *charset; /* the source's, as an interned string; or NULL */
    GBytes *bytes;
    char *id;     /* a GRefString that takes the place of any id in the bytes; or NULL */
    char *origin; /* a GRefString: its identifier where it was harvested; or NULL */
} record_original;

struct record {
    arena *arena; /* holds the record and all its texts */
    record_original original;
    bool is_dc; /* it came as Dublin Core, so that its MARC is derived */
    unsigned repairs;
    const char *assumed_charset; /* of ISO 2709 that is not UTF-8, if nobody named one */
    GArray *holdings;            /* any that came beside it and not in it; see holding.h */
    marc_syntax syntax;
    const marc_record *foreign; /* as it came, if its syntax is not MARC 21 */
    marc_record *marc;          /* use record_marc() and record_dc() */
    dc_record *dc;
};

/* Reads the bytes, and keeps a reference to them. */
record *record_read(const record_original *original, GError **error);

/* Reads an element of a document that has been parsed already. */
record *record_from_element(const record_format *format, xmlNode *element, GError **error);

/* A record that has no original. It takes over the arena of `dc`. */
record *record_from_dc(dc_record *dc);

/* Makes `id` its 001. One that it had before becomes a 035. */
void record_set_id(record *record, const char *id);

void record_free(record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

const marc_record *record_marc(record *record);
const dc_record *record_dc(record *record);

/* Its id at its source: the 001, or the first identifier of a DC record. NULL if it has none. */
const char *record_id(record *record);

record_original record_original_copy(const record_original *original);
void record_original_clear(record_original *original);
