/* What the pages and the API say of a record's kept copies. */
#pragma once

#include "gateway/frontends/exchange.h"
#include "gateway/resolver/kept_copies.h"

#include <jansson.h>

/* Gives the link to the newest copy of a hit's document, if that was crawled from one of the sites;
 * or NULL. It reads no archive, so it can be called for each hit of a list. */
const char *kept_link_of_hit(const kept_site *sites, const char *root, record *record,
                             const holder *holders);

/* Lists the distinct contents among the copies, the newest first. Each has the `url` and `date` of
 * its first capture, the `last_date` at which it was seen, its `type`, `size`, `md5` and `sha256`.
 */
json_t *kept_versions_as_json(arena *arena, const char *root, kept_list copies);

/* Does that for the record's addresses. It blocks, and gives NULL if an archive cannot be read. */
json_t *kept_versions_of_record(const kept_site *sites, const char *root, record *record);

/* Gives the versions the values `when` and `last_when`, for readers. It returns its argument. */
json_t *kept_versions_add_times(json_t *versions);

/* Gives such as "2026-12-31 12:00:00 UTC". */
const char *kept_time_for_readers(arena *arena, gint64 date);
