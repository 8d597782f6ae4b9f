/* A user's XSLT 1.0, with EXSLT. While it is compiled it may include files in or below its own
 * folder. While it runs it can read and write nothing. */
#pragma once

#include <glib.h>

typedef struct stylesheet stylesheet;

stylesheet *stylesheet_compile(const char *path, GError **error);
void stylesheet_free(stylesheet *stylesheet);

/* Gives one well-formed element, which the caller frees. Thread-safe. */
char *stylesheet_apply(const stylesheet *stylesheet, const char *xml, GError **error);
