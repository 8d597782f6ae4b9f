/* What the readers of Office and OpenDocument files share. */
#pragma once

#include "ingest/describe/reading.h"

#include <gsf/gsf.h>

/* Gives a GsfInfile. */
GObject *container_open(GBytes *bytes, GsfInfile *(*open)(GsfInput *, GError **), GError **error);

/* A stream by its path, up to a length that any sound one is within; or NULL. */
GBytes *container_part(GsfInfile *file, const char *path);

/* By its name in any of these formats, with or without a prefix. Others are passed over. */
void container_add_property(dc_record *dc, const char *name, const char *text);
