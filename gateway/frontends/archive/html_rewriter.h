/* Writes a kept page anew, so that it runs nothing and all its addresses lead into the archive.
 *
 * No markup is copied. Each tag is written from a known name and escaped values, and every other
 * "<" is escaped. So a browser finds only the tags that were checked here, even if it would have
 * read the original in another way. */
#pragma once

#include "gateway/frontends/archive/link_rewriter.h"

/* Appends the page, which is UTF-8, with the HTML of `notice` at the start of its body. */
void html_rewrite(link_rewriter *links, const char *html, bool is_xhtml, const char *notice,
                  GString *out);
