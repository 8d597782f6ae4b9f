/* What the readers of documents share. They run only in the child process of extraction.h. */
#pragma once

#include "base/xml/reader.h"
#include "records/dc/qualified_terms.h"

/* How much of a document's text is looked at. */
enum { MOST_TEXT = 256 * 1024 };

typedef struct {
    GBytes *bytes;
    const char *charset; /* that it came with; or NULL */
    const char *about;   /* the addresses of what it may describe, with spaces between; or "" */

    arena *arena;
    dc_record *dc;
    unsigned guessed;       /* a bit for each element that comes from no statement of metadata */
    const char *media_type; /* NULL for a file of metadata */
    GString *text;
    bool has_body;    /* there is more to it than metadata, even if that is not text */
    GPtrArray *links; /* to its metadata elsewhere */
} reading;

/* Each fails with the cause, for a reader. */
typedef bool reader_fn(reading *reading, GError **error);
reader_fn html_read, pdf_read, ole_read, zip_read, rdf_read;

/* Adds a value under the name of an element or refinement. `text` may be NULL, and need not be
 * clean. */
void reading_add(dc_record *dc, const char *name, const char *text, const char *language,
                 const char *scheme);

/* These take a text that may list several. */
void reading_add_names(dc_record *dc, const char *text);
void reading_add_keywords(dc_record *dc, const char *text);

/* Adds the first DOI in the text, which may be NULL. */
void reading_add_doi(dc_record *dc, const char *text, const char *scheme);

/* Whether the value is what its element mainly means, as a date of issue is and one of change is
 * not. */
bool reading_is_main(const dc_value *value);

/* Gives `dc` each kind of value that it lacks and `more` has, and all its identifiers. Returns a
 * bit for each element that got its main values so. */
unsigned reading_fill(dc_record *dc, const dc_record *more);

/* No entity or DTD is loaded. */
xmlDoc *reading_parse_xml(const void *bytes, size_t length, GError **error);

/* Adds the Dublin Core of an RDF/XML, XMP or DC document. */
bool rdf_add(dc_record *dc, xmlNode *top, const char *about, GError **error);
