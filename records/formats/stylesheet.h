/* Compiles and runs a user's XSLT 1.0 stylesheet, with EXSLT. While it is compiled, it may include
 * files in or below its own folder. While it runs, it can neither read nor write any file or
 * address. */
#pragma once

#include <glib.h>

typedef struct stylesheet stylesheet;

stylesheet *stylesheet_compile(const char *path, GError **error);
void stylesheet_free(stylesheet *stylesheet);

/* Returns one well-formed element, which the caller frees. It is thread-safe. */
char *stylesheet_apply(const stylesheet *stylesheet, const char *xml, GError **error);
