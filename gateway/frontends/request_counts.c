#include "gateway/frontends/request_counts.h"

static void free_route_counts(void *data)
{
    g_hash_table_unref(((route_counts *)data)->statuses);
    g_free(data);
}

request_counts request_counts_new(void)
{
    return (request_counts){
        .routes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_route_counts)};
}

void request_counts_clear(request_counts *counts)
{
    g_hash_table_unref(counts->routes);
}

void request_counts_add(request_counts *counts, const char *route, unsigned status,
                        milliseconds time)
{
    route_counts *own = g_hash_table_lookup(counts->routes, route);
    if (!own) {
        own = g_new(route_counts, 1);
        *own = (route_counts){.statuses = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(counts->routes, (char *)route, own);
    }
    histogram_add(&own->times, time);
    void *key = GUINT_TO_POINTER(status);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(own->statuses, key));
    g_hash_table_insert(own->statuses, key, GSIZE_TO_POINTER(count + 1));
}
