/* Reads who may call the gateway, and how they are known. docs/security.md describes these keys. */
#pragma once

#include "base/io/ip_address.h"
#include "base/settings/name_list.h"

#define EVERYONE "everyone"

typedef struct {
    const char *name;
    const char *hash;   /* The hash of the password, for crypt(3). */
    name_list groups;   /* It may be NULL. */
    ip_range *networks; /* Where the user may sign in from; NULL for anywhere. */
} user_settings;

typedef struct network_group {
    const char *name;
    ip_range *networks;
    struct network_group *next;
} network_group;

/* A list that is not given is NULL. */
typedef struct {
    GHashTable *users; /* It has a user_settings for each name. */
    network_group *groups;
    name_list allow; /* The groups for a source that gets none in any other way. */
    name_list monitors;
    name_list origins;
    ip_range *proxies;
    const char *certificate; /* It is NULL without TLS. */
    const char *key;
} access_settings;

/* The field of these is an access_settings. */
setting_fn access_read_users, access_read_groups, access_read_tls;

/* This reads into an ip_range *. */
setting_fn setting_networks;

/* Whether the address is among the user's networks, or the user has none. */
bool user_may_call_from(const user_settings *user, ip_address address);

/* Whether `allowed` has "everyone" or one of `groups`. Either list may be NULL. */
bool groups_are_allowed(name_list allowed, name_list groups);
