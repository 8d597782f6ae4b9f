/* Repairs the mistakes that careless servers make in XML's characters and references. It does not
 * repair tags. */
#pragma once

#include <glib.h>

/* Takes bytes that should be UTF-8. Each character that XML does not allow becomes U+FFFD and adds
 * one to `*repairs`. HTML's entities, such as &eacute;, become numeric references, any other stray
 * & becomes &amp;, and space before the XML declaration is dropped. */
GString *xml_repair(const char *bytes, size_t length, unsigned *repairs);
