#include "gateway/frontends/z3950/client.h"

#include "gateway/access/caller.h"

z_client z_client_new(ip_address peer)
{
    g_autoptr(arena) scratch = arena_new();
    return (z_client){.peer = peer, .name = g_strdup(client_name(scratch, peer))};
}

void z_client_clear(z_client *client)
{
    named_sets_clear(&client->sets);
    g_free(client->name);
    g_free(client->user);
    g_free(client->password_hash);
}
