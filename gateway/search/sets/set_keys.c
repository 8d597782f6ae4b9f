#include "gateway/search/sets/set_keys.h"

enum { DIGEST_DIGITS = 32 };

/* A query may be long, so keys have only a digest of it. The caller frees the digest. */
static char *digest_of_search(const search_plan *plan, const char *prefix, const char *query)
{
    g_autofree char *order = sort_order_describe(&plan->asked.order);
    g_autofree char *text = g_strjoin("\n", prefix, plan->scope, order, query, NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}

char *set_key_client_query(const search_plan *plan, const search_request *request)
{
    g_autofree char *whose =
        g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", search_request_groups(request),
                        request->work, request->caller);
    return digest_of_search(plan, whose, plan->client_text);
}

char *set_key_of(const char *kind, size_t position, const char *client_query)
{
    return g_strdup_printf("%s %zu %s", kind, position, client_query);
}

char *set_key_of_works(const search_plan *plan, const search_request *request)
{
    g_autofree char *client_query = set_key_client_query(
        plan, &(search_request){.caller = request->caller, .group = GROUP_WORKS});
    return set_key_of("begun", 0, client_query);
}

/* The key has no caller in it, since a reader who signs in becomes another caller. */
char *set_key_of_list(const search_plan *plan, const search_request *request)
{
    if (!*request->list)
        return NULL;
    g_autofree char *name = g_strdup_printf("%d %s", search_request_groups(request), request->list);
    g_autofree char *digest = digest_of_search(plan, name, plan->client_text);
    return set_key_of("list", 0, digest);
}

/* Callers never share a set this way. One of them could make it grow until it had to be dropped,
 * and the other would lose its list. The timeouts must be equal too, since a source that misses a
 * short one might have met a longer one. So must the grouping, since a hit that has been grouped
 * keeps its record when a fuller one comes. */
char *set_key_of_search(const search_plan *plan, const search_request *request)
{
    g_autofree char *whose = g_strdup_printf("%" G_GINT64_FORMAT " %d %s", request->timeout,
                                             search_request_groups(request), request->caller);
    return digest_of_search(plan, whose, plan->query_text);
}
