/* Reads the metadata of a web page. Its Dublin Core counts first, then its tags for Google Scholar
 * and PRISM, then its tags for search engines and social media, and last its title and language. */
#pragma once

#include "ingest/describe/extractor_private.h"

#include <gumbo.h>

/* Unless the document's content is wanted, it also collects the text for suggestions. */
void html_read_metadata(extracted_document *document, const GumboNode *root);
