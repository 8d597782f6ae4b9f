/* Which groups may use which database. A caller is given a config that has nothing else in it, so
 * that no way in can forget to check. */
#pragma once

#include "gateway/config/config.h"

/* Works out each database's rules, once all have been read; and again if more are added. */
void rights_derive(config *config);

/* Lets nobody use the source. */
void rights_close(config *config, const source_settings *source);

/* Fails where an omission would open a source: it is in a restricted database and an open one; or
 * it has credentials, others can reach the gateway, and nothing says who may use it. It logs groups
 * that have no members. */
bool rights_check_exposure(const config *config, GError **error);

/* The config as a member of `groups` has it, which may be NULL. It lasts as long as the whole. For
 * one thread. */
const config *rights_view(const config *whole, name_list groups);

/* Whether the database is there, but not in this view. */
bool rights_withhold(const config *view, const char *name);
