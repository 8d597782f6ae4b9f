/* Writes a kept page anew, so that it runs nothing and all its addresses lead into the archive.
 *
 * No markup is copied. Each tag is written from a known name and escaped values, and every other
 * "<" is escaped. So a browser finds only the tags that were checked here, even if it would have
 * read the original in another way. */
#pragma once

#include "gateway/frontends/archive/link_rewriter.h"

/* The HTML that tells the reader that a page is a copy. */
typedef struct {
    /* It comes before all the page's elements. The important styles of the first CSS layer outweigh
     * those of any later stylesheet. */
    const char *label;
    const char *notice; /* It comes at the start of the body. */
} copy_marks;

/* Appends the page, which is UTF-8. */
void html_rewrite(link_rewriter *links, const char *html, bool is_xhtml, copy_marks marks,
                  GString *out);
