/* Telling when two sources stand for the same records, however their addresses are spelled. */
#pragma once

#include "backends/settings.h"

/* A text that is the same for such sources. It errs towards taking two for the same, and looks up
 * no host name. The caller frees it. */
char *twin_key(const source_settings *source);
