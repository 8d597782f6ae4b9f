/* Reads the text, links and requisites of a web page, and what it asks of robots. */
#pragma once

#include "ingest/describe/content.h"

#include <gumbo.h>

/* The text is put into `text`, until that has `most` bytes. `content` then points into the tree. */
void html_read_content(const GumboNode *root, collected_content *content, GString *text,
                       size_t most);
