/* Who is calling, by whatever protocol, and what that caller may use. */
#pragma once

#include "gateway/config/config.h"

/* The machine that a request comes from. */
typedef struct {
    ip_address address; /* It is all zeros if a proxy hides it. */
    const char *name;   /* Limits are counted under this name: an IPv4 address or an IPv6 /64. */
    bool is_local;      /* It is this machine, and no proxy is in use. */
} client_address;

typedef struct {
    const config *config; /* It has only the sources and databases that the caller may use. */
    const char *client;   /* The name of its client_address. */
    const char *name;     /* Its user and client together. Shares are counted under this name. */
    const char *user;     /* It is NULL unless the caller has signed in. */
    const char *token;    /* It stands for the user's password in later requests, or is NULL. */
    name_list groups;
    bool is_monitor;    /* It may see the gateway's status and metrics. */
    bool is_privileged; /* It has signed in, or may use more than a stranger may. */
} caller;

/* The name under which an address is counted. */
const char *client_name(arena *arena, ip_address address);

/* Leaves the address unknown if it may be a proxy's. `name` is its client_name(). A request
 * `is_forwarded` if it says that it has come through a proxy. */
client_address client_address_new(const config *config, ip_address address, const char *name,
                                  bool is_forwarded);

/* Works out a caller's groups and rights. `user` is NULL for one that has not signed in. The result
 * needs the arena and the config. */
caller caller_new(arena *arena, const config *config, const client_address *client,
                  const user_settings *user);

/* Whether the config has users, and the caller is not signed in as one. */
bool caller_could_sign_in(const caller *caller);

bool caller_may_describe(const caller *caller);
bool caller_has_directory(const caller *caller);
