#include "base/io/ip_address.h"

#include "base/text/text.h"

#include <arpa/inet.h>
#include <string.h>

enum { V4_START = 12, BITS = 128, V4_BITS = 32, SUBSCRIBER_BITS = 64, LOOPBACK_NET = 127 };

static const ip_address any_v4 = {{[10] = 0xFF, [11] = 0xFF}};

static bool is_v4(ip_address address)
{
    return memcmp(&address, &any_v4, V4_START) == 0;
}

bool ip_read(const char *text, ip_address *address)
{
    *address = any_v4;
    if (inet_pton(AF_INET, text, address->bytes + V4_START) == 1 ||
        inet_pton(AF_INET6, text, address->bytes) == 1)
        return true;
    *address = (ip_address){0};
    return false;
}

ip_address ip_of_socket(const struct sockaddr *socket)
{
    ip_address address = any_v4;
    if (socket->sa_family == AF_INET6)
        memcpy(&address, &((const struct sockaddr_in6 *)socket)->sin6_addr, sizeof address);
    else
        memcpy(address.bytes + V4_START, &((const struct sockaddr_in *)socket)->sin_addr,
               sizeof(struct in_addr));
    return address;
}

const char *ip_write(arena *arena, ip_address address)
{
    return inet_ntop(is_v4(address) ? AF_INET : AF_INET6,
                     address.bytes + (is_v4(address) ? V4_START : 0),
                     arena_alloc(arena, INET6_ADDRSTRLEN), INET6_ADDRSTRLEN);
}

bool ip_is_loopback(ip_address address)
{
    return is_v4(address) ? address.bytes[V4_START] == LOOPBACK_NET
                          : memcmp(&address, &in6addr_loopback, sizeof address) == 0;
}

/* Keeps the first `kept_bits` bits of the address, and sets or clears all the others. */
static ip_address with_host_bits(ip_address address, size_t kept_bits, bool set)
{
    for (size_t bit = kept_bits; bit < BITS; bit++) {
        guint8 mask = 0x80 >> bit % 8;
        address.bytes[bit / 8] = (address.bytes[bit / 8] & ~mask) | (set ? mask : 0);
    }
    return address;
}

ip_address ip_subscriber(ip_address address)
{
    return with_host_bits(
        address, is_v4(address) || ip_is_loopback(address) ? BITS : SUBSCRIBER_BITS, false);
}

static bool read_wildcard_range(const char *text, ip_range *range)
{
    g_autoptr(GString) first = g_string_new(text);
    g_autoptr(GString) last = g_string_new(text);
    g_string_replace(first, "*", "0", 0);
    g_string_replace(last, "*", "255", 0);
    return g_regex_match_simple("^(\\d+\\.)+\\*(\\.\\*)*\\z", text, 0, 0) &&
           ip_read(first->str, &range->first) && ip_read(last->str, &range->last);
}

bool ip_range_read(const char *text, ip_range *range)
{
    if (strchr(text, '*'))
        return read_wildcard_range(text, range);
    g_auto(GStrv) parts = g_strsplit_set(text, "/-", 2);
    if (!parts[0] || !ip_read(g_strstrip(parts[0]), &range->first))
        return false;
    if (strchr(text, '-'))
        return ip_read(g_strstrip(parts[1]), &range->last) &&
               is_v4(range->first) == is_v4(range->last) &&
               memcmp(&range->first, &range->last, sizeof range->first) <= 0;
    size_t most = strchr(text, ':') ? BITS : V4_BITS;
    size_t bits = most;
    if (parts[1] && (!text_to_count(parts[1], &bits) || bits > most))
        return false;
    range->first = with_host_bits(range->first, BITS - most + bits, false);
    range->last = with_host_bits(range->first, BITS - most + bits, true);
    return true;
}

bool ip_is_among(ip_address address, const ip_range *ranges)
{
    while (ranges && (memcmp(&address, &ranges->first, sizeof address) < 0 ||
                      memcmp(&address, &ranges->last, sizeof address) > 0))
        ranges = ranges->next;
    return ranges;
}
