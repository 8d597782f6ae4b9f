/* A record is the bytes that a source gave, together with two views of them: MARC 21 and Dublin
 * Core. Reading fills one view, and the other is derived from it when it is first asked for. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/dc/dc.h"
#include "records/marc/holding_map.h"
#include "records/marc/marc_kind.h"
#include "records/marc/marc_tags.h"

typedef struct record record;

/* A way to read records, and perhaps to write them. formats/formats.c has the table of them. */
typedef struct {
    const char *name; /* Stores keep this name with each record, so it must never change. */
    const char *title;
    bool (*read_bytes)(record *record, GError **error);
    marc_syntax syntax; /* It is SYNTAX_UNSTATED if each record's own fields must show it. */

    /* The rest is for XML formats. A client can ask for those that have a `schema`. */
    const char *schema;
    const char *aliases; /* Other names for the schema, with spaces between them. */
    const char *namespace;
    const char *element;    /* The name of the element that holds one record. */
    const char *collection; /* The name of the element that holds many. */
    /* Whether an element is one that stands inside a record, such as a MARCXML datafield. */
    bool (*is_part)(const xmlNode *element);
    bool (*read_element)(record *record, const xmlNode *element, GError **error);
    void (*write)(record *record, const char *link, xml_writer *xml);
} record_format;

/* This is all that is kept of a record between uses. record_read() makes the record from it. */
typedef struct {
    const record_format *format;
    const char *charset; /* The source's charset as an interned string, or NULL. */
    GBytes *bytes;
    char *id;           /* A GRefString that replaces any id in the bytes, or NULL. */
    char *harvested_id; /* A GRefString with its identifier where it was harvested, or NULL. */
    /* A GRefString with the id by which its source finds it, or NULL. It changes nothing in the
     * record. */
    char *source_id;
    /* What the full text of its document has of the query that found it; or NULL. Only a store
     * gives it. See ranking/text_score.h. */
    GBytes *text_match;
} record_original;

struct record {
    arena *arena; /* It holds the record and all its texts. */
    record_original original;
    bool is_dc;       /* It came as Dublin Core, and its MARC is derived. */
    unsigned repairs; /* How many illegal codes and characters were replaced. */
    /* The charset that was assumed for it, or NULL. See charset_doubt.h. */
    const char *assumed_charset;
    GArray *holdings; /* Its copies, where whoever has read it knows them; or NULL. */
    marc_syntax syntax;
    /* The record as it came if that was UNIMARC or CCF, and otherwise NULL. */
    const marc_record *other_marc;
    marc_record *marc; /* Read the two views through record_marc() and record_dc(). */
    dc_record *dc;
    /* The tags that a reader may keep to, while it reads; or NULL. */
    const marc_tags *wanted;
    bool is_partial; /* Its MARC lacks the fields that were not wanted. */
};

/* Reads the bytes, and keeps a reference to them. */
record *record_read(const record_original *original, GError **error);

/* Works like record_read(), but may leave out the fields of a book's MARC 21 that have other tags,
 * and so save most of the work. `wanted` may be NULL. Control fields are never left out. */
record *record_read_part(const record_original *original, const marc_tags *wanted, GError **error);

/* Reads whatever record_read_part() has left out. */
void record_read_rest(record *record);

/* Reads an element of a document that has been parsed already. */
record *record_from_element(const record_format *format, xmlNode *element, GError **error);

/* Makes a record that has no original bytes. It takes over the arena of `dc`. */
record *record_from_dc(dc_record *dc);

/* Makes `id` the record's id. In MARC, an earlier 001 moves to a 035. */
void record_set_id(record *record, const char *id);

void record_free(record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

const marc_record *record_marc(record *record);
/* For adding fields before it is written. Its bytes and its Dublin Core do not change. */
marc_record *record_marc_to_change(record *record);
const dc_record *record_dc(record *record);

/* Gives its MARC with the tags that it came with; or NULL if it came as Dublin Core. */
const marc_record *record_own_marc(const record *record);

/* Adds the copies that the map finds in the record's own fields, with holdings_add(). */
void record_add_holdings(const record *record, const holding_rule *map, GArray **holdings);

record_kind record_kind_of(record *record);

/* Returns the id that stands in the record, which is the 001 or the first identifier of a DC
 * record. Returns NULL if it has none. */
const char *record_own_id(record *record);

/* Returns its `source_id`, or else its own id. */
const char *record_id(record *record);

record_original record_original_copy(const record_original *original);
void record_original_clear(record_original *original);
