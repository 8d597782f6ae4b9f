/* Works out which groups may use which database. Each caller gets a view of the config that has
 * only the databases that it may use, so no front end can forget to check. */
#pragma once

#include "gateway/config/config.h"

/* Works out each database's rules. Call it when all have been read, and again if more are added. */
void rights_derive(config *config);

/* Gives the lists of groups that a caller must meet, as a text to compare, such as "(campus)(ops
 * staff)". It is empty if the config lets anyone use the source. rights_close() does not change it.
 */
const char *rights_describe(const config *config, const source_settings *source);

/* Lets nobody use the source. It returns false if that was so already. */
bool rights_close(config *config, const source_settings *source);

/* Fails where an omission would open a source: it is in a restricted database and an open one; or
 * it has credentials, others can reach the gateway, and nothing says who may use it. It logs groups
 * that have no members. */
bool rights_check_exposure(const config *config, GError **error);

/* Gives the view of the config for a member of `groups`, which may be NULL. It lasts as long as the
 * whole config. Only one thread may call this. */
const config *rights_view(const config *whole, name_list groups);

/* Whether the database is there, but not in this view. */
bool rights_withhold(const config *view, const char *name);
