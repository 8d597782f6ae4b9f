/* Opens the archive of kept sites, and tells one that has been lost from one that no crawl has made
 * yet. Both functions block. */
#pragma once

#include "gateway/config/kept_sites.h"
#include "ingest/archive/warc_reader.h"

/* If the folder has no archive, this fails when one of those sites that name it has been crawled
 * into an archive, and otherwise gives a reader that finds nothing. */
warc_reader *kept_archive_open(const kept_site *sites, const char *folder, GError **error);

/* Opens a capture that has been found in the folder. */
warc_copy *kept_archive_open_copy(const char *folder, const warc_capture *capture, GError **error);
