/* Closing the stores that need an allow: of their own: see backends/store/backend.h. */
#pragma once

#include "gateway/config/config.h"

/* Logs each that it closes. It blocks while it reads the stores. One that cannot be read now
 * refuses any search if it proves to need an allow:. */
void store_rights_recall(config *config);
