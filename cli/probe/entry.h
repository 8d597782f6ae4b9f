/* A source's entry for a config file, in the making. */
#pragma once

#include "backends/settings.h"

/* Starts a whole config file with the source's name and address. The caller frees it. */
GString *entry_new(const source_settings *settings);

/* The value is YAML. */
void entry_set(GString *entry, const char *key, const char *value);
void entry_note(GString *entry, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Any text as a YAML value. */
const char *entry_quote(arena *arena, const char *text);

/* Adds an item to the inside of a list. */
void entry_add_item(GString *list, const char *item);
