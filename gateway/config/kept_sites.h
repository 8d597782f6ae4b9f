/* Works out whose kept copies a caller may see. It must be in a group of the site's archive-allow:,
 * and be allowed to use the site's source. `view` is the caller's: see rights_view(). */
#pragma once

#include "gateway/config/config.h"

typedef struct kept_site {
    const source_settings *source;
    const site_settings *site;
    const char *harvest_key;
    const struct kept_site *next;
} kept_site;

/* Gives the first of a list, or NULL. Any thread may call it. */
const kept_site *kept_sites_list(arena *arena, const config *view, name_list groups);

/* Logs each archive that has copies of a site that the config lacks, since nobody can see those,
 * and each that a site which is no longer crawled needs and does not have. */
void kept_sites_warn(const config *config);

/* Whether one of the groups opens some site's copies that a stranger may not see. */
bool kept_sites_are_opened_by(const config *view, name_list groups);
