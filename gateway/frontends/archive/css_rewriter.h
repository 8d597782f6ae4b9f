/* Makes a kept stylesheet load its images, fonts and imports from the archive. An address that is
 * disguised with escapes is left as it is, and the Content-Security-Policy then blocks it. */
#pragma once

#include "gateway/frontends/archive/link_rewriter.h"

/* Appends the stylesheet, which is UTF-8. The result has no "<", so it cannot end a <style>. */
void css_rewrite(link_rewriter *links, const char *css, GString *out);
