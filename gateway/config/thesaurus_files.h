/* Reads the files that thesaurus: and describe: authorities: name. */
#pragma once

#include "gateway/config/config.h"

/* Sets the config's `thesaurus`, and gives it to each store. Call it before the sources are opened,
 * and before any view of the config is made. */
bool thesaurus_files_load(config *config, GError **error);

/* Logs each subject of a site that is no heading of the directory, if there is a directory. */
void thesaurus_files_check_sites(const config *config);
