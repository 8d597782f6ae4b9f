#include "gateway/access/remote_address.h"

#include "base/text/text.h"

#include <string.h>

bool caller_header_is_relays(const char *name)
{
    return text_after(name, "X-Forwarded-") ||
           text_is_one_of(name, "Forwarded Via X-Real-IP X-Client-IP True-Client-IP "
                                "CF-Connecting-IP X-Original-Forwarded-For");
}

/* Some proxies add the port. */
static ip_address read_hop(char *text)
{
    ip_address address;
    text = g_strstrip(text);
    if (!ip_read(text, &address)) {
        text[strcspn(text, *text == '[' ? "]" : ":")] = '\0';
        ip_read(text + (*text == '['), &address);
    }
    return address;
}

/* Whether the address may be a proxy's, whose rights its clients must not get. A proxy need not add
 * any header. With `public-url` and no `proxies`, there may be one that the config does not list.
 */
static bool may_be_proxy(ip_address address, bool is_relayed, const config *config)
{
    if (config->public_url && !config->access.proxies)
        return is_relayed || ip_is_loopback(address);
    return ip_is_among(address, config->access.proxies) || (is_relayed && ip_is_loopback(address));
}

/* Each proxy adds its own client at the end, and whatever stands before a stranger's is hearsay. */
caller caller_of(arena *arena, ip_address peer, const char *forwarded_for, bool is_relayed,
                 const config *config)
{
    ip_address address = peer;
    char *hops = arena_strdup(arena, forwarded_for);
    while (*hops && ip_is_among(address, config->access.proxies)) {
        char *comma = strrchr(hops, ',');
        address = read_hop(comma ? comma + 1 : hops);
        *(comma ? comma : hops) = '\0';
    }
    const char *client = ip_write(arena, ip_subscriber(address));
    if (may_be_proxy(address, is_relayed, config))
        address = (ip_address){0};
    return (caller){address, client, ip_is_loopback(address) && !config_has_proxy(config)};
}
