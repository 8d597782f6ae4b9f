/* The bytes of a web page as text that libxml2 can parse. */
#pragma once

#include "ingest/describe/reading.h"

/* UTF-8 in the reading's arena; or NULL, if the page's charset is not known. */
const char *html_text(const reading *reading, GError **error);
