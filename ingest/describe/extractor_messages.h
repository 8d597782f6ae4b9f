/* What extraction.c and its child process send each other. The child's standard input is a socket,
 * on which it also answers. */
#pragma once

#include <stddef.h>

/* It is followed by the charset, by `about`, and by the document. See extraction_request. */
typedef struct {
    size_t charset_length;
    size_t about_length;
    size_t length;
    unsigned wants_content;
    unsigned is_stylesheet;
} extractor_request;

/* It is followed by those four parts. The report is JSON: the other members of an `extraction`, or
 * a `fault` and its `code`. In the two lists, a NUL follows each address. */
typedef struct {
    size_t report_length;
    size_t text_length;
    size_t links_length;
    size_t requisites_length;
    size_t has_grown; /* The child keeps so much memory that it should be replaced. */
} extractor_reply;

enum { EXTRACTOR_LONGEST_LIST = 16 << 20 };
