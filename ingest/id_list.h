/* Deleting the records whose ids a file lists, one to a line, as an editor or a spreadsheet saves
 * it. */
#pragma once

#include "ingest/load.h"
#include "store/loading.h"

/* Adds to the counts, and names on standard error the ids that delete nothing. It fails if the file
 * is no such list. The path "-" is standard input. */
bool id_list_delete(store_loader *loader, const char *path, record_kind kind, const char *charset,
                    load_counts *counts, GError **error);
