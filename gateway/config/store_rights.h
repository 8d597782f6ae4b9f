/* Closes the stores that need an allow: of their own, by the rule in backends/store/backend.h. */
#pragma once

#include "gateway/config/config.h"

/* It blocks while it reads the stores, and logs each source that it closes. A store that cannot be
 * read now refuses any search if it later proves to need an allow:. */
void store_rights_apply(config *config);
