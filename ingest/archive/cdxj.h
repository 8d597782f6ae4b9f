/* Makes the CDXJ index of a WARC file, which is for other archives' tools. */
#pragma once

#include "ingest/archive/warc_capture.h"
#include "ingest/archive/warc_folder.h"

/* Its lines are sorted in a temporary file, so they take little memory. */
typedef struct cdxj cdxj;

cdxj *cdxj_new(const char *warc_name, GError **error);
void cdxj_free(cdxj *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cdxj, cdxj_free)

bool cdxj_add(cdxj *index, const warc_capture *capture, GError **error);

/* Puts it beside the WARC file, whole or not at all. */
bool cdxj_save(cdxj *index, warc_folder *folder, GError **error);

/* Sets `offset` to where the first line begins in which the file in the folder differs from it, or
 * to -1. Fails with ERROR_GONE if there is no such file. */
bool cdxj_compare(cdxj *index, warc_folder *folder, gint64 *offset, GError **error);
