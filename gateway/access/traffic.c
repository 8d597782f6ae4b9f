#include "gateway/access/traffic.h"

size_t headcount_of(const headcount *count, const char *client)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(count->by_client, client));
}

void headcount_add(headcount *count, const char *client, int amount)
{
    size_t own = headcount_of(count, client) + amount;
    count->all += amount;
    if (own > 0)
        g_hash_table_insert(count->by_client, g_strdup(client), GSIZE_TO_POINTER(own));
    else
        g_hash_table_remove(count->by_client, client);
}

static void free_tally(void *tally)
{
    g_hash_table_unref(((route_tally *)tally)->statuses);
    g_free(tally);
}

traffic traffic_new(void)
{
    return (traffic){
        .connections.by_client = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .searches.by_client = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .buffers = memory_usage_new(),
        .routes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_tally)};
}

void traffic_clear(traffic *traffic)
{
    g_hash_table_unref(traffic->connections.by_client);
    g_hash_table_unref(traffic->searches.by_client);
    memory_usage_clear(&traffic->buffers);
    g_hash_table_unref(traffic->routes);
}

void traffic_note(traffic *traffic, const char *route, unsigned status, milliseconds time)
{
    route_tally *tally = g_hash_table_lookup(traffic->routes, route);
    if (!tally) {
        tally = g_new(route_tally, 1);
        *tally = (route_tally){.statuses = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(traffic->routes, (char *)route, tally);
    }
    histogram_add(&tally->times, time);
    void *key = GUINT_TO_POINTER(status);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(tally->statuses, key));
    g_hash_table_insert(tally->statuses, key, GSIZE_TO_POINTER(count + 1));
}
