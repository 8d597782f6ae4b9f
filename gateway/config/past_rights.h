/* The gateway remembers which sources it has served as restricted, so that removing an allow: does
 * not open one. It keeps a small file for each config file, in $STATE_DIRECTORY if systemd has set
 * that, and otherwise in ~/.local/state/srugate. Both functions block. */
#pragma once

#include "gateway/config/config.h"

/* Closes and logs each source that has lost the allow: that restricted it. It fails if the file is
 * there and cannot be read. */
bool past_rights_apply(config *config, GError **error);

/* Notes which sources are restricted now. A failure is only logged, since the gateway must also run
 * where it can write nothing. */
void past_rights_save(const config *config);
