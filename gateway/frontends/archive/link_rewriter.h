/* Turns the addresses in a kept page or stylesheet into addresses in the archive. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *prefix; /* Such as /archive/20261231120000. */
    char *base;
    size_t work; /* The bytes of all the addresses that have been resolved. */
} link_rewriter;

link_rewriter link_rewriter_new(const char *prefix, const char *url);
void link_rewriter_clear(link_rewriter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(link_rewriter, link_rewriter_clear)

/* Does what <base href> does. */
void link_rewriter_set_base(link_rewriter *self, const char *reference);

/* Gives the address to use in the place of the reference, for the caller to free. It is ASCII
 * without spaces, double quotes, backslashes or angle brackets. It is NULL for a reference that is
 * to be dropped, such as a javascript: link. */
char *link_rewrite(link_rewriter *self, const char *reference, bool is_embedded);

/* Short links under a long base could make a page thousands of times larger. Once this is true,
 * every reference is dropped, and the result is not to be used. */
bool link_rewriter_is_overloaded(const link_rewriter *self);
