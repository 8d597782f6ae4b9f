/* Which addresses belong to a site. A path here includes its query. */
#pragma once

#include "backends/harvest_settings.h"

typedef struct {
    const site_settings *site;
    const char *origin;       /* Such as https://example.org, without a path. */
    const char *plain_origin; /* For an https site, the same with http; or else NULL. */
    const char *folder;       /* It ends with a slash. */
} site_scope;

/* The site of /reports/index.html is the folder /reports/, and so is that of /reports. */
site_scope scope_of(arena *arena, const site_settings *site);

/* Gives the path of an address from web_address_resolve(); or NULL if that is on another server, or
 * is written so that a server may take it for a path in another folder. */
const char *scope_path(const site_scope *scope, const char *address);

bool scope_contains(const site_scope *scope, const char *path);
bool scope_includes(const site_scope *scope, const char *path);
bool scope_excludes(const site_scope *scope, const char *path);
