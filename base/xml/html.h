/* What can be done with HTML from outside in the server's own process, in linear time.
 *
 * Gumbo builds the tree of a whole web page, but only in the child process of ingest/describe/. Its
 * time grows with the square of an element's attributes and of the depth of nesting, it cannot be
 * stopped, and it aborts when one of its assertions fails. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns the text of a piece of HTML, such as a feed's summary, for the caller to clean and free.
 * Tags, comments, scripts and styles are dropped, a tag such as <p> leaves a space, and character
 * references are resolved. A < that begins no tag is text, as in "a < b". */
char *html_to_text(const char *html);

/* XHTML writes an empty script or title as <script/>, and an HTML5 parser would take the rest of
 * the page for its content. This gives each an end tag. The caller frees the result. */
char *html_add_end_tags(const char *html);

/* Fails with ERROR_XML_LIMIT, and a message that starts with the line, if a web page is past
 * XML_MAX_ATTRIBUTES or XML_MAX_NAMES. */
bool html_check_limits(const char *html, GError **error);
