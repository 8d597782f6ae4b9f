/* The restrictions that stores remember: see backends/sql/store/restriction.h. */
#pragma once

#include "gateway/config/config.h"

/* Adds them to the rules of each store that has no allow: of its own, and logs them. It blocks
 * while it reads the stores. One that cannot be read now refuses any search if it proves
 * restricted. */
void store_rights_recall(config *config);
