/* Office and OpenDocument files are containers, ZIP or OLE, that hold named parts. ole.c and zip.c
 * open them through this, with libgsf. */
#pragma once

#include "ingest/describe/extractor_private.h"

#include <gsf/gsf.h>

#define DOCUMENT_IS_ENCRYPTED "the document is encrypted; save a copy without a password"

/* Returns a GsfInfile, as a GObject so that g_autoptr can free it. */
GObject *container_open(GBytes *bytes, GsfInfile *(*open)(GsfInput *, GError **), GError **error);

/* Returns the first 64 MiB of the part at a path such as "word/document.xml", with a NUL after
 * them. Returns NULL if the part is absent, empty or damaged. */
GBytes *container_part(GsfInfile *file, const char *path);

/* Adds a property such as "dc:title" or "keywords", whichever of the formats it is from. A name
 * that is not known is passed over. */
void container_add_property(dc_record *dc, const char *name, const char *text);
