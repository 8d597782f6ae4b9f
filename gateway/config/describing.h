/* Reads the describe:, thesaurus: and urn: sections of a config file. */
#pragma once

#include "base/settings/reader.h"

setting_fn describing_read;           /* Its field is a describing_settings. */
setting_fn describing_read_urn;       /* Its field is an urn_settings. */
setting_fn describing_read_thesaurus; /* Its field is a file_list. */
