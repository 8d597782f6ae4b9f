/* Divides a web page into text and tags, much as a browser does, in linear time and with no tree.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* White space, in HTML and in CSS. */
#define HTML_SPACES " \t\r\n\f"

typedef struct {
    const char *start;
    size_t length;
} html_span;

typedef struct {
    enum { HTML_TEXT, HTML_COMMENT, HTML_DOCTYPE, HTML_START_TAG, HTML_END_TAG } kind;
    html_span whole;
    /* The rest is for tags. The name is in lower case, and is "" if it is too long. */
    char name[48];
    const char *attributes;
    bool closes_itself;
} html_token;

typedef struct {
    char name[48];
    html_span value; /* Its character references are not resolved. */
} html_attribute;

/* Reads the token at `*cursor`, and moves past it. It returns false at the end of the text. */
bool html_next_token(const char **cursor, html_token *token);

/* Reads the attribute at `*cursor`, which begins as a token's `attributes`. It returns false at the
 * end of the tag. */
bool html_next_attribute(const char **cursor, html_attribute *attribute);

/* Gives the value with its references resolved, for the caller to free. */
char *html_attribute_text(const html_attribute *attribute);

/* Does that for the tag's first attribute of that name, or gives NULL. */
char *html_find_attribute(const html_token *tag, const char *name);

/* Reads the content of an element such as <style>, and moves past its end tag. */
html_span html_read_raw_text(const char **cursor, const html_token *tag);
