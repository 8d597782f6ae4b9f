#include "gateway/access/caller.h"

#include "gateway/config/kept_sites.h"
#include "gateway/config/rights.h"

const char *client_name(arena *arena, ip_address address)
{
    return ip_write(arena, ip_subscriber(address));
}

/* A proxy's clients must not get the rights of the proxy's own address. A proxy need not add any
 * header, and with `public-url` and no `proxies` there may be one that the config does not list. */
static bool may_be_proxy(ip_address address, bool is_forwarded, const config *config)
{
    if (config->public_url && !config->access.proxies)
        return is_forwarded || ip_is_loopback(address);
    return ip_is_among(address, config->access.proxies) ||
           (is_forwarded && ip_is_loopback(address));
}

client_address client_address_new(const config *config, ip_address address, const char *name,
                                  bool is_forwarded)
{
    if (may_be_proxy(address, is_forwarded, config))
        address = (ip_address){0};
    return (client_address){address, name, ip_is_loopback(address) && !config_has_proxy(config)};
}

static name_list find_groups(arena *arena, const config *config, ip_address address,
                             const user_settings *user)
{
    name_list groups = user ? user->groups : NULL;
    for (const network_group *each = config->access.groups; each; each = each->next)
        if (ip_is_among(address, each->networks))
            groups = names_join(arena, groups, (const char *[]){each->name, NULL});
    return groups;
}

caller caller_new(arena *arena, const config *config, const client_address *client,
                  const user_settings *user)
{
    name_list groups = find_groups(arena, config, client->address, user);
    const struct config *view = rights_view(config, groups);
    return (caller){.config = view,
                    .client = client->name,
                    .name = arena_printf(arena, "%s %s", user ? user->name : "", client->name),
                    .user = user ? user->name : NULL,
                    .groups = groups,
                    .is_monitor =
                        client->is_local || groups_are_allowed(config->access.monitors, groups),
                    .is_privileged = user || view != rights_view(config, NULL) ||
                                     kept_sites_are_opened_by(view, groups)};
}

bool caller_could_sign_in(const caller *caller)
{
    return !caller->user && config_has_users(caller->config);
}

/* Without a thesaurus:, its headings are those of the template, which may be closed. */
bool caller_has_directory(const caller *caller)
{
    return config_has_directory(caller->config) &&
           (caller->config->thesaurus_files.paths || caller_may_describe(caller));
}

bool caller_may_describe(const caller *caller)
{
    name_list allowed = caller->config->describing.allow;
    return !allowed || groups_are_allowed(allowed, caller->groups);
}
