/* What extractor.c shares with the files that read one format each. All of it runs only in the
 * child process that extraction.h describes. */
#pragma once

#include "ingest/describe/content.h"
#include "ingest/describe/description_values.h"
#include "ingest/describe/extraction.h"

/* About this many bytes of a document's text are collected: for suggestions, and for its full text.
 * The second leaves room for white space that is dropped afterwards. */
enum { MOST_TEXT = 256 * 1024, MOST_FULL_TEXT = 4 * EXTRACTION_LONGEST_TEXT };

typedef struct {
    /* These are given. extraction_request explains them. */
    GBytes *bytes;
    const char *charset; /* or NULL */
    const char *about;   /* or "" */
    bool is_stylesheet;
    size_t most_text;
    arena *arena;

    /* The function for the format fills these in. */
    dc_record *dc;
    unsigned guessed;           /* as in `extraction` */
    const char *media_type;     /* NULL for a file that is nothing but metadata, such as RDF/XML */
    GString *text;              /* as it is found, and not yet clean */
    bool has_body;              /* a web page has elements other than metadata, even if no text */
    GPtrArray *links;           /* the addresses of its metadata elsewhere */
    collected_content *content; /* NULL unless it is wanted. Its text is made from `text`. */
} extracted_document;

/* Tells the document's format from its first bytes, reads it, and adds checksums and suggestions.
 * Gives the report that extractor_messages.h describes. */
json_t *extractor_read(extracted_document *document);

/* Reads one format. The message of a failure is shown to the user, after the document's name. */
typedef bool extract_fn(extracted_document *document, GError **error);
extract_fn html_extract, pdf_extract, ole_extract, zip_extract, rdf_extract;

/* Parses XML that is a document or a part of one. No external entity or DTD is loaded. */
xmlDoc *extractor_parse_xml(const void *bytes, size_t length, GError **error);
