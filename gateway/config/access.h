/* Who may call, and how they are known: the keys that docs/security.md describes. */
#pragma once

#include "base/io/ip_address.h"
#include "base/settings/reader.h"

#define EVERYONE "everyone"

/* Names in lower case, and then NULL. */
typedef const char **name_list;

typedef struct {
    const char *name;
    const char *hash;   /* for crypt(3) */
    name_list groups;   /* or NULL */
    ip_range *networks; /* from which it may sign in; NULL for any */
} user_settings;

typedef struct network_group {
    const char *name;
    ip_range *networks;
    struct network_group *next;
} network_group;

/* A list that is not given is NULL. */
typedef struct {
    GHashTable *users; /* by name */
    network_group *groups;
    name_list allow; /* of a source about which nothing else is said */
    name_list monitors;
    name_list origins;
    ip_range *proxies;
    const char *certificate; /* NULL without TLS */
    const char *key;
} access_settings;

/* The field of these is an access_settings. */
setting_fn access_read_users, access_read_groups, access_read_tls;

/* Into a name_list, of groups or of origins; and into an ip_range *. */
setting_fn setting_groups, setting_origins, setting_networks;

/* Whether `groups` has one of those `allowed`, or that has everyone. Either may be NULL. */
bool names_meet(name_list allowed, name_list groups);

/* `names` may be NULL. Both stay as they are. */
name_list names_join(arena *arena, name_list names, name_list more);
