/* Writes the config file that a probe proposes: one source, with comments on what was found. */
#pragma once

#include "backends/settings.h"

/* Starts the file with the source's name and address. The caller frees it. */
GString *proposal_new(const source_settings *settings);

/* Adds a key to the source. The value must be YAML. */
void proposal_set(GString *proposal, const char *key, const char *value);

/* Adds a comment. */
void proposal_note(GString *proposal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a comment that names the items, unless `items` is NULL or "". */
void proposal_note_list(GString *proposal, const char *heading, const char *items);

/* Gives any text as a YAML value. */
const char *proposal_quote(arena *arena, const char *text);

/* Adds an item to a list that has commas between its items. */
void proposal_add_item(GString *list, const char *item);
