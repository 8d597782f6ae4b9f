#include "gateway/search/sets/set_choice.h"

#include "gateway/search/sets/set_keys.h"

static cached_set *reuse_or_begin(set_cache *cache, const search_plan *plan,
                                  const search_request *request)
{
    g_autofree char *key = set_key_of_search(plan, request);
    cached_set *set = set_cache_find(cache, key);
    return set && cached_set_is_as_good_as_new(set)
               ? set
               : set_cache_begin(cache, plan, request->caller, key);
}

/* Returns the set in which the client's last page ended just before this one, and uses up the key
 * that said so; or NULL. */
static cached_set *take_continued(set_cache *cache, const char *client_query,
                                  const search_request *request)
{
    g_autofree char *key = set_key_of("next", request->start, client_query);
    cached_set *continued = request->count > 0 ? set_cache_find(cache, key) : NULL;
    if (continued)
        set_cache_remove_key(cache, key);
    return continued;
}

/* The label says `rerun` if the request is for a later page, and the earlier ones' set is gone. */
static cached_set *choose_set(set_cache *cache, const search_plan *plan,
                              const search_request *request, const char *client_query,
                              set_label *label)
{
    g_autofree char *begun_key = set_key_of("begun", 0, client_query);
    g_autofree char *counted_key = set_key_of("counted", 0, client_query);
    cached_set *begun = set_cache_find(cache, begun_key);
    cached_set *counted = set_cache_find(cache, counted_key);
    cached_set *continued = take_continued(cache, client_query, request);
    /* Behind a portal, one person may page through an older set after another has begun a newer
     * one. The newer set stays the one that was begun last. */
    if (continued && begun && continued != begun)
        return continued;

    /* A client that asks for a count and then for the first page gets both from one set. A count
     * has a key of its own, so that it does not replace the set that is being paged through. */
    cached_set *earlier = continued ? continued : begun ? begun : counted;
    if (request->start == 1)
        earlier = counted && request->count > 0 && cached_set_is_recent(counted) ? counted : NULL;
    label->rerun = request->start > 1 && !earlier;
    label->is_new_search =
        request->start == 1 && (!earlier || cached_set_is_trial(earlier)) && !request->work;
    /* A work's editions come from the list in which the reader has seen its row. */
    g_autofree char *works_key = request->work && !earlier ? set_key_of_works(plan, request) : NULL;
    earlier = works_key ? set_cache_find(cache, works_key) : earlier;
    cached_set *chosen = earlier ? earlier : reuse_or_begin(cache, plan, request);
    cached_set_mark_trial(chosen, request->is_trial);
    cached_set_add_key(chosen, request->count == 0 ? counted_key : begun_key);
    if (request->count > 0 && counted && earlier == counted)
        set_cache_remove_key(cache, counted_key);
    return chosen;
}

pending_search *set_choice_read(set_cache *cache, const search_plan *plan,
                                const search_request *request, page_fn *done, void *context)
{
    g_autofree char *list_key = set_key_of_list(plan, request);
    cached_set *named = list_key ? set_cache_find(cache, list_key) : NULL;
    g_autofree char *client_query = named ? NULL : set_key_client_query(plan, request);
    set_label label = {0};
    cached_set *chosen = named ? named : choose_set(cache, plan, request, client_query, &label);
    if (list_key) {
        /* The reply that first says so may be lost, so a retry of that page must say so too. */
        g_autofree char *rerun_key = set_key_of("rerun", request->start, list_key);
        if (request->continues_list && request->start > 1 &&
            (!named || set_cache_find(cache, rerun_key))) {
            label.rerun = true;
            cached_set_add_key(chosen, rerun_key);
        }
        cached_set_add_key(chosen, list_key);
    }
    return cached_set_read(chosen, label, request->count > 0 ? client_query : NULL, request, done,
                           context);
}

void set_choice_list_keys(const search_plan *plan, const search_request *request, GPtrArray *keys)
{
    g_autofree char *client_query = set_key_client_query(plan, request);
    g_ptr_array_add(keys, set_key_of("begun", 0, client_query));
    g_ptr_array_add(keys, set_key_of("counted", 0, client_query));
    char *list_key = set_key_of_list(plan, request);
    if (list_key)
        g_ptr_array_add(keys, list_key);
    if (list_key && request->start > 1)
        g_ptr_array_add(keys, set_key_of("rerun", request->start, list_key));
    if (request->work)
        g_ptr_array_add(keys, set_key_of_works(plan, request));
    if (request->start > 1) {
        g_ptr_array_add(keys, set_key_of("next", request->start, client_query));
        g_ptr_array_add(keys, set_key_of("mixed", 0, client_query));
    }
}
