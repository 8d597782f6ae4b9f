/* Finds the kept copies that a caller may see, in the archives of its kept_sites. Addresses are in
 * the form of web_address_resolve(). The functions that take an error block. */
#pragma once

#include "gateway/config/kept_sites.h"
#include "ingest/archive/warc_reader.h"

typedef struct {
    const char *folder;
    warc_capture capture;
} kept_copy;

/* The items are in the arena, the oldest first. */
typedef struct {
    kept_copy *items;
    size_t count;
} kept_list;

/* Finds the address's captures, of every status. If it has none, they are those of the same address
 * without a session id, or with the other scheme. A copy's address names a second, so only the last
 * in each is given. */
bool kept_copies_at(const kept_site *sites, const char *url, arena *arena, kept_list *found,
                    GError **error);

/* Finds the whole documents that have been kept from any of the addresses, which end with NULL. */
bool kept_documents_at(const kept_site *sites, const char *const *urls, arena *arena,
                       kept_list *found, GError **error);

/* Finds the first copy that has the MD5 or SHA-256, or sets `*found` to NULL. */
bool kept_copy_with_digest(const kept_site *sites, const char *digest, arena *arena,
                           const kept_copy **found, GError **error);

/* Gives the copy of that very second, or else the nearest that is not of an error, or else the
 * nearest. It is NULL for an empty list. */
const kept_copy *kept_list_nearest(kept_list copies, gint64 date);

/* Whether the address is on the site's host, in or below the folder of its first page. */
bool kept_site_covers(const kept_site *site, const char *url);

/* Gives such as ROOT/archive/20261231120000. */
const char *kept_date_link(arena *arena, const char *root, gint64 date);

/* Gives the copy's own address. `flag` follows the date, and is "" or such as "id_". */
const char *kept_copy_link(arena *arena, const char *root, const kept_copy *copy, const char *flag);
