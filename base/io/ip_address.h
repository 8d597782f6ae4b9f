/* Reads and compares IPv4 and IPv6 addresses, and ranges of them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <sys/socket.h>

/* An IPv4 address is held as ::ffff:a.b.c.d. All zeros means that the address is not known. */
typedef struct {
    guint8 bytes[16];
} ip_address;

typedef struct ip_range {
    ip_address first;
    ip_address last;
    struct ip_range *next;
} ip_range;

bool ip_read(const char *text, ip_address *address);
ip_address ip_of_socket(const struct sockaddr *socket);
const char *ip_write(arena *arena, ip_address address);

bool ip_is_loopback(ip_address address);

/* Returns the part of the address that identifies one customer of a provider: all of an IPv4
 * address, and the first 64 bits of an IPv6 address. */
ip_address ip_subscriber(ip_address address);

/* Reads 192.0.2.7, 192.0.2.0/24, 192.0.2.*, 192.0.2.7-192.0.2.9 or 2001:db8::/32. */
bool ip_range_read(const char *text, ip_range *range);

bool ip_is_among(ip_address address, const ip_range *ranges);
