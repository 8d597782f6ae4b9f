/* Finding out what a source can do. Each function gives a config file with its entry, which the
 * caller frees. */
#pragma once

#include "gateway/config/config.h"

/* For a Z39.50 target or an SRU server. `word`, unless NULL, is in a title that it has. */
char *probe_catalogue(const config *config, const source_settings *settings, const char *word,
                      GError **error);

/* For an SQL database. With no `table`, it takes the one that looks most like a catalogue. */
char *probe_database(const source_settings *settings, const char *table, GError **error);
