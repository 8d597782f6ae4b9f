/* Making XML of what careless servers send. */
#pragma once

#include <glib.h>

/* Gives UTF-8, as xml_parse_repairing() describes. `media_type` may be NULL. */
GString *xml_repair(const char *bytes, size_t length, const char *media_type, unsigned *repairs);
