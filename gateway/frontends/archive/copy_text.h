/* Makes a kept page, text or stylesheet ready for a browser, in UTF-8. */
#pragma once

#include "gateway/frontends/archive/html_rewriter.h"

typedef enum { COPY_FILE, COPY_HTML, COPY_XHTML, COPY_PLAIN_TEXT, COPY_STYLESHEET } copy_kind;

/* It is COPY_FILE for any other type, and for a text that is too large to rewrite. */
copy_kind copy_kind_of(const char *media_type, gint64 size);

typedef struct {
    copy_kind kind;
    GBytes *bytes;
    const char *content_type; /* as the site sent it; or NULL */
    copy_marks marks;
} copy_text;

/* Appends to `out`. It returns false if the links make the result too large. */
bool copy_text_rewrite(const copy_text *text, link_rewriter *links, GString *out);
