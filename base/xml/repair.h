/* Making XML of what careless servers send. */
#pragma once

#include <glib.h>

/* Gives UTF-8, as xml_parse_mending() describes. `media_type` may be NULL. */
GString *xml_mend(const char *bytes, size_t length, const char *media_type, unsigned *repairs);
